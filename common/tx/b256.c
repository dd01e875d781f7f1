#include "common/tx/b256.h"

#include <nettle/sha2.h>

#include "common/bytes.h"
#include "common/tx/tx.h"

enum { LEAF_SIZE = 16 << 10, LEAF_PREFIX = 0, NODE_PREFIX = 1 };

guint b256_key_hash(gconstpointer key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof(struct b256); i += 8) {
        hash = (hash ^ load_be64((const uint8_t *)key + i)) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (guint)hash;
}

gboolean b256_key_equal(gconstpointer a, gconstpointer b)
{
    return b256_equal(a, b);
}

gint b256_compare(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct b256));
}

struct b256 b256_sha256_pair(const void *first, size_t first_size, const void *second,
                             size_t second_size)
{
    struct sha256_ctx hash;
    struct b256 digest;
    sha256_init(&hash);
    sha256_update(&hash, first_size, first);
    sha256_update(&hash, second_size, second);
    sha256_digest(&hash, sizeof(digest.bytes), digest.bytes);
    return digest;
}

struct b256 b256_sha256(const void *data, size_t size)
{
    return b256_sha256_pair(data, size, "", 0);
}

// The left subtree is the largest complete one.
static struct b256 merkle_root(const uint8_t *bytes, size_t size)
{
    if (size <= LEAF_SIZE)
        return b256_sha256_pair(&(uint8_t){LEAF_PREFIX}, 1, bytes, size);
    size_t left = LEAF_SIZE;
    while (2 * left < size)
        left *= 2;
    struct b256 children[] = {merkle_root(bytes, left), merkle_root(bytes + left, size - left)};
    return b256_sha256_pair(&(uint8_t){NODE_PREFIX}, 1, children, sizeof(children));
}

struct b256 code_root(GBytes *code)
{
    size_t size = tx_bytes_size(code);
    if (size == 0)
        return b256_sha256("", 0);
    g_autofree uint8_t *padded = g_malloc0(pad_to_word(size));
    memcpy(padded, tx_bytes_data(code), size);
    return merkle_root(padded, pad_to_word(size));
}

struct b256 predicate_owner(GBytes *code)
{
    struct b256 root = code_root(code);
    return b256_sha256_pair("FUEL", 4, &root, sizeof(root));
}
