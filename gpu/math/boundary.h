/* The exercise boundary of an American put struck at 1, where it has one boundary.
 *
 * It solves the integral equation that Andersen, Lake and Offengenden (2015) collocate: the delta
 * at the boundary is -1. With B the boundary at the time left, B' the boundary a time t later,
 * w = vol sqrt(t), d = (ln(B / B') + (r - q) t) / w + w / 2 and E = exp(-q t),
 *
 *     E N(d) at expiry, with B' = 1,  +  q integral of E N(d)  =  integral of E n(d) (r / B' - q) /
 * w
 *
 * Unlike them it takes Newton steps, on the log of the ratio of the positive terms. That needs two
 * to four steps whatever the drift, and the same matrix yields the boundary's derivatives. */
#ifndef GK_MATH_BOUNDARY_H
#define GK_MATH_BOUNDARY_H

#include "gpu/math/boundary_tables.h"
#include "gpu/math/elementary.h"

#define GK_DEEPEST 60.0

/* It has rate > 0, or rate = 0 > yield. */
typedef struct {
    real rate, yield, vol, years;
    real by_rate, by_yield; /* how each moves with the rate of the option that it stands for */
} gk_put;

/* The boundary is ln B = top - depth, and depth is a polynomial in (time left / horizon)^(1/4). */
typedef struct {
    real top, top_by_rate;
    real root_horizon; /* past it the boundary is as good as level */
    real deepest;      /* the depth of a put that never expires */
    real pull;         /* sqrt(drift^2 + 2 rate vol^2), with the drift of ln spot */
} gk_frame;

/* Changes of the depth at each node. The last three are derivatives: by ln vol, by the option's
 * rate, and by ln horizon. */
enum { GK_BY_STEP, GK_BY_VOL, GK_BY_RATE, GK_BY_TIME, GK_BY_COUNT };

typedef struct {
    real by[GK_BY_COUNT][GK_NODES];
} gk_shifts;

GK_INLINE gk_frame gk_frame_of(const gk_put *p) {
    const double settled = 4; /* deviations by which the drift must outrun the boundary */
    gk_frame f;
    real variance = p->vol * p->vol;
    real drift = p->rate - p->yield - 0.5 * variance;
    mask starts_low = p->yield > p->rate;
    f.top = gk_pick(starts_low, gk_log(p->rate / p->yield), 0.0);
    f.pull = gk_max(gk_sqrt(drift * drift + 2.0 * p->rate * variance), 1e-100);
    real odds =
        gk_pick(drift > 0.0, variance / (drift + f.pull), (f.pull - drift) / (2.0 * p->rate));
    odds = gk_min(odds, 1e30);
    f.deepest = f.top + gk_pick(odds < 1e-8, odds, gk_log(1.0 + odds));
    /* Under a strong drift downwards, that difference is lost to rounding. */
    f.deepest = gk_clamp(f.deepest, 0.25 * variance / (f.pull + variance), 40.0);
    real spread = settled * p->vol;
    f.root_horizon =
        gk_min((spread + gk_sqrt(spread * spread + 4.0 * f.pull * f.deepest)) / (2.0 * f.pull),
               gk_sqrt(p->years));
    /* The top is ln(r / q) only for a moment when q is barely over r, so it then counts as fixed.
     */
    real ratio = f.top / (0.2 * p->vol * f.root_horizon);
    f.top_by_rate = gk_pick(starts_low,
                            (p->by_rate / p->rate - p->by_yield / p->yield) * ratio * ratio /
                                (1.0 + ratio * ratio),
                            0.0);
    return f;
}

/* The known behaviour near expiry, bent towards the deepest. The constants are a least-squares fit
 * to solved boundaries. It is within 2% for nine options in ten, which then need one step fewer. */
GK_INLINE real gk_guess_depth(const gk_put *p, const gk_frame *f, int node) {
    real root = f->root_horizon * (gk_node_places[node] * gk_node_places[node]);
    real w = p->vol * root;
    real carry = gk_max(p->rate - p->yield, 0.0);
    real per_gain =
        gk_quick_inverse(gk_fma(2.06 * w, gk_min(p->rate, gk_abs(p->yield)), carry) * root);
    real carried = carry * root * per_gain; /* from 0 to 1, as is `high` */
    real reach = gk_log(
        gk_fma(gk_fma(0.426, carried, 0.531), p->vol * per_gain, gk_fma(-4.879, carried, 7.578)));
    real high =
        gk_max(gk_fma(0.936 * f->top, gk_quick_inverse_sqrt(2.0 * reach * w * w), 1.0), 0.0);
    real square = gk_fma(2.0 * reach * high * high, gk_fma(0.635, high, 0.365),
                         (1.0 - high) * gk_fma(0.757, high, 0.449));
    real of_high =
        gk_fma(gk_fma(-0.75, carried, -0.398), gk_quick_inverse(1.0 + reach), 0.076 * carried);
    real of_width = gk_fma(-0.137 * high, carried, 0.058) * w * gk_quick_inverse(1.0 + w);
    real depth =
        w * square * gk_quick_inverse_sqrt(square) * gk_fma(high, of_high, 0.95 + of_width);
    real share = depth * gk_quick_inverse(f->deepest);
    return depth * gk_quick_inverse_sqrt(gk_fma(share, share + gk_fma(-0.592, high, 0.3), 1.0));
}

