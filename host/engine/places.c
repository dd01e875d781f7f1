// Questions about where breakpoints lie, or could.
#include "host/engine/scope.h"
#include "host/engine/trigger.h"
#include "host/model/code.h"
#include "host/model/twins.h"
#include "host/object/object.h"
#include "host/object/store.h"

enum { STORE_SEARCH_LIMIT = 1000 };

// A place in a line where there is code.
struct spot {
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

static void add_spots(const struct model *model, const char *path, uint32_t first_line,
                      uint32_t last_line, GArray *spots)
{
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        const struct model_row *row = &model->rows[i];
        struct spot spot = {.position = row->position, .offset = model_row_address(model, i)};
        spot.is_call = row->flags & ROW_CALL && calls_users_function(model, row, spot.offset);
        FOR_EACH_SCOPE (scope, model, row) {
            struct model_position at = spot.position;
            if (at.line >= first_line && at.line <= last_line && at.file != MODEL_NONE &&
                location_names_file(&model->files[at.file], path)) {
                spot.clause = count_clauses(model, at);
                spot.is_statement = row_starts_statement_in(model, row, scope);
                if (spot.is_statement || row->kind == ROW_CODE)
                    g_array_append_val(spots, spot);
            }
            if (scope != MODEL_NONE) {
                spot.is_call = !scope_is_library(model, scope, at);
                spot.position = model->scopes[scope].call;
            }
        }
    }
}

// In each clause, the statement's start comes first, or else what runs first.
static int compare_spots(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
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
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct spot));
    size_t model_count, kept = 0;
    const struct model *const *models = session_models(session, &model_count);
    for (size_t m = 0; m < model_count; m++)
        add_spots(models[m], path, first_line, last_line, found);
    g_array_sort(found, compare_spots);

    GArray *positions = g_array_new(false, false, sizeof(struct model_position));
    const struct spot *spots = (const struct spot *)found->data;
    for (size_t i = 0; i < found->len; i++) {
        if (i == 0 || spots[i].is_call || spots[i].clause != spots[i - 1].clause ||
            spots[i].position.line != spots[i - 1].position.line)
            g_array_append_val(positions, spots[i].position);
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
        g_autoptr(model) stored = object_load(paths->pdata[i], NULL);
        bool can_come = stored && stored->test_count == 0 &&
                        (stored->kind == PROGRAM_CONTRACT || !has_script || count == 0);
        if (can_come && try_resolve(&(const struct model *){stored}, 1, location) != UINT32_MAX)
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
