/* An option's value on even steps of ln spot, and one step of it back in time.
 *
 * The strike is 1, and a node holds the excess: the value less sign (spot - 1). Exercise keeps the
 * excess from going under 0. A step mixes three nodes with weights 1/6, 2/3 and 1/6, which matches
 * five moments of the normal distribution, while the nodes slide with the drift. */
#ifndef GK_MATH_LATTICE_H
#define GK_MATH_LATTICE_H

#include "gpu/math/elementary.h"

enum { GK_GRID_NODES = 64, GK_GRID_GROUP = 8 };

typedef struct {
    real lowest; /* ln spot at node 0 */
    real spacing;
} gk_mesh;

/* What does not change while an option is solved. */
typedef struct {
    real sign, rate, yield, vol;
    mask exercises; /* at any time, and not only just before a dividend */
} gk_dynamics;

/* exp(x) - 1 */
GK_INLINE real gk_expm1(real x) {
    return gk_pick(gk_abs(x) < 0.34,
                   gk_fma(x * x, gk_horner(gk_exp_polynomial, GK_TERMS(gk_exp_polynomial), x), x),
                   gk_exp(x) - 1.0);
}

/* A step of some length. */
typedef struct {
    real side, middle;     /* the weights, discounted */
    real slide;            /* of the nodes, in ln spot */
    real cash, share;      /* what holding on for the step costs: cash + share * spot */
    real ratio, per_ratio; /* of neighbouring spots */
    real load;             /* variance over spacing squared: 1/3 for a full step */
} gk_step;

GK_INLINE gk_step gk_step_of(const gk_dynamics *dynamics, real spacing, real years) {
    gk_step step;
    real rise = gk_expm1(spacing);
    real interest = gk_expm1(-dynamics->rate * years);
    step.load = dynamics->vol * dynamics->vol * years / (spacing * spacing);
    step.ratio = 1.0 + rise;
    step.per_ratio = 1.0 / step.ratio;
    step.side = 0.5 * step.load * (1.0 + interest);
    step.middle = (1.0 - step.load) * (1.0 + interest);
    /* This makes the forward exact. */
    real convexity = 0.5 * step.load * rise * rise * step.per_ratio;
    step.slide =
        gk_pick(convexity < 1e-6, convexity * (1.0 - 0.5 * convexity), gk_log(1.0 + convexity)) -
        (dynamics->rate - dynamics->yield) * years;
    step.cash = dynamics->sign * interest;
    step.share = -dynamics->sign * gk_expm1(-dynamics->yield * years);
    return step;
}

/* max(excess, 0) would pin the exercise boundary to a node, and Greeks would jitter as it hopped.
 * Near the boundary the excess is a parabola, and the node beside it should bear only the part of
 * the cost that falls on its side. This is the map that keeps that parabola steady wherever it lies
 * between nodes. It meets 0 and the identity without a corner. */
typedef struct {
    real of_excess, of_cost, of_root, under_excess, under_cost, top;
} gk_bend;

GK_INLINE gk_bend gk_bend_of(real load) {
    real scale = 1.0 / (1.0 - 0.5 * load);
    real inner = 0.5 * scale;
    gk_bend bend = {scale,         scale * gk_fma(load, inner, 0.5),
                    scale * inner, load * (4.0 - 2.0 * load),
                    2.0 * load,    1.0 / gk_max(load, 1e-30)};
    return bend;
}

/* Whether a node is beyond the map's reach. */
GK_INLINE mask gk_is_clear(const gk_bend *bend, real held, real cost) {
    return held >= gk_pick(cost > 0.0, bend->top * cost, -(double)INFINITY);
}

/* Where the excess is small because it is flat, as it is before a dividend, there is no parabola.
 * So the map gives no more than `most`. */
GK_INLINE real gk_bent(const gk_bend *bend, real held, real most, real cost) {
    real root =
        gk_rough_sqrt(gk_fma(bend->under_excess * cost, held, bend->under_cost * cost * cost));
    real near = gk_fma(-bend->of_root, root, gk_fma(bend->of_excess, held, bend->of_cost * cost));
    return gk_select(gk_is_clear(bend, held, cost), held, gk_not_negative(gk_min(near, most)));
}

/* One step on its way up the nodes. */
typedef struct {
    real side, middle, per_middle, cash, ratio;
    real share, below; /* at the node in hand */
    real beyond;       /* past the last node */
    mask exercises;
} gk_pass;

/* `given` is what each node has had from its neighbours, less its cost. The map adds no more than
 * the node has just gained. A group that has sunk under the parabola is exercised as a whole. */
GK_INLINE void gk_bend_group(real *held, const real *given, const real *costs, const gk_pass *pass,
                             const gk_bend *bend, mask is_sunk) {
    if (!gk_any(gk_not(is_sunk))) {
        memset(held, 0, GK_GRID_GROUP * sizeof *held);
        return;
    }
    GK_UNROLL
    for (int j = 0; j < GK_GRID_GROUP; j++) {
        real most =
            gk_fma(2.0 - pass->per_middle, held[j], gk_fma(pass->per_middle, given[j], costs[j]));
        held[j] = gk_pick(is_sunk, 0.0, gk_bent(bend, held[j], most, costs[j]));
    }
}

