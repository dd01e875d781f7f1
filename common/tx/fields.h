// Structs described by tables of their fields, so that one table gives JSON and canonical bytes.
#pragma once

#include "common/bytes.h"
#include "common/json_writer.h"
#include "common/tx/b256.h"

enum field_type { FIELD_U64, FIELD_U32, FIELD_U16, FIELD_B256, FIELD_BYTES };

// Numbers of any width are held in a uint64_t, and bytes in a GBytes pointer. A table lists the
// fields in canonical order, and ends with one that has no name.
struct field {
    const char *name;
    size_t offset;
    const char *group; // the JSON object that holds it, if not the owner's own
    enum field_type type;
    unsigned variants; // if not 0, the variants that have it; in the others it is null
};

#define FIELD(owner, member, field_type, ...)                                                      \
    {                                                                                              \
        .type = FIELD_##field_type, .offset = offsetof(struct owner, member), .name = __VA_ARGS__  \
    }

// `variant` is the one bit of `variants` that applies, or 0. Bytes are read from an array of
// numbers or from hexadecimal.
bool fields_read_json(void *owner, const struct field *fields, unsigned variant,
                      const struct json *object, GError **error);

// For a table of numbers and hashes alone, with no groups or variants.
void fields_write_json(const void *owner, const struct field *fields, struct json_writer *writer);

// For a tagged value, {"Tag": {...}}: the inner object, whose key is the tag.
const struct json *fields_untag(const struct json *value, GError **error);

// The index of `name` in a list that ends with NULL.
bool fields_find_name(const char *const *names, const char *name, unsigned *ret, GError **error);

bool fields_read_b256(const struct json *object, const char *key, struct b256 *ret, GError **error);
GBytes *fields_read_bytes(const struct json *object, const char *key, GError **error);
void fields_write_bytes(struct json_writer *writer, const char *key, GBytes *bytes);
void fields_write_hex(struct json_writer *writer, const char *key, GBytes *bytes); // NULL is null

// The canonical form has each field in turn, with its length in place of each run of bytes, and
// then those runs. A short input shows in the cursor's `overrun`; false means a number too large.
void fields_encode(const void *owner, const struct field *fields, GByteArray *out);
bool fields_decode(void *owner, const struct field *fields, struct cursor *cursor);

void encode_word(GByteArray *out, uint64_t word);
void encode_padded(GByteArray *out, GBytes *bytes);
GBytes *decode_padded(struct cursor *cursor, uint64_t size); // NULL after an overrun
