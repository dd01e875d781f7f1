// The curve alt_bn128, y^2 = x^3 + 3, its twist, and the pairing check. All inputs are public, so
// nothing here takes constant time.
#pragma once

#include "firmware-sim/crypto/bn254_field.h"

enum { BN254_G1_SIZE = 2 * FP_SIZE, BN254_G2_SIZE = 4 * FP_SIZE };

// A point of the curve (G1), with real coordinates, or of the twist (G2). (0, 0) is infinity.
struct bn254_point {
    struct fp2 x, y;
};

// 9 + i: the twist is y^2 = x^3 + 3 / (9 + i).
struct fp2 bn254_twist(void);

// False unless the bytes are reduced coordinates of a point of the group. G2 has imaginary parts
// first.
bool bn254_read_g1(const uint8_t *bytes, struct bn254_point *ret);
bool bn254_read_g2(const uint8_t *bytes, struct bn254_point *ret);
void bn254_write_g1(const struct bn254_point *point, uint8_t *bytes);

bool bn254_is_infinity(const struct bn254_point *point);

// Also gives the slope of the line through the two, if it has one and `slope_ret` is not NULL.
void bn254_add(struct bn254_point *sum, const struct bn254_point *addend, struct fp2 *slope_ret);
struct bn254_point bn254_multiply(const struct bn254_point *point, struct fp scalar);

enum { FP12_DEGREE = 6 };

struct fp12 {
    struct fp2 of_w[FP12_DEGREE];
};

// A product of pairings, before their final power.
struct bn254_product {
    struct fp12 value;
    struct fp2 frobenius[FP12_DEGREE]; // (w^k)^p / w^k
};

void bn254_product_init(struct bn254_product *product);
void bn254_product_add(struct bn254_product *product, const struct bn254_point *g1,
                       const struct bn254_point *g2);
bool bn254_product_is_one(const struct bn254_product *product);
