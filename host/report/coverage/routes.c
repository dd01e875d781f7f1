#include "host/report/coverage/routes.h"

#include "common/search.h"

struct routes_builder {
    struct routes *routes;
    const struct sway_tokens *tokens;
    GArray *edges;
    uint32_t at; // the point that the walk has reached
    uint32_t region;
    uint32_t exit, loop_head, loop_exit; // points
};

static void walk(struct routes_builder *builder, const struct syntax *node);

static uint32_t add_point(struct routes_builder *builder)
{
    return builder->routes->network.point_count++;
}

static uint32_t add_edge(struct routes_builder *builder, uint32_t from, uint32_t to)
{
    return g_array_append_vals(builder->edges, &(struct network_edge){from, to}, 1)->len - 1;
}

// Takes the walk to a new point, by a new edge from `from`.
static uint32_t step_from(struct routes_builder *builder, uint32_t from)
{
    builder->at = add_point(builder);
    return add_edge(builder, from, builder->at);
}

// What is written after a jump is reached by nothing.
static void jump_to(struct routes_builder *builder, uint32_t to)
{
    add_edge(builder, builder->at, to);
    builder->at = add_point(builder);
}

static void mark(GArray *marks, uint32_t offset, uint32_t edge)
{
    g_array_append_vals(marks, &(struct route_mark){offset, edge}, 1);
}

static void trim(const struct sway_tokens *tokens, uint32_t *start, uint32_t *end)
{
    if (*start >= *end)
        return;
    uint32_t first = sway_token_at(tokens, *start), last = sway_token_at(tokens, *end - 1);
    while (first < last && sway_token_is(tokens, first, "("))
        first++;
    while (first < last && (sway_token_is(tokens, last, ")") || sway_token_is(tokens, last, ";") ||
                            sway_token_is(tokens, last, ",")))
        last--;
    *start = tokens->at[first].start;
    *end = tokens->at[last].end;
}

static struct route_place *last_place(const struct routes_builder *builder)
{
    GArray *places = builder->routes->places;
    return &g_array_index(places, struct route_place, places->len - 1);
}

static struct route_place *add_place_from(struct routes_builder *builder, uint32_t start,
                                          const struct syntax *node)
{
    struct route_place place = {start,       node->end,  node,       builder->region,
                                builder->at, ROUTE_NONE, ROUTE_NONE, ROUTE_NONE};
    trim(builder->tokens, &place.start, &place.end);
    g_array_append_val(builder->routes->places, place);
    return last_place(builder);
}

static struct route_place *add_place(struct routes_builder *builder, const struct syntax *node)
{
    return add_place_from(builder, node->start, node);
}

// The jump has the place that was added at index `place`.
static void add_test(struct routes_builder *builder, uint32_t place, uint32_t taken,
                     uint32_t not_taken)
{
    GArray *tests = builder->routes->tests;
    uint32_t *link = &g_array_index(builder->routes->places, struct route_place, place).test;
    while (*link != ROUTE_NONE)
        link = &g_array_index(tests, struct route_test, *link).next;
    *link = tests->len;
    g_array_append_vals(tests, &(struct route_test){taken, not_taken, ROUTE_NONE}, 1);
}

static uint32_t last_place_index(const struct routes_builder *builder)
{
    return builder->routes->places->len - 1;
}

// Takes the walk to a point where ways part. Its line counts each time that a run gets there.
static uint32_t begin_choice(struct routes_builder *builder, uint32_t offset)
{
    mark(builder->routes->lines, offset, step_from(builder, builder->at));
    return builder->at;
}

// Returns the edge.
static uint32_t add_way(struct routes_builder *builder, uint32_t offset, uint32_t edge,
                        const struct syntax *subject, const char *outcome)
{
    struct route_way way = {offset, edge, {subject->start, subject->end, outcome}};
    g_array_append_val(builder->routes->ways, way);
    return edge;
}

// The way that is taken when the condition, or the test of an arm's pattern, has this value. A
// literal offers no choice: no run passes a point that nothing leads to.
static uint32_t take_outcome(struct routes_builder *builder, uint32_t choice, uint32_t offset,
                             const struct syntax *condition, bool value)
{
    if (condition->kind == SYNTAX_ARM)
        return add_way(builder, offset, step_from(builder, choice), condition->child,
                       value ? "matched" : "failed to match");
    if (condition->kind != SYNTAX_BOOL)
        return add_way(builder, offset, step_from(builder, choice), condition,
                       value ? "true" : "false");
    return step_from(builder, syntax_is(condition, "true") == value ? choice : add_point(builder));
}

static void walk_region(struct routes_builder *builder, const struct syntax *node, uint32_t edge)
{
    struct route_region region = {edge, builder->region};
    builder->region = g_array_append_val(builder->routes->regions, region)->len - 1;
    walk(builder, node);
    builder->region = region.parent;
}

static bool opens_with(const struct routes_builder *builder, const struct syntax *node,
                       const char *word)
{
    return sway_token_is(builder->tokens, sway_token_at(builder->tokens, node->start), word);
}

