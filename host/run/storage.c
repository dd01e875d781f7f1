#include "host/run/storage.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/engine/hashes.h"
#include "host/value/encoding.h"

enum { SHOWN_SLOT_SIZE = 128, SLOT_WORDS = 4, WORD_DIGITS = 16 };

// A slot before and after one write, or all of them.
struct slot_change {
    struct run_storage_change bytes;
    struct run_storage_change *value; // of the field that it holds a part of, or NULL
    // A long vector's slot has one change for each element in it, of these words. Else both are 0.
    unsigned first_word, end_word;
};

struct storage_log {
    struct run_record *record;
    struct session *session;
    GHashTable *preimages;
    GBytes *awaited; // the latest, before it joins them

    // The write under way.
    struct run_call *call;
    const struct code *code;
    GArray *keys;     // struct b256
    bool is_too_long; // for all its slots to be among those
    GArray *pending;  // struct slot_change

    // The call's last events, if they show slots of a field that reads as it did. A push on a
    // vector writes the element first, and only then the length; its event takes their place.
    struct {
        const struct run_call *call;
        const char *field;
        guint start, end;
    } unfinished;

    GPtrArray *net;         // struct slot_change, in the order of their first writes
    GHashTable *net_slots;  // the same, by their `bytes`
    GHashTable *net_fields; // their values
};

static guint slot_hash(gconstpointer change)
{
    return b256_key_hash(&((const struct run_storage_change *)change)->slot);
}

static gboolean slot_equal(gconstpointer left, gconstpointer right)
{
    const struct run_storage_change *a = left, *b = right;
    return b256_equal(&a->contract, &b->contract) && b256_equal(&a->slot, &b->slot) &&
           g_strcmp0(a->field, b->field) == 0;
}

static guint field_hash(gconstpointer change)
{
    return g_str_hash(((const struct run_storage_change *)change)->field);
}

static gboolean field_equal(gconstpointer left, gconstpointer right)
{
    const struct run_storage_change *a = left, *b = right;
    return b256_equal(&a->contract, &b->contract) && g_str_equal(a->field, b->field);
}

struct storage_log *storage_log_create(struct run_record *record, struct session *session)
{
    struct storage_log *log = g_new(struct storage_log, 1);
    *log = (struct storage_log){
        .record = record,
        .session = session,
        .preimages = slot_preimages_create(),
        .keys = g_array_new(false, false, sizeof(struct b256)),
        .pending = g_array_new(false, false, sizeof(struct slot_change)),
        .net = g_ptr_array_new_with_free_func(g_free),
        .net_slots = g_hash_table_new(slot_hash, slot_equal),
        .net_fields = g_hash_table_new_full(field_hash, field_equal, g_free, NULL),
    };
    return log;
}

void storage_log_destroy(struct storage_log *log)
{
    g_hash_table_unref(log->preimages);
    g_bytes_unref(log->awaited);
    g_array_unref(log->keys);
    g_array_unref(log->pending);
    g_ptr_array_unref(log->net);
    g_hash_table_unref(log->net_slots);
    g_hash_table_unref(log->net_fields);
    g_free(log);
}

static void take_preimage(struct storage_log *log)
{
    GBytes *bytes = g_steal_pointer(&log->awaited);
    if (!bytes)
        return;
    struct b256 hash = b256_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_hash_table_insert(log->preimages, g_memdup2(&hash, sizeof hash), bytes);
}

bool storage_log_hash(struct storage_log *log)
{
    take_preimage(log);
    if (g_hash_table_size(log->preimages) >= RUN_MAX_HASHES)
        return false;
    session_await_preimage(log->session, &log->awaited);
    return true;
}

static bool read_slot(const struct storage_log *log, const struct run_storage_change *change,
                      struct run_stored *ret, GError **error)
{
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GError) unknown = NULL;
    if (!session_read_slot(log->session, change->contract.bytes, change->slot.bytes, &content,
                           &unknown) &&
        !g_error_matches(unknown, error_domain(), ERROR_NOT_RECORDED))
        return error_fail(error, "%s", unknown->message);
    ret->text = unknown ? "<not recorded>" : "<unset>";
    if (!content)
        return true;
    size_t size = g_bytes_get_size(content);
    ret->value =
        value_decode_or_bytes(log->record->values, NULL, g_bytes_get_data(content, NULL), size);
    g_autoptr(GString) text = g_string_new("0x");
    text_append_hex(text, g_bytes_get_data(content, NULL), MIN(size, SHOWN_SLOT_SIZE));
    if (size > SHOWN_SLOT_SIZE)
        g_string_append_printf(text, "... (%zu bytes, hash %x)", size, g_bytes_hash(content));
    ret->text = arena_strdup(log->record->arena, text->str);
    return true;
}

