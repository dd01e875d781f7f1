// Any text has an outline, whose parts lie inside their functions.
#include "host/forc/syntax/outline.h"
#include "tests/fuzz/fuzz.h"

static void check_function(const struct sway_function *function)
{
    for (uint32_t i = 0; i < function->statement_count; i++) {
        const struct sway_statement *statement = &function->statements[i];
        g_assert(function->body_start < statement->start && statement->start <= statement->end &&
                 statement->end <= function->end);
    }
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct sway_call *call = &function->calls[i];
        g_assert(function->body_start < call->name_start && call->name_start < call->end &&
                 call->end <= function->end);
        g_assert(i == 0 || call[-1].end <= call->end);
    }
    for (uint32_t i = 1; i < function->branch_count; i++)
        g_assert(function->branches[i - 1].end <= function->branches[i].end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    struct module *module = module_read(arena, sway_tokenize(arena, (const char *)data, size));
    struct sway_outline outline = sway_outline_read(arena, names, "encode_allow_alias", module);
    for (uint32_t i = 0; i < outline.function_count; i++) {
        g_assert(outline.functions[i].end <= size);
        check_function(&outline.functions[i]);
    }
    return 0;
}
