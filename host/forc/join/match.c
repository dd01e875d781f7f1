// A beam search. After each observation it keeps the few places among the expectations that are
// nearly as cheap to reach as the best one.
#include "host/forc/join/match.h"

enum match_cost {
    COST_SKIP_POSSIBLE = 1,
    COST_UNFORESEEN_CONSTANT = 1,
    COST_FOLDED = 2,
    COST_STALE_SPAN = 3, // a contract's tests share their map with the contract
    COST_TAKE_UNLIKELY = 5,
    COST_SKIP_LIKELY = 6,
    COST_OTHER_SPAN = 10,
    COST_OTHER_KEY = 14,
    COST_UNEXPLAINED = 60,
    COST_IMPOSSIBLE = 1000,
};

enum { MOST_PLACES = 512 };

// A wider search is only tried when a narrower one leaves something unexplained or contradicted.
static const struct width {
    int64_t cost;   // how much dearer than the best place a kept one may be
    uint32_t count; // how many places are kept
    uint32_t reach; // how many expectations are tried for one observation
} widths[] = {{32, 24, 1024}, {256, 128, 2048}, {4096, MOST_PLACES, 8192}};

// A match on the way to some place.
struct match_step {
    uint32_t observation, expectation;
    uint32_t previous;
};

struct match_state {
    uint32_t next; // the first expectation that is still free
    uint32_t step; // the last match, or IR_NONE
    int64_t cost;
};

// Ordered by `next`. Their room is fixed: appending to a GArray would take a third of the search.
struct match_states {
    struct match_state *at;
    uint32_t count;
};

struct match_search {
    const struct expectation *expectations;
    uint32_t expectation_count;
    int64_t *skipped; // skipped[i]: the cost of passing over the first i expectations
    struct width width;
    GArray *steps;
    struct match_states places, candidates, kept;
};

static int differing_keys(const struct evidence *expected, const struct evidence *seen)
{
    int count = 0;
    for (size_t i = 0; i < EVIDENCE_KEYS; i++) {
        struct known a = expected->keys[i], b = seen->keys[i];
        count += a.kind && b.kind && (a.kind != b.kind || a.number != b.number);
    }
    return count;
}

static int span_cost(const struct map_span *expected, const struct map_span *seen)
{
    if (!expected->source)
        return seen->source ? COST_STALE_SPAN : 0;
    return map_span_equal(expected, seen) ? 0 : COST_OTHER_SPAN;
}

static int match_cost(const struct expectation *expectation, const struct evidence *seen)
{
    const struct evidence *expected = &expectation->evidence;
    if (expected->role != seen->role)
        return COST_IMPOSSIBLE;
    int cost = expectation->likelihood == UNLIKELY ? COST_TAKE_UNLIKELY : 0;
    if (expected->role == ASM_PLAIN && expected->opcode != seen->opcode) {
        if (!expectation->may_fold || seen->opcode != OP_MOVE)
            return COST_IMPOSSIBLE;
        cost += COST_FOLDED;
    }
    cost += COST_OTHER_KEY * differing_keys(expected, seen);
    if (seen->keys[0].kind == KNOWN_NUMBER && expected->keys[0].kind == KNOWN_NOTHING)
        cost += COST_UNFORESEEN_CONSTANT;
    return cost + span_cost(&expected->span, &seen->span);
}

// Fills `candidates` with the places that matching the observation leads to. Their `step` is still
// that of the place that they came from. Returns the lowest cost.
static int64_t find_candidates(struct match_search *search, const struct evidence *seen)
{
    const struct match_state *places = search->places.at;
    uint32_t count = search->places.count, merged = 0, tried = 0;
    int64_t best = INT64_MAX / 2;
    for (uint32_t i = 0; i < count; i++)
        best = MIN(best, places[i].cost + COST_UNEXPLAINED);

    const struct match_state *from = &places[0];
    search->candidates.count = 0;
    for (uint32_t at = from->next; at < search->expectation_count; at++) {
        // Keep the place from which it is cheapest to skip up to here.
        for (; merged < count && places[merged].next <= at; merged++) {
            if (places[merged].cost - search->skipped[places[merged].next] <
                from->cost - search->skipped[from->next])
                from = &places[merged];
            tried = 0;
        }
        int64_t cost = from->cost + search->skipped[at] - search->skipped[from->next];
        if (cost > best + search->width.cost || ++tried > search->width.reach) {
            if (merged == count)
                break;
            at = places[merged].next - 1;
            continue;
        }
        int matching = match_cost(&search->expectations[at], seen);
        if (matching < COST_IMPOSSIBLE) {
            struct match_state candidate = {at + 1, from->step, cost + matching};
            search->candidates.at[search->candidates.count++] = candidate;
            best = MIN(best, candidate.cost);
        }
    }
    return best;
}

