/* What early exercise adds to a European put struck at 1, given its boundary: the
 * interest earned less the yield lost while spot is under the boundary,
 *
 *     integral over t of  r exp(-r t) N(-d) - q spot exp(-q t) N(-d - w)
 *
 * with w = vol sqrt(t) and d = (ln(spot / B) + (r - q) t) / w - w / 2. Its derivatives are
 * integrals over the same points. */
#ifndef GK_MATH_PREMIUM_H
#define GK_MATH_PREMIUM_H

#include "gpu/math/boundary.h"

/* A value and its derivatives: by x = ln spot, by ln vol, by rate times years, and by ln years. */
#define GK_SLOPES(X) X(value) X(x) X(xx) X(vol) X(vol_x) X(vol_vol) X(rate) X(years) X(years_x)

typedef struct {
#define X(name) real name;
    GK_SLOPES(X)
#undef X
} gk_slopes;

typedef struct {
#define X(name) single name;
    GK_SLOPES(X)
#undef X
} gk_slope_sums;

/* The polynomial through values at the nodes and 0 at expiry, in Newton's form from the last node
 * down. Powers would lose too many digits, most of all in how it moves from its value today. */
typedef struct {
    single terms[GK_NODES + 1];
} gk_curve;

GK_INLINE float gk_place_of_term(int term) {
    return term < GK_NODES ? gk_node_places[GK_NODES - 1 - term] : 0;
}

GK_INLINE gk_curve gk_curve_through(const single *at_nodes) {
    gk_curve curve = {{gk_splatf(0.0F)}};
    GK_UNROLL
    for (int k = 0; k < GK_NODES; k++) curve.terms[k] = at_nodes[GK_NODES - 1 - k];
    GK_UNROLL
    for (int order = 1; order <= GK_NODES; order++) {
        GK_UNROLL
        for (int k = GK_NODES; k >= order; k--)
            curve.terms[k] = (curve.terms[k] - curve.terms[k - 1]) *
                             (1 / (gk_place_of_term(k) - gk_place_of_term(k - order)));
    }
    return curve;
}

/* The integrand at one point, in parts. */
typedef struct {
    single t, w, per_w, d;
    single place, passed; /* on the curves, and 1 less that */
    single depth;
    single cash, shares; /* its two terms, but for their factors r and q */
    single density;      /* exp(-r t) n(d) / w */
    single level;        /* B over its top */
} gk_premium_point;

/* How much less the curve is there than today. */
GK_INLINE single gk_fall_of(const gk_curve *curve, const gk_premium_point *at) {
    single sum = curve->terms[GK_NODES];
    GK_UNROLL
    for (int k = GK_NODES - 1; k > 0; k--)
        sum = gk_fmaf(sum, at->place - gk_place_of_term(k), curve->terms[k]);
    return sum * at->passed;
}

/* The depth and its derivatives. The second by vol takes the step's place. */
typedef struct {
    gk_curve depth, by[GK_BY_COUNT];
} gk_boundary;

#define GK_BY_VOL_TWICE GK_BY_STEP

/* A derivative of ln B, but for that of its top. */
GK_INLINE single gk_rise_by(const gk_boundary *boundary, int by, const gk_premium_point *at) {
    return gk_fall_of(&boundary->by[by], at) - boundary->by[by].terms[0];
}

/* The stretch of sqrt(t) outside which N(-d) is 0 or 1. Points are spread evenly in its log, which
 * resolves the first moments however near the boundary spot is. */
typedef struct {
    single last, log_span;
    mask ends_under; /* after it, spot is surely under the boundary */
} gk_window;

