#include "host/dap/breakpoints.h"

#include <inttypes.h>
#include <string.h>

#include "host/dap/memory.h"
#include "host/dap/message.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"

// Editors ask about a variable whenever its menu opens.
enum { SLEEPING_WATCHPOINT_LIMIT = 16 };

struct editor_breakpoint {
    unsigned id; // the editor's
    struct dap_wish wish;
    char *key;          // equal for equal wishes
    GStringChunk *text; // owns the strings of the wish
    unsigned engine_id; // 0 if it is not armed
    char *refusal;      // why not
    char *reported;     // the Breakpoint that the editor has
};

struct offered_breakpoint {
    unsigned id, engine_id;
};

struct dap_breakpoints {
    GPtrArray *entries;
    GArray *offers;
    unsigned last_id;
};

static char *wish_key(const struct dap_wish *wish)
{
    const char *texts[] = {wish->name, wish->condition, wish->hit_condition, wish->log_message};
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%" PRIu32 ":%" PRIu32 ":%" PRId64, wish->line, wish->column,
                    wish->number);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(key, ":%zu:%s", texts[i] ? strlen(texts[i]) : 0, texts[i] ?: "");
    return g_string_free(key, false);
}

static struct editor_breakpoint *entry_create(struct dap_breakpoints *breakpoints,
                                              const struct dap_wish *wish)
{
    struct editor_breakpoint *entry = g_new(struct editor_breakpoint, 1);
    *entry = (struct editor_breakpoint){.id = ++breakpoints->last_id,
                                        .wish = *wish,
                                        .key = wish_key(wish),
                                        .text = g_string_chunk_new(128)};
    struct dap_wish *own = &entry->wish;
    const char **texts[] = {&own->name, &own->condition, &own->hit_condition, &own->log_message,
                            &own->fault};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? g_string_chunk_insert(entry->text, *texts[i]) : NULL;
    return entry;
}

static void entry_destroy(void *data)
{
    struct editor_breakpoint *entry = data;
    g_string_chunk_free(entry->text);
    g_free(entry->key);
    g_free(entry->refusal);
    g_free(entry->reported);
    g_free(entry);
}

struct dap_breakpoints *dap_breakpoints_create(void)
{
    struct dap_breakpoints *breakpoints = g_new0(struct dap_breakpoints, 1);
    breakpoints->entries = g_ptr_array_new_with_free_func(entry_destroy);
    breakpoints->offers = g_array_new(false, false, sizeof(struct offered_breakpoint));
    return breakpoints;
}

void dap_breakpoints_destroy(struct dap_breakpoints *breakpoints)
{
    g_ptr_array_unref(breakpoints->entries);
    g_array_unref(breakpoints->offers);
    g_free(breakpoints);
}

static struct editor_breakpoint *find_armed(const struct dap_breakpoints *breakpoints,
                                            unsigned engine_id)
{
    for (guint i = 0; engine_id && i < breakpoints->entries->len; i++) {
        struct editor_breakpoint *entry = breakpoints->entries->pdata[i];
        if (entry->engine_id == engine_id)
            return entry;
    }
    return NULL;
}

struct dap_hit dap_find_hit(const struct dap_adapter *adapter, unsigned engine_id)
{
    static const char *const reasons[GROUP_CONSOLE + 1] = {
        [GROUP_FUNCTION] = "function breakpoint",
        [GROUP_INSTRUCTION] = "instruction breakpoint",
    };
    const struct editor_breakpoint *entry = find_armed(adapter->breakpoints, engine_id);
    if (!entry || entry->wish.group == GROUP_CONSOLE)
        return (struct dap_hit){0};
    return (struct dap_hit){entry->id, reasons[entry->wish.group]};
}

