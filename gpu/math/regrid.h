/* Starting a lattice, and carrying it to other nodes and across a dividend. */
#ifndef GK_MATH_REGRID_H
#define GK_MATH_REGRID_H

#include "gpu/math/lattice.h"

/* At expiry, with the strike on node `strike_at`. A sum over nodes misses a twelfth of a step at a
 * corner (Euler and Maclaurin), which that node is given. */
GK_INLINE void gk_lay_payoff(real *excess, real spacing, real strike_at, real sign) {
    real at_corner = spacing / gk_fma(0.2 * spacing, spacing, 12.0);
    real rise = gk_expm1(spacing);
    real lowest = gk_min(-strike_at * spacing, 600.0);
    real spot = gk_exp(lowest), gain = gk_expm1(lowest);
    GK_ROLLED
    for (int i = 0; i < GK_GRID_NODES; i++) {
        excess[i] = gk_pick(strike_at == (double)i, at_corner, gk_not_negative(-sign * gain));
        gain = gk_fma(spot, rise, gain);
        spot = gk_min(gk_fma(spot, rise, spot), 1e260);
    }
}

/* The weights of the quintic through six nodes, at `place` past the third. */
GK_INLINE void gk_quintic_weights(real place, real *weights) {
    real low = (place + 2.0) * (place + 1.0);
    real middle = place * (place - 1.0);
    real high = (place - 2.0) * (place - 3.0);
    weights[0] = (place + 1.0) * (middle * high) * (-1.0 / 120);
    weights[1] = (place + 2.0) * (middle * high) * (1.0 / 24);
    weights[2] = (place - 1.0) * (low * high) * (-1.0 / 12);
    weights[3] = place * (low * high) * (1.0 / 12);
    weights[4] = (place - 3.0) * (low * middle) * (-1.0 / 24);
    weights[5] = (place - 2.0) * (low * middle) * (1.0 / 120);
}

#define GK_WIDE_SPACING 0.15

/* The excess between the six nodes from `first` on. `rise` is exp(spacing) - 1. */
GK_INLINE real gk_quintic_at(const real *excess, const gk_mesh *mesh, real rise, real first,
                             real place, real spot, bool may_be_wide) {
    real weights[6], u[6];
    real value = gk_splat(0.0);
    gk_quintic_weights(place, weights);
    gk_items(excess, first, 6, u);
    GK_UNROLL
    for (int j = 0; j < 6; j++) value = gk_fma(weights[j], u[j], value);
    mask is_wide = mesh->spacing > GK_WIDE_SPACING;
    if (!may_be_wide || !gk_any(is_wide)) return value;

    /* On wide steps a polynomial in ln spot follows a line in spot badly. The line through the two
     * highest nodes is therefore taken exactly. */
    real ratio = 1.0 + rise;
    real fitted = weights[5];
    GK_UNROLL
    for (int j = 4; j >= 0; j--) fitted = gk_fma(fitted, ratio, weights[j]);
    real missed = spot * gk_exp(-gk_fma(first, mesh->spacing, mesh->lowest)) - fitted;
    real slope = (u[5] - u[4]) / ((ratio * ratio) * (ratio * ratio) * rise);
    return gk_pick(is_wide,
                   gk_fma(missed * slope, gk_min(gk_fma(10.0, mesh->spacing, -1.5), 1.0), value),
                   value);
}

/* min(spot, cash) at a node that is `nodes` from the corner. The two beside it make up for what a
 * sum over nodes misses there. */
GK_INLINE real gk_paid(real spot, real cash, real nodes, real spacing) {
    real within = gk_max(1.0 - gk_abs(nodes), 0.0);
    real square = within * within;
    real step = gk_min(spacing, 1.0);
    real bend = gk_pick(nodes > 0.0, step, -step) * square * (1.0 - square) * (1.0 / 24);
    return gk_min(spot, cash) - cash * step * gk_fma(within * (square - 0.5), 1.0 / 6, bend);
}

/* What the nodes share as the excess goes from one mesh to another, and spot drops by `cash`. */
typedef struct {
    gk_mesh from, to;
    real cash, sign, at_zero;
    real per_spacing, rise;
    real low_spot, low_value, low_slope, high_spot, high_value, high_slope; /* past the ends */
    real corner_at; /* the node of `to` at which spot is the cash */
    real middle_at; /* where on `from` the middle of `to` lands */
    mask is_narrow;
} gk_passage;

/* `before` is the node's spot. `is_plain` spares work where no mesh is wide or reaches down to the
 * cash. */
GK_INLINE real gk_carried_over(const real *old, const gk_passage *p, int node, real before,
                               bool is_plain) {
    const double last = GK_GRID_NODES - 1;
    real paid =
        is_plain ? p->cash : gk_paid(before, p->cash, (double)node - p->corner_at, p->to.spacing);
    real spot = gk_abs(before - paid);
    real x = gk_select(p->cash > 0.0, gk_log(spot + 1e-300),
                       gk_fma((double)node, p->to.spacing, p->to.lowest));
    real at = (x - p->from.lowest) * p->per_spacing;
    real first = gk_clamp(gk_round(gk_pick(p->is_narrow, p->middle_at, at) - 2.5), 0.0, last - 5);
    real value = gk_quintic_at(old, &p->from, p->rise, first, at - first - 2.0, spot, !is_plain);
    value = gk_select(at < 0.0, gk_fma(spot - p->low_spot, p->low_slope, p->low_value), value);
    value = gk_select(at > last, gk_fma(spot - p->high_spot, p->high_slope, p->high_value), value);
    if (!is_plain) value = gk_pick(paid > before, 2.0 * p->at_zero - value, value);
    return gk_fma(-p->sign, paid, value);
}

