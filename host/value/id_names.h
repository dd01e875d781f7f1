// Names for 32-byte ids: packages, the base asset, and the user's labels.
#pragma once

#include "common/error.h"
#include "common/tx/b256.h"

#define BASE_ASSET_NAME "base"

enum id_kind {
    ID_ANY,
    ID_ASSET, // on a test chain the base asset is all zeros, which as an address is something else
};

struct id_names;

struct id_names *id_names_create(void);
void id_names_destroy(struct id_names *names);
AUTOPTR(id_names, id_names_destroy)

// An id keeps its first name, and a name its first id. Returns whether the pair was new.
bool id_names_add(struct id_names *names, enum id_kind kind, const struct b256 *id,
                  const char *name);

// Both take NULL for `names`, and give NULL if they find nothing.
const char *id_names_name(const struct id_names *names, enum id_kind kind, const struct b256 *id);
const struct b256 *id_names_id(const struct id_names *names, const char *name);

// Appends the id's name, or else `0x1111…1111`. `names` may be NULL.
void id_append_short(const struct id_names *names, enum id_kind kind, const struct b256 *id,
                     GString *out);
