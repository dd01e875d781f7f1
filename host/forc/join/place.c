// Places the instructions of each function in rounds, from the surest evidence to the weakest.
#include <string.h>

#include "host/forc/join/merged.h"
#include "host/forc/join/placer.h"

static bool find_homes(struct placer *placer, GError **error)
{
    for (uint32_t i = 0; i < placer->module->span_count; i++) {
        const struct ir_span *span = &placer->module->spans[i];
        const struct source *source = placer->join->files[span->file];
        bool is_generated = !source || source->file.origin == ORIGIN_GENERATED;
        bool fits = source && source_fits(source, span->start, span->end);
        if (!fits && !is_generated)
            return source_changed(source, error);
        const struct sway_function *function =
            fits ? sway_function_at(&source->outline, span->start) : NULL;
        // A contract call has the span of its method's name, which may stand before a body.
        bool is_name = function && !is_generated && span->start == function->name_start &&
                       span->end <= function->body_start;
        if (function && !is_name && span->end <= function->end && span->start < span->end)
            placer->homes[i].definition = (struct definition){source, function};
        else
            placer->homes[i].is_unlisted = is_generated;
        if (function)
            g_hash_table_add(placer->join->traced, function->item);
    }
    return true;
}

// The compiler numbers all but entry points: `push_5`.
static const char *source_name(const struct placer *placer, const struct ir_function *function)
{
    g_autofree char *name = g_strdup(function->name);
    char *suffix = strrchr(name, '_');
    if (!function->is_entry && suffix && suffix != name &&
        !suffix[1 + strspn(suffix + 1, G_CSET_DIGITS)])
        *suffix = '\0';
    return g_string_chunk_insert_const(placer->join->sources->names, name);
}

static bool add_root(struct placer *placer, uint32_t index, GError **error)
{
    const struct ir_module *module = placer->module;
    const struct ir_function *function = &module->functions[index];
    const char *name = source_name(placer, function);
    struct definition definition = {0};
    if (function->chain.count > 0) {
        const struct ir_span *span = ir_chain_span(module, function->chain, 0);
        definition = placer->homes[span - module->spans].definition;
        bool is_generated =
            definition.function && definition.source->file.origin == ORIGIN_GENERATED;
        if (definition.function && !is_generated &&
            !strstr(function->name, definition.function->name))
            return source_changed(definition.source, error);
        if (is_generated &&
            (definition.function->name != name || definition.function->end != span->end))
            definition.function = NULL;
    }
    if (!definition.function)
        definition = placer_placeholder(placer, name);
    placer->join->roots[index] = placer_add_root(placer, index, definition);
    return true;
}

// Moves `before` on to a place. A place with no range tells only its copy, so a more exact `before`
// in that copy is kept. So is one in an inferred copy below it, whose instructions have just such
// places.
static void pass_place(const struct placer *placer, struct join_place *before,
                       struct join_place place)
{
    if (placer_goes_back(placer, *before, place))
        return;
    if (place.callee != IR_NONE)
        place = place_at(place.callee, (struct join_range){0}, 0, JOIN_COPY_ONLY);
    if (place_has_range(&place) || !placer_holds(placer, place.copy, before->copy)) {
        *before = place;
        return;
    }
    uint32_t kept = before->copy;
    while (kept != place.copy && !placer_copy(placer, kept)->is_inferred)
        kept = placer_copy(placer, kept)->parent;
    join_project(placer->join, *before, kept, before);
}

// The first landmark after `index`. `*next` remembers the search.
static struct join_place place_after(const struct placer *placer, uint32_t index, uint32_t end,
                                     uint32_t *next)
{
    for (*next = MAX(*next, index + 1); *next < end; ++*next)
        if (placer_is_landmark(placer, *next))
            return placer_landmark(placer, *next);
    return PLACE_NONE;
}

// Blocks are listed in the order of the source, except that one may have been merged with code that
// lies further on. So a block with one way in goes on from that block, and any other from the last.
static struct join_place place_at_entry(const struct placer *placer, uint32_t block,
                                        struct join_place last)
{
    const struct flow_block *facts = &placer->join->flow.blocks[block];
    return facts->entry_count == 1 && facts->dominator < block
               ? placer->block_ends[facts->dominator]
               : last;
}

static void infer_instruction(struct placer *placer, uint32_t index, struct surroundings around)
{
    const struct ir_instruction *instruction = around.call;
    struct join_place *place = &placer->join->places[index];
    if (placer_goes_back(placer, around.before, around.after))
        around.after = PLACE_NONE;
    if (place->copy == IR_NONE && chain_of(placer->module, instruction).count > 0)
        chain_place(placer, index, &around);
    if (place_has_range(place))
        return;
    if (instruction->op == IR_STORE || instruction->op == IR_MEMORY_COPY)
        statement_find(placer, index, &around);
    if (instruction->op != IR_CALL)
        return;
    uint32_t stated = place->copy;
    around.within = stated == IR_NONE ? around.within : stated;
    *place = lost_call_find(placer, &around, placer_called(placer, instruction));
    if (stated != IR_NONE)
        place->unstated_frames =
            placer_copy(placer, place->copy)->depth - placer_copy(placer, stated)->depth;
}