static void walk_statement(struct routes_builder *builder, const struct syntax *node)
{
    // The compiler works out a constant itself.
    if (node->kind == SYNTAX_LET && opens_with(builder, node, "const"))
        return;
    const struct sway_statement *written =
        sway_statement_at(builder->routes->function, node->start);
    uint32_t edge = step_from(builder, builder->at);
    // A node starts after the parentheses around it.
    mark(builder->routes->lines, written ? written->start : node->start, edge);
    walk_region(builder, node, edge);
}

// What follows an `else` or an arm's `=>`.
static void walk_body(struct routes_builder *builder, const struct syntax *node)
{
    (node->kind == SYNTAX_BLOCK ? walk : walk_statement)(builder, node);
}

// Also `if let`, whose bodies lie in arms, and whose test begins with its pattern.
static void walk_if(struct routes_builder *builder, const struct syntax *node)
{
    const struct syntax *then = node->child->next, *otherwise = then->next;
    bool has_arms = node->kind == SYNTAX_MATCH;
    walk(builder, node->child);
    if (has_arms)
        add_place_from(builder, then->start, node->child);
    uint32_t place = last_place_index(builder), after = add_point(builder);
    uint32_t choice = begin_choice(builder, node->start);
    const struct syntax *condition = has_arms ? then : node->child;
    uint32_t taken = take_outcome(builder, choice, node->start, condition, true);
    walk(builder, has_arms ? then->child->next : then);
    add_edge(builder, builder->at, after);
    add_test(builder, place, taken, take_outcome(builder, choice, node->start, condition, false));
    if (otherwise)
        walk_body(builder, has_arms ? otherwise->child->next : otherwise);
    add_edge(builder, builder->at, after);
    builder->at = after;
}

// Each arm is one way. The compiler tests the last one too, though it cannot fail.
static void walk_match(struct routes_builder *builder, const struct syntax *node)
{
    walk(builder, node->child);
    const struct syntax *arms = node->child->next;
    uint32_t after = add_point(builder);
    begin_choice(builder, node->start);
    SYNTAX_FOR_EACH (arm, arms) {
        uint32_t test = builder->at;
        add_place(builder, arm->child);
        uint32_t taken = arms->next ? take_outcome(builder, test, node->start, arm, true)
                                    : step_from(builder, test);
        mark(builder->routes->lines, arm->start, taken);
        walk_body(builder, arm->child->next);
        add_edge(builder, builder->at, after);
        builder->at = test;
        add_place(builder, arm);
        add_test(builder, last_place_index(builder), taken,
                 arm->next ? step_from(builder, test) : ROUTE_NONE);
    }
    builder->at = after;
}

// The jump of a `while` is taken into the body, and that of a `for` out of the loop.
static void walk_loop(struct routes_builder *builder, const struct syntax *node)
{
    bool is_for = node->kind == SYNTAX_FOR;
    uint32_t outer_head = builder->loop_head, outer_exit = builder->loop_exit;
    if (is_for)
        walk(builder, node->child);
    step_from(builder, builder->at);
    uint32_t head = builder->at, exit = add_point(builder);
    if (!is_for)
        walk(builder, node->child);
    uint32_t place = last_place_index(builder), choice = begin_choice(builder, node->start);
    if (node->child->kind != SYNTAX_BOOL || !syntax_is(node->child, "true")) {
        uint32_t out = add_edge(builder, choice, exit), in = step_from(builder, choice);
        add_way(builder, node->start, in, node->child, is_for ? "gave an item" : "true");
        add_way(builder, node->start, out, node->child, is_for ? "ran out" : "false");
        add_test(builder, place, is_for ? out : in, is_for ? in : out);
    }
    builder->loop_head = head;
    builder->loop_exit = exit;
    walk(builder, is_for ? node->child->next->next : node->child->next);
    add_edge(builder, builder->at, head);
    builder->loop_head = outer_head;
    builder->loop_exit = outer_exit;
    builder->at = exit;
}

// `&&` and `||`, which may skip their right operand.
static void walk_lazy(struct routes_builder *builder, const struct syntax *node)
{
    walk(builder, node->child);
    uint32_t sign = sway_token_at(builder->tokens, node->child->end);
    while (sway_token_is(builder->tokens, sign, ")"))
        sign++;
    uint32_t offset = builder->tokens->at[sign].start, choice = begin_choice(builder, offset);
    bool is_and = syntax_is(node, "&&");
    uint32_t goes_on = take_outcome(builder, choice, offset, node->child, is_and);
    walk_region(builder, node->child->next, goes_on);
    uint32_t right_end = builder->at;
    uint32_t skips = take_outcome(builder, choice, offset, node->child, !is_and);
    add_edge(builder, right_end, builder->at);
    add_place(builder, node);
    add_test(builder, last_place_index(builder), is_and ? goes_on : skips,
             is_and ? skips : goes_on);
}

