/* bench_quantlib: one core of the CPU backend against QuantLib, on the same options. */
#include <math.h>

#include "tests/bench/columns.h"
#include "tests/bench/figure.h"
#include "tests/bench/quantlib_american.h"
#include "tests/bench/quantlib_peer.h"

enum { ROWS = 100000, SMALL_ROWS = 2000, QUANTLIB_GREEKS = GK_OUT_RHO + 1 };

/* QuantLib stops within 1e-6 of the deviation, which is at least 0.005. */
#define MAX_QUANTLIB_VOL_ERROR 1e-3

typedef struct {
    double value_ms, invert_ms;
    double vol_error;
} figures;

static void value(void *job) {
    gk_quantlib_value(job);
}

static void invert(void *job) {
    gk_quantlib_invert(job);
}

static void check_values(const gk_price_job *job) {
    for (size_t row = 0; row < job->rows; row++) {
        double got[QUANTLIB_GREEKS];
        gk_case option = gk_case_at(row, NAN);
        for (int output = 0; output < QUANTLIB_GREEKS; output++)
            got[output] = job->outputs[output][row];
        gk_check_greeks(&option, got, QUANTLIB_GREEKS);
    }
}

static figures time_quantlib(const gk_bench *bench, size_t rows) {
    gk_columns columns;
    gk_columns_open(&columns, &(gk_options){.backend = GK_BACKEND_CPU, .threads = 1}, rows, NAN);
    gk_price_job job = gk_price_job_of(rows);
    job.right = columns.right;
    job.constants[GK_IN_RATE] = GK_SIM_RATE;
    for (int i = 0; i < GK_IN_COUNT; i++) job.inputs[i] = columns.inputs[i];
    for (int i = 0; i < GK_OUT_COUNT; i++) job.outputs[i] = columns.outputs[i];

    value(&job);
    check_values(&job);
    invert(&job);
    figures result = {.vol_error = gk_columns_vol_error(&columns, job.outputs[GK_OUT_IV], rows)};
    gk_require(result.vol_error <= MAX_QUANTLIB_VOL_ERROR, "an IV of QuantLib's is wrong by %g",
               result.vol_error);
    result.value_ms = gk_bench_median_ms(bench, value, &job);
    result.invert_ms = gk_bench_median_ms(bench, invert, &job);
    gk_columns_close(&columns);
    return result;
}

static figures time_ours(const gk_bench *bench, size_t rows, gk_vector_path path) {
    gk_options options = {.backend = GK_BACKEND_CPU, .threads = 1, .vector = path};
    gk_columns columns;
    gk_columns_open(&columns, &options, rows, NAN);
    figures result = {.value_ms = gk_columns_value_ms(&columns, bench, rows, GK_GREEK_COUNT)};
    result.invert_ms = gk_columns_invert_ms(&columns, bench, rows);
    result.vol_error = gk_columns_vol_error(&columns, columns.outputs[GK_OUT_IV], rows);
    gk_columns_close(&columns);
    return result;
}

static void print_row(const char *who, const char *kind, size_t rows, figures own, figures peer) {
    double to_ns = 1e6 / (double)rows;
    printf("| %s %s | %.1f | %.1f× | %.1f | %.1f× | %.0e |\n", who, kind, own.value_ms * to_ns,
           peer.value_ms / own.value_ms, own.invert_ms * to_ns, peer.invert_ms / own.invert_ms,
           own.vol_error);
}

static void record_figures(const gk_bench *bench, const char *who, size_t rows, figures own) {
    gk_figure(bench, 1e6 * own.value_ms / (double)rows, "one_core.%s.greeks_ns", who);
    gk_figure(bench, 1e6 * own.invert_ms / (double)rows, "one_core.%s.iv_ns", who);
}

int main(int argc, char **argv) {
    gk_bench bench = {.backend = GK_BACKEND_CPU};
    gk_bench_start(&bench, 0, argc, argv);
    gk_require(bench.backend == GK_BACKEND_CPU, "this benchmark is of the cpu backend alone");
    size_t rows = bench.is_small ? SMALL_ROWS : ROWS;
    gk_bench_title(&bench, "One core against QuantLib");
    printf("Medians over %zu European options. greekd gives the price and eight Greeks; QuantLib "
           "the price and five (BlackCalculator), and IVs at its default accuracy "
           "(blackFormulaImpliedStdDev).\n",
           rows);

    gk_cpu_info cpu;
    gk_cpu_describe(&cpu);
    figures peer = time_quantlib(&bench, rows);
    gk_bench_table("pricer | with Greeks, ns | speed | IV, ns | speed | worst relative IV error");
    print_row("QuantLib", gk_quantlib_version(), rows, peer, peer);
    for (gk_vector_path path = GK_VECTOR_PORTABLE; path <= cpu.vector; path++) {
        figures ours = time_ours(&bench, rows, path);
        print_row("greekd", gk_vector_names[path], rows, ours, peer);
        if (path == cpu.vector) record_figures(&bench, "greekd", rows, ours);
    }
    record_figures(&bench, "quantlib", rows, peer);
    gk_quantlib_compare_american(&bench);
    return 0;
}