// Before forc 0.63 a callee's instruction with no span has only that of its call. In generated code
// with no text this looks like a place in the caller, though the callee has not returned.
static bool may_be_in_callee(const struct placer *placer, struct ir_chain chain,
                             struct ir_chain previous)
{
    if (chain.count != 1 || previous.count < 2)
        return false;
    const struct ir_span *span = ir_chain_span(placer->module, chain, 0);
    return span == ir_chain_span(placer->module, previous, 0) && !placer->join->files[span->file];
}

// A field's address in a function that was inlined late has only the field's declaration for a
// chain. Amid the code of an inlined copy, that does not mean that the copy has ended.
static bool only_names_field(const struct placer *placer, uint32_t index,
                             const struct surroundings *around)
{
    const struct join_place *place = &placer->join->places[index];
    return placer->declarations[index] && place->copy == around->within &&
           !place_has_range(place) && around->after.copy != IR_NONE &&
           placer_holds(placer, place->copy, around->before.copy) &&
           placer_common_copy(placer, around->before.copy, around->after.copy) != place->copy;
}

// Goes through the function in the order of its source, and finds the calls that chains lack.
static void infer_calls(struct placer *placer, uint32_t function_index)
{
    const struct ir_module *module = placer->module;
    const struct ir_function *function = &module->functions[function_index];
    uint32_t root = placer->join->roots[function_index], next = 0;
    struct join_place before = place_at(root, (struct join_range){0}, 0, JOIN_COPY_ONLY);
    struct ir_chain previous = {0};
    for (uint32_t block = function->first_block;
         block < function->first_block + function->block_count; block++) {
        before = place_at_entry(placer, block, before);
        for (uint32_t i = module->blocks[block].first; i < module->blocks[block].end; i++) {
            struct join_place after = place_after(placer, i, function->end, &next);
            struct surroundings around = {before, after, next < module->blocks[block].end, root,
                                          &module->instructions[i]};
            infer_instruction(placer, i, around);
            struct ir_chain chain = chain_of(module, around.call);
            if (may_be_in_callee(placer, chain, previous))
                continue;
            previous = chain.count ? chain : previous;
            if (placer->join->places[i].copy != IR_NONE && !only_names_field(placer, i, &around))
                pass_place(placer, &before, placer->join->places[i]);
        }
        placer->block_ends[block] = before;
    }
}

// Evaluating an earlier statement's expression again takes a few instructions and no branch.
static struct join_place find_revisits(const struct placer *placer, const struct ir_block *block,
                                       struct join_place before)
{
    enum { LONGEST = 8 };
    for (uint32_t i = block->first, run = 0; i < block->end; i++) {
        enum ir_op op = placer->module->instructions[i].op;
        struct join_place *place = &placer->join->places[i];
        if (op == IR_CONST || op == IR_ARGUMENT)
            continue;
        bool only_reads = op == IR_GET_GLOBAL || op == IR_GET_CONFIG || op == IR_GET_LOCAL ||
                          op == IR_GET_ELEMENT || op == IR_LOAD || op == IR_MEMORY_COPY;
        place->is_revisit = only_reads && run < LONGEST && placer_goes_back(placer, before, *place);
        run = place->is_revisit ? run + 1 : 0;
        before = place->is_revisit ? before : *place;
    }
    return before;
}

static void place_function(struct placer *placer, uint32_t index)
{
    const struct ir_function *function = &placer->module->functions[index];
    g_autoptr(arena) findings = arena_create();
    placer_begin(placer, findings);
    chain_survey(placer, index);
    for (uint32_t i = function->first; i < function->end; i++)
        if (chain_of(placer->module, &placer->module->instructions[i]).count > 0)
            chain_place(placer, i, NULL);
    infer_calls(placer, index);
    loops_place(placer, index);
    gaps_fill(placer, index);
    for (uint32_t block = function->first_block;
         block < function->first_block + function->block_count; block++)
        placer->block_ends[block] = find_revisits(placer, &placer->module->blocks[block],
                                                  place_at_entry(placer, block, PLACE_NONE));
}

bool join_place(struct join *join, GError **error)
{
    const struct ir_module *module = join->module;
    join->is_optimized = merged_is_optimized(module);
    join->traced = arena_table(join->arena, NULL, NULL);
    join->twins = ARENA_NEW(join->arena, struct join_twin *, module->function_count);
    join->roots = ARENA_NEW(join->arena, uint32_t, module->function_count);
    join->places = ARENA_NEW(join->arena, struct join_place, module->instruction_count);
    for (uint32_t i = 0; i < module->instruction_count; i++)
        join->places[i] = PLACE_NONE;

    struct placer placer;
    placer_init(&placer, join);
    if (!find_homes(&placer, error))
        return false;
    for (uint32_t i = 0; i < module->function_count; i++)
        if (!add_root(&placer, i, error))
            return false;
    for (uint32_t i = 0; i < module->function_count && !placer.is_too_deep; i++)
        place_function(&placer, i);
    if (placer.is_too_deep)
        return error_fail(error, "inlined calls nest deeper than the limit of %d",
                          MODEL_DEPTH_LIMIT);
    join->loops = (struct join_loop *)placer.loops->data;
    join->loop_count = placer.loops->len;
    return true;
}
