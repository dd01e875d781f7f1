#include "host/report/coverage/coverage.h"

#include <string.h>

#include "host/forc/files/modules.h"

struct collector {
    const struct report *report;
    const struct census *census;
    struct coverage *coverage;
    bool *is_submodule; // by file: another declares it with `mod`
};

static struct covered_line *line_at(struct covered_file *file, uint32_t line)
{
    if (line >= file->lines->len)
        g_array_set_size(file->lines, line + 1);
    return &g_array_index(file->lines, struct covered_line, line);
}

// A line ran as often as the busiest part of it.
static void add_runs(struct covered_line *line, struct count runs)
{
    line->has_code = true;
    line->runs.known = MAX(line->runs.known, runs.known);
    line->runs.may_be_more |= runs.may_be_more;
}

static int by_choice(const void *left, const void *right)
{
    const struct covered_way *a = left, *b = right;
    return (a->choice > b->choice) - (a->choice < b->choice);
}

static void add_function(const struct collector *collector, struct covered_file *file,
                         const struct source *source, const struct sway_function *function)
{
    const struct counted_function *counted = census_function(collector->census, function);
    const struct routes *routes = counted->routes;
    for (guint i = 0; i < routes->lines->len; i++) {
        struct route_mark mark = g_array_index(routes->lines, struct route_mark, i);
        add_runs(line_at(file, source_line(source, mark.offset)), counted->counts[mark.edge]);
    }
    for (guint i = 0; i < routes->ways->len; i++) {
        struct route_way way = g_array_index(routes->ways, struct route_way, i);
        struct covered_line *line = line_at(file, source_line(source, way.offset));
        line->ways =
            line->ways ?: arena_array(collector->coverage->arena, sizeof(struct covered_way));
        g_array_append_vals(
            line->ways, &(struct covered_way){way.offset, counted->counts[way.edge], way.name}, 1);
    }
    struct covered_function covered = {function->full_name, source_line(source, function->start),
                                       counted->counts[ROUTE_ENTRY]};
    g_array_append_val(file->functions, covered);
}

// The line of a `fn` counts its calls, whatever else is written there.
static void set_function_lines(struct covered_file *file)
{
    const struct covered_function *functions = (const void *)file->functions->data;
    for (guint i = 0; i < file->functions->len; i++)
        line_at(file, functions[i].line)->runs = (struct count){0};
    for (guint i = 0; i < file->functions->len; i++)
        add_runs(line_at(file, functions[i].line), functions[i].calls);
}

// Also false for a function that lies in a test, or in one that was not compiled.
static bool is_part_of_program(const struct census *census, const struct sway_function *function)
{
    if (function->outer_distance &&
        !is_part_of_program(census, function - function->outer_distance))
        return false;
    const struct item *item = function->item;
    if (item->test != ITEM_NO_TEST)
        return false;
    enum item_condition condition = MAX(item->condition, item->owner ? item->owner->condition : 0);
    return condition != ITEM_UNUSUALLY || g_hash_table_contains(census->compiled, function) ||
           census_function(census, function)->counts[ROUTE_ENTRY].known;
}

// A module with tests that offers nothing to the others holds only their helpers.
static bool is_only_for_tests(const struct collector *collector, const struct source *source)
{
    const struct sway_tokens *tokens = &source->module->tokens;
    bool has_test = false;
    for (uint32_t i = 0; i < source->outline.function_count; i++)
        has_test |= source->outline.functions[i].item->test != ITEM_NO_TEST;
    if (!has_test || !collector->is_submodule[source->index])
        return false;
    for (uint32_t i = 0; i < tokens->count; i = tokens->at[i].partner + 1) {
        if (sway_token_is(tokens, i, "pub") || sway_token_is(tokens, i, "impl"))
            return false;
    }
    return true;
}

static void add_count(struct fraction *fraction, struct count count)
{
    fraction->hit += count.known > 0;
    fraction->unknown += count_is_unknown(count);
    fraction->all++;
}

static void add_fraction(struct fraction *sum, struct fraction part)
{
    sum->hit += part.hit;
    sum->unknown += part.unknown;
    sum->all += part.all;
}

struct fraction covered_line_branches(const struct covered_line *line)
{
    struct fraction branches = {0};
    for (guint i = 0; line->ways && i < line->ways->len; i++)
        add_count(&branches, g_array_index(line->ways, struct covered_way, i).taken);
    return branches;
}

