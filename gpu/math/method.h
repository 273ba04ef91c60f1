/* Which method values an option, and each method's two jobs: Greeks from a vol, and vols from
 * premiums. Backends group rows by method, and every lane of a call here has the one that it names.
 */
#ifndef GK_MATH_METHOD_H
#define GK_MATH_METHOD_H

#include "gpu/math/grid.h"
#include "gpu/math/queue.h"
#include "gpu/math/search.h"
#include "gpu/math/value.h"

/* Whether exercise can pay at some time other than just before a dividend. The rates are those of
 * the put that the option is, or stands for. */
#define GK_EXERCISES(rate, yield, years) \
    (((rate) * (years) > 1e-17) | (((rate) - (yield)) * (years) > 1e-17))

GK_INLINE gk_method gk_method_of(bool is_american, bool is_put, int model, double rate,
                                 double yield, double years, bool has_dividends) {
    if (model > GK_BLACK76 || !(years > 0)) return GK_METHOD_CLOSED;
    if (model == GK_BLACK76) yield = rate;
    double earned = is_put ? rate : yield;
    double lost = is_put ? yield : rate;
    bool exercises = is_american && GK_EXERCISES(earned, lost, years);
    if (has_dividends) return exercises ? GK_METHOD_FREE_GRID : GK_METHOD_GRID;
    if (!exercises) return GK_METHOD_CLOSED;
    return earned * years < -1e-17 ? GK_METHOD_FREE_GRID : GK_METHOD_BOUNDARY;
}

/* What the closed form says of a row whose method is GK_METHOD_BOUNDARY. */
enum { GK_VERDICT_RUNAWAY = -1, GK_VERDICT_NONE, GK_VERDICT_STANDS };

/* The method that is left for a row once the closed form has been tried. */
GK_INLINE gk_method gk_method_left(gk_method method, double verdict) {
    if (method != GK_METHOD_BOUNDARY || verdict == GK_VERDICT_NONE) return method;
    return verdict == GK_VERDICT_STANDS ? GK_METHOD_CLOSED : GK_METHOD_FREE_GRID;
}

/* With a negative yield and next to no rate, a put's boundary sinks without limit as variance
 * grows, and no polynomial follows its derivatives. */
#define GK_MAY_RUN_AWAY(rate, yield) ((rate) < -0.01 * (yield))

GK_INLINE real gk_verdict_at(const gk_option *o, const gk_setup *s, real vol, mask stands) {
    gk_put p = gk_put_of(o, s, vol);
    mask runs_away = GK_MAY_RUN_AWAY(p.rate, p.yield) & (vol * s->root_years > 1.0);
    return gk_pick(runs_away, (double)GK_VERDICT_RUNAWAY,
                   gk_pick(stands, (double)GK_VERDICT_STANDS, (double)GK_VERDICT_NONE));
}

/* Lanes that are not `wanted` get a harmless option, since these methods loop and index by it. */
GK_INLINE gk_option gk_made_safe(const gk_option *o, mask wanted) {
    gk_option safe = {gk_pick(wanted, o->sign, -1.0),  gk_pick(wanted, o->model, 0.0),
                      gk_pick(wanted, o->style, 1.0),  gk_pick(wanted, o->spot, 1.0),
                      gk_pick(wanted, o->strike, 1.0), gk_pick(wanted, o->years, 1.0),
                      gk_pick(wanted, o->rate, 0.05),  gk_pick(wanted, o->yield, 0.0)};
    safe.yield = gk_pick(safe.model == (double)GK_BSM, safe.yield, safe.rate);
    return safe;
}

GK_INLINE gk_grid gk_grid_of(const gk_option *o, const gk_setup *s, const gk_schedule *schedule,
                             mask wanted, real vol) {
    mask is_call = o->sign > 0.0;
    mask american = o->style > 0.0;
    mask exercises = american & GK_EXERCISES(gk_pick(is_call, o->yield, o->rate),
                                             gk_pick(is_call, o->rate, o->yield), o->years);
    gk_grid grid = {
        o, schedule, wanted, american, exercises, gk_workable_vol(s, vol), gk_splat(GK_BUMP), 1};
    return grid;
}

/* Two boundaries are held to a finer promise than dividends. The lattice's error falls as the
 * spacing to the power 2.5, so a second, coarser solve takes out most of it. */
GK_INLINE real gk_grid_sharpened(const gk_grid *grid, const gk_reading *reading) {
    gk_grid coarse = *grid;
    real price = gk_grid_price_of(grid, reading);
    coarse.coarseness = 1.5;
    coarse.wanted &= (reading->room > 0.0) & (gk_dividend_count(grid->schedule) == 0.0) &
                     (grid->vol * grid->vol * grid->option->years < 50.0);
    if (!gk_any(coarse.wanted)) return price;
    gk_reading rough =
        gk_grid_solve(&coarse, grid->vol, grid->option->rate, grid->option->yield, NULL);
    real sharp = gk_fma(0.57, price - gk_grid_price_of(grid, &rough), price);
    return gk_pick(coarse.wanted, gk_max(sharp, gk_max(gk_exercise_value(grid->option), 0.0)),
                   price);
}

GK_INLINE real gk_grid_price(const gk_grid *grid) {
    gk_reading reading =
        gk_grid_solve(grid, grid->vol, grid->option->rate, grid->option->yield, NULL);
    return gk_grid_sharpened(grid, &reading);
}

