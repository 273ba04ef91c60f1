/* What must hold of American and dividend prices over the whole domain. */
#include <stdlib.h>

#include "clients/greekctl/random.h"
#include "tests/unit/claim.h"
#include "tests/unit/domain.h"
#include "tests/unit/oracle.h"

enum { COUNT = 1200 };

typedef struct {
    gk_case *cases;
    gk_answer *answers;
} sample;

static int draw_sample(void **state) {
    sample *s = *state = gk_zeroed(1, sizeof *s);
    s->cases = gk_domain_sample(1, COUNT);
    s->answers = gk_case_price_all(s->cases, COUNT);
    return 0;
}

static int free_sample(void **state) {
    sample *s = *state;
    free(s->cases);
    free(s->answers);
    free(s);
    return 0;
}

#define SAMPLE_TEST(test) cmocka_unit_test_setup_teardown(test, draw_sample, free_sample)

static double rounding(const gk_case *c) {
    return 1e-12 * fmax(c->spot, c->strike);
}

static double price_tolerance(const gk_case *c) {
    return gk_tolerance_allowed(gk_tolerance_kind(c), c, GK_OUT_PRICE, 0);
}

static double yield_of(const gk_case *c) {
    return c->model == GK_BLACK76 ? c->rate : c->yield;
}

static double upper_bound(const gk_case *c) {
    double discount = exp(-(c->right == GK_CALL ? yield_of(c) : c->rate) * c->years);
    if (c->style == GK_AMERICAN) discount = fmax(discount, 1);
    return discount * (c->right == GK_CALL ? c->spot : c->strike);
}

/* A put that never expires falls as spot to minus this power. */
static double perpetual_power(double rate, double yield, double vol) {
    double tilt = (rate - yield) / (vol * vol) - 0.5;
    return tilt + sqrt(tilt * tilt + 2 * rate / (vol * vol));
}

/* Spot stops at 0, so a put whose dividends could take most of spot may lose by a higher vol. */
static bool gains_by_vol(const gk_case *c) {
    double cash = 0;
    for (uint32_t i = 0; i < c->dividend_count; i++)
        cash += c->dividends[i].y * exp((c->yield - c->rate) * c->dividends[i].x);
    return c->right == GK_CALL || cash < 0.3 * c->spot;
}

static void every_value_is_finite_and_in_bounds(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        const gk_answer *a = &s->answers[row];
        double least = c->style == GK_AMERICAN ? fmax(gk_case_gain(c), 0) : 0;
        gk_claim_that(&claim, "the status", c, a->status == GK_STATUS_OK);
        for (int i = 0; i < GK_OUT_COUNT; i++)
            gk_claim_that(&claim, gk_price_output_names[i], c, isfinite(a->outputs[i]));
        gk_claim_that(&claim, "a price under intrinsic", c, a->price >= least);
        gk_claim_at_most(&claim, "the upper bound", c, a->price - upper_bound(c), rounding(c));
    }
    gk_claim_settle(&claim, COUNT);
}

/* The boundary is found in floats, whose range is far less than the domain's. */
static void values_are_finite_at_every_scale(void **state) {
    (void)state;
    enum { WIDE_COUNT = 6000 };
    uint64_t dice = 14;
    sample s = {gk_zeroed(WIDE_COUNT, sizeof *s.cases)};
    for (gk_case *c = s.cases; c < s.cases + WIDE_COUNT; c++) {
        *c = (gk_case){GK_BSM, GK_PUT, GK_AMERICAN, .premium = NAN};
        double deviation = gk_random_scale(&dice, 1e-10, 30);
        c->years = gk_random_scale(&dice, 1e-15, 1e6);
        c->vol = deviation / sqrt(c->years);
        c->rate = gk_random_scale(&dice, 1e-16, 45) / c->years;
        c->yield = gk_random_one_in(&dice, 3) ? -gk_random_scale(&dice, 1e-16, 1) / c->years
                                              : gk_random_scale(&dice, 1e-16, 45) / c->years;
        c->strike = gk_random_scale(&dice, 1e-9, 1e9);
        c->spot = c->strike * exp(gk_random_between(&dice, -3, 3) * fmin(deviation, 5));
    }
    s.answers = gk_case_price_all(s.cases, WIDE_COUNT);
    gk_claim claim = {0};
    for (int row = 0; row < WIDE_COUNT; row++) {
        const gk_case *c = &s.cases[row];
        for (int i = 0; i < GK_OUT_COUNT; i++)
            gk_claim_that(&claim, gk_price_output_names[i], c, isfinite(s.answers[row].outputs[i]));
        gk_claim_at_most(&claim, "the upper bound", c, s.answers[row].price - upper_bound(c),
                         price_tolerance(c));
    }
    free(s.cases);
    free(s.answers);
    gk_claim_settle(&claim, WIDE_COUNT);
}

