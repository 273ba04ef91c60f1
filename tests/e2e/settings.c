/* The command line and the configuration: what is refused, and what the settings do. */
#include <sys/stat.h>

#include "tests/e2e/rig.h"

#define ANY_PORT "tcp://127.0.0.1:*"

/* Runs greekd to its end, and returns what it wrote: standard output on success, else its log. */
static const char *run(int status, const char *const *flags) {
    const char *argv[32] = {"greekd", "--ingest",  ANY_PORT, "--publish",
                            ANY_PORT, "--control", ANY_PORT};
    gk_process process;
    for (size_t i = 0; flags[i]; i++) argv[7 + i] = flags[i];
    int got = gk_process_run(&process, argv, NULL);
    const char *out = json_string_value(gk_view_keep(json_string(process.out.data)));
    const char *log = json_string_value(gk_view_keep(json_string(process.err.data)));
    gk_process_free(&process);
    if (got != status) fail_msg("%s ended with %d, not %d:\n%s", flags[0], got, status, log);
    if (status != 0) assert_string_equal(out, "");
    return status == 0 ? out : log;
}

static void bad_usage_exits_with_2(void **state) {
    (void)state;
    assert_contains(run(2, GK_ARGS("--nonsense")), "--nonsense");
    assert_contains(run(2, GK_ARGS("stray")), "stray");
    assert_contains(run(2, GK_ARGS("--config")), "--config");
    assert_contains(run(2, GK_ARGS("--backend", "tpu")), "auto, cuda or cpu");
    assert_contains(run(2, GK_ARGS("--set", "market.rate")), "market.rate");
    assert_contains(run(2, GK_ARGS("--set", "market.rat=0")), "unknown key \"market.rat\"");
    assert_contains(run(2, GK_ARGS("--set", "batch.max_records=0")), "batch.max_records");
    assert_contains(run(0, GK_ARGS("--help")), "--config");
    assert_contains(run(0, GK_ARGS("--version")), GK_VERSION);
}

static void configuration_error_names_the_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[market]\nrate = 0\n\n; note\nrat = 0\n", "bad.ini:5: unknown key \"market.rat\""},
        {"[markets]\nrate = 0\n", "bad.ini:2: unknown key \"markets.rate\""},
        {"rate = 0\n", "bad.ini:1: unknown key \"rate\""},
        {"[market]\nrate\nrat = 0\n", "bad.ini:2: expected [section] or key = value"},
        {"[market]\nrate = 4%\n", "bad.ini:2: market.rate \"4%\" is not a number"},
        {"[market]\nrate = nan\n", "bad.ini:2: market.rate \"nan\" is not a number"},
        {"[engine]\n  threads = 1\n  gpu = 1.5", "bad.ini:3: engine.gpu \"1.5\" is not a whole"},
        {"[publish]\ncolumns = bid deltas\n", "bad.ini:2: publish.columns: greeks/ has no column"},
        {"[occ]\nroots = SPX:eu\n", "bad.ini:2: occ.roots \"SPX:eu\": \"eu\" is not american,"},
        {"[occ]\nroots = BRKB = BRK.B\n", "bad.ini:2: occ.roots \"BRKB\": a rule is ROOT"},
        {"[occ]\nroots = brkb=BRK.B\n", "capitals"},
        {"[occ]\nroots = A:0\n", "\"0\" is not"},
        {"[occ]\nroots = A=\n", "the underlying is empty"},
        {"[occ]\nroots = A=B:european\n", "=UNDERLYING comes last"},
        {"[occ]\nroots = A=LONG\n[limits]\nmax_symbol_bytes = 3\n", "over limits.max_symbol_bytes"},
        {"[indicators]\nbars = 1s\nbars = 5x\n", "bad.ini:3: indicators.bars \"5x\": a bar is"},
        {"[indicators]\nbars = 1s 1s\n", "bad.ini:2: indicators.bars \"1s\": it is named twice"},
        {"[indicators]\nbars = none 1s\n", "bad.ini:2: indicators.bars \"none\""},
        {"[indicators]\ncompute = smo\n", "bad.ini:2: indicators.compute: indicator \"smo\""},
        {"[indicators]\ncompute = sma:0\n", "bad.ini:2: indicators.compute: indicator \"sma:0\""},
        {"[indicators]\nvwap_reset = 24:00\n", "bad.ini:2: indicators.vwap_reset: "},
        {"[indicators]\nkeep = -1\n", "bad.ini:2: indicators.keep"},
        {"[market]\nrate = 4.5\n", "market.rate 4.5 looks like a percentage"},
        {"[market]\rrate = 0.01\r", "bad.ini:1: lines must end in LF or CRLF"},
        {"# note\r[market]\rrate = 0.01\r", "bad.ini:1: lines must end in LF or CRLF"},
        {"\n[market] rate = 0.01\n", "bad.ini:2: a [section] needs a line of its own"},
        {"[input]\nfeed_topics =\xc2\xa0ticks\n", "bad.ini:2: a no-break space"},
        {"[sockets]\nfeeds = 127.0.0.1:9000\n", "sockets.feeds \"127.0.0.1:9000\" is not like"},
    };
    for (size_t i = 0; i < GK_COUNT(cases); i++)
        assert_contains(run(1, GK_ARGS("--config", gk_suite_write("bad.ini", cases[i][0]))),
                        cases[i][1]);
    assert_contains(run(1, GK_ARGS("--config", gk_suite_scratch("absent.ini"))), "absent.ini");
    assert_contains(run(1, GK_ARGS("--config", gk_suite_scratch("."))), "directory");
}

