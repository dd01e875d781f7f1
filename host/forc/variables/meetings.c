// Where ways meet, the IR has a parameter of a block for each value that is still needed. It has no
// name, but the values that the jumps give it tell which symbol it is.
#include "host/forc/variables/recovery.h"

enum { WAY_LIMIT = 64, ALIAS_DEPTH_LIMIT = 8, ROUNDS = 2, WORD_LIMIT = 16 };

// A jump into a block. Its arguments are its operands from `first` on.
struct way_in {
    uint32_t jump, first;
};

struct tying {
    struct recovery *recovery;
    const struct ir_function *function;
    GArray **ways_in;   // by block of the function: struct way_in, in the order of the source
    GHashTable *blocks; // from the meaning of an `if`, a `match` or a loop to where its ways meet
    const struct meeting *meeting;
    uint32_t offset, parameter; // the word of it that is being compared, and with what
    uint32_t values[WAY_LIMIT], value_count;
    const struct symbol *symbols[WAY_LIMIT];
    uint32_t symbol_count;
};

static GArray *ways_into(const struct tying *tying, uint32_t block)
{
    return tying->ways_in[block - tying->function->first_block];
}

// A walk that goes deep first, and takes the true side first, meets them in that order.
static void find_ways_in(struct tying *tying)
{
    const struct ir_module *module = tying->recovery->module;
    struct edge {
        uint32_t block, side;
    } edge = {tying->function->first_block, 0};
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof edge);
    g_array_append_val(pending, edge);
    while (pending->len > 0) {
        edge = g_array_index(pending, struct edge, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        uint32_t successors[2], jump = module->blocks[edge.block].end - 1;
        if (edge.side >= flow_successors(module, edge.block, successors))
            continue;
        g_array_append_vals(pending, &(struct edge){edge.block, edge.side + 1}, 1);
        struct way_in way = {jump, 0};
        if (module->instructions[jump].op == IR_CONDITIONAL_BRANCH)
            way.first = 1 + edge.side * (uint32_t)module->instructions[jump].number;
        GArray **ways = &tying->ways_in[successors[edge.side] - tying->function->first_block];
        if (!*ways) {
            *ways = arena_array(tying->recovery->scratch, sizeof way);
            g_array_append_vals(pending, &(struct edge){successors[edge.side], 0}, 1);
        }
        g_array_append_val(*ways, way);
    }
}

// The `if` or the `match` that a conditional jump with this span is a test of.
static const struct syntax *tested_node(const struct syntax *node, struct join_range span)
{
    const struct syntax *tested = NULL;
    for (; node && span.end <= node->end; node = syntax_child_at(node, span.start)) {
        bool is_choice = node->kind == SYNTAX_IF || node->kind == SYNTAX_MATCH;
        if (is_choice && span.start <= node->child->start && span.end >= node->child->end)
            return node;
        const struct syntax *arm =
            node->kind == SYNTAX_MATCH ? syntax_child_at(node, span.start) : NULL;
        if (arm && arm != node->child && span.start < arm->child->next->start)
            tested = node;
    }
    return tested;
}

// The ways of a construct meet in a block that its first test dominates directly.
static void find_blocks_after_tests(struct tying *tying)
{
    const struct recovery *recovery = tying->recovery;
    const struct flow *flow = &recovery->join->flow;
    uint32_t first = tying->function->first_block;
    for (uint32_t i = 0; i < flow->order_count[tying->function - recovery->module->functions];
         i++) {
        uint32_t block = flow->order[first + i];
        if (flow->blocks[block].entry_count < 2 || flow->blocks[block].heads_loop)
            continue;
        uint32_t test = recovery->module->blocks[flow->blocks[block].dominator].end - 1;
        const struct join_place *place = &recovery->join->places[test];
        if (place->copy == IR_NONE || place->evidence != JOIN_SPAN)
            continue;
        const struct instance *instance = &recovery->instances[place->copy];
        const struct syntax *node = tested_node(instance->syntax->body, place->range);
        // The last is the outermost.
        if (node)
            g_hash_table_insert(tying->blocks, meaning_of(instance, node), GUINT_TO_POINTER(block));
    }
}

