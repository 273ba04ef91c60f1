#include "tests/bench/bench.h"

#include <errno.h>
#include <stdlib.h>

#include "tests/bench/figure.h"
#include "tests/support/suite.h"

enum { MARKET_CONTRACTS = 1500000 };
enum { MIN_REPEATS = 7, MAX_REPEATS = 501, MAX_SLOW_REPEATS = 9 };

#define REPEAT_FOR_MS 100
#define REPEAT_SLOW_FOR_MS 1000

/* 0 leaves a book as it is. */
static const uint32_t small_contracts[GK_SIM_BOOK_COUNT] = {
    [GK_SIM_MARKET] = 3000, [GK_SIM_MARKET_DIVIDENDS] = 600, [GK_SIM_MARKET_EUROPEAN] = 6000};

static const struct {
    gk_flag flag;
    const char *name, *value;
} known_flags[] = {
    {GK_FLAG_BOOK, "--book", "NAME"},
    {GK_FLAG_PART_ROWS, "--part-rows", "N"},
    {GK_FLAG_SECONDS, "--seconds", "N"},
    {GK_FLAG_RATE, "--rate", "TICKS_A_SECOND"},
    {GK_FLAG_SET, "--set", "SECTION.KEY=VALUE"},
    {GK_FLAG_CSV, "--csv", "FILE"},
    {GK_FLAG_FOLDER, "--folder", "DIR"},
    {GK_FLAG_PEERS, "--peers", "PEERS.PY"},
    {GK_FLAG_POSITIONS, "--positions", "N"},
    {GK_FLAG_UNDERLYINGS, "--underlyings", "N"},
    {GK_FLAG_SCALE, "--scale", "TIMES"},
    {GK_FLAG_FIGURES, "--figures", "FILE"},
};

void gk_bench_fail(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    exit(1);
}

static _Noreturn void usage(unsigned flags) {
    fprintf(stderr, "usage: %s [auto|cuda|cpu] [--small]", program_invocation_short_name);
    for (size_t i = 0; i < GK_COUNT(known_flags); i++)
        if (flags & known_flags[i].flag)
            fprintf(stderr, " [%s %s]", known_flags[i].name, known_flags[i].value);
    fputs(flags & GK_FLAG_BRIEF ? " [--brief]\n" : "\n", stderr);
    exit(2);
}

static unsigned flag_named(const char *name) {
    for (size_t i = 0; i < GK_COUNT(known_flags); i++)
        if (strcmp(name, known_flags[i].name) == 0) return known_flags[i].flag;
    return 0;
}

static bool add_setting(gk_bench *bench, const char *setting) {
    size_t count = 0;
    while (bench->daemon_flags[count]) count++;
    if (count + 1 == GK_COUNT(bench->daemon_flags)) return false;
    bench->daemon_flags[count] = "--set";
    bench->daemon_flags[count + 1] = setting;
    return true;
}

static bool take_flag(gk_bench *bench, unsigned flag, const char *value) {
    char *end;
    double number = strtod(value, &end);
    bool is_positive = *end == '\0' && number > 0 && number <= INT32_MAX;
    int book = gk_text_find(gk_text_of(value), gk_sim_book_names);
    switch (flag) {
    case GK_FLAG_BOOK: bench->book = (gk_sim_book)book; return book >= 0;
    case GK_FLAG_PART_ROWS: bench->part_rows = is_positive ? (uint32_t)number : 0; break;
    case GK_FLAG_POSITIONS: bench->positions = is_positive ? (uint32_t)number : 0; break;
    case GK_FLAG_UNDERLYINGS: bench->underlyings = is_positive ? (uint32_t)number : 0; break;
    case GK_FLAG_SECONDS: bench->seconds = number; break;
    case GK_FLAG_RATE: bench->rate = number; break;
    case GK_FLAG_SCALE: bench->scale = number; break;
    case GK_FLAG_FIGURES: bench->figures = value; return true;
    case GK_FLAG_SET: return add_setting(bench, value);
    case GK_FLAG_CSV: bench->csv = value; return true;
    case GK_FLAG_FOLDER: bench->folder = value; return true;
    case GK_FLAG_PEERS: bench->peers = value; return true;
    default: return false;
    }
    return is_positive;
}

void gk_bench_start(gk_bench *bench, unsigned flags, int argc, char **argv) {
    flags |= GK_FLAG_FIGURES;
    bench->scale = 1;
    for (int i = 1; i < argc; i++) {
        int backend = gk_text_find(gk_text_of(argv[i]), gk_backend_names);
        if (backend >= 0) bench->backend = (gk_backend_kind)backend;
        else if (strcmp(argv[i], "--small") == 0) bench->is_small = true;
        else if (strcmp(argv[i], "--brief") == 0 && flags & GK_FLAG_BRIEF) bench->is_brief = true;
        else if (i + 1 < argc && take_flag(bench, flag_named(argv[i]) & flags, argv[i + 1])) i++;
        else usage(flags);
    }
    gk_fault why;
    if (bench->backend == GK_BACKEND_AUTO)
        bench->backend = gk_gpu_count(&why) > 0 ? GK_BACKEND_CUDA : GK_BACKEND_CPU;
    setvbuf(stdout, NULL, _IOLBF, 0);
    gk_suite_start(2, (char *[]){argv[0], (char *)gk_backend_names[bench->backend]});
}