static void comments_are_no_part_of_a_value(void **state) {
    (void)state;
    const char *file = gk_suite_write("notes.ini", "\xef\xbb\xbf# top\r\n[input] # why\r\n"
                                                   "feed_topics = a#1 b;2 # live\r\n");
    assert_contains(run(0, GK_ARGS("--check", "--config", file)),
                    "[input]\nfeed_topics = a#1\nfeed_topics = b;2\nqueue_messages");
}

static void list_in_a_file_replaces_its_default(void **state) {
    (void)state;
    const char *file =
        gk_suite_write("lists.ini", "[indicators]\nbars = 1s\nbars = tick\ncompute =\n");
    assert_contains(run(0, GK_ARGS("--check", "--config", file)),
                    "[indicators]\nbars = 1s\nbars = tick\ncompute =\nvwap_reset");
}

static void check_prints_the_settings_with_flags_over_the_file(void **state) {
    (void)state;
    const char *file = gk_suite_write("good.ini", "[batch]\nmax_records = 5 ; few\n[market]\n"
                                                  "rate = 0.01\n[publish]\ncolumns = bid, ask\n");
    const char *printed = run(0, GK_ARGS("--set", "market.rate=0.02", "--config", file, "--check"));
    assert_contains(printed, "max_records = 5\n");
    assert_contains(printed, "rate = 0.02\n");
    assert_string_equal(
        run(0, GK_ARGS("--check", "--config", gk_suite_write("again.ini", printed))), printed);
}

static void cuda_without_a_gpu_is_an_error_and_auto_says_why(void **state) {
    (void)state;
    gk_fault why;
    if (gk_gpu_count(&why) > 0) skip();
    assert_contains(run(1, GK_ARGS("--backend", "cuda")), why.message);
    gk_rig_start(GK_ARGS("--backend", "auto"));
    assert_logged(why.message);
    assert_key_text(gk_rig_ok(gk_rig_ask("{'op': 'stats'}")), "backend", "cpu");
}

static const char *ipc(const char *path) {
    return json_string_value(gk_view_keep(json_sprintf("ipc://%s", path)));
}

static void bind_takes_nothing_that_is_in_use(void **state) {
    (void)state;
    const char *file = gk_suite_write("precious", "text");
    const char *endpoint = ipc(gk_suite_scratch("control"));
    struct stat status;
    assert_contains(run(1, GK_ARGS("--ingest", ipc(file))), "not a socket");
    assert_true(stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 4);
    assert_contains(run(1, GK_ARGS("--publish", "7402")), "is not like tcp://ADDRESS:PORT");
    assert_contains(run(1, GK_ARGS("--publish", "tcp://127.0.0.1")), "cannot bind publish");
    assert_contains(run(1, GK_ARGS("--feed", "nonsense")), "nonsense");

    gk_rig_start(GK_ARGS("--control", endpoint));
    assert_contains(run(1, GK_ARGS("--control", endpoint)), "already in use");
    assert_contains(run(1, GK_ARGS("--ingest", gk_rig.daemon.ingest)), "already in use");
    gk_rig.control = gk_wire_connect(ZMQ_REQ, endpoint);
    assert_key_int(gk_rig_ok(gk_rig_ask("{'op': 'stats'}")), "run", gk_rig.run);
}

