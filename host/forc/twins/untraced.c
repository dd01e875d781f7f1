#include "host/forc/twins/untraced.h"

#include "host/forc/join/route.h"
#include "host/forc/syntax/likeness.h"

struct goal {
    struct monomorphs *all;
    const struct join_copy *stated;
    bool is_in_twin;
    bool takes_twins; // the way may end in a twin of the stated function
};

static bool ends_at(const struct goal *goal, struct monomorph *caller, const struct syntax *node)
{
    if (goal->takes_twins)
        return monomorph_may_call(goal->all, caller, node, goal->stated, goal->is_in_twin);
    const struct monomorph *callee = monomorph_written(goal->all, caller, node);
    return callee && callee->function == goal->stated->function;
}

// A way through exactly `length` functions.
static struct untraced find_way(const struct goal *goal, struct monomorph *caller,
                                const struct syntax *node, unsigned length)
{
    struct monomorph *via = monomorph_written(goal->all, caller, node);
    for (uint32_t i = 0; via && i < MIN(via->function->call_count, ROUTE_FIRST_CALLS); i++) {
        const struct sway_call *call = &via->function->calls[i];
        const struct syntax *inner = item_node_at(via->function->item, call->name_start);
        if (!inner || !inner->callee || call->form == SWAY_CALL_IMPLIED)
            continue;
        if (length == 1 ? ends_at(goal, via, inner)
                        : find_way(goal, via, inner, length - 1).function != NULL)
            return (struct untraced){via, inner};
    }
    return (struct untraced){0};
}

struct untraced untraced_find(struct monomorphs *all, struct monomorph *caller,
                              const struct syntax *node, const struct join_copy *stated,
                              bool is_in_twin)
{
    struct untraced found = {0};
    if (!node || !node->callee)
        return found;
    // A wrapper may read like a twin of the function that it wraps.
    bool fits = monomorph_may_call(all, caller, node, stated, is_in_twin);
    const struct monomorph *callee = monomorph_called(all, caller, node, stated, is_in_twin);
    if (fits &&
        (callee->function == stated->function || !function_is_short(callee->function->item)))
        return found;
    const struct goal goal = {all, stated, is_in_twin, .takes_twins = !fits};
    for (unsigned length = 1; !found.function && length <= ROUTE_LONGEST; length++)
        found = find_way(&goal, caller, node, length);
    return found;
}
