/* Where the nodes of each of a lattice's stretches lie, and how long its steps are. */
#ifndef GK_MATH_PLAN_H
#define GK_MATH_PLAN_H

#include "gpu/math/regrid.h"
#include "gpu/math/schedule.h"

#define GK_GRID_REACH 4.5  /* deviations on each side */
#define GK_WIDEST_DRAG 0.5 /* half the variance of the last stretch, at most */

typedef struct {
    const gk_option *option;
    const gk_schedule *schedule;
    mask wanted; /* other lanes do no work */
    mask american;
    mask exercises; /* as in gk_dynamics */
    real vol; /* Nodes and steps are planned for this vol, and then stretched to the one in hand, */
    real bump;         /* which is at most this much greater. */
    double coarseness; /* 1, or how many times wider than usual the nodes are spaced */
} gk_grid;

/* Of the dividends still ahead of a stretch's later end, each over the forward at its time. */
typedef struct {
    real index; /* of the last of them */
    real sum, timed_sum;
} gk_owed;

GK_INLINE void gk_owe(gk_owed *owed, const gk_option *o, gk_payment payment, double direction) {
    real share = direction * payment.cash / o->spot * gk_exp((o->yield - o->rate) * payment.years);
    owed->sum += share;
    owed->timed_sum = gk_fma(share, payment.years, owed->timed_sum);
}

GK_INLINE gk_owed gk_owed_of(const gk_option *o, const gk_schedule *schedule) {
    gk_owed owed = {gk_dividend_count(schedule) - 1.0, gk_splat(0.0), gk_splat(0.0)};
    GK_ROLLED
    /* NOLINTNEXTLINE(cert-flp30-c,clang-analyzer-security.FloatLoopCounter): it is whole */
    for (real index = gk_splat(0.0); gk_any(index <= owed.index); index += 1.0)
        gk_owe(&owed, o, gk_payment_at(schedule, index), 1);
    return owed;
}

typedef struct {
    real middle; /* ln(spot / strike) */
    real step_years;
    real corner; /* where the payoff's corner is, while it is sharp */
} gk_plan;

/* How far past the likely spots the nodes must go: under a large variance most of the forward lies
 * up there, and the excess is only linear beyond the strike. */
GK_INLINE real gk_headroom(real top, real deviation) {
    return gk_clamp(gk_fma(2.0, deviation, -top), 0.0, deviation * deviation);
}

/* The highest and lowest paths to `years` each pay the dividends, taken as one at their mean time.
 */
GK_INLINE gk_plan gk_plan_of(const gk_grid *grid, const gk_owed *owed, real years) {
    const gk_option *o = grid->option;
    real deviation = grid->vol * gk_sqrt(years);
    mask pays = (owed->index >= 0.0) & (owed->sum > 0.0);
    /* Exercise needs close nodes more than wide ones, but the Greeks need the last stretch wide. */
    real reach =
        deviation * gk_pick(grid->exercises & (pays | (years == o->years)), 4.0, GK_GRID_REACH);
    real drag = 0.5 * deviation * deviation;
    real when = gk_clamp(owed->timed_sum / (owed->sum * years), 0.0, 1.0);
    real high =
        gk_max(1.0 - owed->sum * gk_exp(gk_min(drag * when - reach * gk_sqrt(when), 0.0)), 1e-3);
    real low = gk_max(1.0 - owed->sum * gk_exp(gk_min((drag + reach) * when, 50.0)), 0.2 * high);
    real median = gk_log(o->spot / o->strike) + gk_fma(o->rate - o->yield, years, -drag);
    real above = reach + gk_pick(pays, gk_log(high), 0.0);
    real below = reach - gk_pick(pays, gk_log(low), 0.0);
    above += gk_headroom(median + above, deviation);
    /* The last stretch is centred on spot. */
    below = gk_pick(pays | (drag > GK_WIDEST_DRAG), below, above);
    /* Any closer, and rounding would swamp the third derivative; but the layer in which a strong
     * drift confines exercise must be resolved. */
    real closest = 3e-4 * gk_exp(gk_log(grid->vol * grid->vol * o->years) * (1.0 / 3));
    closest = gk_pick(grid->exercises,
                      gk_min(0.02 * grid->vol * grid->vol / gk_abs(o->rate - o->yield), closest),
                      closest);
    real spacing = gk_max((above + below) * (grid->coarseness / (GK_GRID_NODES - 1)), closest);
    gk_plan plan = {gk_fma(0.5, above - below, median),
                    spacing * spacing / (3.0 * grid->vol * grid->vol), gk_splat(0.0)};
    return plan;
}

