/* Implied vols for a pricer that has no inverse: secant steps within a bracket.
 *
 * Prices are first mapped to a measure that is nearly linear in vol: the Black deviation that they
 * imply. An American price sits on its lower bound up to some vol and leaves it as a parabola, so
 * the deviation of that bound is taken off in quadrature. Where the bound is that of waiting for a
 * dividend, the price leaves it as a time value does, and counts as one. Up to GK_TARGETS premiums
 * of one option are found in turn, each from the last price tried. Every lane keeps its own pace.
 */
#ifndef GK_MATH_SEARCH_H
#define GK_MATH_SEARCH_H

#include "gpu/math/american.h"
#include "gpu/math/bounds.h"
#include "gpu/math/implied.h"

enum { GK_TARGETS = 3, GK_MOST_TRIES = 48 };

typedef struct {
    gk_setup black; /* with its scale reaching up to the highest price */
    gk_bounds bounds;
    real rounding;        /* a price this near its lower bound is on it */
    real floor_deviation; /* of the lower bound */
    real least, most;     /* vols */
    double precision;

    real goals[GK_TARGETS + 1]; /* measures; NaN where there is nothing to find */
    real found[GK_TARGETS + 1]; /* vols; 0 under the least, and infinite over the most */
    real which;                 /* the goal in hand */
    real low, high, tries;
    real vol;              /* to be tried, or last tried */
    real known_vol, known; /* the last try that was off the floor; a vol of 0 if none */
    real slope, stride;    /* of the measure by vol, and over how far that was taken */
} gk_search;

GK_OUTLINE real gk_deviation_of(const gk_search *search, real price) {
    const gk_setup *black = &search->black;
    real time_value =
        gk_clamp(price - black->intrinsic, 1e-200 * black->scale, (1 - 1e-15) * black->scale);
    return gk_solve_deviation(black, time_value, black->scale - time_value);
}

GK_INLINE real gk_measure_of(const gk_search *search, real deviation) {
    return gk_sqrt(
        gk_max((deviation - search->floor_deviation) * (deviation + search->floor_deviation), 0.0));
}

/* Sets the status of each premium that the bounds settle, and GK_STATUS_OK for the others.
 * `precision` is about the relative error that is left in a vol. */
GK_INLINE void gk_search_start(gk_search *search, const gk_option *o, const gk_setup *s,
                               const gk_schedule *schedule, double precision, const real *premiums,
                               gk_implied *implied) {
    gk_setup *black = &search->black;
    search->bounds = gk_bounds_of(o, s, schedule);
    real spot_pv = gk_max(search->bounds.spot_pv, 1e-3 * s->spot_pv);
    *black = *s;
    black->moneyness = gk_log(spot_pv / s->strike_pv);
    black->tilt = gk_min(spot_pv, s->strike_pv) / gk_max(spot_pv, s->strike_pv);
    black->intrinsic = gk_clamp(o->sign * (spot_pv - s->strike_pv), 0.0, search->bounds.lowest);
    real rounding = 4 * DBL_EPSILON * gk_max(o->spot, o->strike);
    /* At no vol, it would not be exercised today. */
    mask is_held = (gk_dividend_count(schedule) > 0.0) &
                   (search->bounds.lowest - gk_exercise_value(o) > rounding);
    black->intrinsic = gk_pick(is_held, search->bounds.lowest, black->intrinsic);
    black->scale = search->bounds.highest - black->intrinsic;
    search->rounding = gk_pick(search->bounds.lowest > 0.0, rounding, 1e-150 * black->scale);
    search->floor_deviation = gk_pick(search->bounds.lowest - black->intrinsic > rounding,
                                      gk_deviation_of(search, search->bounds.lowest), 0.0);
    search->least = GK_LEAST_DEVIATION / s->root_years;
    search->most = GK_MOST_DEVIATION / s->root_years;
    search->precision = precision;

    search->goals[GK_TARGETS] = gk_splat((double)NAN);
    search->found[GK_TARGETS] = gk_splat(0.0);
    GK_ROLLED
    for (int i = 0; i < GK_TARGETS; i++) {
        real status = gk_pick(search->bounds.highest - premiums[i] <= 2 * DBL_EPSILON * premiums[i],
                              (double)GK_STATUS_ABOVE_MAXIMUM, (double)GK_STATUS_OK);
        status = gk_pick(premiums[i] - search->bounds.lowest <= search->rounding,
                         (double)GK_STATUS_BELOW_INTRINSIC, status);
        status = gk_pick(gk_is_number(premiums[i]), status, (double)GK_STATUS_NO_QUOTE);
        implied[i].status = gk_pick(s->valid, status, (double)GK_STATUS_INVALID);
        mask solvable = implied[i].status == (double)GK_STATUS_OK;
        search->goals[i] = gk_splat((double)NAN);
        search->found[i] = gk_splat(0.0);
        if (gk_any(solvable))
            search->goals[i] = gk_pick(
                solvable, gk_measure_of(search, gk_deviation_of(search, premiums[i])), (double)NAN);
    }
    search->which = search->low = search->tries = search->known_vol = search->known = gk_splat(0.0);
    search->high = gk_splat((double)INFINITY);
    search->vol = search->most;
    search->slope = s->root_years * gk_pick(search->floor_deviation > 0.0, 1.2, 1.0);
    search->stride = gk_splat(1.0);
}

