#include "host/forc/variables/machine_blocks.h"

#include "common/bytes.h"
#include "host/model/code.h"
#include "host/model/frame.h"

#define BIT(number) (UINT64_C(1) << (number))

uint64_t machine_written(const struct join *join, uint32_t index)
{
    struct instruction decoded = join->assembly.instructions[index].decoded;
    uint32_t word = load_be32(join->bytecode + (size_t)index * INSTRUCTION_SIZE);
    if (join->assembly.instructions[index].is_call)
        return ~(BIT(REG_FIRST_WRITABLE) - 1) &
               ~registers_kept_by_callee(join->conventions->registers);
    if (decoded.opcode == OP_POPL || decoded.opcode == OP_POPH)
        return (uint64_t)decoded.imm << (decoded.opcode == OP_POPL ? 16 : 40);
    return (frame_instruction_writes(word, decoded.a) ? BIT(decoded.a) : 0) |
           (frame_instruction_writes(word, decoded.b) ? BIT(decoded.b) : 0);
}

// Sets `*target_ret` to IR_NONE for what is no jump within the function. False if it cannot tell.
static bool read_jump(const struct join *join, const struct asm_function *code, uint32_t index,
                      uint32_t *target_ret)
{
    const struct asm_instruction *instruction = &join->assembly.instructions[index];
    struct instruction decoded = instruction->decoded;
    uint64_t target;
    *target_ret = IR_NONE;
    if (!opcode_is_jump(decoded.opcode) || instruction->is_call || instruction->is_return)
        return true;
    if (!code_jump_target(join->conventions, join->bytecode, join->bytecode_size,
                          (uint64_t)index * INSTRUCTION_SIZE, &target))
        return false;
    target /= INSTRUCTION_SIZE;
    *target_ret = (uint32_t)target;
    return target >= code->first && target < code->end;
}

static bool falls_through(const struct asm_instruction *instruction)
{
    struct instruction decoded = instruction->decoded;
    if (instruction->is_call)
        return true;
    return decoded.opcode != OP_RET && decoded.opcode != OP_RETD && decoded.opcode != OP_RVRT &&
           (!opcode_is_jump(decoded.opcode) || opcode_is_conditional_jump(decoded.opcode));
}

static void add_edge(struct arena *arena, struct machine_block *from, struct machine_block *to)
{
    struct machine_edge *edge = ARENA_NEW(arena, struct machine_edge, 1);
    *edge = (struct machine_edge){from, to->edges};
    to->edges = edge;
}

static struct machine_block *common_dominator(struct machine_block *a, struct machine_block *b)
{
    while (a != b) {
        if (a > b)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

// A jump backwards must close a loop that has one entrance, or the dominators are not true.
static bool has_plain_loops(const struct machine_block *blocks, uint32_t count)
{
    for (const struct machine_block *block = blocks; block < blocks + count; block++) {
        for (const struct machine_edge *edge = block->edges; edge; edge = edge->next) {
            if (edge->from >= block && edge->from->left && !machine_dominates(block, edge->from))
                return false;
        }
    }
    return true;
}

// A block that nothing leads to keeps empty bounds, and so takes no part.
static void find_dominators(struct machine_block *blocks, uint32_t count)
{
    for (struct machine_block *block = blocks + 1; block < blocks + count; block++) {
        for (const struct machine_edge *edge = block->edges; edge; edge = edge->next) {
            if (edge->from < block && (edge->from == blocks || edge->from->dominator))
                block->dominator = common_dominator(block->dominator ?: edge->from, edge->from);
        }
    }
    g_autofree uint32_t *below = g_new0(uint32_t, count); // how many each dominates strictly
    for (uint32_t i = count; i-- > 1;) {
        if (blocks[i].dominator)
            below[blocks[i].dominator - blocks] += below[i] + 1;
    }
    // `left` is where the next child starts, until all have been placed.
    blocks->entered = 1;
    blocks->left = 2;
    for (uint32_t i = 1; i < count; i++) {
        if (!blocks[i].dominator)
            continue;
        blocks[i].entered = blocks[i].dominator->left;
        blocks[i].left = blocks[i].entered + 1;
        blocks[i].dominator->left += below[i] + 1;
    }
    if (!has_plain_loops(blocks, count)) {
        for (uint32_t i = 0; i < count; i++)
            blocks[i].entered = blocks[i].left = 0;
    }
}

struct machine_block *machine_blocks_find(struct arena *arena, const struct join *join,
                                          const struct asm_function *code, uint32_t *count_ret)
{
    // First whether a block starts at each instruction, then the block that it is in.
    uint32_t *block_of = ARENA_NEW(arena, uint32_t, code->end - code->first + 1);
    uint32_t target, count = 0;
    block_of[0] = true;
    for (uint32_t i = code->first; i < code->end; i++) {
        if (!read_jump(join, code, i, &target))
            return NULL;
        if (target != IR_NONE)
            block_of[target - code->first] = true;
        if (target != IR_NONE || !falls_through(&join->assembly.instructions[i]))
            block_of[i + 1 - code->first] = true;
    }
    for (uint32_t i = 0; i < code->end - code->first; i++) {
        count += block_of[i];
        block_of[i] = count - 1;
    }
    struct machine_block *blocks = ARENA_NEW(arena, struct machine_block, count);
    for (uint32_t i = code->first; i < code->end; i++) {
        struct machine_block *block = &blocks[block_of[i - code->first]];
        block->first = block->end ? block->first : i;
        block->end = i + 1;
        block->written |= machine_written(join, i);
    }
    for (struct machine_block *block = blocks; block < blocks + count; block++) {
        if (read_jump(join, code, block->end - 1, &target) && target != IR_NONE)
            add_edge(arena, block, &blocks[block_of[target - code->first]]);
        if (block->end < code->end && falls_through(&join->assembly.instructions[block->end - 1]))
            add_edge(arena, block, block + 1);
    }
    find_dominators(blocks, count);
    *count_ret = count;
    return blocks;
}

uint64_t machine_written_in_loop(struct machine_block *header)
{
    g_autoptr(GPtrArray) pending = NULL;
    uint64_t written = 0;
    for (const struct machine_block *block = header;;) {
        for (const struct machine_edge *edge = block->edges; edge; edge = edge->next) {
            if (edge->from < header && block != header)
                return UINT64_MAX;
            if (edge->from < header || edge->from->visitor == header)
                continue;
            edge->from->visitor = header;
            written |= edge->from->written;
            pending = pending ? pending : g_ptr_array_new();
            g_ptr_array_add(pending, edge->from);
        }
        if (!pending || pending->len == 0)
            return written;
        block = g_ptr_array_steal_index(pending, pending->len - 1);
    }
}
