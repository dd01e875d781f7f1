// Turns the places of the IR into the model's functions, scopes, rows and tests.
#include "host/forc/join/marks.h"
#include "host/forc/join/merged.h"
#include "host/model/twins.h"

static struct join_place function_place(const struct join *join, uint32_t root, bool is_end)
{
    const struct sway_function *function = join->copies[root].function;
    struct join_range range = is_end ? (struct join_range){function->end - 1, function->end}
                                     : (struct join_range){function->start, function->body_start};
    return (struct join_place){
        .copy = root, .range = range, .at = is_end ? range.start : function->name_start};
}

static const struct syntax *asm_block_at(const struct sway_function *function, uint32_t at)
{
    const struct syntax *block = function->item->signature->body;
    while (block && block->kind != SYNTAX_ASM)
        block = syntax_child_at(block, at);
    return block;
}

// The spans are another function's, but the block has the same lines, and each is a statement.
static void narrow_in_twin(const struct sway_function *function, uint32_t number,
                           struct join_place *place)
{
    const struct syntax *block = asm_block_at(function, place->at);
    const struct sway_statement *line = block ? sway_statement_after(function, block->start) : NULL;
    if (!line || number >= function->statements + function->statement_count - line ||
        line[number].end > block->end)
        return;
    place->range = (struct join_range){line[number].start, line[number].end};
    place->at = place->range.start;
    place->evidence = JOIN_SPAN;
}

// The lines of an asm block have spans of their own.
static void narrow_to_asm_line(const struct join *join, const struct join_origin *origin,
                               struct join_place *place)
{
    const struct join_copy *copy = &join->copies[place->copy];
    struct ir_chain chain = join->module->asm_lines[origin->asm_line].chain;
    if (copy->is_carried_over)
        narrow_in_twin(copy->function,
                       origin->asm_line - join->module->instructions[origin->instruction].target,
                       place);
    if (chain.count == 0)
        return;
    const struct ir_span *span = ir_chain_span(join->module, chain, 0);
    if (join->files[span->file] == copy->source && span->start >= copy->function->start &&
        span->end <= copy->function->end && source_fits(copy->source, span->start, span->end)) {
        place->range = (struct join_range){span->start, span->end};
        place->at = span->start;
        place->evidence = JOIN_SPAN;
    }
}

