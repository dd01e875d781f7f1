#include "firmware-sim/crypto/bn254_field.h"

#include "common/bytes.h"

_Static_assert(GMP_NUMB_BITS == 64, "the constants are written in 64-bit limbs");

const struct fp bn254_prime = {
    {0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d, 0x30644e72e131a029}};
const struct fp bn254_order = {
    {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}};

// 2^512 modulo p, and -1/p modulo 2^64.
static const struct fp radix_squared = {
    {0xf32cfc5b538afa89, 0xb5e71911d44501fb, 0x47ab1eff0a417ff6, 0x06d89f71cab8351f}};
static const mp_limb_t reducer = 0x87d20782e4866389;

// A call into GMP would cost as much as each of these, so they are written out and unrolled.
#define FOR_EACH_LIMB(i) _Pragma("GCC unroll 4") for (size_t i = 0; (i) < FP_LIMBS; (i)++)

typedef unsigned __int128 double_limb;

// Modulo 2^256. The mask, all ones or zero, selects whether to add at all.
static inline struct fp add_limbs(struct fp a, struct fp b, mp_limb_t mask)
{
    bool carry = false;
    FOR_EACH_LIMB(i)
    {
        bool first = __builtin_add_overflow(a.limb[i], b.limb[i] & mask, &a.limb[i]);
        carry = first | __builtin_add_overflow(a.limb[i], carry, &a.limb[i]);
    }
    return a;
}

// Also reduces `a`, if it is below 2p and `b` is p.
static inline struct fp subtract(struct fp a, struct fp b)
{
    bool borrow = false;
    FOR_EACH_LIMB(i)
    {
        bool first = __builtin_sub_overflow(a.limb[i], b.limb[i], &a.limb[i]);
        borrow = first | __builtin_sub_overflow(a.limb[i], borrow, &a.limb[i]);
    }
    return add_limbs(a, bn254_prime, -(mp_limb_t)borrow);
}

static inline struct fp add(struct fp a, struct fp b)
{
    return subtract(add_limbs(a, b, GMP_NUMB_MAX), bn254_prime);
}

// a b / 2^256. Each round adds the multiple of p that clears the lowest limb, and drops that limb.
// With `a` below p, which has two bits to spare, nothing is carried out of the top.
static struct fp multiply(struct fp a, struct fp b)
{
    struct fp sum = {{0}};
    FOR_EACH_LIMB(i)
    {
        mp_limb_t factor = (sum.limb[0] + a.limb[0] * b.limb[i]) * reducer;
        double_limb product = 0, reduced = 0;
        FOR_EACH_LIMB(j)
        {
            product = (double_limb)a.limb[j] * b.limb[i] + sum.limb[j] + (mp_limb_t)(product >> 64);
            reduced = (double_limb)factor * bn254_prime.limb[j] + (mp_limb_t)product +
                      (mp_limb_t)(reduced >> 64);
            if (j > 0)
                sum.limb[j - 1] = (mp_limb_t)reduced;
        }
        sum.limb[FP_LIMBS - 1] = (mp_limb_t)(product >> 64) + (mp_limb_t)(reduced >> 64);
    }
    return subtract(sum, bn254_prime);
}

static struct fp invert(struct fp a)
{
    mpz_t inverse, number, prime;
    mpz_init(inverse);
    mpz_invert(inverse, mpz_roinit_n(number, a.limb, FP_LIMBS),
               mpz_roinit_n(prime, bn254_prime.limb, FP_LIMBS));
    for (mp_size_t i = 0; i < FP_LIMBS; i++)
        a.limb[i] = mpz_getlimbn(inverse, i);
    mpz_clear(inverse);
    return multiply(multiply(a, radix_squared), radix_squared);
}

struct fp fp_number(const uint8_t *bytes)
{
    struct fp number;
    for (size_t i = 0; i < FP_LIMBS; i++)
        number.limb[FP_LIMBS - 1 - i] = load_be64(bytes + 8 * i);
    return number;
}

bool fp_read(const uint8_t *bytes, struct fp *ret)
{
    struct fp number = fp_number(bytes);
    *ret = multiply(radix_squared, number);
    return mpn_cmp(number.limb, bn254_prime.limb, FP_LIMBS) < 0;
}

void fp_write(struct fp a, uint8_t *bytes)
{
    struct fp number = multiply(a, (struct fp){{1}});
    for (size_t i = 0; i < FP_LIMBS; i++)
        store_be64(bytes + 8 * i, number.limb[FP_LIMBS - 1 - i]);
}

struct fp2 fp2_small(unsigned re, unsigned im)
{
    return (struct fp2){multiply((struct fp){{re}}, radix_squared),
                        multiply((struct fp){{im}}, radix_squared)};
}

bool fp2_equal(struct fp2 a, struct fp2 b)
{
    return memcmp(&a, &b, sizeof(a)) == 0;
}

bool fp2_is_zero(struct fp2 a)
{
    return fp2_equal(a, (struct fp2){0});
}

struct fp2 fp2_add(struct fp2 a, struct fp2 b)
{
    return (struct fp2){add(a.re, b.re), add(a.im, b.im)};
}

struct fp2 fp2_subtract(struct fp2 a, struct fp2 b)
{
    return (struct fp2){subtract(a.re, b.re), subtract(a.im, b.im)};
}

struct fp2 fp2_negate(struct fp2 a)
{
    return fp2_subtract((struct fp2){0}, a);
}

struct fp2 fp2_conjugate(struct fp2 a)
{
    return (struct fp2){a.re, subtract((struct fp){{0}}, a.im)};
}

struct fp2 fp2_multiply(struct fp2 a, struct fp2 b)
{
    struct fp reals = multiply(a.re, b.re);
    if (mpn_zero_p(a.im.limb, FP_LIMBS) && mpn_zero_p(b.im.limb, FP_LIMBS))
        return (struct fp2){.re = reals};
    struct fp imaginaries = multiply(a.im, b.im);
    struct fp all = multiply(add(a.re, a.im), add(b.re, b.im));
    return (struct fp2){subtract(reals, imaginaries), subtract(all, add(reals, imaginaries))};
}

struct fp2 fp2_divide(struct fp2 a, struct fp2 b)
{
    struct fp2 conjugate = fp2_conjugate(b);
    struct fp2 scale = {.re = invert(fp2_multiply(b, conjugate).re)};
    return fp2_multiply(fp2_multiply(a, conjugate), scale);
}

struct fp2 fp2_power(struct fp2 a, struct fp exponent)
{
    struct fp2 power = fp2_small(1, 0);
    for (unsigned bit = 8 * FP_SIZE; bit-- > 0;) {
        power = fp2_multiply(power, power);
        if (fp_bit(&exponent, bit))
            power = fp2_multiply(power, a);
    }
    return power;
}