/* Most groups are far from exercise in every lane. */
GK_INLINE void gk_exercise_group(real *held, const real *given, const real *costs,
                                 const gk_pass *pass, const gk_bend *bend) {
    mask is_clear = pass->ratio > 0.0;
    mask is_sunk = is_clear;
    GK_UNROLL
    for (int j = 0; j < GK_GRID_GROUP; j++) is_clear &= gk_is_clear(bend, held[j], costs[j]);
    if (!gk_any(gk_not(is_clear))) return;
    GK_UNROLL
    for (int j = 0; j < GK_GRID_GROUP; j++)
        is_sunk &= (costs[j] > 0.0) & (held[j] < -0.5 * costs[j]);
    gk_bend_group(held, given, costs, pass, bend, is_sunk);
}

/* The same, and quicker, where all nodes cost alike. */
GK_INLINE void gk_exercise_even_group(real *held, const real *given, const real *costs,
                                      const gk_pass *pass, const gk_bend *bend) {
    mask touches = (costs[0] > 0.0) & gk_may_be_under(held, GK_GRID_GROUP, bend->top * costs[0]);
    if (gk_any(touches))
        gk_bend_group(held, given, costs, pass, bend,
                      touches & gk_are_all_under(held, GK_GRID_GROUP, -0.5 * costs[0]));
}

/* Steps the nodes from `first` on, in place so that they keep their registers. */
GK_INLINE void gk_step_group(real *excess, int first, gk_pass *pass, const gk_bend *bend,
                             bool any_exercises, bool any_yield) {
    real *held = excess + first;
    real given[GK_GRID_GROUP], costs[GK_GRID_GROUP];
    GK_UNROLL
    for (int j = 0; j < GK_GRID_GROUP; j++) {
        real cost = any_yield ? pass->cash + pass->share : pass->cash;
        real above = first + j + 1 < GK_GRID_NODES ? held[j + 1] : pass->beyond;
        given[j] = gk_fma(pass->side, pass->below + above, -cost);
        costs[j] = gk_pick(pass->exercises, cost, 0.0);
        pass->below = held[j];
        pass->share *= pass->ratio;
    }
    GK_UNROLL
    for (int j = 0; j < GK_GRID_GROUP; j++) held[j] = gk_fma(pass->middle, held[j], given[j]);
    if (any_yield) gk_exercise_group(held, given, costs, pass, bend);
    else if (any_exercises) gk_exercise_even_group(held, given, costs, pass, bend);
}

/* Takes `count` equal steps. The two flags only spare work that no lane needs. */
GK_INLINE void gk_take_steps(real *excess, gk_mesh *mesh, const gk_step *step, real count,
                             mask exercises, bool any_exercises, bool any_yield) {
    gk_bend bend = gk_bend_of(step->load);
    real per_middle = 1.0 / step->middle;
    real growth = gk_exp(step->slide);
    real share = step->share * gk_exp(mesh->lowest);
    mesh->lowest = gk_fma(count, step->slide, mesh->lowest);
    GK_ROLLED
    /* NOLINTNEXTLINE(cert-flp30-c,clang-analyzer-security.FloatLoopCounter): it is whole */
    for (; gk_any(count > 0.0); count -= 1.0) {
        mask moves = count > 0.0;
        share = gk_pick(moves, share * growth, 0.0);
        const real *end = excess + GK_GRID_NODES - 1;
        /* Past its ends the excess is taken to be linear in spot. */
        gk_pass pass = {gk_pick(moves, step->side, 0.0),
                        gk_pick(moves, step->middle, 1.0),
                        per_middle,
                        gk_pick(moves, step->cash, 0.0),
                        step->ratio,
                        share,
                        gk_fma(excess[0] - excess[1], step->per_ratio, excess[0]),
                        gk_fma(end[0] - end[-1], step->ratio, end[0]),
                        exercises};
        GK_UNROLL_GRID
        for (int first = 0; first < GK_GRID_NODES; first += GK_GRID_GROUP)
            gk_step_group(excess, first, &pass, &bend, any_exercises, any_yield);
    }
}

/* Steps back by `years`: what is left over first, and then full steps of `step_years`. */
GK_OUTLINE void gk_step_back(real *values, gk_mesh *mesh, const gk_dynamics *dynamics, real years,
                             real step_years) {
    real full = gk_max(gk_round(years / step_years - 0.5), 0.0);
    real rest = gk_max(gk_fma(-full, step_years, years), 0.0);
    mask exercises = dynamics->exercises;
    real excess[GK_GRID_NODES];
    GK_UNROLL_GRID
    for (int i = 0; i < GK_GRID_NODES; i++) excess[i] = values[i];
    GK_ROLLED
    for (int phase = 0; phase < 2; phase++) {
        gk_step step = gk_step_of(dynamics, mesh->spacing, phase ? step_years : rest);
        real count = phase ? full : gk_pick(rest > 0.0, 1.0, 0.0);
        if (gk_any(dynamics->yield != 0.0))
            gk_take_steps(excess, mesh, &step, count, exercises, true, true);
        else if (gk_any(exercises))
            gk_take_steps(excess, mesh, &step, count, exercises, true, false);
        else gk_take_steps(excess, mesh, &step, count, exercises, false, false);
    }
    GK_UNROLL_GRID
    for (int i = 0; i < GK_GRID_NODES; i++) values[i] = excess[i];
}

#endif
