#include <stdio.h>

#include "common/cli.h"
#include "common/terminal.h"
#include "host/model/tree.h"
#include "host/object/index.h"
#include "host/object/object.h"

static void print_summary(const struct model *model)
{
    const struct model_tree *tree = model_tree(model);
    uint32_t compiled = 0;
    for (uint32_t it = tree->first_root; it != MODEL_NONE; it = tree->nodes[it].next_sibling)
        compiled++;
    terminal_print(
        stdout, "%s: ok (instructions: %u, functions: %u, inlined copies: %u, files: %u)\n",
        model->path, model->row_count, compiled, tree->order_count - compiled, model->file_count);
    struct index_view index;
    if (fueldbg_index_find(index_bytes_of(model->object), &index) == FUELDBG_LOOKUP_NO_INDEX)
        terminal_print(stderr,
                       "fueldbg: %s has no index or checksum, so only its DWARF was checked\n",
                       model->path);
}

static int run(const struct cli_args *args, GError **error)
{
    for (size_t i = 0; i < args->operand_count; i++) {
        g_autoptr(model) model = object_load_lines(args->operands[i], error);
        if (!model || !object_verify(model, error))
            return 1;
        print_summary(model);
    }
    return 0;
}

const struct cli_command cmd_verify = {
    .name = "verify",
    .summary = "Check that a debug object is sound",
    .operands = "OBJECT...",
    .description =
        "Checks that each address starts an instruction, each offset lies in its file on\n"
        "a character boundary, ranges nest, each inlined copy has its parent, the index\n"
        "agrees with the DWARF as libdwarf reads it, and no byte has changed since the\n"
        "object was written. It stops at the first fault.",
    .example = "fueldbg verify orders.debug",
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .run = run,
};
