/* American contracts and cash dividends in the book, against the pricer on the same inputs. */
#include "gpu/risk.h"
#include "tests/unit/case.h"
#include "tests/unit/rig.h"

#define QUARTER (GK_YEAR / 4)

static const gk_dividend two_dividends[] = {{GK_DAWN + QUARTER, 1.5}, {GK_DAWN + 3 * QUARTER, 2}};

/* A spot of 100, a rate of 5% and a yield of 2%. */
static gk_rig *opened(void **state) {
    gk_rig *rig = *state;
    gk_rig_carry(rig, GK_NONE, GK_CARRY_RATE, 0.05);
    gk_rig_carry(rig, GK_NONE, GK_CARRY_YIELD, 0.02);
    gk_engine_spot(rig->engine, 0, 100, GK_DAWN);
    return rig;
}

static gk_terms american(gk_right right, double strike) {
    gk_terms terms = gk_rig_terms(right, strike);
    terms.style = GK_AMERICAN;
    return terms;
}

/* In that market at `ts`, with a vol of 25% and the first `count` of `dividends`. */
static gk_case case_of(gk_terms terms, int64_t ts, const gk_dividend *dividends, int count) {
    double years = (double)(terms.expiry - ts) / GK_YEAR;
    gk_case c = {
        terms.model, terms.right, terms.style, {{100, terms.strike, years, 0.05, 0.02, 0.25, NAN}}};
    for (int i = 0; i < count; i++)
        gk_case_pay(&c, (double)(dividends[i].ts - ts) / GK_YEAR, dividends[i].cash);
    return c;
}

static uint32_t add_with_vol(gk_rig *rig, gk_terms terms) {
    uint32_t contract = gk_rig_add(rig, terms);
    gk_engine_vol(rig->engine, contract, 0.25, GK_DAWN);
    return contract;
}

/* At the row's own vol. */
static void assert_valued_as(gk_line row, gk_case option) {
    option.vol = row.vol;
    gk_answer expected = gk_case_price(option);
#define X(NAME, name) assert_near(row.name, expected.name, 1e-9 * fabs(expected.name));
    GK_GREEKS(X)
#undef X
}

static double implied(gk_case option, double premium) {
    option.vol = NAN;
    option.premium = premium;
    return gk_case_price(option).iv;
}

/* The book solves the sides along with the mid, so their last digits differ from a lone solve. */
static void assert_inverted_as(gk_line row, gk_case option) {
    assert_status(row, OK);
    assert_near(row.iv_bid, implied(option, row.bid), 1e-5);
    assert_near(row.iv_ask, implied(option, row.ask), 1e-5);
    assert_near(row.iv, implied(option, (row.bid + row.ask) / 2), 1e-9);
    assert_true(row.iv_bid < row.iv && row.iv < row.iv_ask);
    assert_vol(row, QUOTE, row.iv);
}

/* Every right, style and lognormal model, at strikes from far out of the money to exercised. */
static gk_terms variety(uint32_t number) {
    static const double strikes[] = {30, 80, 100, 125, 200};
    gk_terms terms = gk_rig_terms(number % 2, strikes[number / 8]);
    terms.style = number / 2 % 2;
    terms.model = number / 4 % 2;
    return terms;
}

static void rows_equal_the_pricers(void **state) {
    gk_rig *rig = opened(state);
    for (uint32_t i = 0; i < 40; i++) assert_int_equal(add_with_vol(rig, variety(i)), i);
    for (int count = 0; count <= 2; count++) {
        gk_engine_dividends(rig->engine, 0, two_dividends, count);
        gk_rig_flush(rig);
        for (uint32_t i = 0; i < 40; i++)
            assert_valued_as(rig->latest[i], case_of(variety(i), GK_DAWN, two_dividends, count));
    }
}

static void new_dividends_invert_bid_ask_and_mid_again(void **state) {
    gk_rig *rig = opened(state);
    for (uint32_t i = 0; i < 8; i++) {
        assert_int_equal(gk_rig_add(rig, variety(16 + i)), i);
        gk_engine_quote(rig->engine, i, 9, 10.5, GK_DAWN);
    }
    for (int count = 0; count <= 2; count++) {
        gk_engine_dividends(rig->engine, 0, two_dividends, count);
        gk_rig_flush(rig);
        for (uint32_t i = 0; i < 8; i++) {
            gk_case option = case_of(variety(16 + i), GK_DAWN, two_dividends, count);
            assert_inverted_as(rig->latest[i], option);
            assert_valued_as(rig->latest[i], option);
        }
    }
}

