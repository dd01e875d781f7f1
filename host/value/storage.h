// Values in a contract's storage, laid out as the compiler and the standard library do it.
#pragma once

#include "host/value/internal.h"

// A value at the start of `slot`, which is its field id too.
struct value *value_at_slot(struct value_context *context, const struct shape *shape,
                            const struct storage_home *home, const uint8_t *slot);
struct value *storage_field(struct value_context *context, const struct storage_home *home,
                            const struct variable *field);
// The same in the storage of the frame's contract, if it has one.
struct value *storage_own_field(struct value_context *context, const struct variable *field);
// Gives a field of a stored struct its own field id.
void storage_enter_field(struct value *member, const char *name);
// What a StorageKey points at.
struct value *storage_follow_key(struct value *key);
struct value *storage_map_entry(struct value *map, struct value *key);
// The key of a map's entry, from what was hashed in front of the map's id. It is just those bytes
// if they are no value of the map's key type.
struct value *storage_map_key(struct value *map, const uint8_t *hashed, size_t size);

struct touched_entry {
    struct value *key, *value;
};

// The entries that the run has touched so far, in the order in which it first did.
struct touched_entries {
    GBytes *const *hashed; // the key of each, as it was hashed
    size_t count;
    bool is_partial; // it may have touched others too
};

struct touched_entries storage_map_entries(struct value *map);
// One of those, once they have been listed.
struct touched_entry storage_touched_entry(struct value *map, size_t index);
bool storage_elements(struct value *collection, struct elements *elements, GError **error);
// Gives an element of a StorageVec its own field id.
void storage_enter_element(struct value *element, uint64_t index);

bool storage_read(struct value *value, uint64_t offset, size_t size, uint8_t *bytes,
                  GError **error);
bool storage_write(struct value *value, const uint8_t *bytes, GError **error);
