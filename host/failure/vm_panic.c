#include "host/failure/vm_panic.h"

#include "common/bytes.h"
#include "host/engine/scope.h"
#include "host/failure/failure.h"
#include "host/failure/in_library.h"
#include "host/failure/vm_operands.h"

enum { COSTLY_GAS = 100 };

static bool explain_overflow(struct inquiry *inquiry)
{
    return explain_in_library(inquiry, inquiry->stack->frames, FAULT_OVERFLOWS, false) ||
           explain_arithmetic(inquiry);
}

static bool explain_stray_jump(struct inquiry *inquiry)
{
    const uint64_t *registers = inquiry->stop->registers;
    inquiry_say(inquiry, ": $pc is 0x%" PRIx64 ", outside the code at 0x%" PRIx64 "..0x%" PRIx64,
                registers[REG_PC], registers[REG_IS], registers[REG_SSP]);
    return true;
}

static bool explain_bad_word(struct inquiry *inquiry)
{
    uint8_t word[INSTRUCTION_SIZE];
    if (inquiry->instruction.opcode ||
        !inquiry_read(inquiry, inquiry->stop->registers[REG_PC], word, sizeof word))
        return false;
    inquiry_say(inquiry, ": the word 0x%08" PRIx32 " at $pc is no instruction", load_be32(word));
    return true;
}

static const struct {
    // Words that hold whatever the instruction. `{B}` is the value of that operand, `{x}` the
    // immediate in hexadecimal.
    const char *meaning;
    bool (*explain)(struct inquiry *inquiry); // says more, where it can
} reasons[PANIC_REASON_COUNT] = {
    [PANIC_OUT_OF_GAS] = {"the program ran out of gas", NULL},
    [PANIC_TRANSACTION_VALIDITY] = {"it asks for the time of a later block, or for the running "
                                    "predicate where there is none",
                                    NULL},
    [PANIC_MEMORY_OVERFLOW] = {"an address or a size goes past the VM's memory", explain_access},
    [PANIC_ARITHMETIC_OVERFLOW] = {"the result overflows its type", explain_overflow},
    [PANIC_ARITHMETIC_ERROR] = {"the result is not defined", explain_arithmetic},
    [PANIC_CONTRACT_NOT_FOUND] = {"the contract is not deployed", explain_missing_code},
    [PANIC_CONTRACT_NOT_IN_INPUTS] = {"the contract is not among the transaction's inputs",
                                      explain_missing_code},
    [PANIC_BLOB_NOT_FOUND] = {"the blob is not deployed", explain_missing_code},
    [PANIC_MEMORY_OWNERSHIP] = {"a write to memory that this call does not own", explain_access},
    [PANIC_UNINITIALIZED_MEMORY_ACCESS] = {"an access to memory that was never allocated",
                                           explain_access},
    [PANIC_MEMORY_WRITE_OVERLAP] = {"the source and the destination of a copy overlap",
                                    explain_overlap},
    [PANIC_MEMORY_GROWTH_OVERLAP] = {"out of memory", explain_stack_and_heap},
    [PANIC_MEMORY_NOT_EXECUTABLE] = {"a jump led outside the code", explain_stray_jump},
    [PANIC_NOT_ENOUGH_BALANCE] = {"the balance does not cover the amount", explain_lack_of_coins},
    [PANIC_BALANCE_OVERFLOW] = {"a balance overflows u64", explain_balance_overflow},
    [PANIC_TRANSFER_ZERO_COINS] = {"a transfer of zero coins", explain_zero_transfer},
    [PANIC_INPUT_NOT_FOUND] = {"the transaction has no such input", explain_missing_part},
    [PANIC_OUTPUT_NOT_FOUND] = {"the transaction has no such output", explain_missing_part},
    [PANIC_WITNESS_NOT_FOUND] = {"the transaction has no such witness", explain_missing_part},
    [PANIC_EXPECTED_OUTPUT_VARIABLE] = {"the transfer needs an unused variable output", NULL},
    [PANIC_STORAGE_OUT_OF_BOUNDS] = {"a storage slot is of another length than this access needs",
                                     explain_slot_bounds},
    [PANIC_TOO_MANY_SLOTS] = {"the run of storage slots is too long, or passes the last key", NULL},
    [PANIC_EXPECTED_INTERNAL_CONTEXT] = {"only a contract can do this, and no contract is running",
                                         NULL},
    [PANIC_EXPECTED_NESTED_CALLER] = {"the caller is not a contract", NULL},
    [PANIC_CONTRACT_INSTRUCTION_NOT_ALLOWED] = {"a predicate cannot use this instruction", NULL},
    [PANIC_CAN_NOT_GET_GAS_PRICE_IN_PREDICATE] = {"a predicate cannot ask for the gas price", NULL},
    [PANIC_INVALID_INSTRUCTION] = {"this release of the VM does not have this instruction",
                                   explain_bad_word},
    [PANIC_GAS_COST_NOT_DEFINED] = {"the chain has no price for this instruction", NULL},
    [PANIC_RESERVED_REGISTER_NOT_WRITABLE] = {"a result goes to a reserved register, or two go to "
                                              "the same one",
                                              NULL},
    [PANIC_INVALID_IMMEDIATE_VALUE] = {"this instruction has no mode {x}", NULL},
    [PANIC_INVALID_METADATA_IDENTIFIER] = {"there is no field {x} here, or its index is too large",
                                           NULL},
    [PANIC_INVALID_FLAGS] = {"the flags {A} have a bit that means nothing", NULL},
    [PANIC_POLICY_IS_NOT_SET] = {"the transaction does not set the policy of field {x}", NULL},
    [PANIC_OWNER_IS_UNKNOWN] = {"the transaction names no owner, and its inputs have no single one",
                                NULL},
    [PANIC_INVALID_BLOCK_HEIGHT] = {"there is no block {B} to look at", NULL},
    [PANIC_MESSAGE_DATA_TOO_LONG] = {"a message of {C} bytes is longer than the chain allows",
                                     NULL},
    [PANIC_CONTRACT_MAX_SIZE] = {"it loads {C} bytes, more than a contract may have", NULL},
    [PANIC_EXPECTED_UNALLOCATED_STACK] = {"code can be loaded only while the stack is empty", NULL},
    [PANIC_TOO_MANY_RECEIPTS] = {"the transaction has made as many receipts as it may", NULL},
    [PANIC_ECAL_ERROR] = {"the node refuses external call {A}, such as `__dbg` makes", NULL},
    [PANIC_UNSUPPORTED_CURVE_ID] = {"there is no curve {B}", NULL},
    [PANIC_UNSUPPORTED_OPERATION_TYPE] = {"there is no such curve, or no such operation on it",
                                          NULL},
    [PANIC_INVALID_ELLIPTIC_CURVE_POINT] = {"a point among those at address {D} is not a valid one "
                                            "of the curve",
                                            NULL},
};

