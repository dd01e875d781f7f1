#include "host/run/compare.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"
#include "common/tx/tx.h"
#include "host/run/run.h"
#include "host/run/text.h"

// What is compared is `key`: all of a value, and no name that only one of the runs may know.
struct compared_item {
    char *key, *text;
};

struct lister {
    const struct run_record *record;
    const struct run_record *namer; // the changed one, which knows the source of more code
    GArray *items;
};

bool run_compare(struct run_record *record, const struct launch_plan *plan,
                 const struct launch_context *context, GError **error)
{
    const struct launch_run *other = record->run->unchanged;
    if (!other)
        return true;
    record->unchanged = run_execute(plan, other, record->details, context, error);
    return record->unchanged &&
           arena_adopt(record->arena, record->unchanged, (GDestroyNotify)run_record_destroy);
}

void run_append_premises(GString *out, const struct launch_run *run)
{
    if (!run->changes)
        return;
    if (run->kind != LAUNCH_RUN_CALL)
        g_string_append(out, "WHAT IF: this is not what happened.\n");
    else if (run->unchanged || run->inputs->informant)
        g_string_append(out, "WHAT IF: this is not what would happen.\n");
    else
        g_string_append(out, "Set up for this call:\n");
    g_auto(GStrv) lines = g_strsplit(run->changes, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        text_append_one_line(g_string_append(out, "  "), *line, -1);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
}

// Takes both texts. `id` is part of the key, if it is given.
static void add_item(struct lister *lister, const struct b256 *id, char *key, GString *text)
{
    struct compared_item item = {g_strconcat(id ? B256_TEXT(id) : "", key, NULL),
                                 g_string_free(text, false)};
    g_free(key);
    g_array_append_val(lister->items, item);
}

static GString *begin_with_contract(const struct lister *lister, const struct b256 *id)
{
    GString *text = g_string_new(NULL);
    run_append_contract(text, lister->namer, id);
    return g_string_append(text, ": ");
}

static void add_value(struct lister *lister, const struct b256 *id, GString *text,
                      struct value *value)
{
    if (value)
        value_format(value, &(struct value_style){.names = lister->record->names}, text);
    add_item(lister, id,
             value ? value_text(value, &(struct value_style){.max_length = G_MAXINT})
                   : g_strdup(""),
             text);
}

static void add_returned(struct lister *lister, const struct run_call *call)
{
    GString *text = g_string_new(NULL);
    text_append_one_line(text, call->kind == CALL_SCRIPT ? "the script" : call->method ?: "a call", -1);
    add_value(lister, NULL, g_string_append(text, call->result ? " returned " : " returned"),
              call->result);
}

static bool fails_with_no_source(const struct run_record *record)
{
    return run_record_failure(record) && !run_record_failure(record)->reason.place;
}

// With no source the same failure is put in other words, and only its code can be compared.
static char *identify_failure(const struct failure *reason, const struct run_record *changed)
{
    if (!fails_with_no_source(changed) && !fails_with_no_source(changed->unchanged))
        return g_strdup(reason->summary);
    return reason->is_vm_panic ? g_strdup(reason->id)
                               : g_strdup_printf("%" PRIu64, reason->revert_code);
}

// The script of an SDK returns nothing of interest, but its calls do.
static void list_results(struct lister *lister)
{
    const struct run_record *record = lister->record;
    for (guint i = 0; i < record->failures->len; i++) {
        const struct failure *reason =
            &((const struct run_failure *)record->failures->pdata[i])->reason;
        GString *text = g_string_new("failed: ");
        text_append_one_line(text, reason->summary, -1);
        add_item(lister, NULL, identify_failure(reason, lister->namer), text);
    }
    const struct run_call *script = run_record_script(record);
    if (!script || script->end != CALL_RETURNED)
        return;
    for (guint i = 0; i < script->events->len; i++) {
        if (run_call_event(script, i)->call)
            add_returned(lister, run_call_event(script, i)->call);
    }
    if (record->run->kind != LAUNCH_RUN_CALL && (script->model || !run_record_first_call(record)))
        add_returned(lister, script);
}

static void list_logs_of(struct lister *lister, const struct run_call *call)
{
    bool is_contract = call->kind == CALL_CONTRACT;
    for (guint i = 0; i < call->events->len; i++) {
        const struct run_event *event = run_call_event(call, i);
        if (event->call)
            list_logs_of(lister, event->call);
        else if (event->kind == RUN_EVENT_LOG)
            add_value(lister, &call->contract,
                      is_contract ? begin_with_contract(lister, &call->contract)
                                  : g_string_new(NULL),
                      event->value);
    }
}

static void list_logs(struct lister *lister)
{
    for (guint i = 0; i < lister->record->roots->len; i++)
        list_logs_of(lister, lister->record->roots->pdata[i]);
}

static void list_storage(struct lister *lister)
{
    const GArray *changes = lister->record->storage;
    for (guint i = 0; i < changes->len; i++) {
        const struct run_storage_change *change =
            &g_array_index(changes, struct run_storage_change, i);
        GString *text = begin_with_contract(lister, &change->contract);
        run_append_storage_change(text, lister->record, change);
        add_item(
            lister, &change->contract,
            g_strjoin(" ", B256_TEXT(&change->slot), change->before.text, change->after.text, NULL),
            text);
    }
}

static void list_balances(struct lister *lister)
{
    const GArray *changes = lister->record->balances;
    for (guint i = 0; i < changes->len; i++) {
        const struct run_balance_change *change =
            &g_array_index(changes, struct run_balance_change, i);
        GString *text = g_string_new(NULL);
        run_append_balance_change(text, lister->namer, change);
        add_item(
            lister, &change->id,
            g_strdup_printf("%d %s %s", change->holder, B256_TEXT(&change->asset), change->gain),
            text);
    }
}

static const struct aspect {
    const char *name;
    void (*list)(struct lister *lister); // NULL for the gas
    bool has_order;
} aspects[] = {
    {"result", list_results, true},     {"gas", NULL, false},
    {"logs", list_logs, true},          {"storage", list_storage, false},
    {"balances", list_balances, false},
};

static void clear_item(void *item)
{
    g_free(((struct compared_item *)item)->key);
    g_free(((struct compared_item *)item)->text);
}

static GArray *list_items(const struct aspect *aspect, const struct run_record *record,
                          const struct run_record *namer)
{
    struct lister lister = {record, namer, g_array_new(false, false, sizeof(struct compared_item))};
    g_array_set_clear_func(lister.items, clear_item);
    aspect->list(&lister);
    return lister.items;
}

static const struct compared_item *item_at(const GArray *items, guint index)
{
    return &g_array_index(items, struct compared_item, index);
}

// A line for each item that `others` lack, or have fewer times.
static void append_surplus(GString *out, char sign, const GArray *items, const GArray *others)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++) {
        char *key = item_at(others, i)->key;
        g_hash_table_insert(
            counts, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1));
    }
    for (guint i = 0; i < items->len; i++) {
        const struct compared_item *item = item_at(items, i);
        guint left = GPOINTER_TO_UINT(g_hash_table_lookup(counts, item->key));
        if (left > 0)
            g_hash_table_insert(counts, item->key, GUINT_TO_POINTER(left - 1));
        else
            g_string_append_printf(out, "\n    %c %s", sign, item->text);
    }
}