/* The lattice's small errors must not put a price under the European one, or past its bounds. */
GK_INLINE real gk_grid_bounded(const gk_grid *grid, const gk_setup *s, real price) {
    const gk_option *o = grid->option;
    gk_grid european = *grid;
    mask pays = gk_dividend_count(grid->schedule) > 0.0;
    european.wanted &= grid->american & pays;
    european.american = european.exercises = o->years < 0.0;
    real least = gk_pick(pays, 0.0, gk_european(o, s, grid->vol).price);
    if (gk_any(european.wanted)) least = gk_pick(european.wanted, gk_grid_price(&european), least);
    return gk_min(gk_max(price, least), gk_bounds_of(o, s, grid->schedule).highest);
}

/* Whether what the closed form found for a premium holds under GK_METHOD_BOUNDARY too. */
GK_INLINE mask gk_implied_stands(const gk_option *o, const gk_setup *s, gk_implied european) {
    return (european.status != (double)GK_STATUS_ABOVE_MAXIMUM) &
           ((european.status != (double)GK_STATUS_OK) | gk_exercise_is_remote(o, s, european.vol));
}

GK_INLINE real gk_verdict_on_vol(const gk_option *o, const gk_setup *s, real vol) {
    return gk_verdict_at(o, s, vol, gk_exercise_is_remote(o, s, vol));
}

/* Of several verdicts on one row, the least counts. */
GK_INLINE real gk_verdict_on_implied(const gk_option *o, const gk_setup *s, gk_implied european) {
    real vol =
        gk_pick(european.status == (double)GK_STATUS_ABOVE_MAXIMUM, (double)INFINITY, european.vol);
    return gk_verdict_at(o, s, vol, gk_implied_stands(o, s, european));
}

/* NaN where the option or the vol is outside the domain. */
GK_INLINE gk_greeks gk_value_by(gk_method method, const gk_option *given,
                                const gk_setup *given_setup, const gk_schedule *schedule, real vol,
                                gk_needs needs) {
    if (method == GK_METHOD_CLOSED) return gk_value(given, given_setup, vol);
    mask priced = gk_vol_is_valid(given_setup, vol);
    gk_greeks g = {gk_splat(0.0)};
    if (gk_any(priced)) {
        gk_option o = gk_made_safe(given, priced);
        gk_setup s = gk_setup_of(&o);
        vol = gk_pick(priced, vol, 0.2);
        if (method == GK_METHOD_BOUNDARY) {
            gk_greeks european = gk_european(&o, &s, vol);
            mask is_remote = gk_exercise_is_remote(&o, &s, vol);
            g = gk_american(&o, &s, vol, european, needs);
#define X(NAME, name) g.name = gk_pick(is_remote, european.name, g.name);
            GK_GREEKS(X)
#undef X
        } else {
            gk_grid grid = gk_grid_of(&o, &s, schedule, priced, vol);
            gk_reading here = gk_grid_solve(&grid, grid.vol, o.rate, o.yield, NULL);
            real price = gk_grid_sharpened(&grid, &here);
            grid.wanted &= here.room > 0.0;
            g = gk_grid_greeks(&grid, here, needs);
            g.price = gk_grid_bounded(&grid, &s, price);
        }
    }
#define X(NAME, name) g.name = gk_pick(priced, g.name, (double)NAN);
    GK_GREEKS(X)
#undef X
    return g;
}

/* For up to GK_TARGETS premiums; NaN is none. The first one's vol does not depend on the rest. */
GK_INLINE void gk_imply_by(gk_method method, const gk_option *given, const gk_setup *given_setup,
                           const gk_schedule *schedule, const real *premiums, int count,
                           gk_implied *implied) {
    if (method == GK_METHOD_CLOSED) {
        GK_UNROLL
        for (int i = 0; i < count; i++)
            implied[i] = gk_european_implied(given, given_setup, premiums[i]);
        return;
    }
    gk_option o = gk_made_safe(given, given_setup->valid);
    gk_setup s = gk_setup_of(&o);
    s.valid = given_setup->valid;
    real goals[GK_TARGETS];
    gk_trail trail;
    gk_implied found[GK_TARGETS];
    gk_search search;
    for (int i = 0; i < GK_TARGETS; i++) goals[i] = gk_splat((double)NAN);
    GK_ROLLED
    for (int i = 0; i < count; i++) {
        /* For the lattice, this gives only the status of a premium that is not there. */
        implied[i] = gk_european_implied(
            &o, &s, method == GK_METHOD_BOUNDARY ? premiums[i] : gk_splat((double)NAN));
        goals[i] = premiums[i];
        if (method == GK_METHOD_BOUNDARY)
            goals[i] = gk_pick(gk_implied_stands(&o, &s, implied[i]), (double)NAN, premiums[i]);
    }
    gk_start_trail(&trail, 2e-4); /* the first vol only shows the way */
    gk_search_start(&search, &o, &s, schedule, method == GK_METHOD_BOUNDARY ? 1e-7 : 1e-5, goals,
                    found);
    GK_ROLLED
    for (mask wanted = gk_search_next(&search); gk_any(wanted); wanted = gk_search_next(&search)) {
        gk_grid grid = gk_grid_of(&o, &s, schedule, wanted, search.vol);
        gk_search_take(&search, wanted,
                       method == GK_METHOD_BOUNDARY
                           ? gk_american_price(&o, &s, search.vol, wanted, &trail)
                           : gk_grid_price(&grid));
    }
    gk_search_finish(&search, found);
    for (int i = 0; i < count; i++) {
        implied[i].vol = gk_pick(gk_is_number(goals[i]), found[i].vol, implied[i].vol);
        implied[i].status = gk_pick(gk_is_number(goals[i]), found[i].status, implied[i].status);
    }
}

#endif
