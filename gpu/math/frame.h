/* An American put struck at 1, as boundary.h and premium.h take it, and a guess at its boundary. */
#ifndef GK_MATH_FRAME_H
#define GK_MATH_FRAME_H

#include "gpu/math/boundary_tables.h"
#include "gpu/math/single.h"

/* It has rate > 0, or rate = 0 > yield. */
typedef struct {
    real rate, yield, vol, years;
    real by_rate, by_yield; /* how each moves with the rate of the option that it stands for */
} gk_put;

/* The put with its life as the unit of time, which keeps every term within the range of a float.
 *
 * The boundary is ln B = top - depth, and depth is a polynomial in (time left / horizon)^(1/4).
 * Differences that would cancel in floats, such as rate - yield, are taken here. */
typedef struct {
    real exact_top;
    single rate, yield, carry, drift, vol; /* carry = rate - yield, and drift is that of ln spot */
    single by_rate, by_yield;
    single top, top_by_rate;
    single root_horizon; /* past it the boundary is taken as level */
    single deepest;      /* the depth of a put that never expires */
    single pull;         /* sqrt(drift^2 + 2 rate vol^2) */
    single gain_by_rate; /* of rate / B - yield, at the top */
} gk_frame;

/* The perpetual put's boundary is 1 / (1 + odds), as in Merton (1973). */
GK_INLINE single gk_deepest_of(const gk_frame *f) {
    single variance = f->vol * f->vol;
    single odds = gk_pickf(f->drift > 0.0F, variance * gk_inversef(f->drift + f->pull),
                           (f->pull - f->drift) * gk_inversef(2.0F * f->rate));
    odds = gk_minf(odds, 1e30F);
    single rise =
        gk_pickf(f->carry < 0.0F,
                 0.5F * variance * (1.0F + gk_inversef(odds)) * gk_inversef(f->yield), odds);
    return gk_pickf(rise < 0.01F, rise * gk_fmaf(-0.5F, rise, 1.0F),
                    gk_minf(gk_logf(1.0F + rise), 40.0F));
}

/* Under a negative yield the equation's terms grow as exp(-yield t) and then cancel, the more so
 * the stronger the drift. Past an exponent of 4 to 7, taking the boundary as level errs less. */
GK_INLINE single gk_longest_root(const gk_frame *f) {
    single per_yield = gk_inversef(gk_maxf(-f->yield, 1.0F));
    single exponent = gk_clampf(gk_fmaf(-6.0F * f->drift, per_yield, 7.6F), 4.0F, 7.0F);
    return gk_minf(gk_sqrtf(exponent * per_yield), 1.0F);
}

GK_INLINE gk_frame gk_frame_of(const gk_put *p) {
    const float settled = 4; /* deviations by which the drift must outrun the boundary */
    gk_frame f;
    mask starts_low = p->yield > p->rate;
    real carry = (p->rate - p->yield) * p->years;
    real variance = p->vol * p->vol * p->years;
    f.exact_top = gk_splat(0.0);
    if (gk_any(starts_low)) f.exact_top = gk_pick(starts_low, gk_log(p->rate / p->yield), 0.0);
    f.rate = gk_narrow(p->rate * p->years);
    f.yield = gk_narrow(p->yield * p->years);
    f.carry = gk_narrow(carry);
    f.drift = gk_narrow(gk_fma(-0.5, variance, carry));
    f.vol = gk_sqrtf(gk_narrow(variance));
    f.by_rate = gk_narrow(p->by_rate);
    f.by_yield = gk_narrow(p->by_yield);
    f.top = gk_narrow(f.exact_top);
    f.pull = gk_sqrtf(gk_maxf(gk_fmaf(f.drift, f.drift, 2.0F * f.rate * f.vol * f.vol), 1e-36F));
    f.deepest = gk_deepest_of(&f);
    single spread = settled * f.vol;
    single reach = spread + gk_sqrtf(gk_fmaf(spread, spread, 4.0F * f.pull * f.deepest));
    f.root_horizon = gk_minf(reach * gk_inversef(2.0F * f.pull), gk_longest_root(&f));

    /* The top is ln(r / q) only for a moment when q is barely over r, so it then counts as fixed.
     */
    single ratio = f.top * gk_inversef(0.2F * f.vol * f.root_horizon);
    single fixed = gk_inversef(gk_fmaf(ratio, ratio, 1.0F));
    single if_fixed = gk_fmaf(f.by_rate, gk_expf(-f.top), -f.by_yield);
    f.top_by_rate = gk_pickf(f.top < 0.0F, (1.0F - fixed) * if_fixed * gk_inversef(f.yield), 0.0F);
    f.gain_by_rate = fixed * if_fixed;
    return f;
}

/* The known behaviour near expiry, bent towards the deepest. The constants are a least-squares fit
 * to solved boundaries. It is within 2% for nine options in ten, which then need one step fewer. */
GK_INLINE single gk_guess_depth(const gk_frame *f, int node) {
    single root = f->root_horizon * (gk_node_places[node] * gk_node_places[node]);
    single w = f->vol * root;
    single carry = gk_maxf(f->carry, 0.0F);
    single per_gain =
        gk_inversef(gk_fmaf(2.06F * w, gk_minf(f->rate, gk_absf(f->yield)), carry) * root + 1e-30F);
    single carried = carry * root * per_gain; /* from 0 to 1, as is `high` */
    single reach = gk_logf(gk_fmaf(gk_fmaf(0.426F, carried, 0.531F), f->vol * per_gain,
                                   gk_fmaf(-4.879F, carried, 7.578F)));
    single high = gk_maxf(
        gk_fmaf(0.936F * f->top, gk_inversef(w) * gk_inverse_sqrtf(2.0F * reach), 1.0F), 0.0F);
    single square = gk_fmaf(2.0F * reach * high * high, gk_fmaf(0.635F, high, 0.365F),
                            (1.0F - high) * gk_fmaf(0.757F, high, 0.449F));
    single of_high =
        gk_fmaf(gk_fmaf(-0.75F, carried, -0.398F), gk_inversef(1.0F + reach), 0.076F * carried);
    single of_width = gk_fmaf(-0.137F * high, carried, 0.058F) * w * gk_inversef(1.0F + w);
    single depth = w * gk_sqrtf(square) * gk_fmaf(high, of_high, 0.95F + of_width);
    single share = depth * gk_inversef(f->deepest);
    return depth * gk_inverse_sqrtf(gk_fmaf(share, share + gk_fmaf(-0.592F, high, 0.3F), 1.0F));
}

#endif
