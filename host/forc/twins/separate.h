// Undoes the compiler's merging of functions. docs/conversion.md tells the method.
#pragma once

#include "host/forc/twins/monomorph.h"

// Twins together may have this many IR instructions, and this many for each of the program's.
// A call to any further one is shown as one whose function is not known.
enum { TWINS_FIXED_BUDGET = 1 << 20, TWINS_BUDGET_FACTOR = 8 };

// Follows join_place. Each copy becomes one of the function that its call names, and a compiled
// function gets a twin for each further function that is called under its address.
void twins_separate(struct join *join, struct monomorphs *monomorphs);
