/* One seeded day of input, cut into messages and batches in different ways, must end in the same
 * values bit for bit, in a snapshot and at a subscriber, and give the same stream of bars. */
#include "tests/e2e/day.h"
#include "tests/e2e/rig.h"

enum { RECORDS = 4000, MAX_RUN = 40 };

typedef enum { SINGLES, ARRAYS, TABLES } shape;

/* Packs a message from `first` on, and returns how many records it holds. */
static size_t pack(gk_buffer *body, shape form, const gk_record *first, size_t most) {
    size_t count = 1;
    if (form == ARRAYS) {
        gk_pack_array(body, most);
        for (size_t i = 0; i < most; i++) gk_record_pack(body, &first[i]);
        return most;
    }
    while (count < most && first[count].type == first->type &&
           first[count].present == first->present)
        count++;
    if (form == TABLES && gk_records_pack_table(body, first, count)) return count;
    gk_record_pack(body, first);
    return 1;
}

typedef struct {
    const char *setting;
    shape form;
    size_t most;       /* records in a message */
    size_t sync_every; /* messages; 0 is never */
} cut;

/* Adds the bars published before a barrier to `bars`, a map from topic to its rows. */
static void collect_bars(json_t *bars) {
    const json_t *bodies = gk_rig_sync("indicators/");
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        const json_t *body = json_array_get(bodies, i);
        const char *topic = gk_get_text(body, "topic");
        if (!json_object_get(bars, topic)) json_object_set_new(bars, topic, json_array());
        json_array_extend(gk_get(bars, topic), gk_get(body, "table"));
    }
}

static void assert_same_bars(json_t *got, const json_t *expected) {
    const char *topic;
    json_t *rows;
    assert_true(json_array_size(gk_get(got, "indicators/S0/5m/")) > 50);
    assert_int_equal(json_object_size(got), json_object_size(expected));
    json_object_foreach(got, topic, rows) {
        assert_int_equal(json_array_size(rows), json_array_size(gk_get(expected, topic)));
        for (size_t i = 0; i < json_array_size(rows); i++)
            assert_identical(json_array_get(rows, i), json_array_get(gk_get(expected, topic), i));
    }
}

static json_t *run_day(const gk_record *day, const cut *way, json_t *bars) {
    gk_buffer body = {0};
    gk_rig_start(GK_ARGS("--set", way->setting, "--set", "publish.queue_messages=100000", "--set",
                         "indicators.bars=tick 5m"));
    for (size_t at = 0, sent = 1; at < RECORDS; sent++) {
        gk_buffer_clear(&body);
        at += pack(&body, way->form, &day[at], way->most < RECORDS - at ? way->most : RECORDS - at);
        gk_wire_send_bytes(gk_rig.feed, gk_buffer_text(&body), 0);
        if (way->sync_every && sent % way->sync_every == 0) collect_bars(bars);
    }
    gk_buffer_free(&body);
    collect_bars(bars);
    json_t *snapshot = gk_rig_snapshot("");
    const char *topic;
    json_t *rows;
    assert_int_equal(json_object_size(snapshot), GK_DAY_UNDERLYINGS);
    json_object_foreach(snapshot, topic, rows) assert_rows_agree(gk_get(gk_rig.rows, topic), rows);
    assert_true(gk_rig_counter("contracts") > GK_DAY_SYMBOLS / 2);
    return snapshot;
}

