// Reads chains of spans as frames. A chain says where each call is written, but not what it calls:
// that is the function around the next span, in this chain or in another through the same call.
#include <string.h>

#include "host/forc/join/route.h"

// A call that chains record, with the calls that lead to it.
struct chain_site {
    const struct ir_span *call, *name;
    const char *callee;       // as the source spells it; NULL if it does not
    struct definition named;  // a function of that name that a following span lies in
    struct definition latest; // any function that one lies in: the first, then the last one met
    struct definition followed_by; // what is called, with no chain, right after the chains end here
    bool leads_to_unlisted;

    // Neighbouring instructions mostly have the same calls in their chains, so these save a search.
    struct chain_site *last_inner;
    const struct ir_span *last_call, *last_name; // by which this site was last found
    struct {
        const struct sway_function *function;
        uint32_t caller, copy;
    } last_entry;
};

struct walk {
    struct placer *placer;
    const struct ir_instruction *instruction;
    const struct surroundings *around;
    struct join_place place; // with a range if the last span was a position in that copy
    struct chain_site *open; // the last call, if no span in the callee has followed yet
    const struct ir_span *declaration;
};

enum walk_decision { STEP_ON, STEP_STOP, STEP_LATER };

static const struct span_home *home_of(const struct placer *placer, const struct ir_span *span)
{
    return &placer->homes[span - placer->module->spans];
}

// The name that follows the span at `index`, if that span is a call.
static const struct ir_span *callee_span(const struct placer *placer, struct ir_chain chain,
                                         uint32_t index)
{
    const struct ir_span *next =
        index + 1 < chain.count ? ir_chain_span(placer->module, chain, index + 1) : NULL;
    return next && next->kind == IR_SPAN_CALLEE ? next : NULL;
}

struct ir_chain chain_of(const struct ir_module *module, const struct ir_instruction *instruction)
{
    if (instruction->op == IR_CONST || instruction->op == IR_ARGUMENT)
        return (struct ir_chain){0};
    bool has_only_lines =
        instruction->op == IR_ASM && instruction->chain.count == 0 && instruction->number > 0;
    return has_only_lines ? module->asm_lines[instruction->target].chain : instruction->chain;
}

static struct chain_site *look_up_site(struct placer *placer, const struct chain_site *outer,
                                       const struct ir_span *call, const struct ir_span *name)
{
    struct key key = {
        {(uintptr_t)outer, call->file, (uint64_t)call->start << 32 | call->end, name->start}};
    struct chain_site *site = g_hash_table_lookup(placer->sites, &key);
    if (site)
        return site;
    site = ARENA_NEW(placer->findings, struct chain_site, 1);
    site->call = call;
    // A name that the compiler made up may lie anywhere.
    bool is_inside = name->file == call->file && home_of(placer, name)->definition.function ==
                                                     home_of(placer, call)->definition.function;
    site->name = is_inside ? name : call;
    const struct sway_function *caller = home_of(placer, call)->definition.function;
    if (caller && is_inside)
        site->callee = sway_called_name(caller, name->end);
    placer_insert(placer->findings, placer->sites, key, site);
    return site;
}

static struct chain_site *find_site(struct placer *placer, struct chain_site *outer,
                                    const struct ir_span *call, const struct ir_span *name)
{
    struct chain_site **last = outer ? &outer->last_inner : &placer->last_site;
    if (!*last || (*last)->last_call != call || (*last)->last_name != name) {
        *last = look_up_site(placer, outer, call, name);
        (*last)->last_call = call;
        (*last)->last_name = name;
    }
    return *last;
}