unsigned dap_offer_watchpoint(struct dap_adapter *adapter, size_t frame, const char *expression,
                              GError **error)
{
    GArray *offers = adapter->breakpoints->offers;
    for (guint i = offers->len, sleeping = 0; i-- > 0;) {
        unsigned engine_id = g_array_index(offers, struct offered_breakpoint, i).engine_id;
        if (!find_armed(adapter->breakpoints, engine_id) &&
            ++sleeping >= SLEEPING_WATCHPOINT_LIMIT) {
            breakpoint_delete(adapter->session, engine_id, NULL);
            g_array_remove_index(offers, i);
        }
    }
    const struct breakpoint *added =
        watchpoint_add(adapter->session, frame, expression, NULL, error);
    if (!added || !breakpoint_enable(adapter->session, added->id, false, error))
        return 0;
    struct offered_breakpoint offer = {++adapter->breakpoints->last_id, added->id};
    g_array_append_val(offers, offer);
    return offer.id;
}

static unsigned wake_watchpoint(struct dap_adapter *adapter, const struct dap_wish *wish,
                                GError **error)
{
    struct session *session = adapter->session;
    GArray *offers = adapter->breakpoints->offers;
    for (guint i = 0; i < offers->len; i++) {
        const struct offered_breakpoint *offer =
            &g_array_index(offers, struct offered_breakpoint, i);
        unsigned id = offer->engine_id;
        if (offer->id != wish->number || !breakpoint_find(session, id))
            continue;
        bool is_awake = breakpoint_set_condition(session, id, wish->condition, error) &&
                        breakpoint_set_hit_condition(session, id, wish->hit_condition, error) &&
                        breakpoint_enable(session, id, true, error);
        return is_awake ? id : 0;
    }
    return error_fail(error, "the watched value no longer exists");
}

static bool locate_instruction(struct session *session, int64_t address,
                               struct break_location *location, GError **error)
{
    uint64_t base = 0;
    location->kind = BREAK_AT_INSTRUCTION;
    location->code = address < 0 ? NULL : session_code_at(session, (uint64_t)address, &base);
    location->offset = (uint32_t)((uint64_t)address - base);
    return location->code || error_fail(error, "there is no code at that address now");
}

static unsigned add_breakpoint(struct dap_adapter *adapter, const struct dap_wish *wish,
                               GError **error)
{
    struct breakpoint_request request = {
        .location = {.kind = wish->kind, .name = wish->name, .line = wish->line},
        .condition = wish->condition,
        .hit_condition = wish->hit_condition,
        .log_message = wish->log_message,
        .allow_pending = true,
    };
    g_autofree char *path = NULL;
    if (wish->group == GROUP_SOURCE) {
        request.location.name = path = dap_compiled_path(adapter, wish->name);
        request.location.column =
            dap_byte_column(adapter, dap_find_file(adapter, path), wish->line, wish->column);
    } else if (wish->group == GROUP_INSTRUCTION &&
               !locate_instruction(adapter->session, wish->number, &request.location, error)) {
        return 0;
    }
    const struct breakpoint *added = breakpoint_add(adapter->session, &request, error);
    return added ? added->id : 0;
}

static void arm(struct dap_adapter *adapter, struct editor_breakpoint *entry)
{
    // Of the refusals only an instruction's can pass, when its contract is called.
    bool is_hopeless = entry->refusal && entry->wish.group != GROUP_INSTRUCTION;
    if (entry->engine_id || entry->wish.fault || is_hopeless || !adapter->session ||
        adapter->target->no_debug)
        return;
    g_autoptr(GError) error = NULL;
    entry->engine_id = entry->wish.group == GROUP_DATA
                           ? wake_watchpoint(adapter, &entry->wish, &error)
                           : add_breakpoint(adapter, &entry->wish, &error);
    g_free(entry->refusal);
    entry->refusal = error ? g_strndup(error->message, strcspn(error->message, "\n")) : NULL;
}

