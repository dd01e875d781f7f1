#include "host/calls/storage.h"

#include "common/bytes.h"
#include "common/text.h"
#include "host/calls/calls.h"
#include "host/calls/slot_name.h"
#include "host/value/expression.h"
#include "host/value/storage.h"

enum { MAX_PREIMAGE_SIZE = 256, SHOWN_SLOT_SIZE = 128 };

// A slot that is about to be written.
struct change {
    struct b256 slot;
    char *name;  // of the value that it holds a part of, or NULL
    char *bytes; // what it holds, as text
    char *value; // what that value is, or NULL
};

struct storage_watch {
    struct link *link;
    struct outline *outline;
    GHashTable *preimages;
    GArray *pending; // struct change
    // The last lines, if they show slots of a value that reads as it did. A push on a vector writes
    // the element first, and only then the length; the line for that takes their place.
    char *unfinished;
    guint unfinished_start, unfinished_end;
};

static void clear_change(void *pointer)
{
    struct change *change = pointer;
    g_free(change->name);
    g_free(change->bytes);
    g_free(change->value);
}

struct storage_watch *storage_watch_create(struct link *link, struct outline *outline)
{
    struct storage_watch *watch = g_new(struct storage_watch, 1);
    *watch = (struct storage_watch){
        .link = link,
        .outline = outline,
        .preimages = g_hash_table_new_full(b256_key_hash, b256_key_equal, g_free,
                                           (GDestroyNotify)g_bytes_unref),
        .pending = g_array_new(false, false, sizeof(struct change)),
    };
    g_array_set_clear_func(watch->pending, clear_change);
    return watch;
}

void storage_watch_destroy(struct storage_watch *watch)
{
    if (!watch)
        return;
    g_hash_table_unref(watch->preimages);
    g_array_unref(watch->pending);
    g_free(watch->unfinished);
    g_free(watch);
}

// How many slots it writes, from the key that its first register points at.
static uint64_t slots_written(struct instruction instruction, const uint64_t *registers)
{
    switch (instruction.opcode) {
    case OP_SWWQ:
        return registers[instruction.d];
    case OP_SCWQ:
        return registers[instruction.c];
    case OP_SCLR:
        return registers[instruction.b];
    default:
        return 1;
    }
}

bool storage_writes_with(uint8_t opcode)
{
    static const uint8_t writers[] = {OP_SWW,  OP_SWWQ, OP_SCWQ, OP_SCLR,
                                      OP_SWRD, OP_SWRI, OP_SUPD, OP_SUPI};
    return memchr(writers, opcode, sizeof writers) != NULL;
}

static bool read_slot(void *link, const uint8_t *contract, const uint8_t *key, GBytes **content,
                      GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_STORAGE, .id = contract, .key = key};
    return link_read_batch(link, &access, 1, content, error);
}

static bool read_memory(void *link, uint64_t address, size_t size, uint8_t *bytes, GError **error)
{
    struct fueldbg_access access = {
        .space = FUELDBG_SPACE_MEMORY, .address = (uint32_t)address, .length = (uint32_t)size};
    if (address >= FUEL_MEMORY_SIZE)
        return error_fail(error, "the address is outside the memory");
    g_autoptr(GBytes) content = link_read(link, &access, error);
    if (content)
        memcpy(bytes, g_bytes_get_data(content, NULL), size);
    return content != NULL;
}

bool storage_watch_hash(struct storage_watch *watch, uint64_t address, uint64_t size)
{
    if (g_hash_table_size(watch->preimages) >= CALLS_MAX_HASHES)
        return false;
    uint8_t bytes[MAX_PREIMAGE_SIZE];
    if (size >= sizeof(struct b256) && size <= sizeof bytes &&
        read_memory(watch->link, address, size, bytes, NULL)) {
        struct b256 hash = b256_sha256(bytes, size);
        g_hash_table_insert(watch->preimages, g_memdup2(&hash, sizeof hash),
                            g_bytes_new(bytes, size));
    }
    return true;
}

// The storage of the innermost call, as the code that it loaded last declares it.
static struct slot_namer namer_create(const struct storage_watch *watch)
{
    const struct call *call = outline_innermost(watch->outline);
    const struct model *model = outline_model_of(call);
    const struct variable_table *table = model ? model_variables(model, NULL) : NULL;
    struct value_frame frame = {
        .site = {.table = table, .scope = MODEL_NONE, .file = MODEL_NONE},
        .in_contract = true,
        .target = {.data = watch->link, .read_memory = read_memory, .read_slot = read_slot},
    };
    if (model)
        frame.site.hashing = model->hashing;
    memcpy(frame.contract, call->id.bytes, sizeof frame.contract);
    return (struct slot_namer){table, frame.site.hashing, value_context_create(&frame),
                               watch->preimages};
}

