#include "host/forc/twins/pairing.h"

#include "host/forc/syntax/likeness.h"
#include "host/forc/twins/transfer.h"

enum {
    CELL_LIMIT = 1 << 22, // of the table that aligns two lists of steps
    HELPER_DEPTH_LIMIT = 3,
    LEAST_PAIRED_PERCENT = 50,
};

enum weight { WEIGHT_NONE, WEIGHT_KIND, WEIGHT_SPELLING, WEIGHT_OPERATION = 10 };

// A node, in the order in which nodes are evaluated.
struct evaluated_node {
    const struct syntax *node;
    uint32_t copy;               // on the side of the kept function
    struct pairing_frame *frame; // on the side of the twin
    struct item *callee;         // if it is known
    uint32_t partner;            // a step of the other side, or IR_NONE
    bool is_opened;              // the steps of its callee come before it
};

struct pairing {
    struct arena *arena;
    const struct join *join;
    const struct stated_calls *calls;
    struct monomorphs *monomorphs;
    GArray *kept, *twin;      // struct evaluated_node
    GHashTable *counterparts; // from a copy to an array by node
};

static struct evaluated_node *step_at(const GArray *steps, uint32_t index)
{
    return &g_array_index(steps, struct evaluated_node, index);
}

static void add_steps(GArray *steps, struct evaluated_node step)
{
    SYNTAX_FOR_EACH (child, step.node->child)
        add_steps(steps, (struct evaluated_node){child, step.copy, step.frame, .partner = IR_NONE});
    g_array_append_val(steps, step);
}

static void add_copy(const struct pairing *pairing, GArray *steps, uint32_t copy)
{
    const struct syntax *body = pairing->join->copies[copy].function->item->signature->body;
    add_steps(steps, (struct evaluated_node){body, copy, .partner = IR_NONE});
}

static void add_frame(GArray *steps, struct pairing_frame *frame)
{
    const struct syntax *body = frame->function->function->item->signature->body;
    add_steps(steps, (struct evaluated_node){body, .frame = frame, .partner = IR_NONE});
}

static bool is_named_call(const struct syntax *node)
{
    return node->callee && (node->kind == SYNTAX_CALL || node->kind == SYNTAX_METHOD);
}

static bool is_constant(const struct syntax *node)
{
    return node->kind == SYNTAX_PATH ||
           (node->kind >= SYNTAX_NUMBER && node->kind <= SYNTAX_STRING);
}

// Whether it always compiles to something.
static bool is_operation(const struct syntax *node)
{
    return node->callee || node->kind == SYNTAX_ASM ||
           (node->kind == SYNTAX_CALL && *node->name == '_') ||
           (node->kind >= SYNTAX_IF && node->kind <= SYNTAX_FOR && node->kind != SYNTAX_ARM);
}

static bool has_same_shape(const struct syntax *a, const struct syntax *b)
{
    return syntax_child_count(a) == syntax_child_count(b) &&
           (is_named_call(a) ? is_named_call(b)
                             : (is_constant(a) && is_constant(b)) ||
                                   (a->kind == b->kind && a->callee == b->callee));
}

static bool pair_one_to_one(struct pairing *pairing)
{
    uint32_t count = pairing->kept->len;
    for (uint32_t i = 0; i < count; i++) {
        if (count != pairing->twin->len ||
            !has_same_shape(step_at(pairing->kept, i)->node, step_at(pairing->twin, i)->node))
            return false;
    }
    for (uint32_t i = 0; i < count; i++)
        step_at(pairing->kept, i)->partner = step_at(pairing->twin, i)->partner = i;
    return true;
}

static const struct stated_call *stated_at(const struct pairing *pairing,
                                           const struct evaluated_node *step)
{
    const struct stated_call *call = pairing->calls->by_caller[step->copy];
    while (call && call->node != step->node)
        call = call->next;
    return call;
}

static struct monomorph *written_at(const struct pairing *pairing,
                                    const struct evaluated_node *step)
{
    return monomorph_written(pairing->monomorphs, step->frame->function, step->node);
}

