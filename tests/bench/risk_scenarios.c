/* Every position revalued over the default grid, from asking for the legs to grids on the host. */
#include <math.h>
#include <stdlib.h>

#include "tests/bench/figure.h"
#include "tests/bench/repricer.h"
#include "tests/bench/risk.h"

enum { SPOTS = 21, VOLS = 11, CELLS = SPOTS * VOLS };

/* One account in so many is checked. The peer prices one position in so many. */
enum { CHECK_STRIDE = 50, PEER_STRIDE = 20, SMALL_STRIDE = 5 };

typedef struct {
    gk_sweeper *sweeper;
    const gk_positions *positions;
    gk_analyzer *analyzer;
    gk_shift_grid grid;
    gk_shift shifts[CELLS];
    gk_reports reports;
    gk_basket *baskets;
    double *pnl;
    gk_stake *stakes; /* room for every position */
} trial;

static void make_grid(trial *t) {
    t->grid = (gk_shift_grid){SPOTS, VOLS};
    for (int i = 0; i < SPOTS; i++) t->grid.spots[i] = (2 * i - 20) / 100.0;
    for (int i = 0; i < VOLS; i++) t->grid.vols[i] = (2 * i - 10) / 100.0;
    for (int cell = 0; cell < CELLS; cell++)
        t->shifts[cell] = (gk_shift){t->grid.spots[cell / VOLS], t->grid.vols[cell % VOLS]};
}

static const gk_leg *legs_of(const trial *t) {
    return GK_ARRAY(t->reports.items[GK_REPORT_LEG], gk_leg);
}

static double fetch_ms(void *context) {
    trial *t = context;
    int64_t start_ns = gk_steady_ns();
    for (uint32_t i = 0; i < t->positions->account_count; i++)
        gk_engine_report_legs(t->sweeper->engine, i);
    gk_reports_fetch(&t->reports, t->sweeper);
    gk_require(GK_LENGTH(t->reports.items[GK_REPORT_LEG], gk_leg) == t->positions->count,
               "the report of legs is incomplete");
    return gk_ms_since(start_ns);
}

static double revalue_ms(void *context) {
    trial *t = context;
    gk_fault fault;
    int64_t start_ns = gk_steady_ns();
    fetch_ms(t);
    for (uint32_t i = 0; i < t->positions->account_count; i++) {
        gk_range account = t->positions->accounts[i];
        t->baskets[i] =
            (gk_basket){legs_of(t) + account.first, account.count, .pnl = t->pnl + i * CELLS};
        gk_engine_dividends_in_force(t->sweeper->engine, i, &t->baskets[i].dividends);
    }
    gk_require(
        gk_analyzer_stress(t->analyzer, &t->grid, t->baskets, t->positions->account_count, &fault),
        "%s", fault.message);
    return gk_ms_since(start_ns);
}

/* Only the vol is the engine's. The rest comes from the simulator. */
static gk_stake stake_of(const trial *t, uint32_t position) {
    const gk_sim_market *market = t->sweeper->market;
    uint32_t index = t->positions->contracts[position];
    const gk_sim_contract *contract = &market->contracts[index];
    gk_stake stake = {
        gk_case_of(&market->underlyings[contract->underlying], contract, t->sweeper->ts),
        GK_SIM_MULTIPLIER * t->positions->quantities[index]};
    stake.option.vol = legs_of(t)[position].vol;
    return stake;
}

/* Returns how many positions the sample had. */
static size_t check(trial *t, gk_repricer *repricer, uint32_t stride) {
    size_t checked = 0;
    for (size_t i = 0; i < (size_t)t->positions->account_count * CELLS; i++)
        gk_require(i % CELLS == CELLS / 2 ? t->pnl[i] == 0 : isfinite(t->pnl[i]),
                   "account %zu gains %g in cell %zu", i / CELLS, t->pnl[i], i % CELLS);
    for (uint32_t i = 0; i < t->positions->account_count; i += stride) {
        gk_range account = t->positions->accounts[i];
        for (uint32_t at = 0; at < account.count; at++)
            t->stakes[at] = stake_of(t, account.first + at);
        if (account.count) gk_repricer_check(repricer, t->stakes, account.count, t->baskets[i].pnl);
        checked += account.count;
    }
    return checked;
}

static size_t count_priced(const trial *t) {
    size_t priced = 0;
    for (uint32_t i = 0; i < t->positions->count; i++) priced += legs_of(t)[i].is_priced;
    gk_require(10 * priced >= 8 * (size_t)t->positions->count, "only %zu positions have a price",
               priced);
    return priced;
}

static double scaled_peer_ms(trial *t, gk_repricer *repricer, uint32_t stride) {
    size_t count = 0;
    for (uint32_t i = 0; i < t->positions->count; i += stride) t->stakes[count++] = stake_of(t, i);
    return gk_repricer_time_ms(repricer, t->stakes, count) * t->positions->count / (double)count;
}

static void measure(const gk_bench *bench, trial *t) {
    gk_repricer *repricer = gk_repricer_create(bench, t->shifts, CELLS);
    uint32_t peer_stride = bench->is_small ? SMALL_STRIDE : PEER_STRIDE;
    revalue_ms(t);
    size_t priced = count_priced(t);
    size_t checked = check(t, repricer, bench->is_small ? SMALL_STRIDE : CHECK_STRIDE);
    double ms = gk_bench_median_of(bench, revalue_ms, t);
    double legs_ms = gk_bench_median_of(bench, fetch_ms, t);
    double peer_ms = scaled_peer_ms(t, repricer, peer_stride);
    gk_repricer_destroy(repricer);

    double cells = (double)priced * CELLS;
    printf("\nScenarios of %d by %d, from asking for the legs to each underlying's grid in host "
           "memory. %zu positions have a price, and the grids of %zu agree with gk_pricer.\n",
           SPOTS, VOLS, priced, checked);
    gk_bench_table("scenarios | ms | M cells/s | over greekd");
    printf("| greekd | %.1f | %.3g | |\n", ms, cells / ms / 1e3);
    printf("| of which the report of legs | %.2f | | |\n", legs_ms);
    printf("| gk_pricer, a row for each cell: 1 position in %u, scaled | %.1f | %.3g | %.2f× |\n",
           peer_stride, peer_ms, cells / peer_ms / 1e3, peer_ms / ms);
    gk_figure(bench, ms, "scenarios.%s.ms", gk_sim_book_names[bench->book]);
    gk_figure(bench, peer_ms, "scenarios.%s.pricer_ms", gk_sim_book_names[bench->book]);
}

void gk_measure_scenarios(const gk_bench *bench, gk_sweeper *sweeper,
                          const gk_positions *positions) {
    gk_fault fault;
    trial t = {sweeper, positions,
               gk_analyzer_create(&(gk_options){.backend = bench->backend}, &fault)};
    gk_require(t.analyzer, "%s", fault.message);
    t.baskets = gk_bench_alloc(positions->account_count, sizeof *t.baskets);
    t.pnl = gk_bench_alloc(positions->account_count, CELLS * sizeof *t.pnl);
    t.stakes = gk_bench_alloc(positions->count, sizeof *t.stakes);
    make_grid(&t);
    measure(bench, &t);
    free(t.baskets);
    free(t.pnl);
    free(t.stakes);
    gk_reports_free(&t.reports);
    gk_analyzer_destroy(t.analyzer);
}
