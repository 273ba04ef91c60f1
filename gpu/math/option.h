/* An option in its market, and what follows from that before any vol is known. */
#ifndef GK_MATH_OPTION_H
#define GK_MATH_OPTION_H

#include "gpu/engine.h"
#include "gpu/math/elementary.h"

typedef struct {
    real sign;  /* 1 for a call, -1 for a put */
    real model; /* a gk_model */
    real style; /* a gk_style */
    real spot, strike, years, rate, yield;
} gk_option;

typedef struct {
    mask valid;     /* within the model's domain, and not expired. If not, the rest is garbage */
    mask lognormal; /* not Bachelier */
    real drift;     /* of the forward: rate - yield under BSM, and otherwise 0 */
    real root_years;
    real discount;
    real carry;              /* today's value of one unit of the underlying at expiry, in spots */
    real spot_pv, strike_pv; /* today's value of what changes hands at expiry */
    real moneyness;          /* ln(forward / strike); under Bachelier, forward - strike */
    real intrinsic;          /* the lower bound of the price */
    real scale;              /* of the time value. It is also its upper bound, where there is one */
    real tilt;               /* exp(-|moneyness|); under Bachelier, 1 */
} gk_setup;

typedef struct {
#define X(NAME, name) real name;
    GK_GREEKS(X)
#undef X
} gk_greeks;

/* The Greeks that can cost a method more solves. Those not needed may come back as garbage, and the
 * rest are the same either way. */
typedef struct {
    bool vega; /* and vanna */
    bool volga, rho;
    bool only_price; /* so none of the rest is needed either */
} gk_needs;

/* The domain is far wider than any market, and keeps every intermediate a normal number. */
#define GK_LARGEST_LEVEL 1e20
#define GK_LARGEST_EXPONENT 50.0

GK_INLINE mask gk_level_is_valid(real level, mask lognormal) {
    return (gk_abs(level) < GK_LARGEST_LEVEL) &
           (gk_not(lognormal) | (level > 1 / GK_LARGEST_LEVEL));
}

GK_INLINE gk_setup gk_setup_of(const gk_option *o) {
    gk_setup s;
    s.lognormal = o->model != (double)GK_BACHELIER;
    s.drift = gk_pick(o->model == (double)GK_BSM, o->rate - o->yield, 0.0);
    real growth = s.drift * o->years;
    real interest = o->rate * o->years;
    s.valid = (o->years > 1 / GK_LARGEST_LEVEL) & (o->years < GK_LARGEST_LEVEL) &
              (o->model <= (double)GK_BACHELIER) & (gk_abs(growth) < GK_LARGEST_EXPONENT) &
              (gk_abs(interest) < GK_LARGEST_EXPONENT) & gk_level_is_valid(o->spot, s.lognormal) &
              gk_level_is_valid(o->strike, s.lognormal);

    s.root_years = gk_sqrt(o->years);
    s.discount = gk_exp(-interest);
    s.carry = gk_exp(growth - interest);
    s.spot_pv = o->spot * s.carry;
    s.strike_pv = o->strike * s.discount;
    s.moneyness = gk_pick(s.lognormal, gk_log(o->spot / o->strike) + growth, o->spot - o->strike);
    real gain = gk_pick(s.lognormal, s.spot_pv - s.strike_pv, s.moneyness * s.discount);
    s.intrinsic = gk_max(o->sign * gain, 0.0);
    s.scale = gk_pick(s.lognormal, gk_min(s.spot_pv, s.strike_pv), s.discount);
    s.tilt = gk_pick(s.lognormal, s.scale / gk_max(s.spot_pv, s.strike_pv), 1.0);
    return s;
}

#endif
