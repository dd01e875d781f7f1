// A program's ABI file: the types of its functions, logs and errors, and their encoded values as
// Sway text.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

enum {
    ABI_MAX_SIZE = 32 << 20,      // bytes in the file
    ABI_MAX_DEPTH = 64,           // of types within types, and so of values
    ABI_MAX_TYPE_USES = 1 << 18,  // references to types, once generics are filled in
    ABI_MAX_TYPE_PARAMETERS = 32, // of one generic type
    ABI_MAX_TYPE_TEXT = 4096,     // bytes in a type's name
    ABI_MAX_VALUES = 1 << 22,     // scalars and aggregates in one value
    ABI_MAX_TEXT = 1 << 24,       // bytes in one value, as text or encoded
    ABI_SHOWN_ELEMENTS = 200,     // of one array or vector; the rest is only counted
    ABI_MAX_BACKTRACE = 5,        // calls that a revert code has room for
};

// Immutable once parsed, so threads may share it. It owns every pointer that it hands out.
struct abi;
struct abi_type;

// A parameter, a field or a variant.
struct abi_member {
    const char *name;
    const struct abi_type *type;
    const char *error_message; // a variant's #[error(m = "...")], or NULL
};

struct abi_function {
    const char *name;
    const struct abi_member *inputs;
    size_t input_count;
    const struct abi_type *output;
};

// Reads both forms: `concreteTypes` (forc 0.63 on) and the older `types`.
struct abi *abi_parse(const char *json, size_t size, GError **error);
void abi_destroy(struct abi *abi);
AUTOPTR(abi, abi_destroy)

// These give NULL when there is none, and take a NULL `abi`.
const struct abi_function *abi_find_function(const struct abi *abi, const char *name);
const struct abi_type *abi_logged_type(const struct abi *abi, uint64_t log_id);

// As the source writes it, without module paths: `Vec<Order>`, `(u64, [u8; 3])`.
const char *abi_type_name(const struct abi_type *type);

// Appends `main(pin: u64, claim: Claim) -> bool`.
void abi_format_signature(const struct abi_function *function, GString *out);

// Decoding. Each function appends Sway text, such as `Error::Short(Gap { have: 100, need: 205 })`,
// with control characters escaped. Each returns false and leaves `out` alone if the bytes are not a
// value of the type.

// The value must take all `size` bytes, unless `used` is given, which then gets how many it took.
bool abi_format_value(const struct abi_type *type, const uint8_t *data, size_t size, size_t *used,
                      GString *out);

// Appends `account: 7, amount: 1000`. Bytes after the last argument are ignored: a call does not
// give a length.
bool abi_format_arguments(const struct abi_function *function, const uint8_t *data, size_t size,
                          GString *out);

// Appends the bytes as hex, and returns false, if they are not a value of `type` or that is NULL.
bool abi_format_or_hex(const struct abi_type *type, const uint8_t *data, size_t size, GString *out);

// A LogData receipt, whose `rb` is the log id. What `abi` (it may be NULL) cannot decode is
// appended as hex.
bool abi_format_log(const struct abi *abi, uint64_t log_id, const uint8_t *data, size_t size,
                    GString *out);

// The #[error] message of the variant that a log holds, or NULL.
const char *abi_log_error_message(const struct abi *abi, uint64_t log_id, const uint8_t *data,
                                  size_t size);

// Encodes arguments written as Sway values, one string each: `4242`, `Claim { tier: 2, amount: 500
// }`, `Some([1, 2])`, `"text"`, `0x00ff`. The error points at the mistake and gives the signature.
GBytes *abi_encode_arguments(const struct abi_function *function, const char *const *arguments,
                             size_t count, GError **error);

// Revert codes.

enum { ABI_MISSING_METHOD_CODE = 123 };

// A revert code with a fixed meaning, from the standard library or the compiler.
struct abi_signal {
    uint64_t code;
    const char *name;     // `FAILED_ASSERT_EQ_SIGNAL`
    const char *meaning;  // `assert_eq failed`
    unsigned log_count;   // how many logs, right before the revert, hold its values
    const char *relation; // what stands between two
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
