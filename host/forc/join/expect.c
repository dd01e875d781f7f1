// What each instruction of the IR compiles to, before the back end's optimizations take some away.
#include <string.h>

#include "host/forc/join/evidence.h"
#include "host/forc/listing/ir_operation.h"
#include "host/forc/listing/scan.h"

enum { TWELVE_BITS = 0xfff, EIGHTEEN_BITS = 0x3ffff };

struct expecter {
    const struct join *join;
    const struct ir_module *module;
    const struct flow *flow;
    GArray *expectations;
    uint32_t index;      // of the instruction being expanded
    uint32_t next_block; // the one that follows in memory, or IR_NONE
};

static const struct ir_instruction *current(const struct expecter *expecter)
{
    return &expecter->module->instructions[expecter->index];
}

// The map has the first span of a chain that lies in a file on disk.
static struct map_span mapped_span(const struct expecter *expecter, struct ir_chain chain)
{
    for (uint32_t i = 0; i < chain.count; i++) {
        const struct ir_span *span = ir_chain_span(expecter->module, chain, i);
        const struct source *source = expecter->join->files[span->file];
        if (span->kind == IR_SPAN && source && source->file.origin != ORIGIN_GENERATED)
            return (struct map_span){source, span->start, span->end};
    }
    return (struct map_span){0};
}

static struct map_span operand_span(const struct expecter *expecter, uint32_t operand)
{
    uint32_t value = ir_operand(expecter->module, current(expecter), operand);
    return value == IR_NONE ? (struct map_span){0}
                            : mapped_span(expecter, expecter->module->instructions[value].chain);
}

static struct known operand(const struct expecter *expecter, uint32_t index)
{
    return flow_operand(expecter->flow, current(expecter), index);
}

// The result is good until the next call.
static struct expectation *expect_unmapped(struct expecter *expecter, enum asm_role role,
                                           enum likelihood likelihood)
{
    uint32_t block = current(expecter)->block;
    struct expectation expectation = {
        .evidence.role = role,
        .likelihood = MIN(likelihood, expecter->flow->blocks[block].reached),
        .origin = {expecter->module->blocks[block].function, expecter->index, IR_NONE, false,
                   false},
    };
    GArray *all = g_array_append_val(expecter->expectations, expectation);
    return &g_array_index(all, struct expectation, all->len - 1);
}

static struct expectation *expect(struct expecter *expecter, enum asm_role role,
                                  enum likelihood likelihood)
{
    struct expectation *expectation = expect_unmapped(expecter, role, likelihood);
    expectation->evidence.span = mapped_span(expecter, current(expecter)->chain);
    return expectation;
}

static struct expectation *expect_opcode(struct expecter *expecter, uint8_t opcode,
                                         enum likelihood likelihood)
{
    struct expectation *expectation = expect(expecter, ASM_PLAIN, likelihood);
    expectation->evidence.opcode = asm_general_opcode(opcode);
    return expectation;
}

static void expect_jump(struct expecter *expecter, uint8_t opcode, enum likelihood likelihood)
{
    expect_unmapped(expecter, ASM_PLAIN, likelihood)->evidence.opcode = opcode;
}

// A constant is made anew for each use. 0 and 1 have registers of their own.
static void expect_constant(struct expecter *expecter, uint32_t index, enum likelihood likelihood)
{
    uint32_t value = ir_operand(expecter->module, current(expecter), index);
    const struct ir_instruction *constant =
        value == IR_NONE ? NULL : &expecter->module->instructions[value];
    if (constant && (constant->op != IR_CONST || (constant->is_number && constant->number <= 1)))
        return;
    struct expectation *expectation = expect_unmapped(expecter, ASM_CONSTANT, likelihood);
    expectation->origin.is_helper = true;
    expectation->evidence.keys[0] = operand(expecter, index);
    if (!constant || constant->type->kind != IR_TYPE_UINT || constant->number > EIGHTEEN_BITS)
        expectation->evidence.span = operand_span(expecter, index);
}

