/* Options with cash dividends, and American ones with two exercise boundaries, on a lattice.
 *
 * The lattice goes back from expiry in stretches. Each has its own nodes, which span where spot can
 * be at the stretch's later end, so the nodes close in as today comes near. A dividend ends a
 * stretch. Where exercise is possible at any time, a stretch also ends with a quarter of its time
 * left, for as long as the exercise boundary stays near spot. */
#ifndef GK_MATH_GRID_H
#define GK_MATH_GRID_H

#include "gpu/math/american.h"
#include "gpu/math/plan.h"
#include "gpu/math/reading.h"

#define GK_GRID_FINEST 512 /* a stretch shorter than this part of the option's life is not cut */

/* Relative changes of vol, for its Greeks; and of the rate, in units of vol / sqrt(years). */
#define GK_BUMP 0.02
#define GK_NEAR_BUMP 0.001
#define GK_RATE_BUMP 2e-5

/* What holding on costs for a year, at x = ln spot. */
GK_INLINE real gk_cost_at(const gk_dynamics *dynamics, real x) {
    return dynamics->sign * (dynamics->yield * gk_exp(x) - dynamics->rate);
}

/* Whether exercise could begin within the middle half of the nodes in `years`. */
GK_INLINE mask gk_boundary_is_near(const real *excess, const gk_mesh *mesh,
                                   const gk_dynamics *dynamics, real years) {
    real cost =
        years * gk_cost_at(dynamics, gk_fma(0.5 * GK_GRID_NODES, mesh->spacing, mesh->lowest));
    real least = excess[GK_GRID_NODES / 2];
    GK_UNROLL_SOME
    for (int i = GK_GRID_NODES / 4; i < 3 * GK_GRID_NODES / 4; i++)
        least = gk_min(excess[i], least);
    return least < cost;
}

GK_INLINE void gk_take_reading(gk_reading *reading, gk_reading r, const gk_mesh *mesh,
                               const gk_option *o, mask arrives) {
    /* The nodes have slid by a hair more or less than was planned. */
    real off = gk_log(o->spot / o->strike) -
               gk_fma(0.5 * (GK_GRID_NODES - 1), mesh->spacing, mesh->lowest);
    reading->value = gk_pick(
        arrives, gk_fma(gk_fma(gk_fma(off / 6.0, r.xxx, 0.5 * r.xx), off, r.x), off, r.value),
        reading->value);
    reading->x = gk_pick(arrives, gk_fma(gk_fma(0.5 * off, r.xxx, r.xx), off, r.x), reading->x);
    reading->xx = gk_pick(arrives, gk_fma(off, r.xxx, r.xx), reading->xx);
    reading->xxx = gk_pick(arrives, r.xxx, reading->xxx);
    reading->room = gk_pick(arrives, r.room, reading->room);
}

/* Whether a last stretch can be read ahead: it has steps enough, and no node could sink to exercise
 * in them, as is so for a put while the interest until a dividend is less than the dividend. */
GK_INLINE mask gk_may_leap(const real *excess, const gk_mesh *mesh, const gk_dynamics *dynamics,
                           gk_plan plan, real years) {
    mask may = (years > 12.0 * plan.step_years) & (years < 160.0 * plan.step_years);
    if (!gk_any(may & dynamics->exercises)) return may;
    real costs[2];
    for (int end = 0; end < 2; end++)
        costs[end] = gk_cost_at(dynamics, gk_fma(end * GK_GRID_NODES, mesh->spacing, mesh->lowest));
    real most = gk_max(gk_max(costs[0], costs[1]) * gk_fma(4.0, plan.step_years, years), 1e-300);
    return may & gk_not(dynamics->exercises & gk_may_be_under(excess, GK_GRID_NODES, most));
}

/* Takes the lanes of `arrives` to today by gk_read_ahead. */
GK_INLINE void gk_leap_home(gk_reading *reading, const real *excess, gk_mesh mesh,
                            const gk_dynamics *dynamics, const gk_option *o, real years,
                            mask arrives) {
    gk_reading r = gk_read_ahead(excess, &mesh, dynamics, years);
    gk_take_reading(reading, r, &mesh, o, arrives);
    reading->is_leapt |= arrives;
}