// The listing omits the chain of an asm block with no result, so its first line has placed it. But
// its registers are set up where the block opens.
static void widen_to_asm_block(const struct join *join, struct join_place *place)
{
    const struct syntax *block = asm_block_at(join->copies[place->copy].function, place->at);
    if (block) {
        place->range = (struct join_range){block->start, block->end};
        place->at = block->start;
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
        narrow_to_asm_line(join, origin, place_ret);
    else if (join->module->instructions[origin->instruction].op == IR_ASM)
        widen_to_asm_block(join, place_ret);
    return place_ret->evidence == JOIN_PARAMETER ? ROW_PROLOGUE : ROW_CODE;
}

// A call is shown where the compiler puts it: at the callee's name, or up to forc 0.62 at its
// start.
static struct model_position position_of(const struct join *join, struct join_place place)
{
    const struct join_copy *copy = &join->copies[place.copy];
    if (join->conventions->comments == COMMENTS_TERSE &&
        place.range.end > copy->function->body_start) {
        // The range of a call that was found in the source starts at the name.
        const struct syntax *call = item_node_at(copy->function->item, place.at);
        if (call && call->callee && place.evidence == JOIN_CALL)
            place.range.start = MIN(place.range.start, call->start);
        place.at = place.range.start;
    }
    return source_position(copy->source, place.at, place.range.start, place.range.end);
}

static uint32_t find_function(struct model *model, GHashTable *known, const struct join_copy *copy)
{
    const void *key = copy->choice ?: (const void *)copy->function;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
    if (number)
        return number - 1;
    const struct sway_function *function = copy->function;
    model->functions[model->function_count++] = (struct model_function){
        .name = arena_strdup(model->arena, copy->choice ?: function->full_name),
        .declaration =
            source_position(copy->source, function->start, function->start, function->end),
        .last_line = source_line(copy->source, function->end - 1),
    };
    g_hash_table_insert(known, (void *)key, GUINT_TO_POINTER(model->function_count));
    return model->function_count - 1;
}

// Gives a scope to each copy that has instructions in it or below it.
static void add_scopes(struct join *join, const struct join_place *places, struct model *model)
{
    g_autofree bool *is_used = g_new0(bool, join->copy_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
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
            position_of(join, (struct join_place){copy->parent, copy->call, copy->name_start,
                                                  .evidence = JOIN_CALL});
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
    row->position = position_of(join, *place);
}

// The twins of the function that starts at an instruction.
static struct join_twin *twins_from(const struct join *join, uint32_t index)
{
    uint32_t function = join->origins[index].function;
    return function != IR_NONE && join->code[function]->first == index ? join->twins[function]
                                                                       : NULL;
}

// Their scopes are those of the join until the model has its own.
static void lay_out_twins(struct join *join, struct model *model)
{
    GArray *twins = arena_array(model->arena, sizeof(struct model_twin));
    for (uint32_t i = 0; i < model->row_count; i++) {
        for (struct join_twin *twin = twins_from(join, i); twin; twin = twin->next) {
            uint32_t end = join->code[twin->function]->end;
            twin->first_row = model_all_rows(model);
            struct model_twin added = {twin->root, i * INSTRUCTION_SIZE, end * INSTRUCTION_SIZE,
                                       twin->first_row};
            g_array_append_val(twins, added);
            model->twin_row_count += end - i;
        }
    }
    model->twins = (struct model_twin *)twins->data;
    model->twin_count = twins->len;
}

// Places the instructions from `first` to `end` as the rows from `row` on.
static void place_rows(const struct join *join, uint32_t first, uint32_t end, uint32_t row,
                       struct join_place *places, struct model *model)
{
    for (uint32_t i = first; i < end; i++, row++) {
        model->rows[row].kind = (uint8_t)place_instruction(join, i, &places[row]);
        uint32_t source = join->origins[i].instruction;
        const struct ir_instruction *call =
            source == IR_NONE ? NULL : &join->module->instructions[source];
        places[row].callee = call && call->op == IR_CALL && join->twins[call->target]
                                 ? join_callee(join, source)
                                 : IR_NONE;
    }
}

static void link_twins(const struct join *join, const struct join_place *places,
                       struct model *model)
{
    for (uint32_t i = 0; i < model->twin_count; i++)
        model->twins[i].scope = join->copies[model->twins[i].scope].scope;
    GArray *calls = arena_array(model->arena, sizeof(struct model_twin_call));
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        uint32_t callee =
            places[i].callee == IR_NONE ? MODEL_NONE : join->copies[places[i].callee].scope;
        if (model->rows[i].flags & ROW_CALL && callee != MODEL_NONE)
            g_array_append_vals(calls, &(struct model_twin_call){i, callee}, 1);
    }
    model->twin_calls = (struct model_twin_call *)calls->data;
    model->twin_call_count = calls->len;
}

void join_fill_model(struct join *join, struct model *model)
{
    model->row_count = join->assembly.instruction_count;
    lay_out_twins(join, model);
    uint32_t count = model_all_rows(model);
    g_autofree struct join_place *places = g_new0(struct join_place, count + 1);
    model->rows = ARENA_NEW(model->arena, struct model_row, count);
    place_rows(join, 0, model->row_count, 0, places, model);
    for (uint32_t i = 0; i < model->row_count; i++) {
        for (struct join_twin *twin = twins_from(join, i); twin; twin = twin->next) {
            merged_swap_twin(join, twin);
            place_rows(join, i, join->code[twin->function]->end, twin->first_row, places, model);
            merged_swap_twin(join, twin);
        }
    }
    add_scopes(join, places, model);
    for (uint32_t i = 0; i < count; i++)
        fill_row(join, model_row_address(model, i) / INSTRUCTION_SIZE, &places[i], &model->rows[i]);
    link_twins(join, places, model);
    marks_set(join, places, model->rows);
    add_tests(join, model);
    model->has_frames = true;
}
