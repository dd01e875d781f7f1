// Signatures as the Fuel VM reads them.
#pragma once

#include "common/tx/tx.h"

enum { PUBLIC_KEY_SIZE = 64 };

// The signature is r and s, with the parity of R's y in the top bit of s. The key is x and y, and
// is left alone if there is none.
bool recover_secp256k1(const uint8_t *signature, const struct b256 *digest, uint8_t *key_ret);
bool recover_secp256r1(const uint8_t *signature, const struct b256 *digest, uint8_t *key_ret);

// Strict: refuses a key or an R of small order, and an S that is not reduced.
bool verify_ed25519(const struct b256 *key, const uint8_t *signature, const uint8_t *message,
                    size_t size);
