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

/* A value and its derivatives by x = ln spot, by relative change of vol, by rate, and by years. */
typedef struct {
    real value, x, xx, vol, vol_x, vol_vol, rate, years, years_x;
} gk_slopes;

/* Polynomials for the depth and its derivatives. The second by vol takes the step's place. */
typedef struct {
    real depth[GK_NODES];
    gk_shifts slopes;
} gk_boundary;

#define GK_BY_VOL_TWICE GK_BY_STEP

GK_INLINE void gk_to_polynomial(const real *at_nodes, real *polynomial) {
    GK_UNROLL
    for (int k = 0; k < GK_NODES; k++) {
        real sum = gk_splat(0.0);
        GK_UNROLL
        for (int j = 0; j < GK_NODES; j++) sum = gk_fma(gk_node_powers[k][j], at_nodes[j], sum);
        polynomial[k] = sum;
    }
}

GK_INLINE real gk_polynomial_at(const real *polynomial, real place) {
    real sum = polynomial[0];
    GK_UNROLL
    for (int k = 1; k < GK_NODES; k++) sum = gk_fma(sum, place, polynomial[k]);
    return sum * place;
}

/* The stretch of sqrt(t) outside which N(-d) is 0 or 1. Points are spread evenly in its log, which
 * resolves the first moments however near the boundary spot is. */
typedef struct {
    real last, log_span;
    mask ends_under; /* after it, spot is surely under the boundary */
} gk_window;

GK_INLINE gk_window gk_window_of(const gk_put *p, real gap, real depth) {
    real reach = 6.0 * p->vol;
    real drift = p->rate - p->yield - 0.5 * p->vol * p->vol;
    real share_drift = drift + p->vol * p->vol;
    real root_years = gk_sqrt(p->years);
    real sunk =
        (reach + gk_sqrt(gk_abs(reach * reach - 4.0 * share_drift * gap))) / (-2.0 * share_drift);
    gk_window window;
    window.ends_under = (share_drift < 0.0) & (sunk < root_years);
    window.last = gk_pick(window.ends_under, sunk, root_years);
    window.last = gk_pick(drift * window.last > reach, reach / drift, window.last);
    real nearest = gk_max(gap - depth, 0.8 * gap);
    real first =
        2.0 * nearest / (reach + gk_sqrt(gk_max(reach * reach - 4.0 * drift * nearest, 0.0)));
    window.log_span = gk_log(gk_max(window.last / first, 1.00001));
    window.log_span = gk_pick(window.ends_under, window.log_span, gk_max(window.log_span, 1.0));
    return window;
}

/* The integrand at one point, in parts. */
typedef struct {
    real t, w, per_w, d, place;
    real cash, shares;  /* its two terms, but for their factors r and q */
    real density;       /* exp(-r t) n(d) / w */
    real share_density; /* B times that */
} gk_premium_point;

GK_INLINE void gk_add_slopes(gk_slopes *sum, const gk_put *p, const gk_frame *f,
                             const gk_boundary *boundary, const gk_premium_point *at) {
    real d = at->d, w = at->w, t = at->t;
    real b_vol = -gk_polynomial_at(boundary->slopes.by[GK_BY_VOL], at->place);
    real b_vol_vol = -gk_polynomial_at(boundary->slopes.by[GK_BY_VOL_TWICE], at->place);
    real b_rate = f->top_by_rate - gk_polynomial_at(boundary->slopes.by[GK_BY_RATE], at->place);
    real b_time = -gk_polynomial_at(boundary->slopes.by[GK_BY_TIME], at->place);

    real earned = p->rate * at->density;
    real lost = p->yield * at->share_density;
    real by_b = earned - lost; /* the integrand's derivative by ln B */
    real by_w = gk_fma(by_b, d, earned * w);
    real paid = p->yield * at->shares;
    sum->x -= by_b + paid;
    sum->xx += gk_fma(by_b * d, at->per_w, lost - paid);

    real d_vol = gk_fma(-b_vol, at->per_w, -(d + w));
    real density_vol = gk_fma(-d, d_vol, -1.0);
    real by_b_vol = gk_fma(by_b, density_vol, -lost * b_vol);
    sum->vol += gk_fma(by_b, b_vol, w * by_w);
    sum->vol_x -= gk_fma(lost, gk_fma(w, d, b_vol), by_b_vol);
    sum->vol_vol += by_b_vol * gk_fma(w, d, b_vol) + by_b * gk_fma(w, d_vol, b_vol_vol) +
                    earned * w * w * (density_vol + 1.0);

    real cash_kept = at->cash * gk_fma(-p->rate, t, 1.0);
    real shares_kept = at->shares * gk_fma(-p->yield, t, 1.0);
    sum->rate += by_b * gk_fma(p->by_yield - p->by_rate, t, b_rate) + p->by_rate * cash_kept -
                 p->by_yield * shares_kept;

    /* A longer life stretches every t alike. This avoids the third derivative by x, whose
     * integrand swings wildly near the boundary. */
    real rise = gk_fma(p->yield - p->rate, t, b_time);
    real d_time = gk_fma(-rise, at->per_w, -0.5 * (d + w));
    sum->years += by_b * rise + p->rate * cash_kept - p->yield * shares_kept + 0.5 * w * by_w;
    sum->years_x -= by_b * (0.5 - p->rate * t - d * d_time) + p->yield * shares_kept -
                    lost * gk_fma(w, gk_fma(0.5, w, d_time), b_time);
}

