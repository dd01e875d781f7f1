#pragma once

#include "common/tx/b256.h"

// Keccak with its original padding, which SHA-3 changed, so that no library has it ready.
struct b256 keccak256(const uint8_t *data, size_t size);