/* A call's exercise just before a dividend near expiry falls within a few nodes of the strike.
 * Until this time the nodes are four times closer, about the strike. It is past expiry if there is
 * no need. */
GK_INLINE real gk_close_up_until(const gk_grid *grid, const gk_owed *owed, gk_plan plan) {
    const gk_option *o = grid->option;
    real last = gk_payment_at(grid->schedule, owed->index).years;
    real span = gk_sqrt(3.0 * plan.step_years) * grid->vol * (0.5 * GK_GRID_NODES);
    mask needed = grid->american & (o->sign > 0.0) & (o->years - last < 6.0 * plan.step_years) &
                  (10.0 * plan.step_years < 0.25 * o->years) & (gk_abs(plan.middle) < span);
    return gk_pick(needed, last - 4.0 * plan.step_years, 2.0 * o->years);
}

/* At another vol the nodes spread out from the strike, or from as near it as matters. The corner of
 * the payoff and the exercise boundary then keep their places between nodes, and with them the
 * lattice's errors, which would otherwise swamp a second difference. */
GK_INLINE gk_mesh gk_mesh_of(const gk_grid *grid, gk_plan plan, real vol) {
    real spacing = grid->vol * gk_sqrt(3.0 * plan.step_years);
    real reach = gk_min(GK_GRID_REACH * grid->vol * gk_sqrt(grid->option->years),
                        1.5 * spacing / grid->bump);
    real anchor = gk_clamp(plan.corner, plan.middle - reach, plan.middle + reach);
    real lowest = gk_fma(-0.5 * (GK_GRID_NODES - 1), spacing, plan.middle);
    gk_mesh mesh = {gk_fma(lowest - anchor, vol / grid->vol - 1.0, lowest),
                    spacing * (vol / grid->vol)};
    return mesh;
}

/* The mesh at expiry has the strike on a node. */
GK_INLINE gk_mesh gk_start_mesh(real *excess, const gk_grid *grid, gk_plan plan, real vol) {
    gk_mesh planned = gk_mesh_of(grid, plan, grid->vol);
    gk_mesh mesh = gk_mesh_of(grid, plan, vol);
    real strike_at = -planned.lowest / planned.spacing;
    mask is_near = gk_abs(strike_at - 0.5 * GK_GRID_NODES) < (double)GK_GRID_NODES;
    strike_at = gk_pick(is_near, gk_round(strike_at), -mesh.lowest / mesh.spacing);
    mesh.lowest = -strike_at * mesh.spacing;
    gk_lay_payoff(excess, mesh.spacing, strike_at, grid->option->sign);
    return mesh;
}

GK_INLINE gk_plan gk_closed_up(gk_plan plan, mask applies, real step_years) {
    gk_plan close = {gk_pick(applies, 0.0, plan.middle),
                     gk_pick(applies, step_years / 16.0, plan.step_years), plan.corner};
    return close;
}

/* For a last stretch. Under a strong drift, exercise turns on a layer that is thinner than its
 * nodes. */
GK_INLINE mask gk_is_too_long(const gk_grid *grid, real years) {
    real variance = grid->vol * grid->vol;
    real carry = grid->option->rate - grid->option->yield;
    return (0.5 * variance * years > GK_WIDEST_DRAG) |
           (grid->exercises & (carry * carry * years > 0.25 * variance) &
            (years > 1e-9 * grid->option->years));
}

#endif
