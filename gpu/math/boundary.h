/* The exercise boundary of an American put struck at 1, where it has one boundary.
 *
 * It solves the integral equation that Andersen, Lake and Offengenden (2015) collocate: the delta
 * at the boundary is -1. With B the boundary at the time left, B' the boundary a time t later,
 * w = vol sqrt(t), d = (ln(B / B') + (r - q) t) / w + w / 2 and E = exp(-q t),
 *
 *     E N(d) at expiry, with B' = 1,  +  q integral of E N(d)
 *         =  integral of E n(d) (r / B' - q) / w
 *
 * Unlike them it takes Newton steps, on the log of the ratio of the positive terms. That seldom
 * needs over four steps whatever the drift, and the same matrix yields the boundary's derivatives.
 */
#ifndef GK_MATH_BOUNDARY_H
#define GK_MATH_BOUNDARY_H

#include "gpu/math/frame.h"

#define GK_DEEPEST 60.0F

/* Changes of the depth at each node. The last three are derivatives: by ln vol, by the option's
 * rate, and by ln horizon. */
enum { GK_BY_STEP, GK_BY_VOL, GK_BY_RATE, GK_BY_TIME, GK_BY_COUNT };

typedef struct {
    single by[GK_BY_COUNT][GK_NODES];
} gk_shifts;

/* One side's share of a node's equation, and its derivatives as in gk_shifts. */
typedef struct {
    single by[GK_BY_COUNT];
} gk_terms_of_node;

/* Adds a term with `value`. `by_d` is its derivative by d, and the rest are by ln of other factors.
 */
GK_INLINE void gk_add_term(gk_terms_of_node *sum, const gk_frame *f, single value, single by_d,
                           single d, single w, single t, single per_w, float of_vol, float of_time,
                           bool with_slopes) {
    single *by = sum->by;
    by[GK_BY_STEP] += value;
    if (!with_slopes) return;
    single growth = t * per_w * by_d;
    single by_w = by_d * (w - d);
    by[GK_BY_VOL] += gk_fmaf(value, of_vol, by_w);
    by[GK_BY_RATE] =
        gk_fmaf(f->by_rate - f->by_yield, growth, gk_fmaf(-f->by_yield * t, value, by[GK_BY_RATE]));
    by[GK_BY_TIME] = gk_fmaf(
        f->carry, growth,
        gk_fmaf(gk_fmaf(-f->yield, t, of_time), value, gk_fmaf(0.5F, by_w, by[GK_BY_TIME])));
}

/* A node's two integrals. Their derivatives by each depth and by the node's own are in two sets, as
 * their weights are not known until the sums are. */
typedef struct {
    gk_terms_of_node held;   /* of E N(d) */
    gk_terms_of_node gained; /* the right-hand side */
    single of_held[GK_NODES + 1], of_gained[GK_NODES + 1];
} gk_integrals;

GK_INLINE gk_integrals gk_integrals_of(const gk_frame *f, const single *depths, int node,
                                       single own_depth, single root, bool with_slopes) {
    single per_deviation = gk_inversef(f->vol * root);
    single top_rate = gk_maxf(f->rate, f->yield); /* r / B' at the top */
    gk_integrals sums = {{{gk_splatf(0.0F)}}};
    GK_ROLLED
    for (int k = 0; k < GK_POINTS; k++) {
        const float *shares = gk_point_shares[node][k];
        single depth = shares[0] * depths[0];
        GK_UNROLL
        for (int j = 1; j < GK_NODES; j++) depth = gk_fmaf(shares[j], depths[j], depth);
        single y = root * gk_point_rules[k][0];
        single t = y * y;
        single w = f->vol * y;
        single per_w = per_deviation * gk_point_rules[k][1];
        single d = gk_fmaf(gk_fmaf(f->carry, t, depth - own_depth), per_w, 0.5F * w);
        single dt = gk_expf(-f->yield * t) * (root * y * gk_point_rules[k][2]);
        single density = dt * gk_scaled_densityf(gk_splatf(0.0F), d);
        single over_top = gk_expf(depth);
        single rise = gk_less_onef(depth, over_top);
        single kernel = density * per_w;
        single gain = kernel * gk_fmaf(top_rate, rise, gk_maxf(f->carry, 0.0F));
        single pull = d * gain * per_w;
        single by_depth = gk_fmaf(-kernel * top_rate, over_top, pull);
        GK_UNROLL
        for (int j = 0; j < GK_NODES; j++) {
            sums.of_held[j] = gk_fmaf(shares[j], kernel, sums.of_held[j]);
            sums.of_gained[j] = gk_fmaf(shares[j], by_depth, sums.of_gained[j]);
        }
        sums.of_held[GK_NODES] += kernel;
        sums.of_gained[GK_NODES] += pull;
        gk_add_term(&sums.held, f, gk_scaled_normalf(dt, d, density), density, d, w, t, per_w, 0, 1,
                    with_slopes);
        gk_add_term(&sums.gained, f, gain, -d * gain, d, w, t, per_w, -1, 0.5F, with_slopes);
        sums.gained.by[GK_BY_RATE] =
            gk_fmaf(kernel, gk_fmaf(f->gain_by_rate, over_top, f->by_yield * rise),
                    sums.gained.by[GK_BY_RATE]);
    }
    return sums;
}

