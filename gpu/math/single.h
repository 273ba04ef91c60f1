/* `single` is to float what `real` is to double, with the same lanes. It serves sums whose own
 * error is far over its rounding: a GPU does it twice as fast, in half the registers, and has exp
 * and log in hardware. Its functions end in f, as C's do, and err by about 1e-7. Those that take
 * several arguments, as gk_fmaf and gk_pickf do, take plain floats too. */
#ifndef GK_MATH_SINGLE_H
#define GK_MATH_SINGLE_H

#include "gpu/math/elementary.h"

#ifdef __CUDACC__

typedef float single;
typedef bool single_mask;

#define gk_splatf(x) ((float)(x))
#define gk_narrow(x) ((float)(x))
#define gk_widen(x) ((double)(x))
#define gk_narrow_mask(condition) (condition)
#define gk_pickf(condition, a, b) ((condition) ? gk_splatf(a) : gk_splatf(b))
#define gk_fmaf(a, b, c) fmaf(a, b, c)
#define gk_minf(a, b) fminf(a, b)
#define gk_maxf(a, b) fmaxf(a, b)
#define gk_absf(x) fabsf(x)

#define GK_IN_HARDWARE(name, instruction)                     \
    GK_INLINE single name(single x) {                         \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
        return x;                                             \
    }

GK_IN_HARDWARE(gk_inversef, "rcp")
GK_IN_HARDWARE(gk_sqrtf, "sqrt")
GK_IN_HARDWARE(gk_inverse_sqrtf, "rsqrt")
GK_IN_HARDWARE(gk_exp2f, "ex2")
GK_IN_HARDWARE(gk_log2f, "lg2")

#define gk_expf(x) gk_exp2f((x) * (float)(1 / GK_LN2))
#define gk_logf(x) (gk_log2f(x) * (float)GK_LN2)

#else

typedef float single __attribute__((vector_size(4 * GK_LANES)));
typedef int32_t single_mask __attribute__((vector_size(4 * GK_LANES)));
typedef uint32_t single_bits __attribute__((vector_size(4 * GK_LANES)));

#define gk_splatf(x) ((x) - (single){0})
#define gk_narrow(x) __builtin_convertvector(x, single)
#define gk_widen(x) __builtin_convertvector(x, real)
#define gk_narrow_mask(condition) __builtin_convertvector(condition, single_mask)
#define gk_pickf(condition, a, b) gk_blendf((condition), gk_splatf(a), gk_splatf(b))
#define gk_fmaf(a, b, c) gk_fusedf(gk_splatf(a), gk_splatf(b), gk_splatf(c))
#define gk_minf(a, b) gk_lesserf(gk_splatf(a), gk_splatf(b))
#define gk_maxf(a, b) gk_greaterf(gk_splatf(a), gk_splatf(b))
#define gk_absf(x) ((single)((single_bits)(x)&0x7fffffffU))
#define gk_inversef(x) (1.0F / (x))
#define gk_inverse_sqrtf(x) (1.0F / gk_sqrtf(x))
#define gk_logf(x) gk_narrow(gk_log(gk_widen(x)))

GK_INLINE single gk_blendf(single_mask condition, single a, single b) {
    return (single)((condition & (single_mask)a) | (~condition & (single_mask)b));
}

#if GK_LANES == 8
#define gk_fusedf _mm256_fmadd_ps
#define gk_lesserf _mm256_min_ps
#define gk_greaterf _mm256_max_ps
#define gk_sqrtf _mm256_sqrt_ps
#elif GK_LANES == 4
#define gk_fusedf _mm_fmadd_ps
#define gk_lesserf _mm_min_ps
#define gk_greaterf _mm_max_ps
#define gk_sqrtf _mm_sqrt_ps
#else

GK_INLINE single gk_fusedf(single a, single b, single c) {
#ifdef FP_FAST_FMAF
    return (single){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1])};
#else
    return a * b + c;
#endif
}

GK_INLINE single gk_lesserf(single a, single b) {
    return gk_blendf(a < b, a, b);
}

GK_INLINE single gk_greaterf(single a, single b) {
    return gk_blendf(a > b, a, b);
}

GK_INLINE single gk_sqrtf(single x) {
    return (single){sqrtf(x[0]), sqrtf(x[1])};
}

#endif
#endif

/* A NaN becomes `low`. Here and in gk_minf and gk_maxf, only the first argument may be one. */
#define gk_clampf(x, low, high) gk_minf(gk_maxf(x, low), high)

GK_INLINE single gk_hornerf(const float *coefficients, int terms, single x) {
    single sum = gk_splatf(coefficients[0]);
    GK_UNROLL
    for (int i = 1; i < terms; i++) sum = gk_fmaf(sum, x, coefficients[i]);
    return sum;
}

/* (exp(x) - 1) / x, for |x| up to ln(2) / 2. */
GK_INLINE single gk_mean_expf(single x) {
    return gk_hornerf(gk_expf_polynomial, GK_TERMS(gk_expf_polynomial), x);
}

#ifndef __CUDACC__
/* For x up to 88. Below -60 it is 0, as a CPU is slow with numbers too small to be normal. */
GK_INLINE single gk_expf(single x) {
    const float shifter = 0x1.8p23F;
    single shifted = gk_fmaf(x, (float)(1 / GK_LN2), shifter);
    single r = gk_fmaf(shifted - shifter, (float)-GK_LN2, x);
    single power = gk_fmaf(r, gk_mean_expf(r), 1.0F);
    return gk_pickf(x < -60.0F, 0.0F, (single)((single_bits)power + ((single_bits)shifted << 23)));
}
#endif

/* exp(x) - 1, given `power` = exp(x). */
GK_INLINE single gk_less_onef(single x, single power) {
    return gk_pickf(gk_absf(x) < 0.34F, x * gk_mean_expf(x), power - 1.0F);
}

/* exp(x) n(z) */
GK_INLINE single gk_scaled_densityf(single x, single z) {
    return gk_expf(gk_fmaf(-0.5F * z, z, x - 0.9189385F));
}

/* scale N(z), given `density` = scale n(z). */
GK_INLINE single gk_scaled_normalf(single scale, single z, single density) {
    single u = gk_inversef(gk_absf(z) + 4.0F);
    single tail = density * u * gk_hornerf(gk_millsf_polynomial, GK_TERMS(gk_millsf_polynomial), u);
    return gk_pickf(z < 0.0F, tail, scale - tail);
}

#endif