GK_INLINE gk_window gk_window_of(const gk_frame *f, single gap, single depth) {
    single reach = 6.0F * f->vol;
    single share_drift = gk_fmaf(f->vol, f->vol, f->drift);
    single sunk = (reach + gk_sqrtf(gk_absf(reach * reach - 4.0F * share_drift * gap))) *
                  gk_inversef(-2.0F * share_drift);
    sunk = gk_pickf(share_drift < 0.0F, gk_minf(sunk, 1.0F), 1.0F);
    gk_window window;
    window.ends_under = gk_widen(sunk) < 1.0;
    window.last = gk_pickf(f->drift * sunk > reach, reach * gk_inversef(f->drift), sunk);
    single nearest = gk_maxf(gap - depth, 0.8F * gap);
    single per_first =
        (reach + gk_sqrtf(gk_maxf(reach * reach - 4.0F * f->drift * nearest, 0.0F))) *
        gk_inversef(2.0F * nearest);
    window.log_span = gk_logf(gk_maxf(window.last * per_first, 1.00001F));
    window.log_span = gk_pickf(sunk < 1.0F, window.log_span, gk_maxf(window.log_span, 1.0F));
    return window;
}

GK_INLINE void gk_add_slopes(gk_slope_sums *sum, const gk_frame *f, const gk_boundary *boundary,
                             const gk_premium_point *at) {
    single d = at->d, w = at->w, t = at->t;
    single b_vol = gk_rise_by(boundary, GK_BY_VOL, at);
    single b_vol_vol = gk_rise_by(boundary, GK_BY_VOL_TWICE, at);
    single b_rate = gk_rise_by(boundary, GK_BY_RATE, at) + f->top_by_rate;
    single b_time = gk_rise_by(boundary, GK_BY_TIME, at);

    single top_yield = gk_minf(f->yield, f->rate); /* q B at the top */
    single earned = f->rate * at->density;
    single lost = top_yield * at->level * at->density;
    /* The integrand's derivative by ln B: earned less lost. */
    single by_b = at->density *
                  gk_fmaf(-top_yield, gk_less_onef(-at->depth, at->level), gk_maxf(f->carry, 0.0F));
    single by_vol = w * gk_fmaf(by_b, d, earned * w); /* were B to stay */
    single paid = f->yield * at->shares;
    sum->x -= by_b + paid;
    sum->xx += gk_fmaf(by_b * d, at->per_w, lost - paid);

    single d_vol = gk_fmaf(-b_vol, at->per_w, -(d + w));
    single by_b_vol = gk_fmaf(by_b, gk_fmaf(-d, d_vol, -1.0F), -lost * b_vol);
    single lever = gk_fmaf(w, d, b_vol);
    sum->vol += gk_fmaf(by_b, b_vol, by_vol);
    sum->vol_x -= gk_fmaf(lost, lever, by_b_vol);
    sum->vol_vol += gk_fmaf(
        by_b_vol, lever, gk_fmaf(by_b, gk_fmaf(w, d_vol, b_vol_vol), -earned * w * w * d * d_vol));

    single cash_kept = at->cash * gk_fmaf(-f->rate, t, 1.0F);
    single shares_kept = at->shares * gk_fmaf(-f->yield, t, 1.0F);
    sum->rate += gk_fmaf(by_b, gk_fmaf(f->by_yield - f->by_rate, t, b_rate),
                         gk_fmaf(f->by_rate, cash_kept, -f->by_yield * shares_kept));

    /* A longer life stretches every t alike. This avoids the third derivative by x, whose
     * integrand swings wildly near the boundary. */
    single rise = gk_fmaf(-f->carry, t, b_time);
    single d_time = gk_fmaf(-rise, at->per_w, -0.5F * (d + w));
    single paid_kept = f->yield * shares_kept;
    sum->years +=
        gk_fmaf(by_b, rise, gk_fmaf(f->rate, cash_kept, gk_fmaf(0.5F, by_vol, -paid_kept)));
    sum->years_x -=
        gk_fmaf(by_b, gk_fmaf(-d, d_time, gk_fmaf(-f->rate, t, 0.5F)),
                gk_fmaf(-lost, gk_fmaf(w, gk_fmaf(0.5F, w, d_time), b_time), paid_kept));
}

