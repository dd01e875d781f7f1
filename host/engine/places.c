// Questions about where breakpoints lie, or could.
#include "common/literal.h"
#include "host/engine/index.h"
#include "host/engine/scope.h"
#include "host/engine/trigger.h"
#include "host/model/code.h"
#include "host/model/twins.h"
#include "host/object/object.h"
#include "host/object/store.h"

enum { STORE_SEARCH_LIMIT = 1000 };

// A place in a line where there is code.
struct offer {
    struct model_position position;
    uint32_t offset;
    uint32_t clause; // how many `;` and `{` come before it in the line
    bool is_statement;
    bool is_call; // of the user's own function
};

static uint32_t count_clauses(const struct model *model, struct model_position position)
{
    size_t length = 0;
    const char *text = model_line_text(model, position.file, position.line, &length);
    uint32_t count = 0;
    for (size_t i = 0; i < length && i + 1 < position.column; i++)
        count += text[i] == ';' || text[i] == '{';
    return count;
}

static bool calls_users_function(const struct model *model, const struct model_row *call,
                                 uint32_t offset)
{
    uint32_t target;
    const struct model_row *entry = model_call_target(model, offset, &target)
                                        ? model_row_after_call(model, call, target)
                                        : NULL;
    return entry && entry->scope != MODEL_NONE &&
           !scope_is_library(model, entry->scope, entry->position);
}

static bool is_users_call(const struct model *model, const struct spot *spot, uint32_t offset)
{
    const struct model_row *row = &model->rows[spot->row];
    if (row->scope == spot->scope)
        return row->flags & ROW_CALL && calls_users_function(model, row, offset);
    uint32_t callee = row->scope;
    while (model->scopes[callee].parent != spot->scope)
        callee = model->scopes[callee].parent;
    return !scope_is_library(model, callee, *model_position_in(model, row, callee));
}

static void add_offers(const struct model *model, uint32_t file, uint32_t line, GArray *offers)
{
    struct spots spots = index_spots_on(model, file, line);
    for (const struct spot *spot = spots.all; spot < spots.all + spots.count; spot++) {
        const struct model_row *row = &model->rows[spot->row];
        struct offer offer = {.position = *model_position_in(model, row, spot->scope),
                              .offset = model_row_address(model, spot->row),
                              .is_statement = row_starts_statement_in(model, row, spot->scope)};
        offer.clause = count_clauses(model, offer.position);
        offer.is_call = is_users_call(model, spot, offer.offset);
        if (offer.is_statement || row->kind == ROW_CODE)
            g_array_append_val(offers, offer);
    }
}

static void add_offers_of_file(const struct model *model, const char *path, uint32_t first_line,
                               uint32_t last_line, GArray *offers)
{
    const GArray *named = index_files_named(model, path);
    for (guint i = 0; i < named->len; i++) {
        uint32_t file = g_array_index(named, uint32_t, i);
        if (!location_names_file(&model->files[file], path))
            continue;
        for (uint32_t line = index_line_from(model, file, first_line); line && line <= last_line;
             line = index_line_from(model, file, line + 1))
            add_offers(model, file, line, offers);
    }
}

// In each clause, the statement's start comes first, or else what runs first.
static int compare_offers(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    if (a->position.line != b->position.line)
        return a->position.line < b->position.line ? -1 : 1;
    if (a->clause != b->clause)
        return a->clause < b->clause ? -1 : 1;
    return b->is_statement - a->is_statement ?: (a->offset > b->offset) - (a->offset < b->offset);
}

