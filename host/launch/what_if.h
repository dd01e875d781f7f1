// Makes the user's changes to a stage, and keeps an account of them. Private to host/launch.
#pragma once

#include "host/launch/changes.h"
#include "host/launch/override.h"

struct what_if {
    struct stage *stage;
    GArray *met;               // struct met_code: what is known to run; changes add to it
    const struct b256 *callee; // what a change that names no contract is for, or NULL
    GString *account;          // a line for each change
    bool is_lenient;           // a field or a configurable that the code lacks is left out
    GArray *settled; // struct b256: the holders whose code an override has decided; or NULL
};

// The contract that an id, a label or the name of a package stands for. False with no error if the
// word is a name, but of none that is on the stage or among `met`, which may be NULL.
bool what_if_find_contract(struct stage *stage, const GArray *met, const char *word,
                           struct b256 *id_ret, GError **error);

// Swaps all met code that it fits, and that no other has taken. `*fits` tells whether it has ever
// fitted, and is set if it does now. `*swapped` is set if any code changes.
bool what_if_override(struct what_if *what_if, const struct override *override, bool *fits,
                      bool *swapped, GError **error);

// All but the overrides.
bool what_if_apply(struct what_if *what_if, const struct changes *changes, GError **error);

// Reads an address, or a label for one.
bool what_if_read_sender(const struct planner *planner, const char *text, struct b256 *ret,
                         GError **error);