/* From the window's end, `t`, to expiry, at x = ln spot. */
GK_INLINE void gk_add_certain(gk_slopes *sum, const gk_frame *f, mask applies, real x, real t) {
    real rate = gk_widen(f->rate), yield = gk_widen(f->yield);
    real cash[2] = {gk_exp(-rate * t), gk_exp(-rate)};
    real shares[2] = {gk_exp(gk_fma(-yield, t, x)), gk_exp(x - yield)};
    real cash_time = cash[1] - t * cash[0];
    real shares_time = shares[1] - t * shares[0];
    real paid = gk_pick(applies, shares[0] - shares[1], 0.0);
    sum->value += gk_pick(applies, cash[0] - cash[1], 0.0) - paid;
    sum->x -= paid;
    sum->xx -= paid;
    sum->rate += gk_pick(
        applies, gk_widen(f->by_rate) * cash_time - gk_widen(f->by_yield) * shares_time, 0.0);
    sum->years += gk_pick(applies, rate * cash_time - yield * shares_time, 0.0);
    sum->years_x -= gk_pick(applies, yield * shares_time, 0.0);
}

/* Sets where `at->t` lies on the curves. */
GK_INLINE void gk_place_point(gk_premium_point *at, single per_horizon) {
    single spent = gk_clampf(gk_fmaf(at->t, per_horizon, 1.0F - per_horizon), 0.0F, 1.0F);
    single square = gk_sqrtf(1.0F - spent);
    at->place = gk_sqrtf(square);
    at->passed = spent * gk_inversef((1.0F + at->place) * (1.0F + square));
}

/* At `exact_gap` = ln(spot / B) > 0. Without slopes only the value is found. */
GK_INLINE gk_slopes gk_premium(const gk_frame *f, const gk_boundary *boundary, real exact_gap,
                               bool with_slopes) {
    single gap = gk_narrow(exact_gap);
    single depth = boundary->depth.terms[0];
    real exact_x = f->exact_top - gk_widen(depth) + exact_gap;
    single x = gk_narrow(exact_x);
    single top_level = gk_expf(f->top);
    single per_horizon =
        gk_pickf(f->root_horizon < 1.0F, gk_inversef(f->root_horizon * f->root_horizon), 1.0F);
    gk_window window = gk_window_of(f, gap, depth);
    gk_slope_sums sum = {gk_splatf(0.0F)};
    GK_ROLLED
    for (int k = 0; k < GK_PREMIUM_POINTS; k++) {
        gk_premium_point at;
        single y = window.last * gk_expf(-window.log_span * gk_premium_rules[k][0]);
        at.t = y * y;
        at.w = f->vol * y;
        at.per_w = gk_inversef(at.w);
        gk_place_point(&at, per_horizon);
        single fall = gk_fall_of(&boundary->depth, &at);
        at.depth = depth - fall;
        at.level = gk_expf(-at.depth);
        at.d = gk_fmaf(f->drift, at.t, gap - fall) * at.per_w;
        single dt = at.t * (window.log_span * gk_premium_rules[k][1]);
        single density = gk_scaled_densityf(-f->rate * at.t, at.d);
        at.cash = dt * gk_scaled_normalf(gk_expf(-f->rate * at.t), -at.d, density);
        /* Where spot's own worth counts, it is under 1. */
        single share = gk_expf(gk_minf(gk_fmaf(-f->yield, at.t, x), 0.0F));
        at.shares = dt * gk_scaled_normalf(share, -at.d - at.w, top_level * at.level * density);
        sum.value += gk_fmaf(f->rate, at.cash, -f->yield * at.shares);
        if (!with_slopes) continue;
        at.density = dt * at.per_w * density;
        gk_add_slopes(&sum, f, boundary, &at);
    }
#define X(name) gk_widen(sum.name),
    gk_slopes slopes = {GK_SLOPES(X)};
#undef X
    if (gk_any(window.ends_under))
        gk_add_certain(&slopes, f, window.ends_under, exact_x, gk_widen(window.last * window.last));
    return slopes;
}

#endif
