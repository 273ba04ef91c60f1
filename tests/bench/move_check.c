#include "tests/bench/move_check.h"

#include <math.h>
#include <stdlib.h>

#include "proto/topic.h"

enum { SAMPLE = 16, SMALL_SAMPLE = 4 };

typedef struct {
    const gk_sim_market *market;
    int64_t ts;
    uint32_t columns;
    uint32_t *arrived; /* rows of each underlying */
    bool *has_come;    /* each contract */
    uint32_t stride;   /* between the contracts of the sample */
    size_t kept_count;
    gk_market_row kept[SAMPLE];
} inspection;

static uint32_t underlying_of(const gk_sim_market *market, gk_text topic) {
    size_t prefix = strlen(GK_TOPIC_GREEKS);
    gk_text symbol = {topic.data + prefix, topic.size - prefix - 1};
    for (uint32_t i = 0; i < market->underlying_count; i++)
        if (gk_text_is(symbol, market->underlyings[i].symbol)) return i;
    gk_bench_fail("%s is not of the market", GK_SHOW(topic));
}

static uint32_t columns_of(const gk_table *table) {
    uint32_t columns = 0;
    for (int col = 0; col < GK_COL_COUNT; col++)
        if (gk_table_find(table, gk_col_names[col]) >= 0) columns |= 1U << col;
    return columns;
}

static void inspect(void *context, gk_text topic, const gk_table *table) {
    inspection *checks = context;
    const gk_sim_market *market = checks->market;
    uint32_t underlying = underlying_of(market, topic);
    gk_column symbols = gk_column_named(table, "symbol");
    gk_column times = gk_column_named(table, "ts");
    checks->columns = columns_of(table);
    for (size_t row = 0; row < table->rows; row++) {
        const gk_sim_contract *contract = gk_contract_named(
            market, underlying, gk_column_text(&symbols, row), checks->arrived[underlying]++);
        size_t index = (size_t)(contract - market->contracts);
        gk_require(!checks->has_come[index], "%s came twice", contract->symbol);
        gk_require(gk_column_int(&times, row) == checks->ts, "%s is stale", contract->symbol);
        checks->has_come[index] = true;
        if (index % checks->stride == checks->stride / 2)
            checks->kept[checks->kept_count++] = gk_published_row(market, underlying, table, row);
    }
}

static bool is_same(gk_col col, gk_cell a, gk_cell b) {
    if (gk_col_is_time[col]) return a.time == b.time;
    return a.real == b.real || (isnan(a.real) && isnan(b.real));
}

static void judge(gk_rig *rig, const inspection *checks, const gk_market_row *row,
                  gk_verdicts *verdicts) {
    const gk_sim_contract *contract = row->contract;
    gk_table table = gk_rig_snapshot(rig, GK_TOPIC_GREEKS, row->underlying->symbol);
    gk_require(table.rows == row->underlying->count, "%s lacks rows", row->underlying->symbol);
    size_t at = (size_t)(contract - checks->market->contracts) - row->underlying->first;
    gk_market_row whole = gk_published_row(checks->market, contract->underlying, &table, at);
    gk_require(whole.contract == contract, "%s is out of order", contract->symbol);
    for (gk_col col = 0; col < GK_COL_COUNT; col++)
        gk_require(!(checks->columns >> col & 1) || is_same(col, row->cells[col], whole.cells[col]),
                   "the %s of %s is not that of its snapshot", gk_col_names[col], contract->symbol);
    gk_audit_bounds(&whole);
    gk_audit_greeks(&whole, verdicts);
}

uint32_t gk_move_check(const gk_bench *bench, gk_rig *rig, gk_mover *mover,
                       const gk_sim_market *market) {
    uint32_t sample = bench->is_small ? SMALL_SAMPLE : SAMPLE;
    inspection checks = {market, gk_wall_ns(),
                         .arrived = gk_bench_alloc(market->underlying_count, sizeof(uint32_t)),
                         .has_come = gk_bench_alloc(market->contract_count, sizeof(bool)),
                         .stride = market->contract_count / sample + 1};
    gk_verdicts verdicts = {0};
    gk_mover_move(mover, checks.ts, inspect, &checks);
    for (size_t i = 0; i < checks.kept_count; i++) judge(rig, &checks, &checks.kept[i], &verdicts);
    gk_require(verdicts.refuted == 0 && verdicts.confirmed > 0,
               "the oracle confirmed %zu values and refuted %zu", verdicts.confirmed,
               verdicts.refuted);
    free(checks.arrived);
    free(checks.has_come);
    return checks.columns;
}
