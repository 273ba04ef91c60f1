#include "tests/bench/trader.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "proto/topic.h"
#include "tests/bench/repricer.h"
#include "tests/support/suite.h"

#define BOOK "desk"

/* How soon the thread notices that it is to stop. */
#define STOP_NS (50 * GK_MILLISECOND)

struct gk_trader {
    const gk_bench *bench;
    gk_rig *rig;
    gk_sim *sim;
    const gk_sim_market *market;
    gk_wire wire;
    gk_record *hedges;
    double hedge; /* the shares held of each underlying */

    pthread_t thread;
    int64_t period_ns;
    atomic_bool is_stopping;

    size_t rows;        /* so far, of the round that is arriving */
    int64_t first_ns;   /* when it began to */
    gk_buffer arrivals; /* of gk_period */
};

/* ---- The book ---- */

static gk_record position_in(uint32_t id, double quantity) {
    return (gk_record){.type = GK_RECORD_POSITION,
                       .present = GK_HAS(ID) | GK_HAS(BOOK) | GK_HAS(QUANTITY),
                       .id = id,
                       .book = gk_text_of(BOOK),
                       .quantity = quantity};
}

static double quantity_of(uint32_t contract) {
    return (contract % 3 ? 1.0 : -2.0) * (1 + contract % 7);
}

static void take_positions(gk_trader *t) {
    enum { TABLE_ROWS = 8192 };
    gk_record *records = gk_bench_alloc(TABLE_ROWS, sizeof *records);
    gk_error error;
    for (uint32_t i = 0; i < t->market->contract_count;) {
        size_t count = 0;
        for (; count < TABLE_ROWS && i < t->market->contract_count; i++)
            records[count++] = position_in(t->market->contracts[i].id, quantity_of(i));
        gk_require(gk_feeder_send_tables(t->rig->feeder, records, count, &error), "%s",
                   error.message);
    }
    free(records);
    gk_rig_sync(t->rig);
}

static void change_hedges(gk_trader *t) {
    gk_buffer table = {0};
    t->hedge++;
    for (uint32_t i = 0; i < t->market->underlying_count; i++)
        t->hedges[i] = position_in(t->market->underlyings[i].id, t->hedge);
    gk_require(gk_records_pack_table(&table, t->hedges, t->market->underlying_count) &&
                   !table.failed,
               "cannot encode the hedges");
    gk_wire_send(&t->wire, gk_buffer_text(&table));
    gk_buffer_free(&table);
}

gk_trader *gk_trader_open(const gk_bench *bench, gk_rig *rig) {
    gk_trader *t = gk_bench_alloc(1, sizeof *t);
    t->bench = bench;
    t->rig = rig;
    t->sim = gk_rig_add_book(rig, bench);
    t->market = gk_sim_market_of(t->sim);
    t->hedges = gk_bench_alloc(t->market->underlying_count, sizeof *t->hedges);
    take_positions(t);
    gk_wire_open_to(&t->wire, rig->daemon.ingest, rig->daemon.publish, 0, GK_TOPIC_HEARTBEAT);
    return t;
}

void gk_trader_close(gk_trader *t) {
    gk_require(gk_rig_stat(t->rig, "counters", "rejected") == 0, "greekd refused positions");
    gk_wire_close(&t->wire);
    gk_buffer_free(&t->arrivals);
    gk_sim_destroy(t->sim);
    free(t->hedges);
    free(t);
}

const gk_sim_market *gk_trader_market(const gk_trader *t) {
    return t->market;
}

/* ---- Rounds ---- */

/* The rows at the end of a table that are the whole book's. They end a round. */
static size_t rows_of_book(const gk_table *table) {
    gk_column names = gk_column_named(table, "underlying");
    size_t rows = 0;
    while (rows < table->rows && gk_column_text(&names, table->rows - 1 - rows).size == 0) rows++;
    return rows;
}

static void receive(gk_trader *t) {
    gk_wire_receive(&t->wire);
    if (gk_wire_has_heartbeat(&t->wire)) return;
    if (t->rows == 0) t->first_ns = gk_steady_ns();
    gk_message message = gk_wire_read(&t->wire);
    t->rows += message.table.rows;
    size_t cells = rows_of_book(&message.table);
    if (cells == 0) return;
    if (t->rows == cells * (t->market->underlying_count + 1))
        gk_buffer_append(&t->arrivals, &(gk_period){t->first_ns, gk_steady_ns()},
                         sizeof(gk_period));
    t->rows = 0;
}

