/* bench_sweep: how long the engine takes to revalue a whole book, and how well its stages overlap.
 */
#include <math.h>

#include "gpu/book/layout.h"
#include "tests/bench/bus.h"
#include "tests/bench/figure.h"
#include "tests/bench/stages.h"
#include "tests/bench/sweeper.h"

enum { MAX_REPEATS = 9 };

#define REPEAT_FOR_MS 1000 /* no repeat of a sweep starts after this */

/* The figures of one sweep. The first are those of gk_stage. */
enum { OVERLAP = GK_STAGE_COUNT, SPAN, WALL, FIGURE_COUNT };

typedef struct {
    double ms[GK_SWEEP_COUNT][FIGURE_COUNT];
    size_t repeats[GK_SWEEP_COUNT];
    uint32_t contracts, underlyings;
    gk_findings findings;
} medians;

static const char *const sweep_names[] = {"1: every underlying moved", "2: every quote new"};
static const char *const sweep_keys[] = {"spots", "quotes"};

static void record(const gk_bench *bench, int sweep, const char *name, double value) {
    gk_figure(bench, value, "sweep.%s.x%g.%s.%s", gk_sim_book_names[bench->book], bench->scale,
              sweep_keys[sweep], name);
}

/* The checked sweep is also the warm-up. */
static void measure_sweep(gk_sweeper *sweeper, gk_sweep sweep, medians *result) {
    double samples[FIGURE_COUNT][MAX_REPEATS];
    size_t limit = sweeper->is_small ? 1 : MAX_REPEATS;
    size_t i = 0;
    gk_sweeper_check(sweeper, sweep, &result->findings);
    gk_stages_take(sweeper->engine);
    for (double spent_ms = 0; i < limit && spent_ms < REPEAT_FOR_MS; i++) {
        samples[WALL][i] = gk_sweeper_time_ms(sweeper, sweep);
        spent_ms += samples[WALL][i];
        gk_stages stages = gk_stages_take(sweeper->engine);
        for (int stage = 0; stage < GK_STAGE_COUNT; stage++)
            samples[stage][i] = stages.busy_ms[stage];
        samples[OVERLAP][i] = stages.overlap_ms;
        samples[SPAN][i] = stages.span_ms;
    }
    for (int figure = 0; figure < FIGURE_COUNT; figure++)
        result->ms[sweep][figure] = gk_quantile(samples[figure], i, 0.5);
    result->repeats[sweep] = i;
}

static medians measure(const gk_bench *bench, gk_options options) {
    options.backend = bench->backend;
    options.part_rows = bench->part_rows;
    gk_sweeper sweeper;
    gk_sweeper_open(&sweeper, bench, &options);
    medians result = {.contracts = sweeper.market->contract_count,
                      .underlyings = sweeper.market->underlying_count};
    measure_sweep(&sweeper, GK_SWEEP_QUOTES, &result);
    measure_sweep(&sweeper, GK_SWEEP_SPOTS, &result);
    gk_sweeper_close(&sweeper);
    return result;
}

/* The same sweeps under other options, which must get as many values right as `plain` did. */
static medians measure_again(const gk_bench *bench, const medians *plain, gk_options options) {
    medians result = measure(bench, options);
    gk_require(result.findings.verdicts.refuted <= plain->findings.verdicts.refuted,
               "the streams changed the answers");
    return result;
}

static void print_counts(const char *heading, const char *const *names, const size_t *counts) {
    const char *separator = ": ";
    printf(" %s", heading);
    for (size_t i = 0; names[i]; i++) {
        if (counts[i] == 0) continue;
        printf("%s%zu %s", separator, counts[i], names[i]);
        separator = ", ";
    }
    putchar('.');
}

static void print_book(const gk_bench *bench, const medians *plain) {
    printf("\n### %s\n\n%u contracts on %u underlyings.", gk_sim_book_names[bench->book],
           plain->contracts, plain->underlyings);
    print_counts("By status", gk_status_names, plain->findings.by_status);
    print_counts("By source of vol", gk_vol_source_names, plain->findings.by_vol_source);
    putchar('\n');
}

static void print_times(const medians *plain) {
    gk_bench_table("sweep | ms | M contracts/s | repeats");
    for (int sweep = 0; sweep < GK_SWEEP_COUNT; sweep++)
        printf("| %s | %.2f | %.3g | %zu |\n", sweep_names[sweep], plain->ms[sweep][WALL],
               plain->contracts / plain->ms[sweep][WALL] / 1e3, plain->repeats[sweep]);
}

