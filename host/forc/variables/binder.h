// What the parts of bind_values share.
#pragma once

#include "host/forc/variables/recovery.h"

struct binder {
    struct recovery *recovery;
    struct instance *instance;
    uint32_t visits;
    bool has_left;          // the way that is being followed has ended, as by `return`
    struct open_loop *loop; // the innermost around that place, or NULL
};

static inline struct binding *binding_of(const struct instance *instance,
                                         const struct syntax_variable *variable)
{
    return &instance->bindings[variable->index];
}

static inline struct symbol *symbol_at(const struct instance *instance, const struct syntax *node)
{
    return meaning_of(instance, node)->symbol;
}

// bind.c

struct symbol *bind_expression(struct binder *binder, const struct syntax *node);
void bind_pattern(struct binder *binder, const struct syntax *pattern, struct symbol *symbol);

// bind_flow.c

// `if`, `match`, `&&` and `||`: the first child always runs, and each other one may.
struct symbol *bind_branches(struct binder *binder, const struct syntax *node);
struct symbol *bind_loop(struct binder *binder, const struct syntax *node);
// Call it after each node, to note those that control does not come back from.
void bind_exit(struct binder *binder, const struct syntax *node);

// parts.c

// If the node writes out a struct, a tuple, an array or a variant, notes what its symbol is made
// of.
void parts_of_literal(struct binder *binder, const struct syntax *node, struct symbol *symbol);
// What the variable holds once `place`, which is the whole or a part of it, has been given `value`.
// NULL if that is not known.
struct symbol *parts_after_assignment(struct binder *binder, const struct syntax *place,
                                      struct symbol *value);

// versions.c

// From byte `start` on, the variable holds `symbol`, or with NULL nothing that we can follow.
void binding_hold(struct binder *binder, struct binding *binding, struct symbol *symbol,
                  uint32_t start);
// The same for an assignment, where NULL is a value of which nothing is known yet.
void binding_assign(struct binder *binder, struct binding *binding, struct symbol *symbol,
                    uint32_t start);

uint32_t first_mutation_after(const struct instance *instance, uint32_t start);

struct binding_change {
    struct binding *binding;
    struct symbol *before;
};

// The older variables that may change within (start, end], each with the symbol that it has now.
GArray *changes_within(struct binder *binder, uint32_t start, uint32_t end);
void changes_restore(struct binder *binder, const GArray *changes, uint32_t start);
