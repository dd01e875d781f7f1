// Which of the packages that forc compiled in one run each member needs.
#pragma once

#include "host/build/forc_run.h"

struct needs;

// `members` holds the folders, as forc has them, of the packages that the run was for. All that is
// loaded lives in the arena, but the run must outlive the calls below.
struct needs *needs_load(struct arena *arena, const struct forc_run *run, GHashTable *members,
                         GError **error);

// Adds the struct forc_unit of all that the member's unit depends on, in forc's order. `packages`
// gets the struct package of those whose sources may change, and of the contracts.
void needs_of(const struct needs *needs, guint member, GPtrArray *units, GPtrArray *packages);