/* One side's share of a node's equation, and its derivatives as in gk_shifts. */
typedef struct {
    real by[GK_BY_COUNT];
} gk_terms_of_node;

/* Adds a term with `value`. `by_d` is its derivative by d, and the rest are by ln of other factors.
 */
GK_INLINE void gk_add_term(gk_terms_of_node *sum, const gk_put *p, real value, real by_d, real d,
                           real w, real t, real per_w, double of_vol, double of_time,
                           bool with_slopes) {
    sum->by[GK_BY_STEP] += value;
    if (!with_slopes) return;
    real growth = t * per_w * by_d;
    real by_w = by_d * (w - d);
    sum->by[GK_BY_VOL] += gk_fma(value, of_vol, by_w);
    sum->by[GK_BY_RATE] += gk_fma(p->by_rate - p->by_yield, growth, -p->by_yield * t * value);
    sum->by[GK_BY_TIME] += gk_fma(p->rate - p->yield, growth,
                                  gk_fma(gk_fma(-p->yield, t, of_time), value, 0.5 * by_w));
}

/* A node's row of Newton's system: its derivative by each depth, and then the right-hand sides. */
GK_INLINE void gk_boundary_row(const gk_put *p, const gk_frame *f, const real *depths, int node,
                               real own_depth, real *row, bool with_slopes) {
    real root = f->root_horizon * (gk_node_places[node] * gk_node_places[node]);
    real per_deviation = gk_quotient(1.0, p->vol * root);
    real carry = p->rate - p->yield;
    gk_terms_of_node held = {{gk_splat(0.0)}}; /* the integral of E N(d) */
    gk_terms_of_node gained = held;            /* the right-hand side */
    /* The derivatives of both by each depth and by the node's own, in two sets, as their weights
     * are not known until the sums are. */
    real of_held[GK_NODES + 1] = {gk_splat(0.0)}, of_gained[GK_NODES + 1] = {gk_splat(0.0)};
    GK_ROLLED
    for (int k = 0; k < GK_POINTS; k++) {
        real depth = gk_splat(0.0);
        GK_UNROLL
        for (int j = 0; j < GK_NODES; j++)
            depth = gk_fma(gk_point_shares[node][k][j], depths[j], depth);
        real y = root * gk_point_rules[k][0];
        real t = y * y;
        real w = p->vol * y;
        real per_w = per_deviation * gk_point_rules[k][1];
        real d = gk_fma(gk_fma(carry, t, depth - own_depth), per_w, 0.5 * w);
        real density = gk_quick_density(d);
        real dt = gk_quick_exp(-p->yield * t) * (root * y * gk_point_rules[k][2]);
        real per_level = gk_quick_exp(depth - f->top);
        real kernel = dt * density * per_w;
        real gain = kernel * gk_fma(p->rate, per_level, -p->yield);
        real pull = d * gain * per_w;
        real by_depth = gk_fma(-kernel * p->rate, per_level, pull);
        GK_UNROLL
        for (int j = 0; j < GK_NODES; j++) {
            of_held[j] = gk_fma(gk_point_shares[node][k][j], kernel, of_held[j]);
            of_gained[j] = gk_fma(gk_point_shares[node][k][j], by_depth, of_gained[j]);
        }
        of_held[GK_NODES] += kernel;
        of_gained[GK_NODES] += pull;
        gk_add_term(&held, p, dt * gk_quick_normal(d, density), dt * density, d, w, t, per_w, 0, 1,
                    with_slopes);
        gk_add_term(&gained, p, gain, -d * gain, d, w, t, per_w, -1, 0.5, with_slopes);
        gained.by[GK_BY_RATE] +=
            kernel * gk_fma(gk_fma(-p->rate, f->top_by_rate, p->by_rate), per_level, -p->by_yield);
    }

    gk_terms_of_node last = {{gk_splat(0.0)}};
    real t = root * root;
    real d = gk_fma(gk_fma(carry, t, f->top - own_depth), per_deviation, 0.5 * p->vol * root);
    real density = gk_normal_density(d);
    real discount = gk_exp(-p->yield * t);
    gk_add_term(&last, p, discount * gk_quick_normal(d, density), discount * density, d,
                p->vol * root, t, per_deviation, 0, 0, with_slopes);
    real last_by_level = discount * density * per_deviation;
    last.by[GK_BY_RATE] += last_by_level * f->top_by_rate;

    real left = gk_max(gk_fma(gk_max(p->yield, 0.0), held.by[0], last.by[0]), 1e-290);
    real right = gk_max(gk_fma(gk_max(-p->yield, 0.0), held.by[0], gained.by[0]), 1e-290);
    real per_left = gk_quotient(1.0, left);
    real per_right = gk_quotient(1.0, right);
    real per_held = gk_pick(p->yield > 0.0, per_left, per_right);
    GK_UNROLL
    for (int j = 0; j <= GK_NODES; j++)
        row[j] = gk_fma(p->yield * per_held, of_held[j], per_right * of_gained[j]);
    row[node] -= gk_fma(last_by_level, per_left, row[GK_NODES]);
    row[GK_NODES] = gk_log(gk_clamp(right * per_left, 1e-290, 1e290));
    for (int by = 1; with_slopes && by < GK_BY_COUNT; by++)
        row[GK_NODES + by] =
            gained.by[by] * per_right - last.by[by] * per_left - p->yield * per_held * held.by[by];
    if (with_slopes) row[GK_NODES + GK_BY_RATE] -= p->by_yield * per_held * held.by[0];
}

