#include "host/engine/line_sites.h"

#include "host/engine/index.h"
#include "host/engine/scope.h"
#include "host/engine/written.h"
#include "host/model/code.h"
#include "host/model/twins.h"

// A row of code on some line, in one of its scopes.
struct candidate_row {
    struct site site;
    struct model_position position;
    bool is_statement;
};

struct named_file {
    const struct model *model;
    uint32_t file;
};

static GArray *find_files(const struct model *const *models, size_t model_count, const char *name,
                          enum file_origin origin)
{
    GArray *files = g_array_new(false, false, sizeof(struct named_file));
    for (size_t m = 0; m < model_count; m++) {
        const GArray *named = index_files_named(models[m], name);
        for (guint n = 0; n < named->len; n++) {
            uint32_t i = g_array_index(named, uint32_t, n);
            if (models[m]->files[i].origin == origin &&
                location_names_file(&models[m]->files[i], name))
                g_array_append_vals(files, &(struct named_file){models[m], i}, 1);
        }
    }
    return files;
}

static void add_candidates(struct named_file file, uint32_t line, GArray *candidates)
{
    const struct model *model = file.model;
    struct spots spots = index_spots_on(model, file.file, line);
    for (const struct spot *spot = spots.all; spot < spots.all + spots.count; spot++) {
        const struct model_row *row = &model->rows[spot->row];
        struct candidate_row found = {
            {model, model_row_address(model, spot->row), spot->scope, SITE_ALWAYS},
            *model_position_in(model, row, spot->scope),
            row_starts_statement_in(model, row, spot->scope)};
        g_array_append_val(candidates, found);
    }
}

