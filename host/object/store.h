// The user's debug objects, in a folder, by code hash. A file is replaced at once or not at all, so
// threads and processes share the store with no lock, and a kill leaves it usable.
#pragma once

#include "host/model/model.h"

// fueldbg/objects in the user's cache. `environment` is NULL for that of this process.
char *store_folder(char **environment);

// Replaces an object for the same code, unless that one has frames and this one does not.
bool store_add(const char *folder, const struct model *model, GError **error);

// Where the object for that hash is, or would be.
char *store_path(const char *folder, const uint8_t hash[MODEL_HASH_SIZE]);

// NULL with no error if there is none. Get the hash of running code from code_hash.
struct model *store_find(const char *folder, const uint8_t hash[MODEL_HASH_SIZE], GError **error);

// The paths of its objects, sorted.
GPtrArray *store_list(const char *folder);
