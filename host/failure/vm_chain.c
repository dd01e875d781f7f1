// What the chain or the transaction lacks: contracts, blobs, inputs, room in a slot, and gas.
#include "host/failure/script.h"
#include "host/failure/vm_operands.h"

enum { SEARCHED_RECEIPT_LIMIT = 256 };

bool explain_missing_code(struct inquiry *inquiry)
{
    uint8_t opcode = inquiry->instruction.opcode;
    bool is_first = opcode == OP_CALL || opcode == OP_TR || opcode == OP_LDC;
    struct b256 id;
    if (!operand_id(inquiry, is_first ? OPERAND_A : opcode == OP_BAL ? OPERAND_C : OPERAND_B, &id))
        return false;
    unsigned reason = inquiry->stop->panic_reason;
    inquiry_say(
        inquiry, ": the %s is not %s: %s", reason == PANIC_BLOB_NOT_FOUND ? "blob" : "contract",
        reason == PANIC_CONTRACT_NOT_IN_INPUTS ? "among the transaction's inputs" : "deployed",
        inquiry_hex(inquiry, &id));
    return true;
}

bool explain_missing_part(struct inquiry *inquiry)
{
    // GTF's selectors from here on ask about an output, though one of them blames an input.
    enum { OUTPUT_SELECTORS = 0x300, SELECTOR_GROUP = 0xf00 };
    struct instruction failing = inquiry->instruction;
    if (failing.opcode != OP_GTF && failing.opcode != OP_TRO)
        return false;
    unsigned reason = inquiry->stop->panic_reason;
    bool is_output =
        reason == PANIC_OUTPUT_NOT_FOUND || (failing.imm & SELECTOR_GROUP) == OUTPUT_SELECTORS;
    bool is_witness = reason == PANIC_WITNESS_NOT_FOUND;
    const char *part = is_output ? "output" : is_witness ? "witness" : "input";
    uint64_t index = inquiry_operand(inquiry, OPERAND_B), count;
    bool knows_count = script_field(inquiry,
                                    is_output    ? SCRIPT_OUTPUT_COUNT
                                    : is_witness ? SCRIPT_WITNESS_COUNT
                                                 : SCRIPT_INPUT_COUNT,
                                    &count);
    if (knows_count && index >= count)
        inquiry_say(inquiry, ": there is no %s %" PRIu64 ": the transaction has %" PRIu64, part,
                    index, count);
    else if (failing.opcode == OP_TRO)
        inquiry_say(inquiry, ": output %" PRIu64 " is not an unused variable output", index);
    else
        inquiry_say(inquiry, ": %s %" PRIu64 " %s not of a kind that has field 0x%" PRIx32, part,
                    index, knows_count ? "is" : "is not there, or is", failing.imm);
    return true;
}

bool explain_slot_bounds(struct inquiry *inquiry)
{
    uint8_t opcode = inquiry->instruction.opcode;
    uint64_t offset = inquiry_operand(inquiry, OPERAND_C);
    uint64_t size = inquiry_operand(inquiry, OPERAND_D);
    bool reads = opcode == OP_SRW || opcode == OP_SRDD || opcode == OP_SRDI;
    unsigned key_operand = reads ? OPERAND_B : OPERAND_A;
    if (opcode == OP_SRW) {
        key_operand = OPERAND_C;
        offset = WORD_SIZE * size;
        size = WORD_SIZE;
    } else if (opcode == OP_SWRD || opcode == OP_SWRI) {
        size = offset;
        offset = 0;
    } else if (!reads && opcode != OP_SUPD && opcode != OP_SUPI) {
        return false;
    }
    struct b256 key;
    g_autoptr(GBytes) content = NULL;
    if (!operand_id(inquiry, key_operand, &key) ||
        !session_read_slot(inquiry->session, inquiry->stack->frames->contract.bytes, key.bytes,
                           &content, NULL))
        return false;
    size_t held = content ? g_bytes_get_size(content) : 0;
    offset = offset == UINT64_MAX ? held : offset; // which asks to append
    inquiry_say(inquiry, ": a %s of %" PRIu64 " bytes at offset %" PRIu64, reads ? "read" : "write",
                size, offset);
    if (reads || offset > held)
        inquiry_say(inquiry, " of a slot that holds %zu", held);
    else
        inquiry_say(inquiry, " makes the slot longer than the chain allows");
    inquiry_add_detail(inquiry, "in slot %s", inquiry_hex(inquiry, &key));
    return true;
}

// `, 100,` for the receipt of the running call, or nothing if that lies too far back.
static const char *forwarded_gas(const struct inquiry *inquiry)
{
    g_autoptr(GArray) receipts = session_last_receipts(inquiry->session, SEARCHED_RECEIPT_LIMIT);
    for (size_t i = receipts->len; i-- > 0;) {
        const struct receipt *call = &g_array_index(receipts, struct receipt, i);
        if (call->kind == RECEIPT_CALL && call->is == inquiry->stop->registers[REG_IS])
            return arena_printf(inquiry->arena, ", %" PRIu64 ",", call->gas);
    }
    return "";
}

void detail_gas(struct inquiry *inquiry)
{
    const uint64_t *registers = inquiry->stop->registers;
    uint64_t limit;
    if (registers[REG_CGAS] < registers[REG_GGAS])
        inquiry_add_detail(inquiry,
                           "the gas forwarded to this call%s is spent; the transaction has %" PRIu64
                           " more",
                           forwarded_gas(inquiry), registers[REG_GGAS] - registers[REG_CGAS]);
    else if (script_field(inquiry, SCRIPT_GAS_LIMIT, &limit))
        inquiry_add_detail(inquiry, "the transaction's gas limit is %" PRIu64, limit);
    inquiry_add_detail(inquiry, "the next instruction costs more than the %" PRIu64 " that is left",
                       registers[REG_CGAS]);
}
