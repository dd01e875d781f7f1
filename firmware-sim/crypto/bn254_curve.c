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

// The point (x / z^2, y / z^3), or infinity if z is 0. Steps on it need no division.
struct jacobian {
    struct fp2 x, y, z;
};

static struct fp2 twice(struct fp2 a)
{
    return fp2_add(a, a);
}

static struct fp2 square(struct fp2 a)
{
    return fp2_multiply(a, a);
}

static void jacobian_double(struct jacobian *p)
{
    struct fp2 xx = square(p->x), twice_yy = twice(square(p->y));
    struct fp2 rise = fp2_add(twice(xx), xx), scaled_x = twice(fp2_multiply(p->x, twice_yy));
    p->z = twice(fp2_multiply(p->y, p->z));
    p->x = fp2_subtract(square(rise), twice(scaled_x));
    p->y = fp2_subtract(fp2_multiply(rise, fp2_subtract(scaled_x, p->x)), twice(square(twice_yy)));
}

// The addend is not infinity.
static void jacobian_add(struct jacobian *p, const struct bn254_point *addend)
{
    if (fp2_is_zero(p->z)) {
        *p = (struct jacobian){addend->x, addend->y, fp2_small(1, 0)};
        return;
    }
    struct fp2 zz = square(p->z);
    struct fp2 run = fp2_subtract(fp2_multiply(addend->x, zz), p->x);
    struct fp2 rise = fp2_subtract(fp2_multiply(addend->y, fp2_multiply(zz, p->z)), p->y);
    if (fp2_is_zero(run) && fp2_is_zero(rise)) {
        jacobian_double(p);
        return;
    }
    struct fp2 run_squared = square(run), run_cubed = fp2_multiply(run_squared, run);
    struct fp2 scaled_x = fp2_multiply(p->x, run_squared);
    p->x = fp2_subtract(square(rise), fp2_add(run_cubed, twice(scaled_x)));
    p->y = fp2_subtract(fp2_multiply(rise, fp2_subtract(scaled_x, p->x)),
                        fp2_multiply(p->y, run_cubed));
    p->z = fp2_multiply(p->z, run);
}

struct bn254_point bn254_multiply(const struct bn254_point *point, struct fp scalar)
{
    struct jacobian multiple = {0};
    for (unsigned bit = 8 * FP_SIZE; bit-- > 0 && !bn254_is_infinity(point);) {
        jacobian_double(&multiple);
        if (fp_bit(&scalar, bit))
            jacobian_add(&multiple, point);
    }
    if (fp2_is_zero(multiple.z))
        return (struct bn254_point){0};
    struct fp2 zz = square(multiple.z);
    return (struct bn254_point){fp2_divide(multiple.x, zz),
                                fp2_divide(multiple.y, fp2_multiply(zz, multiple.z))};
}
