// What the steps of join_place share.
#pragma once

#include "host/forc/join/join.h"
#include "host/model/validate.h"

// A function of the source. Both members are NULL if it is not known.
struct definition {
    const struct source *source;
    const struct sway_function *function;
};

// What holds a span of the IR.
struct span_home {
    struct definition definition; // none for a declaration, or if `is_unlisted`
    bool is_unlisted;             // in generated code whose text the listing lacks
};

// For the tables that are found by several numbers or addresses.
struct key {
    uint64_t words[4];
};

struct placer {
    struct join *join; // its `copies` follow the array below
    const struct ir_module *module;
    struct span_home *homes; // one for each of the IR's spans
    GArray *copies;
    GArray *loops;
    GHashTable *definitions;             // from an interned name to a GArray of struct definition
    GHashTable *placeholders;            // from an interned name or a function to its source
    GHashTable *rooted;                  // the functions of the source that are compiled ones
    GHashTable *run_orders;              // by function of the source
    GHashTable *routes;                  // what inference has learned of who calls whom
    GHashTable *identities;              // and of who may have whose code
    const struct ir_span **declarations; // by instruction: the one that its chain ends in
    bool *opens_copy;              // by instruction: its chain is the first to lead to some copy
    struct join_place *block_ends; // by block: how far the source had got at its end
    bool is_too_deep;

    // Of the function that is being placed.
    struct arena *findings;
    GHashTable *children; // finds a copy by its parent, its call and its function
    GHashTable *claims;   // the calls in the source that some copy or instruction stands for
    GHashTable *sites;    // the calls that chains record
    GHashTable *openers;  // from an inferred copy to the first instruction that did work in it
    struct chain_site *last_site; // the outermost call of the last chain
};

// What is known around an instruction, when a call has to be found in the source.
struct surroundings {
    struct join_place before, after; // the nearest places that are known; `after` may have no copy
    bool is_straight;                // no branch lies on the way to `after`
    uint32_t within;                 // the call is in this copy or below it

    const struct ir_instruction *call; // if it stayed a call
};

#define PLACE_NONE ((struct join_place){.copy = IR_NONE, .callee = IR_NONE})

// tree.c

void placer_init(struct placer *placer, struct join *join);

// Starts on another function, whose findings go in this arena.
void placer_begin(struct placer *placer, struct arena *findings);

void placer_insert(struct arena *arena, GHashTable *table, struct key key, void *value);

static inline const struct join_copy *placer_copy(const struct placer *placer, uint32_t copy)
{
    return &placer->join->copies[copy];
}

// The source function of a call instruction's target.
static inline struct definition placer_called(const struct placer *placer,
                                              const struct ir_instruction *call)
{
    const struct join_copy *root = placer_copy(placer, placer->join->roots[call->target]);
    return (struct definition){root->source, root->function};
}

uint32_t placer_add_root(struct placer *placer, uint32_t ir_function, struct definition definition);

// The copy of `callee` that the call at `call` stands for; `call.callee` tells apart calls at one
// place. It is made on first use. Past the model's limit on depth it is the caller's own copy, and
// `is_too_deep` is set.
uint32_t placer_child(struct placer *placer, struct join_place call, struct definition callee,
                      bool is_inferred);

// Stands in for generated code whose text the listing lacks.
struct definition placer_placeholder(struct placer *placer, const char *name);
bool placer_is_placeholder(const struct placer *placer, const struct sway_function *function);

// The functions with that interned name in any file that is loaded; NULL if there are none.
const GArray *placer_definitions(const struct placer *placer, const char *name);

// Whether any span shows that the function is part of the program. That tells apart namesakes, such
// as the variants of one function for different `cfg` attributes.
static inline bool placer_is_compiled(const struct placer *placer,
                                      const struct sway_function *function)
{
    return g_hash_table_contains(placer->join->traced, function->item);
}

bool placer_holds(const struct placer *placer, uint32_t outer, uint32_t inner);
uint32_t placer_common_copy(const struct placer *placer, uint32_t left, uint32_t right);

// The innermost copy of `function`, from `copy` up to but without `stop`; IR_NONE if there is none.
uint32_t placer_find_on_stack(const struct placer *placer, uint32_t copy, uint32_t stop,
                              const struct sway_function *function);

// A landmark is an instruction whose place is sure, or that is the first of an inlined call.
static inline bool placer_is_landmark(const struct placer *placer, uint32_t index)
{
    return placer->join->places[index].range.end != 0 || placer->opens_copy[index];
}

// The place of such an instruction, with a range.
struct join_place placer_landmark(const struct placer *placer, uint32_t index);

// Whether `place` lies in a statement that ended before that of `before` began. An `abi(...)` cast
// is evaluated again at each call, and so is the subject of a `match` in each arm.
bool placer_goes_back(const struct placer *placer, struct join_place before,
                      struct join_place place);

// The function's first statement, for want of anything better.
struct join_place placer_opening(const struct placer *placer, uint32_t copy);

// Marks a call in the source as taken by some instruction or copy. The call is given by its copy
// and a byte of its name. Calls that the source only implies, such as those of a `for`, share that
// byte, so they give their `callee` too; the others give NULL.
void placer_claim(struct placer *placer, uint32_t copy, uint32_t offset, const char *callee);
bool placer_is_claimed(const struct placer *placer, uint32_t copy, uint32_t offset,
                       const char *callee);

// chain.c

// The chain that tells an instruction's frames. An asm block that has lost its own still has the
// spans of its lines; those of constants and arguments tell no frames.
struct ir_chain chain_of(const struct ir_module *module, const struct ir_instruction *instruction);

// Learns from all of a function's chains which function each of its recorded calls is to.
void chain_survey(struct placer *placer, uint32_t function);

// Places an instruction by its chain. Without `around`, a chain that misses a call is left for
// later, and the result is false.
bool chain_place(struct placer *placer, uint32_t index, const struct surroundings *around);

// Whether it fills the slot of one of the compiled function's own parameters.
bool chain_stores_parameter(const struct ir_module *module,
                            const struct ir_instruction *instruction);

// lost_call.c

// Finds in the source the call of `callee` that no chain records, making copies of any functions
// that lie between. If nothing there fits, the result is the nearest known place.
struct join_place lost_call_find(struct placer *placer, const struct surroundings *around,
                                 struct definition callee);

// statement.c

// Places a store or a copy that has no span, if what it writes tells its statement.
void statement_find(const struct placer *placer, uint32_t index, const struct surroundings *around);

// The name of the local or parameter that a store or a copy writes into; NULL if it is not known.
const char *statement_written_local(const struct ir_module *module,
                                    const struct ir_instruction *store);

// loops.c

// Finds the function's loops in the source, and places the branches that make them.
void loops_place(struct placer *placer, uint32_t function);

// gaps.c

// Places all that is left of a function.
void gaps_fill(struct placer *placer, uint32_t function);

static inline bool place_has_range(const struct join_place *place)
{
    return place->range.end != 0;
}

static inline struct join_place place_at(uint32_t copy, struct join_range range, uint32_t at,
                                         enum join_evidence evidence)
{
    return (struct join_place){
        .copy = copy, .range = range, .at = at, .evidence = evidence, .callee = IR_NONE};
}

static inline struct join_range statement_range(const struct sway_statement *statement)
{
    return (struct join_range){statement->start, statement->end};
}