/* With dividends, the European price has no closed form, and is only as good as its tolerance. */
static void no_price_is_under_the_european(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        gk_case twin = *c;
        if (c->style == GK_EUROPEAN) continue;
        twin.style = GK_EUROPEAN;
        double european = (c->dividend_count ? gk_case_price(twin) : gk_oracle_value(&twin)).price;
        gk_claim_at_most(&claim, "price", c, european - s->answers[row].price,
                         c->dividend_count ? price_tolerance(c) : rounding(c));
    }
    gk_claim_settle(&claim, COUNT / 2);
}

static void check_monotone(const sample *s, gk_price_input input) {
    uint64_t dice = input;
    gk_case *raised = gk_zeroed(COUNT, sizeof *raised);
    for (int row = 0; row < COUNT; row++) {
        raised[row] = s->cases[row];
        raised[row].inputs[input] *= 1 + gk_random_scale(&dice, 1e-4, 0.3);
    }
    gk_answer *answers = gk_case_price_all(raised, COUNT);
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        if (input == GK_IN_VOL && !gains_by_vol(c)) continue;
        bool rises = input == GK_IN_VOL || (input == GK_IN_SPOT) == (c->right == GK_CALL);
        double change = answers[row].price - s->answers[row].price;
        gk_claim_at_most(&claim, "price", c, rises ? -change : change, price_tolerance(c));
    }
    free(raised);
    free(answers);
    gk_claim_settle(&claim, COUNT / 2);
}

static void prices_are_monotone_in_spot(void **state) {
    check_monotone(*state, GK_IN_SPOT);
}

static void prices_are_monotone_in_strike(void **state) {
    check_monotone(*state, GK_IN_STRIKE);
}

static void prices_are_monotone_in_vol(void **state) {
    check_monotone(*state, GK_IN_VOL);
}

/* At no rate and a negative yield the boundary sinks without limit. A put's rho is then minus the
 * strike times a mean time of exercise. */
static void a_runaway_boundary_keeps_price_and_rho_in_bounds(void **state) {
    (void)state;
    uint64_t dice = 12;
    gk_claim claim = {0};
    for (int i = 0; i < 60; i++) {
        gk_case put = {GK_BSM, GK_PUT, GK_AMERICAN, {{100, 95, 0, 0, 0, 0, NAN}}};
        put.years = gk_random_scale(&dice, 0.5, 10);
        put.yield = -gk_random_scale(&dice, 0.005, 0.3);
        put.vol = gk_random_scale(&dice, 0.5, 5);
        gk_case european = put;
        european.style = GK_EUROPEAN;
        gk_answer a = gk_case_price(put);
        gk_claim_that(&claim, "the price", &put,
                      a.price >= gk_case_price(european).price && a.price <= 95);
        gk_claim_that(&claim, "rho", &put, a.rho < 0 && a.rho > -0.01 * 95 * put.years * 1.005);
    }
    gk_claim_settle(&claim, 120);
}

/* Merton (1973) gives the perpetual put, which a long life under so strong a drift all but is. Such
 * yields are beyond the promise, but must not give wild prices. */
static void a_large_negative_yield_nears_the_perpetual_put(void **state) {
    (void)state;
    uint64_t dice = 13;
    gk_claim claim = {0};
    for (int i = 0; i < 60; i++) {
        gk_case put = {GK_BSM, GK_PUT, GK_AMERICAN, {{100, 100, 40, 0, 0, 0, NAN}}};
        put.rate = gk_random_between(&dice, 0.02, 0.1);
        put.yield = -gk_random_between(&dice, 0.4, 0.8);
        put.vol = gk_random_between(&dice, 0.4, 0.6);
        double power = perpetual_power(put.rate, put.yield, put.vol);
        double perpetual = 100 / (1 + power) * pow(power / (1 + power), power);
        gk_claim_at_most(&claim, "price", &put, fabs(gk_case_price(put).price - perpetual), 0.1);
    }
    gk_claim_settle(&claim, 60);
}