static void expect_constants(struct expecter *expecter, enum likelihood likelihood)
{
    for (uint32_t i = 0; i < current(expecter)->operand_count; i++)
        expect_constant(expecter, i, likelihood);
}

static enum likelihood needed(const struct expecter *expecter)
{
    return expecter->flow->needed[expecter->index];
}

// An offset takes ADDI, or else a move and an ADD; beyond that, a multiplication too.
static void expect_offset(struct expecter *expecter, enum asm_role role, uint64_t offset)
{
    if (offset == 0)
        return;
    if (offset > EIGHTEEN_BITS) {
        expect(expecter, role, MIN(needed(expecter), POSSIBLE));
        expect(expecter, role, MIN(needed(expecter), POSSIBLE));
    } else if (offset > TWELVE_BITS) {
        expect(expecter, role, needed(expecter))->evidence.keys[0] = known_number(offset);
    }
    struct known *keys = expect(expecter, role, needed(expecter))->evidence.keys;
    keys[0] = expecter->flow->values[expecter->index];
    if (role == ASM_ELEMENT)
        keys[1] = known_number(offset);
}

static void expect_local(struct expecter *expecter)
{
    const struct ir_local *local = &expecter->module->locals[current(expecter)->target];
    if (local->has_slot)
        expect_offset(expecter, ASM_LOCAL, local->offset);
    else
        expect(expecter, ASM_LOCAL, needed(expecter));
}

static void expect_element(struct expecter *expecter)
{
    const struct ir_instruction *element = current(expecter);
    uint32_t base = ir_operand(expecter->module, element, 0);
    const struct ir_type *whole =
        base == IR_NONE ? NULL : ir_type_pointee(expecter->module->instructions[base].type);
    if (element->operand_count == 1)
        return;
    if (element->is_number && whole && whole->kind != IR_TYPE_ARRAY &&
        (element->operand_count == 2 || !strchr(whole->text, '['))) {
        expect_offset(expecter, ASM_ELEMENT, element->number);
        return;
    }
    // For an array: the size of an element, the index, their product, and its sum with the base.
    // The offsets of fields are added last. Constants fold much of this away.
    for (uint32_t i = 1; i < element->operand_count; i++) {
        expect(expecter, ASM_ELEMENT, POSSIBLE);
        expect_constant(expecter, i, POSSIBLE);
        expect(expecter, ASM_ELEMENT, POSSIBLE);
        expect(expecter, ASM_ELEMENT, POSSIBLE);
    }
    struct expectation *last =
        &g_array_index(expecter->expectations, struct expectation, expecter->expectations->len - 1);
    if (element->operand_count == 2) {
        last->evidence.keys[0] = expecter->flow->values[expecter->index];
        if (!element->is_number || element->number != 0)
            last->likelihood = MIN(expecter->flow->blocks[element->block].reached,
                                   MAX(needed(expecter), POSSIBLE));
    }
}

// The opcode whose mnemonic, in lower case, opens `text`; 0 if none does.
static uint8_t opcode_named(const char *text)
{
    size_t length = strcspn(text, " ");
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        const struct opcode_info *info = opcode_info((uint8_t)opcode);
        if (info && !g_ascii_strncasecmp(info->mnemonic, text, length) && !info->mnemonic[length])
            return (uint8_t)opcode;
    }
    return g_str_has_prefix(text, "blob") ? OP_NOOP : 0;
}

static void expect_arithmetic(struct expecter *expecter)
{
    // Only comparisons have no form that takes a constant.
    bool is_folded = flow_is_folded(expecter->flow, expecter->index);
    bool keeps_constants = (current(expecter)->op == IR_COMPARE && !is_folded) ||
                           expecter->flow->back_end < BACK_END_FOLDS_ARITHMETIC;
    expect_constants(expecter, MIN(needed(expecter), keeps_constants ? LIKELY : POSSIBLE));
    enum likelihood likelihood = MIN(needed(expecter), is_folded ? POSSIBLE : LIKELY);
    struct expectation *expectation =
        expect_opcode(expecter, ir_opcode(current(expecter)), likelihood);
    expectation->evidence.keys[0] = expecter->flow->values[expecter->index];
    expectation->may_fold = true;
}

