/* exp, log and Mills' ratio over `real`. They are our own so that they vectorise, and so that every
 * target with a fused multiply-add rounds alike. They trust their domain: guard it first. */
#ifndef GK_MATH_ELEMENTARY_H
#define GK_MATH_ELEMENTARY_H

#include "gpu/math/coefficients.h"
#include "gpu/math/real.h"

#define GK_TERMS(array) ((int)(sizeof(array) / sizeof *(array)))

#define GK_SQRT_2PI 2.5066282746310007
#define GK_LN2 0.6931471805599453
/* ln 2 in two parts. The first times an exponent is exact. */
#define GK_LN2_HIGH 0x1.62e42feep-1
#define GK_LN2_LOW 0x1.a39ef35793c76p-33

GK_INLINE real gk_horner(const double *coefficients, int terms, real x) {
    real sum = gk_splat(coefficients[0]);
    GK_UNROLL
    for (int i = 1; i < terms; i++) sum = gk_fma(sum, x, coefficients[i]);
    return sum;
}

/* For x up to 709. Below -708 it is 0. */
GK_INLINE real gk_exp(real x) {
    /* Adding this rounds to a whole number, and leaves it, biased, in the low bits. */
    const double shifter = 0x1.8p52 + 1023;
    real shifted = gk_fma(x, 1 / GK_LN2, shifter);
    real exponent = shifted - shifter;
    real r = gk_fma(exponent, -GK_LN2_LOW, gk_fma(exponent, -GK_LN2_HIGH, x));
    real power =
        1.0 + gk_fma(r * r, gk_horner(gk_exp_polynomial, GK_TERMS(gk_exp_polynomial), r), r);
    return gk_pick(x < -708.0, 0.0, power * gk_real_of(gk_bits_of(shifted) << 52));
}

/* For positive, normal, finite x. */
GK_INLINE real gk_log(real x) {
    const uint64_t root_half = 0x3fe6a09e667f3bcd;
    const uint64_t one = 0x3ff0000000000000;
    /* x = 2^exponent m, with m from sqrt(1/2) to sqrt(2) */
    bits biased = (gk_bits_of(x) + (one - root_half)) >> 52;
    real m = gk_real_of(gk_bits_of(x) - (biased << 52) + one);
    real exponent = gk_real_of(biased | 0x4330000000000000) - (0x1p52 + 1023);
    real f = gk_quotient(m - 1.0, m + 1.0);
    real rest = f * (f * f) * gk_horner(gk_log_polynomial, GK_TERMS(gk_log_polynomial), f * f);
    return gk_fma(exponent, GK_LN2_HIGH, gk_fma(2.0, f, gk_fma(exponent, GK_LN2_LOW, rest)));
}

GK_INLINE real gk_normal_density(real z) {
    return gk_exp(-0.5 * z * z) * (1 / GK_SQRT_2PI);
}

/* Mills' ratio R(z) = N(-z) / n(z) at two points. */
typedef struct {
    real near, far; /* R at the smaller and at the larger */
    real slope;     /* (near - far) / their distance; -R' where they meet */
} gk_mills;

/* For -1 <= z_near <= z_far. An option's time value is a difference of two such ratios. Horner's
 * rule yields the polynomial's divided difference along with its value, so that difference comes
 * with no cancellation, however close the points are. */
GK_INLINE gk_mills gk_mills_pair(real z_near, real z_far) {
    real u_near = gk_quotient(5.0, z_near + 6.0);
    real u_far = gk_quotient(5.0, z_far + 6.0);
    real y_near = gk_fma(-2.0, u_near, 1.0);
    real y_far = gk_fma(-2.0, u_far, 1.0);
    real at_far = gk_splat(gk_mills_polynomial[0]);
    real divided = gk_splat(0.0);
    GK_UNROLL
    for (int i = 1; i < GK_TERMS(gk_mills_polynomial); i++) {
        divided = gk_fma(divided, y_near, at_far);
        at_far = gk_fma(at_far, y_far, gk_mills_polynomial[i]);
    }
    gk_mills ratio;
    ratio.far = u_far * at_far;
    ratio.slope = 0.2 * u_near * u_far * gk_fma(-2.0 * u_near, divided, at_far);
    ratio.near = gk_fma(z_far - z_near, ratio.slope, ratio.far);
    return ratio;
}

#endif
