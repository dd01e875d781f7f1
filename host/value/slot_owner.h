// From the key of a storage slot back to the field or the map's entry that it holds.
#pragma once

#include "common/tx/b256.h"
#include "host/value/value.h"

// `storage.allowed[(alice, 5)]` has the field `storage.allowed` and one key. A nested collection
// has more keys. The slots of a StorageVec, StorageBytes or StorageString belong to it as a whole.
struct slot_owner {
    const char *field;
    struct value **keys; // each decoded by its map's key type, or else the bytes that were hashed
    size_t key_count;
    struct value *value; // reads the storage as it is when asked; value_copy keeps it
    bool is_length;      // it stands for the length of that vector
    bool is_next;        // it is the element that a push would write
};

// For what the program has hashed: struct b256 to GBytes, both of which it frees. A lookup finds a
// hash by any of the slots that follow it, too.
GHashTable *slot_preimages_create(void);

// `context` is that of a frame in the contract, and owns the result. NULL if the slot is not known.
struct slot_owner *slot_owner_find(struct value_context *context, GHashTable *preimages,
                                   const struct b256 *slot);

// A vector is copied at each of its writes, which must not cost more as it grows.
enum { SLOT_OWNER_MAX_ELEMENTS = 32 };

// Whether it is a StorageVec that a push would make too long for a whole copy.
bool slot_owner_is_long_vector(const struct slot_owner *owner);

// The element of a StorageVec, or the length, that lies in that word of one of its slots. NULL if
// there is none.
struct slot_owner *slot_owner_part(const struct slot_owner *vector, const struct b256 *slot,
                                   unsigned word);

// As value_copy: with the keys, and the value as it is now.
struct slot_owner *slot_owner_copy(struct value_context *keeper, const struct slot_owner *owner);

// Appends `storage.allowed[(alice, 5)]`.
void slot_owner_format(const struct slot_owner *owner, const struct value_style *style,
                       GString *out);
