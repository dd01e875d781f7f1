// The runs of one compiled program. They have the transaction that forc test would use, unless a
// node or a sender calls for one that is worked out. Private to host/launch.
#pragma once

#include "host/launch/stage.h"

// Adds a run for each of the model's tests. `contract` is the one under test, or NULL.
void plan_tests(struct planner *planner, const struct model *model, struct stage *stage,
                const struct b256 *contract);

// Adds a run for the `main` of a script or predicate.
bool plan_main(struct planner *planner, const struct model *model, struct stage *stage,
               GError **error);

// Drops the tests that the request, or the source `file` unless that is NULL, does not select.
bool plan_select_tests(struct planner *planner, const char *file, GError **error);
