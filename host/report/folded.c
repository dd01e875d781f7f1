#include "host/report/folded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

static void append_stack(GString *out, const struct profile *profile, uint32_t stack)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; stack != 0; stack = profile->stacks[stack].parent)
        g_ptr_array_add(names, (void *)profile->functions[profile->stacks[stack].function].name);
    for (guint i = names->len; i-- > 0;) {
        size_t start = out->len;
        text_append_visible(out, names->pdata[i], -1);
        g_strdelimit(out->str + start, ";\n", ','); // as in `[T; N]::len`
        g_string_append_c(out, i ? ';' : ' ');
    }
}

static gboolean append_line(void *stack, void *gas, void *out)
{
    g_string_append_printf(out, "%s%zu\n", (const char *)stack, GPOINTER_TO_SIZE(gas));
    return false;
}

// Functions of different programs can have one name, so stacks that read alike are summed.
void folded_append(GString *out, const struct profile *profile)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GTree) sums = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t stack = 1; stack < profile->stack_count; stack++) {
        if (profile->stacks[stack].self.gas == 0)
            continue;
        append_stack(g_string_truncate(text, 0), profile, stack);
        size_t gas = GPOINTER_TO_SIZE(g_tree_lookup(sums, text->str));
        gas += profile->stacks[stack].self.gas;
        g_tree_insert(sums, arena_strdup(arena, text->str), GSIZE_TO_POINTER(gas));
    }
    g_tree_foreach(sums, append_line, out);
}

struct function_change {
    const char *name;
    uint64_t self[SIDE_COUNT], total[SIDE_COUNT];
    size_t last_stack; // so that a function that is twice in one stack counts once
};

struct profile_comparison {
    struct arena *arena;
    GHashTable *by_name;
    GPtrArray *changes;
    size_t stacks;
    uint64_t whole[SIDE_COUNT];
};

static struct function_change *change_for(struct profile_comparison *comparison, const char *name)
{
    struct function_change *change = g_hash_table_lookup(comparison->by_name, name);
    if (change)
        return change;
    change = ARENA_NEW(comparison->arena, struct function_change, 1);
    change->name = name;
    g_hash_table_insert(comparison->by_name, (void *)name, change);
    g_ptr_array_add(comparison->changes, change);
    return change;
}

static bool read_stack(struct profile_comparison *comparison, enum side side, char *line)
{
    char *weight = strrchr(line, ' ');
    uint64_t gas = 0;
    if (!weight || !g_ascii_string_to_unsigned(weight + 1, 10, 0, INT64_MAX, &gas, NULL) ||
        gas > INT64_MAX - comparison->whole[side])
        return false;
    *weight = '\0';
    comparison->whole[side] += gas;
    comparison->stacks++;
    while (line) {
        struct function_change *change = change_for(comparison, strsep(&line, ";"));
        change->total[side] += change->last_stack == comparison->stacks ? 0 : gas;
        change->self[side] += line ? 0 : gas;
        change->last_stack = comparison->stacks;
    }
    return true;
}

static bool read_side(struct profile_comparison *comparison, enum side side, const char *text,
                      GError **error)
{
    char *rest = arena_strdup(comparison->arena, text + text_byte_order_mark(text, strlen(text)));
    size_t stacks = comparison->stacks;
    for (size_t number = 1; rest; number++) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        if (*line && !read_stack(comparison, side, line))
            return error_fail(error, "line %zu is not a folded stack, `outer;inner GAS`", number);
    }
    return side == AFTER || comparison->stacks > stacks || error_fail(error, "it holds no stacks");
}

static int64_t difference(const uint64_t gas[SIDE_COUNT])
{
    return (int64_t)gas[AFTER] - (int64_t)gas[BEFORE];
}

static int larger_first(int64_t a, int64_t b)
{
    return (imaxabs(a) < imaxabs(b)) - (imaxabs(a) > imaxabs(b));
}

static int most_changed_first(const void *left, const void *right)
{
    const struct function_change *a = *(struct function_change *const *)left,
                                 *b = *(struct function_change *const *)right;
    int order = larger_first(difference(a->self), difference(b->self));
    order = order ? order : larger_first(difference(a->total), difference(b->total));
    return order ? order : strcmp(a->name, b->name);
}

static void append_gas(GString *out, const uint64_t gas[SIDE_COUNT])
{
    g_string_append_printf(out, "%10" PRIu64 " %10" PRIu64 " %+10" PRId64 "  ", gas[BEFORE],
                           gas[AFTER], difference(gas));
}

static void append_changes(GString *out, struct profile_comparison *comparison, size_t top)
{
    const uint64_t *whole = comparison->whole;
    g_string_append_printf(out, "Before: %" PRIu64 " gas. Change: %+" PRId64 " gas (%+.1f%%)\n",
                           whole[BEFORE], difference(whole),
                           100.0 * (double)difference(whole) / (double)MAX(whole[BEFORE], 1));
    g_ptr_array_sort(comparison->changes, most_changed_first);
    for (size_t i = 0; i < MIN(top, comparison->changes->len); i++) {
        const struct function_change *change = comparison->changes->pdata[i];
        if (!difference(change->self) && !difference(change->total))
            break;
        if (i == 0) {
            g_string_append_printf(out, "\n%32s  %32s\n%10s %10s %10s  %10s %10s %10s  Function\n",
                                   "Self gas", "Total gas", "before", "after", "change", "before",
                                   "after", "change");
        }
        append_gas(out, change->self);
        append_gas(out, change->total);
        text_append_one_line(out, change->name, -1);
        g_string_append_c(out, '\n');
    }
}

bool folded_append_comparison(GString *out, const char *before, const char *after, size_t top,
                              GError **error)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    struct profile_comparison comparison = {.arena = arena, .by_name = by_name, .changes = changes};
    if (!read_side(&comparison, BEFORE, before, error) ||
        !read_side(&comparison, AFTER, after, error))
        return false;
    append_changes(out, &comparison, top);
    return true;
}
