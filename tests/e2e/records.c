/* What each type of record does to the book. The cases share a daemon, each on its own symbols. */
#include <signal.h>

#include "tests/e2e/rig.h"

/* Of a call at the money with a year to run and no carry. */
static double premium_at(double spot, double vol) {
    return spot * erf(vol / sqrt(8));
}

/* A contract's row with every column. */
static json_t *whole_row(const char *topic, const char *symbol) {
    gk_rig_sync("");
    return gk_get(gk_get(gk_rig_snapshot(topic), topic), symbol);
}

static void underlying_is_priced_by_its_mid_or_else_its_trade(void **state) {
    (void)state;
    gk_rig_define("A1", "A", 100);
    assert_key_text(gk_rig_row("A1"), "status", "no_underlying");
    assert_key_nan(gk_rig_row("A1"), "spot");
    gk_rig_trade("A", 100);
    assert_key_real(gk_rig_row("A1"), "spot", 100);
    gk_rig_quote("A", 101, 102);
    assert_key_real(gk_rig_row("A1"), "spot", 101.5);
    gk_rig_trade("A", 103);
    assert_key_real(gk_rig_row("A1"), "spot", 101.5);
    gk_rig_quote("A", 106, 105); /* crossed: the trade is later than the last mid */
    assert_key_real(gk_rig_row("A1"), "spot", 103);
    gk_rig_quote("A", 104, 104);
    assert_key_real(gk_rig_row("A1"), "spot", 104);
    gk_rig_quote("A", 0, 107); /* one-sided: the mid is later than the last trade */
    assert_key_real(gk_rig_row("A1"), "spot", 104);
    gk_rig_trade("A", 108);
    assert_key_real(gk_rig_row("A1"), "spot", 108);
}

static void mid_of_huge_sides_does_not_overflow(void **state) {
    (void)state;
    gk_rig_define("N1", "N", 100);
    gk_rig_quote("N", 1.5e308, 1.5e308);
    assert_key_real(gk_rig_row("N1"), "spot", 1.5e308);
}

static void status_says_why_there_is_no_iv(void **state) {
    (void)state;
    static const struct {
        double bid, ask;
        const char *status;
    } quotes[] = {{0, 0, "no_quote"},         {0, 12, "one_sided"},       {13, 12, "crossed"},
                  {9, 11, "below_intrinsic"}, {99, 101, "above_maximum"}, {12, 13, "ok"}};
    gk_rig_define("B1", "B", 90);
    gk_rig_trade("B", 100);
    for (size_t i = 0; i < GK_COUNT(quotes); i++) {
        gk_rig_quote("B1", quotes[i].bid, quotes[i].ask);
        assert_int_equal(json_array_size(gk_rig_sync("reject/")), 0);
        const json_t *row = gk_rig_row("B1");
        assert_key_text(row, "status", quotes[i].status);
        assert_int_equal(isnan(gk_get_real(row, "iv")), i + 1 < GK_COUNT(quotes));
    }
    gk_rig_trade("B", 0);
    assert_key_text(gk_rig_row("B1"), "status", "invalid");
}

static void vol_is_given_or_quoted_or_from_the_smile(void **state) {
    (void)state;
    gk_rig_define("C1", "C", 100);
    gk_rig_define("C2", "C", 120);
    gk_rig_trade("C", 100);
    assert_key_text(gk_rig_row("C1"), "vol_source", "none");
    assert_key_nan(gk_rig_row("C1"), "delta");
    gk_rig_quote("C1", premium_at(100, 0.2), premium_at(100, 0.2));
    gk_rig_trade("C", 110); /* the vol is held */
    assert_near(gk_get_real(gk_rig_row("C1"), "vol"), 0.2, 2e-9);
    assert_near(gk_get_real(gk_rig_row("C2"), "vol"), 0.2, 2e-9);
    assert_key_text(gk_rig_row("C2"), "vol_source", "smile");
    gk_rig_send("{'type': 'vol', 'symbol': 'C1', 'vol': 0.3, " AT_T0 "}");
    assert_key_real(gk_rig_row("C1"), "vol", 0.3);
    gk_rig_send("{'type': 'vol', 'symbol': 'C1', 'vol': null, " AT_T0 "}");
    assert_key_text(gk_rig_row("C1"), "vol_source", "quote");
}

static void only_changed_rows_are_sent(void **state) {
    (void)state;
    gk_rig_define("D1", "D", 100);
    gk_rig_define("D2", "D", 110);
    gk_rig_trade("D", 100);
    gk_rig_sync("");
    gk_rig_trade("D1", 5);
    assert_int_equal(json_array_size(gk_rig_sync("greeks/")), 0);
    assert_int_equal(gk_rig_counter("rejected"), 0);
    gk_rig_send("{'type': 'vol', 'symbol': 'D2', 'vol': 0.3, " AT_T0 "}");
    const json_t *bodies = gk_rig_sync("greeks/");
    assert_int_equal(json_array_size(bodies), 1);
    assert_key_int(json_array_get(bodies, 0), "rows", 1);
}

