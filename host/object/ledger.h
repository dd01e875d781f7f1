// Which build each object of the store came from, so that one that is superseded can go. The
// ledger lies beside the store, with a file for each package. An object that it does not know, such
// as one from fueldbg 0.2.0, may be of deployed code and goes only when the user says so.
#pragma once

#include "host/model/model.h"

struct store_entry {
    const char *object;  // its path
    const char *package; // the folder, or else the name; NULL if the object cannot be read
    const char *name;    // of the package
    const char *profile; // NULL if it is not known
    bool tests;
    // The next build with the same slot supersedes this one. NULL for one that is to be kept.
    const char *slot;
    bool is_deleted; // by ledger_remove
};

// store_add, for a build of which `entry` gives `profile`, `tests` and `slot`.
char *ledger_store(const char *store, const struct model *model, struct store_entry entry,
                   GError **error);

// A struct store_entry for each object of the store. Of several builds that gave the same object,
// it tells of one that is to be kept.
GArray *ledger_list(const char *store, struct arena *arena);

// Deletes the objects of such entries, but for any that a build has stored to be kept since. It
// stops at the first that it cannot delete.
bool ledger_remove(const char *store, const GPtrArray *entries, GError **error);