static int compare_positions(const void *left, const void *right)
{
    const struct model_position *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

GArray *breakpoint_positions(const struct session *session, const char *path, uint32_t first_line,
                             uint32_t last_line)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct offer));
    size_t model_count, kept = 0;
    const struct model *const *models = session_models(session, &model_count);
    for (size_t m = 0; m < model_count; m++)
        add_offers_of_file(models[m], path, first_line, last_line, found);
    g_array_sort(found, compare_offers);

    GArray *positions = g_array_new(false, false, sizeof(struct model_position));
    const struct offer *offers = (const struct offer *)found->data;
    for (size_t i = 0; i < found->len; i++) {
        if (i == 0 || offers[i].is_call || offers[i].clause != offers[i - 1].clause ||
            offers[i].position.line != offers[i - 1].position.line)
            g_array_append_val(positions, offers[i].position);
    }
    g_array_sort(positions, compare_positions);
    struct model_position *all = (struct model_position *)positions->data;
    for (size_t i = 0; i < positions->len; i++) {
        if (kept == 0 || compare_positions(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    }
    return g_array_set_size(positions, kept);
}

// The line that a location leads to, 0 if it is not given by line, or UINT32_MAX if it is not
// there.
static uint32_t try_resolve(const struct model *const *models, size_t count,
                            const struct break_location *location)
{
    struct resolution resolution;
    if (!location_resolve(models, count, location, &resolution, NULL))
        return UINT32_MAX;
    g_array_unref(resolution.sites);
    return resolution.line;
}

// By its sources alone, which cost far less to look at than its code.
static bool may_have(const struct model *model, const struct break_location *location)
{
    g_autofree char *bare = literal_bare_names(location->name);
    const char *name = index_last_name(bare);
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct model_file *file = &model->files[i];
        bool may = true;
        if (location->kind == BREAK_AT_LINE)
            may = location_names_file(file, location->name) &&
                  (!file->text || location->line <= model_line_count(model, i));
        else if (location->kind == BREAK_AT_FUNCTION && file->text)
            may = memmem(file->text, file->size, name, strlen(name)) != NULL;
        if (may)
            return true;
    }
    return false;
}

char *breakpoint_find_elsewhere(const struct session *session,
                                const struct break_location *location)
{
    size_t count;
    const struct model *const *models = session_models(session, &count);
    const char *store = session->catalog.source ? session->catalog.source->store : NULL;
    if (!store || try_resolve(models, count, location) != UINT32_MAX)
        return NULL;
    // Once a script runs with its source, only contracts can follow.
    bool has_script = session_find_code(session, (struct b256){0}.bytes);
    g_autoptr(GPtrArray) paths = store_list(store);
    for (size_t i = 0; i < MIN(paths->len, STORE_SEARCH_LIMIT); i++) {
        g_autoptr(model) peeked = object_peek(paths->pdata[i]);
        bool can_come = peeked && (peeked->kind == PROGRAM_CONTRACT || !has_script || count == 0) &&
                        may_have(peeked, location);
        g_autoptr(model) stored = can_come ? object_load(paths->pdata[i], NULL) : NULL;
        if (stored && stored->test_count == 0 &&
            try_resolve(&(const struct model *){stored}, 1, location) != UINT32_MAX)
            return g_strdup(stored->name ?: "a package");
    }
    return NULL;
}

// The line of a breakpoint as an offset in its function, unless that would be another line.
static bool find_relative(const struct session *session, const struct breakpoint *breakpoint,
                          struct break_location *location_ret)
{
    const struct site *site =
        (const struct site *)trigger_find(session, breakpoint->id)->sites->data;
    if (!breakpoint->function || breakpoint->request.location.column != 0)
        return false;
    uint32_t first_line = model_function_of(site->model, site->scope)->declaration.line;
    *location_ret = (struct break_location){.kind = BREAK_AT_FUNCTION,
                                            .name = breakpoint->function,
                                            .line = breakpoint->line - first_line,
                                            .file = session_file_label(session, breakpoint->file)};
    size_t count;
    const struct model *const *models = session_models(session, &count);
    return try_resolve(models, count, location_ret) == breakpoint->line;
}

char *breakpoint_lasting_location(const struct session *session,
                                  const struct breakpoint *breakpoint)
{
    struct break_location location = breakpoint->request.location, relative;
    if (location.kind == BREAK_AT_LINE && find_relative(session, breakpoint, &relative))
        location = relative;
    if (location.kind == BREAK_AT_INSTRUCTION)
        return g_strdup_printf("*0x%x", location.offset);
    GString *text = g_string_new(NULL);
    if (location.file)
        g_string_append_printf(text, "%s:", location.file);
    g_string_append(text, location.name);
    if (location.line)
        g_string_append_printf(text, "%c%u", location.kind == BREAK_AT_LINE ? ':' : '+',
                               location.line);
    if (location.column)
        g_string_append_printf(text, ":%u", location.column);
    return g_string_free(text, false);
}
