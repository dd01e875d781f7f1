// The frames of a proxy. It loads other code over its own stack and jumps there, so nothing of its
// frames is left in memory. But few places do that, and mostly one way leads to each.
#include "common/bytes.h"
#include "host/engine/unwind.h"
#include "host/model/code.h"
#include "host/model/frame.h"

enum { JUMP_REACH = 256 }; // instructions from an LDC to the jump into what it has loaded

// Which registers are the same all through a contract call.
static const uint64_t lasting_registers =
    1 << REG_ZERO | 1 << REG_ONE | 1 << REG_PC | 1 << REG_FP | 1 << REG_BAL | 1 << REG_IS;

// The first jump after an LDC that goes to a computed address and is no return.
static bool find_jump(const struct code *code, uint32_t load, uint32_t *offset_ret)
{
    const struct conventions *conventions =
        code->model ? code->model->conventions : code_conventions(code->bytes, code->size);
    struct instruction it;
    for (*offset_ret = load; *offset_ret - load < JUMP_REACH * INSTRUCTION_SIZE;
         *offset_ret += INSTRUCTION_SIZE) {
        if (code_instruction(code, *offset_ret, &it) && !instruction_is_return(conventions, it) &&
            (it.opcode == OP_JMP || (it.opcode == OP_JAL && it.a == REG_ZERO)))
            return true;
    }
    return false;
}

// An array of struct link_range.
static GArray *find_jumps(const struct code *code)
{
    GArray *jumps = g_array_new(false, false, sizeof(struct link_range));
    uint64_t end = code->model ? (uint64_t)code->model->row_count * INSTRUCTION_SIZE
                               : code_hashed_size(code->bytes, code->size) ?: code->size;
    for (uint32_t i = 0, searched = 0, jump = 0; i < code->landmarks->len; i++) {
        uint32_t offset = g_array_index(code->landmarks, uint32_t, i);
        if (landmark_of(code->bytes[offset]) == LANDMARK_LOAD && offset >= searched &&
            offset < end && find_jump(code, offset, &jump)) {
            searched = jump + INSTRUCTION_SIZE;
            g_array_append_vals(jumps, &(struct link_range){jump, searched}, 1);
        }
    }
    return jumps;
}

static void append_at(GArray *activations, struct frame frame, uint32_t offset,
                      enum call_certainty certainty)
{
    frame.offset = offset;
    frame.registers.values[REG_PC] = frame.base + offset;
    g_array_append_vals(activations, &(struct activation){frame, certainty}, 1);
}

// Appends the jump and each call that alone leads there. False if that ends short of an entry
// point.
static bool follow_only_way(const struct frame *loader, uint32_t offset, GArray *activations)
{
    const struct model *model = loader->code->model;
    for (struct frame_rule rule; activations->len < STACK_FRAME_LIMIT;) {
        append_at(activations, *loader, offset, CALL_KNOWN);
        if (!model || !frame_rule_at(model, offset, true, &rule) || rule.returns == FRAME_OUTERMOST)
            return true;
        g_autoptr(GArray) calls = find_calls_to(model, offset);
        if (calls->len != 1)
            return calls->len == 0;
        offset = g_array_index(calls, uint32_t, 0);
    }
    return true;
}

// At the jump the return addresses are overwritten already. Each is in its register when its
// function begins.
static bool follow_history(struct session *session, const struct frame *loader, const GArray *jumps,
                           GArray *activations)
{
    const struct model *model = loader->code->model;
    uint32_t offset = g_array_index(jumps, struct link_range, 0).start;
    uint64_t then[REG_COUNT];
    if (jumps->len > 1) {
        if (!past_registers(session, loader, (const struct link_range *)jumps->data, jumps->len,
                            then))
            return false;
        offset = (uint32_t)(then[REG_PC] - loader->base);
    }
    while (!follow_only_way(loader, offset, activations) && model) {
        uint32_t scope = model_row_at(model, last_activation(activations)->frame.offset)->scope;
        uint32_t entry = model->scopes[model_root_of(model, scope)].low;
        if (!past_registers(session, loader, &(struct link_range){entry, entry + INSTRUCTION_SIZE},
                            1, then))
            return false;
        offset = (uint32_t)(call_of_return_address(
                                model->conventions,
                                then[model->conventions->registers->return_address], then[REG_IS]) -
                            loader->base);
    }
    return true;
}

// Loaded code lies above its loader, and that above the call frame.
void unwind_loaders(struct session *session, GArray *activations)
{
    struct frame loader = last_activation(activations)->frame;
    const GArray *mappings = session_stop(session)->mappings;
    const struct fueldbg_mapping *first = (const struct fueldbg_mapping *)mappings->data;
    const struct fueldbg_mapping *mapping =
        link_stop_mapping_at(session_stop(session), loader.registers.values[REG_PC]);
    loader.is_loader = true;
    loader.registers.known &= lasting_registers;
    while (mapping && mapping->kind >= FUELDBG_CODE_LOADED_CONTRACT && mapping > first &&
           (--mapping)->address >= loader.registers.values[REG_FP]) {
        loader.code = session_find_code(session, mapping->id);
        loader.base = (uint64_t)mapping->address - mapping->offset;
        // The few instructions that the SDKs put before a blob are nobody's source.
        if (!loader.code || (!loader.code->model && mapping->kind != FUELDBG_CODE_CONTRACT &&
                             mapping->kind != FUELDBG_CODE_LOADED_CONTRACT))
            continue;
        g_autoptr(GArray) jumps = find_jumps(loader.code);
        if (jumps->len > 0 && !follow_history(session, &loader, jumps, activations))
            append_at(activations, loader, 0, CALL_UNKNOWN);
    }
}
