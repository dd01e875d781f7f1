#include "host/report/methods.h"

#include <inttypes.h>

#include "common/text.h"

enum { SHOWN_ID_BYTES = 4 };

struct measured_method {
    struct method_cost cost;
    GArray *gas; // uint64_t, of each call
};

struct method_table {
    struct arena *arena;
    GHashTable *methods; // struct measured_method, by its name
};

struct method_table *method_table_create(void)
{
    struct arena *arena = arena_create();
    struct method_table *table = ARENA_NEW(arena, struct method_table, 1);
    *table = (struct method_table){arena, arena_table(arena, g_str_hash, g_str_equal)};
    return table;
}

void method_table_destroy(struct method_table *table)
{
    if (table)
        arena_destroy(table->arena);
}

void method_table_add(struct method_table *table, const struct model *model,
                      const struct b256 *contract, const char *method, uint64_t gas, bool returned)
{
    g_autoptr(GString) name = g_string_new(model ? model->name : NULL);
    if (name->len == 0)
        text_append_hex(g_string_append(name, "0x"), contract->bytes, SHOWN_ID_BYTES);
    size_t method_start = g_string_append(name, "::")->len;
    g_string_append(name, method ?: "??");
    struct measured_method *known = g_hash_table_lookup(table->methods, name->str);
    if (!known) {
        char *key = arena_strdup(table->arena, name->str);
        known = ARENA_NEW(table->arena, struct measured_method, 1);
        known->cost =
            (struct method_cost){.name = key, .method = key + method_start, .model = model};
        known->gas = arena_array(table->arena, sizeof gas);
        g_hash_table_insert(table->methods, key, known);
    }
    g_array_append_val(known->gas, gas);
    known->cost.calls++;
    known->cost.failed += !returned;
    known->cost.total += gas;
}

static int by_gas(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static int by_total(const void *left, const void *right)
{
    const struct method_cost *a = left, *b = right;
    return by_gas(&b->total, &a->total) ?: strcmp(a->name, b->name);
}

static void add_cost(G_GNUC_UNUSED void *name, void *value, void *costs)
{
    struct measured_method *method = value;
    g_array_sort(method->gas, by_gas);
    const uint64_t *gas = (const void *)method->gas->data;
    struct method_cost cost = method->cost;
    uint64_t lower = gas[(cost.calls - 1) / 2], upper = gas[cost.calls / 2];
    cost.least = gas[0];
    cost.median = lower + (upper - lower) / 2;
    cost.most = gas[cost.calls - 1];
    g_array_append_val((GArray *)costs, cost);
}

GArray *method_table_costs(const struct method_table *table)
{
    GArray *costs = g_array_new(false, false, sizeof(struct method_cost));
    g_hash_table_foreach(table->methods, add_cost, costs);
    g_array_sort(costs, by_total);
    return costs;
}

void methods_append_table(GString *out, const GArray *costs, size_t top)
{
    if (costs->len == 0)
        return;
    g_string_append_printf(out, "\n%10s %10s %10s %10s %12s  Method\n", "calls", "least", "median",
                           "most", "total gas");
    for (size_t i = 0; i < MIN(top, costs->len); i++) {
        const struct method_cost *cost = &g_array_index(costs, struct method_cost, i);
        g_string_append_printf(
            out, "%10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %12" PRIu64 "  ",
            cost->calls, cost->least, cost->median, cost->most, cost->total);
        text_append_one_line(out, cost->name, -1);
        g_string_append_printf(out, cost->failed ? "  (%" PRIu64 " failed)\n" : "\n", cost->failed);
    }
    if (top < costs->len)
        g_string_append_printf(out, "%56s  and %zu more (--top 0 shows all)\n", "",
                               costs->len - top);
}
