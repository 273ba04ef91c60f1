/* bench_pricer: arrays of options from host memory to host memory, beside the bus and Python. */
#include <math.h>

#include "tests/bench/bus.h"
#include "tests/bench/columns.h"
#include "tests/bench/figure.h"
#include "tests/bench/python.h"

#define VOL 0.3

static const size_t sizes[] = {10,    30,    100,    300,    1000,    3000,
                               10000, 30000, 100000, 300000, 1000000, 4000000};

enum { SMALL_SIZES = 7, UP_BYTES = 3 * sizeof(double) + 1 };

typedef enum { PRICE, ALL_GREEKS, JOB_COUNT } job;
typedef enum { GPU, BUS, CPU, NUMPY, NUMBA, CUPY, RUNNER_COUNT } runner;

static const char *const job_names[] = {"price", "all Greeks"};
static const size_t job_outputs[] = {1, GK_GREEK_COUNT};
static const char *const runner_names[] = {"greekd GPU", "bus",  "greekd CPU", "NumPy",
                                           "Numba CUDA", "CuPy", NULL};

typedef struct {
    size_t size_count, most_rows;
    double ms[JOB_COUNT][RUNNER_COUNT][GK_COUNT(sizes)]; /* 0 where missing */
    gk_backend_info gpu, cpu;
} results;

static void time_ours(const gk_bench *bench, runner who, results *all) {
    gk_options options = {.backend = who == GPU ? GK_BACKEND_CUDA : GK_BACKEND_CPU};
    gk_columns columns;
    gk_columns_open(&columns, &options, all->most_rows, VOL);
    *(who == GPU ? &all->gpu : &all->cpu) = *gk_pricer_info(columns.pricer);
    for (int what = 0; what < JOB_COUNT; what++)
        for (size_t i = 0; i < all->size_count; i++)
            all->ms[what][who][i] =
                gk_columns_value_ms(&columns, bench, sizes[i], job_outputs[what]);
    gk_columns_close(&columns);
}

static void time_bus(const gk_bench *bench, results *all) {
#ifdef GK_HAS_CUDA
    gk_bus *bus =
        gk_bus_open(all->most_rows * UP_BYTES, all->most_rows * GK_GREEK_COUNT * sizeof(double));
    for (int what = 0; what < JOB_COUNT; what++)
        for (size_t i = 0; i < all->size_count; i++)
            all->ms[what][BUS][i] = gk_bus_time_ms(bus, bench, sizes[i] * UP_BYTES,
                                                   sizes[i] * job_outputs[what] * sizeof(double));
    gk_bus_close(bus);
#else
    (void)bench, (void)all;
#endif
}

static void take_peer(void *user, const char *peer, size_t rows, double ms) {
    results *all = user;
    int who = gk_text_find(gk_text_of(peer), runner_names);
    gk_require(who >= NUMPY, "unknown peer %s", peer);
    for (size_t i = 0; i < all->size_count; i++)
        if (sizes[i] == rows) all->ms[PRICE][who][i] = ms;
}

static void print_cell(double ms) {
    if (ms > 0) printf(" %.*f |", ms < 0.1 ? 4 : ms < 10 ? 3 : 1, ms);
    else printf(" missing |");
}

static bool is_shown(const gk_bench *bench, runner who) {
    return bench->backend == GK_BACKEND_CUDA || who == CPU || who == NUMPY;
}

static void print_times(const gk_bench *bench, const results *all) {
    gk_bench_table(
        bench->backend == GK_BACKEND_CUDA
            ? "options | GPU | bus | CPU | NumPy | Numba CUDA | CuPy | GPU, all Greeks | "
              "bus, all Greeks | CPU, all Greeks"
            : "options | CPU | NumPy | CPU, all Greeks");
    for (size_t i = 0; i < all->size_count; i++) {
        printf("| %zu |", sizes[i]);
        for (int who = 0; who < RUNNER_COUNT; who++)
            if (is_shown(bench, who)) print_cell(all->ms[PRICE][who][i]);
        for (int who = 0; who < NUMPY; who++)
            if (is_shown(bench, who)) print_cell(all->ms[ALL_GREEKS][who][i]);
        putchar('\n');
    }
}

