#include "host/report/coverage.h"

#include <string.h>

#include "common/hash.h"
#include "host/model/code.h"
#include "host/model/tree.h"

// A line within one copy of its function. It ran as often as its busiest statement began, or with
// no statement as often as its first instruction ran. Its other instructions may loop in a callee.
struct line_copy {
    uint64_t key; // the scope and the line
    struct covered_file *file;
    uint32_t line;
    bool has_statement;
    uint64_t runs;
};

struct walk {
    const struct report_program *program;
    struct covered_file **files; // by the report's index; NULL where left out
    GHashTable *line_copies;
    GHashTable *jump_counts; // by scope and start of the condition
};

static void covered_line_clear(void *line)
{
    g_clear_pointer(&((struct covered_line *)line)->jumps, g_array_unref);
}

static struct covered_file *covered_file_create(uint32_t index)
{
    struct covered_file *file = g_new0(struct covered_file, 1);
    file->file = index;
    file->lines = g_array_new(false, true, sizeof(struct covered_line));
    g_array_set_clear_func(file->lines, covered_line_clear);
    file->functions = g_array_new(false, false, sizeof(struct covered_function));
    return file;
}

static void covered_file_destroy(void *data)
{
    struct covered_file *file = data;
    g_array_unref(file->lines);
    g_array_unref(file->functions);
    g_free(file);
}

static struct covered_line *line_at(struct covered_file *file, uint32_t line)
{
    if (line >= file->lines->len)
        g_array_set_size(file->lines, line + 1);
    return &g_array_index(file->lines, struct covered_line, line);
}

static struct covered_file *file_at(const struct walk *walk, const struct model_position *position)
{
    const struct model *model = walk->program->model;
    if (position->file == MODEL_NONE || position->line == 0 ||
        position->line > model_line_count(model, position->file))
        return NULL;
    return walk->files[walk->program->files[position->file]];
}

static void count_line(struct walk *walk, uint32_t scope, const struct model_position *position,
                       bool is_statement, uint64_t count)
{
    struct covered_file *file = file_at(walk, position);
    if (!file)
        return;
    uint64_t key = (uint64_t)(scope == MODEL_NONE ? ~position->file : scope) << 32 | position->line;
    struct line_copy *copy = g_hash_table_lookup(walk->line_copies, &key);
    if (!copy) {
        copy =
            g_memdup2(&(struct line_copy){key, file, position->line, false, count}, sizeof *copy);
        g_hash_table_add(walk->line_copies, copy);
    }
    if (is_statement) {
        copy->runs = copy->has_statement ? MAX(copy->runs, count) : count;
        copy->has_statement = true;
    }
}

static void count_frames(struct walk *walk, const struct model_row *row, uint64_t count)
{
    const struct model_scope *scopes = walk->program->model->scopes;
    bool is_statement = row->flags & ROW_STATEMENT;
    count_line(walk, row->scope, &row->position, is_statement, count);
    for (uint32_t scope = row->scope; scope != MODEL_NONE && scopes[scope].parent != MODEL_NONE;
         scope = scopes[scope].parent) {
        is_statement = is_statement && scope != row->statement_scope;
        count_line(walk, scopes[scope].parent, &scopes[scope].call, is_statement, count);
    }
}

static void count_jump(struct walk *walk, const struct model_row *row, struct tally tally)
{
    struct covered_file *file = file_at(walk, &row->position);
    if (!file)
        return;
    uint64_t key = (uint64_t)row->scope << 32 | row->position.start;
    uint32_t ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(walk->jump_counts, &key));
    g_hash_table_insert(walk->jump_counts, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(ordinal + 1));

    struct covered_line *line = line_at(file, row->position.line);
    if (!line->jumps)
        line->jumps = g_array_new(false, true, sizeof(struct covered_jump));
    guint index = 0;
    for (; index < line->jumps->len; index++) {
        const struct covered_jump *known = &g_array_index(line->jumps, struct covered_jump, index);
        if (known->start == row->position.start && known->ordinal == ordinal)
            break;
    }
    g_array_set_size(line->jumps, MAX(line->jumps->len, index + 1));
    struct covered_jump *jump = &g_array_index(line->jumps, struct covered_jump, index);
    *jump = (struct covered_jump){row->position.start, ordinal, jump->taken + tally.taken,
                                  jump->not_taken + tally.count - tally.taken};
}

static void count_functions(const struct walk *walk)
{
    const struct model *model = walk->program->model;
    const struct model_tree *tree = model_tree(model);
    for (uint32_t i = 0; i < tree->order_count; i++) {
        const struct model_function *function = model_function_of(model, tree->order[i]);
        struct covered_file *file = file_at(walk, &function->declaration);
        uint32_t first_row = tree->nodes[tree->order[i]].ranges[0].low / MODEL_INSTRUCTION_SIZE;
        struct covered_function copy = {.name = function->name,
                                        .line = function->declaration.line,
                                        .last_line = function->last_line,
                                        .calls = walk->program->tallies[first_row].count};
        if (file)
            g_array_append_val(file->functions, copy);
    }
}