static void say_meaning(struct inquiry *inquiry, const char *meaning)
{
    g_auto(GStrv) parts = g_strsplit_set(meaning, "{}", 0);
    inquiry_say(inquiry, ": ");
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2 == 0)
            inquiry_say(inquiry, "%s", parts[i]);
        else if (parts[i][0] == 'x')
            inquiry_say(inquiry, "0x%" PRIx32, inquiry->instruction.imm);
        else
            inquiry_say(inquiry, "%" PRIu64, inquiry_operand(inquiry, (unsigned)parts[i][0] - 'A'));
    }
}

// ``in `mint $r16 $r17`, where $r16 = 5, $r17 = 10840``
static void detail_instruction(struct inquiry *inquiry)
{
    struct instruction failing = inquiry->instruction;
    const struct opcode_info *info = opcode_info(failing.opcode);
    if (!info)
        return;
    const uint8_t numbers[] = {failing.a, failing.b, failing.c, failing.d};
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t i = 0; i < MIN(info->registers, sizeof numbers); i++) {
        if (numbers[i] > REG_ONE && !memchr(numbers, numbers[i], i))
            g_string_append_printf(values, ", %s$%s = %" PRIu64, values->len ? "" : "where ",
                                   register_name(numbers[i]), inquiry->stop->registers[numbers[i]]);
    }
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(instruction_encode(failing), text);
    inquiry_add_detail(inquiry, "at `%s`%s", text, values->str);
}

// By the time a predicate fails, its `main` has returned. This says from where.
static void detail_last_statement(struct inquiry *inquiry)
{
    const struct frame *top = inquiry->stack->frames;
    const struct model *model = top->code ? top->code->model : NULL;
    g_autoptr(detour) detour = detour_begin(inquiry->session);
    if (!detour || detour_back_to_statement(detour, top) != DETOUR_ARRIVED)
        return;
    const struct stack *then = session_stack(inquiry->session, NULL);
    size_t depth = stack_library_depth(then), length = 0;
    const char *place = inquiry_user_place(inquiry, then);
    if (!place)
        return;
    const struct model_position *at = &then->frames[depth].position;
    const char *line = model_line_text(model, at->file, at->line, &length);
    g_autofree char *text = g_strndup(line ?: "", length);
    inquiry_add_detail(inquiry, "its last statement was at %s: %s", place, g_strstrip(text));
}

void explain_vm_panic(struct inquiry *inquiry)
{
    unsigned reason = inquiry->stop->panic_reason;
    inquiry->id = panic_reason_name(reason);
    if (reason == PANIC_PREDICATE_RETURNED_NON_ONE) {
        inquiry_say(inquiry, "the predicate returned false");
        detail_last_statement(inquiry);
        return;
    }
    if (reason == PANIC_NOT_RECORDED) {
        inquiry_say(inquiry, "the run cannot go on: this needs state that was not recorded");
        return;
    }
    inquiry_say(inquiry, FAILURE_VM_PANIC "%s", inquiry->id);
    bool is_known = reason < PANIC_REASON_COUNT && reasons[reason].meaning;
    if (!is_known || !reasons[reason].explain || !reasons[reason].explain(inquiry)) {
        if (is_known)
            say_meaning(inquiry, reasons[reason].meaning);
        if (reason == PANIC_OUT_OF_GAS)
            detail_gas(inquiry);
        // Gas mostly runs out at an instruction that is no more to blame than the others.
        if (reason != PANIC_OUT_OF_GAS || inquiry->stop->registers[REG_CGAS] >= COSTLY_GAS)
            detail_instruction(inquiry);
    }
    // A contract call, and an operator that panics by itself, are plain to see in the source.
    const struct frame *entry = stack_library_entry(inquiry->stack);
    bool is_arithmetic = reason == PANIC_ARITHMETIC_OVERFLOW || reason == PANIC_ARITHMETIC_ERROR;
    if (entry && inquiry->instruction.opcode != OP_CALL &&
        !(is_arithmetic && entry == inquiry->stack->frames))
        inquiry_add_detail(inquiry, "in the library's %s", entry->function);
}
