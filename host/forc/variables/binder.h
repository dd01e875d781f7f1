// What the parts of bind_values share.
#pragma once

#include "host/forc/variables/recovery.h"

struct binder {
    struct recovery *recovery;
    struct instance *instance;
    uint32_t visits;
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

// versions.c

// From byte `start` on, the variable holds `symbol`, or with NULL nothing that we can follow.
void binding_hold(struct binder *binder, struct binding *binding, struct symbol *symbol,
                  uint32_t start);
// The same for an assignment, where NULL is a value of which nothing is known yet.
void binding_assign(struct binder *binder, struct binding *binding, struct symbol *symbol,
                    uint32_t start);

uint32_t first_mutation_after(const struct instance *instance, uint32_t start);

struct change {
    struct binding *binding;
    struct symbol *before;
};

// The older variables that may change within (start, end], each with the symbol that it has now.
GArray *changes_within(struct binder *binder, uint32_t start, uint32_t end);
void changes_restore(struct binder *binder, const GArray *changes, uint32_t start);
// Gives each a new symbol, as where paths meet.
void changes_forget(struct binder *binder, GArray *changes, uint32_t start);
