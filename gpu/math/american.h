/* American options with one exercise boundary and no cash dividends. A call is the put with spot
 * and strike, and rate and yield, exchanged (McDonald and Schroder, 1998). */
#ifndef GK_MATH_AMERICAN_H
#define GK_MATH_AMERICAN_H

#include "gpu/math/european.h"
#include "gpu/math/frontier.h"

/* The early-exercise premium is found at a vol whose deviation is held within these. */
#define GK_LEAST_DEVIATION 1e-9
#define GK_MOST_DEVIATION 20.0

GK_INLINE real gk_workable_vol(const gk_setup *s, real vol) {
    return gk_clamp(vol, GK_LEAST_DEVIATION / s->root_years, GK_MOST_DEVIATION / s->root_years);
}

GK_INLINE real gk_exercise_value(const gk_option *o) {
    return o->sign * (o->spot - o->strike);
}

/* An option may be valued at a shifted spot, but it is exercised at the real one. */
GK_INLINE real gk_floor_under_shift(const gk_option *o, real real_spot) {
    return gk_pick((o->style > 0.0) & (o->spot != real_spot), o->sign * (real_spot - o->strike),
                   -(double)INFINITY);
}

/* Where `exercised`, the Greeks become those of the exercise value. */
GK_INLINE void gk_exercise(gk_greeks *g, const gk_option *o, mask exercised) {
#define X(NAME, name) g->name = gk_pick(exercised, 0.0, g->name);
    GK_GREEKS(X)
#undef X
    g->price = gk_pick(exercised, gk_exercise_value(o), g->price);
    g->delta = gk_pick(exercised, o->sign, g->delta);
}

GK_INLINE gk_put gk_put_of(const gk_option *o, const gk_setup *s, real vol) {
    mask is_call = o->sign > 0.0;
    mask is_future = o->model != (double)GK_BSM;
    real yield = gk_pick(is_future, o->rate, o->yield);
    gk_put p = {gk_max(gk_pick(is_call, yield, o->rate), 0.0),
                gk_pick(is_call, o->rate, yield),
                gk_workable_vol(s, vol),
                o->years,
                gk_pick(is_future | gk_not(is_call), 1.0, 0.0),
                gk_pick(is_future | is_call, 1.0, 0.0)};
    return p;
}

/* Whether spot is so unlikely to reach the boundary that the option is European, to 1e-8 of the
 * interest at stake. */
GK_INLINE mask gk_exercise_is_remote(const gk_option *o, const gk_setup *s, real vol) {
    gk_put p = gk_put_of(o, s, vol);
    real level = gk_pick(o->sign > 0.0, o->strike / o->spot, o->spot / o->strike);
    real gap = gk_log(gk_min(level * gk_pick(p.yield > p.rate, p.yield / p.rate, 1.0), 1e300));
    real deviation = vol * s->root_years;
    real drift = gk_fma(p.rate - p.yield, o->years, -0.5 * deviation * deviation);
    return s->valid & (gap + gk_min(drift, 0.0) > 5.6 * deviation);
}

/* How far spot is above the put's boundary, in its log. */
GK_INLINE real gk_gap_of(const gk_option *o, const gk_frontier *at) {
    return -o->sign * gk_log(o->spot / o->strike) - at->frame.exact_top +
           gk_widen(at->depths[GK_NODES - 1]);
}

/* Any nearer, and the premium's points would be spread too thin. */
GK_INLINE real gk_least_gap(const gk_frame *f) {
    return gk_widen(2e-4F * f->vol * gk_minf(f->root_horizon, f->vol * gk_inversef(f->pull)));
}

GK_INLINE real gk_european_price(const gk_option *o, const gk_setup *s, real vol) {
    return gk_fma(s->scale, gk_odds_of(o->sign, s, vol * s->root_years).time_value, s->intrinsic);
}

/* `o` may have any spot. The premium is left out of lanes that are not `wanted`, if none is. */
GK_INLINE real gk_price_beyond(const gk_frontier *at, const gk_option *o, real european,
                               mask wanted) {
    real gap = gk_gap_of(o, at);
    real premium = gk_splat(0.0);
    if (gk_any(wanted & (gap > 0.0)))
        premium = gk_premium(&at->frame, &at->boundary,
                             gk_max(gap, 0.01 * gk_least_gap(&at->frame)), false)
                      .value;
    real price = gk_fma(gk_pick(o->sign > 0.0, o->spot, o->strike), gk_max(premium, 0.0), european);
    return gk_pick(gap > 0.0, gk_max(price, gk_exercise_value(o)), gk_exercise_value(o));
}

