// A storage field set before a run, by an assignment in Sway. Private to host/launch.
#pragma once

#include "host/launch/trial.h"

// Whether the code's source declares the field that `storage.totals.fees = 5` starts with.
bool storage_is_declared(const struct met_code *code, const char *assignment);

// Changes the storage of the contract that the code runs for.
bool storage_assign(struct stage *stage, const struct met_code *code, const char *assignment,
                    GError **error);
