#include "host/launch/contract_id.h"

// The state root is that of a sparse Merkle tree: the path to a leaf is the hash of its slot's key,
// an empty subtree is 32 zeros, and a subtree with one leaf is that leaf.

enum { LEAF_PREFIX = 0, NODE_PREFIX = 1 };

struct leaf {
    struct b256 path;
    struct b256 value_hash;
};

static struct b256 hash_node(uint8_t prefix, struct b256 first, struct b256 second)
{
    struct b256 both[] = {first, second};
    return b256_sha256_pair(&prefix, sizeof prefix, both, sizeof both);
}

static bool goes_right(const struct leaf *leaf, unsigned depth)
{
    return leaf->path.bytes[depth / 8] >> (7 - depth % 8) & 1;
}

// `leaves` are sorted, and their paths agree up to `depth`.
static struct b256 subtree_root(const struct leaf *leaves, size_t count, unsigned depth)
{
    if (count == 0)
        return (struct b256){0};
    if (b256_equal(&leaves[0].path, &leaves[count - 1].path))
        return hash_node(LEAF_PREFIX, leaves[0].path, leaves[0].value_hash);
    size_t left = 0;
    while (left < count && !goes_right(&leaves[left], depth))
        left++;
    return hash_node(NODE_PREFIX, subtree_root(leaves, left, depth + 1),
                     subtree_root(leaves + left, count - left, depth + 1));
}

struct b256 state_root_of(const GArray *slots)
{
    g_autoptr(GArray) leaves = g_array_sized_new(false, false, sizeof(struct leaf), slots->len);
    for (guint i = 0; i < slots->len; i++) {
        const struct tx_storage_slot *slot = &g_array_index(slots, struct tx_storage_slot, i);
        struct leaf leaf = {
            .path = b256_sha256(&slot->key, sizeof slot->key),
            .value_hash = b256_sha256(&slot->value, sizeof slot->value),
        };
        g_array_append_val(leaves, leaf);
    }
    g_array_sort(leaves, b256_compare);
    return subtree_root((const struct leaf *)leaves->data, leaves->len, 0);
}

struct b256 contract_id_of(GBytes *code, const GArray *slots, const struct b256 *salt)
{
    struct b256 parts[] = {*salt, code_root(code), state_root_of(slots)};
    return b256_sha256_pair("FUEL", strlen("FUEL"), parts, sizeof parts);
}