// Fills in `bytes` and `value`, as they are now.
static bool look(const struct storage_watch *watch, struct value_context *values,
                 struct change *change, GError **error)
{
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GError) unknown = NULL;
    if (!read_slot(watch->link, outline_innermost(watch->outline)->id.bytes, change->slot.bytes,
                   &content, &unknown) &&
        !g_error_matches(unknown, error_domain(), ERROR_NOT_RECORDED))
        return error_fail(error, "%s", unknown->message);
    size_t size = content ? g_bytes_get_size(content) : 0;
    g_autofree char *digits =
        text_hex(size ? g_bytes_get_data(content, NULL) : "", MIN(size, SHOWN_SLOT_SIZE));
    g_autofree char *rest = size > SHOWN_SLOT_SIZE ? g_strdup_printf("... (%zu bytes, hash %x)",
                                                                     size, g_bytes_hash(content))
                                                   : NULL;
    change->bytes = content ? g_strconcat("0x", digits, rest, NULL)
                            : g_strdup(unknown ? "<not recorded>" : "<unset>");
    struct value *value = change->name ? value_evaluate(values, change->name, NULL) : NULL;
    if (value) {
        GString *text = g_string_new(NULL);
        value_format(value, NULL, text);
        change->value = g_string_free(text, FALSE);
    }
    return true;
}

bool storage_watch_before(struct storage_watch *watch, struct instruction write,
                          const uint64_t *registers, GError **error)
{
    struct b256 first;
    // With a bad pointer, or outside a contract, the instruction will panic.
    if (outline_innermost(watch->outline)->kind != CALL_CONTRACT ||
        !read_memory(watch->link, registers[write.a], sizeof first, first.bytes, NULL))
        return true;
    struct slot_namer namer = namer_create(watch);
    g_autoptr(value_context) values = namer.values;
    uint64_t count = slots_written(write, registers);
    if (count > CALLS_MAX_SLOTS_PER_WRITE)
        outline_add(watch->outline,
                    "a write of %" G_GUINT64_FORMAT " slots, of which these are the first %d:",
                    count, CALLS_MAX_SLOTS_PER_WRITE);
    for (uint64_t i = 0; i < MIN(count, CALLS_MAX_SLOTS_PER_WRITE); i++) {
        struct change change = {0};
        storage_slot_after(first.bytes, i, change.slot.bytes);
        change.name = namer.table ? slot_name(&namer, &change.slot) : NULL;
        bool ok = look(watch, values, &change, error);
        g_array_append_val(watch->pending, change);
        if (!ok)
            return false;
    }
    return true;
}

// `*shown` is the name of the last value that got a line, since one value may take many slots.
static void add_line(struct storage_watch *watch, const struct change *before,
                     const struct change *after, const char **shown)
{
    struct outline *outline = watch->outline;
    if (g_str_equal(before->bytes, after->bytes) ||
        (*shown && g_strcmp0(*shown, before->name) == 0))
        return;
    if (!before->name || g_strcmp0(watch->unfinished, before->name) != 0 ||
        watch->unfinished_end != outline->lines->len)
        watch->unfinished_start = outline->lines->len;
    g_clear_pointer(&watch->unfinished, g_free);
    if (before->value && after->value && !g_str_equal(before->value, after->value)) {
        g_array_set_size(outline->lines, watch->unfinished_start);
        outline_add(outline, "%s: %s -> %s", before->name, before->value, after->value);
        *shown = before->name;
        return;
    }
    g_autofree char *slot = text_hex(before->slot.bytes, sizeof before->slot.bytes);
    if (before->name)
        outline_add(outline, "%s, in slot 0x%s: %s -> %s", before->name, slot, before->bytes,
                    after->bytes);
    else
        outline_add(outline, "storage slot 0x%s: %s -> %s", slot, before->bytes, after->bytes);
    watch->unfinished = g_strdup(before->name);
    watch->unfinished_end = outline->lines->len;
}

bool storage_watch_after(struct storage_watch *watch, GError **error)
{
    if (watch->pending->len == 0)
        return true;
    g_autoptr(value_context) values = namer_create(watch).values;
    const char *shown = NULL;
    for (guint i = 0; i < watch->pending->len; i++) {
        const struct change *before = &g_array_index(watch->pending, struct change, i);
        struct change after = {.slot = before->slot, .name = g_strdup(before->name)};
        bool ok = look(watch, values, &after, error);
        if (ok)
            add_line(watch, before, &after, &shown);
        clear_change(&after);
        if (!ok)
            return false;
    }
    g_array_set_size(watch->pending, 0);
    return true;
}