static bool append_gas(GString *out, const struct run_record *record)
{
    uint64_t old = record->unchanged->verdict.outcome.gas_used,
             new = record->verdict.outcome.gas_used;
    if (old != new)
        g_string_append_printf(out, " %" PRIu64 " -> %" PRIu64 " (%c%" PRIu64 ")", old, new,
                               new > old ? '+' : '-', MAX(old, new) - MIN(old, new));
    return old != new;
}

static bool lacks_state(const struct run_record *record)
{
    const struct run_failure *failure = run_record_failure(record);
    return failure && g_strcmp0(failure->reason.id, panic_reason_name(PANIC_NOT_RECORDED)) == 0;
}

// Appends how the aspect differs, if it does.
static bool append_difference(GString *out, const struct aspect *aspect,
                              const struct run_record *record)
{
    if (lacks_state(record) || lacks_state(record->unchanged)) {
        g_string_append(out, " not known, as a run needs state that was not recorded");
        return true;
    }
    if (!aspect->list)
        return append_gas(out, record);
    if (record->is_cut || record->unchanged->is_cut) {
        g_string_append(out, " not known, as a tree met a limit");
        return true;
    }
    g_autoptr(GArray) old = list_items(aspect, record->unchanged, record);
    g_autoptr(GArray) new = list_items(aspect, record, record);
    size_t start = out->len;
    append_surplus(out, '-', old, new);
    append_surplus(out, '+', new, old);
    for (guint i = 0; out->len == start && aspect->has_order && i < old->len; i++) {
        if (!g_str_equal(item_at(old, i)->key, item_at(new, i)->key))
            g_string_append(out, " the same, in another order");
    }
    return out->len > start;
}

bool run_exceeds_gas_limit(const struct run_record *record, uint64_t *limit_ret)
{
    g_autoptr(tx) transaction = launch_run_transaction(record->run, NULL);
    *limit_ret = transaction ? transaction->script_gas_limit : UINT64_MAX;
    return record->verdict.outcome.gas_used > *limit_ret;
}

void run_append_comparison(GString *out, const struct run_record *record)
{
    g_string_append(out, record->run->kind == LAUNCH_RUN_CALL
                             ? "What changed, from the real contracts (-) to this run (+):\n"
                             : "What changed, from what happened (-) to this run (+):\n");
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++) {
        uint64_t limit = 0;
        g_string_append_printf(out, "  %s:", aspects[i].name);
        if (!append_difference(out, &aspects[i], record))
            g_string_append(out, " the same");
        if (!aspects[i].list && !lacks_state(record) && run_exceeds_gas_limit(record, &limit))
            g_string_append_printf(
                out, ", past the transaction's limit of %" PRIu64 ": on a chain it would run out",
                limit);
        g_string_append_c(out, '\n');
    }
}

GPtrArray *run_differences(const struct run_record *record)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GString) unused = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++) {
        if (append_difference(unused, &aspects[i], record))
            g_ptr_array_add(names, (char *)aspects[i].name);
    }
    return names;
}
