// Types as values use them, from a debug object or an ABI file: linked by pointers, with the
// standard library's types recognized.
#pragma once

#include "common/opcode.h"
#include "host/model/library.h"
#include "host/model/variables.h"

struct shape_member {
    const char *name;
    const struct shape *shape;
    uint32_t offset;           // in memory; 0 for a variant of an ABI's enum
    const char *error_message; // a variant's #[error(m = "...")], which only an ABI tells
};

struct shape {
    enum type_kind kind;
    enum library_role role;
    const char *name;
    uint32_t size;               // in memory
    uint32_t count;              // as in `struct type`
    const struct shape *element; // also of a collection, and the value of a map or a StorageKey
    const struct shape *key;     // of a map
    const struct shape_member *members;
    uint32_t member_count;
};

extern const struct shape shape_bool, shape_u8, shape_u16, shape_u32, shape_u64, shape_u256,
    shape_b256, shape_raw_pointer, shape_str, shape_raw_slice, shape_unit, shape_address,
    shape_contract_id, shape_asset_id;

// What arithmetic on U128 gives: it has the fields of that struct, but prints as one number.
extern const struct shape shape_u128;

static inline uint64_t padded_to_words(uint64_t size)
{
    return (size + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;
}

// An integer type, U128, b256, Address, ContractId or AssetId by its name. Otherwise NULL.
const struct shape *shape_builtin(const char *name);

// Makes shapes of one table's types, each once.
struct shape_cache {
    struct arena *arena;
    const struct variable_table *table;
    GHashTable *made;
};

const struct shape *shape_of_type(struct shape_cache *cache, uint32_t type);

// A copy that depends on nothing but `arena`.
const struct shape *shape_copy(struct arena *arena, const struct shape *shape);

const struct shape_member *shape_find_member(const struct shape *shape, const char *name);

// The length of the name without its generic arguments.
int shape_base_name_length(const struct shape *shape);
bool shape_is_named(const struct shape *shape, const char *base_name);

bool shape_is_unit(const struct shape *shape);
// u8 to u256, and U128.
bool shape_is_integer(const struct shape *shape);
// Integers, b256, ids and pointers: what arithmetic takes.
bool shape_is_number(const struct shape *shape);
// Arrays, slices, Vec, Bytes and their stored forms.
bool shape_is_sequence(const struct shape *shape);
// Those of them that JSON has as hex: Bytes, StorageBytes and raw_slice.
bool shape_is_bytes(const struct shape *shape);
bool shape_is_text(const struct shape *shape);
// A sequence or a text.
bool shape_has_elements(const struct shape *shape);
// Whether the type gives their number, as that of an array or a str[N] does.
bool shape_has_fixed_length(const struct shape *shape);
// The type of those elements.
const struct shape *shape_element(const struct shape *shape);
// The `Some` of an Option or the `Ok` of a Result. NULL for any other type.
const struct shape_member *shape_unwrapped(const struct shape *shape);
bool shape_is_optional(const struct shape *shape);
