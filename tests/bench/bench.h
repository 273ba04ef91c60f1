/* What every benchmark shares: its command line, timing, and the form of its report. A benchmark
 * that finds a wrong answer, or cannot go on, says why and exits with 1. */
#ifndef GK_BENCH_BENCH_H
#define GK_BENCH_BENCH_H

#include <pthread.h>
#include <stdio.h>

#include "clients/greekctl/sim.h"
#include "gpu/engine.h"
#include "proto/clock.h"

enum { GK_BENCH_MAX_SETTINGS = 16 };

/* When a book opens, if it need not be now. */
#define GK_BENCH_START_NS (20458 * GK_DAY + 15 * 3600 * GK_SECOND)

/* The flags that a benchmark may take. */
typedef enum {
    GK_FLAG_BOOK = 1 << 0,
    GK_FLAG_PART_ROWS = 1 << 1,
    GK_FLAG_SECONDS = 1 << 2,
    GK_FLAG_RATE = 1 << 3,
    GK_FLAG_SET = 1 << 4,
    GK_FLAG_CSV = 1 << 5,
    GK_FLAG_PEERS = 1 << 6,
    GK_FLAG_FOLDER = 1 << 7,
    GK_FLAG_POSITIONS = 1 << 8,
    GK_FLAG_UNDERLYINGS = 1 << 9,
    GK_FLAG_SCALE = 1 << 10,
    GK_FLAG_BRIEF = 1 << 11,
    GK_FLAG_FIGURES = 1 << 12, /* which all take */
} gk_flag;

typedef struct {
    gk_backend_kind backend; /* never AUTO */
    bool is_small;           /* a quick test of the answers, whose times mean little */
    bool is_brief;           /* only what the summary needs */
    gk_sim_book book;
    double scale;                    /* of a market, as a multiple of its usual size */
    uint32_t contracts, underlyings; /* scale the book, as in gk_sim_options */
    uint32_t positions;
    uint32_t part_rows;
    double seconds;
    double rate; /* ticks a second; 0 is as fast as they are taken */
    const char *csv, *peers, *figures;
    const char *folder; /* where gk_bench_keep_state makes its directory; NULL is /tmp */
    const char *daemon_flags[2 * GK_BENCH_MAX_SETTINGS + 1]; /* ends with NULL */
} gk_bench;

/* Call first in main, with the defaults in `bench` and the gk_flag bits that apply. Asked for cuda
 * where there is no GPU, it exits with GK_EXIT_SKIPPED. */
void gk_bench_start(gk_bench *bench, unsigned flags, int argc, char **argv);

/* Adds a setting to `daemon_flags`. It is borrowed. */
void gk_bench_set(gk_bench *bench, const char *setting);

/* Adds state.dir, as a new directory that is removed at exit, and returns that. Call it once. */
const char *gk_bench_keep_state(gk_bench *bench);

_Noreturn void gk_bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define gk_require(condition, ...) ((condition) ? (void)0 : gk_bench_fail(__VA_ARGS__))

/* Zeroed. */
void *gk_bench_alloc(size_t count, size_t size);

pthread_t gk_bench_thread(void *(*run)(void *context), void *context);

/* The seeded book that `bench` names, priced on its backend and scaled down if it is small. */
gk_sim *gk_bench_sim(const gk_bench *bench, int64_t start_ns);

static inline double gk_ms_since(int64_t start_ns) {
    return (double)(gk_steady_ns() - start_ns) / 1e6;
}

/* Sorts `values`, and gives the one that `share` of them lie below. NaN if there are none. */
double gk_quantile(double *values, size_t count, double share);

/* The median time of `work`, which has been run once already. */
double gk_bench_median_ms(const gk_bench *bench, void (*work)(void *context), void *context);

/* The same for slow work that times itself, and returns the milliseconds. It may run only once. */
double gk_bench_median_of(const gk_bench *bench, double (*timed_ms)(void *context), void *context);

/* Prints a heading and the hardware, which is also a figure. */
void gk_bench_title(const gk_bench *bench, const char *title);

/* Starts a Markdown table. `columns` is their names with " | " between them. */
void gk_bench_table(const char *columns);

#endif