/* A node's row of Newton's system: its derivative by each depth, and then the right-hand sides. */
GK_INLINE void gk_boundary_row(const gk_frame *f, const single *depths, int node, single own_depth,
                               single *row, bool with_slopes) {
    single root = f->root_horizon * (gk_node_places[node] * gk_node_places[node]);
    gk_integrals sums = gk_integrals_of(f, depths, node, own_depth, root, with_slopes);
    const single *held = sums.held.by, *gained = sums.gained.by;

    gk_terms_of_node last = {{gk_splatf(0.0F)}};
    single t = root * root;
    single w = f->vol * root;
    single per_w = gk_inversef(w);
    single d = gk_fmaf(gk_fmaf(f->carry, t, f->top - own_depth), per_w, 0.5F * w);
    single density = gk_scaled_densityf(-f->yield * t, d);
    gk_add_term(&last, f, gk_scaled_normalf(gk_expf(-f->yield * t), d, density), density, d, w, t,
                per_w, 0, 0, with_slopes);
    single last_by_level = density * per_w;
    last.by[GK_BY_RATE] += last_by_level * f->top_by_rate;

    single left = gk_maxf(gk_fmaf(gk_maxf(f->yield, 0.0F), held[0], last.by[0]), 1e-30F);
    single right = gk_maxf(gk_fmaf(gk_maxf(-f->yield, 0.0F), held[0], gained[0]), 1e-30F);
    single per_left = gk_inversef(left);
    single per_right = gk_inversef(right);
    single per_held = gk_pickf(f->yield > 0.0F, per_left, per_right);
    GK_UNROLL
    for (int j = 0; j <= GK_NODES; j++)
        row[j] = gk_fmaf(f->yield * per_held, sums.of_held[j], per_right * sums.of_gained[j]);
    row[node] -= gk_fmaf(last_by_level, per_left, row[GK_NODES]);
    row[GK_NODES] = gk_logf(gk_clampf(right * per_left, 1e-30F, 1e30F));
    for (int by = 1; with_slopes && by < GK_BY_COUNT; by++)
        row[GK_NODES + by] =
            gained[by] * per_right - last.by[by] * per_left - f->yield * per_held * held[by];
    if (with_slopes) row[GK_NODES + GK_BY_RATE] -= f->by_yield * per_held * held[0];
}

/* The matrix is close to lower triangular, so it needs no pivots. */
GK_INLINE void gk_boundary_shifts(const gk_frame *frame, const single *depths, gk_shifts *shifts,
                                  bool with_slopes) {
    const int sides = with_slopes ? GK_BY_COUNT : 1;
    const gk_frame f = *frame;
    /* The first is indexed at run time, and so lies in memory. The second can keep to registers. */
    single given[GK_NODES][GK_NODES + GK_BY_COUNT], rows[GK_NODES][GK_NODES + GK_BY_COUNT];
    single held[GK_NODES];
    GK_UNROLL
    for (int j = 0; j < GK_NODES; j++) held[j] = depths[j];
    GK_ROLLED
    for (int i = 0; i < GK_NODES; i++)
        gk_boundary_row(&f, held, i, depths[i], given[i], with_slopes);
    GK_UNROLL
    for (int i = 0; i < GK_NODES; i++) {
        GK_UNROLL
        for (int j = 0; j < GK_NODES + sides; j++) rows[i][j] = given[i][j];
        GK_UNROLL
        for (int k = 0; k < i; k++) {
            GK_UNROLL
            for (int j = k + 1; j < GK_NODES + sides; j++)
                rows[i][j] = gk_fmaf(-rows[i][k], rows[k][j], rows[i][j]);
        }
        single per_pivot = gk_inversef(rows[i][i]);
        GK_UNROLL
        for (int j = i + 1; j < GK_NODES + sides; j++) rows[i][j] *= per_pivot;
    }
    GK_UNROLL
    for (int by = 0; by < sides; by++) {
        GK_UNROLL
        for (int i = GK_NODES - 1; i >= 0; i--) {
            single shift = rows[i][GK_NODES + by];
            GK_UNROLL
            for (int j = i + 1; j < GK_NODES; j++)
                shift = gk_fmaf(-rows[i][j], shifts->by[by][j], shift);
            shifts->by[by][i] = shift;
        }
    }
}

GK_OUTLINE void gk_boundary_step(const gk_frame *f, const single *depths, gk_shifts *shifts) {
    gk_boundary_shifts(f, depths, shifts, false);
}

GK_OUTLINE void gk_boundary_slopes(const gk_frame *f, const single *depths, gk_shifts *shifts) {
    gk_boundary_shifts(f, depths, shifts, true);
}

/* Takes Newton steps from `depths` in the lanes of `wanted`. Each lane stops by its own last step,
 * whose square is about the relative error that remains. Those lanes' errors are the result. */
GK_INLINE real gk_boundary_solve(const gk_frame *f, mask wanted, real tolerance, single *depths) {
    real error = gk_splat(0.0);
    GK_ROLLED
    for (int round = 0; round < 24 && gk_any(wanted); round++) {
        gk_shifts shifts;
        single largest = gk_splatf(0.0F);
        gk_boundary_step(f, depths, &shifts);
        GK_UNROLL
        for (int i = 0; i < GK_NODES; i++) {
            single share =
                gk_clampf(shifts.by[GK_BY_STEP][i] * gk_inversef(depths[i]), -0.5F, 1.0F);
            single next = gk_minf(gk_fmaf(share, depths[i], depths[i]), GK_DEEPEST);
            largest = gk_maxf(gk_absf(share) * gk_node_places[i], largest);
            depths[i] = gk_pickf(gk_narrow_mask(wanted), next, depths[i]);
        }
        error = gk_pick(wanted, gk_widen(largest * largest), error);
        wanted &= error > tolerance;
    }
    return error;
}

#endif
