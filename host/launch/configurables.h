// The configurables in a contract's bytecode: setting one, and carrying all over to another build.
// Private to host/launch.
#pragma once

#include "host/abi/abi.h"
#include "host/value/id_names.h"

// Whether the ABI, which may be NULL, has one of that name.
bool configurables_have(const struct abi *abi, const char *name);

// A copy of the code in which the configurable holds a value that is written in Sway.
GBytes *configurables_set(GBytes *code, const struct abi *abi, const char *name, const char *value,
                          const struct id_names *names, GError **error);

// A copy of `code` with the values that `deployed` has, whose ABI may be NULL. Appends to `account`
// a sentence on those that differ from the source's, if there are any.
GBytes *configurables_carry(GBytes *code, const struct abi *abi, GBytes *deployed,
                            const struct abi *deployed_abi, GString *account, GError **error);
