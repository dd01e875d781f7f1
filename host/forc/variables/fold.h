// The values of integer literals, and of constants that are arithmetic on them.
#pragma once

#include "host/forc/variables/declarations.h"

// Reads an integer literal that fits a word, with or without its suffix.
bool literal_word(const char *literal, uint64_t *value_ret);

// Applies one of + - * / %, or its compound assignment. False for any other, and on overflow.
bool fold_arithmetic(const char *sign, uint64_t left, uint64_t right, uint64_t *result_ret);

// A constant's value as a literal would spell it, or NULL.
const char *constant_literal(const struct declarations *declarations, struct item *constant);
