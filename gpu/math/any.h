/* Values options whose methods differ from lane to lane, or are not known until a solver asks. It
 * costs the slowest lane's time, so sort rows by method first where that can be done. */
#ifndef GK_MATH_ANY_H
#define GK_MATH_ANY_H

#include "gpu/math/method.h"

typedef enum {
    GK_WISH_GREEKS,      /* but for volga */
    GK_WISH_PRICE,       /* the same one as with Greeks */
    GK_WISH_TRIAL_PRICE, /* the quicker one by which implied vols are found */
} gk_wish;

GK_INLINE real gk_methods_of(const gk_option *o, const gk_setup *s, const gk_schedule *schedule,
                             real vol) {
    real verdict = gk_verdict_on_vol(o, s, vol);
    real methods = verdict;
    for (int lane = 0; lane < GK_LANES; lane++) {
        gk_method method = gk_method_of(GK_LANE(o->style, lane) > 0, GK_LANE(o->sign, lane) < 0,
                                        (int)GK_LANE(o->model, lane), GK_LANE(o->rate, lane),
                                        GK_LANE(o->yield, lane), GK_LANE(o->years, lane),
                                        schedule->lists[lane].count > 0);
        GK_LANE(methods, lane) = gk_method_left(method, GK_LANE(verdict, lane));
    }
    return gk_pick(gk_vol_is_valid(s, vol), methods, (double)GK_METHOD_CLOSED);
}

GK_INLINE real gk_trial_price(const gk_option *given, real vol, mask wanted) {
    gk_trail trail;
    gk_start_trail(&trail, 1e-7); /* as fine as the boundary of a price with Greeks */
    gk_option o = gk_made_safe(given, wanted);
    gk_setup s = gk_setup_of(&o);
    return gk_american_price(&o, &s, gk_pick(wanted, vol, 0.2), wanted, &trail);
}

GK_INLINE void gk_take_lanes(gk_greeks *g, mask taken, gk_greeks found) {
#define X(NAME, name) g->name = gk_pick(taken, found.name, g->name);
    GK_GREEKS(X)
#undef X
}

/* As the pricer would. A lane with a NaN vol costs nothing. */
GK_OUTLINE gk_greeks gk_value_any(const gk_option *o, const gk_schedule *schedule, real vol,
                                  gk_wish wish) {
    gk_setup s = gk_setup_of(o);
    gk_greeks g = gk_value(o, &s, vol);
    real methods = gk_methods_of(o, &s, schedule, vol);
    gk_needs needs = {wish == GK_WISH_GREEKS, false, wish == GK_WISH_GREEKS,
                      wish != GK_WISH_GREEKS};
    mask by_boundary = methods == (double)GK_METHOD_BOUNDARY;
    mask by_grid = methods < (double)GK_METHOD_BOUNDARY;
    if (gk_any(by_boundary) && wish == GK_WISH_TRIAL_PRICE)
        g.price = gk_pick(by_boundary, gk_trial_price(o, vol, by_boundary), g.price);
    else if (gk_any(by_boundary))
        gk_take_lanes(&g, by_boundary,
                      gk_value_by(GK_METHOD_BOUNDARY, o, &s, schedule,
                                  gk_pick(by_boundary, vol, (double)NAN), needs));
    if (gk_any(by_grid))
        gk_take_lanes(&g, by_grid,
                      gk_value_by(GK_METHOD_GRID, o, &s, schedule,
                                  gk_pick(by_grid, vol, (double)NAN), needs));
    return g;
}

#endif
