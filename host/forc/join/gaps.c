// Places instructions that have no span of their own. A statement that seems to end late misleads
// nobody, but one that seems to start early shows its variables before they are set. So what is in
// doubt goes with what came before, and always to a place that has run whenever it runs.
#include "host/forc/join/placer.h"

struct filler {
    struct placer *placer;
    const struct ir_module *module;
    struct join_place *places;
    const struct ir_function *function;
    uint32_t root;
};

static const struct flow_block *facts_of(const struct filler *filler, uint32_t block)
{
    return &filler->placer->join->flow.blocks[block];
}

// Gives `place` the range of `model`, as its own copy sees it if it has one.
static bool adopt(const struct filler *filler, struct join_place *place, struct join_place model)
{
    if (model.copy == IR_NONE || !place_has_range(&model) || model.evidence == JOIN_PARAMETER)
        return false;
    if (place->copy == IR_NONE) {
        *place = place_at(model.copy, model.range, model.at, JOIN_INFERRED);
        return true;
    }
    if (!join_project(filler->placer->join, model, place->copy, &model))
        return false;
    place->range = model.range;
    place->at = model.at;
    return true;
}

// A branch with no span in it, such as `None` or `return 0;`, is found from the test that leads to
// it.
static struct join_place branch_place(const struct filler *filler, uint32_t block)
{
    uint32_t from = facts_of(filler, block)->dominator;
    const struct ir_instruction *branch = ir_terminator(filler->module, from);
    struct join_place test = filler->places[filler->module->blocks[from].end - 1];
    if (branch->op != IR_CONDITIONAL_BRANCH || test.evidence != JOIN_SPAN ||
        facts_of(filler, block)->entry_count != 1)
        return test;
    const struct sway_statement *chosen =
        sway_statement_chosen(placer_copy(filler->placer, test.copy)->function, test.range.start,
                              test.range.end, branch->target == block);
    return chosen ? place_at(test.copy, statement_range(chosen), chosen->start, JOIN_INFERRED)
                  : test;
}

// The temporaries that are made just before a call hold its arguments and its result.
static void place_arguments(const struct filler *filler, uint32_t index)
{
    const struct ir_module *module = filler->module;
    const struct ir_instruction *call = &module->instructions[index];
    uint32_t first = index;
    while (first > module->blocks[call->block].first && filler->places[first - 1].copy == IR_NONE)
        first--;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        uint32_t value = ir_operand(module, call, i);
        if (value >= first && value < index && module->instructions[value].op == IR_GET_LOCAL &&
            g_str_has_prefix(module->locals[module->instructions[value].target].name, "__"))
            adopt(filler, &filler->places[value], filler->places[index]);
    }
}

// A log has no span, and follows the encoder that the compiler called for it.
static struct join_place outside_encoder(const struct filler *filler, struct join_place place)
{
    for (uint32_t copy = place.copy; copy != IR_NONE;) {
        const struct join_copy *inner = placer_copy(filler->placer, copy);
        copy = inner->parent;
        if (copy != IR_NONE &&
            g_str_equal(inner->function->name,
                        conventions_log_encoder(filler->placer->join->conventions))) {
            join_project(filler->placer->join, place, copy, &place);
            break;
        }
    }
    return place;
}

// The pointer that an instruction reads, offsets or writes through, if it was just made.
static uint32_t subject_of(const struct filler *filler, uint32_t index)
{
    enum { NEAR = 4 };
    const struct ir_instruction *instruction = &filler->module->instructions[index];
    if (instruction->op != IR_LOAD && instruction->op != IR_GET_ELEMENT &&
        instruction->op != IR_STORE && instruction->op != IR_MEMORY_COPY)
        return IR_NONE;
    uint32_t pointer = ir_operand(filler->module, instruction, instruction->op == IR_STORE);
    bool is_near = pointer < index && index - pointer <= NEAR &&
                   filler->module->instructions[pointer].block == instruction->block;
    return is_near ? pointer : IR_NONE;
}

static bool follow_subject(const struct filler *filler, uint32_t index)
{
    uint32_t subject = subject_of(filler, index);
    if (subject == IR_NONE)
        return false;
    struct join_place *place = &filler->places[index];
    if (filler->places[subject].evidence == JOIN_PASS && place->copy == IR_NONE &&
        filler->module->instructions[index].op == IR_MEMORY_COPY) {
        *place = filler->places[subject];
        return true;
    }
    return adopt(filler, place, filler->places[subject]);
}

static bool writes_variable(const struct ir_module *module,
                            const struct ir_instruction *instruction)
{
    if (instruction->op != IR_STORE && instruction->op != IR_MEMORY_COPY)
        return false;
    const char *local = statement_written_local(module, instruction);
    return !local || !g_str_has_prefix(local, "__");
}

// Building an enum, or naming a field or a constant, starts the expression that follows, unless a
// variable is written on the way there.
static bool looks_ahead(const struct filler *filler, uint32_t index)
{
    enum { FARTHEST = 32 };
    const struct ir_instruction *instructions = filler->module->instructions;
    if (!filler->placer->declarations[index] && instructions[index].op != IR_GET_GLOBAL)
        return false;
    uint32_t end = MIN(index + FARTHEST, filler->module->blocks[instructions[index].block].end);
    for (uint32_t i = index; i < end && !placer_is_landmark(filler->placer, i); i++)
        if (writes_variable(filler->module, &instructions[i]))
            return false;
    return true;
}