void gk_bench_set(gk_bench *bench, const char *setting) {
    gk_require(add_setting(bench, setting), "there are too many settings");
}

static char state_setting[1024] = "state.dir=";

static void remove_state(void) {
    gk_suite_remove(strchr(state_setting, '=') + 1);
}

const char *gk_bench_keep_state(gk_bench *bench) {
    size_t used = strlen(state_setting);
    char *path = state_setting + used;
    snprintf(path, sizeof state_setting - used, "%s/greekd-state-XXXXXX",
             bench->folder ? bench->folder : "/tmp");
    gk_require(mkdtemp(path), "cannot make %s: %s", path, strerror(errno));
    atexit(remove_state);
    gk_bench_set(bench, state_setting);
    return path;
}

void *gk_bench_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    gk_require(memory, "out of memory");
    return memory;
}

/* 0 is the book's own size. */
static uint32_t contracts_of(const gk_bench *bench) {
    uint32_t contracts = bench->contracts;
    if (bench->is_small && !contracts) contracts = small_contracts[bench->book];
    if (bench->scale == 1) return contracts;
    gk_require(bench->book >= GK_SIM_MARKET, "only the markets take a scale");
    double scaled = bench->scale * (contracts ? contracts : MARKET_CONTRACTS);
    return (uint32_t)fmax(1, fmin(round(scaled), UINT32_MAX));
}

pthread_t gk_bench_thread(void *(*run)(void *context), void *context) {
    pthread_t thread;
    gk_require(pthread_create(&thread, NULL, run, context) == 0, "cannot start a thread");
    return thread;
}

gk_sim *gk_bench_sim(const gk_bench *bench, int64_t start_ns) {
    gk_sim_options options = {.book = bench->book,
                              .seed = 1,
                              .start_ns = start_ns,
                              .contracts = contracts_of(bench),
                              .underlyings = bench->underlyings,
                              .pricing.backend = bench->backend};
    gk_error error;
    gk_sim *sim = gk_sim_create(&options, &error);
    gk_require(sim, "%s", error.message);
    return sim;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double gk_quantile(double *values, size_t count, double share) {
    if (count == 0) return NAN;
    qsort(values, count, sizeof *values, by_value);
    return values[lround(share * (double)(count - 1))];
}

double gk_bench_median_ms(const gk_bench *bench, void (*work)(void *context), void *context) {
    double times_ms[MAX_REPEATS];
    size_t limit = bench->is_small ? 1 : MAX_REPEATS;
    size_t count = 0;
    int64_t first_ns = gk_steady_ns();
    while (count < limit && (count < MIN_REPEATS || gk_ms_since(first_ns) < REPEAT_FOR_MS)) {
        int64_t start_ns = gk_steady_ns();
        work(context);
        times_ms[count++] = gk_ms_since(start_ns);
    }
    return gk_quantile(times_ms, count, 0.5);
}

double gk_bench_median_of(const gk_bench *bench, double (*timed_ms)(void *context), void *context) {
    double times_ms[MAX_SLOW_REPEATS];
    size_t limit = bench->is_small ? 1 : MAX_SLOW_REPEATS;
    size_t count = 0;
    for (double spent_ms = 0; count < limit && spent_ms < REPEAT_SLOW_FOR_MS; count++) {
        times_ms[count] = timed_ms(context);
        spent_ms += times_ms[count];
    }
    return gk_quantile(times_ms, count, 0.5);
}

void gk_bench_title(const gk_bench *bench, const char *title) {
    gk_cpu_info cpu;
    gk_gpu_info gpu;
    gk_fault fault;
    char hardware[512] = "";
    gk_cpu_describe(&cpu);
    printf("\n## %s%s\n\n", title, bench->is_small ? " (small: a test, not a measure)" : "");
    if (bench->backend == GK_BACKEND_CUDA && gk_gpu_describe(0, &gpu, &fault))
        snprintf(hardware, sizeof hardware, "%s; ", gpu.name);
    size_t used = strlen(hardware);
    snprintf(hardware + used, sizeof hardware - used, "%s, %d cores, %s", cpu.name, cpu.cores,
             gk_vector_names[cpu.vector]);
    printf("Backend %s. %s.\n", gk_backend_names[bench->backend], hardware);
    gk_figure_text(bench, hardware, "hardware");
}

void gk_bench_table(const char *columns) {
    printf("\n| %s |\n|---|", columns);
    for (const char *at = columns; *at; at++)
        if (*at == '|') printf("---:|");
    putchar('\n');
}