// Returns the call that the chain ends in, with at most a declaration after it.
static struct chain_site *survey_chain(struct placer *placer, struct ir_chain chain)
{
    struct chain_site *outer = NULL, *open = NULL;
    for (uint32_t i = 0; i < chain.count; i++) {
        const struct ir_span *span = ir_chain_span(placer->module, chain, i);
        if (span->kind != IR_SPAN)
            continue;
        const struct span_home *home = home_of(placer, span);
        const struct sway_function *function = home->definition.function;
        if (open) {
            open->leads_to_unlisted |= home->is_unlisted;
            if (function && function->name == open->callee)
                open->named = home->definition;
            if (function && !open->latest.function &&
                function != home_of(placer, open->call)->definition.function)
                open->latest = home->definition;
        }
        if (!function && !home->is_unlisted)
            break;
        const struct ir_span *name = callee_span(placer, chain, i);
        open = name ? find_site(placer, outer, span, name) : NULL;
        outer = open ? open : outer;
    }
    return open;
}

void chain_survey(struct placer *placer, uint32_t function)
{
    const struct ir_module *module = placer->module;
    struct chain_site *last = NULL;
    for (uint32_t i = module->functions[function].first; i < module->functions[function].end; i++) {
        const struct ir_instruction *instruction = &module->instructions[i];
        struct ir_chain chain = chain_of(module, instruction);
        if (chain.count > 0)
            last = survey_chain(placer, chain);
        else if (instruction->op == IR_CALL && last && !last->followed_by.function)
            last->followed_by = placer_called(placer, instruction);
    }
}

static bool is_generated(struct definition definition)
{
    return definition.source && definition.source->file.origin == ORIGIN_GENERATED;
}

// The place of a span in the walk's copy. A placeholder has only one. Generated code that no call
// leads to has neither a name nor a text to show, so it stays at the place where it was reached.
static struct join_place place_of(const struct walk *walk, const struct ir_span *span, uint32_t at,
                                  enum join_evidence evidence)
{
    uint32_t copy = walk->place.copy;
    const struct sway_function *function = placer_copy(walk->placer, copy)->function;
    if (home_of(walk->placer, span)->definition.function == function)
        return place_at(copy, (struct join_range){span->start, span->end}, at, evidence);
    struct join_place place;
    if (!walk->around || placer_is_placeholder(walk->placer, function) ||
        !join_project(walk->placer->join, walk->around->before, copy, &place) ||
        !place_has_range(&place))
        place = placer_opening(walk->placer, copy);
    return place_at(copy, place.range, place.at, evidence);
}

static struct join_place call_place(const struct walk *walk, enum join_evidence evidence)
{
    return place_of(walk, walk->open->call, walk->open->name->start, evidence);
}

static void claim_open_call(const struct walk *walk, const char *callee)
{
    placer_claim(walk->placer, walk->place.copy, walk->open->name->end, NULL);
    placer_claim(walk->placer, walk->place.copy, walk->open->name->start, callee);
}

static struct definition unlisted_callee(const struct walk *walk)
{
    // Generated methods mostly call the same method of another type.
    const struct sway_function *caller = placer_copy(walk->placer, walk->place.copy)->function;
    bool is_spelled = walk->open->callee && !placer_is_placeholder(walk->placer, caller);
    return placer_placeholder(walk->placer, is_spelled ? walk->open->callee : caller->name);
}

static struct written_call written_of(const struct placer *placer, const struct chain_site *site)
{
    return written_at(placer, home_of(placer, site->call)->definition, site->name->end - 1,
                      site->callee);
}

// The function that a call is to, if it leads to `callee` itself or through a few others.
static struct definition caller_of(struct placer *placer, const struct chain_site *site,
                                   struct definition callee)
{
    return route_find(placer, written_of(placer, site), callee, ROUTE_LONGEST)->via;
}

