/* With single.h, the only header that knows the target. Formulas are written over `real`: a double
 * under nvcc, and a vector of GK_LANES doubles on a CPU. They choose with gk_pick instead of
 * branching, so that no lane's result depends on its neighbours. Any argument of these macros may
 * be a plain double. */
#ifndef GK_MATH_REAL_H
#define GK_MATH_REAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__

#define GK_LANES 1
#define GK_INLINE static __device__ __forceinline__
#define GK_OUTLINE static __device__ __noinline__
#define GK_TABLE static __constant__ const float
/* For one that would crowd the rest out of the 2 KiB cache of constants. */
#define GK_LARGE_TABLE static __device__ __align__(16) const float
/* Not const, or each use would be two instructions that build the number, where one can load it. */
#define GK_POLYNOMIAL static __constant__ double
#define GK_UNROLL _Pragma("unroll")
#define GK_ROLLED _Pragma("unroll 1")
#define GK_UNROLL_SOME _Pragma("unroll 8") /* so that loads overlap */
#define GK_UNROLL_GRID GK_UNROLL           /* so that the nodes stay in registers */
#define GK_LANE(vector, lane) (vector)

typedef double real;
typedef bool mask;
typedef uint64_t bits;

#define gk_splat(x) ((double)(x))
#define gk_pick(condition, a, b) ((condition) ? gk_splat(a) : gk_splat(b))
#define gk_not(condition) (!(condition))
#define gk_any(condition) (condition)
#define gk_fma(a, b, c) fma(gk_splat(a), gk_splat(b), gk_splat(c))
#define gk_sqrt(x) sqrt(x)
#define gk_abs(x) fabs(x)
#define gk_bits_of(x) ((bits)__double_as_longlong(x))
#define gk_real_of(x) __longlong_as_double((long long)(x))

/* max(x, 0) for a number, without the slower arithmetic of doubles. */
GK_INLINE real gk_not_negative(real x) {
    int high = __double2hiint(x);
    return __hiloint2double(max(high, 0), __double2loint(x) & ~(high >> 31));
}

/* gk_pick where both sides are always computed. A branch would stall the lattice's loop. */
GK_INLINE real gk_select(mask condition, real a, real b) {
    asm("{.reg .pred p; setp.ne.b32 p, %2, 0; selp.f64 %0, %0, %1, p;}"
        : "+d"(a)
        : "d"(b), "r"((int)condition));
    return a;
}

/* 1 / x within 1e-12, for a normal x. */
GK_INLINE real gk_quick_inverse(real x) {
    real inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    return fma(fma(-x, inverse, 1.0), inverse, inverse);
}

/* a / b where b and the result are normal or a is 0. It spares the branch for other cases, across
 * which the compiler would overlap nothing. */
GK_INLINE real gk_quotient(real a, real b) {
    real inverse = gk_quick_inverse(b);
    inverse = fma(fma(-b, inverse, 1.0), inverse, inverse);
    real rough = a * inverse;
    return fma(fma(-b, rough, a), inverse, rough);
}

/* True if any of an array is under `limit`, which is positive, and perhaps if one is near. It
 * compares the high words as integers, which leaves the units for doubles free. */
GK_INLINE mask gk_may_be_under(const real *array, int count, real limit) {
    int least = __double2hiint(array[0]);
    GK_UNROLL
    for (int i = 1; i < count; i++) least = min(least, __double2hiint(array[i]));
    return least <= __double2hiint(limit);
}

/* False unless all of an array are under `limit`, which is negative, and perhaps if one is near. */
GK_INLINE mask gk_are_all_under(const real *array, int count, real limit) {
    unsigned least = __double2hiint(array[0]);
    GK_UNROLL
    for (int i = 1; i < count; i++) least = min(least, (unsigned)__double2hiint(array[i]));
    return least > (unsigned)__double2hiint(limit);
}

/* Within 1e-6, for x > 0. */
GK_INLINE real gk_rough_sqrt(real x) {
    real inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    return x * inverse;
}

#else

#if defined(__AVX512F__)
#define GK_LANES 8
#elif defined(__AVX2__)
#define GK_LANES 4
#else
#define GK_LANES 2
#endif
#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* Instrumented, the formulas would take minutes to compile inlined and unrolled. */
#define GK_INLINE static inline
#define GK_UNROLL
#else
#define GK_INLINE static inline __attribute__((always_inline))
#define GK_UNROLL _Pragma("GCC unroll 32")
#endif
#define GK_OUTLINE static __attribute__((noinline, unused))
#define GK_TABLE static const float
#define GK_LARGE_TABLE GK_TABLE
#define GK_POLYNOMIAL static const double
#define GK_ROLLED
#define GK_UNROLL_SOME
#define GK_UNROLL_GRID
#define GK_LANE(vector, lane) ((vector)[lane])

typedef double real __attribute__((vector_size(8 * GK_LANES)));
typedef int64_t mask __attribute__((vector_size(8 * GK_LANES)));
typedef uint64_t bits __attribute__((vector_size(8 * GK_LANES)));

