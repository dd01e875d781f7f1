#include "host/failure/unset_storage.h"

#include "host/model/code.h"
#include "host/value/value.h"

enum { EXAMINED_SLOT_LIMIT = 256 };

// Which operand points at the key, or 0 for an instruction that reads no storage.
static unsigned key_operand(uint8_t opcode)
{
    if (opcode == OP_SRW || opcode == OP_SRWQ)
        return 2;
    return opcode == OP_SRDD || opcode == OP_SRDI;
}

static GArray *find_reads(const struct model *model)
{
    GArray *reads = ranges_create();
    for (uint32_t i = 0; i < model->row_count; i++) {
        if (key_operand(model->bytecode[i * INSTRUCTION_SIZE]))
            ranges_add(reads, i * INSTRUCTION_SIZE);
    }
    return reads;
}

// Of those that the next instruction reads.
static bool find_unset_slot(const struct invocation *read, struct b256 *slot_ret)
{
    struct session *session = read->inquiry->session;
    const uint64_t *registers = session_stop(session)->registers;
    struct instruction load;
    struct b256 first;
    if (!model_instruction_at(read->model, session_stack(session, NULL)->frames->offset, &load) ||
        !inquiry_read(read->inquiry, instruction_operand(load, registers, key_operand(load.opcode)),
                      &first, sizeof first))
        return false;
    uint64_t count = load.opcode == OP_SRWQ ? registers[load.d] : 1;
    for (uint64_t i = 0; i < MIN(count, EXAMINED_SLOT_LIMIT); i++) {
        storage_slot_after(first.bytes, i, slot_ret->bytes);
        g_autoptr(GBytes) content = NULL;
        if (!session_read_slot(session, read->frame->contract.bytes, slot_ret->bytes, &content,
                               NULL))
            return false;
        if (!content)
            return true;
    }
    return false;
}

// A test starts with the storage that its contracts declare, so nothing came before it.
static bool is_test(const struct stack *stack)
{
    const struct frame *outermost = &stack->frames[stack->count - 1];
    const struct model *model = outermost->code ? outermost->code->model : NULL;
    for (uint32_t i = 0; model && i < model->test_count; i++) {
        if (model->tests[i].scope == outermost->scope)
            return true;
    }
    return false;
}

bool explain_unset_storage(const struct invocation *read)
{
    struct inquiry *inquiry = read->inquiry;
    g_autoptr(GArray) reads = find_reads(read->model);
    g_autoptr(detour) detour = detour_begin(inquiry->session);
    struct b256 slot;
    size_t frame;
    if (!invocation_go_back(read, detour, reads, &frame) || !find_unset_slot(read, &slot))
        return false;
    enum detour_result change = detour_back_to_change(detour, &read->frame->contract, &slot);
    inquiry_say(inquiry, " in a read of storage that ");
    if (change == DETOUR_ARRIVED) {
        const char *place = inquiry_user_place(inquiry, session_stack(inquiry->session, NULL));
        inquiry_say(inquiry, "was removed %s%s", place ? "at " : "earlier in this run",
                    place ?: "");
    } else if (change == DETOUR_NEVER && is_test(inquiry->stack)) {
        inquiry_say(inquiry, "was never written");
    } else {
        inquiry_say(inquiry, "was never written, or was removed %s",
                    change == DETOUR_NEVER ? "before this transaction" : "earlier");
    }
    inquiry_add_detail(inquiry, "slot %s is not set", inquiry_hex(inquiry, &slot));
    return true;
}
