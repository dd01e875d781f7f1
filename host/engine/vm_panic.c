// Says in words why the VM panics, with the operands that it could not work on.
#include "common/text.h"
#include "host/engine/failure.h"
#include "host/engine/scope.h"

static const char *const meanings[PANIC_REASON_COUNT] = {
    [PANIC_OUT_OF_GAS] = "the program ran out of gas",
    [PANIC_MEMORY_OVERFLOW] = "an address lies outside the VM's memory",
    [PANIC_ARITHMETIC_OVERFLOW] = "the result overflows its type",
    [PANIC_ARITHMETIC_ERROR] = "division by zero, or another undefined operation",
    [PANIC_CONTRACT_NOT_FOUND] = "the contract is not deployed",
    [PANIC_CONTRACT_NOT_IN_INPUTS] = "the contract is not among the transaction's inputs",
    [PANIC_MEMORY_OWNERSHIP] = "a write to memory that this call does not own",
    [PANIC_NOT_ENOUGH_BALANCE] = "the balance does not cover the amount",
    [PANIC_EXPECTED_INTERNAL_CONTEXT] = "only a contract can do this, and no contract is running",
    [PANIC_INPUT_NOT_FOUND] = "the transaction has no such input",
    [PANIC_OUTPUT_NOT_FOUND] = "the transaction has no such output",
    [PANIC_WITNESS_NOT_FOUND] = "the transaction has no such witness",
    [PANIC_MEMORY_WRITE_OVERLAP] = "the source and the destination of a copy overlap",
    [PANIC_EXPECTED_OUTPUT_VARIABLE] = "the transfer needs an unused variable output",
    [PANIC_TRANSFER_ZERO_COINS] = "a transfer of zero coins",
    [PANIC_CONTRACT_INSTRUCTION_NOT_ALLOWED] = "a predicate cannot use this instruction",
    [PANIC_INVALID_INSTRUCTION] = "the word at $pc is no instruction",
    [PANIC_MEMORY_NOT_EXECUTABLE] = "a jump led outside the code",
    [PANIC_POLICY_IS_NOT_SET] = "the transaction does not set that policy",
    [PANIC_TOO_MANY_RECEIPTS] = "the transaction has made as many receipts as it may",
    [PANIC_BALANCE_OVERFLOW] = "a balance overflows u64",
    [PANIC_EXPECTED_NESTED_CALLER] = "the caller is not a contract",
    [PANIC_MEMORY_GROWTH_OVERLAP] = "out of memory: the stack and the heap meet",
    [PANIC_UNINITIALIZED_MEMORY_ACCESS] = "an access to memory that was never allocated",
    [PANIC_BLOB_NOT_FOUND] = "the blob is not deployed",
    [PANIC_STORAGE_OUT_OF_BOUNDS] = "an access beyond the end of a storage slot",
};

static const struct {
    uint8_t opcode, immediate_opcode;
    const char *sign;
} operators[] = {
    {OP_ADD, OP_ADDI, "+"}, {OP_SUB, OP_SUBI, "-"}, {OP_MUL, OP_MULI, "*"},
    {OP_DIV, OP_DIVI, "/"}, {OP_MOD, OP_MODI, "%"}, {OP_EXP, OP_EXPI, "**"},
};

static bool explain_arithmetic(struct inquiry *inquiry, unsigned reason)
{
    const uint64_t *registers = session_stop(inquiry->session)->registers;
    struct instruction failing = inquiry->instruction;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        bool has_immediate = failing.opcode == operators[i].immediate_opcode;
        if (failing.opcode != operators[i].opcode && !has_immediate)
            continue;
        const char *fault = reason == PANIC_ARITHMETIC_ERROR ? "is a division by zero"
                            : operators[i].opcode == OP_SUB  ? "underflows: it is below zero"
                                                             : "overflows u64";
        g_string_append_printf(inquiry->summary, ": %" PRIu64 " %s %" PRIu64 " %s",
                               registers[failing.b], operators[i].sign,
                               has_immediate ? failing.imm : registers[failing.c], fault);
        return true;
    }
    return false;
}

static void add_called_contract(struct inquiry *inquiry)
{
    struct b256 id;
    uint64_t address = session_stop(inquiry->session)->registers[inquiry->instruction.a];
    if (session_read_memory(inquiry->session, address, id.bytes, sizeof id) != sizeof id)
        return;
    g_autofree char *hex = text_hex(id.bytes, sizeof id);
    inquiry_add_detail(inquiry, "in a call to contract 0x%s", hex);
}

// By the time a predicate fails, its `main` has returned. This says from where.
static void add_last_statement(struct inquiry *inquiry)
{
    const struct frame *top = inquiry->stack->frames;
    const struct model *model = top->code ? top->code->model : NULL;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct link_range));
    for (uint32_t i = 0; model && i < model->row_count; i++) {
        if (model->rows[i].flags & ROW_STATEMENT && row_user_position(model, &model->rows[i], true))
            ranges_add(ranges, i * INSTRUCTION_SIZE);
    }
    uint64_t registers[REG_COUNT];
    if (!model || !past_registers(inquiry->session, top, (struct link_range *)ranges->data,
                                  ranges->len, registers))
        return;
    const struct model_row *row = model_row_at(model, registers[REG_PC] - top->base);
    const struct model_position *at = row ? row_user_position(model, row, true) : NULL;
    size_t length = 0;
    const char *line = at ? model_line_text(model, at->file, at->line, &length) : NULL;
    g_autofree char *text = g_strndup(line ?: "", length);
    if (at)
        inquiry_add_detail(inquiry, "its last statement was at %s:%u: %s",
                           model->files[at->file].short_path, at->line, g_strstrip(text));
}

void explain_vm_panic(struct inquiry *inquiry, unsigned reason)
{
    const uint64_t *registers = session_stop(inquiry->session)->registers;
    inquiry->id = panic_reason_name(reason);
    if (reason == PANIC_PREDICATE_RETURNED_NON_ONE) {
        g_string_append(inquiry->summary, "the predicate returned false");
        add_last_statement(inquiry);
        return;
    }
    g_string_append_printf(inquiry->summary, "VM panic %s", inquiry->id);
    bool is_arithmetic = reason == PANIC_ARITHMETIC_OVERFLOW || reason == PANIC_ARITHMETIC_ERROR;
    if (is_arithmetic && explain_arithmetic(inquiry, reason))
        return;
    if (reason < PANIC_REASON_COUNT && meanings[reason])
        g_string_append_printf(inquiry->summary, ": %s", meanings[reason]);
    if (reason == PANIC_OUT_OF_GAS && registers[REG_CGAS] < registers[REG_GGAS])
        inquiry_add_detail(inquiry,
                           "the gas forwarded to this call is spent; the transaction has %" PRIu64
                           " more",
                           registers[REG_GGAS] - registers[REG_CGAS]);
    if (inquiry->instruction.opcode == OP_CALL)
        add_called_contract(inquiry);
}
