// Keeps forc waiting once it has compiled what a package depends on, before it reads the package.
//
// After each package forc writes the file that --metrics-outfile names. If that is a FIFO, it waits
// there for a reader. It also names each package before it reads its sources, which shows whether
// it was stopped in time.
#pragma once

#include <time.h>

#include "host/build/package.h"

struct forc_hold {
    const struct package *package;
    const char *folder;  // for the outputs of the run
    const char *gate;    // the path to give to --metrics-outfile
    GHashTable *to_come; // the names of the dependencies that forc has not begun
    int reader;          // of the gate, or -1
    bool is_due;         // the owner sets this when forc may go on
    bool is_released;
    struct timespec released;
};

// NULL if the package depends on nothing, as forc would then read it first.
struct forc_hold *forc_hold_create(struct arena *arena, const struct package *package,
                                   const char *folder);

// Whether there is a hold, and forc may not yet read its package.
bool forc_hold_is_on(const struct forc_hold *hold);

// Takes note that forc has begun a package. Fails if the hold has come too late.
bool forc_hold_see_package(struct forc_hold *hold, const char *name, GError **error);

// `unread_at` is a time at which forc had not yet named the package.
void forc_hold_release(struct forc_hold *hold, struct timespec unread_at);

// Whether forc has read this file only after the release. `hold` may be NULL.
bool forc_hold_kept_unread(const struct forc_hold *hold, const char *path);
