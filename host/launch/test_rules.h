// How the `forc test` of a program's own compiler runs it. Private to host/launch.
#pragma once

#include "common/tx/release.h"
#include "host/model/model.h"

// The release of fuel-vm inside that forc, or the nearest that fuel-sim has.
const struct vm_release *test_rules_vm(const struct model *model);

// A note for the user if the gas may differ from that forc's, or NULL. The caller frees it.
char *test_rules_doubt(const struct model *model);
