// Names for 32-byte ids: packages, the base asset, and the user's labels.
#pragma once

#include "common/error.h"
#include "common/tx/b256.h"

#define BASE_ASSET_NAME "base"

enum id_kind { ID_ANY, ID_CONTRACT, ID_ASSET };

struct named_id {
    struct b256 id;
    enum id_kind kind;
    const char *name; // with `_` for any `-`, as Sway spells a package
};

struct id_names;

struct id_names *id_names_create(void);
void id_names_destroy(struct id_names *names);
AUTOPTR(id_names, id_names_destroy)

// An id is shown by its first name. False if the name is taken, and nothing is then added.
bool id_names_add(struct id_names *names, enum id_kind kind, const struct b256 *id,
                  const char *name);

// Adds all of `others`, which may be NULL.
void id_names_add_all(struct id_names *names, const struct id_names *others);

// Both take NULL for `names`, and give NULL if they find nothing. An id of zeros has its name only
// as the kind that it was given for: it may be the base asset, and is no address for all that.
const char *id_names_name(const struct id_names *names, enum id_kind kind, const struct b256 *id);
const struct named_id *id_names_find(const struct id_names *names, const char *name);

// Appends the id's name, or else `0x1111…1111`. `names` may be NULL.
void id_append_short(const struct id_names *names, enum id_kind kind, const struct b256 *id,
                     GString *out);