// A function with the name that the open call spells, of which no span tells. Among namesakes it
// is one that makes the lost call that follows, or else a method of the type that the chain ends
// in.
static struct definition callee_by_name(const struct walk *walk)
{
    enum { MOST = 64 };
    struct placer *placer = walk->placer;
    const struct chain_site *site = walk->open;
    const GArray *named = placer_definitions(placer, site->callee);
    struct definition found = {0};
    const GPtrArray *typed = written_of(placer, site).callees;
    if (typed && typed->len == 1 && walk->declaration)
        return route_define(placer->join, typed->pdata[0]);
    if (!named)
        return found;
    // The true callee may be in a file that no span names, as operators often are.
    struct definition first = g_array_index(named, struct definition, 0);
    if (named->len == 1 &&
        (!first.function->owner ||
         first.source == home_of(placer, site->call)->definition.source) &&
        site->name->end - site->name->start >= strlen(site->callee))
        return first;
    if (site->followed_by.function)
        found = caller_of(placer, site, site->followed_by);
    if (found.function || !walk->declaration)
        return found;
    int best = -1;
    for (uint32_t i = 0; i < MIN(named->len, MOST); i++) {
        struct definition candidate = g_array_index(named, struct definition, i);
        // Methods follow the declaration of their type.
        bool follows_type = candidate.source == placer->join->files[walk->declaration->file] &&
                            candidate.function->start > walk->declaration->start;
        int merit = 2 * follows_type + placer_is_compiled(placer, candidate.function);
        if (merit > best) {
            best = merit;
            found = candidate;
        }
    }
    return found;
}

// The function that the open call is to, given what holds the next span, if there is one.
static struct definition find_callee(const struct walk *walk, const struct span_home *next)
{
    struct chain_site *site = walk->open;
    struct definition found = next ? next->definition : (struct definition){0};
    if (site->leads_to_unlisted && (!site->named.function || is_generated(site->named)))
        return unlisted_callee(walk);
    if (found.function && found.function->name == site->callee)
        return found;
    if (site->named.function)
        return site->named;
    // A `for` calls several functions from one place, and release builds merge equal functions.
    if (found.function)
        site->latest = found;
    if (is_generated(site->latest))
        return unlisted_callee(walk);
    if (!site->latest.function)
        return callee_by_name(walk);
    struct definition caller = caller_of(walk->placer, site, site->latest);
    return caller.function ? caller : site->latest;
}

static uint32_t copy_of_open_call(const struct walk *walk, struct definition callee)
{
    claim_open_call(walk, callee.function->name);
    struct join_place call = call_place(walk, JOIN_CALL);
    // An entry point with no text has one place for all calls, and merged methods are one function.
    if (item_is_contract_method(callee.function->item) &&
        placer_copy(walk->placer, call.copy)->depth == 0)
        call.callee = walk->open->call->start;
    return placer_child(walk->placer, call, callee, false);
}

static void enter(struct walk *walk, struct definition callee)
{
    g_assert(callee.function);
    struct chain_site *site = walk->open;
    uint32_t caller = walk->place.copy;
    // The place of a call that is not in its caller's text depends on the surroundings.
    if (site->last_entry.function != callee.function || site->last_entry.caller != caller ||
        home_of(walk->placer, site->call)->definition.function !=
            placer_copy(walk->placer, caller)->function) {
        site->last_entry.function = callee.function;
        site->last_entry.caller = caller;
        site->last_entry.copy = copy_of_open_call(walk, callee);
    }
    walk->place = place_at(site->last_entry.copy, (struct join_range){0}, 0, JOIN_COPY_ONLY);
    walk->open = NULL;
}

// Two inlined calls of one function may follow each other with nothing between. The second is told
// by its doing again what the first began with.
static bool starts_over(const struct walk *walk, uint32_t copy)
{
    const struct ir_instruction *now = walk->instruction;
    const struct ir_module *module = walk->placer->module;
    if (now->op == IR_GET_ELEMENT || now->op == IR_GET_LOCAL || now->op == IR_STORE ||
        now->op == IR_LOAD)
        return false;
    const struct ir_instruction *first =
        g_hash_table_lookup(walk->placer->openers, GUINT_TO_POINTER(copy));
    if (!first) {
        g_hash_table_insert(walk->placer->openers, GUINT_TO_POINTER(copy), (void *)now);
        return false;
    }
    return first != now && first->op == now->op && !strcmp(first->mnemonic, now->mnemonic) &&
           first->chain.count == now->chain.count &&
           !memcmp(&module->links[first->chain.first], &module->links[now->chain.first],
                   now->chain.count * sizeof *module->links);
}