static int compare_by_copy(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    if (a->model != b->model)
        return memcmp(a->model->code_hash, b->model->code_hash, MODEL_HASH_SIZE)
                   ?: (a->model < b->model ? -1 : 1);
    if (a->scope != b->scope)
        return a->scope < b->scope ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// How many candidates from this one on are of its copy.
static size_t count_in_copy(const GArray *candidates, size_t first)
{
    const struct candidate_row *all = (const struct candidate_row *)candidates->data;
    size_t end = first;
    while (end < candidates->len && all[end].site.model == all[first].site.model &&
           all[end].site.scope == all[first].site.scope)
        end++;
    return end - first;
}

static uint32_t stop_line(struct site site)
{
    const struct model_row *row = model_row_in(site.model, site.scope, site.offset);
    return written_stop_position(site.model, row, site.scope).line;
}

static bool tests_one_register(uint8_t opcode)
{
    return opcode == OP_JNZF || opcode == OP_JNZB || opcode == OP_JNZI;
}

// On which side the jump with this position goes on to a statement or an arm that starts on the
// line. SITE_ALWAYS if on neither.
static enum site_side side_leading_to(const struct written *written, struct model_position test,
                                      uint32_t line)
{
    const struct sway_function *function = written->function;
    uint32_t start = test.start - written->declaration.start,
             end = test.end - written->declaration.start;
    for (uint32_t i = 0; test.line == line && i < function->branch_count; i++) {
        const struct sway_branch *arm = &function->branches[i];
        if (arm->is_arm && arm->start <= start && start < arm->end)
            return SITE_IF_TAKEN;
    }
    for (int is_true = 1; is_true >= 0; is_true--) {
        const struct sway_statement *chosen = sway_statement_chosen(function, start, end, is_true);
        if (chosen && written_line(written, chosen->start) == line)
            return is_true ? SITE_IF_TAKEN : SITE_IF_NOT_TAKEN;
    }
    return SITE_ALWAYS;
}

// For a statement that starts on the line, though none of its stops lies there. It has several
// lines and begins on a later one, or the compiler folded it into the test before it.
static bool add_statement_sites(struct site copy, uint32_t line, GArray *sites)
{
    const struct model *model = copy.model;
    const struct written *written = written_function(model, copy.scope);
    if (!written || line < written->declaration.line ||
        line > model_function_of(model, copy.scope)->last_line)
        return false;
    guint before = sites->len;
    struct site choice = {.side = SITE_ALWAYS};
    const struct model_scope *scope = &model->scopes[copy.scope];
    for (uint32_t offset = scope->low; offset < scope->high; offset += INSTRUCTION_SIZE) {
        const struct model_row *row = model_row_in(model, copy.scope, offset);
        struct site site = {model, offset, copy.scope, SITE_ALWAYS};
        struct instruction test;
        if (row_starts_statement_in(model, row, copy.scope) && stop_line(site) == line)
            g_array_append_val(sites, site);
        // A pattern may take several tests, and the last one decides.
        if (row->scope == copy.scope && model_instruction_at(model, offset, &test) &&
            tests_one_register(test.opcode) &&
            (site.side = side_leading_to(written, row->position, line)) != SITE_ALWAYS &&
            (choice.side != SITE_IF_TAKEN || site.side == SITE_IF_TAKEN))
            choice = site;
    }
    if (sites->len == before && choice.side != SITE_ALWAYS)
        g_array_append_val(sites, choice);
    return sites->len > before;
}

// Picks among one copy's candidates, which are in order of address.
static void choose_sites(const struct candidate_row *candidates, size_t count, uint32_t column,
                         GArray *sites)
{
    const struct candidate_row *at_column = NULL;
    size_t before = sites->len;
    uint32_t line = candidates->position.line;
    for (size_t i = 0; i < count && column; i++) {
        uint32_t own = candidates[i].position.column;
        if (own >= column && (!at_column || own < at_column->position.column))
            at_column = &candidates[i];
    }
    if (at_column) {
        g_array_append_val(sites, at_column->site);
        return;
    }
    // A stop here may be that of a statement from an earlier line, as a `match` has in its first
    // arm.
    bool begins_here = false;
    for (size_t i = 0; i < count && !begins_here; i++)
        begins_here = candidates[i].is_statement && stop_line(candidates[i].site) == line;
    if (!begins_here && add_statement_sites(candidates->site, line, sites))
        return;
    for (size_t i = 0; i < count; i++) {
        // A plain line table does not tell copies apart, but they all start in the same column.
        if (candidates[i].is_statement &&
            (candidates[i].site.scope != MODEL_NONE ||
             candidates[i].position.column == candidates->position.column))
            g_array_append_val(sites, candidates[i].site);
    }
    if (sites->len == before)
        g_array_append_val(sites, candidates->site);
}

// For a line with no code: the copies of the function that it lies in have code on the lines
// around.
static bool add_sites_from_around(const GArray *files, uint32_t line, GArray *sites)
{
    g_autoptr(GArray) around = g_array_new(false, false, sizeof(struct candidate_row));
    for (guint i = 0; i < files->len; i++) {
        struct named_file file = g_array_index(files, struct named_file, i);
        add_candidates(file, index_line_before(file.model, file.file, line), around);
        add_candidates(file, index_line_from(file.model, file.file, line), around);
    }
    g_array_sort(around, compare_by_copy);
    for (size_t first = 0; first < around->len; first += count_in_copy(around, first))
        add_statement_sites(g_array_index(around, struct candidate_row, first).site, line, sites);
    return sites->len > 0;
}

uint32_t line_find_sites(const struct model *const *models, size_t model_count,
                         const struct break_location *location, enum file_origin origin,
                         GArray *sites)
{
    g_autoptr(GArray) files = find_files(models, model_count, location->name, origin);
    uint32_t line = 0;
    for (guint i = 0; i < files->len; i++) {
        struct named_file file = g_array_index(files, struct named_file, i);
        uint32_t own = index_line_from(file.model, file.file, location->line);
        line = own && (!line || own < line) ? own : line;
    }
    if (line != location->line && add_sites_from_around(files, location->line, sites))
        return location->line;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct candidate_row));
    for (guint i = 0; i < files->len; i++)
        add_candidates(g_array_index(files, struct named_file, i), line, found);
    g_array_sort(found, compare_by_copy);
    for (size_t first = 0, count; first < found->len; first += count) {
        count = count_in_copy(found, first);
        choose_sites(&g_array_index(found, struct candidate_row, first), count,
                     line == location->line ? location->column : 0, sites);
    }
    return line;
}