static void path_of_a_killed_daemon_is_used_again(void **state) {
    (void)state;
    gk_test_daemon killed;
    const char *endpoint = ipc(gk_suite_scratch("left"));
    gk_test_daemon_start(&killed, GK_ARGS("--control", endpoint));
    gk_process_free(&killed.process);
    gk_rig_start(GK_ARGS("--control", endpoint));
    assert_key_int(gk_rig_ok(gk_rig_ask("{'op': 'stats'}")), "run", gk_rig.run);
}

/* The streamed columns under `setting`, as a map from name to type. */
static json_t *stream_types(const char *setting) {
    gk_rig_stop();
    gk_rig_start(GK_ARGS("--set", setting));
    gk_rig_define("C", "U", 100);
    gk_rig_trade("U", 100);
    gk_rig_quote("C", 7, 8);
    json_t *types = gk_get(json_array_get(gk_rig_sync("greeks/"), 0), "types");
    assert_key_text(types, "symbol", "str");
    assert_key_text(types, "ts", "i8");
    assert_key_text(types, "status", "enum");
    assert_key_text(types, "vol_source", "enum");
    const json_t *whole = gk_get(gk_rig_snapshot(""), "greeks/U/");
    assert_int_equal(json_object_size(gk_get(whole, "C")), 28);
    assert_rows_agree(gk_get(gk_rig.rows, "greeks/U/"), whole);
    return types;
}

static void columns_add_to_the_default_set_or_replace_it(void **state) {
    (void)state;
    assert_int_equal(json_object_size(stream_types("publish.columns=")), 18);
    const json_t *types = stream_types("publish.columns=right quote_ts");
    assert_int_equal(json_object_size(types), 20);
    assert_key_text(types, "right", "enum");
    assert_key_text(types, "quote_ts", "i8");
    types = stream_types("publish.columns=delta,strike");
    assert_int_equal(json_object_size(types), 6);
    assert_key_text(types, "delta", "f8");
    assert_key_text(types, "strike", "f8");
}

static void market_settings_give_a_rate_and_a_running_clock(void **state) {
    (void)state;
    int64_t ts = gk_wall_ns();
    gk_rig_start(GK_ARGS("--config",
                         gk_suite_write("market.ini", "[market]\nrate = 0.04\nclock_ms = 20\n"),
                         "--set", "publish.columns=rate"));
    gk_rig_send("{'type': 'option', 'symbol': 'C', 'underlying': 'U', 'strike': 100,"
                " 'right': 'call', 'expiry': %" PRId64 "}",
                ts + GK_DAY);
    gk_rig_trade("U", 100);
    while (gk_get_int(gk_rig_row("C"), "ts") < ts) gk_rig_await("greeks/U/");
    for (int i = 0; i < 5; i++) {
        const json_t *row = json_array_get(gk_get(gk_rig_await("greeks/U/"), "table"), 0);
        assert_in_range(gk_get_int(row, "ts"), ts + 1, gk_wall_ns());
        assert_key_real(row, "rate", 0.04);
        ts = gk_get_int(row, "ts");
    }
    gk_wire_subscribe(gk_rig.subscriber, "heartbeat/");
    assert_key_int(gk_rig_await("heartbeat/"), "no_rate", 0);
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(bad_usage_exits_with_2, gk_rig_teardown),
        cmocka_unit_test_teardown(configuration_error_names_the_line, gk_rig_teardown),
        cmocka_unit_test_teardown(comments_are_no_part_of_a_value, gk_rig_teardown),
        cmocka_unit_test_teardown(list_in_a_file_replaces_its_default, gk_rig_teardown),
        cmocka_unit_test_teardown(check_prints_the_settings_with_flags_over_the_file,
                                  gk_rig_teardown),
        cmocka_unit_test_teardown(cuda_without_a_gpu_is_an_error_and_auto_says_why,
                                  gk_rig_teardown),
        cmocka_unit_test_teardown(bind_takes_nothing_that_is_in_use, gk_rig_teardown),
        cmocka_unit_test_teardown(path_of_a_killed_daemon_is_used_again, gk_rig_teardown),
        cmocka_unit_test_teardown(columns_add_to_the_default_set_or_replace_it, gk_rig_teardown),
        cmocka_unit_test_teardown(market_settings_give_a_rate_and_a_running_clock, gk_rig_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