static struct run_stored stored(const struct storage_log *log, struct value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = value_format(value, NULL, text);
    return (struct run_stored){value, arena_strdup(log->record->arena, text->str), !is_whole};
}

static void set_owner(const struct storage_log *log, const struct slot_owner *owner,
                      struct slot_change *change)
{
    g_autoptr(GString) field = g_string_new(NULL);
    slot_owner_format(owner, NULL, field);
    // The slots of one field share its change.
    guint count = log->pending->len;
    const struct slot_change *last =
        count ? &g_array_index(log->pending, struct slot_change, count - 1) : NULL;
    if (last && g_strcmp0(last->bytes.field, field->str) == 0) {
        change->bytes.field = last->bytes.field;
        change->bytes.owner = last->bytes.owner;
        change->value = last->value;
        return;
    }
    struct arena *arena = log->record->arena;
    const struct slot_owner *copy = slot_owner_copy(log->record->values, owner);
    change->bytes.field = arena_strdup(arena, field->str);
    change->bytes.owner = copy;
    change->value = arena_copy(arena, &change->bytes, sizeof change->bytes);
    change->value->is_raw = false;
    change->value->before = stored(log, copy->value);
}

// False if the slot holds no element or length.
static bool expect_parts(struct storage_log *log, const struct slot_owner *vector,
                         const struct slot_change *whole)
{
    guint before = log->pending->len;
    for (unsigned word = 0; word < SLOT_WORDS; word++) {
        const struct slot_owner *part = slot_owner_part(vector, &whole->bytes.slot, word);
        if (!part)
            break;
        struct slot_change change = {whole->bytes, .first_word = word, .end_word = word + 1};
        set_owner(log, part, &change);
        guint count = log->pending->len;
        struct slot_change *last =
            count > before ? &g_array_index(log->pending, struct slot_change, count - 1) : NULL;
        if (last && last->value == change.value)
            last->end_word++;
        else
            g_array_append_val(log->pending, change);
    }
    return log->pending->len > before;
}

static void expect_change(struct storage_log *log, struct value_context *values,
                          struct slot_change *change)
{
    const struct slot_owner *owner = slot_owner_find(values, log->preimages, &change->bytes.slot);
    if (owner && slot_owner_is_long_vector(owner) && expect_parts(log, owner, change))
        return;
    if (owner)
        set_owner(log, owner, change);
    g_array_append_vals(log->pending, change, 1);
}

static void note_limit(struct storage_log *log, uint64_t count)
{
    struct run_event note = {
        RUN_EVENT_NOTE, .text = arena_printf(
                            log->record->arena,
                            "a write of %" PRIu64 " slots, of which these are the first %d:", count,
                            RUN_MAX_SLOTS_PER_WRITE)};
    g_array_append_val(log->call->events, note);
    log->record->is_cut = true;
}

bool storage_log_before_write(struct storage_log *log, struct run_call *call,
                              const struct code *code, GError **error)
{
    const uint64_t *registers = session_stop(log->session)->registers;
    struct instruction write;
    struct b256 first;
    if (!session_next_instruction(log->session, &write) ||
        session_read_memory(log->session, registers[write.a], &first, sizeof first) != sizeof first)
        return true; // it will panic
    log->call = call;
    log->code = code;
    struct value_context *values = session_storage_values(log->session, code, &call->contract);
    uint64_t count = instruction_slots_written(write, registers);
    log->is_too_long = count > RUN_MAX_SLOTS_PER_WRITE;
    if (log->is_too_long)
        note_limit(log, count);
    g_array_set_size(log->keys, (guint)MIN(count, RUN_MAX_SLOTS_PER_WRITE));
    struct b256 *keys = (struct b256 *)log->keys->data;
    for (guint i = 0; i < log->keys->len; i++)
        storage_slot_after(first.bytes, i, keys[i].bytes);
    session_prefetch_slots(log->session, &call->contract, keys, log->keys->len);
    take_preimage(log);
    for (guint i = 0; i < log->keys->len; i++) {
        struct slot_change change = {.bytes = {call->contract, keys[i], .is_raw = true}};
        if (!read_slot(log, &change.bytes, &change.bytes.before, error))
            return false;
        expect_change(log, values, &change);
    }
    return true;
}

