/* Batches with a ration of rows: which underlyings they take, and which wait. */
#include "gpu/risk.h"
#include "tests/unit/rig.h"

/* Underlying N has the contracts from N * CHAIN on. */
enum { UNDERLYINGS = 12, CHAIN = 5, ROWS = UNDERLYINGS * CHAIN, LAST = UNDERLYINGS - 1 };

static void move_all(gk_rig *rig, double spot) {
    for (uint32_t i = 0; i < UNDERLYINGS; i++) gk_engine_spot(rig->engine, i, spot, GK_DAWN);
}

/* A book at a spot of 100, with a move to 101 in the open batch. */
static gk_rig *moved(void **state) {
    gk_rig *rig = *state;
    for (uint32_t i = 0; i < ROWS; i++) {
        gk_terms terms = gk_rig_terms(GK_CALL, 90 + i % CHAIN);
        terms.underlying = i / CHAIN;
        if (i > 0 && i % CHAIN == 0) gk_engine_add_underlying(rig->engine);
        gk_engine_vol(rig->engine, gk_rig_add(rig, terms), 0.2, GK_DAWN);
    }
    move_all(rig, 100);
    gk_engine_ration(rig->engine, CHAIN, 1);
    assert_int_equal(gk_rig_flush(rig), ROWS); /* new contracts never wait */
    move_all(rig, 101);
    return rig;
}

static uint32_t step(gk_rig *rig, int64_t stamp) {
    gk_engine_ration(rig->engine, 2 * CHAIN, stamp);
    return gk_rig_flush(rig);
}

static double spot_of(const gk_rig *rig, uint32_t underlying) {
    return rig->latest[(size_t)underlying * CHAIN].spot;
}

static void a_sweep_goes_out_in_steps_and_each_row_once(void **state) {
    gk_rig *rig = moved(state);
    int64_t stamp = 0;
    for (int i = 1; i <= UNDERLYINGS / 2; i++) {
        assert_int_equal(step(rig, 10 + i), 2 * CHAIN);
        assert_int_equal(gk_engine_has_backlog(rig->engine, &stamp), i < UNDERLYINGS / 2);
        assert_int_equal(stamp, 11);
    }
    for (uint32_t i = 0; i < ROWS; i++) assert_near(rig->latest[i].spot, 101, 0);
}

static void a_new_tick_passes_those_that_wait(void **state) {
    gk_rig *rig = moved(state);
    step(rig, 1);
    assert_near(spot_of(rig, 8), 100, 0);
    gk_engine_spot(rig->engine, 8, 102, GK_DAWN);
    assert_int_equal(step(rig, 2), 2 * CHAIN);
    assert_int_equal(rig->changed[0].key.contract, 8 * CHAIN);
    assert_near(spot_of(rig, 8), 102, 0);
}

static void changed_rows_elsewhere_take_none_of_its_room(void **state) {
    gk_rig *rig = moved(state);
    step(rig, 1);
    gk_engine_spot(rig->engine, 8, 102, GK_DAWN);
    gk_engine_vol(rig->engine, 0, 0.3, GK_DAWN);
    assert_int_equal(step(rig, 2), 2 * CHAIN + 1);
    assert_near(spot_of(rig, 8), 102, 0);
}

static void none_waits_for_ever_while_all_tick(void **state) {
    gk_rig *rig = moved(state);
    for (int i = 1; i < UNDERLYINGS; i++) {
        move_all(rig, 101 + i);
        step(rig, i);
    }
    for (uint32_t i = 0; i < UNDERLYINGS; i++) assert_true(spot_of(rig, i) > 101);
}

static void no_ration_or_a_read_out_takes_all(void **state) {
    gk_rig *rig = moved(state);
    step(rig, 1);
    assert_int_equal(gk_rig_flush(rig), ROWS - 2 * CHAIN);
    move_all(rig, 102);
    gk_engine_read_out(rig->engine, 5);
    assert_int_equal(step(rig, 2), ROWS);
    assert_false(gk_engine_has_backlog(rig->engine, NULL));
}

static void an_underlying_stops_waiting_once_it_is_held(void **state) {
    gk_rig *rig = moved(state);
    step(rig, 1);
    gk_engine_hold(rig->engine, gk_engine_add_account(rig->engine), (LAST - 1) * CHAIN, 1);
    step(rig, 2);
    assert_near(spot_of(rig, LAST - 1), 101, 0);
    assert_near(spot_of(rig, LAST - 2), 100, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        GK_RIG_TEST(a_sweep_goes_out_in_steps_and_each_row_once),
        GK_RIG_TEST(a_new_tick_passes_those_that_wait),
        GK_RIG_TEST(changed_rows_elsewhere_take_none_of_its_room),
        GK_RIG_TEST(none_waits_for_ever_while_all_tick),
        GK_RIG_TEST(no_ration_or_a_read_out_takes_all),
        GK_RIG_TEST(an_underlying_stops_waiting_once_it_is_held),
    };
    GK_RUN_ON_TARGETS(tests);
}
