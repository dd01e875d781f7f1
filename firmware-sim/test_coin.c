#include "firmware-sim/test_coin.h"

#include <secp256k1_recovery.h>

#include "firmware-sim/crypto/signature.h"

// No secret: forc test draws it from a generator with a fixed seed.
static const struct b256 key = {"\xe0\xc9\xf2\xf7\x72\xb0\x99\xec\xc9\x45\x7a\x1c\x2f\x8f\x5f\x85"
                                "\x92\xb3\xa1\x48\xe9\x87\x28\x2e\xe2\x7b\xf1\xab\xde\x28\xe2\xfc"};

static bool has_blank_witness(const struct tx *tx)
{
    static const uint8_t blank[SIGNATURE_SIZE];
    GBytes *witness = tx->witnesses->len == 1 ? tx->witnesses->pdata[0] : NULL;
    return tx->inputs->len > 0 && tx_bytes_size(witness) == sizeof blank &&
           memcmp(tx_bytes_data(witness), blank, sizeof blank) == 0;
}

static bool is_owner(const secp256k1_context *context, const struct b256 *owner)
{
    secp256k1_pubkey public_key;
    uint8_t tagged[1 + PUBLIC_KEY_SIZE];
    if (!secp256k1_ec_pubkey_create(context, &public_key, key.bytes))
        return false;
    secp256k1_ec_pubkey_serialize(context, tagged, &(size_t){sizeof tagged}, &public_key,
                                  SECP256K1_EC_UNCOMPRESSED);
    struct b256 address = b256_sha256(tagged + 1, PUBLIC_KEY_SIZE);
    return b256_equal(&address, owner);
}

void test_coin_sign(struct tx *tx, uint64_t chain_id)
{
    if (!has_blank_witness(tx))
        return;
    secp256k1_context *context = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    struct b256 id = tx_id(tx, chain_id);
    secp256k1_ecdsa_recoverable_signature made;
    if (is_owner(context, &tx_input(tx, 0)->owner) &&
        secp256k1_ecdsa_sign_recoverable(context, &made, id.bytes, key.bytes, NULL, NULL)) {
        uint8_t signature[SIGNATURE_SIZE];
        int parity = 0;
        secp256k1_ecdsa_recoverable_signature_serialize_compact(context, signature, &parity, &made);
        signature[SIGNATURE_SIZE / 2] |= parity ? 0x80 : 0; // the top bit of s
        g_bytes_unref(tx->witnesses->pdata[0]);
        tx->witnesses->pdata[0] = g_bytes_new(signature, sizeof signature);
    }
    secp256k1_context_destroy(context);
}
