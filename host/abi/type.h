// The types of an ABI with their generics filled in. Private to host/abi.
#pragma once

#include "common/opcode.h"
#include "host/abi/abi.h"

enum abi_kind {
    ABI_OPAQUE, // its encoding is not known
    ABI_BOOL,
    ABI_INTEGER, // of `length` bytes
    ABI_B256,
    ABI_FIXED_STRING, // str[length]
    ABI_STRING,       // str and String: a length, then the bytes
    ABI_BYTES,        // Bytes and raw_slice: the same
    ABI_ARRAY,        // `length` of `element`
    ABI_VECTOR,       // a count, then that many of `element`
    ABI_TUPLE,
    ABI_STRUCT,
    ABI_ENUM, // a word for the variant, then its value
};

struct abi_type {
    enum abi_kind kind;
    const char *name;      // `Option<u64>`
    const char *base_name; // `Option`
    uint64_t length;
    const struct abi_type *element;
    const struct abi_member *members;
    size_t member_count;
    unsigned depth; // 1 for a scalar
};

static inline bool abi_type_is_unit(const struct abi_type *type)
{
    return type->kind == ABI_TUPLE && type->member_count == 0;
}

// A struct around one b256, such as Address, which is written `Address(0x...)`.
static inline bool abi_type_is_id(const struct abi_type *type)
{
    static const char *const names[] = {"Address", "AssetId", "ContractId", NULL};
    return type->kind == ABI_STRUCT && type->member_count == 1 &&
           type->members[0].type->kind == ABI_B256 && g_strv_contains(names, type->base_name);
}

// The prelude has the variants of these, so they are written without the enum's name.
static inline bool abi_type_has_bare_variants(const struct abi_type *type)
{
    return g_str_equal(type->base_name, "Option") || g_str_equal(type->base_name, "Result");
}

// `Ok(())` keeps its unit, which `None` and `Error::Empty` do not write.
static inline bool abi_variant_holds_parameter(const struct abi_type *type,
                                               const struct abi_member *variant)
{
    return abi_type_has_bare_variants(type) && !g_str_equal(variant->name, "None");
}
