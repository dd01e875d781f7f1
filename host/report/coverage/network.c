#include "host/report/coverage/network.h"

#define NO_EDGE UINT32_MAX

struct point {
    int64_t surplus;   // what is known to enter, less what is known to leave
    int64_t least_out; // over its unknown edges
    uint32_t unknown_in, unknown_out;
    bool is_reached;

    // For the search along unknown edges, in both directions. An end is twice the edge's index,
    // plus one for the end that it leads to.
    uint32_t next_end;
    uint32_t entered_by;
    uint32_t order;  // from 1; 0 until it is visited
    uint32_t lowest; // the least order that it or a point below it has another edge to
};

struct solver {
    const struct network *network;
    const uint64_t *lost;
    uint64_t *counts;
    struct point *points;
    uint32_t *next_ends; // by end: the next at the same point
    int64_t *least;      // by edge
    uint32_t visited;
    bool has_learned;
};

static uint32_t point_at_end(const struct solver *solver, uint32_t end)
{
    const struct network_edge *edge = &solver->network->edges[end / 2];
    return end % 2 ? edge->to : edge->from;
}

static void survey(struct solver *solver)
{
    for (uint32_t i = 0; i < solver->network->point_count; i++)
        solver->points[i] = (struct point){-(int64_t)solver->lost[i], .next_end = NO_EDGE};
    for (uint32_t end = 0; end < 2 * solver->network->edge_count; end++) {
        struct point *point = &solver->points[point_at_end(solver, end)];
        uint64_t count = solver->counts[end / 2];
        if (count != COUNT_UNKNOWN) {
            point->surplus += end % 2 ? (int64_t)count : -(int64_t)count;
            continue;
        }
        ++*(end % 2 ? &point->unknown_in : &point->unknown_out);
        solver->next_ends[end] = point->next_end;
        point->next_end = end;
    }
    solver->visited = 0;
}

// Counts that contradict each other may give a negative one, which stays unknown.
static void learn(struct solver *solver, uint32_t edge, int64_t count)
{
    if (count < 0)
        return;
    solver->counts[edge] = (uint64_t)count;
    solver->has_learned = true;
}

// An unknown edge that alone joins some points to the rest carries all of their surplus. This is
// Tarjan's search for bridges.
static void settle_bridges(struct solver *solver, uint32_t root)
{
    struct point *point = &solver->points[root];
    point->entered_by = NO_EDGE;
    point->order = point->lowest = ++solver->visited;
    while (point->next_end != NO_EDGE || point->entered_by != NO_EDGE) {
        uint32_t end = point->next_end;
        if (end == NO_EDGE) {
            end = point->entered_by;
            struct point *above = &solver->points[point_at_end(solver, end ^ 1)];
            if (point->lowest > above->order)
                learn(solver, end / 2, end % 2 ? -point->surplus : point->surplus);
            above->surplus += point->surplus;
            above->lowest = MIN(above->lowest, point->lowest);
            point = above;
            continue;
        }
        point->next_end = solver->next_ends[end];
        struct point *other = &solver->points[point_at_end(solver, end ^ 1)];
        if (!other->order) {
            other->entered_by = end ^ 1;
            other->order = other->lowest = ++solver->visited;
            point = other;
        } else if (end != point->entered_by) {
            point->lowest = MIN(point->lowest, other->order);
        }
    }
}

// No count is negative, so an edge that is the only unknown way into a point brings at least what
// must leave there.
static void find_least_counts(struct solver *solver)
{
    for (uint32_t i = solver->network->edge_count; i-- > 0;) {
        const struct network_edge *edge = &solver->network->edges[i];
        const struct point *to = &solver->points[edge->to];
        bool is_only_way = solver->counts[i] == COUNT_UNKNOWN && to->unknown_in == 1 &&
                           edge->to != NETWORK_OUTSIDE && edge->to != edge->from;
        solver->least[i] = is_only_way ? MAX(to->least_out - to->surplus, 0) : 0;
        solver->points[edge->from].least_out += solver->least[i];
    }
}

// Nothing leaves a point that nothing reaches. Where a point has only enough for the least counts
// of its ways out, or needs nothing more from its ways in, those are settled too.
static void settle_tight_edges(struct solver *solver)
{
    solver->points[NETWORK_OUTSIDE].is_reached = true;
    for (uint32_t i = 0; i < solver->network->edge_count; i++) {
        const struct network_edge *edge = &solver->network->edges[i];
        struct point *from = &solver->points[edge->from], *to = &solver->points[edge->to];
        bool has_none_to_spare =
            edge->from != NETWORK_OUTSIDE && from->surplus == from->least_out && !from->unknown_in;
        bool is_empty =
            !from->is_reached || (edge->to != NETWORK_OUTSIDE && !to->surplus && !to->unknown_out);
        if (solver->counts[i] == COUNT_UNKNOWN && (is_empty || has_none_to_spare))
            learn(solver, i, is_empty ? 0 : solver->least[i]);
        to->is_reached |= solver->counts[i] != 0;
    }
}

void network_solve(const struct network *network, const uint64_t *lost, uint64_t *counts)
{
    // Keeps the time linear. Each round settles at least one more level of nesting.
    enum { ROUND_LIMIT = 32 };
    g_autofree struct point *points = g_new(struct point, network->point_count);
    g_autofree uint32_t *next_ends = g_new(uint32_t, 2 * (size_t)network->edge_count);
    g_autofree int64_t *least = g_new(int64_t, network->edge_count);
    struct solver solver = {network, lost, counts, points, next_ends, least, .has_learned = true};
    for (unsigned round = 0; solver.has_learned && round < ROUND_LIMIT; round++) {
        solver.has_learned = false;
        survey(&solver);
        for (uint32_t i = 0; i < network->point_count; i++) {
            if (!points[i].order)
                settle_bridges(&solver, i);
        }
        survey(&solver);
        find_least_counts(&solver);
        settle_tight_edges(&solver);
    }
}