// 0 if it is not known, as no ways meet in the first block of all.
static uint32_t block_of_meeting(const struct tying *tying, const struct meeting *meeting)
{
    uint32_t block = GPOINTER_TO_UINT(
        g_hash_table_lookup(tying->blocks, meaning_of(meeting->instance, meeting->node)));
    if (!block || meeting->kind != MEETING_LOOP_EXIT)
        return block;
    const struct ir_instruction *test = ir_terminator(tying->recovery->module, block);
    return test->op == IR_CONDITIONAL_BRANCH ? test->else_target : 0;
}

static const struct syntax *loop_at(const struct syntax *node, uint32_t keyword)
{
    while (node &&
           !(node->start == keyword && (node->kind == SYNTAX_WHILE || node->kind == SYNTAX_FOR)))
        node = syntax_child_at(node, keyword);
    return node;
}

static void find_headers(struct tying *tying)
{
    const struct recovery *recovery = tying->recovery;
    for (uint32_t i = 0; i < recovery->loop_count; i++) {
        const struct join_loop *loop = &recovery->loops[i];
        const struct instance *instance = &recovery->instances[loop->copy];
        const struct syntax *node = loop_at(instance->syntax->body, loop->keyword.start);
        if (node)
            g_hash_table_insert(tying->blocks, meaning_of(instance, node),
                                GUINT_TO_POINTER(loop->header));
    }
}

// Whether the word at that offset of the symbol is known to be the value, or the constant.
static bool is_value(const struct tying *tying, const struct symbol *symbol, uint32_t offset,
                     uint32_t value, unsigned depth)
{
    const struct ir_instruction *instruction = &tying->recovery->module->instructions[value];
    const struct type *layout = symbol ? symbol_layout(tying->recovery, symbol) : NULL;
    if (!layout || offset >= layout->size || depth > ALIAS_DEPTH_LIMIT)
        return false;
    if (symbol == tying->meeting->symbol)
        return offset == tying->offset && value == tying->parameter;
    bool is_word =
        layout->size == tying->recovery->module->instructions[tying->parameter].type->size;
    if (symbol->is_constant)
        return is_word && instruction->op == IR_CONST && instruction->is_number &&
               instruction->number == symbol->constant;
    for (const struct symbol_fact *fact = symbol->facts; is_word && fact; fact = fact->next) {
        if (fact->kind == FACT_VALUE && fact->value == value)
            return true;
    }
    for (const struct symbol_part *part = symbol->parts; part; part = part->next) {
        if (part->offset <= offset &&
            is_value(tying, part->symbol, offset - part->offset, value, depth + 1))
            return true;
    }
    return is_value(tying, symbol->same, offset, value, depth + 1) ||
           ((offset < symbol->changed_start || offset >= symbol->changed_end) &&
            is_value(tying, symbol->before, offset, value, depth + 1));
}

// Both lists are stacks, with the next way on top.
static bool push_values(struct tying *tying, uint32_t parameter)
{
    const struct ir_module *module = tying->recovery->module;
    uint32_t block = module->instructions[parameter].block;
    const GArray *ways = ways_into(tying, block);
    if (!ways || ways->len > WAY_LIMIT - tying->value_count)
        return false;
    for (guint i = ways->len; i-- > 0;) {
        struct way_in way = g_array_index(ways, struct way_in, i);
        uint32_t value = ir_underlying_value(
            module, ir_operand(module, &module->instructions[way.jump],
                               way.first + parameter - module->blocks[block].first));
        if (value == IR_NONE)
            return false;
        tying->values[tying->value_count++] = value;
    }
    return true;
}

static bool push_symbols(struct tying *tying, const struct meeting *meeting)
{
    if (meeting->ways->len > WAY_LIMIT - tying->symbol_count)
        return false;
    for (guint i = meeting->ways->len; i-- > 0;)
        tying->symbols[tying->symbol_count++] = g_array_index(meeting->ways, struct symbol *, i);
    return true;
}