static void expect_asm(struct expecter *expecter)
{
    const struct ir_instruction *block = current(expecter);
    enum likelihood likelihood =
        flow_has_only_a_result(expecter->module, block) ? needed(expecter) : LIKELY;
    expect_constants(expecter, POSSIBLE);
    for (uint32_t i = 0; i < block->operand_count; i++)
        expect(expecter, ASM_INLINE_MOVE, POSSIBLE)->evidence.keys[0] = operand(expecter, i);
    for (uint32_t i = block->target; i < block->target + block->number; i++) {
        const struct ir_asm_line *line = &expecter->module->asm_lines[i];
        struct expectation *expectation =
            expect_opcode(expecter, opcode_named(line->text), likelihood);
        if (expectation->evidence.opcode == OP_MOVE)
            expectation->likelihood = MIN(expectation->likelihood, POSSIBLE);
        expectation->evidence.span = mapped_span(expecter, line->chain);
        expectation->origin.asm_line = i;
        expectation->may_fold = true;
    }
    expect(expecter, ASM_INLINE_MOVE, MIN(needed(expecter), POSSIBLE));
}

static struct evidence *expect_call_part(struct expecter *expecter, enum asm_role role,
                                         enum likelihood likelihood, uint32_t argument)
{
    const char *name = expecter->module->functions[current(expecter)->target].name;
    struct evidence *evidence = &expect_unmapped(expecter, role, likelihood)->evidence;
    evidence->keys[0] = known_number(scan_hash(name, strlen(name)));
    evidence->keys[1] = known_number(argument);
    return evidence;
}

// The address of the arguments that go on the stack takes one or two instructions.
static void expect_stack_address(struct expecter *expecter)
{
    const struct ir_instruction *call = current(expecter);
    for (unsigned i = 0;
         call->operand_count > expecter->join->conventions->registers->argument_count && i < 2; i++)
        expect_call_part(expecter, ASM_ARGUMENT, POSSIBLE, 0)->span =
            mapped_span(expecter, call->chain);
}

static void expect_call(struct expecter *expecter)
{
    const struct ir_instruction *call = current(expecter);
    expect_stack_address(expecter);
    for (uint32_t i = 0; i < call->operand_count; i++) {
        expect_constant(expecter, i, POSSIBLE);
        struct evidence *pass = expect_call_part(expecter, ASM_ARGUMENT, POSSIBLE, i + 1);
        pass->span = operand_span(expecter, i);
        pass->keys[2] = operand(expecter, i);
    }
    // The first releases make that address last.
    if (expecter->flow->back_end == BACK_END_PLAIN)
        expect_stack_address(expecter);
    expect_call_part(expecter, ASM_CALL, LIKELY, 0);
    expect_call_part(expecter, ASM_CALL_RESULT, POSSIBLE, 0);
}

// The block's argument that a branch passes its operand to.
static uint32_t receiver_of(const struct expecter *expecter, uint32_t index)
{
    const struct ir_instruction *branch = current(expecter);
    const struct ir_block *blocks = expecter->module->blocks;
    if (branch->op == IR_BRANCH)
        return blocks[branch->target].first + index;
    uint32_t first_of_else = 1 + (uint32_t)branch->number;
    return index < first_of_else ? blocks[branch->target].first + index - 1
                                 : blocks[branch->else_target].first + index - first_of_else;
}

