#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "gpu/indicators.h"
#include "tests/bench/bars.h"

enum { MAX_OPEN_BARS = 1 << 20, ROWS_PER_AGE = 61 };

typedef struct {
    const gk_trades *trades;
    gk_indicator_set *set;
    gk_engine *engine;
    bool is_checking;
    atomic_bool is_written;

    _Alignas(64) gk_bar_maker *makers; /* the writer's */
    bool *has_started;

    _Alignas(64) pthread_t reader; /* the reader's */
    int64_t *bars_read;            /* of each symbol */
    gk_tally *tally;
} trial;

static const double *column_named(const trial *t, const gk_bar_result *part, const char *name) {
    for (size_t i = 0; i < gk_indicator_set_columns(t->set); i++)
        if (strcmp(gk_indicator_set_name(t->set, i), name) == 0)
            return part->values + i * part->rows;
    gk_bench_fail("the set has no column %s", name);
}

static void check_part(trial *t, const gk_bar_result *part) {
    const double *columns[GK_TRADES_CHECKED] = {part->bars.close};
    for (int i = 1; i < GK_TRADES_CHECKED; i++)
        columns[i] = column_named(t, part, gk_trades_checked[i]);
    for (const gk_bar_run *run = part->runs; run < part->runs + part->run_count; run++) {
        for (uint32_t row = run->first; row < run->first + run->count; row++) {
            double got[GK_TRADES_CHECKED];
            for (int i = 0; i < GK_TRADES_CHECKED; i++) got[i] = columns[i][row];
            gk_trades_check(t->trades, run->series, t->bars_read[run->series]++, got);
        }
    }
}

static void take_part(trial *t, const gk_bar_result *part) {
    int64_t now_ts = gk_wall_ns();
    double volume = 0;
    for (uint32_t row = 0; row < part->rows; row++) volume += part->bars.volume[row];
    for (uint32_t row = 0; row < part->rows; row += ROWS_PER_AGE)
        gk_tally_age(t->tally, now_ts - part->bars.ts[row]);
    t->tally->volume += volume;
    t->tally->bars += part->rows;
    if (t->is_checking) check_part(t, part);
}

static void *read_parts(void *context) {
    trial *t = context;
    for (;;) {
        gk_result result;
        gk_fault fault;
        bool is_last_chance = atomic_load(&t->is_written);
        gk_next next = gk_engine_next(t->engine, &result, &fault);
        gk_require(next != GK_NEXT_FAILED, "%s", fault.message);
        if (next == GK_NEXT_READY) {
            if (result.bars) take_part(t, result.bars);
            gk_engine_release(t->engine);
        } else if (is_last_chance) return NULL;
        else sched_yield();
    }
}

static void submit(trial *t) {
    gk_fault fault;
    while (!gk_engine_can_submit(t->engine)) sched_yield();
    gk_require(gk_engine_submit(t->engine, &fault), "%s", fault.message);
}

static void write_burst(void *user, size_t first, int64_t ts) {
    trial *t = user;
    for (size_t i = first; i < first + GK_TRADES_BURST; i++) {
        const gk_trade *trade = &t->trades->items[i];
        gk_bar bar;
        if (!(gk_bar_maker_trade(&t->makers[trade->symbol], ts, trade->price, trade->size, &bar) &
              GK_BAR_CLOSED))
            continue;
        gk_engine_bar(t->engine, trade->symbol, 0, !t->has_started[trade->symbol], &bar);
        t->has_started[trade->symbol] = true;
    }
    if (gk_engine_can_submit(t->engine) || gk_engine_open_bars(t->engine) >= MAX_OPEN_BARS)
        submit(t);
}

static void start_reader(trial *t) {
    memset(t->tally, 0, sizeof *t->tally);
    atomic_store(&t->is_written, false);
    t->reader = gk_bench_thread(read_parts, t);
}

static void finish_reader(trial *t, double trades) {
    submit(t);
    atomic_store(&t->is_written, true);
    pthread_join(t->reader, NULL);
    gk_require((double)t->tally->bars == trades, "%.0f trades made %.0f bars", trades,
               (double)t->tally->bars);
}

static void check(trial *t) {
    t->is_checking = true;
    start_reader(t);
    for (size_t first = 0; first < t->trades->count; first += GK_TRADES_BURST)
        write_burst(t, first, gk_wall_ns());
    finish_reader(t, (double)t->trades->count);
    t->is_checking = false;
}

static void measure(trial *t, double seconds, double rate) {
    start_reader(t);
    gk_played played = gk_trades_play(t->trades, seconds, rate, write_burst, t);
    finish_reader(t, played.trades);
    t->tally->seconds = gk_ms_since(played.start_ns) / 1e3;
    t->tally->played = played;
    gk_tally_report(t->tally, "engine, `tick`", rate);
}

void gk_bars_through_engine(const gk_bench *bench, const gk_trades *trades) {
    gk_fault fault;
    trial t = {.trades = trades,
               .set = gk_indicator_set_parse(GK_TRADES_INDICATORS, NULL, &fault),
               .makers = gk_bench_alloc(trades->symbols, sizeof *t.makers),
               .has_started = gk_bench_alloc(trades->symbols, sizeof *t.has_started),
               .bars_read = gk_bench_alloc(trades->symbols, sizeof *t.bars_read),
               .tally = gk_bench_alloc(1, sizeof *t.tally)};
    gk_require(t.set, "%s", fault.message);
    t.engine = gk_engine_create(&(gk_options){bench->backend}, GK_COLS_STANDARD, &fault);
    gk_require(t.engine, "%s", fault.message);
    gk_engine_use_indicators(t.engine, t.set);
    check(&t);
    measure(&t, bench->seconds, 0);
    measure(&t, bench->seconds, bench->rate);
    gk_engine_destroy(t.engine);
    gk_indicator_set_free(t.set);
    free(t.makers);
    free(t.has_started);
    free(t.bars_read);
    free(t.tally);
}
