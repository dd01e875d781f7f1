#include "host/model/disassembly.h"

#include <inttypes.h>

#include "common/bytes.h"
#include "host/model/code.h"
#include "host/model/twins.h"

static void append(GString *out, const struct model *model, uint32_t address,
                   const struct model_row *row)
{
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(load_be32(model->bytecode + address), text);
    g_string_append(out, text);

    uint32_t entry = 0;
    g_autofree char *callee =
        model_call_target(model, address, &entry) ? model_callee_name(model, row, entry) : NULL;
    struct instruction instruction;
    uint64_t target = 0;
    if (callee && *callee) {
        g_string_append_printf(out, " -> %s", callee);
    } else if (model_instruction_at(model, address, &instruction) &&
               instruction_jump_target(instruction, address, &target)) {
        g_string_append_printf(out, " -> 0x%04" PRIx64, target);
    }
}

void model_append_instruction(GString *out, const struct model *model, uint32_t address)
{
    append(out, model, address,
           model_is_shared(model, address) ? NULL : model_row_at(model, address));
}

void model_append_row(GString *out, const struct model *model, const struct model_row *row)
{
    append(out, model, model_row_address(model, (uint32_t)(row - model->rows)), row);
}