// The compiler may nest the ways within the construct otherwise than the source does.
static bool open_value(struct tying *tying)
{
    const struct join *join = tying->recovery->join;
    uint32_t value = tying->values[tying->value_count - 1];
    uint32_t block = join->module->instructions[value].block;
    uint32_t own = join->module->instructions[tying->parameter].block;
    uint32_t start = join->flow.blocks[own].heads_loop ? own : join->flow.blocks[own].dominator;
    if (join->module->instructions[value].op != IR_ARGUMENT || block == start || block == own ||
        join->flow.blocks[block].heads_loop || !flow_dominates(&join->flow, start, block))
        return false;
    tying->value_count--;
    return push_values(tying, value);
}

static bool open_symbol(struct tying *tying)
{
    const struct symbol *symbol = tying->symbols[tying->symbol_count - 1];
    const struct meeting *inner = symbol ? symbol->meeting : NULL, *outer = tying->meeting;
    if (!inner || inner->kind == MEETING_LOOP_HEAD || inner->instance != outer->instance ||
        inner->node->start <= outer->node->start || inner->node->end > outer->node->end)
        return false;
    tying->symbol_count--;
    return push_symbols(tying, inner);
}

static bool ways_agree(struct tying *tying)
{
    tying->value_count = tying->symbol_count = 0;
    if (!push_values(tying, tying->parameter) || !push_symbols(tying, tying->meeting))
        return false;
    for (unsigned steps = 0; tying->value_count > 0 && tying->symbol_count > 0; steps++) {
        if (is_value(tying, tying->symbols[tying->symbol_count - 1], tying->offset,
                     tying->values[tying->value_count - 1], 0)) {
            tying->symbol_count--;
            tying->value_count--;
        } else if (steps > WAY_LIMIT * WAY_LIMIT || (!open_symbol(tying) && !open_value(tying))) {
            return false;
        }
    }
    return tying->value_count == 0 && tying->symbol_count == 0;
}

static void tie(struct tying *tying, struct meeting *meeting)
{
    struct recovery *recovery = tying->recovery;
    uint32_t number = block_of_meeting(tying, meeting);
    const struct ir_block *block = &recovery->module->blocks[number];
    const struct type *layout = number ? symbol_layout(recovery, meeting->symbol) : NULL;
    if (!layout || layout->size == 0)
        return;
    uint32_t size = layout->size;
    if (meeting->is_alone && block->argument_count == 1)
        symbol_add_value(recovery, meeting->symbol, block->first, block->first);
    tying->meeting = meeting;
    // A struct that the compiler has split has a parameter for each field.
    for (tying->offset = 0; tying->offset < size && size <= WORD_LIMIT * WORD_SIZE;
         tying->offset += WORD_SIZE) {
        for (uint32_t i = 0; i < block->argument_count; i++) {
            tying->parameter = block->first + i;
            const struct ir_type *type = recovery->module->instructions[tying->parameter].type;
            if (!type || type->size != MIN(size, WORD_SIZE) || !ways_agree(tying))
                continue;
            symbol_add_word(recovery,
                            size <= WORD_SIZE
                                ? meeting->symbol
                                : symbol_part_at(recovery, meeting->symbol, tying->offset, type),
                            tying->parameter);
        }
    }
}

void meetings_tie(struct recovery *recovery, uint32_t function)
{
    if (!recovery->meetings)
        return;
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    struct tying tying = {recovery, &recovery->module->functions[function], .blocks = blocks};
    tying.ways_in = ARENA_NEW(recovery->scratch, GArray *, tying.function->block_count);
    find_ways_in(&tying);
    find_blocks_after_tests(&tying);
    find_headers(&tying);
    // The ways back to the head of a loop come after it, and may be told only in the next round.
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (struct meeting *meeting = recovery->meetings; meeting; meeting = meeting->next)
            tie(&tying, meeting);
    }
}
