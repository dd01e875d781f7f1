#include "host/object/bytecode.h"

#include "common/os/elf.h"
#include "host/model/validate.h"
#include "host/object/conventions_section.h"

bool bytecode_find(struct index_bytes file, struct model *model, GError **error)
{
    struct index_bytes code, data;
    enum fueldbg_lookup_status status = fueldbg_elf_section(file, BYTECODE_CODE_SECTION, &code);
    if (status == FUELDBG_LOOKUP_NOT_FOUND)
        return true;
    if (status != FUELDBG_LOOKUP_OK)
        return error_fail(error, "%s", fueldbg_lookup_message(status));
    if (((const Elf64_Ehdr *)file.data)->e_machine != EM_NONE)
        return error_fail(error, "not a debug object: its code is not the Fuel VM's");
    if (fueldbg_elf_section(file, BYTECODE_DATA_SECTION, &data) != FUELDBG_LOOKUP_OK ||
        (data.size && data.data != code.data + code.size))
        return error_fail(error, "its bytecode has lost its data section");
    if (code.size / MODEL_INSTRUCTION_SIZE > MODEL_INSTRUCTION_LIMIT)
        return error_fail(error, "it has more instructions than the limit of %d",
                          MODEL_INSTRUCTION_LIMIT);
    model->bytecode = code.data;
    model->bytecode_size = (uint32_t)(code.size + data.size);
    model->row_count = (uint32_t)(code.size / MODEL_INSTRUCTION_SIZE);
    return conventions_section_read(file, model, error);
}
