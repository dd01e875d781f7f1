#include "firmware-sim/crypto/signature.h"

#include <nettle/bignum.h>
#include <nettle/ecc-curve.h>
#include <nettle/ecc.h>
#include <secp256k1_recovery.h>
#include <sodium/crypto_sign_ed25519.h>

enum { NUMBER_SIZE = 32, PARITY_BIT = 0x80 };

// Copies the signature without the parity, and returns that.
static int split_parity(const uint8_t *signature, uint8_t *plain_ret)
{
    memcpy(plain_ret, signature, SIGNATURE_SIZE);
    plain_ret[NUMBER_SIZE] &= PARITY_BIT - 1;
    return signature[NUMBER_SIZE] >= PARITY_BIT;
}

bool recover_secp256k1(const uint8_t *signature, const struct b256 *digest, uint8_t *key_ret)
{
    const secp256k1_context *context = secp256k1_context_static;
    uint8_t plain[SIGNATURE_SIZE];
    int parity = split_parity(signature, plain);
    secp256k1_ecdsa_recoverable_signature parsed;
    secp256k1_pubkey key;
    if (!secp256k1_ecdsa_recoverable_signature_parse_compact(context, &parsed, plain, parity) ||
        !secp256k1_ecdsa_recover(context, &key, &parsed, digest->bytes))
        return false;
    uint8_t tagged[1 + PUBLIC_KEY_SIZE];
    size_t size = sizeof(tagged);
    secp256k1_ec_pubkey_serialize(context, tagged, &size, &key, SECP256K1_EC_UNCOMPRESSED);
    memcpy(key_ret, tagged + 1, PUBLIC_KEY_SIZE);
    return true;
}

// No library recovers a key on secp256r1, y^2 = x^3 - 3x + b. The key is (s R - digest G) / r:
// nettle does the two multiplications, but keeps its addition to itself.
struct key_recovery {
    mpz_t p, n, b;
    mpz_t r, s, digest;
    mpz_t x, y, other_x, other_y;
    mpz_t slope, scratch;
};

static void set_constants(struct key_recovery *v)
{
    mpz_set_str(v->p, "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff", 16);
    mpz_set_str(v->n, "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551", 16);
    mpz_set_str(v->b, "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b", 16);
}

// Sets (x, y) to R. If r is the x of no point, nettle refuses the result.
static void lift(struct key_recovery *v, int parity)
{
    mpz_set(v->x, v->r);
    mpz_pow_ui(v->y, v->x, 3);
    mpz_submul_ui(v->y, v->x, 3);
    mpz_add(v->y, v->y, v->b);
    mpz_cdiv_q_2exp(v->scratch, v->p, 2); // (p + 1) / 4 takes a square root
    mpz_powm(v->y, v->y, v->scratch, v->p);
    if (mpz_tstbit(v->y, 0) != parity)
        mpz_sub(v->y, v->p, v->y);
}

// Multiplies the point (x, y), or the generator, by factor / r. False if the point is not on the
// curve or the factor is 0.
static bool scale(struct key_recovery *v, mpz_t x, mpz_t y, bool generator, const mpz_t factor)
{
    struct ecc_point point;
    struct ecc_scalar scalar;
    ecc_point_init(&point, nettle_get_secp_256r1());
    ecc_scalar_init(&scalar, nettle_get_secp_256r1());
    mpz_invert(v->scratch, v->r, v->n);
    mpz_mul(v->scratch, v->scratch, factor);
    mpz_mod(v->scratch, v->scratch, v->n);
    bool valid = ecc_scalar_set(&scalar, v->scratch) && (generator || ecc_point_set(&point, x, y));
    if (valid) {
        if (generator)
            ecc_point_mul_g(&point, &scalar);
        else
            ecc_point_mul(&point, &scalar, &point);
        ecc_point_get(&point, x, y);
    }
    ecc_scalar_clear(&scalar);
    ecc_point_clear(&point);
    return valid;
}

// Adds the other point to (x, y). False if the sum is the point at infinity.
static bool add_other(struct key_recovery *v)
{
    mpz_sub(v->slope, v->other_y, v->y);
    mpz_sub(v->scratch, v->other_x, v->x);
    if (mpz_sgn(v->scratch) == 0 && mpz_sgn(v->slope) == 0) {
        mpz_mul(v->slope, v->x, v->x);
        mpz_sub_ui(v->slope, v->slope, 1);
        mpz_mul_ui(v->slope, v->slope, 3);
        mpz_mul_ui(v->scratch, v->y, 2);
    }
    if (!mpz_invert(v->scratch, v->scratch, v->p))
        return false;
    mpz_mul(v->slope, v->slope, v->scratch);

    mpz_add(v->x, v->x, v->other_x);
    mpz_submul(v->x, v->slope, v->slope);
    mpz_neg(v->x, v->x);
    mpz_mod(v->x, v->x, v->p);
    mpz_sub(v->y, v->other_x, v->x);
    mpz_mul(v->y, v->y, v->slope);
    mpz_sub(v->y, v->y, v->other_y);
    mpz_mod(v->y, v->y, v->p);
    return true;
}

static bool recover(struct key_recovery *v, int parity)
{
    if (mpz_sgn(v->r) == 0 || mpz_cmp(v->r, v->n) >= 0)
        return false;
    lift(v, parity);
    if (!scale(v, v->x, v->y, false, v->s))
        return false;
    mpz_neg(v->digest, v->digest);
    return !scale(v, v->other_x, v->other_y, true, v->digest) || add_other(v);
}

bool recover_secp256r1(const uint8_t *signature, const struct b256 *digest, uint8_t *key_ret)
{
    uint8_t plain[SIGNATURE_SIZE];
    int parity = split_parity(signature, plain);
    struct key_recovery v;
    mpz_inits(v.p, v.n, v.b, v.r, v.s, v.digest, v.x, v.y, v.other_x, v.other_y, v.slope, v.scratch,
              NULL);
    set_constants(&v);
    nettle_mpz_set_str_256_u(v.r, NUMBER_SIZE, plain);
    nettle_mpz_set_str_256_u(v.s, NUMBER_SIZE, plain + NUMBER_SIZE);
    nettle_mpz_set_str_256_u(v.digest, NUMBER_SIZE, digest->bytes);
    bool recovered = recover(&v, parity);
    if (recovered) {
        nettle_mpz_get_str_256(NUMBER_SIZE, key_ret, v.x);
        nettle_mpz_get_str_256(NUMBER_SIZE, key_ret + NUMBER_SIZE, v.y);
    }
    mpz_clears(v.p, v.n, v.b, v.r, v.s, v.digest, v.x, v.y, v.other_x, v.other_y, v.slope,
               v.scratch, NULL);
    return recovered;
}

// Verification uses nothing that sodium_init() sets up.
bool verify_ed25519(const struct b256 *key, const uint8_t *signature, const uint8_t *message,
                    size_t size)
{
    return crypto_sign_ed25519_verify_detached(signature, message, size, key->bytes) == 0;
}
