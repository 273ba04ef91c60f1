/* Finding a put's exercise boundary: afresh, with its derivatives, or from that at another vol. */
#ifndef GK_MATH_FRONTIER_H
#define GK_MATH_FRONTIER_H

#include "gpu/math/premium.h"

/* All of an American price that does not depend on spot. */
typedef struct {
    gk_frame frame;
    single depths[GK_NODES];
    gk_boundary boundary; /* only gk_find_slopes gives its derivatives */
} gk_frontier;

GK_INLINE void gk_guess_frontier(gk_frontier *at, const gk_put *put) {
    at->frame = gk_frame_of(put);
    GK_ROLLED
    for (int i = 0; i < GK_NODES; i++) at->depths[i] = gk_guess_depth(&at->frame, i);
}

/* To within one more step, which gk_finish_frontier and gk_find_slopes take alike. */
GK_INLINE void gk_approach_frontier(gk_frontier *at, const gk_put *put) {
    gk_guess_frontier(at, put);
    gk_boundary_solve(&at->frame, put->vol > 0.0, gk_splat(4e-4), at->depths);
}

GK_INLINE void gk_take_last_step(gk_frontier *at, const gk_shifts *last) {
    for (int i = 0; i < GK_NODES; i++) at->depths[i] += last->by[GK_BY_STEP][i];
    at->boundary.depth = gk_curve_through(at->depths);
}

GK_INLINE void gk_finish_frontier(gk_frontier *at) {
    gk_shifts last;
    gk_boundary_step(&at->frame, at->depths, &last);
    gk_take_last_step(at, &last);
}

/* The second derivative by vol is a difference of first ones. Its nudge weighs the rounding of
 * floats against the third derivative. */
GK_INLINE void gk_find_slopes(gk_frontier *at, bool with_volga) {
    const float nudge = 0x1p-10F;
    gk_shifts here, there;
    gk_frame dearer = at->frame;
    single moved[GK_NODES];
    gk_boundary_slopes(&at->frame, at->depths, &here);
    dearer.vol *= 1 + nudge;
    for (int i = 0; i < GK_NODES; i++)
        moved[i] = gk_fmaf(nudge, here.by[GK_BY_VOL][i], at->depths[i]);
    if (with_volga) gk_boundary_slopes(&dearer, moved, &there);
    gk_take_last_step(at, &here);
    for (int i = 0; with_volga && i < GK_NODES; i++)
        here.by[GK_BY_VOL_TWICE][i] = gk_fmaf(there.by[GK_BY_VOL][i] - here.by[GK_BY_VOL][i],
                                              1 / nudge, -here.by[GK_BY_VOL][i]) *
                                      (1 / (1 + nudge));
    GK_UNROLL
    for (int by = 0; by < GK_BY_COUNT; by++) at->boundary.by[by] = gk_curve_through(here.by[by]);
}

/* What the vols tried so far for one option leave to the next. */
typedef struct {
    single shape[GK_NODES]; /* the depths over their guesses, */
    real vol, error;        /* as last solved for this vol, and to this relative error */
    real tolerance;         /* of the next */
} gk_trail;

GK_INLINE void gk_start_trail(gk_trail *trail, double tolerance) {
    for (int i = 0; i < GK_NODES; i++) trail->shape[i] = gk_splatf(1.0F);
    trail->vol = trail->error = gk_splat(1.0);
    trail->tolerance = gk_splat(tolerance);
}

/* Only the lanes of `wanted` mean anything. The shape changes so slowly with vol that the last one
 * often serves as it is. */
GK_INLINE void gk_follow_frontier(gk_frontier *at, const gk_put *put, mask wanted,
                                  gk_trail *trail) {
    real vol = put->vol;
    single guesses[GK_NODES];
    gk_guess_frontier(at, put);
    for (int i = 0; i < GK_NODES; i++) {
        guesses[i] = at->depths[i];
        at->depths[i] *= trail->shape[i];
    }
    real moved = gk_abs(vol - trail->vol) * gk_quick_inverse(gk_min(vol, trail->vol));
    wanted &= gk_fma(0.03, moved, trail->error) > trail->tolerance;
    if (gk_any(wanted)) {
        real error = gk_boundary_solve(&at->frame, wanted, trail->tolerance, at->depths);
        trail->error = gk_pick(wanted, error, trail->error);
        trail->vol = gk_pick(wanted, vol, trail->vol);
        for (int i = 0; i < GK_NODES; i++)
            trail->shape[i] = gk_pickf(gk_narrow_mask(wanted),
                                       at->depths[i] * gk_inversef(guesses[i]), trail->shape[i]);
    }
    at->boundary.depth = gk_curve_through(at->depths);
}

#endif
