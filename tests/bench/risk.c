/* bench_risk: scenarios and smiles, and what totals and implied forwards add to a sweep. */
#include "tests/bench/risk.h"

enum { POSITIONS = 100000, CONTRACTS_A_POSITION = 15 };

/* With dividends every cell is a lattice, which takes a CPU tens of microseconds. */
enum { CPU_DIVIDEND_POSITIONS = 2000, SMALL_POSITIONS = 200, SMALL_DIVIDEND_POSITIONS = 10 };

static double time_spots_ms(void *sweeper) {
    return gk_sweeper_time_ms(sweeper, GK_SWEEP_SPOTS);
}

static double time_quotes_ms(void *sweeper) {
    return gk_sweeper_time_ms(sweeper, GK_SWEEP_QUOTES);
}

double gk_measure_sweep_ms(const gk_bench *bench, gk_sweeper *sweeper, gk_sweep sweep) {
    return gk_bench_median_of(bench, sweep == GK_SWEEP_SPOTS ? time_spots_ms : time_quotes_ms,
                              sweeper);
}

static uint32_t default_positions(const gk_bench *bench) {
    bool has_dividends = bench->book == GK_SIM_MARKET_DIVIDENDS;
    if (bench->is_small) return has_dividends ? SMALL_DIVIDEND_POSITIONS : SMALL_POSITIONS;
    return has_dividends && bench->backend == GK_BACKEND_CPU ? CPU_DIVIDEND_POSITIONS : POSITIONS;
}

/* The book keeps its proportion to the positions. */
static void open_book(gk_bench *bench, gk_sweeper *sweeper, gk_sim_book book) {
    bench->book = book;
    if (!bench->positions) bench->positions = default_positions(bench);
    gk_require(bench->positions <= 10 * POSITIONS, "the limit is %d positions", 10 * POSITIONS);
    bench->contracts = CONTRACTS_A_POSITION * bench->positions;
    gk_sweeper_open(sweeper, bench,
                    &(gk_options){.backend = bench->backend, .part_rows = bench->part_rows});
    gk_sweeper_time_ms(sweeper, GK_SWEEP_QUOTES);
    printf("\n### %s\n\n%u contracts on %u underlyings, and %u positions%s.\n",
           gk_sim_book_names[book], sweeper->market->contract_count,
           sweeper->market->underlying_count, bench->positions,
           bench->positions < POSITIONS ? ": sized down from 100,000" : "");
}

static void measure_market(gk_bench bench) {
    gk_sweeper sweeper;
    gk_positions positions;
    open_book(&bench, &sweeper, GK_SIM_MARKET);
    gk_measure_smiles(&bench, &sweeper);
    double spots_ms = bench.is_brief ? 0 : gk_measure_sweep_ms(&bench, &sweeper, GK_SWEEP_SPOTS);
    gk_positions_open(&positions, &sweeper, bench.positions);
    if (!bench.is_brief) gk_measure_totals(&bench, &sweeper, &positions, spots_ms);
    gk_measure_scenarios(&bench, &sweeper, &positions);
    gk_positions_close(&positions, &sweeper);
    if (!bench.is_brief) gk_measure_forwards(&bench, &sweeper);
    gk_sweeper_close(&sweeper);
}

static void measure_dividends(gk_bench bench) {
    gk_sweeper sweeper;
    gk_positions positions;
    open_book(&bench, &sweeper, GK_SIM_MARKET_DIVIDENDS);
    gk_positions_open(&positions, &sweeper, bench.positions);
    gk_measure_scenarios(&bench, &sweeper, &positions);
    gk_positions_close(&positions, &sweeper);
    gk_sweeper_close(&sweeper);
}

/* --brief leaves out totals and forwards, and the book with dividends unless it is named. */
int main(int argc, char **argv) {
    gk_bench bench = {.book = GK_SIM_BOOK_COUNT};
    gk_bench_start(&bench, GK_FLAG_BOOK | GK_FLAG_POSITIONS | GK_FLAG_PART_ROWS | GK_FLAG_BRIEF,
                   argc, argv);
    if (bench.is_brief && bench.book == GK_SIM_BOOK_COUNT) bench.book = GK_SIM_MARKET;
    bool has_both = bench.book == GK_SIM_BOOK_COUNT;
    gk_require(has_both || bench.book == GK_SIM_MARKET || bench.book == GK_SIM_MARKET_DIVIDENDS,
               "the book is market or market-dividends");
    if (bench.is_small && !bench.part_rows) bench.part_rows = 500;
    gk_bench_title(&bench, "Book risk");
    if (has_both || bench.book == GK_SIM_MARKET) measure_market(bench);
    if (has_both || bench.book == GK_SIM_MARKET_DIVIDENDS) measure_dividends(bench);
    return 0;
}