static bool differs(const struct run_storage_change *change)
{
    return change && change->after.text && !g_str_equal(change->before.text, change->after.text);
}

// Whether the write was for other elements of the slot. The rest of a new slot is zeros.
static bool is_bystander(const struct slot_change *change)
{
    const char *before = change->bytes.before.text, *after = change->bytes.after.text;
    size_t start = strlen("0x") + (size_t)change->first_word * WORD_DIGITS;
    size_t length = (size_t)(change->end_word - change->first_word) * WORD_DIGITS;
    if (length == 0 || strlen(after) < start + length || !change->bytes.after.value)
        return false;
    if (change->bytes.before.value)
        return strlen(before) >= start + length && !memcmp(before + start, after + start, length);
    return !change->bytes.owner->is_next && strspn(after + start, "0") >= length;
}

// The field's change, if that tells what happened to the slot, and otherwise the slot's own.
static const struct run_storage_change *telling_change(const struct slot_change *change)
{
    if (!differs(&change->bytes))
        return NULL;
    return differs(change->value) ? change->value : &change->bytes;
}

// The value of a long list does not tell all that its slots do.
static bool is_cut_short(const struct run_storage_change *change)
{
    return change->before.is_cut || change->after.is_cut;
}

static void add_event(struct storage_log *log, const struct run_storage_change *change)
{
    GArray *events = log->call->events;
    if (log->unfinished.call != log->call || !change->field ||
        g_strcmp0(log->unfinished.field, change->field) != 0 || log->unfinished.end != events->len)
        log->unfinished.start = events->len;
    if (change->is_raw)
        change = arena_copy(log->record->arena, change, sizeof *change);
    else if (!is_cut_short(change))
        g_array_set_size(events, log->unfinished.start);
    g_array_append_vals(events, &(struct run_event){RUN_EVENT_STORAGE, .storage = change}, 1);
    log->unfinished.call = log->call;
    log->unfinished.field = change->is_raw ? change->field : NULL;
    log->unfinished.end = events->len;
}

static void add_to_net(struct storage_log *log, const struct slot_change *change)
{
    struct slot_change *net = g_hash_table_lookup(log->net_slots, change);
    if (!net) {
        net = g_memdup2(change, sizeof *change);
        g_hash_table_add(log->net_slots, net);
        g_ptr_array_add(log->net, net);
    }
    net->bytes.after = change->bytes.after;
    net->value = change->value ? g_hash_table_lookup(log->net_fields, change->value) : NULL;
    if (change->value && !net->value) {
        net->value = g_memdup2(change->value, sizeof *change->value);
        g_hash_table_add(log->net_fields, net->value);
    }
    if (change->value)
        net->value->after = change->value->after;
}

bool storage_log_after_write(struct storage_log *log, GError **error)
{
    if (log->pending->len == 0)
        return true;
    const struct b256 *contract = &log->call->contract, *keys = (struct b256 *)log->keys->data;
    session_forget_slots(log->session, contract, log->is_too_long ? NULL : keys, log->keys->len);
    session_prefetch_slots(log->session, contract, keys, log->keys->len);
    struct value_context *values = session_storage_values(log->session, log->code, contract);
    const struct run_storage_change *last = NULL;
    for (guint i = 0; i < log->pending->len; i++) {
        struct slot_change *change = &g_array_index(log->pending, struct slot_change, i);
        if (!read_slot(log, &change->bytes, &change->bytes.after, error))
            return false;
        if (is_bystander(change))
            continue;
        const struct slot_owner *owner =
            change->value && !change->value->after.text
                ? slot_owner_find(values, log->preimages, &change->bytes.slot)
                : NULL;
        if (owner && change->end_word > 0)
            owner = slot_owner_part(owner, &change->bytes.slot, change->first_word);
        if (owner)
            change->value->after = stored(log, slot_owner_copy(log->record->values, owner)->value);
        const struct run_storage_change *telling = telling_change(change);
        if (!telling)
            continue;
        if (telling != last)
            add_event(log, telling);
        last = telling;
        add_to_net(log, change);
    }
    g_array_set_size(log->pending, 0);
    return true;
}

void storage_log_sum(const struct storage_log *log)
{
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < log->net->len; i++) {
        const struct slot_change *net = log->net->pdata[i];
        const struct run_storage_change *change = telling_change(net);
        if (change && g_hash_table_add(added, (void *)change))
            g_array_append_vals(log->record->storage, change, 1);
        if (change && !change->is_raw && is_cut_short(change))
            g_array_append_val(log->record->storage, net->bytes);
    }
}