static void expect_block_arguments(struct expecter *expecter, uint32_t first)
{
    const struct ir_instruction *branch = current(expecter);
    for (uint32_t i = first; i < branch->operand_count; i++) {
        expect_constant(expecter, i, POSSIBLE);
        // A move from $zero or $one cannot be coalesced.
        struct known value = operand(expecter, i);
        bool is_kept = value.kind == KNOWN_NUMBER && value.number <= 1;
        uint32_t receiver = receiver_of(expecter, i);
        enum likelihood used = receiver < expecter->module->instruction_count
                                   ? expecter->flow->needed[receiver]
                                   : UNLIKELY;
        expect_unmapped(expecter, ASM_BLOCK_ARGUMENT, MIN(used, is_kept ? LIKELY : POSSIBLE))
            ->evidence.keys[0] = value;
    }
}

// A jump to the next block is removed.
static enum likelihood jump_likelihood(const struct expecter *expecter, uint32_t target)
{
    return target == expecter->next_block ? UNLIKELY : LIKELY;
}

static void expect_conditional_branch(struct expecter *expecter)
{
    const struct ir_instruction *branch = current(expecter);
    expect_block_arguments(expecter, 1);
    struct known condition = flow_folded_condition(expecter->flow, branch);
    if (condition.kind != KNOWN_NUMBER) {
        expect_jump(expecter, OP_JNZF, LIKELY);
        expect_jump(expecter, OP_JMPF, jump_likelihood(expecter, branch->else_target));
        return;
    }
    uint32_t taken = condition.number ? branch->target : branch->else_target;
    uint32_t other = condition.number ? branch->else_target : branch->target;
    if (expecter->flow->blocks[other].reached == POSSIBLE) {
        expect_jump(expecter, OP_JNZF, POSSIBLE);
        expect_jump(expecter, OP_JMPF, POSSIBLE);
    } else {
        expect_jump(expecter, OP_JNZF, UNLIKELY);
        expect_jump(expecter, OP_JMPF, jump_likelihood(expecter, taken));
    }
}

static void expect_return(struct expecter *expecter)
{
    expect_constants(expecter, POSSIBLE);
    uint32_t function = expecter->module->blocks[current(expecter)->block].function;
    if (expecter->module->functions[function].is_entry) {
        // A slice or a pointer needs its address and size first.
        expect(expecter, ASM_RETURN, LIKELY);
        expect(expecter, ASM_RETURN, POSSIBLE);
        expect(expecter, ASM_RETURN, POSSIBLE);
    } else {
        expect(expecter, ASM_RETURN, POSSIBLE);
        expect_jump(expecter, OP_JMPF, jump_likelihood(expecter, IR_NONE));
    }
}

static void expect_store(struct expecter *expecter)
{
    uint32_t value = ir_operand(expecter->module, current(expecter), 0);
    const struct ir_type *type =
        value == IR_NONE ? NULL : expecter->module->instructions[value].type;
    if (type && type->size == 0)
        return;
    expect_constant(expecter, 0, LIKELY);
    struct known *keys = expect(expecter, ASM_STORE, LIKELY)->evidence.keys;
    keys[0] = operand(expecter, 1);
    keys[1] = operand(expecter, 0);
}

static void expect_copy(struct expecter *expecter)
{
    const struct ir_instruction *copy = current(expecter);
    if (copy->is_number && copy->number == 0)
        return;
    bool has_short_form = expecter->join->conventions->back_end >= BACK_END_SHORT_COPIES;
    if (!copy->is_number)
        expect(expecter, ASM_COPY_SIZE, POSSIBLE);
    else if (copy->number > TWELVE_BITS || !has_short_form)
        expect(expecter, ASM_COPY_SIZE, copy->number > 1 ? LIKELY : POSSIBLE)->evidence.keys[0] =
            known_number(copy->number);
    struct known *keys = expect(expecter, ASM_COPY, LIKELY)->evidence.keys;
    keys[0] = operand(expecter, 0);
    keys[1] = operand(expecter, 1);
    if (copy->is_number)
        keys[2] = known_number(copy->number);
}