// The copy of a function that was inlined after its call had lost its metadata.
static uint32_t find_late_copy(const struct walk *walk, struct definition callee)
{
    struct placer *placer = walk->placer;
    struct surroundings around = *walk->around;
    around.within = walk->place.copy;
    around.call = NULL;
    uint32_t copy =
        placer_holds(placer, around.within, around.before.copy)
            ? placer_find_on_stack(placer, around.before.copy, around.within, callee.function)
            : IR_NONE;
    // The lines of an asm block say nothing of calls, so any copy that is running will do.
    if (copy != IR_NONE && (walk->instruction->chain.count == 0 ||
                            (placer_copy(placer, copy)->is_inferred && !starts_over(walk, copy))))
        return copy;
    copy = placer_child(placer, lost_call_find(placer, &around, callee), callee, true);
    starts_over(walk, copy);
    return copy;
}

// Goes down to a function that the chain has reached with no call. If a span came before the gap,
// that is the argument of a call that the compiler inserted.
static enum walk_decision cross_gap(struct walk *walk, struct definition callee)
{
    bool is_inserted = place_has_range(&walk->place);
    if (!is_inserted && !walk->around)
        return STEP_LATER;
    uint32_t copy = is_inserted ? placer_child(walk->placer, walk->place, callee, true)
                                : find_late_copy(walk, callee);
    walk->place = place_at(copy, (struct join_range){0}, 0, JOIN_COPY_ONLY);
    return STEP_ON;
}

// Makes the walk's copy one of the function that holds a span.
static enum walk_decision reach(struct walk *walk, const struct span_home *home)
{
    struct placer *placer = walk->placer;
    const struct sway_function *function = home->definition.function;
    // An optimization may append the spans of another instruction, which lead back to a caller.
    bool leads_back =
        function && placer_find_on_stack(placer, walk->place.copy, IR_NONE, function) != IR_NONE;
    if (walk->open) {
        if (leads_back && walk->open->callee && function->name != walk->open->callee &&
            !is_generated(home->definition))
            return STEP_STOP;
        enter(walk, find_callee(walk, home));
    }
    const struct join_copy *copy = placer_copy(placer, walk->place.copy);
    bool is_in_generated = copy->source->file.origin == ORIGIN_GENERATED;
    if (function == copy->function ||
        (is_in_generated && (home->is_unlisted || is_generated(home->definition))))
        return STEP_ON;
    if (!function || is_generated(home->definition))
        return walk->around ? STEP_ON : STEP_LATER;
    return leads_back ? STEP_STOP : cross_gap(walk, home->definition);
}

// The compiler copies each parameter to a local that has its name and an underscore.
static bool is_parameter_slot(const struct ir_module *module,
                              const struct ir_instruction *instruction)
{
    if (instruction->op != IR_GET_LOCAL)
        return false;
    const char *name = module->locals[instruction->target].name;
    const char *suffix = strrchr(name, '_');
    return suffix && !g_str_has_prefix(name, "__") &&
           !suffix[1 + strspn(suffix + 1, G_CSET_DIGITS)];
}

static bool stores_parameter(const struct placer *placer, const struct ir_instruction *instruction)
{
    uint32_t destination = ir_operand(placer->module, instruction, 1);
    return is_parameter_slot(placer->module, instruction) ||
           (instruction->op == IR_STORE && destination != IR_NONE &&
            placer->join->places[destination].evidence == JOIN_PASS);
}

// The calls of a `for` all have its whole iterator for a name, so their chains look alike.
static bool names_one_call(const struct chain_site *site)
{
    return site->name->start != site->call->start || site->name->end != site->call->end;
}

// Whether the last instruction with a span of its own, before this one, lies in `copy` or below.
static bool has_begun(const struct placer *placer, uint32_t copy,
                      const struct ir_instruction *instruction)
{
    enum { FARTHEST = 256 };
    const struct ir_module *module = placer->module;
    uint32_t first = module->functions[module->blocks[instruction->block].function].first;
    uint32_t index = (uint32_t)(instruction - module->instructions);
    for (uint32_t i = index; i > first && index - i < FARTHEST; i--) {
        const struct join_place *earlier = &placer->join->places[i - 1];
        if (earlier->evidence == JOIN_SPAN)
            return placer_holds(placer, copy, earlier->copy);
    }
    return false;
}