GK_INLINE void gk_arrive(gk_reading *reading, const real *excess, const gk_mesh *mesh,
                         const gk_dynamics *dynamics, const gk_option *o, mask arrives) {
    real cost = o->sign * (dynamics->yield * o->spot / o->strike - dynamics->rate);
    real curvature = gk_pick(dynamics->exercises, cost / (dynamics->vol * dynamics->vol), 0.0);
    gk_take_reading(reading, gk_read(excess, mesh->spacing, curvature), mesh, o, arrives);
}

GK_INLINE real gk_excess_at_zero(const gk_grid *grid, real rate, real years_left) {
    real put = gk_expm1(-rate * years_left);
    return gk_pick(grid->option->sign > 0.0, 1.0, gk_pick(grid->american, gk_max(put, 0.0), put));
}

/* The excess at spot, for a strike of 1. A solve that is to be set against an earlier one, `like`,
 * takes the same stretches, and leaps if that did. */
GK_OUTLINE gk_reading gk_grid_solve(const gk_grid *grid, real vol, real rate, real yield,
                                    const gk_reading *like) {
    const gk_option *o = grid->option;
    bool is_first = like == NULL;
    real last_stretch = is_first ? gk_splat(0.0) : like->last_stretch;
    gk_dynamics dynamics = {o->sign, rate, yield, vol, grid->exercises};
    gk_owed owed = gk_owed_of(o, grid->schedule);
    real years = gk_pick(grid->wanted, o->years, 0.0);
    gk_plan first = gk_plan_of(grid, &owed, o->years);
    real close_up_until = gk_close_up_until(grid, &owed, first);
    gk_plan plan = gk_closed_up(first, close_up_until < o->years, first.step_years);
    real buffers[2][GK_GRID_NODES];
    gk_mesh mesh = gk_start_mesh(buffers[0], grid, plan, vol);

    gk_reading reading = {gk_splat(0.0)};
    real late_cash = gk_splat(0.0);
    GK_ROLLED
    for (int side = 0; gk_any(years > 0.0); side = !side) {
        gk_payment payment = gk_payment_at(grid->schedule, owed.index);
        mask refines = grid->exercises & (years > (1.0 / GK_GRID_FINEST) * o->years);
        if (is_first && gk_any(refines & (owed.index < 0.0)))
            refines &= (owed.index >= 0.0) | (years == o->years) |
                       gk_boundary_is_near(buffers[side], &mesh, &dynamics, years);
        refines = (refines & (years > last_stretch)) | gk_is_too_long(grid, years);
        real stop = gk_pick(refines, 0.25 * years, 0.0);
        stop = gk_max(gk_max(payment.years, stop),
                      gk_pick(close_up_until < years, close_up_until, 0.0));
        reading.last_stretch = gk_pick(years > 0.0, years, reading.last_stretch);
        mask leaps = (years > 0.0) & (stop <= 0.0);
        if (!is_first) leaps &= like->is_leapt;
        else if (gk_any(leaps)) leaps &= gk_may_leap(buffers[side], &mesh, &dynamics, plan, years);
        if (gk_any(leaps)) gk_leap_home(&reading, buffers[side], mesh, &dynamics, o, years, leaps);
        mask was_going = (years > 0.0) & gk_not(leaps);
        if (!gk_any(was_going)) break;
        gk_step_back(buffers[side], &mesh, &dynamics, gk_pick(was_going, years - stop, 0.0),
                     plan.step_years);
        years = gk_pick(was_going, stop, 0.0);

        mask arrives = was_going & (years <= 0.0);
        if (gk_any(arrives)) gk_arrive(&reading, buffers[side], &mesh, &dynamics, o, arrives);
        if (!gk_any(years > 0.0)) break;
        mask pays = (years > 0.0) & (payment.years == years);
        payment.cash = gk_pick(pays, payment.cash, 0.0);
        gk_owe(&owed, o, payment, -1);
        owed.index -= gk_pick(pays, 1.0, 0.0);

        gk_mesh old = mesh;
        plan = gk_plan_of(grid, &owed, gk_pick(years > 0.0, years, o->years));
        plan = gk_closed_up(plan, close_up_until < years, first.step_years);
        late_cash += gk_pick((years > 0.9 * o->years) & gk_not(grid->american & (o->sign > 0.0)),
                             payment.cash, 0.0);
        plan.corner = gk_log(1.0 + late_cash / o->strike);
        mesh = gk_mesh_of(grid, plan, vol);
        gk_regrid(buffers[side], old, buffers[!side], mesh, payment.cash / o->strike, o->sign,
                  gk_excess_at_zero(grid, rate, o->years - years));
        mask may = pays & grid->american & (o->sign > 0.0);
        if (gk_any(may)) gk_offer_exercise(buffers[!side], may);
    }
    return reading;
}

