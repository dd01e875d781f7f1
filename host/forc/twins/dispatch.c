#include "host/forc/twins/dispatch.h"

#include <stdlib.h>

// The method that part of a string constant names: all of it, for a length of 0.
static struct item *method_in(const struct declarations *declarations, const char *constant,
                              uint64_t offset, uint64_t length)
{
    const char *quote = constant ? strchr(constant, '"') : NULL;
    size_t size = quote ? strcspn(quote + 1, "\"") : 0;
    if (offset >= size || length > size - offset)
        return NULL;
    g_autofree char *name = g_strndup(quote + 1 + offset, length ?: size);
    return declarations_contract_method(declarations, name);
}

// Up to forc 0.69 each name is a string of its own.
static const char *string_of(const struct ir_module *module, const struct ir_instruction *access)
{
    if (access->op == IR_GET_LOCAL)
        return module->locals[access->target].initializer;
    const char *name = access->op == IR_GET_GLOBAL ? strrchr(access->text, ' ') : NULL;
    if (!name || !strstr(access->text, "string<"))
        return NULL;
    g_autofree char *head = g_strconcat("global", name, " ", NULL);
    for (guint i = 0; i < module->declarations->len; i++) {
        if (g_str_has_prefix(module->declarations->pdata[i], head))
            return module->declarations->pdata[i];
    }
    return NULL;
}

// Later ones are parts of one string, which an asm block compares from an offset on.
static struct item *compared_method(const struct ir_module *module,
                                    const struct declarations *declarations,
                                    const struct ir_instruction *block)
{
    const struct ir_asm_line *lines = &module->asm_lines[block->target];
    uint32_t length = ir_operand(module, block, block->operand_count - 1);
    if (block->number != 2 || !g_str_has_prefix(lines[1].text, "meq") || length == IR_NONE ||
        module->instructions[length].op != IR_CONST)
        return NULL;
    const char *offset = strrchr(lines[0].text, 'i');
    struct item *method = NULL;
    for (guint i = 0; offset && !method && i < module->declarations->len; i++)
        method = method_in(declarations, module->declarations->pdata[i],
                           strtoull(offset + 1, NULL, 10), module->instructions[length].number);
    return method;
}

struct item *dispatch_method_at(const struct join *join, const struct declarations *declarations,
                                uint32_t instruction)
{
    const struct ir_module *module = join->module;
    for (uint32_t block = module->instructions[instruction].block, end = instruction;;) {
        for (uint32_t i = end; i-- > module->blocks[block].first;) {
            const struct ir_instruction *it = &module->instructions[i];
            struct item *method = it->op == IR_ASM
                                      ? compared_method(module, declarations, it)
                                      : method_in(declarations, string_of(module, it), 0, 0);
            if (method)
                return method;
        }
        if (join->flow.blocks[block].entry_count == 0)
            return NULL;
        block = join->flow.blocks[block].dominator;
        end = module->blocks[block].end;
    }
}