static bool is_check(const struct syntax *call)
{
    if (call->kind != SYNTAX_CALL || !call->child || syntax_is_associated(call))
        return false;
    // A check of `true` or `false` has only one outcome.
    if (syntax_is(call, "require") || syntax_is(call, "assert"))
        return call->child->kind != SYNTAX_BOOL;
    return syntax_is(call, "assert_eq") || syntax_is(call, "assert_ne");
}

static void walk_call(struct routes_builder *builder, const struct syntax *node)
{
    SYNTAX_FOR_EACH (argument, node->child)
        walk(builder, argument);
    uint32_t edge = step_from(builder, builder->at), called = builder->at;
    struct route_place *place = add_place(builder, node);
    place->call = edge;
    if (!is_check(node))
        return;
    mark(builder->routes->lines, node->start, edge);
    add_way(builder, node->start, step_from(builder, called), node, "passed");
    place->failure = add_edge(builder, called, NETWORK_OUTSIDE);
    add_way(builder, node->start, place->failure, node, "failed");
}

// The parser keeps the statements of what it does not understand, but not how they follow each
// other. An edge from a point to itself has no count, unless nothing reaches that point.
static void walk_unknown(struct routes_builder *builder, const struct syntax *node)
{
    const struct sway_function *function = builder->routes->function;
    const struct sway_statement *inner = sway_statement_after(function, node->start);
    if (inner && inner->start < node->end)
        add_edge(builder, builder->at, builder->exit);
    for (; inner && inner->start < node->end; inner = sway_statement_after(function, inner->start))
        mark(builder->routes->lines, inner->start, add_edge(builder, builder->at, builder->at));
}

static void walk_leave(struct routes_builder *builder, const struct syntax *node)
{
    if (node->child)
        walk(builder, node->child);
    add_place(builder, node);
    if (node->kind == SYNTAX_RETURN)
        jump_to(builder, builder->exit);
    else if (opens_with(builder, node, "panic"))
        builder->at = add_point(builder);
    else
        jump_to(builder,
                opens_with(builder, node, "break") ? builder->loop_exit : builder->loop_head);
}

static void walk(struct routes_builder *builder, const struct syntax *node)
{
    if (node->kind == SYNTAX_BINARY && (syntax_is(node, "&&") || syntax_is(node, "||"))) {
        walk_lazy(builder, node);
        return;
    }
    if (node->callee && node->kind != SYNTAX_OTHER) {
        walk_call(builder, node);
        return;
    }
    switch (node->kind) {
    case SYNTAX_RETURN:
    case SYNTAX_LEAVE:
        walk_leave(builder, node);
        return;
    case SYNTAX_BLOCK:
        SYNTAX_FOR_EACH (statement, node->child)
            walk_statement(builder, statement);
        break;
    case SYNTAX_IF:
    case SYNTAX_MATCH:
        (opens_with(builder, node, "if") ? walk_if : walk_match)(builder, node);
        break;
    case SYNTAX_WHILE:
    case SYNTAX_FOR:
        walk_loop(builder, node);
        break;
    case SYNTAX_OTHER:
        walk_unknown(builder, node);
        break;
    case SYNTAX_LET:
    case SYNTAX_REPEAT:
        walk(builder, node->child);
        break;
    default:
        SYNTAX_FOR_EACH (part, node->child)
            walk(builder, part);
    }
    add_place(builder, node);
}

const struct routes *routes_create(struct arena *arena, const struct sway_function *function)
{
    struct routes *routes = ARENA_NEW(arena, struct routes, 1);
    *routes = (struct routes){
        .network.point_count = NETWORK_OUTSIDE + 1,
        .function = function,
        .regions = arena_array(arena, sizeof(struct route_region)),
        .tests = arena_array(arena, sizeof(struct route_test)),
        .places = arena_array(arena, sizeof(struct route_place)),
        .lines = arena_array(arena, sizeof(struct route_mark)),
        .ways = arena_array(arena, sizeof(struct route_way)),
    };
    struct routes_builder builder = {routes, &function->item->module->tokens,
                                     arena_array(arena, sizeof(struct network_edge)),
                                     .region = ROUTE_NONE};
    builder.exit = builder.loop_head = builder.loop_exit = add_point(&builder);
    step_from(&builder, NETWORK_OUTSIDE);
    walk(&builder, function->item->signature->body);
    add_edge(&builder, builder.at, builder.exit);
    add_edge(&builder, builder.exit, NETWORK_OUTSIDE);
    routes->network.edges = (const void *)builder.edges->data;
    routes->network.edge_count = builder.edges->len;
    return routes;
}

const struct route_place *routes_find(const struct routes *routes, uint32_t start, uint32_t end,
                                      bool *is_whole_ret)
{
    const struct route_place *places = (const void *)routes->places->data;
    uint32_t count = routes->places->len;
    if (start < routes->function->body_start || start >= end || end > routes->function->end)
        return NULL;
    trim(&routes->function->item->module->tokens, &start, &end);
    for (uint32_t i = FIRST_ABOVE(places, count, end, end - 1); i < count; i++) {
        if (places[i].start <= start && places[i].end >= end) {
            *is_whole_ret = places[i].start == start && places[i].end == end;
            return &places[i];
        }
    }
    return NULL;
}
