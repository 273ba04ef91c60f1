/* Reading today's value and its derivatives from a lattice. */
#ifndef GK_MATH_READING_H
#define GK_MATH_READING_H

#include "gpu/math/lattice.h"

/* The excess at spot, and its derivatives by ln spot. */
typedef struct {
    real value, x, xx, xxx;
    real room; /* from spot to the exercise boundary, in ln spot, if that is near; 0 or less past it
                */
    real last_stretch; /* years. The rest is as of the lattice that began then */
    mask is_leapt;     /* that stretch, by gk_read_ahead */
} gk_reading;

/* Midway between the middle two of six nodes. */
GK_INLINE gk_reading gk_read_smooth(const real *u, real spacing) {
    real sums[3] = {u[3] + u[2], u[4] + u[1], u[5] + u[0]};
    real rises[3] = {u[3] - u[2], u[4] - u[1], u[5] - u[0]};
    real per = 1.0 / spacing;
    gk_reading r = {(150.0 * sums[0] - 25.0 * sums[1] + 3.0 * sums[2]) * (1.0 / 256),
                    (2250.0 * rises[0] - 125.0 * rises[1] + 9.0 * rises[2]) * (per / 1920.0),
                    (39.0 * (sums[1] - sums[0]) - 5.0 * (sums[2] - sums[0])) * (per * per / 48.0),
                    (13.0 * rises[1] - 34.0 * rises[0] - rises[2]) * (per * per * per / 8.0),
                    gk_splat((double)INFINITY)};
    return r;
}

/* The same, but exact for a line in spot, which the excess mostly is. */
GK_INLINE gk_reading gk_read_curved(const real *u, real spacing) {
    real line[6];
    for (int j = 0; j < 6; j++) line[j] = gk_expm1((j - 2.5) * spacing);
    gk_reading r = gk_read_smooth(u, spacing);
    gk_reading unit = gk_read_smooth(line, spacing);
    r.x /= unit.x;
    r.value -= r.x * unit.value;
    r.xx -= r.x * (unit.xx - 1.0);
    r.xxx -= r.x * (unit.xxx - 1.0);
    return r;
}

/* Beside the exercise boundary the excess has no third derivative, but its square root s is smooth,
 * with a known slope at the boundary. So the distance y, counted away from the boundary, is fitted
 * as edge + s / slope + c2 s^2 + c3 s^3 through three nodes on the near side, and then inverted. */
GK_INLINE gk_reading gk_read_beside(const real *y, const real *u, real slope) {
    real s[3], rest[3];
    for (int j = 0; j < 3; j++) {
        s[j] = gk_sqrt(u[j]);
        rest[j] = y[j] - s[j] / slope;
    }
    real squares[2] = {u[1] - u[0], u[2] - u[0]};
    real cubes[2] = {u[1] * s[1] - u[0] * s[0], u[2] * s[2] - u[0] * s[0]};
    real per = 1.0 / (squares[0] * cubes[1] - squares[1] * cubes[0]);
    real c1 = 1.0 / slope;
    real c2 = ((rest[1] - rest[0]) * cubes[1] - (rest[2] - rest[0]) * cubes[0]) * per;
    real c3 = ((rest[2] - rest[0]) * squares[0] - (rest[1] - rest[0]) * squares[1]) * per;
    real edge = rest[0] - u[0] * gk_fma(c3, s[0], c2);
    real root = s[0] * edge / (edge - y[0]);
    real d1 = c1;
    for (int round = 0; round < 5; round++) {
        d1 = 1.0 / gk_fma(gk_fma(3.0 * c3, root, 2.0 * c2), root, c1);
        root -= gk_fma(gk_fma(gk_fma(c3, root, c2), root, c1), root, edge) * d1;
    }
    real bend = gk_fma(6.0 * c3, root, 2.0 * c2);
    real d2 = -bend * d1 * d1 * d1;
    real d3 = -d1 * d1 * gk_fma(6.0 * c3 * d1, d1, 3.0 * bend * d2);
    gk_reading r = {root * root, 2.0 * root * d1, 2.0 * gk_fma(root, d2, d1 * d1),
                    2.0 * gk_fma(root, d3, 3.0 * d1 * d2), -edge};
    return r;
}

/* Spot lies midway between the lattice's middle nodes. `curvature` is half the second derivative
 * that the excess has at an exercise boundary there. */
