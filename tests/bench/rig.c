#include "tests/bench/rig.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/suite.h"

enum { LOAD_RECORDS = 16384 };

void gk_rig_load(gk_rig *rig, gk_sim *sim) {
    gk_record *records = gk_bench_alloc(LOAD_RECORDS, sizeof *records);
    gk_error error;
    size_t count;
    while ((count = gk_sim_opening(sim, records, LOAD_RECORDS)) > 0)
        gk_require(gk_feeder_send_tables(rig->feeder, records, count, &error), "%s", error.message);
    free(records);
    gk_rig_sync(rig);
    gk_require(gk_rig_stat(rig, "counters", "rejected") == 0, "greekd refused some of the book");
}

static void start(gk_rig *rig, const char *const *flags) {
    const gk_timeouts patience = {GK_PATIENCE_MS, GK_PATIENCE_MS};
    gk_error error;
    gk_test_daemon_start(&rig->daemon, flags);
    rig->feeder = gk_feeder_open(&(gk_feeder_options){.ingest = rig->daemon.ingest,
                                                      .publish = rig->daemon.publish,
                                                      .queue_messages = 4,
                                                      .timeouts = patience},
                                 &error);
    gk_require(rig->feeder, "%s", error.message);
    rig->requester = gk_requester_open(rig->daemon.control, patience, &error);
    gk_require(rig->requester, "%s", error.message);
}

void gk_rig_open_empty(gk_rig *rig, const char *const *flags) {
    *rig = (gk_rig){0};
    start(rig, flags);
}

double gk_rig_restart(gk_rig *rig, const gk_bench *bench, int signal) {
    int status = gk_process_finish(&rig->daemon.process, signal);
    gk_require(status == (signal == SIGTERM ? 0 : 128 + signal), "greekd ended with %d", status);
    gk_process_free(&rig->daemon.process);
    gk_requester_close(rig->requester);
    gk_feeder_close(rig->feeder);
    int64_t start_ns = gk_steady_ns();
    start(rig, bench->daemon_flags);
    gk_rig_sync(rig);
    return gk_ms_since(start_ns) / 1e3;
}

void gk_rig_open(gk_rig *rig, const gk_bench *bench) {
    gk_rig_open_empty(rig, bench->daemon_flags);
    rig->sim = gk_bench_sim(bench, gk_wall_ns());
    rig->market = gk_sim_market_of(rig->sim);
    gk_rig_load(rig, rig->sim);
}

/* Every book counts its ids from 0, and has the same first ticker. */
static void set_apart(const gk_sim_market *market, const gk_sim_market *other) {
    uint32_t ids = other->underlying_count + other->contract_count;
    for (uint32_t i = 0; i < market->underlying_count; i++) market->underlyings[i].id += ids;
    for (uint32_t i = 0; i < market->contract_count; i++) market->contracts[i].id += ids;
    market->underlyings[0].symbol[0] = 'Y';
    for (uint32_t i = 0; i < market->underlyings[0].count; i++)
        market->contracts[i].symbol[0] = 'Y';
}

gk_sim *gk_rig_add_book(gk_rig *rig, const gk_bench *bench) {
    gk_sim *sim = gk_bench_sim(bench, gk_wall_ns());
    set_apart(gk_sim_market_of(sim), rig->market);
    gk_rig_load(rig, sim);
    return sim;
}

void gk_rig_close(gk_rig *rig) {
    gk_requester_close(rig->requester);
    gk_feeder_close(rig->feeder);
    gk_sim_destroy(rig->sim);
    gk_require(gk_test_daemon_stop(&rig->daemon) == 0, "greekd did not stop cleanly");
}

void gk_rig_sync(gk_rig *rig) {
    gk_error error;
    gk_require(gk_feeder_sync(rig->feeder, NULL, &error), "%s", error.message);
}

void gk_rig_await_records(gk_rig *rig, double records) {
    int64_t deadline_ns = gk_deadline_ns(GK_PATIENCE_MS);
    double counted;
    while ((counted = gk_rig_stat(rig, "counters", "records")) < records &&
           gk_steady_ns() < deadline_ns)
        usleep(1000);
    gk_require(counted == records, "greekd counted %.0f records, not %.0f", counted, records);
    gk_rig_sync(rig);
    gk_require(gk_rig_stat(rig, "counters", "rejected") == 0, "greekd refused records");
}

double gk_rig_stat(gk_rig *rig, const char *group, const char *name) {
    msgpack_object stats;
    gk_error error;
    double value;
    gk_require(gk_requester_stats(rig->requester, &stats, &error), "%s", error.message);
    gk_require(gk_object_real(gk_map_get(group ? gk_map_get(&stats, group) : &stats, name), &value),
               "stats has no %s", name);
    return value;
}

double gk_rig_memory_mib(const gk_rig *rig, const char *key) {
    char line[256];
    double kib = NAN;
    snprintf(line, sizeof line, "/proc/%d/status", (int)rig->daemon.process.pid);
    FILE *file = fopen(line, "re");
    if (!file) return NAN;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) kib = strtod(line + strlen(key), NULL);
    fclose(file);
    return kib / 1024;
}

gk_table gk_rig_snapshot(gk_rig *rig, const char *family, const char *name) {
    char topic[64];
    gk_message message;
    gk_error error;
    snprintf(topic, sizeof topic, "%s%s/", family, name);
    gk_require(gk_requester_snapshot(rig->requester, gk_text_of(topic), &error), "%s",
               error.message);
    gk_require(gk_requester_has_topic(rig->requester), "there is no topic %s", topic);
    gk_require(gk_requester_topic(rig->requester, &message, &error), "%s", error.message);
    return message.table;
}

gk_column gk_column_named(const gk_table *table, const char *name) {
    gk_column column;
    gk_error error;
    int index = gk_table_find(table, name);
    gk_require(index >= 0, "a table has no column %s", name);
    gk_require(gk_table_column(table, (size_t)index, &column, &error), "%s", error.message);
    return column;
}

const gk_sim_contract *gk_contract_named(const gk_sim_market *market, uint32_t underlying,
                                         gk_text symbol, size_t likely) {
    const gk_sim_underlying *chain = &market->underlyings[underlying];
    for (size_t i = 0; i < chain->count; i++) {
        const gk_sim_contract *contract =
            &market->contracts[chain->first + (likely + i) % chain->count];
        if (gk_text_is(symbol, contract->symbol)) return contract;
    }
    gk_bench_fail("%s has no contract %s", chain->symbol, GK_SHOW(symbol));
}

gk_market_row gk_published_row(const gk_sim_market *market, uint32_t underlying,
                               const gk_table *table, size_t row) {
    gk_column symbols = gk_column_named(table, "symbol");
    gk_market_row result = {
        &market->underlyings[underlying],
        gk_contract_named(market, underlying, gk_column_text(&symbols, row), row)};
    for (int col = 0; col < GK_COL_COUNT; col++) {
        if (gk_table_find(table, gk_col_names[col]) < 0) continue;
        gk_column column = gk_column_named(table, gk_col_names[col]);
        if (gk_col_is_time[col]) result.cells[col].time = gk_column_int(&column, row);
        else result.cells[col].real = gk_column_real(&column, row);
    }
    return result;
}
