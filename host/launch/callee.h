// Which contract and which method a call's words mean. Private to host/launch.
#pragma once

#include "host/launch/what_if.h"

// The contract that `word` names, or with NULL that of the package around the user. A package is
// built and deployed if the stage lacks it. `previous` is the run before, or NULL.
bool callee_find(struct stage *stage, const char *word, const struct launch_run *previous,
                 struct b256 *id_ret, GError **error);

// Among the contracts that a run met, the one that has the method.
bool callee_find_by_method(struct planner *planner, const struct launch_run *run,
                           const char *method, struct b256 *id_ret, GError **error);

struct method {
    const struct model *model; // of the code that answers, or NULL
    GBytes *arguments;         // encoded; they live as long as the plan
    bool refuses_coins;        // its ABI says that it is not payable
};

// Finds the method in the code of `what_if->callee`, and encodes the arguments.
bool callee_encode(struct what_if *what_if, const char *name, const char *const *arguments,
                   size_t count, struct method *ret, GError **error);
