// The declarations of one Sway file.
#pragma once

#include "host/forc/syntax/tree.h"

enum item_kind {
    ITEM_STRUCT,
    ITEM_ENUM,
    ITEM_ALIAS, // also an associated type
    ITEM_TRAIT, // also an ABI
    ITEM_IMPL,
    ITEM_FUNCTION,
    ITEM_CONSTANT,
    ITEM_CONFIGURABLE,
    ITEM_STORAGE, // named `field` or `namespace::field`
    ITEM_MEMBER,  // a field or a variant
    ITEM_GENERIC,
    ITEM_IMPORT, // `name` is what the file calls it, or "*"
};

// The name of the ITEM_TRAIT that a bare `impl Contract` stands for.
#define ITEM_INHERENT_ABI "impl Contract"

struct item {
    enum item_kind kind;
    const char *name; // "" for an impl
    struct module *module;
    struct item *owner; // the impl or trait around it
    uint32_t token;     // of its name
    uint32_t value; // the token of a function's `(`, a constant's value or a storage field's key
    struct syntax *type; // also what an impl is for, and the whole path of an import
    struct item *generics;
    struct item *children; // members, or what an impl or a trait holds
    struct item *next;
    struct item *namesake;             // the next of this name in any module
    struct syntax_function *signature; // NULL until it is asked for
    const char *literal;               // of a constant, once it is asked for; "" if it has none
};

struct module {
    struct sway_tokens tokens;
    const char *stem;    // the file's name without `.sw`
    const char *package; // its name as paths spell it
    bool is_standard;
    bool is_own;   // in the package that was compiled
    uint32_t file; // in the model, or MODEL_NONE
    struct item *items;
    struct item *imports;
};

#define ITEM_FOR_EACH(each, first) for (struct item * (each) = (first); each; (each) = (each)->next)

// Fills `items` and `imports` from `tokens`.
void module_read_items(struct arena *arena, struct module *module);

struct syntax_function *item_signature(struct arena *arena, struct item *function);

// The child of this name and its position, or NULL. `index_ret` may be NULL.
struct item *item_find_child(const struct item *item, const char *name, uint32_t *index_ret);
