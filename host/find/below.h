// The Sway packages in the folders below one, as in a repository whose root is not Sway's.
#pragma once

#include "host/build/package.h"

enum { BELOW_MAX_FOLDERS = 20000 };

// An array of struct package, the least deep first. Links, hidden folders and those of Cargo, npm
// and forc are not entered.
GPtrArray *packages_find_below(const char *directory);
