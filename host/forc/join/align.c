#include "host/forc/join/match.h"

static const struct join_origin NO_ORIGIN = {IR_NONE, IR_NONE, IR_NONE, false, false};

// Instructions with no origin of their own take a neighbour's.
static void attach_helpers(struct join *join, uint32_t function)
{
    const struct asm_function *code = join->code[function];
    const struct asm_instruction *instructions = join->assembly.instructions;
    struct join_origin *origins = join->origins;
    for (uint32_t i = code->end - 1; i-- > code->first;) {
        if (instructions[i].role == ASM_LEADS) {
            origins[i] = origins[i + 1];
            origins[i].is_helper = true;
        }
    }
    for (uint32_t i = code->first + 1; i < code->end; i++) {
        enum asm_role role = instructions[i].role;
        if (origins[i].instruction == IR_NONE && role != ASM_PROLOGUE && role != ASM_EPILOGUE &&
            role != ASM_LEADS) {
            origins[i] = origins[i - 1];
            origins[i].is_helper = true;
        }
    }
}

// A few unexplained instructions take their neighbours' place. Many mean that the compiler works in
// ways that are not known here, and then no position can be trusted.
static bool is_understood(uint32_t unexplained, uint32_t total)
{
    return unexplained <= 4 + total / 20;
}

// The two arrays are only its room to work in.
static bool align_function(struct join *join, uint32_t function, GArray *observations,
                           GArray *expectations, GError **error)
{
    const struct asm_function *code = join->code[function];
    evidence_observe(join, code, g_array_set_size(observations, 0));
    evidence_expect(join, function, g_array_set_size(expectations, 0));
    for (guint i = 0; join->map.is_absent && i < expectations->len; i++)
        g_array_index(expectations, struct expectation, i).evidence.span = (struct map_span){0};
    g_autofree uint32_t *matches = g_new(uint32_t, observations->len + 1);
    uint32_t unexplained = match_evidence(observations, expectations, matches);
    if (!is_understood(unexplained, observations->len))
        return error_fail(error, "%u of the %u instructions of %s do not follow from its IR",
                          unexplained, observations->len, code->name);

    for (uint32_t i = code->first; i < code->end; i++) {
        join->origins[i].function = function;
        join->origins[i].is_epilogue = join->assembly.instructions[i].role == ASM_EPILOGUE;
    }
    for (uint32_t i = 0; i < observations->len; i++) {
        const struct observation *seen = &g_array_index(observations, struct observation, i);
        if (matches[i] == IR_NONE) {
            g_debug("no IR explains %#x in %s", seen->index * INSTRUCTION_SIZE, code->name);
            continue;
        }
        const struct expectation *expected =
            &g_array_index(expectations, struct expectation, matches[i]);
        join->origins[seen->index] = expected->origin;
        const struct map_span *span = &expected->evidence.span;
        if (span->source) {
            join->mapped_count++;
            join->mismapped_count += !map_span_equal(span, &seen->evidence.span);
        }
    }
    attach_helpers(join, function);
    return true;
}

// Tests in different modules may share a name. They are emitted in the order of the IR.
static bool pair_functions(struct join *join, GError **error)
{
    const struct ir_module *module = join->module;
    g_autoptr(GHashTable) first_named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint32_t *next_named = g_new(uint32_t, module->function_count + 1);
    for (uint32_t i = module->function_count; i-- > 0;) {
        next_named[i] =
            GPOINTER_TO_UINT(g_hash_table_lookup(first_named, module->functions[i].name));
        g_hash_table_insert(first_named, (void *)module->functions[i].name,
                            GUINT_TO_POINTER(i + 1));
    }
    for (uint32_t i = 0; i < join->assembly.function_count; i++) {
        const struct asm_function *code = &join->assembly.functions[i];
        uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(first_named, code->name));
        if (number == 0)
            return error_fail(error, "the assembly has a function %s that the IR lacks",
                              code->name);
        join->code[number - 1] = code;
        g_hash_table_insert(first_named, (void *)code->name,
                            GUINT_TO_POINTER(next_named[number - 1]));
    }
    return true;
}

bool join_align(struct join *join, GError **error)
{
    const struct ir_module *module = join->module;
    join->origins = ARENA_NEW(join->arena, struct join_origin, join->assembly.instruction_count);
    join->code = ARENA_NEW(join->arena, const struct asm_function *, module->function_count);
    for (uint32_t i = 0; i < join->assembly.instruction_count; i++)
        join->origins[i] = NO_ORIGIN;
    if (!pair_functions(join, error))
        return false;

    join->flow = flow_predict(join->arena, module, join->conventions->back_end);
    g_autoptr(GArray) observations = g_array_new(false, false, sizeof(struct observation));
    g_autoptr(GArray) expectations = g_array_new(false, false, sizeof(struct expectation));
    for (uint32_t i = 0; i < module->function_count; i++)
        if (join->code[i] && !align_function(join, i, observations, expectations, error))
            return false;
    return true;
}
