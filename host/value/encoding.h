// Values in the ABI's encoding: read from bytes, written to bytes, and read from Sway text.
//
// A decoded value belongs to `context`, which may be an empty one. It holds a copy of the bytes,
// but refers to the types of its ABI, which must outlive it.
#pragma once

#include "host/abi/abi.h"
#include "host/value/value.h"

enum {
    ENCODING_MAX_PARTS = 1 << 22, // fields and elements of one value
    ENCODING_MAX_SIZE = 1 << 24,  // bytes of one value, as text or encoded
};

// NULL if the bytes are not a value of the type, or `shape` is NULL. The value must take all `size`
// bytes, unless `used_ret` is given, which then gets how many it took.
struct value *value_decode(struct value_context *context, const struct shape *shape,
                           const void *data, size_t size, size_t *used_ret);

// The same for exactly `size` bytes, but what does not decode prints as hex: `0x0109`.
struct value *value_decode_or_bytes(struct value_context *context, const struct shape *shape,
                                    const void *data, size_t size);

// Appends the value's encoding. Fails if a part of it is not known.
bool value_encode(struct value *value, GByteArray *out, GError **error);

// Encodes a value that the user wrote in Sway: `4242`, `Claim { tier: 2, amount: 500 }`,
// `Some([1, 2])`, `0x00ff`, `10 ** 9`, or a name from `names`, which may be NULL. A text that is
// the whole value needs no quotes. The error points at the mistake.
GBytes *encode_literal(const struct shape *shape, const char *text, const struct id_names *names,
                       GError **error);

// The same for a function's arguments, one string each. The error gives the signature too.
GBytes *encode_arguments(const struct abi_function *function, const char *const *arguments,
                         size_t count, const struct id_names *names, GError **error);