static bool feeds_landmark(const struct filler *filler, uint32_t index)
{
    const struct ir_instruction *instructions = filler->module->instructions;
    uint32_t user = index + 1, end = filler->module->blocks[instructions[index].block].end;
    while (user < end && instructions[user].op == IR_CONST)
        user++;
    return user < end && placer_is_landmark(filler->placer, user) &&
           (ir_operand(filler->module, &instructions[user], 0) == index ||
            ir_operand(filler->module, &instructions[user], 1) == index);
}

// A block that a test leads to, or that heads a loop, starts something new. Any other goes on with
// what came before, as where the branches of an inlined call meet again.
static bool starts_anew(const struct filler *filler, uint32_t block)
{
    const struct flow_block *facts = facts_of(filler, block);
    return facts->entry_count == 0 || facts->heads_loop ||
           (facts->entry_count == 1 &&
            ir_terminator(filler->module, facts->dominator)->op == IR_CONDITIONAL_BRANCH);
}

// `before` and `after` are the nearest places in the block, and `entry` is what led to it.
static void fill_instruction(const struct filler *filler, uint32_t index, struct join_place before,
                             struct join_place after, struct join_place entry)
{
    enum ir_op op = filler->module->instructions[index].op;
    struct join_place *place = &filler->places[index];
    if (op == IR_RETURN && place->copy == IR_NONE)
        place->copy = filler->root;
    // A load whose result the next landmark uses belongs to that landmark's statement, in the
    // innermost frame that they share.
    if (op == IR_LOAD && place->copy == IR_NONE && before.copy != IR_NONE &&
        after.copy != IR_NONE && feeds_landmark(filler, index)) {
        place->copy = placer_common_copy(filler->placer, before.copy, after.copy);
        adopt(filler, place, after);
    }
    if (before.copy == IR_NONE &&
        writes_variable(filler->module, &filler->module->instructions[index]))
        before = entry;
    if (op == IR_LOG)
        before = outside_encoder(filler, before);
    bool is_placed = place_has_range(place) || follow_subject(filler, index) ||
                     (looks_ahead(filler, index) && adopt(filler, place, after)) ||
                     adopt(filler, place, before) || adopt(filler, place, after) ||
                     adopt(filler, place, entry);
    if (!is_placed)
        adopt(filler, place,
              placer_opening(filler->placer, place->copy == IR_NONE ? filler->root : place->copy));
}

static void fill_block(const struct filler *filler, uint32_t block)
{
    const struct ir_instruction *instructions = filler->module->instructions;
    struct join_place *places = filler->places;
    uint32_t first = filler->module->blocks[block].first, end = filler->module->blocks[block].end;
    for (uint32_t i = first; i < end; i++)
        if (instructions[i].op == IR_CALL)
            place_arguments(filler, i);

    struct join_place entry =
        facts_of(filler, block)->entry_count ? branch_place(filler, block) : PLACE_NONE;
    struct join_place before = starts_anew(filler, block) ? PLACE_NONE : entry;
    for (uint32_t i = first, next = first; i < end; i++) {
        while (next < end && (next <= i || !placer_is_landmark(filler->placer, next)))
            next++;
        fill_instruction(filler, i, before,
                         next < end ? placer_landmark(filler->placer, next) : PLACE_NONE, entry);
        if (placer_goes_back(filler->placer, before, places[i]))
            before = PLACE_NONE;
        else if (instructions[i].op != IR_CONST && instructions[i].op != IR_ARGUMENT &&
                 places[i].evidence != JOIN_PARAMETER)
            before = places[i];
    }
}

// The copies of parameters come first in a function.
static void place_parameters(const struct filler *filler)
{
    const struct sway_function *function = placer_copy(filler->placer, filler->root)->function;
    struct join_place header =
        place_at(filler->root, (struct join_range){function->start, function->body_start},
                 function->name_start, JOIN_PARAMETER);
    const struct ir_block *entry = &filler->module->blocks[filler->function->first_block];
    uint32_t end = entry->first + entry->argument_count;
    for (uint32_t i = end; i < entry->end && filler->places[i].copy == IR_NONE; i++)
        if (chain_stores_parameter(filler->module, &filler->module->instructions[i]))
            end = i + 1;
    for (uint32_t i = entry->first; i < end; i++)
        filler->places[i] = header;
}

void gaps_fill(struct placer *placer, uint32_t function_index)
{
    const struct ir_function *function = &placer->module->functions[function_index];
    const struct flow *flow = &placer->join->flow;
    struct filler filler = {placer, placer->module, placer->join->places, function,
                            placer->join->roots[function_index]};
    const uint32_t *order = &flow->order[function->first_block];
    place_parameters(&filler);
    for (uint32_t i = 0; i < flow->order_count[function_index]; i++)
        fill_block(&filler, order[i]);
    for (uint32_t i = 0; i < function->block_count; i++)
        if (!flow->blocks[function->first_block + i].rank)
            fill_block(&filler, function->first_block + i);
}
