// 32-byte values (ids, addresses, keys, digests) and the hashes that make them.
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/error.h"

struct b256 {
    uint8_t bytes[32];
};

static inline struct b256 b256_load(const void *bytes)
{
    struct b256 value;
    memcpy(value.bytes, bytes, sizeof(value.bytes));
    return value;
}

static inline bool b256_equal(const struct b256 *a, const struct b256 *b)
{
    return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

// For GHashTable and for sorting, on pointers to struct b256.
guint b256_key_hash(gconstpointer key);
gboolean b256_key_equal(gconstpointer a, gconstpointer b);
gint b256_compare(gconstpointer a, gconstpointer b);

struct b256 b256_sha256(const void *data, size_t size);

// The hash of the two joined.
struct b256 b256_sha256_pair(const void *first, size_t first_size, const void *second,
                             size_t second_size);

// The binary Merkle root over the code's 16 KiB leaves, as CROO gives it.
struct b256 code_root(GBytes *code);

// The address that owns the coins of this predicate.
struct b256 predicate_owner(GBytes *code);
