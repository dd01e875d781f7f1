// A program's ABI file: the types of its functions, logs and configurables, and its revert codes.
// host/value/encoding.h reads and writes values of those types.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "host/model/shape.h"

enum {
    ABI_MAX_SIZE = 32 << 20,      // bytes in the file
    ABI_MAX_DEPTH = 64,           // of types within types, and so of values
    ABI_MAX_TYPE_USES = 1 << 18,  // references to types, once generics are filled in
    ABI_MAX_TYPE_PARAMETERS = 32, // of one generic type
    ABI_MAX_TYPE_TEXT = 4096,     // bytes in a type's name
    ABI_MAX_BACKTRACE = 5,        // calls that a revert code has room for
};

// Immutable once parsed, so threads may share it. It owns every pointer that it hands out.
struct abi;

struct abi_function {
    const char *name;
    // A struct with no name and a field for each parameter. It prints as `account: 7, amount: 10`.
    const struct shape *inputs;
    const struct shape *output;
    bool is_payable;
};

struct abi_configurable {
    const char *name;
    const struct shape *shape;
    uint64_t offset;  // of its encoded value in the bytecode
    bool is_indirect; // the word there is then the value's offset in the data section
};

// Reads both forms: `concreteTypes` (forc 0.63 on) and the older `types`.
struct abi *abi_parse(const char *json, size_t size, GError **error);
void abi_destroy(struct abi *abi);
AUTOPTR(abi, abi_destroy)

// These take a NULL `abi`, and give NULL when there is none.
const struct abi_function *abi_functions(const struct abi *abi, size_t *count_ret);
const struct abi_function *abi_find_function(const struct abi *abi, const char *name);
const struct abi_configurable *abi_configurables(const struct abi *abi, size_t *count_ret);
const struct shape *abi_logged_type(const struct abi *abi, uint64_t log_id);

// Appends `main(pin: u64, claim: Claim) -> bool`.
void abi_format_signature(const struct abi_function *function, GString *out);

// Revert codes.

enum { ABI_MISSING_METHOD_CODE = 123 };

// A revert code with a fixed meaning, from the standard library or the compiler.
struct abi_signal {
    uint64_t code;
    const char *name;     // `FAILED_ASSERT_EQ_SIGNAL`
    const char *meaning;  // `assert_eq failed`
    unsigned log_count;   // how many logs, right before the revert, hold its values
    const char *relation; // printed between two values: ` != `
};

// NULL for any other code.
const struct abi_signal *abi_find_signal(uint64_t code);

struct abi_position {
    const char *function; // NULL before forc 0.70.1
    const char *package;
    const char *file; // relative to the package
    uint32_t line;    // 0 in generated code
    uint32_t column;
};

// A `panic` expression. Its argument is either a constant `message` or the last log before the
// revert.
struct abi_panic {
    struct abi_position position;
    const char *message; // or NULL
    bool has_log;
    uint64_t log_id;
    struct abi_position calls[ABI_MAX_BACKTRACE]; // the call sites that led there, innermost first
    size_t call_count;
};

// Whether `code` is that of a `panic` in this program. A signal never is. `abi` may be NULL.
bool abi_find_panic(const struct abi *abi, uint64_t code, struct abi_panic *panic);
