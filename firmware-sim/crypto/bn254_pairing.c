// The optimal ate pairing on alt_bn128. Its values are polynomials in w over the quadratic
// extension, with w^6 = 9 + i; the twist maps (x, y) to (x w^2, y w^3).
#include "firmware-sim/crypto/bn254.h"

// 6u + 2, for the curve's parameter u.
static const struct fp loop_count = {{0x9d797039be763ba8, 1}};
enum { LOOP_COUNT_BITS = 65 };

// (p^4 - p^2 + 1) / order, in base p, lowest digit first.
static const struct fp hard_exponent[] = {
    {{0x85989436d0f9fa91, 0x5cea24f6fd736bea, 0x048b6e193fd84104, 0x30644e72e131a029}},
    {{0x138f3176606a30c5, 0x3b852988dae41fe4, 0x048b6e193fd84105, 0x30644e72e131a029}},
    {{0xf83e9682e87cfd46, 0x6f4d8248eeb859fb, 0x0000000000000000, 0x0000000000000000}},
    {{0x0000000000000001, 0x0000000000000000, 0x0000000000000000, 0x0000000000000000}},
};
enum { HARD_DIGITS = sizeof(hard_exponent) / sizeof(hard_exponent[0]) };

static struct fp12 fp12_one(void)
{
    return (struct fp12){{fp2_small(1, 0)}};
}

// Folds a product's terms from w^6 on into the lower ones.
static struct fp12 fp12_fold(const struct fp2 *terms)
{
    struct fp12 folded;
    struct fp2 w_to_the_sixth = bn254_twist();
    for (size_t i = 0; i < FP12_DEGREE; i++)
        folded.of_w[i] = fp2_add(terms[i], fp2_multiply(terms[i + FP12_DEGREE], w_to_the_sixth));
    return folded;
}

// Lines have three zero coefficients, so they go second.
static struct fp12 fp12_multiply(const struct fp12 *a, const struct fp12 *b)
{
    struct fp2 terms[2 * FP12_DEGREE] = {0};
    for (size_t j = 0; j < FP12_DEGREE; j++) {
        if (fp2_is_zero(b->of_w[j]))
            continue;
        for (size_t i = 0; i < FP12_DEGREE; i++)
            terms[i + j] = fp2_add(terms[i + j], fp2_multiply(a->of_w[i], b->of_w[j]));
    }
    return fp12_fold(terms);
}

static struct fp12 fp12_square(const struct fp12 *a)
{
    struct fp2 terms[2 * FP12_DEGREE] = {0};
    for (size_t j = 0; j < FP12_DEGREE; j++) {
        struct fp2 twice = fp2_add(a->of_w[j], a->of_w[j]);
        for (size_t i = 0; i <= j; i++)
            terms[i + j] =
                fp2_add(terms[i + j], fp2_multiply(a->of_w[i], i < j ? twice : a->of_w[j]));
    }
    return fp12_fold(terms);
}

// What becomes of the coefficient of w^degree when a value is raised to the power p.
static struct fp2 frobenius_term(const struct bn254_product *product, struct fp2 a, size_t degree)
{
    return fp2_multiply(fp2_conjugate(a), product->frobenius[degree]);
}

static struct fp12 frobenius(const struct bn254_product *product, struct fp12 a)
{
    for (size_t i = 0; i < FP12_DEGREE; i++)
        a.of_w[i] = frobenius_term(product, a.of_w[i], i);
    return a;
}

static struct bn254_point frobenius_point(const struct bn254_product *product,
                                          const struct bn254_point *point)
{
    return (struct bn254_point){frobenius_term(product, point->x, 2),
                                frobenius_term(product, point->y, 3)};
}

void bn254_product_init(struct bn254_product *product)
{
    struct fp sixth; // (p - 1) / 6
    mpn_divrem_1(sixth.limb, 0, bn254_prime.limb, FP_LIMBS, FP12_DEGREE);
    struct fp2 factor = fp2_power(bn254_twist(), sixth);
    product->value = fp12_one();
    product->frobenius[0] = fp2_small(1, 0);
    for (size_t i = 1; i < FP12_DEGREE; i++)
        product->frobenius[i] = fp2_multiply(product->frobenius[i - 1], factor);
}

// Adds `addend` to `sum`, and multiplies `value` by the line through the two, taken at `at`.
static void add_along_line(struct fp12 *value, struct bn254_point *sum, struct bn254_point addend,
                           const struct bn254_point *at)
{
    struct fp2 slope = {0};
    bn254_add(sum, &addend, &slope);
    struct fp12 line = {{
        [0] = at->y,
        [1] = fp2_negate(fp2_multiply(slope, at->x)),
        [3] = fp2_subtract(fp2_multiply(slope, addend.x), addend.y),
    }};
    *value = fp12_multiply(value, &line);
}

void bn254_product_add(struct bn254_product *product, const struct bn254_point *g1,
                       const struct bn254_point *g2)
{
    if (bn254_is_infinity(g1) || bn254_is_infinity(g2))
        return;
    struct fp12 value = fp12_one();
    struct bn254_point sum = *g2;
    for (unsigned bit = LOOP_COUNT_BITS - 1; bit-- > 0;) {
        value = fp12_square(&value);
        add_along_line(&value, &sum, sum, g1);
        if (fp_bit(&loop_count, bit))
            add_along_line(&value, &sum, *g2, g1);
    }
    struct bn254_point once = frobenius_point(product, g2);
    struct bn254_point twice = frobenius_point(product, &once);
    twice.y = fp2_negate(twice.y);
    add_along_line(&value, &sum, once, g1);
    add_along_line(&value, &sum, twice, g1);
    product->value = fp12_multiply(&product->value, &value);
}

// Raises to all the digits at once, with a table of the products of base^(p^digit).
static struct fp12 raise_to_hard_exponent(const struct bn254_product *product, struct fp12 base)
{
    struct fp12 table[1 << HARD_DIGITS] = {fp12_one()};
    for (size_t size = 1; size < 1 << HARD_DIGITS; size *= 2, base = frobenius(product, base)) {
        for (size_t i = 0; i < size; i++)
            table[size + i] = fp12_multiply(&base, &table[i]);
    }
    struct fp12 power = fp12_one();
    for (unsigned bit = 8 * FP_SIZE; bit-- > 0;) {
        size_t index = 0;
        for (size_t digit = 0; digit < HARD_DIGITS; digit++)
            index |= (size_t)fp_bit(&hard_exponent[digit], bit) << digit;
        power = fp12_square(&power);
        power = fp12_multiply(&power, &table[index]);
    }
    return power;
}

// The final exponent is (p^2 + 1), times the hard one, times (p^6 - 1). The last step would give 1
// exactly if the power p^6, which negates w, changes nothing; so it need not be taken.
bool bn254_product_is_one(const struct bn254_product *product)
{
    struct fp12 value = frobenius(product, frobenius(product, product->value));
    value = raise_to_hard_exponent(product, fp12_multiply(&value, &product->value));
    return fp2_is_zero(value.of_w[1]) && fp2_is_zero(value.of_w[3]) && fp2_is_zero(value.of_w[5]);
}