static void find_callees(const struct pairing *pairing)
{
    for (uint32_t i = 0; i < pairing->kept->len; i++) {
        struct evaluated_node *step = step_at(pairing->kept, i);
        const struct stated_call *call = step->node->callee ? stated_at(pairing, step) : NULL;
        step->callee = call ? pairing->join->copies[call->callee].function->item : NULL;
    }
    for (uint32_t i = 0; i < pairing->twin->len; i++) {
        struct evaluated_node *step = step_at(pairing->twin, i);
        const struct monomorph *callee =
            is_named_call(step->node) ? written_at(pairing, step) : NULL;
        step->callee = callee ? callee->function->item : NULL;
    }
}

static enum weight weigh(struct arena *arena, const struct evaluated_node *kept,
                         const struct evaluated_node *twin)
{
    const struct syntax *a = kept->node, *b = twin->node;
    if (kept->is_opened || twin->is_opened)
        return WEIGHT_NONE;
    if (a->callee || b->callee) {
        bool is_same =
            a->callee == b->callee || (kept->callee && twin->callee &&
                                       functions_look_alike(arena, kept->callee, twin->callee));
        return is_same ? WEIGHT_OPERATION : WEIGHT_NONE;
    }
    if (a->kind != b->kind)
        return is_constant(a) && is_constant(b) ? WEIGHT_KIND : WEIGHT_NONE;
    bool is_spelled_alike = g_strcmp0(a->name, b->name) == 0;
    if (is_operation(a))
        return is_spelled_alike ? WEIGHT_OPERATION : WEIGHT_NONE;
    return is_spelled_alike ? WEIGHT_SPELLING : WEIGHT_KIND;
}

// The heaviest pairing that keeps both orders. False if the lists are too long for it.
static bool align(struct pairing *pairing)
{
    size_t rows = pairing->kept->len + 1, columns = pairing->twin->len + 1;
    if (rows * columns > CELL_LIMIT)
        return false;
    find_callees(pairing);
    g_autofree uint32_t *best = g_new0(uint32_t, rows * columns);
    for (size_t i = 1; i < rows; i++) {
        step_at(pairing->kept, i - 1)->partner = IR_NONE;
        for (size_t j = 1; j < columns; j++) {
            uint32_t *cell = &best[i * columns + j], *above = cell - columns;
            uint32_t paired = above[-1] + weigh(pairing->arena, step_at(pairing->kept, i - 1),
                                                step_at(pairing->twin, j - 1));
            *cell = MAX(paired, MAX(*above, cell[-1]));
            step_at(pairing->twin, j - 1)->partner = IR_NONE;
        }
    }
    for (size_t i = rows - 1, j = columns - 1; i > 0 && j > 0;) {
        const uint32_t *cell = &best[i * columns + j], *above = cell - columns;
        if (*cell == *above) {
            i--;
        } else if (*cell == cell[-1]) {
            j--;
        } else {
            step_at(pairing->kept, --i)->partner = --j;
            step_at(pairing->twin, j)->partner = i;
        }
    }
    return true;
}

static bool open_call(const struct pairing *pairing, const struct evaluated_node *step,
                      GArray *steps)
{
    if (step->frame) {
        struct pairing_frame helper = {written_at(pairing, step), step->frame, step->node, IR_NONE};
        if (helper.function)
            add_frame(steps, arena_copy(pairing->arena, &helper, sizeof helper));
        return helper.function;
    }
    const struct stated_call *call = stated_at(pairing, step);
    if (call && call->is_inlined)
        add_copy(pairing, steps, call->callee);
    return call && call->is_inlined;
}

// Puts the callee's steps before each call that has no partner. False if there is none.
static bool open_helpers(const struct pairing *pairing, GArray **side)
{
    GArray *steps = arena_array(pairing->arena, sizeof(struct evaluated_node));
    for (uint32_t i = 0; i < (*side)->len; i++) {
        struct evaluated_node step = *step_at(*side, i);
        if (step.partner == IR_NONE && !step.is_opened && is_named_call(step.node))
            step.is_opened = open_call(pairing, &step, steps);
        g_array_append_val(steps, step);
    }
    bool has_grown = steps->len > (*side)->len;
    *side = steps;
    return has_grown;
}