/* The first size from which `ours` is always the faster. */
static void print_lead(const double *ours_ms, const double *theirs_ms, size_t count) {
    size_t first = count;
    while (first > 0 && ours_ms[first - 1] < theirs_ms[first - 1]) first--;
    if (first < count) printf(" %zu |\n", sizes[first]);
    else printf(" never |\n");
}

static void print_ratios(const gk_bench *bench, const results *all) {
    int ours = bench->backend == GK_BACKEND_CUDA ? GPU : CPU;
    size_t last = all->size_count - 1;
    char columns[128];
    snprintf(columns, sizeof columns, "%s against | speed at %zu options | faster from, options",
             runner_names[ours], all->most_rows);
    gk_bench_table(columns);
    for (int what = 0; what < JOB_COUNT; what++) {
        const double *ours_ms = all->ms[what][ours];
        for (int who = ours + 1; who < RUNNER_COUNT; who++) {
            double ratio = all->ms[what][who][last] / ours_ms[last];
            if (ratio == 0) continue;
            printf("| %s, %s |", runner_names[who], job_names[what]);
            if (who == BUS) {
                printf(" %.0f%% | |\n", 100 * ratio);
                continue;
            }
            printf(" %.1f× |", ratio);
            print_lead(ours_ms, all->ms[what][who], all->size_count);
        }
    }
}

static void write_csv(const char *path, const results *all) {
    FILE *file = fopen(path, "we");
    gk_require(file, "cannot write %s", path);
    fprintf(file, "job,runner,options,ms,device\n");
    for (int what = 0; what < JOB_COUNT; what++) {
        for (int who = 0; who < RUNNER_COUNT; who++) {
            const char *device = who == CPU || who == NUMPY ? all->cpu.device : all->gpu.device;
            for (size_t i = 0; i < all->size_count && all->ms[what][who][i] > 0; i++)
                fprintf(file, "%s,%s,%zu,%.6g,\"%s\"\n", job_names[what], runner_names[who],
                        sizes[i], all->ms[what][who][i], device);
        }
    }
    gk_require(fclose(file) == 0, "cannot write %s", path);
}

static void record_figures(const gk_bench *bench, const results *all) {
    for (int who = 0; who < RUNNER_COUNT; who++) {
        const double *ms = all->ms[PRICE][who];
        size_t last = all->size_count - 1;
        for (size_t i = 0; i <= last && ms[i] > 0; i++)
            gk_figure(bench, ms[i], "pricer.%s.%zu.ms", runner_names[who], sizes[i]);
        if (ms[last] > 0) gk_figure(bench, ms[last], "pricer.%s.largest_ms", runner_names[who]);
    }
}

int main(int argc, char **argv) {
    gk_bench bench = {0};
    gk_bench_start(&bench, GK_FLAG_CSV | GK_FLAG_PEERS, argc, argv);
    gk_bench_title(&bench, "Arrays of options, host to host");
    printf("Median milliseconds. Half are calls and half puts: spot, strike, years and right go "
           "in, and the price comes out. greekd works in double from its own memory, on all "
           "threads of a CPU; the Python peers in float from pageable memory. The bus is plain "
           "pinned copies of greekd's bytes, both ways at once.\n");
    results all = {.size_count = bench.is_small ? SMALL_SIZES : GK_COUNT(sizes)};
    all.most_rows = sizes[all.size_count - 1];
    if (bench.backend == GK_BACKEND_CUDA) {
        time_ours(&bench, GPU, &all);
        time_bus(&bench, &all);
    }
    time_ours(&bench, CPU, &all);
    bool peers_ran = gk_python_time_peers(&bench, VOL, sizes, all.size_count, take_peer, &all);
    print_times(&bench, &all);
    print_ratios(&bench, &all);
    record_figures(&bench, &all);
    if (bench.csv) write_csv(bench.csv, &all);
    gk_require(peers_ran, "peers.py failed");
    return 0;
}