/* The ticks go up, and each row comes down as its key and the standard columns. */
static void compare_bus(const gk_bench *bench, const medians *plain) {
#ifdef GK_HAS_CUDA
    const size_t up_bytes[] = {plain->underlyings * sizeof(gk_underlying_update),
                               plain->contracts * sizeof(gk_quote_update)};
    size_t down_bytes =
        plain->contracts *
        (sizeof(gk_row_key) + (size_t)__builtin_popcount(GK_COLS_STANDARD) * sizeof(gk_cell));
    gk_bus *bus = gk_bus_open(up_bytes[GK_SWEEP_SPOTS] + up_bytes[GK_SWEEP_QUOTES], down_bytes);
    gk_bench_table("sweep | MB up | MB down | the bus alone, ms | of the bus");
    for (int sweep = 0; sweep < GK_SWEEP_COUNT; sweep++) {
        double ms = gk_bus_time_ms(bus, bench, up_bytes[sweep], down_bytes);
        printf("| %d | %.1f | %.1f | %.2f | %.0f%% |\n", sweep + 1, (double)up_bytes[sweep] / 1e6,
               (double)down_bytes / 1e6, ms, 100 * ms / plain->ms[sweep][WALL]);
        record(bench, sweep, "bus_ms", ms);
    }
    gk_bus_close(bus);
#else
    (void)bench, (void)plain;
#endif
}

/* Events cost time, so the sweeps that are timed from the host run without them. */
static void compare_streams(const gk_bench *bench, const medians *plain) {
    medians serial = measure_again(bench, plain, (gk_options){.one_stream = true});
    medians alone = measure_again(bench, plain, (gk_options){.one_stream = true, .trace = true});
    medians together = measure_again(bench, plain, (gk_options){.trace = true});

    gk_bench_table("sweep | one stream, ms | several, ms | gain | copy-in alone, ms | compute "
                   "alone, ms | copy-out alone, ms | several / longest stage");
    for (int sweep = 0; sweep < GK_SWEEP_COUNT; sweep++) {
        const double *stage_ms = alone.ms[sweep];
        double several_ms = plain->ms[sweep][WALL];
        double longest_ms = fmax(stage_ms[GK_STAGE_COPY_IN],
                                 fmax(stage_ms[GK_STAGE_COMPUTE], stage_ms[GK_STAGE_COPY_OUT]));
        gk_require(longest_ms > 0, "the engine gave no trace");
        printf("| %d | %.2f | %.2f | %.2f× | %.2f | %.2f | %.2f | %.2f× |\n", sweep + 1,
               serial.ms[sweep][WALL], several_ms, serial.ms[sweep][WALL] / several_ms,
               stage_ms[GK_STAGE_COPY_IN], stage_ms[GK_STAGE_COMPUTE], stage_ms[GK_STAGE_COPY_OUT],
               several_ms / longest_ms);
        record(bench, sweep, "longest_stage_ms", longest_ms);
        record(bench, sweep, "overlap_ms", together.ms[sweep][OVERLAP]);
        record(bench, sweep, "one_stream_overlap_ms", alone.ms[sweep][OVERLAP]);
    }

    gk_bench_table("sweep, by CUDA events on several streams | first to last, ms | copy-in, ms | "
                   "compute, ms | copy-out, ms | two stages at once, ms | the same on one stream");
    for (int sweep = 0; sweep < GK_SWEEP_COUNT; sweep++) {
        const double *ms = together.ms[sweep];
        printf("| %d | %.2f | %.2f | %.2f | %.2f | %.2f | %.2f |\n", sweep + 1, ms[SPAN],
               ms[GK_STAGE_COPY_IN], ms[GK_STAGE_COMPUTE], ms[GK_STAGE_COPY_OUT], ms[OVERLAP],
               alone.ms[sweep][OVERLAP]);
    }
}

/* False if its answers were wrong. */
static bool sweep_book(gk_bench bench, gk_sim_book book, bool with_stages) {
    bench.book = book;
    medians plain = measure(&bench, (gk_options){0});
    print_book(&bench, &plain);
    bool holds = gk_verdicts_report(&plain.findings.verdicts);
    print_times(&plain);
    for (int sweep = 0; sweep < GK_SWEEP_COUNT; sweep++) {
        record(&bench, sweep, "ms", plain.ms[sweep][WALL]);
        record(&bench, sweep, "contracts", plain.contracts);
    }
    if (bench.backend != GK_BACKEND_CUDA) return holds;
    if (bench.scale <= 1) compare_bus(&bench, &plain); /* more would pin gigabytes */
    if (with_stages && !bench.is_brief) compare_streams(&bench, &plain);
    return holds;
}

/* Without --book it sweeps the three markets, and times the stages of the European one alone.
 * --brief times no stages. */
int main(int argc, char **argv) {
    gk_bench bench = {.book = GK_SIM_BOOK_COUNT};
    gk_bench_start(&bench, GK_FLAG_BOOK | GK_FLAG_PART_ROWS | GK_FLAG_SCALE | GK_FLAG_BRIEF, argc,
                   argv);
    if (bench.is_small && !bench.part_rows) bench.part_rows = 500;
    gk_bench_title(&bench, "Sweeps of a book");
    printf("Medians, from ticks in the batch to all rows in host memory.\n");
    if (bench.book != GK_SIM_BOOK_COUNT) return sweep_book(bench, bench.book, true) ? 0 : 1;
    bool holds = true;
    for (gk_sim_book book = GK_SIM_MARKET; book < GK_SIM_BOOK_COUNT; book++)
        holds &= sweep_book(bench, book, book == GK_SIM_MARKET_EUROPEAN);
    return holds ? 0 : 1;
}