#define gk_splat(x) ((x) - (real){0})
#define gk_pick(condition, a, b) gk_blend((condition), gk_splat(a), gk_splat(b))
#define gk_not(condition) (~(condition))
#define gk_fma(a, b, c) gk_fused(gk_splat(a), gk_splat(b), gk_splat(c))
#define gk_select(condition, a, b) gk_pick(condition, a, b)
#define gk_quick_inverse(x) (1.0 / (x))
#define gk_quotient(a, b) ((a) / (b))
#define gk_rough_sqrt(x) gk_sqrt(x)
#define gk_not_negative(x) gk_max(x, 0.0)
#define gk_abs(x) gk_real_of(gk_bits_of(x) << 1 >> 1)
#define gk_bits_of(x) ((bits)(x))
#define gk_real_of(x) ((real)(x))

GK_INLINE real gk_blend(mask condition, real a, real b) {
#if GK_LANES == 2 && defined(__x86_64__)
    /* gcc 12 crashes on the plain form below, for want of a 64-bit comparison in SSE2. */
    return _mm_or_pd(_mm_and_pd((real)condition, a), _mm_andnot_pd((real)condition, b));
#else
    return (real)((condition & (mask)a) | (~condition & (mask)b));
#endif
}

GK_INLINE bool gk_any(mask condition) {
#if GK_LANES == 8
    return _mm512_movepi64_mask((__m512i)condition) != 0;
#elif GK_LANES == 4
    return _mm256_movemask_pd((real)condition) != 0;
#elif defined(__x86_64__)
    return _mm_movemask_pd((real)condition) != 0;
#else
    return (condition[0] | condition[1]) != 0;
#endif
}

GK_INLINE mask gk_may_be_under(const real *array, int count, real limit) {
    mask is_over = array[0] >= limit;
    GK_UNROLL
    for (int i = 1; i < count; i++) is_over &= array[i] >= limit;
    return ~is_over;
}

GK_INLINE mask gk_are_all_under(const real *array, int count, real limit) {
    mask is_under = array[0] < limit;
    GK_UNROLL
    for (int i = 1; i < count; i++) is_under &= array[i] < limit;
    return is_under;
}

GK_INLINE real gk_fused(real a, real b, real c) {
#if GK_LANES == 8
    return _mm512_fmadd_pd(a, b, c);
#elif GK_LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#elif defined(FP_FAST_FMA)
    return (real){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#else
    return a * b + c; /* a software fma would be fifty times slower */
#endif
}

GK_INLINE real gk_sqrt(real x) {
#if GK_LANES == 8
    return _mm512_sqrt_pd(x);
#elif GK_LANES == 4
    return _mm256_sqrt_pd(x);
#else
    return (real){sqrt(x[0]), sqrt(x[1])};
#endif
}

#endif

/* If either is NaN, these give `b`. */
#define gk_min(a, b) gk_lesser(gk_splat(a), gk_splat(b))
#define gk_max(a, b) gk_greater(gk_splat(a), gk_splat(b))

GK_INLINE real gk_lesser(real a, real b) {
    return gk_pick(a < b, a, b);
}

GK_INLINE real gk_greater(real a, real b) {
    return gk_pick(a > b, a, b);
}

GK_INLINE mask gk_is_number(real x) {
    return x == x; /* NOLINT(misc-redundant-expression): false for NaN */
}

#define gk_clamp(x, low, high) gk_min(gk_max(x, low), high)

/* To the nearest whole number, for |x| < 2^51. */
GK_INLINE real gk_round(real x) {
    return (x + 0x1.8p52) - 0x1.8p52;
}

/* Each lane's own item of an array. `index` is whole and within it. */
GK_INLINE real gk_item(const real *array, real index) {
    real item = index;
    for (int lane = 0; lane < GK_LANES; lane++)
        GK_LANE(item, lane) = GK_LANE(array[(int)GK_LANE(index, lane)], lane);
    return item;
}

/* The same for `count` items from `first` on. */
GK_INLINE void gk_items(const real *array, real first, int count, real *items) {
    for (int lane = 0; lane < GK_LANES; lane++) {
        const real *from = array + (int)GK_LANE(first, lane);
        GK_UNROLL
        for (int i = 0; i < count; i++) GK_LANE(items[i], lane) = GK_LANE(from[i], lane);
    }
}

GK_INLINE void gk_add_to_item(real *array, real index, real change) {
    for (int lane = 0; lane < GK_LANES; lane++)
        GK_LANE(array[(int)GK_LANE(index, lane)], lane) += GK_LANE(change, lane);
}

/* Which of `count` rows a lane takes. Spare lanes repeat the first row. */
GK_INLINE int gk_row_of_lane(int lane, int count) {
    return lane < count ? lane : 0;
}

/* Between `count` adjacent values, at most GK_LANES, and the lanes of a real. */
GK_INLINE real gk_load(const double *from, int count) {
    real value = gk_splat(from[0]);
    if (GK_LANES == 1) return value;
    if (count == GK_LANES) memcpy(&value, from, sizeof value);
    else
        for (int lane = 1; lane < count; lane++) GK_LANE(value, lane) = from[lane];
    return value;
}

GK_INLINE void gk_store(double *to, real value, int count) {
    if (GK_LANES > 1 && count == GK_LANES) memcpy(to, &value, sizeof value);
    else
        for (int lane = 0; lane < count; lane++) to[lane] = GK_LANE(value, lane);
}

#endif