/* McDonald and Schroder (1998): spot trades places with strike, and rate with yield. */
static void a_call_mirrors_a_put(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        const gk_answer *a = &s->answers[row];
        if (c->dividend_count) continue;
        gk_answer mirror = gk_case_price(
            (gk_case){GK_BSM,
                      !c->right,
                      GK_AMERICAN,
                      {{c->strike, c->spot, c->years, yield_of(c), c->rate, c->vol, NAN}}});
        double ratio = c->strike / c->spot;
        gk_claim_near(&claim, c, GK_OUT_PRICE, a->price, mirror.price);
        gk_claim_near(&claim, c, GK_OUT_DELTA, a->delta,
                      mirror.price / c->spot - ratio * mirror.delta);
        gk_claim_near(&claim, c, GK_OUT_GAMMA, a->gamma, ratio * ratio * mirror.gamma);
        gk_claim_near(&claim, c, GK_OUT_VEGA, a->vega, mirror.vega);
        gk_claim_near(&claim, c, GK_OUT_THETA, a->theta, mirror.theta);
    }
    gk_claim_settle(&claim, COUNT);
}

static void without_early_exercise_it_is_european(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        gk_case c = s->cases[row];
        double earned = c.right == GK_PUT ? c.rate : yield_of(&c);
        double forgone = c.right == GK_PUT ? yield_of(&c) : c.rate;
        if (c.dividend_count || earned > 0 || forgone < earned) continue;
        gk_answer expected = gk_oracle_value(&c);
        gk_claim_all_near(&claim, &c, &s->answers[row], &expected);
    }
    gk_claim_settle(&claim, COUNT);
}

static void claim_exercised(gk_claim *claim, const gk_case *c) {
    gk_answer got = gk_case_price(*c);
    gk_answer expected = {.price = gk_case_gain(c), .delta = c->right == GK_CALL ? 1 : -1};
    for (int i = 0; i < GK_OUT_IV; i++)
        gk_claim_that(claim, gk_price_output_names[i], c, got.outputs[i] == expected.outputs[i]);
}

/* Whatever the perpetual option exercises, so does one with an expiry (Merton, 1973). */
static void past_the_perpetual_boundary_it_is_exercised(void **state) {
    const sample *s = *state;
    uint64_t dice = 2;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        gk_case c = s->cases[row];
        double earned = c.right == GK_PUT ? c.rate : yield_of(&c);
        double forgone = c.right == GK_PUT ? yield_of(&c) : c.rate;
        if (c.dividend_count || earned < 1e-3) continue;
        double power = perpetual_power(earned, forgone, c.vol);
        double share = power / (1 + power) * gk_random_between(&dice, 0.5, 0.99);
        c.spot = c.right == GK_PUT ? c.strike * share : c.strike / share;
        claim_exercised(&claim, &c);
    }
    gk_claim_settle(&claim, COUNT);
}

static void the_lattice_has_exercise_regions_too(void **state) {
    (void)state;
    const gk_case cases[] = {
        /* Between two boundaries. */
        {GK_BSM, GK_PUT, GK_AMERICAN, {{60, 100, 1, -0.01, -0.04, 0.1, NAN}}},
        {GK_BSM, GK_CALL, GK_AMERICAN, {{160, 100, 1, -0.04, -0.01, 0.1, NAN}}},
        /* The interest until the dividend, or the yield, is worth more than waiting. */
        {GK_BSM, GK_PUT, GK_AMERICAN, {{50, 100, 1, 0.08, 0, 0.2, NAN}}, 1, {{0.5, 0.5}}},
        {GK_BSM, GK_CALL, GK_AMERICAN, {{200, 100, 1, 0.01, 0.1, 0.2, NAN}}, 1, {{0.5, 0.5}}},
    };
    gk_claim claim = {0};
    for (int i = 0; i < 4; i++) claim_exercised(&claim, &cases[i]);
    gk_claim_settle(&claim, 4);
}

static gk_answer invert(gk_case c, double premium) {
    c.vol = NAN;
    c.premium = premium;
    return gk_case_price(c);
}