static bool is_mostly_paired(const GArray *steps)
{
    uint64_t all = 0, paired = 0;
    for (uint32_t i = 0; i < steps->len; i++) {
        const struct evaluated_node *step = step_at(steps, i);
        bool counts = is_operation(step->node) && !step->is_opened;
        all += counts;
        paired += counts && step->partner != IR_NONE;
    }
    return 100 * paired >= LEAST_PAIRED_PERCENT * all;
}

static bool pair_loosely(struct pairing *pairing)
{
    for (unsigned depth = 0; align(pairing); depth++) {
        bool has_grown = depth < HELPER_DEPTH_LIMIT && open_helpers(pairing, &pairing->kept);
        has_grown |= depth < HELPER_DEPTH_LIMIT && open_helpers(pairing, &pairing->twin);
        if (!has_grown)
            return is_mostly_paired(pairing->kept);
    }
    return false;
}

// A step with no partner goes with the next that has one, which is what uses its value. A `let` or
// an assignment stores the value of the one before it.
static void note_counterparts(struct pairing *pairing)
{
    const struct evaluated_node *next = step_at(pairing->twin, pairing->twin->len - 1);
    for (uint32_t i = pairing->kept->len; i-- > 0;) {
        const struct evaluated_node *step = step_at(pairing->kept, i), *other = next;
        bool stores = step->node->kind == SYNTAX_LET || step->node->kind == SYNTAX_ASSIGN;
        uint32_t paired = i;
        while (stores && paired > 0 && step_at(pairing->kept, paired)->partner == IR_NONE)
            paired--;
        if (step_at(pairing->kept, paired)->partner != IR_NONE)
            other = next = step_at(pairing->twin, step_at(pairing->kept, paired)->partner);
        void *key = GUINT_TO_POINTER(step->copy);
        struct counterpart *by_node = g_hash_table_lookup(pairing->counterparts, key);
        if (!by_node) {
            const struct item *item = pairing->join->copies[step->copy].function->item;
            by_node = ARENA_NEW(pairing->arena, struct counterpart, item->signature->node_count);
            g_hash_table_insert(pairing->counterparts, key, by_node);
        }
        by_node[step->node->id] =
            (struct counterpart){other->frame, other->node, step->partner != IR_NONE};
    }
}

struct pairing *pairing_create(struct arena *arena, const struct join *join,
                               const struct stated_calls *calls, struct monomorphs *monomorphs,
                               uint32_t copy, struct pairing_frame *twin)
{
    struct pairing *pairing = ARENA_NEW(arena, struct pairing, 1);
    *pairing = (struct pairing){
        .arena = arena,
        .join = join,
        .calls = calls,
        .monomorphs = monomorphs,
        .kept = arena_array(arena, sizeof(struct evaluated_node)),
        .twin = arena_array(arena, sizeof(struct evaluated_node)),
        .counterparts = arena_table(arena, NULL, NULL),
    };
    add_copy(pairing, pairing->kept, copy);
    add_frame(pairing->twin, twin);
    if (!pair_one_to_one(pairing) && !pair_loosely(pairing))
        return NULL;
    note_counterparts(pairing);
    return pairing;
}

bool pairing_covers(const struct pairing *pairing, uint32_t copy)
{
    return g_hash_table_contains(pairing->counterparts, GUINT_TO_POINTER(copy));
}

struct counterpart pairing_find(const struct pairing *pairing, uint32_t copy,
                                const struct syntax *node)
{
    const struct counterpart *by_node =
        g_hash_table_lookup(pairing->counterparts, GUINT_TO_POINTER(copy));
    if (by_node[node->id].frame)
        return by_node[node->id];
    // What stands in the braces of a contract call is no part of the tree.
    const struct syntax *body = pairing->join->copies[copy].function->item->signature->body;
    struct counterpart around = by_node[syntax_around(body, node->start, node->end)->id];
    around.is_exact = false;
    return around;
}