static void disarm(struct dap_adapter *adapter, const struct editor_breakpoint *entry)
{
    if (entry->engine_id && entry->wish.group == GROUP_DATA)
        breakpoint_enable(adapter->session, entry->engine_id, false, NULL);
    else if (entry->engine_id)
        breakpoint_delete(adapter->session, entry->engine_id, NULL);
}

void dap_disarm_breakpoints(struct dap_adapter *adapter)
{
    GPtrArray *entries = adapter->breakpoints->entries;
    for (guint i = 0; i < entries->len; i++) {
        struct editor_breakpoint *entry = entries->pdata[i];
        entry->engine_id = 0;
        g_clear_pointer(&entry->refusal, g_free);
    }
    g_array_set_size(adapter->breakpoints->offers, 0);
}

static const char *explain_unarmed(const struct dap_adapter *adapter,
                                   const struct editor_breakpoint *entry)
{
    if (entry->wish.fault || entry->refusal)
        return entry->wish.fault ?: entry->refusal;
    if (!adapter->session)
        return "the program is not running yet";
    return adapter->target->no_debug ? "the program runs without debugging"
                                     : "the watched value no longer exists";
}

static void put_breakpoint(struct dap_adapter *adapter, struct json_writer *json, const char *key,
                           const struct editor_breakpoint *entry)
{
    const struct breakpoint *armed =
        entry->engine_id ? breakpoint_find(adapter->session, entry->engine_id) : NULL;
    bool is_verified = armed && (armed->copies > 0 || armed->watched);
    const char *message = armed ? armed->message : explain_unarmed(adapter, entry);

    json_begin_object(json, key);
    json_put_u64(json, "id", entry->id);
    json_put_bool(json, "verified", is_verified);
    if (message)
        json_put_string(json, "message", message);
    if (!is_verified)
        json_put_string(json, "reason", entry->wish.fault || entry->refusal ? "failed" : "pending");
    if (is_verified && armed->file && armed->line) {
        // With a column, an editor would mark a breakpoint of the whole line inside the line.
        bool has_column = entry->wish.column || entry->wish.group != GROUP_SOURCE;
        dap_put_source(adapter, json, "source", armed->file, false);
        dap_put_position(adapter, json, armed->file, armed->line, has_column ? armed->column : 0);
    } else if (entry->wish.line) {
        dap_put_position(adapter, json, NULL, entry->wish.line, 0);
    }
    if (is_verified && entry->wish.group == GROUP_INSTRUCTION)
        dap_put_address(json, "instructionReference", (uint64_t)entry->wish.number);
    json_end_object(json);
}

// Returns whether the editor had heard something else.
static bool note_reported(struct dap_adapter *adapter, struct editor_breakpoint *entry)
{
    GString *text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    put_breakpoint(adapter, writer, NULL, entry);
    g_autofree char *before = entry->reported;
    entry->reported = g_string_free(text, false);
    return g_strcmp0(before, entry->reported) != 0;
}

static void report(struct dap_adapter *adapter, struct editor_breakpoint *entry, const char *reason)
{
    if (entry->wish.group == GROUP_CONSOLE || !note_reported(adapter, entry))
        return;
    struct dap_message *event = dap_event_create("breakpoint");
    json_put_string(event->body, "reason", reason);
    put_breakpoint(adapter, event->body, "breakpoint", entry);
    dap_send(adapter, event);
}

void dap_report_breakpoint(struct dap_adapter *adapter, unsigned engine_id)
{
    struct editor_breakpoint *entry = find_armed(adapter->breakpoints, engine_id);
    if (entry)
        report(adapter, entry, "changed");
}

void dap_arm_breakpoints(struct dap_adapter *adapter)
{
    GPtrArray *entries = adapter->breakpoints->entries;
    for (guint i = 0; i < entries->len; i++) {
        struct editor_breakpoint *entry = entries->pdata[i];
        if (entry->engine_id && entry->wish.group != GROUP_DATA)
            continue;
        arm(adapter, entry);
        report(adapter, entry, "changed");
    }
}