static void *trade(void *context) {
    gk_trader *t = context;
    for (int64_t due_ns = gk_steady_ns(); !atomic_load(&t->is_stopping);) {
        int64_t wake_ns = gk_steady_ns() + STOP_NS;
        if (gk_steady_ns() >= due_ns) {
            change_hedges(t);
            due_ns += t->period_ns;
        }
        if (gk_link_await(&t->wire.sub, ZMQ_POLLIN, due_ns < wake_ns ? due_ns : wake_ns))
            receive(t);
    }
    return NULL;
}

void gk_trader_start(gk_trader *t, int64_t period_ns) {
    t->period_ns = period_ns;
    atomic_store(&t->is_stopping, false);
    gk_buffer_clear(&t->arrivals);
    t->thread = gk_bench_thread(trade, t);
}

size_t gk_trader_stop(gk_trader *t, gk_period **arrivals) {
    atomic_store(&t->is_stopping, true);
    pthread_join(t->thread, NULL);
    *arrivals = GK_ARRAY(t->arrivals, gk_period);
    return GK_LENGTH(t->arrivals, gk_period);
}

/* ---- The check ---- */

/* At the vols and times of their published rows, which come in the simulator's order. */
static gk_stake *stakes_in(const gk_trader *t, const gk_sim_underlying *underlying) {
    gk_table table = gk_rig_snapshot(t->rig, GK_TOPIC_GREEKS, underlying->symbol);
    gk_column vols = gk_column_named(&table, "vol");
    gk_column times = gk_column_named(&table, "ts");
    gk_require(table.rows == underlying->count, "%s lacks rows", underlying->symbol);
    gk_stake *stakes = gk_bench_alloc(table.rows, sizeof *stakes);
    for (uint32_t row = 0; row < table.rows; row++) {
        uint32_t index = underlying->first + row;
        stakes[row] = (gk_stake){
            gk_case_of(underlying, &t->market->contracts[index], gk_column_int(&times, row)),
            GK_SIM_MULTIPLIER * quantity_of(index)};
        stakes[row].option.vol = gk_column_real(&vols, row);
    }
    return stakes;
}

static void check_grid(const gk_trader *t, const gk_sim_underlying *underlying) {
    gk_stake *stakes = stakes_in(t, underlying);
    gk_table table = gk_rig_snapshot(t->rig, GK_TOPIC_SCENARIO, BOOK);
    gk_column names = gk_column_named(&table, "underlying");
    gk_column spots = gk_column_named(&table, "spot_shift");
    gk_column vols = gk_column_named(&table, "vol_shift");
    gk_column gains = gk_column_named(&table, "pnl");
    size_t cells = rows_of_book(&table);
    size_t found = 0;
    gk_shift *shifts = gk_bench_alloc(cells, sizeof *shifts);
    double *pnl = gk_bench_alloc(cells, sizeof *pnl);
    for (size_t row = 0; row < table.rows && found < cells; row++) {
        if (!gk_text_is(gk_column_text(&names, row), underlying->symbol)) continue;
        shifts[found] = (gk_shift){gk_column_real(&spots, row), gk_column_real(&vols, row)};
        pnl[found] = gk_column_real(&gains, row) - t->hedge * underlying->spot * shifts[found].spot;
        found++;
    }
    gk_require(found > 0 && found == cells, "%s has no grid", underlying->symbol);
    gk_repricer *repricer = gk_repricer_create(t->bench, shifts, cells);
    gk_repricer_check(repricer, stakes, underlying->count, pnl);
    gk_repricer_destroy(repricer);
    free(stakes);
    free(shifts);
    free(pnl);
}

void gk_trader_subscribe(gk_trader *t) {
    gk_error error;
    gk_require(gk_link_subscribe(&t->wire.sub, GK_TOPIC_SCENARIO, &error), "%s", error.message);
    gk_buffer_clear(&t->arrivals);
    for (int64_t end_ns = gk_deadline_ns(GK_PATIENCE_MS); t->arrivals.size == 0; receive(t))
        gk_require(gk_steady_ns() < end_ns, "no full round of scenarios came");
    check_grid(t, &t->market->underlyings[t->market->underlying_count - 1]);
}
