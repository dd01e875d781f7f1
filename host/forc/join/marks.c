// A statement stops a step once, at its first instruction in each copy of its function. Blocks lie
// in reverse post-order, so the first by address runs before all others, and no step can bounce.
// Statements that start on one line count as one.
#include "host/forc/join/marks.h"

struct marker {
    const struct join *join;
    const struct join_place *places;
    struct model_row *rows;
    GHashTable *begun; // pairs of a copy and a line
};

static bool begin_line(struct marker *marker, uint32_t copy, uint32_t offset)
{
    uint32_t line = source_line(marker->join->copies[copy].source, offset);
    return g_hash_table_add(marker->begun, (void *)((uintptr_t)copy << 32 | line));
}

// Notes that the place is reached. True if that begins its statement. The statements around it
// have begun by then too, even if their own code comes later.
static bool begin_statement(struct marker *marker, const struct join_place *place)
{
    const struct join_copy *copy = &marker->join->copies[place->copy];
    const struct sway_statement *statements = copy->source->outline.statements;
    uint32_t index = sway_statement_at(&copy->source->outline, copy->function, place->at);
    if (index == SWAY_NONE) // a function with no statements
        return copy->function->statement_count == 0 &&
               begin_line(marker, place->copy, copy->function->start);
    if (!begin_line(marker, place->copy, statements[index].start))
        return false;
    while ((index = statements[index].parent) != SWAY_NONE)
        begin_line(marker, place->copy, statements[index].start);
    return true;
}

static void mark(struct marker *marker, uint32_t index, uint32_t copy)
{
    marker->rows[index].flags |= ROW_STATEMENT;
    marker->rows[index].statement_scope = marker->join->copies[copy].scope;
}

static void mark_instruction(struct marker *marker, uint32_t index)
{
    struct join_place place = marker->places[index];
    // Once a copy has begun, so have the statements that lead to it.
    while (begin_statement(marker, &place)) {
        mark(marker, index, place.copy);
        uint32_t parent = marker->join->copies[place.copy].parent;
        if (parent == IR_NONE)
            break;
        join_project(marker->join, place, parent, &place);
    }
}

static bool stops_in(const struct marker *marker, uint32_t index, uint32_t copy)
{
    const struct model_row *row = &marker->rows[index];
    // A parent's scope comes before its children's.
    return (row->flags & ROW_STATEMENT) && row->statement_scope <= marker->join->copies[copy].scope;
}

// Each round of a loop must stop at its head. A `while` does at its condition. A `for` has begun
// with its iterator, so it stops at the jump back, or failing that where the jump leads.
static void mark_round(struct marker *marker, const struct join_loop *loop, uint32_t jump,
                       uint32_t head)
{
    const struct join_place *place = &marker->places[jump];
    struct join_place in_loop;
    if (stops_in(marker, head, loop->copy))
        return;
    if (place->copy == loop->copy && place->at == loop->keyword.start)
        mark(marker, jump, loop->copy);
    else if (marker->rows[head].kind == ROW_CODE &&
             join_project(marker->join, marker->places[head], loop->copy, &in_loop))
        mark(marker, head, loop->copy);
}

static void mark_loops(struct marker *marker, bool at_heads)
{
    const struct join *join = marker->join;
    g_autofree const struct join_loop **by_header =
        g_new0(const struct join_loop *, join->module->block_count + 1);
    for (uint32_t i = 0; i < join->loop_count; i++)
        by_header[join->loops[i].header] = &join->loops[i];
    for (uint32_t i = 0; i < join->assembly.instruction_count; i++) {
        const struct instruction *jump = &join->assembly.instructions[i].decoded;
        uint64_t target;
        if ((jump->opcode != OP_JMPB && jump->opcode != OP_JNZB) ||
            join->origins[i].instruction == IR_NONE ||
            !instruction_jump_target(*jump, (uint64_t)i * INSTRUCTION_SIZE, &target) ||
            target / INSTRUCTION_SIZE > i)
            continue;
        const struct ir_instruction *branch =
            &join->module->instructions[join->origins[i].instruction];
        if (branch->op != IR_BRANCH && branch->op != IR_CONDITIONAL_BRANCH)
            continue;
        bool is_else = branch->op == IR_CONDITIONAL_BRANCH &&
                       !flow_is_backward(&join->flow, branch->block, branch->target);
        const struct join_loop *loop = by_header[is_else ? branch->else_target : branch->target];
        if (loop && join->copies[loop->copy].scope != MODEL_NONE &&
            (marker->places[i].at != loop->keyword.start) == at_heads)
            mark_round(marker, loop, i, (uint32_t)(target / INSTRUCTION_SIZE));
    }
}

static guint hash_pair(const void *pair)
{
    return (guint)(((uintptr_t)pair * 0x9e3779b97f4a7c15U) >> 32);
}

void marks_set(const struct join *join, const struct join_place *places, struct model_row *rows)
{
    g_autoptr(GHashTable) begun = g_hash_table_new(hash_pair, NULL);
    struct marker marker = {join, places, rows, begun};
    for (uint32_t i = 0; i < join->assembly.instruction_count; i++)
        if (rows[i].kind == ROW_CODE && !places[i].is_revisit)
            mark_instruction(&marker, i);
    // Heads go first, so that no round stops at both.
    mark_loops(&marker, true);
    mark_loops(&marker, false);
}