/* A price may have no IV only if the least or the greatest vol gives it too. */
static void a_price_survives_the_trip_through_its_iv(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        const gk_answer *a = &s->answers[row];
        if (!gains_by_vol(c)) continue;
        gk_answer back = invert(*c, a->price);
        gk_case again = *c;
        again.vol = back.iv;
        if (back.status == GK_STATUS_BELOW_INTRINSIC) again.vol = 1e-6;
        if (back.status == GK_STATUS_ABOVE_MAXIMUM) again.vol = fmax(c->vol, 19 / sqrt(c->years));
        gk_claim_that(&claim, "the status", c, (back.status == GK_STATUS_OK) == (back.iv > 0));
        gk_claim_near(&claim, c, GK_OUT_PRICE, gk_case_price(again).price, a->price);
        if (a->vega >= 5e-4 * fmax(c->spot, c->strike))
            gk_claim_near(&claim, c, GK_OUT_IV, back.iv, c->vol);
    }
    gk_claim_settle(&claim, COUNT);
}

/* Vega vanishes there, though the time value is at its largest. */
static void an_iv_holds_near_the_upper_bound(void **state) {
    (void)state;
    uint64_t dice = 3;
    gk_claim claim = {0};
    for (int i = 0; i < 100; i++) {
        gk_case c = {GK_BSM, i % 2 ? GK_PUT : GK_CALL, GK_AMERICAN, {{0, 100, 0, 0, 0, 0, NAN}}};
        c.spot = gk_random_scale(&dice, 50, 200);
        c.years = gk_random_between(&dice, 7, 10);
        c.rate = c.yield = gk_random_scale(&dice, 1e-4, 3e-3);
        c.vol = gk_random_between(&dice, 2.5, 3);
        gk_claim_near(&claim, &c, GK_OUT_IV, invert(c, gk_case_price(c).price).iv, c.vol);
    }
    gk_claim_settle(&claim, 100);
}

static void premiums_at_the_bounds_have_no_iv(void **state) {
    const sample *s = *state;
    gk_claim claim = {0};
    for (int row = 0; row < COUNT; row++) {
        const gk_case *c = &s->cases[row];
        gk_answer low = invert(*c, c->style == GK_AMERICAN ? fmax(gk_case_gain(c), 0) : 0);
        gk_answer high = invert(*c, upper_bound(c) * (1 + 1e-9));
        gk_claim_that(&claim, "a premium at intrinsic", c,
                      low.status == GK_STATUS_BELOW_INTRINSIC && isnan(low.iv));
        gk_claim_that(&claim, "a premium over the upper bound", c,
                      high.status == GK_STATUS_ABOVE_MAXIMUM && isnan(high.iv));
    }
    gk_claim_settle(&claim, COUNT);
}

/* With no vol, this put is best exercised after ln(1.6) / 0.15 years, for 64.1. */
static void the_lower_bound_is_the_value_with_no_vol(void **state) {
    (void)state;
    gk_case put = {GK_BSM, GK_PUT, GK_AMERICAN, {{40, 100, 5, 0.05, 0.2, NAN, NAN}}};
    double best = log(1.6) / 0.15;
    double bound = 100 * exp(-0.05 * best) - 40 * exp(-0.2 * best);
    assert_int_equal(invert(put, bound - 0.001).status, GK_STATUS_BELOW_INTRINSIC);
    assert_int_equal(invert(put, bound + 0.01).status, GK_STATUS_OK);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(every_value_is_finite_and_in_bounds),
        cmocka_unit_test(values_are_finite_at_every_scale),
        SAMPLE_TEST(no_price_is_under_the_european),
        SAMPLE_TEST(prices_are_monotone_in_spot),
        SAMPLE_TEST(prices_are_monotone_in_strike),
        SAMPLE_TEST(prices_are_monotone_in_vol),
        SAMPLE_TEST(a_call_mirrors_a_put),
        SAMPLE_TEST(a_runaway_boundary_keeps_price_and_rho_in_bounds),
        cmocka_unit_test(a_large_negative_yield_nears_the_perpetual_put),
        SAMPLE_TEST(without_early_exercise_it_is_european),
        SAMPLE_TEST(past_the_perpetual_boundary_it_is_exercised),
        cmocka_unit_test(the_lattice_has_exercise_regions_too),
        SAMPLE_TEST(a_price_survives_the_trip_through_its_iv),
        cmocka_unit_test(an_iv_holds_near_the_upper_bound),
        SAMPLE_TEST(premiums_at_the_bounds_have_no_iv),
        cmocka_unit_test(the_lower_bound_is_the_value_with_no_vol),
    };
    GK_RUN_ON_TARGETS(tests);
}
