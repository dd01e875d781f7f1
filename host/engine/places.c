// Questions about where breakpoints lie, or could.
#include "host/engine/scope.h"
#include "host/engine/trigger.h"
#include "host/object/object.h"
#include "host/object/store.h"

enum { STORE_SEARCH_LIMIT = 1000 };

static int compare_positions(const void *left, const void *right)
{
    const struct model_position *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static void add_positions(const struct model *model, const char *path, uint32_t first_line,
                          uint32_t last_line, GArray *positions)
{
    for (uint32_t i = 0; i < model->row_count; i++) {
        const struct model_row *row = &model->rows[i];
        if (!(row->flags & ROW_STATEMENT))
            continue;
        FOR_EACH_SCOPE (scope, model, row) {
            struct model_position position = *model_position_in(model, row, scope);
            if (position.line >= first_line && position.line <= last_line &&
                position.file != MODEL_NONE && row_starts_statement_in(model, row, scope) &&
                location_names_file(&model->files[position.file], path))
                g_array_append_val(positions, position);
        }
    }
}

GArray *breakpoint_positions(const struct session *session, const char *path, uint32_t first_line,
                             uint32_t last_line)
{
    GArray *positions = g_array_new(false, false, sizeof(struct model_position));
    size_t model_count, kept = 0;
    const struct model *const *models = session_models(session, &model_count);
    for (size_t m = 0; m < model_count; m++)
        add_positions(models[m], path, first_line, last_line, positions);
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

bool breakpoint_may_come(const struct session *session, const struct break_location *location)
{
    size_t count;
    const struct model *const *models = session_models(session, &count);
    if (!session->catalog.store || try_resolve(models, count, location) != UINT32_MAX)
        return false;
    g_autoptr(GPtrArray) paths = store_list(session->catalog.store);
    for (size_t i = 0; i < MIN(paths->len, STORE_SEARCH_LIMIT); i++) {
        g_autoptr(model) stored = object_load(paths->pdata[i], NULL);
        if (stored && try_resolve(&(const struct model *){stored}, 1, location) != UINT32_MAX)
            return true;
    }
    return false;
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
