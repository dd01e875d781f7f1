// A project's present source in place of a contract's deployed code. Private to host/launch.
#pragma once

#include "host/launch/trial.h"

struct override {
    const char *directory; // as the user wrote it
    const char *contract;  // an id or a name; NULL for any of the package's name
    const char *profile;
    const char *package_directory;
    const struct model *model;
};

// Builds `[ID=]DIR`. The result lives as long as the plan.
const struct override *override_prepare(struct planner *planner, const char *text, GError **error);

// Whether the code at `index` among the met ones is one that the override stands for. `contract` is
// the id that it names, or NULL.
bool override_fits(const struct override *override, const struct b256 *contract, const GArray *met,
                   guint index);

// Swaps that code, in the stage and in `met`, and appends a line on it to the account.
bool override_apply(struct stage *stage, const struct override *override, struct met_code *met,
                    GString *account, GError **error);

// The error for one that fits none of the met code.
bool override_refuse(const struct override *override, const GArray *met, GError **error);

// Has the model's ABI decode the calls of code that has none of its own, and if asked, has its
// storage fields name the slots.
void override_lend(struct planner *planner, const struct model *model, bool with_storage,
                   struct met_code *met);