static void any_cut_ends_in_the_same_bits(void **state) {
    (void)state;
    static const cut ways[] = {
        {"batch.max_records=1000000", ARRAYS, RECORDS, 0}, {"batch.max_records=1", SINGLES, 1, 0},
        {"batch.max_records=7", ARRAYS, MAX_RUN, 0},       {"batch.step_rows=1", SINGLES, 1, 0},
        {"engine.threads=3", TABLES, MAX_RUN, 17},
    };
    json_t *first = NULL;
    json_t *first_bars = NULL;
    int64_t rejected = 0;
    const gk_record *day = gk_day_make(1, RECORDS);
    for (size_t i = 0; i < GK_COUNT(ways); i++) {
        int64_t last_run = gk_rig.run;
        json_t *bars = gk_view_keep(json_object());
        json_t *snapshot = run_day(day, &ways[i], bars);
        if (i == 0) first = snapshot, first_bars = bars, rejected = gk_rig_counter("rejected");
        assert_same_bars(bars, first_bars);
        const char *topic;
        json_t *rows;
        json_object_foreach(snapshot, topic, rows) assert_identical(rows, gk_get(first, topic));
        assert_int_equal(gk_rig_counter("rejected"), rejected);
        assert_int_not_equal(gk_rig.run, last_run);
        gk_rig_stop();
    }
}

/* Each quote is either published or counted as conflated, and the last one stands. */
static void conflation_is_accounted_for(void **state) {
    (void)state;
    gk_buffer body = {0};
    gk_rig_start(GK_ARGS("--set", "batch.max_records=100", "--set", "publish.columns=bid"));
    gk_rig_define("C", "U", 100);
    gk_rig_trade("U", 100);
    gk_rig_sync("");
    int64_t batches = gk_rig_counter("batches");
    gk_pack_array(&body, RECORDS);
    for (int i = 1; i <= RECORDS; i++)
        gk_notation_pack(&body, "{'type': 'quote', 'symbol': 'C', 'bid': %d, " AT_T0 "}", i);
    gk_wire_send_bytes(gk_rig.feed, gk_buffer_text(&body), 0);
    gk_buffer_free(&body);
    size_t published = json_array_size(gk_rig_sync("greeks/"));
    assert_true(gk_rig_counter("conflated") > 0);
    assert_int_equal(gk_rig_counter("conflated") + published, RECORDS);
    assert_true(gk_rig_counter("batches") - batches >= RECORDS / 100);
    assert_key_real(gk_rig_row("C"), "bid", RECORDS);
}

static int64_t count_timed(void) {
    const json_t *stats = gk_rig_ok(gk_rig_ask("{'op': 'stats'}"));
    return json_integer_value(gk_get(gk_get(stats, "latency_us"), "count"));
}

/* No barrier follows the move, so the daemon must come back for the rest by itself. */
static void a_sweep_in_steps_is_finished_without_more_input(void **state) {
    (void)state;
    enum { UNDERLYINGS = 10 };
    gk_buffer body = {0};
    gk_rig_start(GK_ARGS("--set", "batch.step_rows=1"));
    gk_pack_array(&body, UNDERLYINGS);
    for (int i = 0; i < UNDERLYINGS; i++) {
        const char underlying[] = {'U', (char)('0' + i), 0};
        gk_rig_define(underlying + 1, underlying, 100);
        gk_rig_trade(underlying, 100);
        gk_notation_pack(&body, "{'type': 'trade', 'symbol': 'U%d', 'price': 101, " AT_T0 "}", i);
    }
    gk_rig_sync("");
    int64_t batches = gk_rig_counter("batches");
    int64_t timed = count_timed();
    gk_wire_send_bytes(gk_rig.feed, gk_buffer_text(&body), 0);
    gk_buffer_free(&body);
    for (int i = 0; i < UNDERLYINGS; i++)
        assert_key_real(json_array_get(gk_get(gk_rig_await("greeks/"), "table"), 0), "spot", 101);
    assert_int_equal(gk_rig_counter("batches") - batches, UNDERLYINGS);
    assert_int_equal(json_array_size(gk_rig_sync("greeks/")), 0);
    assert_int_equal(count_timed() - timed, 2); /* its first step, and the whole */
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(any_cut_ends_in_the_same_bits, gk_rig_teardown),
        cmocka_unit_test_teardown(conflation_is_accounted_for, gk_rig_teardown),
        cmocka_unit_test_teardown(a_sweep_in_steps_is_finished_without_more_input, gk_rig_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
