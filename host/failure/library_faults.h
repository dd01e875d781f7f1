// The functions of the standard library that can fail, from forc 0.61 on, and what each failure
// means. Only this table and host/model/library.h know the library's names.
#pragma once

#include "host/model/model.h"
#include "host/value/value.h"

// The functions through which the others fail.
enum library_raiser {
    RAISER_NONE,
    RAISER_REVERT,
    RAISER_ASSERT,
    RAISER_REQUIRE,
    RAISER_WITH_LOGS, // of all its parameters
    RAISER_UNWRAP_OPTION,
    RAISER_UNWRAP_RESULT,
    RAISER_EXPECT_OPTION,
    RAISER_EXPECT_RESULT,
};

enum library_raiser library_raiser_of(const struct model *model, uint32_t scope);

// Whether a call by that name reverts with its argument as the code.
bool library_names_revert(const char *name);

// Whether the function is such as `u64::lt`. Unless `must_be_basic`, also one that a trait builds
// from those, such as `OrdEq::le`.
bool library_compares_integers(const struct model *model, uint32_t scope, bool must_be_basic);

// Appends a number that the library keeps as several words, in decimal. False for any other value.
bool library_append_number(struct value *value, GString *out);

// What a function does when it fails.
enum fault_kind {
    FAULT_ASSERTS,
    FAULT_REVERTS,   // with code 0
    FAULT_OVERFLOWS, // a step of its sum fails, with a VM panic or an `assert`
    FAULT_UNWRAPS,   // a None
    FAULT_RETURNS,   // None or Err
};

struct library_fault {
    enum fault_kind kind;
    const char *types;     // with spaces between; "" for a plain function, and NULL for any type
    const char *functions; // with spaces between
    // What the failing `assert` holds, or else the function. It tells apart the ways in which one
    // name can fail, and keeps the words from a library that has changed. May be NULL.
    const char *text;
    // `{self.len}` is an expression in the function, `{a|b}` the first of two that is known, and
    // `{Self}` the function's type. NULL if the function finds a slot of storage unset.
    const char *words;
};

// `site` is the call of `assert`. NULL if the table has no such failure.
const struct library_fault *library_fault_of(const struct model *model, uint32_t scope,
                                             enum fault_kind kind, struct model_position site);

// The function's type as users know it: `StorageVec` for `StorageKey<StorageVec<V>>::get`. The
// caller frees it.
char *library_type_of(const char *function);