static void count_program(const struct report_program *program, struct covered_file **files)
{
    g_autoptr(GHashTable) copies = g_hash_table_new_full(hash_u64, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) jumps = g_hash_table_new_full(hash_u64, g_int64_equal, g_free, NULL);
    struct walk walk = {program, files, copies, jumps};
    const struct model *model = program->model;
    for (uint32_t i = 0; i < model->row_count; i++) {
        const struct model_row *row = &model->rows[i];
        if (row->kind == ROW_NO_MAP || row->kind == ROW_EPILOGUE)
            continue;
        count_frames(&walk, row, program->tallies[i].count);
        struct instruction instruction;
        if (model_instruction_at(model, (uint64_t)i * MODEL_INSTRUCTION_SIZE, &instruction) &&
            opcode_is_conditional_jump(instruction.opcode))
            count_jump(&walk, row, program->tallies[i]);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, copies);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        const struct line_copy *copy = key;
        struct covered_line *line = line_at(copy->file, copy->line);
        line->has_code = true;
        line->runs += copy->runs;
    }
    count_functions(&walk);
}

static int by_line(const void *left, const void *right)
{
    const struct covered_function *a = left, *b = right;
    return a->line == b->line ? strcmp(a->name, b->name) : a->line < b->line ? -1 : 1;
}

static void merge_copies(GArray *functions)
{
    g_array_sort(functions, by_line);
    struct covered_function *items = (void *)functions->data;
    guint kept = 0;
    for (guint i = 0; i < functions->len; i++) {
        if (kept && by_line(&items[kept - 1], &items[i]) == 0)
            items[kept - 1].calls += items[i].calls;
        else
            items[kept++] = items[i];
    }
    g_array_set_size(functions, kept);
}

// A function that has nothing but its return is counted on the line of its `fn`.
static void find_first_code_line(struct covered_file *file, struct covered_function *function)
{
    for (uint32_t it = function->line; it <= function->last_line && it < file->lines->len; it++) {
        if (line_at(file, it)->has_code) {
            function->first_code_line = it;
            return;
        }
    }
    function->first_code_line = function->line;
    line_at(file, function->line)->has_code = true;
    line_at(file, function->line)->runs = function->calls;
}

static void add_fraction(struct fraction *sum, struct fraction part)
{
    sum->hit += part.hit;
    sum->all += part.all;
}

struct fraction covered_line_branches(const struct covered_line *line)
{
    struct fraction branches = {0};
    for (guint i = 0; line->jumps && i < line->jumps->len; i++) {
        const struct covered_jump *jump = &g_array_index(line->jumps, struct covered_jump, i);
        add_fraction(&branches, (struct fraction){(jump->taken > 0) + (jump->not_taken > 0), 2});
    }
    return branches;
}

static void add_up(struct covered_file *file, struct coverage_totals *whole)
{
    merge_copies(file->functions);
    struct coverage_totals *totals = &file->totals;
    for (guint i = 0; i < file->functions->len; i++) {
        struct covered_function *it = &g_array_index(file->functions, struct covered_function, i);
        find_first_code_line(file, it);
        add_fraction(&totals->functions, (struct fraction){it->calls > 0, 1});
    }
    for (guint i = 0; i < file->lines->len; i++) {
        const struct covered_line *line = line_at(file, i);
        add_fraction(&totals->lines, (struct fraction){line->runs > 0, line->has_code});
        add_fraction(&totals->branches, covered_line_branches(line));
    }
    add_fraction(&whole->lines, totals->lines);
    add_fraction(&whole->functions, totals->functions);
    add_fraction(&whole->branches, totals->branches);
}

static int by_path(const void *left, const void *right, void *report)
{
    const struct covered_file *const *a = left, *const *b = right;
    return strcmp(report_file_at(report, (*a)->file)->source->path,
                  report_file_at(report, (*b)->file)->source->path);
}

static bool is_wanted(const struct model_file *source, const char *root, bool library_depth)
{
    if (library_depth)
        return source->origin != ORIGIN_GENERATED;
    g_autofree char *folder = root ? g_build_path("/", root, "/", NULL) : g_strdup("");
    return source->origin == ORIGIN_USER && g_str_has_prefix(source->path, folder);
}

struct coverage *coverage_create(const struct report *report, const char *root, bool library_depth)
{
    g_autofree struct covered_file **files = g_new0(struct covered_file *, report->files->len + 1);
    for (guint i = 0; i < report->files->len; i++) {
        if (is_wanted(report_file_at(report, i)->source, root, library_depth))
            files[i] = covered_file_create(i);
    }
    for (guint i = 0; i < report->programs->len; i++) {
        const struct report_program *program = report->programs->pdata[i];
        if (program->model)
            count_program(program, files);
    }
    struct coverage *coverage = g_new0(struct coverage, 1);
    coverage->files = g_ptr_array_new_with_free_func(covered_file_destroy);
    for (guint i = 0; i < report->files->len; i++) {
        if (files[i] && files[i]->lines->len) {
            add_up(files[i], &coverage->totals);
            g_ptr_array_add(coverage->files, files[i]);
        } else if (files[i]) {
            covered_file_destroy(files[i]);
        }
    }
    g_ptr_array_sort_with_data(coverage->files, by_path, (void *)report);
    return coverage;
}

void coverage_destroy(struct coverage *coverage)
{
    if (coverage)
        g_ptr_array_unref(coverage->files);
    g_free(coverage);
}