/* For trying one vol after another, with `wanted` as for gk_follow_frontier. Vega goes as the
 * price's room to its nearer bound. The smaller that early exercise is beside that, the less the
 * next boundary's error can move an implied vol. */
GK_OUTLINE real gk_american_price(const gk_option *o, const gk_setup *s, real vol, mask wanted,
                                  gk_trail *trail) {
    gk_frontier frontier;
    gk_put put = gk_put_of(o, s, vol);
    gk_follow_frontier(&frontier, &put, wanted, trail);
    real european = gk_european_price(o, s, vol);
    real price = gk_price_beyond(&frontier, o, european, wanted);
    real room = gk_min(price - gk_max(gk_exercise_value(o), 0.0),
                       gk_pick(o->sign > 0.0, o->spot, o->strike) - price);
    real slack = room / gk_abs(price - european);
    trail->tolerance = gk_pick(wanted, gk_clamp(1e-6 * slack, 1e-6, 1e-3), trail->tolerance);
    return price;
}

/* Takes a European price to the same American one as would come with Greeks. False if a wanted lane
 * is so near the boundary that this needs delta. */
GK_INLINE bool gk_price_alone(gk_frontier at, const gk_option *o, mask wanted, real *price) {
    gk_finish_frontier(&at);
    real gap = gk_gap_of(o, &at);
    if (gk_any(wanted & (gap > 0.0) & (gap < gk_least_gap(&at.frame)))) return false;
    *price = gk_pick(wanted, gk_price_beyond(&at, o, *price, wanted), *price);
    return true;
}

/* Garbage unless gk_vol_is_valid. */
GK_INLINE gk_greeks gk_american(const gk_option *o, const gk_setup *s, real vol, gk_greeks european,
                                gk_needs needs) {
    gk_frontier at;
    gk_put put = gk_put_of(o, s, vol);
    gk_approach_frontier(&at, &put);
    /* The last step moves the boundary by far less than this. */
    mask is_deep = gk_gap_of(o, &at) < -0.05 * gk_widen(at.depths[GK_NODES - 1]);
    gk_greeks g = european;
    gk_exercise(&g, o, is_deep);
    if (!gk_any(gk_not(is_deep))) return g;
    if (needs.only_price && gk_price_alone(at, o, gk_not(is_deep), &g.price)) return g;

    gk_find_slopes(&at, needs.volga);
    real gap = gk_gap_of(o, &at);
    real used_gap = gk_max(gap, gk_least_gap(&at.frame));
    gk_slopes e = gk_premium(&at.frame, &at.boundary, used_gap, true);
    e.value = gk_fma(gap - used_gap, e.x, e.value);
    e.x = gk_fma(gap - used_gap, e.xx, e.x);

    /* The premium is `unit` times the put's. For a call both of them move with spot. */
    mask is_call = o->sign > 0.0;
    real unit = gk_pick(is_call, o->spot, o->strike);
    real per_spot = unit / o->spot;
    real per_point = 0.01 / put.vol;
    real per_day = (1.0 / 365) / o->years;
    g.price = gk_fma(unit, gk_max(e.value, 0.0), g.price);
    g.delta += per_spot * gk_pick(is_call, e.value - e.x, e.x);
    g.gamma += per_spot * (e.xx - e.x) / o->spot;
    g.vega += unit * e.vol * per_point;
    g.vanna += per_spot * gk_pick(is_call, e.vol - e.vol_x, e.vol_x) * per_point;
    g.volga += unit * e.vol_vol * per_point * per_point;
    g.rho += 0.01 * unit * e.rate * o->years;
    g.theta -= per_day * unit * e.years;
    g.charm -= per_day * per_spot * gk_pick(is_call, e.years - e.years_x, e.years_x);
    g.price = gk_max(g.price, gk_exercise_value(o));
    gk_exercise(&g, o, is_deep | (gap <= 0.0));
    return g;
}

#endif
