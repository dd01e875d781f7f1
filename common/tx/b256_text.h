// An id in full, as messages and a node's queries spell it: `0x` and 64 digits.
#pragma once

#include "common/tx/b256.h"

enum { B256_TEXT_SIZE = sizeof "0x" + 2 * sizeof(struct b256) };

// Returns `text_ret`.
const char *b256_text(const struct b256 *id, char text_ret[B256_TEXT_SIZE]);

// The text lasts to the end of the enclosing block.
#define B256_TEXT(id) b256_text(id, (char[B256_TEXT_SIZE]){0})
