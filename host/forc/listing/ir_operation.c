#include "host/forc/listing/ir_operation.h"

#include "common/opcode.h"

static const struct ir_operator {
    const char *mnemonic, *sign;
    uint8_t narrow, wide;
} operations[] = {
    {"add", "+", OP_ADD, OP_WQOP},
    {"eq", "==", OP_EQ, OP_WQCM},
    {"lt", "<", OP_LT, OP_WQCM},
    {"gt", ">", OP_GT, OP_WQCM},
    {"sub", "-", OP_SUB, OP_WQOP},
    {"mul", "*", OP_MUL, OP_WQML},
    {"div", "/", OP_DIV, OP_WQDV},
    {"mod", "%", OP_MOD, OP_WQAM},
    {"and", "&", OP_AND, OP_WQOP},
    {"or", "|", OP_OR, OP_WQOP},
    {"xor", "^", OP_XOR, OP_WQOP},
    {"lsh", "<<", OP_SLL, OP_WQOP},
    {"rsh", ">>", OP_SRL, OP_WQOP},
    {"not", NULL, OP_NOT, OP_WQOP},
    {"gtf", NULL, 0, OP_GTF},
    {"smo", NULL, 0, OP_SMO},
    {"state_clear", NULL, 0, OP_SCWQ},
    {"state_clear_slots", NULL, 0, OP_SCLR},
    {"state_preload", NULL, 0, OP_SPLD},
    {"state_load_word", NULL, 0, OP_SRW},
    {"state_load_quad_word", NULL, 0, OP_SRWQ},
    {"state_store_word", NULL, 0, OP_SWW},
    {"state_store_quad_word", NULL, 0, OP_SWWQ},
    {"state_read_slot", NULL, 0, OP_SRDD},
    {"state_write_slot", NULL, 0, OP_SWRD},
    {"state_update_slot", NULL, 0, OP_SUPD},
};

static struct ir_operator operation_of(const struct ir_instruction *instruction)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (*operations[i].mnemonic == *instruction->mnemonic &&
            g_str_equal(operations[i].mnemonic, instruction->mnemonic))
            return operations[i];
    return (struct ir_operator){0};
}

uint8_t ir_opcode(const struct ir_instruction *instruction)
{
    struct ir_operator operation = operation_of(instruction);
    return instruction->op == IR_VM ? operation.wide : operation.narrow;
}

const char *ir_operator(const struct ir_instruction *instruction)
{
    return operation_of(instruction).sign;
}