// Takes the group's entries out of the list, and disarms those that no wish repeats. Returns the
// others by their keys.
static GHashTable *withdraw(struct dap_adapter *adapter, enum dap_group group, const char *path,
                            const GArray *wishes)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < wishes->len; i++)
        g_hash_table_add(wanted, wish_key(&g_array_index(wishes, struct dap_wish, i)));

    GHashTable *kept = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *entries = adapter->breakpoints->entries;
    for (guint i = entries->len; i-- > 0;) {
        struct editor_breakpoint *entry = entries->pdata[i];
        if (entry->wish.group != group || (path && strcmp(entry->wish.name, path) != 0))
            continue;
        g_ptr_array_steal_index(entries, i);
        if (g_hash_table_remove(wanted, entry->key)) {
            g_hash_table_insert(kept, entry->key, entry);
        } else {
            disarm(adapter, entry);
            entry_destroy(entry);
        }
    }
    return kept;
}

void dap_replace_breakpoints(struct dap_adapter *adapter, enum dap_group group, const char *path,
                             const GArray *wishes, struct json_writer *body)
{
    g_autoptr(GHashTable) kept = withdraw(adapter, group, path, wishes);
    json_begin_array(body, "breakpoints");
    for (guint i = 0; i < wishes->len; i++) {
        const struct dap_wish *wish = &g_array_index(wishes, struct dap_wish, i);
        g_autofree char *key = wish_key(wish);
        struct editor_breakpoint *entry = g_hash_table_lookup(kept, key);
        if (!g_hash_table_remove(kept, key))
            entry = entry_create(adapter->breakpoints, wish);
        g_ptr_array_add(adapter->breakpoints->entries, entry);
        arm(adapter, entry);
        note_reported(adapter, entry);
        put_breakpoint(adapter, body, NULL, entry);
    }
    json_end_array(body);
}

static void adopt(struct dap_adapter *adapter, const struct breakpoint *made)
{
    const struct breakpoint_request *request = &made->request;
    struct dap_wish wish = {
        .group = GROUP_CONSOLE,
        .kind = request->location.kind,
        .name = request->location.name,
        .line = request->location.line,
        .condition = request->condition,
        .hit_condition = request->hit_condition,
        .log_message = request->log_message,
    };
    // An editor that is told of a breakpoint sends it back later, with nothing but its place.
    bool is_plain = !wish.condition && !wish.hit_condition && !wish.log_message;
    g_autofree char *path = NULL;
    if (wish.kind == BREAK_AT_LINE && made->file && is_plain && !request->location.column) {
        wish.group = GROUP_SOURCE;
        wish.name = path = dap_editor_path(adapter, made->file);
        wish.line = made->line;
    }
    struct editor_breakpoint *entry = entry_create(adapter->breakpoints, &wish);
    entry->engine_id = made->id;
    g_ptr_array_add(adapter->breakpoints->entries, entry);
    report(adapter, entry, "new");
}

void dap_adopt_console_changes(struct dap_adapter *adapter)
{
    GPtrArray *entries = adapter->breakpoints->entries;
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = entries->len; i-- > 0;) {
        struct editor_breakpoint *entry = entries->pdata[i];
        g_hash_table_add(known, GUINT_TO_POINTER(entry->engine_id));
        if (entry->engine_id && !breakpoint_find(adapter->session, entry->engine_id)) {
            entry->wish.fault = "it was deleted";
            report(adapter, entry, "removed");
            g_ptr_array_remove_index(entries, i);
        }
    }
    const struct breakpoint *made = NULL;
    for (size_t i = 0; (made = breakpoint_at(adapter->session, i)); i++) {
        bool is_for_this_run = made->watched || made->request.temporary ||
                               made->request.location.kind == BREAK_AT_INSTRUCTION;
        if (!is_for_this_run && !g_hash_table_contains(known, GUINT_TO_POINTER(made->id)))
            adopt(adapter, made);
    }
}
