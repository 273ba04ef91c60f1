#include "tests/bench/quantlib_american.h"

#include <math.h>
#include <stdlib.h>

#include "clients/greekctl/random.h"
#include "tests/bench/american.h"
#include "tests/bench/figure.h"
#include "tests/bench/quantlib_peer.h"

enum { ROWS = 8192, CHECKED_ROWS = 512, SMALL_ROWS = 200, SMALL_CHECKED_ROWS = 20 };

#define MAX_QUANTLIB_ERROR 1e-3

typedef struct {
    gk_price_job job;
    gk_pricer *pricer;
    size_t checked_rows; /* the first ones */
    gk_case options[ROWS];
    double inputs[GK_IN_PREMIUM][ROWS], prices[ROWS], exact[ROWS];
    uint8_t right[ROWS], style[ROWS];
} trial;

typedef struct {
    double ms, error;
} figures;

static void set_row(trial *t, size_t row, const gk_case *option) {
    t->options[row] = *option;
    t->inputs[GK_IN_SPOT][row] = option->spot;
    t->inputs[GK_IN_STRIKE][row] = option->strike;
    t->inputs[GK_IN_YEARS][row] = option->years;
    t->inputs[GK_IN_RATE][row] = option->rate;
    t->inputs[GK_IN_YIELD][row] = option->yield;
    t->inputs[GK_IN_VOL][row] = option->vol;
    t->right[row] = (uint8_t)option->right;
    t->style[row] = GK_AMERICAN;
}

/* The European book has the same terms, and is quicker to make. */
static void draw_job(trial *t, const gk_bench *bench) {
    gk_bench source = *bench;
    source.book = GK_SIM_MARKET_EUROPEAN;
    gk_sim *sim = gk_bench_sim(&source, GK_BENCH_START_NS);
    const gk_sim_market *market = gk_sim_market_of(sim);
    uint64_t random = 1;
    t->job = gk_price_job_of(bench->is_small ? SMALL_ROWS : ROWS);
    for (size_t row = 0; row < t->job.rows; row++) {
        const gk_sim_contract *contract =
            &market->contracts[gk_random_below(&random, market->contract_count)];
        gk_case option =
            gk_case_of(&market->underlyings[contract->underlying], contract, GK_BENCH_START_NS);
        set_row(t, row, &option);
    }
    gk_sim_destroy(sim);
    for (int input = 0; input < GK_IN_PREMIUM; input++) t->job.inputs[input] = t->inputs[input];
    t->job.right = t->right;
    t->job.style = t->style;
    t->job.outputs[GK_OUT_PRICE] = t->prices;
}

static void find_exact_prices(trial *t) {
    gk_price_job job = t->job;
    job.rows = t->checked_rows;
    job.outputs[GK_OUT_PRICE] = t->exact;
    gk_quantlib_american(&job, GK_QUANTLIB_HIGH_PRECISION);
}

static void run_quantlib(void *context) {
    const trial *t = context;
    gk_quantlib_american(&t->job, GK_QUANTLIB_FAST);
}

static void run_ours(void *context) {
    const trial *t = context;
    gk_fault fault;
    gk_require(gk_pricer_run(t->pricer, &t->job, &fault), "%s", fault.message);
}

/* Errors are shares of the larger of spot and strike. Only greekd is held to its promise. */
static double checked_error(const trial *t, size_t row) {
    const gk_case *option = &t->options[row];
    double level = fmax(option->spot, option->strike);
    double error = fabs(t->prices[row] - t->exact[row]);
    double allowed = t->pricer ? gk_american_tolerance(option, GK_OUT_PRICE, t->exact[row])
                               : MAX_QUANTLIB_ERROR * level;
    if (!(error <= allowed))
        gk_case_fail(option, t->pricer ? "the price" : "QuantLib's fast price", t->prices[row],
                     t->exact[row]);
    return error / level;
}

static figures measure(trial *t, const gk_bench *bench, void (*run)(void *context)) {
    figures result = {0};
    for (size_t row = 0; row < t->job.rows; row++) t->prices[row] = NAN;
    run(t);
    for (size_t row = 0; row < t->job.rows; row++) {
        gk_require(t->prices[row] >= 0, "there is no price for %s",
                   gk_case_words(&t->options[row]).text);
        if (row < t->checked_rows) result.error = fmax(result.error, checked_error(t, row));
    }
    result.ms = gk_bench_median_ms(bench, run, t);
    return result;
}

static figures measure_ours(trial *t, const gk_bench *bench, gk_vector_path path) {
    gk_fault fault;
    t->pricer = gk_pricer_create(
        &(gk_options){.backend = GK_BACKEND_CPU, .threads = 1, .vector = path}, &fault);
    gk_require(t->pricer, "%s", fault.message);
    figures result = measure(t, bench, run_ours);
    gk_pricer_destroy(t->pricer);
    t->pricer = NULL;
    return result;
}

static void print_row(const char *who, const char *kind, size_t rows, figures own, figures peer) {
    printf("| %s %s | %.2f | %.1f× | %.1e |\n", who, kind, 1e3 * own.ms / (double)rows,
           peer.ms / own.ms, own.error);
}

static void record_figure(const gk_bench *bench, const char *who, size_t rows, figures own) {
    gk_figure(bench, 1e3 * own.ms / (double)rows, "one_core.%s.american_us", who);
}

void gk_quantlib_compare_american(const gk_bench *bench) {
    trial *t = gk_bench_alloc(1, sizeof *t);
    t->checked_rows = bench->is_small ? SMALL_CHECKED_ROWS : CHECKED_ROWS;
    draw_job(t, bench);
    find_exact_prices(t);
    printf("\nMedians over %zu American options drawn from the market book. QuantLib runs the fast "
           "scheme of QdFpAmericanEngine, with no instrument around it. Errors are against its "
           "high-precision scheme on %zu of them, as a share of the larger of spot and strike.\n",
           t->job.rows, t->checked_rows);

    gk_cpu_info cpu;
    gk_cpu_describe(&cpu);
    figures peer = measure(t, bench, run_quantlib);
    gk_bench_table("pricer | American price, µs | speed | worst error");
    print_row("QuantLib", gk_quantlib_version(), t->job.rows, peer, peer);
    for (gk_vector_path path = GK_VECTOR_PORTABLE; path <= cpu.vector; path++) {
        figures ours = measure_ours(t, bench, path);
        print_row("greekd", gk_vector_names[path], t->job.rows, ours, peer);
        if (path == cpu.vector) record_figure(bench, "greekd", t->job.rows, ours);
    }
    record_figure(bench, "quantlib", t->job.rows, peer);
    free(t);
}