static void a_quote_at_the_exercise_value_takes_the_smile(void **state) {
    gk_rig *rig = opened(state);
    uint32_t sound = gk_rig_add(rig, american(GK_PUT, 100));
    uint32_t held = gk_rig_add(rig, american(GK_PUT, 120));
    uint32_t deep = gk_rig_add(rig, american(GK_PUT, 250));
    gk_engine_quote(rig->engine, sound, 9, 9.5, GK_DAWN);
    gk_engine_quote(rig->engine, held, 20, 20, GK_DAWN);
    gk_engine_quote(rig->engine, deep, 149.5, 150.5, GK_DAWN);
    for (int count = 0; count <= 1; count++) {
        gk_engine_dividends(rig->engine, 0, two_dividends, count);
        double smile = gk_rig_row(rig, sound).iv;
        for (uint32_t contract = held; contract <= deep; contract++) {
            gk_line row = rig->latest[contract];
            assert_status(row, BELOW_INTRINSIC);
            assert_true(isnan(row.iv) && isnan(row.iv_bid));
            assert_vol(row, SMILE, smile);
            assert_valued_as(row,
                             case_of(american(GK_PUT, row.strike), GK_DAWN, two_dividends, count));
        }
        assert_true(rig->latest[held].gamma > 0 && rig->latest[held].price > 20);
        assert_true(rig->latest[deep].delta == -1 && rig->latest[deep].price == 150);
    }
}

static void a_dividend_passes_exactly_at_its_time(void **state) {
    gk_rig *rig = opened(state);
    gk_terms terms = american(GK_PUT, 100);
    uint32_t put = add_with_vol(rig, terms);
    int64_t ex = two_dividends[0].ts;
    gk_engine_dividends(rig->engine, 0, two_dividends, 2);
    gk_engine_clock(rig->engine, ex - 1);
    gk_line before = gk_rig_row(rig, put);
    gk_engine_clock(rig->engine, ex);
    gk_line after = gk_rig_row(rig, put);
    assert_valued_as(before, case_of(terms, ex - 1, two_dividends, 2));
    assert_valued_as(after, case_of(terms, ex, two_dividends + 1, 1));
    assert_near(before.price - after.price, -1.5 * after.delta, 0.05);
}

static void a_quote_keeps_the_dividends_of_its_own_time(void **state) {
    gk_rig *rig = opened(state);
    gk_terms terms = american(GK_CALL, 100);
    uint32_t call = gk_rig_add(rig, terms);
    gk_engine_quote(rig->engine, call, 9, 10, GK_DAWN);
    gk_engine_clock(rig->engine, GK_DAWN + 2 * QUARTER);
    gk_rig_flush(rig);
    gk_engine_dividends(rig->engine, 0, two_dividends, 2);
    gk_line row = gk_rig_row(rig, call);
    assert_inverted_as(row, case_of(terms, GK_DAWN, two_dividends, 2));
    assert_valued_as(row, case_of(terms, GK_DAWN + 2 * QUARTER, two_dividends + 1, 1));
}

static void a_dividend_counts_up_to_expiry_inclusive(void **state) {
    gk_rig *rig = opened(state);
    gk_terms terms = gk_rig_terms(GK_PUT, 100);
    uint32_t put = add_with_vol(rig, terms);
    gk_dividend dividend = {terms.expiry, 3};
    gk_engine_dividends(rig->engine, 0, &dividend, 1);
    assert_valued_as(gk_rig_row(rig, put), case_of(terms, GK_DAWN, &dividend, 1));
    dividend.ts++;
    gk_engine_dividends(rig->engine, 0, &dividend, 1);
    assert_valued_as(gk_rig_row(rig, put), case_of(terms, GK_DAWN, NULL, 0));
}

