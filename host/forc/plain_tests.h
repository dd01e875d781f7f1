// The tests of a program that has only a line table, found from its bytecode, rows and sources.
#pragma once

#include "host/model/model.h"

// `model` is the plain conversion of the package in `directory`, built with its tests. Returns
// false, and adds none, if it is not certain where each test starts.
bool plain_add_tests(struct model *model, const char *directory);