/* The matrix is close to lower triangular, so it needs no pivots. */
GK_INLINE void gk_boundary_shifts(const gk_put *p, const gk_frame *f, const real *depths,
                                  gk_shifts *shifts, bool with_slopes) {
    const int sides = with_slopes ? GK_BY_COUNT : 1;
    /* The first is indexed at run time, and so lies in memory. The second can keep to registers. */
    real given[GK_NODES][GK_NODES + GK_BY_COUNT], rows[GK_NODES][GK_NODES + GK_BY_COUNT];
    real held[GK_NODES];
    GK_UNROLL
    for (int j = 0; j < GK_NODES; j++) held[j] = depths[j];
    GK_ROLLED
    for (int i = 0; i < GK_NODES; i++)
        gk_boundary_row(p, f, held, i, depths[i], given[i], with_slopes);
    GK_UNROLL
    for (int i = 0; i < GK_NODES; i++) {
        GK_UNROLL
        for (int j = 0; j < GK_NODES + sides; j++) rows[i][j] = given[i][j];
        GK_UNROLL
        for (int k = 0; k < i; k++) {
            GK_UNROLL
            for (int j = k + 1; j < GK_NODES + sides; j++)
                rows[i][j] = gk_fma(-rows[i][k], rows[k][j], rows[i][j]);
        }
        real per_pivot = gk_quotient(1.0, rows[i][i]);
        GK_UNROLL
        for (int j = i + 1; j < GK_NODES + sides; j++) rows[i][j] *= per_pivot;
    }
    GK_UNROLL
    for (int by = 0; by < sides; by++) {
        GK_UNROLL
        for (int i = GK_NODES - 1; i >= 0; i--) {
            real shift = rows[i][GK_NODES + by];
            GK_UNROLL
            for (int j = i + 1; j < GK_NODES; j++)
                shift = gk_fma(-rows[i][j], shifts->by[by][j], shift);
            shifts->by[by][i] = shift;
        }
    }
}

GK_OUTLINE void gk_boundary_step(const gk_put *p, const gk_frame *f, const real *depths,
                                 gk_shifts *shifts) {
    gk_boundary_shifts(p, f, depths, shifts, false);
}

GK_OUTLINE void gk_boundary_slopes(const gk_put *p, const gk_frame *f, const real *depths,
                                   gk_shifts *shifts) {
    gk_boundary_shifts(p, f, depths, shifts, true);
}

/* Takes Newton steps from `depths` in the lanes of `wanted`. Each lane stops by its own last step,
 * whose square is about the relative error that remains. Those lanes' errors are the result. */
GK_INLINE real gk_boundary_solve(const gk_put *p, const gk_frame *f, mask wanted, real tolerance,
                                 real *depths) {
    real error = gk_splat(0.0);
    GK_ROLLED
    for (int round = 0; round < 24 && gk_any(wanted); round++) {
        gk_shifts shifts;
        real largest = gk_splat(0.0);
        gk_boundary_step(p, f, depths, &shifts);
        GK_UNROLL
        for (int i = 0; i < GK_NODES; i++) {
            real share = shifts.by[GK_BY_STEP][i] * gk_quick_inverse(depths[i]);
            share = gk_pick(gk_is_number(share), gk_clamp(share, -0.5, 1.0), -0.5);
            largest = gk_max(gk_abs(share) * gk_node_places[i], largest);
            depths[i] =
                gk_pick(wanted, gk_min(gk_fma(share, depths[i], depths[i]), GK_DEEPEST), depths[i]);
        }
        error = gk_pick(wanted, largest * largest, error);
        wanted &= error > tolerance;
    }
    return error;
}

#endif