static void ids_stand_for_symbols_in_records_and_tables(void **state) {
    (void)state;
    gk_rig_send("{'type': 'underlying', 'symbol': 'E', 'id': 0, 'multiplier': 2, 'group': 'G'}");
    gk_rig_send("{'type': 'option', 'rows': 2, 'columns': {'symbol': ['str', ['E1', 'E2']],"
                " 'id': ['u4', [1, 4294967295]], 'underlying': ['enum', [0, 0], ['E']],"
                " 'strike': ['f8', [90, 110]], 'right': ['enum', [0, 1], ['call', 'put']],"
                " 'expiry': ['i8', [%" PRId64 ", %" PRId64 "]]}}",
                EXPIRY, EXPIRY);
    gk_rig_send("{'type': 'quote', 'rows': 3, 'columns': {'id': ['u4', [0, 1, 4294967295]],"
                " 'bid': ['f8', [99, 12, null]], 'ask': ['f8', [101, 13, 15]],"
                " 'ts': ['i8', [%" PRId64 ", %" PRId64 ", %" PRId64 "]]}}",
                T0, T0, T0);
    const json_t *put = whole_row("greeks/E/", "E2");
    assert_key_real(put, "spot", 100);
    assert_key_text(put, "right", "put");
    assert_key_nan(put, "bid");
    assert_key_real(put, "ask", 15);

    gk_rig_send("[{'type': 'underlying', 'symbol': 'E', 'id': 1}, {'type': 'quote', 'id': 0}]");
    assert_rejected("unknown_symbol", "quote of id 0");
    gk_rig_send("{'type': 'trade', 'id': 1, 'price': 7, " AT_T0 "}");
    gk_rig_send("{'type': 'quote', 'id': 1, " AT_T0 "}");
    assert_key_real(whole_row("greeks/E/", "E1"), "spot", 7);
    assert_key_real(whole_row("greeks/E/", "E1"), "bid", 12);
}

static void messages_that_wait_together_take_effect_in_turn(void **state) {
    (void)state;
    int64_t missed = gk_rig_counter("missed");
    gk_process_pause(&gk_rig.daemon.process);
    for (int i = 0; i < 20; i++) {
        gk_rig_send("{'type': 'trade', 'symbol': 'W', 'price': %d, " AT_T0 "}", 100 + i);
        gk_rig_send("{'type': 'option', 'symbol': 'W%d', 'id': 900, 'underlying': 'W',"
                    " 'strike': 100, 'right': 'call', " TO_EXPIRY "}",
                    i);
        gk_rig_send("{'type': 'quote', 'id': 900, 'ask': 1, 'source': 'W', 'seq': %d}", 3 * i);
        gk_rig_send("{'type': 'quote', 'id': 900, 'ask': %d, " AT_T0 "}", 30 + i);
    }
    gk_rig_send("{'type': 'quote', 'id': 901, 'source': 'W', 'seq': 58}");
    gk_rig_trade("W", 99);
    kill(gk_rig.daemon.process.pid, SIGCONT);
    assert_key_int(assert_rejected("unknown_symbol", "901"), "source_seq", 58);
    assert_int_equal(gk_rig_counter("missed"), missed + 2 * 19);
    assert_key_real(whole_row("greeks/W/", "W7"), "ask", 37);
    assert_key_real(gk_rig_row("W7"), "spot", 99);
}

#define QUOTES_BY_ID                                                                      \
    "{'type': 'quote', 'rows': 3, 'columns': {'id': ['u4', [%d, 910, 910]],"              \
    " 'bid': ['f8', [99, 1, 0]], 'ask': ['f8', [101, 2, %d]], 'ts': ['i8', [%" PRId64 "," \
    " %" PRId64 ", %" PRId64 "]]}}"

/* The first table is all of contracts, and the second is not. */
static void every_row_of_a_table_of_quotes_is_counted(void **state) {
    (void)state;
    gk_rig_send("[{'type': 'underlying', 'symbol': 'V', 'id': 911}, {'type': 'option', 'id': 910,"
                " 'symbol': 'V1', 'underlying': 'V', 'strike': 1, 'right': 'put', " TO_EXPIRY "}]");
    for (int i = 0; i < 2; i++) {
        gk_rig_sync("");
        int64_t applied = gk_rig_counter("applied");
        int64_t conflated = gk_rig_counter("conflated");
        gk_rig_send(QUOTES_BY_ID, 910 + i, 3 + i, T0, T0, T0 + i);
        const json_t *row = whole_row("greeks/V/", "V1");
        assert_key_nan(row, "bid");
        assert_key_real(row, "ask", 3 + i);
        assert_key_int(row, "quote_ts", T0 + i);
        assert_int_equal(gk_rig_counter("conflated"), conflated + 2 - i);
        assert_int_equal(gk_rig_counter("applied"), applied + 2 + i); /* with the barrier */
    }
    assert_key_real(gk_rig_row("V1"), "spot", 100);
}

