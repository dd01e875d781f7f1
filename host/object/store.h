// The user's debug objects, in a folder, by code hash. A file is replaced at once or not at all, so
// readers need no lock, and a kill leaves the store usable.
//
// Packages can differ in their sources and still compile to the same code. The first to come is
// HASH.debug, and each of the others HASH-KEY.debug.
#pragma once

#include "host/model/model.h"

// fueldbg/objects in the user's cache. `environment` is NULL for that of this process.
char *store_folder(char **environment);

// Where store_add would put it now.
char *store_path_for(const char *folder, const struct model *model);

// Replaces the same package's object for the same code, unless that one has frames and this one
// does not. Returns the path of the file.
char *store_add(const char *folder, const struct model *model, GError **error);

// The models of that code, in no order. Get the hash of running code from code_hash. A file that
// cannot be read is an error only if there is no other.
GPtrArray *store_find(const char *folder, const uint8_t hash[MODEL_HASH_SIZE], GError **error);

// The paths of its objects, sorted.
GPtrArray *store_list(const char *folder);

// The folder of the package that the model was built from, or NULL if none of its files tells.
char *store_package_of(const struct model *model);