static void add_up(struct covered_file *file, struct coverage_totals *whole)
{
    struct coverage_totals *totals = &file->totals;
    for (guint i = 0; i < file->functions->len; i++)
        add_count(&totals->functions,
                  g_array_index(file->functions, struct covered_function, i).calls);
    for (guint i = 0; i < file->lines->len; i++) {
        const struct covered_line *line = line_at(file, i);
        if (line->has_code)
            add_count(&totals->lines, line->runs);
        if (line->ways)
            g_array_sort(line->ways, by_choice);
        add_fraction(&totals->branches, covered_line_branches(line));
    }
    add_fraction(&whole->lines, totals->lines);
    add_fraction(&whole->functions, totals->functions);
    add_fraction(&whole->branches, totals->branches);
}

static void add_file(const struct collector *collector, const struct source *source)
{
    struct coverage *coverage = collector->coverage;
    struct covered_file *file = ARENA_NEW(coverage->arena, struct covered_file, 1);
    *file = (struct covered_file){
        .file = source->index,
        .lines = arena_adopt(coverage->arena, g_array_new(false, true, sizeof(struct covered_line)),
                             (GDestroyNotify)g_array_unref),
        .functions = arena_array(coverage->arena, sizeof(struct covered_function))};
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        if (is_part_of_program(collector->census, &source->outline.functions[i]))
            add_function(collector, file, source, &source->outline.functions[i]);
    }
    if (file->functions->len == 0)
        return;
    set_function_lines(file);
    add_up(file, &coverage->totals);
    g_ptr_array_add(coverage->files, file);
}

// The modules of a package's entry file lie beside it, and those of any other in a folder of its
// name.
static void find_submodules(const struct collector *collector, const struct source *source,
                            bool is_chosen)
{
    const char *path = source->file.path;
    g_autoptr(GPtrArray) names = modules_declared_in(source);
    g_autofree char *beside = g_path_get_dirname(path);
    g_autofree char *own = g_strndup(path, strlen(path) - MIN(strlen(path), strlen(".sw")));
    GHashTable *by_path = collector->census->sources->by_path;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner = g_strdup_printf("%s/%s.sw", own, (char *)names->pdata[i]);
        g_autofree char *next_to = g_strdup_printf("%s/%s.sw", beside, (char *)names->pdata[i]);
        const struct source *found =
            g_hash_table_lookup(by_path, inner) ?: g_hash_table_lookup(by_path, next_to);
        if (found)
            collector->is_submodule[found->index] = true;
        else if (is_chosen && source->file.origin == ORIGIN_USER)
            g_ptr_array_add(collector->coverage->absent,
                            arena_printf(collector->coverage->arena, "`%s` of %s",
                                         (char *)names->pdata[i], source->file.short_path));
    }
}

static bool has_run(const struct census *census, const struct source *source)
{
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        const struct counted_function *counted =
            g_hash_table_lookup(census->functions, &source->outline.functions[i]);
        if (counted && counted->counts[ROUTE_ENTRY].known)
            return true;
    }
    return false;
}

// By file. The caller frees it.
static bool *choose_files(const struct census *census, const struct coverage_choice *choice)
{
    guint count = census->sources->all->len;
    struct source *const *sources = (struct source **)census->sources->all->pdata;
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) exercised = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(packages, sources_package_directory(sources[i]->file.path));
        if (has_run(census, sources[i]))
            g_hash_table_add(exercised, packages->pdata[i]);
    }
    bool *is_chosen = g_new0(bool, count + 1);
    for (guint i = 0; i < count; i++)
        is_chosen[i] = coverage_choice_has(choice, &sources[i]->file,
                                           g_hash_table_contains(exercised, packages->pdata[i]));
    return is_chosen;
}

static int by_path(const void *left, const void *right, void *report)
{
    const struct covered_file *const *a = left, *const *b = right;
    return strcmp(report_file_at(report, (*a)->file)->source->path,
                  report_file_at(report, (*b)->file)->source->path);
}

struct coverage *coverage_create(const struct report *report, const struct coverage_choice *choice)
{
    struct arena *arena = arena_create();
    struct coverage *coverage = ARENA_NEW(arena, struct coverage, 1);
    *coverage =
        (struct coverage){arena, arena_pointer_array(arena), .absent = arena_pointer_array(arena)};
    struct collector collector = {report, census_take(arena, report), coverage,
                                  ARENA_NEW(arena, bool, report->files->len)};
    struct source *const *sources = (struct source **)collector.census->sources->all->pdata;
    g_autofree bool *is_chosen = choose_files(collector.census, choice);
    for (guint i = 0; i < report->files->len; i++)
        find_submodules(&collector, sources[i], is_chosen[i]);
    for (guint i = 0; i < report->files->len; i++) {
        if (is_chosen[i] && !is_only_for_tests(&collector, sources[i]))
            add_file(&collector, sources[i]);
    }
    g_ptr_array_sort_with_data(coverage->files, by_path, (void *)report);
    return coverage;
}

void coverage_destroy(struct coverage *coverage)
{
    if (coverage)
        arena_destroy(coverage->arena);
}
