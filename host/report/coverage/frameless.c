#include "host/report/coverage/frameless.h"

static void doubt_file(const struct census *census, const struct source *source)
{
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        struct counted_function *counted = census_function(census, &source->outline.functions[i]);
        for (uint32_t edge = 0; edge < counted->routes->network.edge_count; edge++)
            counted->counts[edge].may_be_more = true;
    }
}

// The first instruction of a function or a statement gives its count.
static void count_row(const struct census *census, const struct source *source,
                      const struct model_row *row, uint64_t runs, GHashTable *begun)
{
    uint32_t offset;
    const struct sway_function *function =
        source_offset(source, row->position.line, MAX(row->position.column, 1), &offset)
            ? sway_function_at(&source->outline, offset)
            : NULL;
    if (!function)
        return;
    struct counted_function *counted = census_function(census, function);
    const struct route_place *place = routes_find(counted->routes, offset, offset + 1, &(bool){0});
    const struct route_region *regions = (const void *)counted->routes->regions->data;
    uint32_t edges[] = {ROUTE_ENTRY, place && place->region != ROUTE_NONE
                                         ? regions[place->region].edge
                                         : ROUTE_ENTRY};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++) {
        if (g_hash_table_add(begun, &counted->counts[edges[i]]))
            counted->counts[edges[i]].known += runs;
    }
}

void frameless_count(const struct census *census, const struct report_program *program)
{
    const struct model *model = program->model;
    struct source *const *sources = (struct source **)census->sources->all->pdata;
    g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
    bool has_run = false;
    for (uint32_t i = 0; i < model->row_count; i++) {
        const struct model_row *row = &model->rows[i];
        has_run |= program->tallies[i].count > 0;
        if (row->position.file != MODEL_NONE)
            count_row(census, sources[program->files[row->position.file]], row,
                      program->tallies[i].count, begun);
    }
    for (uint32_t i = 0; has_run && i < model->file_count; i++)
        doubt_file(census, sources[program->files[i]]);
}
