// A statement stops a step once, at its first instruction in each copy of its function. Blocks lie
// in reverse post-order, so the first by address runs before all others, and no step can bounce.
// Statements that start on one line count as one.
#include "host/forc/join/marks.h"

#include "common/hash.h"
#include "host/model/code.h"

struct marker {
    const struct join *join;
    // By instruction, for the ordinary rows or for one twin's.
    const struct join_place *places;
    struct model_row *rows;
    const struct join_loop **by_header, **by_head; // by block, and by instruction
    GHashTable *begun;                             // pairs of a copy and a line
    bool *is_looping; // by copy: the head of one of its loops has been passed
};

// A jump back to the head of a loop. Both are indexes of instructions.
struct round {
    const struct join_loop *loop;
    uint32_t jump, head;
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
    const struct sway_statement *statement = sway_statement_at(copy->function, place->at);
    if (!statement) // a function with no statements
        return copy->function->statement_count == 0 &&
               begin_line(marker, place->copy, copy->function->start);
    if (!begin_line(marker, place->copy, statement->start))
        return false;
    while ((statement = sway_statement_parent(statement)))
        begin_line(marker, place->copy, statement->start);
    return true;
}

static void mark(struct marker *marker, uint32_t index, uint32_t copy)
{
    marker->rows[index].flags |= ROW_STATEMENT;
    marker->rows[index].statement_scope = marker->join->copies[copy].scope;
}

// A stop shows best on the first line of its statement, where no span says otherwise.
static void move_to_first_line(const struct marker *marker, const struct join_place *place,
                               struct model_row *row)
{
    const struct join_copy *copy = &marker->join->copies[place->copy];
    const struct sway_statement *statement = sway_statement_at(copy->function, place->at);
    if (statement && source_line(copy->source, statement->start) < row->position.line)
        row->position =
            source_position(copy->source, statement->start, statement->start, statement->end);
}

// Whether the place may run in each round of a loop of its copy.
static bool is_repeated(const struct marker *marker, const struct join_place *place)
{
    const struct join_copy *copy = &marker->join->copies[place->copy];
    const struct sway_statement *statement =
        marker->is_looping[place->copy] ? sway_statement_at(copy->function, place->at) : NULL;
    while (statement && !statement->is_loop)
        statement = sway_statement_parent(statement);
    return statement;
}

