#include "host/model/model.h"

#include <string.h>

#include "host/model/cache.h"
#include "host/model/conventions.h"

struct model *model_create(void)
{
    struct arena *arena = arena_create();
    struct model *model = ARENA_NEW(arena, struct model, 1);
    model->arena = arena;
    model->name = "";
    model->conventions = conventions_latest();
    model->cache = ARENA_NEW(arena, struct model_cache, 1);
    g_atomic_ref_count_init(&model->cache->references);
    g_rec_mutex_init(&model->cache->lock);
    return model;
}

struct model *model_ref(const struct model *model)
{
    g_atomic_ref_count_inc(&model->cache->references);
    return (struct model *)model;
}

void model_destroy(struct model *model)
{
    if (!model || !g_atomic_ref_count_dec(&model->cache->references))
        return;
    g_clear_error(&model->cache->variables_error);
    g_rec_mutex_clear(&model->cache->lock);
    arena_destroy(model->arena);
}

uint32_t model_root_of(const struct model *model, uint32_t scope)
{
    while (scope != MODEL_NONE && model->scopes[scope].parent != MODEL_NONE)
        scope = model->scopes[scope].parent;
    return scope;
}

bool model_scope_holds(const struct model *model, uint32_t outer, uint32_t inner)
{
    while (inner != MODEL_NONE && inner > outer)
        inner = model->scopes[inner].parent;
    return inner == outer && inner != MODEL_NONE;
}

const struct model_position *model_position_in(const struct model *model,
                                               const struct model_row *row, uint32_t scope)
{
    const struct model_position *position = &row->position;
    for (uint32_t it = row->scope; it != scope; it = model->scopes[it].parent) {
        if (it == MODEL_NONE)
            return NULL;
        position = &model->scopes[it].call;
    }
    return position;
}

// Empty for a file with no text.
static struct lines lines_of(const struct model *model, uint32_t file)
{
    if (file >= model->file_count || !model->files[file].text)
        return (struct lines){0};
    LOCK_CACHE(model);
    if (!model->cache->lines)
        model->cache->lines = ARENA_NEW(model->arena, struct lines, model->file_count);
    struct lines *lines = &model->cache->lines[file];
    if (!lines->starts)
        *lines = lines_find(model->arena, model->files[file].text, model->files[file].size);
    return *lines;
}

uint32_t model_line_count(const struct model *model, uint32_t file)
{
    struct lines lines = lines_of(model, file);
    return lines.count ? lines.count - (lines_start(&lines, lines.count) == lines.text_size) : 0;
}

const char *model_line_text(const struct model *model, uint32_t file, uint32_t line,
                            size_t *length_ret)
{
    struct lines lines = lines_of(model, file);
    if (line == 0 || line > lines.count || lines_start(&lines, line) == lines.text_size)
        return NULL;
    const char *text = model->files[file].text;
    uint32_t start = lines_start(&lines, line), end = lines_end(&lines, line);
    *length_ret = end - start - (end > start && text[end - 1] == '\r');
    return text + start;
}

const struct variable_table *model_variables(const struct model *model, GError **error)
{
    if (!model->load_variables)
        return model->variables;
    struct model_cache *cache = model->cache;
    LOCK_CACHE(model);
    if (!cache->variables_tried)
        cache->variables = model->load_variables(model, &cache->variables_error);
    cache->variables_tried = true;
    if (cache->variables_error)
        g_propagate_error(error, g_error_copy(cache->variables_error));
    return cache->variables;
}
