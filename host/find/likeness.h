// How code that matches no object compares with the user's programs.
#pragma once

#include "host/build/package.h"

enum { LIKENESS_FULL = 100, LIKENESS_POSSIBLE = 50 };

// The percentage of a contract's methods whose names the code holds, as it must to choose between
// them. LIKENESS_POSSIBLE for a package with no methods.
unsigned likeness_of_package(const struct package *package, GBytes *code);

#define CANDIDATE_BUILD "the %s build of %s" // the label of a profile and a package

// One build of a program, or an object that the user gave.
struct candidate {
    const char *label; // `the release build of vault`, `vault.debug`
    const struct model *model;
};

// Adds it to an array of them, unless one there has its label.
void candidates_add(GArray *candidates, struct candidate candidate);

// Says what sets the code apart from the candidates, of which there is at least one.
char *likeness_explain(const GArray *candidates, GBytes *code);