/* The excess on the nodes of `to`, just before spot drops by `cash`. Spot stops at 0, where the
 * excess is `at_zero`. */
GK_OUTLINE void gk_regrid(const real *__restrict old, gk_mesh from, real *__restrict excess,
                          gk_mesh to, real cash, real sign, real at_zero) {
    const double last = GK_GRID_NODES - 1;
    gk_passage p = {from, to, cash, sign, at_zero, 1.0 / from.spacing, gk_expm1(from.spacing)};
    p.low_spot = gk_exp(from.lowest);
    p.low_value = old[0];
    p.low_slope =
        gk_pick(2.0 * cash > p.low_spot, old[0] - at_zero, (old[1] - old[0]) / p.rise) / p.low_spot;
    p.high_spot = gk_exp(gk_fma(last, from.spacing, from.lowest));
    p.high_value = old[GK_GRID_NODES - 1];
    p.high_slope =
        (p.high_value - old[GK_GRID_NODES - 2]) * (1.0 + p.rise) / (p.high_spot * p.rise);
    p.corner_at = (gk_log(gk_max(cash, 1e-300)) - to.lowest) / to.spacing;
    /* Nodes that span about one old step share one quintic, or they would see the joint of two. */
    real middle = gk_exp(gk_fma(0.5 * last, to.spacing, to.lowest));
    p.middle_at = (gk_log(gk_max(middle - cash, 1e-300)) - from.lowest) * p.per_spacing;
    p.is_narrow = last * to.spacing * middle < 1.5 * from.spacing * (middle - cash);

    real before = gk_exp(to.lowest);
    real ratio = gk_exp(to.spacing);
    if (gk_any((from.spacing > GK_WIDE_SPACING) | (p.corner_at > -1.0))) {
        GK_ROLLED
        for (int i = 0; i < GK_GRID_NODES; i++) {
            excess[i] = gk_carried_over(old, &p, i, before, false);
            before *= ratio;
        }
        return;
    }
    GK_ROLLED
    for (int i = 0; i < GK_GRID_NODES; i++) {
        excess[i] = gk_carried_over(old, &p, i, before, true);
        before *= ratio;
    }
}

/* Where a falling function crosses 0 between the middle two of six nodes, and its derivatives
 * there. None of them jumps as the crossing passes a node. */
typedef struct {
    real place, slope, bend, twist;
} gk_crossing;

GK_INLINE gk_crossing gk_crossing_of(const real *u) {
    real slopes[2], bends[2], twists[2];
    for (int j = 0; j < 2; j++) {
        twists[j] = gk_fma(0.5, u[j + 4] - u[j], u[j + 1] - u[j + 3]);
        slopes[j] = gk_fma(0.5, u[j + 3] - u[j + 1], twists[j] * (-1.0 / 6));
        bends[j] = gk_fma(-2.0, u[j + 2], u[j + 1] + u[j + 3]);
    }
    real fall = u[3] - u[2];
    real cube = slopes[0] + slopes[1] - 2.0 * fall;
    real square = fall - slopes[0] - cube;
    real p = -u[2] / fall;
    real slope = fall;
    for (int round = 0; round < 4; round++) {
        slope = gk_min(gk_fma(gk_fma(3.0 * cube, p, 2.0 * square), p, slopes[0]), 0.1 * fall);
        p = gk_clamp(p - gk_fma(gk_fma(gk_fma(cube, p, square), p, slopes[0]), p, u[2]) / slope,
                     0.0, 1.0);
    }
    gk_crossing crossing = {p, slope, gk_fma(bends[1] - bends[0], p, bends[0]),
                            gk_fma(twists[1] - twists[0], p, twists[0])};
    return crossing;
}

/* Lets the holder exercise at one instant, in the lanes of `may`. That leaves a corner between two
 * nodes, and the four around it are given what a sum over nodes would miss there, to fourth order.
 */
GK_OUTLINE void gk_offer_exercise(real *excess, mask may) {
    real first = gk_splat(0.0);
    GK_UNROLL_SOME
    for (int i = GK_GRID_NODES - 4; i >= 2; i--)
        first = gk_pick((excess[i] > 0.0) & (excess[i + 1] <= 0.0), (double)(i - 1), first);
    mask has_corner = may & (first > 0.0);
    first = gk_max(first, 1.0);
    real around[6];
    gk_items(excess, first - 1.0, 6, around);
    GK_UNROLL_SOME
    for (int i = 0; i < GK_GRID_NODES; i++)
        excess[i] = gk_pick(may, gk_not_negative(excess[i]), excess[i]);

    gk_crossing at = gk_crossing_of(around);
    real p = at.place;
    real product = p * (p - 1.0);
    real b2 = (product + 1.0 / 6) * 0.5; /* Bernoulli's polynomials over their factorials */
    real b3 = product * (p - 0.5) * (1.0 / 6);
    real b4 = (product * product - 1.0 / 30) * (1.0 / 24);
    real mass = b3 * at.bend - b2 * at.slope - b4 * at.twist;
    real mean = 2.0 * b3 * at.slope - 3.0 * b4 * at.bend;
    real spread = -3.0 * b4 * at.slope;
    /* As moments about the second node, which four weights can match. */
    real m1 = gk_fma(mass, p, mean);
    real m2 = gk_fma(m1 + mean, p, 2.0 * spread);
    real m3 = p * (mass * p * p + 3.0 * mean * p + 6.0 * spread);
    real weights[4] = {(3.0 * m2 - m3 - 2.0 * m1) / 6.0, gk_fma(0.5, m3 - m1, mass - m2),
                       gk_fma(0.5, m2 - m3, m1), (m3 - m1) / 6.0};
    for (int j = 0; j < 4; j++)
        gk_add_to_item(excess, first + (double)j, gk_pick(has_corner, weights[j], 0.0));
}

#endif