// Instructions that compile to a fixed run of opcodes, of which some may be left out.
static void expect_sequence(struct expecter *expecter)
{
    static const uint8_t sequences[][7] = {
        [IR_ALLOC] = {OP_MOVE, OP_MUL, OP_ALOC, OP_MOVE},
        [IR_BITCAST] = {OP_EQ, OP_XOR},
        [IR_CONTRACT_CALL] = {OP_CALL, OP_MOVE},
        [IR_JUMP_MEMORY] = {OP_LW, OP_SUB, OP_DIV, OP_JMP},
        [IR_LOG] = {OP_MOVE, OP_LOG, OP_LW, OP_LW, OP_MOVE, OP_LOGD},
        [IR_MEMORY_CLEAR] = {OP_MOVE, OP_MCL},
        [IR_READ_REGISTER] = {OP_MOVE},
        [IR_REVERT] = {OP_RVRT},
    };
    expect_constants(expecter, POSSIBLE);
    for (const uint8_t *opcode = sequences[current(expecter)->op]; *opcode; opcode++) {
        bool is_certain = *opcode == OP_ALOC || *opcode == OP_CALL || *opcode == OP_RVRT;
        expect_opcode(expecter, *opcode, is_certain ? LIKELY : POSSIBLE)->may_fold =
            *opcode != OP_RVRT && !is_certain;
    }
}

static void expect_instruction(struct expecter *expecter)
{
    const struct ir_instruction *instruction = current(expecter);
    switch (instruction->op) {
    case IR_CONST:
    case IR_NOP:
        break;
    case IR_ARGUMENT: // most of these moves are coalesced with the branch's
        expect_unmapped(expecter, ASM_BLOCK_ARGUMENT, UNLIKELY);
        break;
    case IR_CAST:
        expect_constants(expecter, needed(expecter));
        break;
    case IR_GET_LOCAL:
        expect_local(expecter);
        break;
    case IR_GET_ELEMENT:
        expect_element(expecter);
        break;
    case IR_GET_CONFIG:
    case IR_GET_GLOBAL:
    case IR_GET_STORAGE_KEY:
        expect(expecter, ASM_ADDRESS, needed(expecter));
        break;
    case IR_LOAD:
        expect(expecter, ASM_LOAD, needed(expecter))->evidence.keys[0] = operand(expecter, 0);
        break;
    case IR_STORE:
        expect_store(expecter);
        break;
    case IR_MEMORY_COPY:
        expect_copy(expecter);
        break;
    case IR_BINARY:
    case IR_COMPARE:
    case IR_NOT:
        expect_arithmetic(expecter);
        break;
    case IR_ASM:
        expect_asm(expecter);
        break;
    case IR_CALL:
        expect_call(expecter);
        break;
    case IR_BRANCH:
        expect_block_arguments(expecter, 0);
        expect_jump(expecter, OP_JMPF, jump_likelihood(expecter, instruction->target));
        break;
    case IR_CONDITIONAL_BRANCH:
        expect_conditional_branch(expecter);
        break;
    case IR_RETURN:
        expect_return(expecter);
        break;
    case IR_RETURN_DATA:
        expect_constants(expecter, LIKELY);
        expect(expecter, ASM_RETURN, LIKELY);
        break;
    case IR_VM:
        expect_constants(expecter, POSSIBLE);
        expect_opcode(expecter, ir_opcode(instruction), LIKELY);
        break;
    default:
        expect_sequence(expecter);
    }
}

void evidence_expect(const struct join *join, uint32_t function, GArray *expectations)
{
    const struct ir_module *module = join->module;
    const struct flow *flow = &join->flow;
    struct expecter expecter = {
        .join = join, .module = module, .flow = flow, .expectations = expectations};
    const uint32_t *order = &flow->order[module->functions[function].first_block];
    uint32_t count = flow->order_count[function];
    for (uint32_t i = 0, next; i < count; i = next) {
        for (next = i + 1; next < count && flow->blocks[order[next]].reached == UNLIKELY;)
            next++;
        expecter.next_block = next < count ? order[next] : IR_NONE;
        const struct ir_block *block = &module->blocks[order[i]];
        for (expecter.index = block->first; expecter.index < block->end; expecter.index++)
            expect_instruction(&expecter);
    }
}
