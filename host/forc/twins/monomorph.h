// The functions of the source with their generic arguments, as the compiler made them before it
// merged any, and which of them each call is to.
#pragma once

#include "host/forc/variables/recovery.h"

struct monomorph {
    const struct source *source;
    const struct sway_function *function;
    // Where the types do not tell which of several functions is called: all their names.
    const char *choice;
    bool is_last_resort;
    const struct environment *generics; // NULL if nothing is known of them
    struct instance *typed;             // its body, once a call in it has been asked about
};

struct monomorphs;

// Lives as long as the join, and becomes its resolver.
struct monomorphs *monomorphs_create(struct join *join, struct declarations *declarations);

// A function of whose generic arguments nothing is known.
struct monomorph *monomorph_of(struct monomorphs *all, const struct source *source,
                               const struct sway_function *function);

// One that may be `kept` or any function that was merged with it.
struct monomorph *monomorph_last_resort(struct monomorphs *all, const struct monomorph *kept);

// The function that the call `node` of `caller` is to, where the compiler's output has `stated` in
// its place. For a call that the compiler inserts, `node` is the `for`, the `__log` or the `panic`
// that makes it, or NULL. `is_in_twin` tells that the compiled function around it may
// have been merged as a whole, after the inlining.
struct monomorph *monomorph_called(struct monomorphs *all, struct monomorph *caller,
                                   const struct syntax *node, const struct join_copy *stated,
                                   bool is_in_twin);

// Whether the names and types of that call allow for `stated` or a twin of it.
bool monomorph_may_call(struct monomorphs *all, struct monomorph *caller, const struct syntax *node,
                        const struct join_copy *stated, bool is_in_twin);

// As monomorph_called, for a call of a contract's method, at an instruction of an entry point that
// has no text.
struct monomorph *monomorph_dispatched(struct monomorphs *all, uint32_t instruction,
                                       const struct join_copy *stated);

// The function that the source alone shows a call to be to, or NULL.
struct monomorph *monomorph_written(struct monomorphs *all, struct monomorph *caller,
                                    const struct syntax *node);
