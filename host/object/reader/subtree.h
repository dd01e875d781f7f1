// Passes over an entry and all below it, by the sizes of the forms that we write. libdwarf does so
// slowly, and a walk passes over each entry once for every entry around it.
#pragma once

#include <libdwarf.h>

#include "host/lookup/index.h"

// `info` is .debug_info as it lies in the file, and may be empty.
struct subtrees *subtrees_create(Dwarf_Debug debug, struct index_bytes info);

// Sets the offset of the next sibling, or 0 after the last. False if only libdwarf can tell.
bool subtree_skip(struct subtrees *subtrees, Dwarf_Off entry, Dwarf_Off *sibling_ret);