// Once a copy has begun, so have the statements that lead to it. But if it opens with a loop, they
// wait for that to end, or they would stop in each round.
static void mark_instruction(struct marker *marker, uint32_t index)
{
    struct join_place place = marker->places[index];
    while (begin_statement(marker, &place)) {
        if (place.evidence == JOIN_INFERRED || place.evidence == JOIN_COPY_ONLY)
            move_to_first_line(marker, &place, &marker->rows[index]);
        mark(marker, index, place.copy);
        uint32_t parent = marker->join->copies[place.copy].parent;
        if (parent == IR_NONE || is_repeated(marker, &place))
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

static bool is_at_keyword(const struct marker *marker, const struct round *round)
{
    const struct join_place *place = &marker->places[round->jump];
    return place->copy == round->loop->copy && place->at == round->loop->keyword.start;
}

// Each round of a loop must stop at its head. A `while` does at its condition. A `for` has begun
// with its iterator, so it stops at the jump back, or failing that where the jump leads.
static void mark_rounds(struct marker *marker, const GArray *rounds)
{
    const struct round *all = (const struct round *)rounds->data;
    struct join_place in_loop;
    for (uint32_t i = 0; i < rounds->len; i++) {
        uint32_t head = all[i].head, copy = all[i].loop->copy;
        if (!is_at_keyword(marker, &all[i]) && !stops_in(marker, head, copy) &&
            marker->rows[head].kind == ROW_CODE &&
            join_project(marker->join, marker->places[head], copy, &in_loop))
            mark(marker, head, copy);
    }
    for (uint32_t i = 0; i < rounds->len; i++)
        if (is_at_keyword(marker, &all[i]) && !stops_in(marker, all[i].head, all[i].loop->copy))
            mark(marker, all[i].jump, all[i].loop->copy);
}

// The header of the loop that the branch closes, or IR_NONE.
static uint32_t header_of(const struct join *join, uint32_t index)
{
    uint32_t block = join->module->instructions[index].block, successors[2];
    for (uint32_t i = flow_successors(join->module, block, successors); i-- > 0;)
        if (flow_is_backward(&join->flow, block, successors[i]))
            return successors[i];
    return IR_NONE;
}

static GArray *find_rounds(const struct join *join, const struct join_loop **by_header,
                           uint32_t first, uint32_t end)
{
    GArray *rounds = g_array_new(false, false, sizeof(struct round));
    for (uint32_t i = first; i < end; i++) {
        const struct instruction *jump = &join->assembly.instructions[i].decoded;
        uint64_t target;
        if ((jump->opcode != OP_JMPB && jump->opcode != OP_JNZB) ||
            join->origins[i].instruction == IR_NONE ||
            !code_jump_target(join->conventions, join->bytecode, join->bytecode_size,
                              (uint64_t)i * INSTRUCTION_SIZE, &target) ||
            target / INSTRUCTION_SIZE > i || target / INSTRUCTION_SIZE < first)
            continue;
        uint32_t header = header_of(join, join->origins[i].instruction);
        struct round round = {header == IR_NONE ? NULL : by_header[header], i,
                              (uint32_t)(target / INSTRUCTION_SIZE)};
        if (round.loop)
            g_array_append_val(rounds, round);
    }
    return rounds;
}

static guint hash_pair(const void *pair)
{
    return hash_u64(&(uint64_t){(uintptr_t)pair});
}

static void mark_range(struct marker *marker, uint32_t first, uint32_t end,
                       const struct join_loop *loops, uint32_t loop_count)
{
    for (uint32_t i = 0; i < loop_count; i++)
        marker->by_header[loops[i].header] = &loops[i];
    g_autoptr(GArray) rounds = find_rounds(marker->join, marker->by_header, first, end);
    for (uint32_t i = 0; i < loop_count; i++)
        marker->by_header[loops[i].header] = NULL;
    for (uint32_t i = 0; i < rounds->len; i++)
        marker->by_head[g_array_index(rounds, struct round, i).head] =
            g_array_index(rounds, struct round, i).loop;
    const struct join_place *last = NULL; // its statement has begun
    for (uint32_t i = first; i < end; i++) {
        const struct join_loop *loop = g_steal_pointer(&marker->by_head[i]);
        if (loop)
            marker->is_looping[loop->copy] = true;
        const struct join_place *place = &marker->places[i];
        if (marker->rows[i].kind != ROW_CODE || place->is_revisit ||
            (last && last->copy == place->copy && last->at == place->at))
            continue;
        mark_instruction(marker, i);
        last = place;
    }
    mark_rounds(marker, rounds);
}

void marks_set(const struct join *join, const struct join_place *places, struct model_row *rows)
{
    uint32_t count = join->assembly.instruction_count;
    g_autofree const struct join_loop **by_header =
        g_new0(const struct join_loop *, join->module->block_count + 1);
    g_autofree const struct join_loop **by_head = g_new0(const struct join_loop *, count + 1);
    g_autoptr(GHashTable) begun = g_hash_table_new(hash_pair, NULL);
    g_autofree bool *is_looping = g_new0(bool, join->copy_count + 1);
    struct marker marker = {join, places, rows, by_header, by_head, begun, is_looping};
    mark_range(&marker, 0, count, join->loops, join->loop_count);
    for (uint32_t i = 0; i < join->module->function_count; i++) {
        const struct asm_function *code = join->code[i];
        for (const struct join_twin *twin = join->twins[i]; twin && code; twin = twin->next) {
            marker.places = places + (twin->first_row - code->first);
            marker.rows = rows + (twin->first_row - code->first);
            mark_range(&marker, code->first, code->end, twin->loops, twin->loop_count);
        }
    }
}
