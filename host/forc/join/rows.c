// Turns the places of the IR into the model's functions, scopes, rows and tests.
#include "host/forc/join/marks.h"

static struct join_place function_place(const struct join *join, uint32_t root, bool is_end)
{
    const struct sway_function *function = join->copies[root].function;
    struct join_range range = is_end ? (struct join_range){function->end - 1, function->end}
                                     : (struct join_range){function->start, function->body_start};
    return (struct join_place){
        .copy = root, .range = range, .at = is_end ? range.start : function->name_start};
}

// The lines of an asm block have spans of their own.
static void narrow_to_asm_line(const struct join *join, uint32_t line, struct join_place *place)
{
    struct ir_chain chain = join->module->asm_lines[line].chain;
    if (chain.count == 0)
        return;
    const struct ir_span *span = ir_chain_span(join->module, chain, 0);
    const struct join_copy *copy = &join->copies[place->copy];
    if (join->files[span->file] == copy->source && span->start >= copy->function->start &&
        span->end <= copy->function->end && source_fits(copy->source, span->start, span->end)) {
        place->range = (struct join_range){span->start, span->end};
        place->at = span->start;
        place->evidence = JOIN_SPAN;
    }
}

static enum row_kind place_instruction(const struct join *join, uint32_t index,
                                       struct join_place *place_ret)
{
    const struct join_origin *origin = &join->origins[index];
    if (origin->function == IR_NONE) {
        *place_ret = (struct join_place){.copy = IR_NONE};
        return ROW_NO_MAP;
    }
    if (origin->instruction == IR_NONE) {
        *place_ret = function_place(join, join->roots[origin->function], origin->is_epilogue);
        return origin->is_epilogue ? ROW_EPILOGUE : ROW_PROLOGUE;
    }
    *place_ret = join->places[origin->instruction];
    // Backtraces need every frame at the jump. The moves around it keep to what the chain states,
    // as the instructions beside them do.
    if (join->assembly.instructions[index].role != ASM_CALL) {
        uint32_t stated = place_ret->copy;
        for (uint32_t i = 0; i < place_ret->unstated_frames; i++)
            stated = join->copies[stated].parent;
        join_project(join, *place_ret, stated, place_ret);
    }
    if (origin->asm_line != IR_NONE)
        narrow_to_asm_line(join, origin->asm_line, place_ret);
    return place_ret->evidence == JOIN_PARAMETER ? ROW_PROLOGUE : ROW_CODE;
}

static uint32_t find_function(struct model *model, GHashTable *known, const struct join_copy *copy)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(known, copy->function));
    if (number)
        return number - 1;
    const struct sway_function *function = copy->function;
    model->functions[model->function_count++] = (struct model_function){
        .name = arena_strdup(model->arena, function->full_name),
        .declaration =
            source_position(copy->source, function->start, function->start, function->end),
        .last_line = source_line(copy->source, function->end - 1),
    };
    g_hash_table_insert(known, (void *)function, GUINT_TO_POINTER(model->function_count));
    return model->function_count - 1;
}

// Gives a scope to each copy that has instructions in it or below it.
static void add_scopes(struct join *join, const struct join_place *places, struct model *model)
{
    g_autofree bool *is_used = g_new0(bool, join->copy_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < join->assembly.instruction_count; i++) {
        for (uint32_t copy = places[i].copy; copy != IR_NONE && !is_used[copy];
             copy = join->copies[copy].parent) {
            is_used[copy] = true;
            count++;
        }
    }
    model->scopes = ARENA_NEW(model->arena, struct model_scope, count);
    model->functions = ARENA_NEW(model->arena, struct model_function, count);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < join->copy_count; i++) {
        struct join_copy *copy = &join->copies[i];
        if (!is_used[i])
            continue;
        copy->scope = model->scope_count++;
        struct model_scope *scope = &model->scopes[copy->scope];
        *scope = (struct model_scope){.function = find_function(model, functions, copy),
                                      .parent = MODEL_NONE,
                                      .call.file = MODEL_NONE};
        if (copy->parent == IR_NONE) {
            scope->linkage_name =
                arena_strdup(model->arena, join->module->functions[copy->ir_function].name);
            continue;
        }
        const struct join_copy *parent = &join->copies[copy->parent];
        scope->parent = parent->scope;
        scope->call =
            source_position(parent->source, copy->name_start, copy->call.start, copy->call.end);
    }
}

static void add_tests(const struct join *join, struct model *model)
{
    static const enum test_expectation expectations[] = {
        [ITEM_NO_TEST] = TEST_RETURNS,
        [ITEM_TEST] = TEST_RETURNS,
        [ITEM_TEST_REVERTS] = TEST_REVERTS,
        [ITEM_TEST_REVERTS_WITH] = TEST_REVERTS_WITH_CODE,
    };
    model->tests = ARENA_NEW(model->arena, struct model_test, join->module->function_count);
    for (uint32_t i = 0; i < join->module->function_count; i++) {
        const struct join_copy *root = &join->copies[join->roots[i]];
        if (!join->module->functions[i].is_test || !join->code[i])
            continue;
        model->tests[model->test_count++] = (struct model_test){
            .name = model->scopes[root->scope].linkage_name,
            .scope = root->scope,
            .entry = join->code[i]->first * INSTRUCTION_SIZE,
            .expectation = expectations[root->function->item->test],
            .revert_code = root->function->item->revert_code,
        };
    }
}

static void fill_row(const struct join *join, uint32_t index, const struct join_place *place,
                     struct model_row *row)
{
    const struct asm_instruction *instruction = &join->assembly.instructions[index];
    if (instruction->decoded.opcode == OP_CALL || instruction->is_call)
        row->flags = ROW_CALL;
    row->scope = row->statement_scope = row->position.file = MODEL_NONE;
    if (place->copy == IR_NONE)
        return;
    const struct join_copy *copy = &join->copies[place->copy];
    row->scope = copy->scope;
    row->position = source_position(copy->source, place->at, place->range.start, place->range.end);
}

void join_fill_model(struct join *join, struct model *model)
{
    uint32_t count = join->assembly.instruction_count;
    g_autofree struct join_place *places = g_new(struct join_place, count + 1);
    model->rows = ARENA_NEW(model->arena, struct model_row, count);
    model->row_count = count;
    for (uint32_t i = 0; i < count; i++)
        model->rows[i].kind = (uint8_t)place_instruction(join, i, &places[i]);
    add_scopes(join, places, model);
    for (uint32_t i = 0; i < count; i++)
        fill_row(join, i, &places[i], &model->rows[i]);
    marks_set(join, places, model->rows);
    add_tests(join, model);
    model->has_frames = true;
}