/* From the window's end, `t`, to expiry. */
GK_INLINE void gk_add_certain(gk_slopes *sum, const gk_put *p, mask applies, real spot, real t) {
    real cash[2] = {gk_exp(-p->rate * t), gk_exp(-p->rate * p->years)};
    real shares[2] = {spot * gk_exp(-p->yield * t), spot * gk_exp(-p->yield * p->years)};
    real cash_time = p->years * cash[1] - t * cash[0];
    real shares_time = p->years * shares[1] - t * shares[0];
    real paid = gk_pick(applies, shares[0] - shares[1], 0.0);
    sum->value += gk_pick(applies, cash[0] - cash[1], 0.0) - paid;
    sum->x -= paid;
    sum->xx -= paid;
    sum->rate += gk_pick(applies, p->by_rate * cash_time - p->by_yield * shares_time, 0.0);
    sum->years += gk_pick(applies, p->rate * cash_time - p->yield * shares_time, 0.0);
    sum->years_x -= gk_pick(applies, p->yield * shares_time, 0.0);
}

/* At `gap` = ln(spot / B) > 0. Without slopes only the value is found. */
GK_INLINE gk_slopes gk_premium(const gk_put *p, const gk_frame *f, const gk_boundary *boundary,
                               real gap, bool with_slopes) {
    real depth = gk_polynomial_at(boundary->depth, gk_splat(1.0));
    real x = f->top - depth + gap;
    real spot = gk_exp(x);
    real per_horizon = 1.0 / (f->root_horizon * f->root_horizon);
    gk_window window = gk_window_of(p, gap, depth);
    gk_slopes sum = {gk_splat(0.0)};
    GK_ROLLED
    for (int k = 0; k < GK_PREMIUM_POINTS; k++) {
        gk_premium_point at;
        real y = window.last * gk_quick_exp(-window.log_span * gk_premium_rules[k][0]);
        at.t = y * y;
        at.w = p->vol * y;
        at.per_w = gk_quick_inverse(at.w);
        at.place = gk_quick_fourth_root(gk_clamp((p->years - at.t) * per_horizon, 1e-100, 1.0));
        real b = f->top - gk_polynomial_at(boundary->depth, at.place);
        at.d = gk_fma(gk_fma(p->rate - p->yield, at.t, x - b), at.per_w, -0.5 * at.w);
        real dt = at.t * window.log_span * (2 * gk_premium_rules[k][1]);
        real cash_dt = dt * gk_quick_exp(-p->rate * at.t);
        real density = gk_quick_density(at.d);
        at.cash = cash_dt * gk_quick_normal(-at.d, density);
        real shares_dt = dt * spot * gk_quick_exp(-p->yield * at.t);
        real share_density = gk_quick_density(at.d + at.w);
        at.shares = shares_dt * gk_quick_normal(-at.d - at.w, share_density);
        sum.value += gk_fma(p->rate, at.cash, -p->yield * at.shares);
        if (!with_slopes) continue;
        at.density = cash_dt * density * at.per_w;
        at.share_density = shares_dt * share_density * at.per_w;
        gk_add_slopes(&sum, p, f, boundary, &at);
    }
    if (gk_any(window.ends_under))
        gk_add_certain(&sum, p, window.ends_under, spot, window.last * window.last);
    sum.years /= p->years;
    sum.years_x /= p->years;
    return sum;
}

#endif