static void symbol_of_any_length_is_published_whole(void **state) {
    (void)state;
    char symbol[40] = "";
    for (size_t size = 1; size < sizeof symbol; size++) {
        symbol[size - 1] = 'y';
        gk_rig_define(symbol, "Y", (double)size);
    }
    gk_rig_trade("Y", 7);
    for (size_t at = 0; symbol[at]; at++) assert_key_real(gk_rig_row(symbol + at), "spot", 7);
}

static void redefinition_keeps_the_quote_the_vol_and_the_id(void **state) {
    (void)state;
    gk_rig_send("{'type': 'option', 'symbol': 'F1', 'id': 20, 'underlying': 'F', 'strike': 130,"
                " 'right': 'put', 'multiplier': 50, " TO_EXPIRY "}");
    gk_rig_trade("F", 100);
    gk_rig_quote("F1", premium_at(100, 0.2), premium_at(100, 0.2));
    gk_rig_send("{'type': 'vol', 'id': 20, 'vol': 0.3, " AT_T0 "}");
    assert_key_real(whole_row("greeks/F/", "F1"), "multiplier", 50);
    gk_rig_define("F1", "F", 100);
    const json_t *row = whole_row("greeks/F/", "F1");
    assert_near(gk_get_real(row, "iv"), 0.2, 2e-9);
    assert_key_real(row, "vol", 0.3);
    assert_key_real(row, "multiplier", 1);

    gk_rig_define("F1", "Fb", 100);
    gk_rig_trade("Fb", 100);
    assert_key_text(gk_rig_row("F1"), "status", "no_quote");
    assert_key_text(gk_rig_row("F1"), "vol_source", "none");
    assert_int_equal(json_object_size(gk_get(gk_rig.rows, "greeks/F/")), 0);
    gk_rig_send("{'type': 'vol', 'id': 20, 'vol': 0.4, " AT_T0 "}");
    assert_key_real(whole_row("greeks/Fb/", "F1"), "vol", 0.4);
}

static void early_quote_is_kept_unless_the_underlying_has_moved(void **state) {
    (void)state;
    gk_rig_trade("G", 99);
    gk_rig_quote("G2", 1, 2);
    gk_rig_trade("G", 100);
    gk_rig_quote("G1", premium_at(100, 0.2), premium_at(100, 0.2));
    gk_rig_define("G1", "G", 100);
    gk_rig_define("G2", "G", 100);
    assert_near(gk_get_real(gk_rig_row("G1"), "iv"), 0.2, 2e-9);
    assert_key_text(gk_rig_row("G2"), "status", "no_quote");
}

static void removal_takes_a_contract_or_a_whole_underlying(void **state) {
    (void)state;
    int64_t contracts = gk_rig_counter("contracts");
    gk_rig_define("H1", "H", 100);
    gk_rig_define("H2", "H", 110);
    gk_rig_trade("H", 100);
    gk_rig_send("{'type': 'carry', 'symbol': 'H', 'rate': 0.05}");
    assert_non_null(gk_rig_row("H1"));
    gk_rig_send("{'type': 'remove', 'symbol': 'H1'}");
    assert_null(gk_rig_row("H1"));
    assert_int_equal(gk_rig_counter("contracts"), contracts + 1);
    gk_rig_send("{'type': 'remove', 'symbol': 'H'}");
    assert_null(gk_rig_row("H2"));
    assert_int_equal(gk_rig_counter("contracts"), contracts);
    assert_int_equal(json_object_size(gk_get(gk_rig_snapshot("greeks/H/"), "greeks/H/")), 0);

    gk_rig_define("H2", "H", 110);
    assert_key_text(gk_rig_row("H2"), "status", "no_underlying");
    gk_rig_trade("H", 100);
    assert_key_real(whole_row("greeks/H/", "H2"), "rate", 0);
}

static void removed_underlying_may_return_as_an_option(void **state) {
    (void)state;
    gk_rig_define("M1", "M", 100);
    gk_rig_send("{'type': 'remove', 'symbol': 'M'}");
    gk_rig_define("M", "M1", 100);
    gk_rig_trade("M1", 90);
    assert_key_real(gk_rig_row("M"), "spot", 90);
    gk_rig_send("{'type': 'remove', 'symbol': 'M1'}");
    gk_rig_define("M1", "M", 100);
    gk_rig_trade("M", 80);
    assert_key_real(gk_rig_row("M1"), "spot", 80);
    assert_null(gk_rig_row("M"));
}

