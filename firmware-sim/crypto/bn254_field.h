// The field of the curve alt_bn128 and its quadratic extension.
#pragma once

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

enum { FP_LIMBS = 4, FP_SIZE = 32 };

// A number of 256 bits. As an element of the field it is in Montgomery form: times 2^256, modulo p.
struct fp {
    mp_limb_t limb[FP_LIMBS];
};

// re + im i, where i^2 = -1.
struct fp2 {
    struct fp re, im;
};

extern const struct fp bn254_prime, bn254_order;

// Big-endian bytes as a plain number.
struct fp fp_number(const uint8_t *bytes);

static inline bool fp_bit(const struct fp *number, unsigned bit)
{
    return number->limb[bit / 64] >> bit % 64 & 1;
}

// False if the number is not below p.
bool fp_read(const uint8_t *bytes, struct fp *ret);
void fp_write(struct fp a, uint8_t *bytes);

struct fp2 fp2_small(unsigned re, unsigned im);
bool fp2_is_zero(struct fp2 a);
bool fp2_equal(struct fp2 a, struct fp2 b);
struct fp2 fp2_add(struct fp2 a, struct fp2 b);
struct fp2 fp2_subtract(struct fp2 a, struct fp2 b);
struct fp2 fp2_negate(struct fp2 a);
struct fp2 fp2_conjugate(struct fp2 a);
struct fp2 fp2_multiply(struct fp2 a, struct fp2 b);
struct fp2 fp2_divide(struct fp2 a, struct fp2 b); // b is not zero
struct fp2 fp2_power(struct fp2 a, struct fp exponent);
