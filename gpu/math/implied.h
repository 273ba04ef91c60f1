/* The vol that a European premium implies, to machine precision in two steps.
 *
 * It follows the plan of Jäckel's "Let's be rational" (2015): a close first guess, then two
 * Householder steps of order three on a logarithmic objective. The guesses and the objective
 * differ, so that every lane takes the same path and one solver serves all three models. The
 * notation is that of european.h. */
#ifndef GK_MATH_IMPLIED_H
#define GK_MATH_IMPLIED_H

#include <float.h>

#include "gpu/math/option.h"

typedef struct {
    real vol;    /* NaN unless the status is GK_STATUS_OK */
    real status; /* a gk_status */
} gk_implied;

/* The Bachelier deviation at which an option `distance` from the money has `time_value`, within
 * 0.3%. The variable, r^2 = v / atanh(v) with v = distance / straddle, is that of Choi, Kim and
 * Kwak (2009). For Black it is close while the deviation is small, and too low after that. */
GK_INLINE real gk_guess_normal(real distance, real time_value) {
    real straddle = gk_fma(2.0, time_value, distance);
    real odds = distance / time_value;
    real r = gk_pick(odds < 1e-4, 1.0, gk_sqrt(2.0 * distance / (straddle * gk_log(1.0 + odds))));
    return straddle * r * gk_horner(gk_bachelier_guess, GK_TERMS(gk_bachelier_guess), r);
}

/* The Black deviation if `target` were the normal tail beyond |a - t| alone. That is close when the
 * deviation is large. `side` is -1 where the target is the complement; there the second tail adds
 * to the first, by a factor from 1 to 2 that is allowed for. */
GK_INLINE real gk_guess_wide(real distance, real target, real side) {
    real w2 = -2.0 * gk_log(target);
    real second_tail = 2 * GK_LN2 * gk_sqrt(w2 / gk_fma(2.0, distance, w2));
    real w = gk_sqrt(w2 + gk_pick(side < 0.0, second_tail, 0.0));
    real z = gk_max(w + gk_horner(gk_quantile_guess, GK_TERMS(gk_quantile_guess), 1.0 / w), 0.0);
    /* The root less z would cancel where the distance is tiny. */
    real sum = gk_sqrt(gk_fma(z, z, 2.0 * distance)) + z;
    return gk_pick(side < 0.0, sum, 2.0 * distance / sum);
}

/* One step towards ln(value / target) = 0. Derivatives are by relative change of the deviation. */
GK_INLINE real gk_refine(real deviation, real distance, real target, real side, mask lognormal) {
    real a = distance / deviation;
    real t = gk_pick(lognormal, 0.5 * deviation, 0.0);
    real z = side * (a - t);
    gk_mills ratio = gk_mills_pair(z, a + t);
    real over_density = gk_pick(side < 0.0, ratio.near + ratio.far, deviation * ratio.slope);
    real error = gk_fma(-0.5 * z, z, gk_log(over_density / (GK_SQRT_2PI * target)));

    real first = side * deviation / over_density;
    real bend = a * a - t * t;
    real second = bend - first; /* this and the next are over the first */
    real third = bend * bend - 3.0 * a * a - t * t - first * (3.0 * bend - 2.0 * first);
    real newton = -error / first;
    real step = newton * gk_fma(0.5 * second, newton, 1.0) /
                gk_fma(newton, gk_fma(third * (1.0 / 6), newton, second), 1.0);
    return gk_fma(deviation, step, deviation);
}

GK_INLINE real gk_solve_deviation(const gk_setup *s, real time_value, real headroom) {
    real distance = gk_abs(s->moneyness);
    mask upper = s->lognormal & (headroom < time_value);
    real side = gk_pick(upper, -1.0, 1.0);
    real target = gk_pick(upper, headroom, time_value) / s->scale;

    real narrow = gk_guess_normal(distance, target * gk_sqrt(s->tilt));
    real wide = gk_guess_wide(distance, target, side);
    real deviation = gk_pick(upper | (s->lognormal & (wide > narrow)), wide, narrow);
    GK_ROLLED
    for (int step = 0; step < 2; step++)
        deviation = gk_refine(deviation, distance, target, side, s->lognormal);
    return deviation;
}

/* A NaN premium is GK_STATUS_NO_QUOTE. */
GK_INLINE gk_implied gk_european_implied(const gk_option *o, const gk_setup *s, real premium) {
    real maximum = gk_pick(o->sign > 0.0, s->spot_pv, s->strike_pv);
    real time_value = premium - s->intrinsic;
    real headroom = maximum - premium;
    /* A premium within rounding of a bound is at it: 110.1 - 100 is not quite 10.1. */
    real rounding = 2 * DBL_EPSILON * gk_max(gk_abs(s->spot_pv), gk_abs(s->strike_pv));
    mask below = time_value <= gk_pick(s->intrinsic > 0.0, rounding, 1e-250 * s->scale);
    mask above = gk_pick(s->lognormal, headroom - 2 * DBL_EPSILON * maximum,
                         GK_LARGEST_LEVEL - premium) <= 0.0;

    gk_implied found;
    found.status = gk_pick(above, (double)GK_STATUS_ABOVE_MAXIMUM, (double)GK_STATUS_OK);
    found.status = gk_pick(below, (double)GK_STATUS_BELOW_INTRINSIC, found.status);
    found.status = gk_pick(gk_is_number(premium), found.status, (double)GK_STATUS_NO_QUOTE);
    found.status = gk_pick(s->valid, found.status, (double)GK_STATUS_INVALID);
    mask solvable = found.status == (double)GK_STATUS_OK;
    found.vol = gk_splat((double)NAN);
    if (gk_any(solvable))
        found.vol = gk_pick(solvable, gk_solve_deviation(s, time_value, headroom) / s->root_years,
                            (double)NAN);
    return found;
}

#endif
