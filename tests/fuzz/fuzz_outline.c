// Any text has an outline, whose parts lie inside their functions.
#include "host/forc/source/outline.h"
#include "tests/fuzz/fuzz.h"

static void check_function(const struct sway_outline *outline, const struct sway_function *function)
{
    for (uint32_t i = 0; i < function->statement_count; i++) {
        const struct sway_statement *statement =
            &outline->statements[function->first_statement + i];
        g_assert(function->body_start < statement->start && statement->start <= statement->end &&
                 statement->end <= function->end);
    }
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct sway_call *call = &outline->calls[function->first_call + i];
        g_assert(function->body_start < call->name_start && call->name_start < call->end &&
                 call->end <= function->end);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GStringChunk) names = g_string_chunk_new(256);
    struct sway_tokens tokens = sway_tokenize(arena, (const char *)data, size);
    struct sway_outline outline = sway_outline_read(arena, names, &tokens);
    for (uint32_t i = 0; i < outline.function_count; i++) {
        g_assert(outline.functions[i].end <= size);
        check_function(&outline, &outline.functions[i]);
    }
    return 0;
}