/* The secant's answer if that is within the bracket, and otherwise a cut of the bracket. */
GK_INLINE real gk_next_vol(const gk_search *search, real goal, mask *is_final) {
    real from = search->known_vol;
    real first = gk_sqrt(gk_fma(goal, goal, search->floor_deviation * search->floor_deviation)) /
                 search->black.root_years;
    real secant = from + (goal - search->known) / search->slope;
    real step = gk_abs(secant / from - 1.0);
    real next = gk_pick(from > 0.0, gk_clamp(secant, 0.3 * from, 3.0 * from), first);
    mask fits = (next >= search->low) & (next <= search->high) &
                ((next > search->low) | (from == search->low));
    real cut =
        gk_pick(search->high < 4.0 * search->low, 0.5 * (search->low + search->high),
                gk_max(2.0 * search->low, gk_pick(search->low > 0.0, 0.0, 0.5 * search->high)));
    *is_final = (fits & (from > 0.0) & (step * gk_max(step, search->stride) < search->precision)) |
                (search->high - search->low < 30.0 * search->precision * search->low) |
                (search->tries >= (double)GK_MOST_TRIES);
    return gk_clamp(gk_pick(fits, next, cut), search->least, search->most);
}

/* Chooses the next vol to try. The result holds the lanes that want its price. */
GK_INLINE mask gk_search_next(gk_search *search) {
    GK_ROLLED
    for (;;) {
        mask is_open = search->which < (double)GK_TARGETS;
        real goal = gk_item(search->goals, search->which);
        mask is_final;
        real next = gk_next_vol(search, goal, &is_final);
        real answer = gk_pick(search->low >= search->most, (double)INFINITY,
                              gk_pick(search->high <= search->least, 0.0, next));
        mask ends = is_open & (is_final | gk_not(gk_is_number(goal)) | (answer != next));
        if (!gk_any(ends)) {
            search->vol = gk_pick(is_open, next, search->vol);
            return is_open;
        }
        gk_add_to_item(search->found, search->which, gk_pick(ends, answer, 0.0));
        search->which += gk_pick(ends, 1.0, 0.0);
        search->low = gk_pick(ends, 0.0, search->low);
        search->high = gk_pick(ends, (double)INFINITY, search->high);
        search->tries = gk_pick(ends, 0.0, search->tries);
    }
}

/* Takes the price at the vol that was chosen. */
GK_INLINE void gk_search_take(gk_search *search, mask wanted, real price) {
    real vol = search->vol;
    real measure = gk_measure_of(search, gk_deviation_of(search, price));
    mask is_off_floor =
        wanted & (price - search->bounds.lowest > search->rounding) & (measure > 0.0);
    mask is_over = is_off_floor & (measure > gk_item(search->goals, search->which));
    search->low = gk_pick(wanted & gk_not(is_over), vol, search->low);
    search->high = gk_pick(is_over, vol, search->high);
    search->tries += gk_pick(wanted, 1.0, 0.0);

    real slope = (measure - search->known) / (vol - search->known_vol);
    real stride = gk_abs(search->known_vol / vol - 1.0);
    mask learns = is_off_floor & (search->known_vol > 0.0) & (slope > 0.0) & (stride > 1e-8);
    search->slope = gk_pick(learns, slope, search->slope);
    search->stride = gk_pick(learns, stride, search->stride);
    search->known_vol = gk_pick(is_off_floor, vol, search->known_vol);
    search->known = gk_pick(is_off_floor, measure, search->known);
}

GK_INLINE void gk_search_finish(const gk_search *search, gk_implied *implied) {
    for (int i = 0; i < GK_TARGETS; i++) {
        real vol = search->found[i];
        real status = gk_pick(vol > 0.0, (double)GK_STATUS_OK, (double)GK_STATUS_BELOW_INTRINSIC);
        status = gk_pick(vol < (double)INFINITY, status, (double)GK_STATUS_ABOVE_MAXIMUM);
        implied[i].status =
            gk_pick(implied[i].status == (double)GK_STATUS_OK, status, implied[i].status);
        implied[i].vol = gk_pick(implied[i].status == (double)GK_STATUS_OK, vol, (double)NAN);
    }
}

#endif
