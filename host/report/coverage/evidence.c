// Evidence is taken from the surest to the weakest, and each kind only fills what is still unknown.
#include "host/report/coverage/evidence.h"

struct counter {
    const struct routes *routes;
    const struct coverage_evidence *evidence;
    const struct model *model;
    uint64_t *counts, *lost;
    const struct sighting **openers; // by region: its first instruction, or NULL
    bool *is_begun;                  // by region: it or one inside it has an instruction
    GArray **jumps;                  // by the first test of a place: the rows of the jumps there
};

static const struct route_place *place_of(const struct counter *counter,
                                          const struct model_position *position, bool *is_whole_ret)
{
    return routes_find(counter->routes, position->start, position->end, is_whole_ret);
}

static const struct route_region *region_at(const struct counter *counter, uint32_t index)
{
    return &g_array_index(counter->routes->regions, struct route_region, index);
}

static void tell(struct counter *counter, uint32_t edge, uint64_t count)
{
    if (edge != ROUTE_NONE && counter->counts[edge] == COUNT_UNKNOWN)
        counter->counts[edge] = count;
}

static void note_ending(struct counter *counter, const struct route_place *place, uint64_t count)
{
    if (!place)
        counter->lost[counter->routes->network.edges[ROUTE_ENTRY].to] += count;
    else if (place->failure != ROUTE_NONE)
        counter->counts[place->failure] += count;
    else
        counter->lost[place->point] += count;
}

static void note_sighting(struct counter *counter, const struct sighting *sighting)
{
    const struct instruction_traffic *traffic = &counter->evidence->traffic[sighting->row];
    const struct model_row *row = &counter->model->rows[sighting->row];
    bool is_own = sighting->inner == MODEL_NONE, is_whole = false;
    if (is_own && row->kind == ROW_EPILOGUE)
        return;
    const struct route_place *place =
        place_of(counter, sighting_position(counter->model, sighting), &is_whole);
    note_ending(counter, place, traffic->ended);
    if (!place)
        return;
    if (is_own && traffic->is_test && is_whole && place->test != ROUTE_NONE) {
        GArray **jumps = &counter->jumps[place->test];
        *jumps = *jumps ?: g_array_new(false, false, sizeof(uint32_t));
        g_array_append_val(*jumps, sighting->row);
    }
    if (place->region != ROUTE_NONE && !counter->is_begun[place->region])
        counter->openers[place->region] = sighting;
    for (uint32_t region = place->region; region != ROUTE_NONE && !counter->is_begun[region];
         region = region_at(counter, region)->parent)
        counter->is_begun[region] = true;
}

// `if a && b` has two jumps at one place, the inner one first. If some are gone, nothing tells
// which.
static void tell_tests(struct counter *counter, uint32_t first, const GArray *jumps)
{
    const struct route_test *tests = (const void *)counter->routes->tests->data;
    uint32_t count = 0;
    for (uint32_t test = first; test != ROUTE_NONE; test = tests[test].next)
        count++;
    for (uint32_t test = first, i = 0; count == jumps->len && i < count;
         test = tests[test].next, i++) {
        uint32_t row = g_array_index(jumps, uint32_t, i);
        uint64_t taken = counter->evidence->traffic[row].taken;
        tell(counter, tests[test].taken, taken);
        tell(counter, tests[test].not_taken,
             counter->evidence->program->tallies[row].count - taken);
    }
}

static bool lies_in(const struct counter *counter, uint32_t row, uint32_t region)
{
    const struct model_position *position =
        model_position_in(counter->model, &counter->model->rows[row], counter->evidence->scope);
    if (!position || region == ROUTE_NONE)
        return position;
    const struct route_place *place = place_of(counter, position, &(bool){0});
    uint32_t inner = place ? place->region : ROUTE_NONE;
    while (inner != ROUTE_NONE && inner != region)
        inner = region_at(counter, inner)->parent;
    return inner == region;
}

// How often a region began, or with ROUTE_NONE the copy, by its first instruction. That may head a
// loop within it, whose rounds do not count.
static uint64_t times_begun(const struct counter *counter, uint32_t row, uint32_t region)
{
    const struct instruction_traffic *traffic = counter->evidence->traffic;
    uint64_t count = counter->evidence->program->tallies[row].count;
    for (uint32_t jump = traffic[traffic[row].block].first_round; jump != MODEL_NONE;
         jump = traffic[jump].next_round) {
        if (lies_in(counter, jump, region))
            count -= MIN(count, traffic[jump].taken);
    }
    return count;
}

static void tell_regions(struct counter *counter, bool only_stops)
{
    for (uint32_t i = 0; i < counter->routes->regions->len; i++) {
        const struct sighting *opener = counter->openers[i];
        const struct model_row *row = opener ? &counter->model->rows[opener->row] : NULL;
        bool is_stop =
            row && (row->flags & ROW_STATEMENT) && row->statement_scope <= counter->evidence->scope;
        if (row && (is_stop || !only_stops))
            tell(counter, region_at(counter, i)->edge, times_begun(counter, opener->row, i));
    }
}

static void solve(const struct counter *counter)
{
    network_solve(&counter->routes->network, counter->lost, counter->counts);
}

static void weigh(struct counter *counter, uint64_t calls)
{
    const struct routes *routes = counter->routes;
    const struct coverage_evidence *evidence = counter->evidence;
    const struct sighting *sightings = (const void *)evidence->sightings->data;
    for (guint i = 0; i < evidence->sightings->len; i++)
        note_sighting(counter, &sightings[i]);
    uint64_t entries = times_begun(counter, sightings[0].row, ROUTE_NONE);
    if (counter->model->scopes[evidence->scope].parent == MODEL_NONE)
        tell(counter, ROUTE_ENTRY, entries);
    for (uint32_t i = 0; i < routes->tests->len; i++) {
        g_autoptr(GArray) jumps = counter->jumps[i];
        if (jumps)
            tell_tests(counter, i, jumps);
    }
    solve(counter);
    tell(counter, ROUTE_ENTRY, calls);
    solve(counter);
    tell_regions(counter, true);
    solve(counter);
    tell_regions(counter, false);
    solve(counter);
    tell(counter, ROUTE_ENTRY, entries);
}

uint64_t *evidence_count(const struct routes *routes, const struct coverage_evidence *evidence,
                         uint64_t calls)
{
    uint64_t *counts = g_new(uint64_t, routes->network.edge_count);
    g_autofree uint64_t *lost = g_new0(uint64_t, routes->network.point_count);
    g_autofree const struct sighting **openers =
        g_new0(const struct sighting *, routes->regions->len + 1);
    g_autofree bool *is_begun = g_new0(bool, routes->regions->len + 1);
    g_autofree GArray **jumps = g_new0(GArray *, routes->tests->len + 1);
    struct counter counter = {routes,   evidence, evidence ? evidence->program->model : NULL,
                              counts,   lost,     openers,
                              is_begun, jumps};
    for (uint32_t i = 0; i < routes->network.edge_count; i++)
        counts[i] = COUNT_UNKNOWN;
    for (guint i = 0; i < routes->places->len; i++)
        tell(&counter, g_array_index(routes->places, struct route_place, i).failure, 0);
    if (evidence)
        weigh(&counter, calls);
    tell(&counter, ROUTE_ENTRY, calls);
    solve(&counter);
    return counts;
}
