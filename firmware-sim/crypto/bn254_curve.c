// Points of alt_bn128 and of its twist, which add by the same rule.
#include "firmware-sim/crypto/bn254.h"

struct fp2 bn254_twist(void)
{
    return fp2_small(9, 1);
}

bool bn254_is_infinity(const struct bn254_point *point)
{
    return fp2_is_zero(point->x) && fp2_is_zero(point->y);
}

static bool is_on_curve(const struct bn254_point *point, struct fp2 constant)
{
    struct fp2 cube = fp2_multiply(fp2_multiply(point->x, point->x), point->x);
    return bn254_is_infinity(point) ||
           fp2_equal(fp2_multiply(point->y, point->y), fp2_add(cube, constant));
}

bool bn254_read_g1(const uint8_t *bytes, struct bn254_point *ret)
{
    *ret = (struct bn254_point){0};
    return fp_read(bytes, &ret->x.re) && fp_read(bytes + FP_SIZE, &ret->y.re) &&
           is_on_curve(ret, fp2_small(3, 0));
}

bool bn254_read_g2(const uint8_t *bytes, struct bn254_point *ret)
{
    if (!fp_read(bytes, &ret->x.im) || !fp_read(bytes + FP_SIZE, &ret->x.re) ||
        !fp_read(bytes + 2 * FP_SIZE, &ret->y.im) || !fp_read(bytes + 3 * FP_SIZE, &ret->y.re) ||
        !is_on_curve(ret, fp2_divide(fp2_small(3, 0), bn254_twist())))
        return false;
    // Unlike the curve, the twist has points outside the group.
    struct bn254_point multiple = bn254_multiply(ret, bn254_order);
    return bn254_is_infinity(&multiple);
}

void bn254_write_g1(const struct bn254_point *point, uint8_t *bytes)
{
    fp_write(point->x.re, bytes);
    fp_write(point->y.re, bytes + FP_SIZE);
}

void bn254_add(struct bn254_point *sum, const struct bn254_point *addend, struct fp2 *slope_ret)
{
    const struct bn254_point a = *sum, b = *addend;
    if (bn254_is_infinity(&a) || bn254_is_infinity(&b)) {
        *sum = bn254_is_infinity(&a) ? b : a;
        return;
    }
    struct fp2 rise = fp2_subtract(b.y, a.y), run = fp2_subtract(b.x, a.x);
    if (fp2_is_zero(run) && fp2_is_zero(rise)) {
        struct fp2 square = fp2_multiply(a.x, a.x);
        rise = fp2_add(fp2_add(square, square), square);
        run = fp2_add(a.y, a.y);
    }
    if (fp2_is_zero(run)) {
        *sum = (struct bn254_point){0};
        return;
    }
    struct fp2 slope = fp2_divide(rise, run);
    sum->x = fp2_subtract(fp2_multiply(slope, slope), fp2_add(a.x, b.x));
    sum->y = fp2_subtract(fp2_multiply(slope, fp2_subtract(a.x, sum->x)), a.y);
    if (slope_ret)
        *slope_ret = slope;
}

struct bn254_point bn254_multiply(const struct bn254_point *point, struct fp scalar)
{
    struct bn254_point multiple = {0};
    for (unsigned bit = 8 * FP_SIZE; bit-- > 0;) {
        bn254_add(&multiple, &multiple, NULL);
        if (fp_bit(&scalar, bit))
            bn254_add(&multiple, point, NULL);
    }
    return multiple;
}