/* Bounded below by 0, and by the exercise value where there is one. */
GK_INLINE real gk_grid_price_of(const gk_grid *grid, const gk_reading *reading) {
    const gk_option *o = grid->option;
    real excess = gk_pick(reading->room > 0.0, reading->value, 0.0);
    excess = gk_pick(grid->american, gk_max(excess, 0.0), excess);
    return gk_max(gk_fma(o->strike, excess, gk_exercise_value(o)), 0.0);
}

/* Vega, vanna, volga and rho come from solving again. Beside the exercise boundary both vols are
 * higher, and the rate always moves so as to make exercise less tempting, lest spot be overrun.
 * It leaves the price to its caller. */
GK_INLINE gk_greeks gk_grid_greeks(gk_grid *grid, gk_reading here, gk_needs needs) {
    const gk_option *o = grid->option;
    real vol = grid->vol;
    real by_yield = gk_pick(o->model == (double)GK_BSM, 0.0, 1.0);
    mask is_beside = here.room < (double)INFINITY;
    real first_payment = gk_payment_at(grid->schedule, gk_splat(0.0)).years;
    mask is_near = here.last_stretch < 0.1 * gk_pick(first_payment > 0.0, first_payment, o->years);
    is_near |= grid->exercises & (here.last_stretch < 0.005 * o->years);
    real up = gk_pick(is_beside, GK_NEAR_BUMP, gk_pick(is_near, 0.25 * GK_BUMP, GK_BUMP));
    real other = gk_pick(is_beside, 2.0 * up, -up);
    grid->bump = gk_max(up, other);
    real nudge = o->sign * GK_RATE_BUMP * gk_min(vol / gk_sqrt(o->years), 10.0);
    gk_reading a = here, b = here, c = here;
    if (needs.vega || needs.volga) {
        a = gk_grid_solve(grid, gk_fma(up, vol, vol), o->rate, o->yield, &here);
        b = gk_grid_solve(grid, gk_fma(other, vol, vol), o->rate, o->yield, &here);
    }
    if (needs.rho)
        c = gk_grid_solve(grid, vol, o->rate + nudge, gk_fma(nudge, by_yield, o->yield), &here);

    real per_point = 0.01 / vol;
    real level = o->spot / o->strike;
    real slopes[2] = {(a.value - here.value) / up, (b.value - here.value) / other};
    real cross[2] = {(a.x - here.x) / up, (b.x - here.x) / other};
    real half_variance = 0.5 * vol * vol;
    real drift = o->rate - o->yield - half_variance;
    gk_greeks g = {gk_splat(0.0)};
    g.delta = o->sign + here.x / level;
    g.gamma = (here.xx - here.x) / (level * o->spot);
    g.vega = o->strike * per_point * (slopes[0] * other - slopes[1] * up) / (other - up);
    g.vanna = per_point / level * (cross[0] * other - cross[1] * up) / (other - up);
    g.volga = 2.0 * o->strike * per_point * per_point * (slopes[1] - slopes[0]) / (other - up);
    g.rho = 0.01 * o->strike * (c.value - here.value) / nudge;
    g.theta = (1.0 / 365) * o->strike *
              (o->rate * here.value - drift * here.x - half_variance * here.xx +
               o->sign * (o->yield * level - o->rate));
    g.charm =
        (1.0 / 365) * ((o->rate * here.x - drift * here.xx - half_variance * here.xxx) / level +
                       o->sign * o->yield);
    gk_exercise(&g, o, here.room <= 0.0);
    return g;
}

#endif
