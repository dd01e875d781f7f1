#include "host/model/disassembly.h"

#include <inttypes.h>

#include "common/bytes.h"
#include "host/model/code.h"

void model_append_instruction(GString *out, const struct model *model, uint32_t address)
{
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(load_be32(model->bytecode + address), text);
    g_string_append(out, text);

    uint32_t entry = 0;
    const struct model_row *callee =
        model_call_target(model, address, &entry) ? model_row_at(model, entry) : NULL;
    struct instruction instruction;
    uint64_t target = 0;
    if (callee && callee->scope != MODEL_NONE) {
        g_string_append_printf(out, " -> %s",
                               model_function_of(model, model_root_of(model, callee->scope))->name);
    } else if (model_instruction_at(model, address, &instruction) &&
               instruction_jump_target(instruction, address, &target)) {
        g_string_append_printf(out, " -> 0x%04" PRIx64, target);
    }
}
