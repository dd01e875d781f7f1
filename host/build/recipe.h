// All that decides the result of a build but is in none of its files.
#pragma once

#include "host/build/forc_run.h"

// A hash, since the environment may hold secrets. `profile` is the definition of the tool's.
char *recipe_make(const struct forc_tool *tool, const char *profile);