static void an_own_list_replaces_the_default_even_if_empty(void **state) {
    gk_rig *rig = opened(state);
    gk_terms terms = american(GK_PUT, 100);
    uint32_t bystander = add_with_vol(rig, terms);
    terms.underlying = gk_engine_add_underlying(rig->engine);
    uint32_t put = add_with_vol(rig, terms);
    gk_case by_default = case_of(terms, GK_DAWN, two_dividends, 2);
    gk_engine_spot(rig->engine, terms.underlying, 100, GK_DAWN);
    gk_engine_dividends(rig->engine, GK_NONE, two_dividends, 2);
    assert_valued_as(gk_rig_row(rig, put), by_default);
    for (int count = 1; count >= 0; count--) {
        gk_engine_dividends(rig->engine, terms.underlying, two_dividends, count);
        gk_engine_dividends(rig->engine, GK_NONE, two_dividends, 2);
        assert_valued_as(gk_rig_row(rig, put), case_of(terms, GK_DAWN, two_dividends, count));
        assert_valued_as(rig->latest[bystander], by_default);
    }

    gk_engine_remove(rig->engine, put);
    gk_engine_reset_underlying(rig->engine, terms.underlying);
    gk_engine_spot(rig->engine, terms.underlying, 100, GK_DAWN);
    put = add_with_vol(rig, terms);
    assert_valued_as(gk_rig_row(rig, put), by_default);
    gk_engine_dividends(rig->engine, GK_NONE, NULL, 0);
    assert_valued_as(gk_rig_row(rig, put), case_of(terms, GK_DAWN, NULL, 0));
}

/* The Greeks that take more solves are left out, but totals need two of them. */
static void few_columns_change_no_bit_and_no_total(void **state) {
    gk_terms terms = american(GK_PUT, 100);
    for (int dividends = 0; dividends <= 2; dividends += 2) {
        gk_totals totals = {{0}};
        gk_answer expected = gk_case_price(case_of(terms, GK_DAWN, two_dividends, dividends));
        gk_rig_restart(*state, GK_DEFAULT_PART_ROWS, 1U << GK_COL_PRICE | 1U << GK_COL_THETA);
        gk_rig *rig = opened(state);
        gk_engine_dividends(rig->engine, 0, two_dividends, dividends);
        uint32_t put = add_with_vol(rig, terms);
        assert_near(gk_rig_row(rig, put).price, expected.price, 0);
        assert_near(rig->latest[put].theta, expected.theta, 0);

        uint32_t account = gk_engine_add_account(rig->engine);
        gk_engine_hold(rig->engine, account, put, 1 / terms.multiplier);
        gk_engine_vol(rig->engine, put, 0.25, GK_DAWN);
        gk_engine_report_totals(rig->engine, account);
        gk_rig_submit(rig);
        for (gk_result part = {0}; !part.is_last; gk_engine_release(rig->engine)) {
            assert_int_equal(gk_engine_next(rig->engine, &part, &(gk_fault){0}), GK_NEXT_READY);
            if (part.report) memcpy(&totals, part.items, part.item_bytes);
        }
        assert_near(totals.sums[GK_SUM_VEGA], expected.vega, 1e-15);
        assert_near(totals.sums[GK_SUM_RHO], expected.rho, 1e-15);
    }
}

static void a_new_style_inverts_the_quote_again(void **state) {
    gk_rig *rig = opened(state);
    gk_terms terms = gk_rig_terms(GK_PUT, 110);
    uint32_t put = gk_rig_add(rig, terms);
    gk_engine_quote(rig->engine, put, 14, 14.5, GK_DAWN);
    gk_line european = gk_rig_row(rig, put);

    gk_terms early = american(GK_PUT, 110);
    gk_engine_redefine(rig->engine, put, &early);
    gk_line row = gk_rig_row(rig, put);
    assert_inverted_as(row, case_of(early, GK_DAWN, NULL, 0));
    assert_valued_as(row, case_of(early, GK_DAWN, NULL, 0));
    assert_true(row.iv < european.iv - 0.005);

    gk_engine_redefine(rig->engine, put, &terms);
    row = gk_rig_row(rig, put);
    assert_memory_equal(row.cells, european.cells, sizeof row.cells);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        GK_RIG_TEST(rows_equal_the_pricers),
        GK_RIG_TEST(new_dividends_invert_bid_ask_and_mid_again),
        GK_RIG_TEST(a_quote_at_the_exercise_value_takes_the_smile),
        GK_RIG_TEST(a_dividend_passes_exactly_at_its_time),
        GK_RIG_TEST(a_quote_keeps_the_dividends_of_its_own_time),
        GK_RIG_TEST(a_dividend_counts_up_to_expiry_inclusive),
        GK_RIG_TEST(an_own_list_replaces_the_default_even_if_empty),
        GK_RIG_TEST(few_columns_change_no_bit_and_no_total),
        GK_RIG_TEST(a_new_style_inverts_the_quote_again),
    };
    GK_RUN_ON_TARGETS(tests);
}