// A place is of no use if an earlier one gets there as cheaply by skipping.
static bool is_worth_keeping(const struct match_search *search, const struct match_state *place,
                             int64_t limit)
{
    if (place->cost > limit)
        return false;
    const struct match_states *kept = &search->kept;
    const struct match_state *last = kept->count ? &kept->at[kept->count - 1] : NULL;
    return !last ||
           place->cost < last->cost + search->skipped[place->next] - search->skipped[last->next];
}

static void drop_dearest(struct match_states *places)
{
    struct match_state *dearest = places->at, *last = &places->at[--places->count];
    for (struct match_state *place = places->at; place <= last; place++)
        if (place->cost >= dearest->cost)
            dearest = place;
    memmove(dearest, dearest + 1, (size_t)(last - dearest) * sizeof *dearest);
}

// Merges the candidates with the old places, which leave the observation unexplained.
static void advance(struct match_search *search, uint32_t observation, int64_t best)
{
    const struct match_state *old = search->places.at;
    const struct match_state *found = search->candidates.at;
    uint32_t old_index = 0, found_index = 0;
    struct match_states *kept = &search->kept;
    kept->count = 0;
    while (old_index < search->places.count || found_index < search->candidates.count) {
        bool is_match =
            old_index == search->places.count || (found_index < search->candidates.count &&
                                                  found[found_index].next <= old[old_index].next);
        struct match_state place = is_match ? found[found_index++] : old[old_index++];
        place.cost += is_match ? 0 : COST_UNEXPLAINED;
        if (!is_worth_keeping(search, &place, best + search->width.cost))
            continue;
        if (is_match) {
            struct match_step step = {observation, place.next - 1, place.step};
            place.step = search->steps->len;
            g_array_append_val(search->steps, step);
        }
        kept->at[kept->count++] = place;
        if (kept->count > search->width.count)
            drop_dearest(kept);
    }
    struct match_states spare = search->places;
    search->places = *kept;
    *kept = spare;
}

static uint32_t run_search(struct match_search *search, const GArray *observations,
                           uint32_t *matches_ret)
{
    g_array_set_size(search->steps, 0);
    search->places.at[0] = (struct match_state){0, IR_NONE, 0};
    search->places.count = 1;
    for (uint32_t i = 0; i < observations->len; i++) {
        const struct evidence *seen = &g_array_index(observations, struct observation, i).evidence;
        advance(search, i, find_candidates(search, seen));
        matches_ret[i] = IR_NONE;
    }

    // Each kept place is cheaper than skipping from the one before, so the last ends cheapest.
    uint32_t unexplained = observations->len;
    uint32_t at = search->places.at[search->places.count - 1].step;
    for (; at != IR_NONE; unexplained--) {
        const struct match_step *step = &g_array_index(search->steps, struct match_step, at);
        matches_ret[step->observation] = step->expectation;
        at = step->previous;
    }
    return unexplained;
}

static bool has_contradiction(const struct match_search *search, const GArray *observations,
                              const uint32_t *matches)
{
    for (uint32_t i = 0; i < observations->len; i++)
        if (differing_keys(&search->expectations[matches[i]].evidence,
                           &g_array_index(observations, struct observation, i).evidence))
            return true;
    return false;
}

uint32_t match_evidence(const GArray *observations, const GArray *expectations,
                        uint32_t *matches_ret)
{
    static const int skip_costs[] = {[POSSIBLE] = COST_SKIP_POSSIBLE, [LIKELY] = COST_SKIP_LIKELY};
    g_autofree int64_t *skipped = g_new0(int64_t, expectations->len + 1);
    for (uint32_t i = 0; i < expectations->len; i++)
        skipped[i + 1] =
            skipped[i] + skip_costs[g_array_index(expectations, struct expectation, i).likelihood];

    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct match_step));
    struct match_state places[MOST_PLACES + 1] = {0}, kept[MOST_PLACES + 1] = {0};
    g_autofree struct match_state *candidates = g_new(struct match_state, expectations->len + 1);
    struct match_search search = {.expectations = (const struct expectation *)expectations->data,
                                  .expectation_count = expectations->len,
                                  .skipped = skipped,
                                  .steps = steps,
                                  .places.at = places,
                                  .candidates.at = candidates,
                                  .kept.at = kept};
    uint32_t unexplained = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        search.width = widths[i];
        unexplained = run_search(&search, observations, matches_ret);
        if (unexplained == 0 && !has_contradiction(&search, observations, matches_ret))
            break;
        g_debug("a search of width %zu left %u unexplained, or was contradicted", i, unexplained);
    }
    return unexplained;
}
