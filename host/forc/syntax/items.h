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

enum item_test {
    ITEM_NO_TEST,
    ITEM_TEST,
    ITEM_TEST_REVERTS,
    ITEM_TEST_REVERTS_WITH,
};

// When it is compiled, by its `#[cfg]`.
enum item_condition {
    ITEM_ALWAYS,
    ITEM_USUALLY,
    ITEM_UNUSUALLY, // only with a setting that is not forc's default
};

struct item {
    enum item_kind kind;
    const char *name; // "" for an impl
    struct module *module;
    struct item *owner; // the impl or trait around it
    uint32_t token;     // of its name, or of the type that an impl is for
    uint32_t value; // the token of a function's `(`, a constant's value or a storage field's key
    uint32_t body;  // the token of a function's `{`, or SWAY_NO_TOKEN
    uint32_t end;   // the token after that body, that value, that type or a trait's name
    uint32_t start; // the byte of a function's `pub` or `fn`
    enum item_test test;
    enum item_condition condition;
    uint64_t revert_code; // for ITEM_TEST_REVERTS_WITH
    struct syntax *type;  // also what an impl is for, and the whole path of an import
    struct item *generics;
    struct item *children; // members, or what an impl, a trait or a body declares
    struct item *next;
    struct item *namesake;             // the next of this name in any module
    struct syntax_function *signature; // NULL until it is asked for
    const struct likeness *likeness;   // of a function, once it is asked for
    const char *literal;               // of a constant, once it is asked for; "" if it has none
};

struct module {
    struct sway_tokens tokens;
    struct item *items;
    struct item *imports;

    // From declarations_load.
    const char *stem;    // the file's name without `.sw`
    const char *package; // its name as paths spell it
    bool is_standard;
    bool is_own;   // in the package that was compiled
    uint32_t file; // in the model, or MODEL_NONE
};

#define ITEM_FOR_EACH(each, first) for (struct item * (each) = (first); each; (each) = (each)->next)

// An ABI's own methods lie in its declaration, which cannot be told from a trait's here.
static inline bool item_is_contract_method(const struct item *item)
{
    return item->kind == ITEM_FUNCTION && item->body != SWAY_NO_TOKEN && item->owner &&
           (item->owner->type ? syntax_is(item->owner->type, "Contract")
                              : item->owner->kind == ITEM_TRAIT);
}

// Reads the declarations, and leaves their signatures, bodies and values for later. The tokens
// are borrowed.
struct module *module_read(struct arena *arena, struct sway_tokens tokens);

struct syntax_function *item_signature(struct arena *arena, struct item *function);

struct notes;

// Gives the function's signature its body, and the function the items that are declared there.
void item_read_body(struct arena *arena, struct item *item, struct notes *notes);

// The call or the local at byte `offset` of a body that has been read, or NULL.
const struct syntax *item_node_at(const struct item *function, uint32_t offset);

// NULL if it has none, or that is not understood.
const struct syntax *item_read_value(struct arena *arena, struct item *constant);

// The child of this name and its position, or NULL. `index_ret` may be NULL.
struct item *item_find_child(const struct item *item, const char *name, uint32_t *index_ret);