static void topics_escape_slash_and_percent(void **state) {
    (void)state;
    gk_rig_define("I/1", "I/€%2F", 100);
    gk_rig_define("I2", "I", 100);
    gk_rig_sync("");
    assert_non_null(gk_get(gk_get(gk_rig.rows, "greeks/I%2F€%252F/"), "I/1"));
    assert_int_equal(json_object_size(gk_rig_snapshot("greeks/I/")), 1);
    assert_int_equal(json_object_size(gk_rig_snapshot("greeks/I%2F")), 1);
    assert_int_equal(json_object_size(gk_rig_snapshot("greeks/I")), 2);
}

static void time_of_arrival_stands_in_for_ts(void **state) {
    (void)state;
    int64_t before = gk_wall_ns();
    gk_rig_send("{'type': 'option', 'symbol': 'J1', 'underlying': 'J', 'strike': 100,"
                " 'right': 'call', 'expiry': %" PRId64 "}",
                before + GK_DAY);
    gk_rig_send("{'type': 'trade', 'symbol': 'J', 'price': 100}");
    const json_t *row = whole_row("greeks/J/", "J1");
    assert_in_range(gk_get_int(row, "spot_ts"), before, gk_wall_ns());
    assert_key_int(row, "quote_ts", 0);
}

static void carry_has_a_default_and_keeps_what_is_left_out(void **state) {
    (void)state;
    gk_rig_define("K1", "K", 100);
    gk_rig_trade("K", 100);
    gk_rig_send("{'type': 'carry', 'rate': 0.03}");
    assert_key_real(whole_row("greeks/K/", "K1"), "rate", 0.03);
    gk_rig_send("{'type': 'carry', 'symbol': 'K', 'rate': [[0.5, 0.04], [1.5, 0.06]]}");
    gk_rig_send("{'type': 'carry', 'symbol': 'K', 'yield': 0.01}");
    gk_rig_send("{'type': 'carry', 'rate': 0}");
    const json_t *row = whole_row("greeks/K/", "K1");
    assert_near(gk_get_real(row, "rate"), 0.05, 1e-16);
    assert_near(gk_get_real(row, "forward"), 100 * exp(0.04), 1e-12);
}

/* Last, since a clock never goes back. */
static void clock_revalues_and_expires(void **state) {
    (void)state;
    gk_rig_define("L1", "L", 100);
    gk_rig_trade("L", 100);
    gk_rig_quote("L1", premium_at(100, 0.2), premium_at(100, 0.2));
    int64_t later = T0 + 365 * GK_DAY / 4 * 3;
    gk_rig_send("{'type': 'clock', 'ts': %" PRId64 "}", later);
    assert_key_int(gk_rig_row("L1"), "ts", later);
    assert_near(gk_get_real(gk_rig_row("L1"), "price"), premium_at(100, 0.1), 1e-8);

    gk_rig_trade("L", 107);
    gk_rig_send("{'type': 'clock', 'ts': %" PRId64 "}", EXPIRY + 1);
    gk_rig_send("{'type': 'trade', 'symbol': 'L', 'price': 120, 'ts': %" PRId64 "}", EXPIRY + 2);
    const json_t *row = gk_rig_row("L1");
    assert_key_text(row, "status", "expired");
    assert_key_int(row, "ts", EXPIRY);
    assert_key_real(row, "price", 7);
    assert_key_real(row, "delta", 0);
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(underlying_is_priced_by_its_mid_or_else_its_trade),
        cmocka_unit_test(mid_of_huge_sides_does_not_overflow),
        cmocka_unit_test(status_says_why_there_is_no_iv),
        cmocka_unit_test(vol_is_given_or_quoted_or_from_the_smile),
        cmocka_unit_test(only_changed_rows_are_sent),
        cmocka_unit_test(ids_stand_for_symbols_in_records_and_tables),
        cmocka_unit_test(messages_that_wait_together_take_effect_in_turn),
        cmocka_unit_test(every_row_of_a_table_of_quotes_is_counted),
        cmocka_unit_test(symbol_of_any_length_is_published_whole),
        cmocka_unit_test(redefinition_keeps_the_quote_the_vol_and_the_id),
        cmocka_unit_test(early_quote_is_kept_unless_the_underlying_has_moved),
        cmocka_unit_test(removal_takes_a_contract_or_a_whole_underlying),
        cmocka_unit_test(removed_underlying_may_return_as_an_option),
        cmocka_unit_test(topics_escape_slash_and_percent),
        cmocka_unit_test(time_of_arrival_stands_in_for_ts),
        cmocka_unit_test(carry_has_a_default_and_keeps_what_is_left_out),
        cmocka_unit_test(clock_revalues_and_expires),
    };
    return cmocka_run_group_tests(tests, gk_rig_setup, gk_rig_teardown);
}
