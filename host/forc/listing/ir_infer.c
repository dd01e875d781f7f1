// What the listing does not print: the types of loads and calls, constant sizes and offsets, and
// what names stand for.
#include "host/forc/listing/ir_parser.h"
#include "host/forc/listing/scan.h"

static const struct ir_type *pointee_of(const struct ir_module *module,
                                        const struct ir_instruction *instruction)
{
    uint32_t pointer = ir_operand(module, instruction, 0);
    return pointer == IR_NONE ? NULL : ir_type_pointee(module->instructions[pointer].type);
}

static void find_element_offset(const struct ir_module *module, struct ir_instruction *element)
{
    const struct ir_type *type = pointee_of(module, element);
    uint64_t offset = 0;
    for (uint32_t i = 1; i < element->operand_count; i++) {
        uint32_t operand = ir_operand(module, element, i);
        const struct ir_instruction *index =
            operand == IR_NONE ? NULL : &module->instructions[operand];
        if (!type || !index || index->op != IR_CONST || !index->is_number)
            return;
        if (type->kind == IR_TYPE_ARRAY) {
            type = type->members[0].type;
            offset += index->number * type->size;
        } else if (index->number < type->member_count) {
            offset += type->members[index->number].offset;
            type = type->members[index->number].type;
        } else {
            return;
        }
    }
    element->number = offset;
    element->is_number = true;
}

static void find_size(const struct ir_module *module, struct ir_instruction *instruction)
{
    const struct ir_type *type = pointee_of(module, instruction);
    if (type && !instruction->is_number) {
        instruction->number = type->size;
        instruction->is_number = true;
    }
}

void ir_infer(struct ir_module *module)
{
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        struct ir_instruction *instruction = &module->instructions[i];
        if (instruction->op == IR_LOAD)
            instruction->type = pointee_of(module, instruction);
        else if (instruction->op == IR_CALL)
            instruction->type = module->functions[instruction->target].return_type;
        else if (instruction->op == IR_GET_ELEMENT)
            find_element_offset(module, instruction);
        else if (instruction->op == IR_MEMORY_COPY || instruction->op == IR_MEMORY_CLEAR)
            find_size(module, instruction);
    }
}

const char *ir_name_suffix(const char *local, const char *variable)
{
    scan_literal(&local, "r#");
    return scan_literal(&local, variable) && !local[strspn(local, "_" G_CSET_DIGITS)] ? local
                                                                                      : NULL;
}