// Whether a call instruction is the one that its chain ends in, and not one that the compiler
// inserted into that callee, or that lost its chain before the callee was inlined.
static bool is_the_open_call(const struct walk *walk, struct definition callee)
{
    struct chain_site *site = walk->open;
    if (!site->callee || site->callee == callee.function->name)
        return true;
    if (!site->latest.function && !site->named.function)
        site->named = caller_of(walk->placer, site, callee);
    return !site->latest.function && !site->named.function;
}

// A chain that ends in a call is that call, the store of a parameter, or work in the callee.
static void finish_open_call(struct walk *walk)
{
    struct placer *placer = walk->placer;
    const struct ir_instruction *instruction = walk->instruction;
    if (instruction->op == IR_CALL && !walk->declaration) {
        struct definition called = placer_called(placer, instruction);
        if (is_the_open_call(walk, called)) {
            claim_open_call(walk, called.function->name);
            walk->place = call_place(walk, JOIN_CALL);
            return;
        }
    }
    struct definition callee = find_callee(walk, NULL);
    if (!callee.function && walk->declaration)
        callee = unlisted_callee(walk);
    struct join_place call = call_place(walk, JOIN_CALL);
    bool is_written = names_one_call(walk->open);
    if (callee.function)
        enter(walk, callee);
    else
        claim_open_call(walk, walk->open->callee);
    // Parameters are stored before the body. One that is stored amid it belongs to a call that has
    // no span, such as the `is_none` that the compiler adds to a `for`.
    if (!walk->declaration && stores_parameter(placer, instruction) &&
        !(callee.function && is_written && has_begun(placer, walk->place.copy, instruction))) {
        call.evidence = JOIN_PASS;
        call.callee = callee.function ? walk->place.copy : IR_NONE;
        walk->place = call;
    } else if (!callee.function) {
        walk->place = call;
    }
}

static enum walk_decision walk_chain(struct walk *walk, struct ir_chain chain)
{
    struct placer *placer = walk->placer;
    struct chain_site *outer = NULL;
    for (uint32_t i = 0; i < chain.count; i++) {
        const struct ir_span *span = ir_chain_span(placer->module, chain, i);
        const struct span_home *home = home_of(placer, span);
        if (span->kind != IR_SPAN)
            continue;
        if (!home->definition.function && !home->is_unlisted) {
            walk->declaration = span;
            return STEP_STOP;
        }
        enum walk_decision step = reach(walk, home);
        if (step != STEP_ON)
            return step;
        const struct ir_span *name = callee_span(placer, chain, i);
        if (name)
            outer = walk->open = find_site(placer, outer, span, name);
        else
            walk->place = place_of(walk, span, span->start, JOIN_SPAN);
    }
    return STEP_ON;
}

bool chain_place(struct placer *placer, uint32_t index, const struct surroundings *around)
{
    const struct ir_module *module = placer->module;
    const struct ir_instruction *instruction = &module->instructions[index];
    uint32_t root = placer->join->roots[module->blocks[instruction->block].function];
    struct walk walk = {.placer = placer,
                        .instruction = instruction,
                        .around = around,
                        .place = place_at(root, (struct join_range){0}, 0, JOIN_COPY_ONLY)};
    uint32_t known_copies = placer->join->copy_count;
    if (walk_chain(&walk, chain_of(module, instruction)) == STEP_LATER)
        return false;
    if (walk.open)
        finish_open_call(&walk);
    placer->join->places[index] = walk.place;
    placer->opens_copy[index] = walk.place.copy >= known_copies;
    placer->declarations[index] = walk.declaration;
    return true;
}

bool chain_stores_parameter(const struct ir_module *module,
                            const struct ir_instruction *instruction)
{
    uint32_t destination = ir_written_pointer(module, instruction);
    return destination != IR_NONE && module->instructions[destination].chain.count == 0 &&
           is_parameter_slot(module, &module->instructions[destination]);
}