GK_OUTLINE gk_reading gk_read(const real *excess, real spacing, real curvature) {
    const int below = GK_GRID_NODES / 2 - 1;
    gk_reading r = gk_read_curved(excess + below - 2, spacing);
    if (!gk_any(curvature > 0.0)) return r;

    /* The exercise region lies to the side where the excess is less. Count nodes away from it. */
    real away = gk_pick(excess[below + 4] >= excess[below - 3], 1.0, -1.0);
    real clear = 0.5 * curvature * spacing * spacing;
    real first = gk_splat(-3.5);
    mask touches = first > 0.0;
    for (int node = 0; node < 8; node++) {
        double at = node - 3.5;
        real value = gk_item(excess, gk_fma(away, at, below + 0.5));
        first = gk_pick(value < clear, at + 1, first);
        touches |= value <= 0.0;
    }
    real y[3], u[3];
    for (int j = 0; j < 3; j++) {
        y[j] = (first + 2.0 * j) * spacing;
        u[j] = gk_item(excess, gk_fma(away, first + 2.0 * j, below + 0.5));
    }
    gk_reading beside = gk_read_beside(y, u, gk_sqrt(curvature));
    touches &= curvature > 0.0;
    mask fits = touches & (u[0] < u[1]) & (u[1] < u[2]) & (beside.x * beside.room >= 0.0) &
                (gk_abs(beside.room + y[0] - 1.25 * spacing) < 2.0 * spacing) &
                (beside.value < u[2]);
    mask inside = touches & (gk_max(excess[below], excess[below + 1]) <= 0.0);
    r.value = gk_pick(fits, beside.value, r.value);
    r.x = gk_pick(fits, away * beside.x, r.x);
    r.xx = gk_pick(fits, beside.xx, r.xx);
    r.xxx = gk_pick(fits, away * beside.xxx, r.xxx);
    r.room =
        gk_pick(inside, -spacing, gk_pick(fits, beside.room, gk_pick(touches, spacing, r.room)));
    return r;
}

/* Pairs of nodes that a leap reaches: over seven deviations of a stretch that fills its mesh. */
enum { GK_LEAP_PAIRS = 56 };

/* Sums over nodes of the excess times the normal density times powers of the distance. */
typedef struct {
    real moments[4];
    real distance;           /* of the pair in hand from the middle, in nodes */
    real weight, fall, ease; /* its density, that of the next over it, and the same of `fall` */
} gk_leap;

GK_INLINE void gk_add_pair(gk_leap *leap, real below, real above) {
    real square = leap->distance * leap->distance;
    real even = (above + below) * leap->weight;
    real odd = (above - below) * (leap->weight * leap->distance);
    leap->moments[0] += even;
    leap->moments[1] += odd;
    leap->moments[2] = gk_fma(even, square, leap->moments[2]);
    leap->moments[3] = gk_fma(odd, square, leap->moments[3]);
    leap->distance += 1.0;
    leap->weight *= leap->fall;
    leap->fall *= leap->ease;
}

/* The moments of the excess less `base`, under a density whose variance is `load` nodes squared.
 * Past its ends the excess is taken to be linear in spot. */
GK_INLINE gk_leap gk_leap_over(const real *excess, real base, real spacing, real load) {
    const int half = GK_GRID_NODES / 2, last = GK_GRID_NODES - 1;
    real first = gk_exp(-0.125 / load);
    real fall = (first * first) * (first * first);
    gk_leap leap = {{gk_splat(0.0)},
                    gk_splat(0.5),
                    first / (GK_SQRT_2PI * gk_sqrt(load)),
                    fall * fall,
                    fall * fall};
    GK_UNROLL_SOME
    for (int i = 0; i < half; i++)
        gk_add_pair(&leap, excess[half - 1 - i] - base, excess[half + i] - base);

    real ratio = gk_exp(spacing), per_ratio = 1.0 / ratio;
    real ends[2] = {excess[0] - base, excess[last] - base};
    real steps[2] = {excess[0] - excess[1], excess[last] - excess[last - 1]};
    GK_ROLLED
    for (int i = half; i < GK_LEAP_PAIRS; i++) {
        steps[0] *= per_ratio;
        steps[1] *= ratio;
        ends[0] += steps[0];
        ends[1] += steps[1];
        gk_add_pair(&leap, ends[0], ends[1]);
    }
    return leap;
}

/* What gk_read would give after steps of `years` that meet no exercise, and where they would have
 * left the mesh. The steps only make a mean under the normal density, so this takes that mean at
 * once, and its derivatives by Hermite's polynomials. The deviation must be from 2 to 7.3 nodes. */
GK_OUTLINE gk_reading gk_read_ahead(const real *excess, gk_mesh *mesh, const gk_dynamics *dynamics,
                                    real years) {
    real variance = dynamics->vol * dynamics->vol * years;
    /* The floor only keeps lanes that do not leap harmless. */
    real load = gk_max(variance / (mesh->spacing * mesh->spacing), 3.0);
    real base = excess[GK_GRID_NODES / 2];
    gk_leap leap = gk_leap_over(excess, base, mesh->spacing, load);
    const real *m = leap.moments;

    mesh->lowest += gk_fma(dynamics->yield - dynamics->rate, years, 0.5 * variance);
    real interest = gk_expm1(-dynamics->rate * years);
    real share = -dynamics->sign * gk_expm1(-dynamics->yield * years) *
                 gk_exp(gk_fma(0.5 * (GK_GRID_NODES - 1), mesh->spacing, mesh->lowest));
    real per = 1.0 / (load * mesh->spacing);
    real scale = (1.0 + interest) * per;
    gk_reading r = {gk_fma(1.0 + interest, base + m[0], -dynamics->sign * interest) - share,
                    gk_fma(scale, m[1], -share),
                    gk_fma(scale * per, gk_fma(-load, m[0], m[2]), -share),
                    gk_fma(scale * per * per, gk_fma(-3.0 * load, m[1], m[3]), -share),
                    gk_splat((double)INFINITY)};
    return r;
}

#endif
