/* bench_history: indicators over one long series, host to host, beside TA-Lib and the bus. */
#include <stdlib.h>
#include <unistd.h>

#include "clients/greekctl/random.h"
#include "tests/bench/bus.h"
#include "tests/bench/figure.h"
#include "tests/indicators/talib.h"

enum { ROWS = 10000000, SMALL_ROWS = 30000, MAX_COLUMNS = 100, MAX_WORD_COLUMNS = 3 };

/* The bus is timed on this fraction of the bytes, which spares pinning them all twice. */
enum { BUS_PARTS = 10 };

/* Without TA-Lib, one row in this many goes before a direct sum. */
enum { DIRECT_STRIDE = 997 };

enum { CLOSE, HIGH, LOW, VOLUME, INPUT_COUNT };

#define TOLERANCE 1e-9

typedef struct {
    const char *name, *key, *words;
    int inputs; /* how many of them it reads */
} workload;

static const workload workloads[] = {
    {"100 SMA windows", "sma", "sma:2..200/2", 1},
    {"mixed", "mixed",
     "sma:20 ema:20 ema:200 rsi:14 macd:12:26:9 atr:14 adx:14 obv max:50 willr:14 roc:10",
     INPUT_COUNT},
};

typedef struct {
    gk_bench bench;
    bool has_talib;
    uint32_t rows;
    gk_indicator_set *owners_set;
    gk_history *owner; /* of the memory that every path reads and ours write */
    double *inputs[INPUT_COUNT], *outputs[MAX_COLUMNS];
    double *expected[MAX_WORD_COLUMNS];

    gk_indicator_set *set;
    gk_history *history;
    gk_bar_columns bars;
    size_t drifted; /* values at which TA-Lib is off, and a direct sum decided */
} trial;

static gk_indicator_set *parse(const char *words) {
    gk_fault fault;
    gk_indicator_set *set = gk_indicator_set_parse(words, NULL, &fault);
    gk_require(set, "%s", fault.message);
    return set;
}

static gk_history *create(gk_backend_kind backend, const gk_indicator_set *set) {
    gk_fault fault;
    gk_history *history = gk_history_create(&(gk_options){backend}, set, &fault);
    gk_require(history, "%s", fault.message);
    return history;
}

static double *new_column(const trial *t) {
    double *column = gk_history_alloc(t->owner, t->rows * sizeof *column);
    gk_require(column, "out of memory");
    return column;
}

/* Touches every page, with a value that is no answer. */
static void spoil(const trial *t, double *column) {
    memset(column, 0x7f, t->rows * sizeof *column);
}

/* Fewer, if the outputs would fill over half of the host's memory. */
static uint32_t rows_that_fit(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (uint32_t)fmin(ROWS, bytes / 2 / (MAX_COLUMNS * sizeof(double)));
}

/* A random walk that is drawn gently back to 100. */
static void make_bars(trial *t) {
    uint64_t random = 1;
    double close = 100;
    for (size_t row = 0; row < t->rows; row++) {
        close += 1e-5 * (100 - close) + close * gk_random_between(&random, -1e-3, 1e-3);
        t->inputs[CLOSE][row] = close;
        t->inputs[HIGH][row] = close + gk_random_between(&random, 0, 0.1);
        t->inputs[LOW][row] = close - gk_random_between(&random, 0, 0.1);
        t->inputs[VOLUME][row] = 1 + gk_random_below(&random, 500);
    }
}

static void open_trial(trial *t) {
    t->rows = t->bench.is_small ? SMALL_ROWS : rows_that_fit();
    t->owners_set = parse("");
    t->owner = create(t->bench.backend, t->owners_set);
    for (int i = 0; i < INPUT_COUNT; i++) t->inputs[i] = new_column(t);
    for (int i = 0; i < MAX_COLUMNS; i++) t->outputs[i] = new_column(t);
    for (int i = 0; i < MAX_WORD_COLUMNS; i++) spoil(t, t->expected[i] = new_column(t));
    make_bars(t);
}

static void close_trial(trial *t) {
    for (int i = 0; i < INPUT_COUNT; i++) gk_history_free(t->owner, t->inputs[i]);
    for (int i = 0; i < MAX_COLUMNS; i++) gk_history_free(t->owner, t->outputs[i]);
    for (int i = 0; i < MAX_WORD_COLUMNS; i++) gk_history_free(t->owner, t->expected[i]);
    gk_history_destroy(t->owner);
    gk_indicator_set_free(t->owners_set);
}

static inline bool agrees(double got, double expected) {
    double scale = fabs(expected) > 1 ? fabs(expected) : 1;
    return fabs(got - expected) <= TOLERANCE * scale || (isnan(got) && isnan(expected));
}

/* 0 if the column is not an SMA. */
static size_t sma_window(const trial *t, size_t column) {
    const char *name = gk_indicator_set_name(t->set, column);
    return strncmp(name, "sma_", 4) == 0 ? strtoul(name + 4, NULL, 10) : 0;
}

static double direct_mean(const double *prices, size_t row, size_t window) {
    if (row + 1 < window) return NAN;
    double sum = 0;
    for (size_t i = 0; i < window; i++) sum += prices[row - i];
    return sum / (double)window;
}

static void check_cell(const trial *t, size_t column, size_t row, double expected) {
    gk_require(agrees(t->outputs[column][row], expected), "%s at row %zu on %s is %.17g, not %.17g",
               gk_indicator_set_name(t->set, column), row, gk_history_info(t->history)->device,
               t->outputs[column][row], expected);
}

static void check_column(trial *t, size_t column, const double *expected) {
    const double *got = t->outputs[column];
    size_t window = sma_window(t, column);
    for (size_t row = 0; row < t->rows; row++) {
        if (agrees(got[row], expected[row])) continue;
        check_cell(t, column, row,
                   window ? direct_mean(t->bars.close, row, window) : expected[row]);
        t->drifted++;
    }
}

/* The word of the indicator whose first column is `name`: macd_12_26_9 gives macd:12:26:9. */
static size_t word_of(const char *name, char *word, size_t capacity) {
    snprintf(word, capacity, "%s", name);
    for (char *at = word; (at = strchr(at, '_'));) *at = ':';
    gk_indicator_set *alone = parse(word);
    size_t columns = gk_indicator_set_columns(alone);
    gk_indicator_set_free(alone);
    return columns;
}

/* Returns the time that TA-Lib itself took. */
static double check_against_talib(trial *t) {
    double ms = 0;
    for (size_t column = 0; column < gk_indicator_set_columns(t->set);) {
        char word[64];
        size_t columns = word_of(gk_indicator_set_name(t->set, column), word, sizeof word);
        int64_t start_ns = gk_steady_ns();
        gk_require(columns <= MAX_WORD_COLUMNS &&
                       gk_talib_run(word, &t->bars, t->rows, t->expected),
                   "TA-Lib refused %s", word);
        ms += gk_ms_since(start_ns);
        for (size_t i = 0; i < columns; i++) check_column(t, column++, t->expected[i]);
    }
    return ms;
}

static void check_against_direct_sums(const trial *t) {
    for (size_t column = 0; column < gk_indicator_set_columns(t->set); column++) {
        size_t window = sma_window(t, column);
        for (size_t row = column; window && row < t->rows; row += DIRECT_STRIDE)
            check_cell(t, column, row, direct_mean(t->bars.close, row, window));
    }
}

static void run(void *context) {
    trial *t = context;
    gk_fault fault;
    gk_bar_run whole = {.count = t->rows, .size_ns = 60 * GK_SECOND};
    gk_require(gk_history_run(t->history, &whole, 1, &t->bars, t->outputs, &fault), "%s",
               fault.message);
}

/* Lowers `talib_ms` to the best time seen. */
static double measure(trial *t, gk_backend_kind backend, double *talib_ms) {
    t->history = create(backend, t->set);
    for (size_t i = 0; i < gk_indicator_set_columns(t->set); i++) spoil(t, t->outputs[i]);
    run(t);
    if (t->has_talib) *talib_ms = fmin(*talib_ms, check_against_talib(t));
    else check_against_direct_sums(t);
    double ms = gk_bench_median_ms(&t->bench, run, t);
    gk_history_destroy(t->history);
    return ms;
}

static double measure_bus(const trial *t, size_t up_bytes, size_t down_bytes) {
#ifdef GK_HAS_CUDA
    gk_bus *bus = gk_bus_open(up_bytes / BUS_PARTS, down_bytes / BUS_PARTS);
    double ms = gk_bus_time_ms(bus, &t->bench, up_bytes / BUS_PARTS, down_bytes / BUS_PARTS);
    gk_bus_close(bus);
    return BUS_PARTS * ms;
#else
    (void)t, (void)up_bytes, (void)down_bytes;
    return NAN;
#endif
}

typedef struct {
    const char *name;
    double values, talib_ms, bus_ms;
} scales;

static void print_row(const scales *s, const char *path, double ms, bool crosses_bus) {
    printf("| %s | %s | %.1f | %.2f | ", s->name, path, ms, s->values / ms / 1e6);
    if (isnan(s->talib_ms)) printf("missing | ");
    else printf("%.1f× | ", s->talib_ms / ms);
    if (crosses_bus) printf("%.0f%% ", 100 * s->bus_ms / ms);
    printf("|\n");
}

static void compare(trial *t, const workload *work) {
    t->set = parse(work->words);
    t->bars = (gk_bar_columns){.close = t->inputs[CLOSE]};
    if (work->inputs == INPUT_COUNT) {
        t->bars.high = t->inputs[HIGH];
        t->bars.low = t->inputs[LOW];
        t->bars.volume = t->inputs[VOLUME];
    }
    size_t columns = gk_indicator_set_columns(t->set);
    size_t column_bytes = t->rows * sizeof(double);
    gk_require(columns <= MAX_COLUMNS, "%s has too many columns", work->name);
    scales s = {work->name, (double)columns * t->rows, NAN, NAN};
    bool has_gpu = t->bench.backend == GK_BACKEND_CUDA;
    bool has_cpu = !has_gpu || !t->bench.is_brief;
    double cpu_ms = has_cpu ? measure(t, GK_BACKEND_CPU, &s.talib_ms) : NAN;
    double gpu_ms = NAN;
    if (has_gpu) {
        gpu_ms = measure(t, GK_BACKEND_CUDA, &s.talib_ms);
        s.bus_ms = measure_bus(t, (size_t)work->inputs * column_bytes, columns * column_bytes);
        print_row(&s, "the bus alone", s.bus_ms, true);
        print_row(&s, "greekd, GPU", gpu_ms, true);
    }
    if (has_cpu) print_row(&s, "greekd, CPU, every core", cpu_ms, false);
    if (t->has_talib) print_row(&s, "TA-Lib, one core", s.talib_ms, false);
    gk_figure(&t->bench, has_gpu ? gpu_ms : cpu_ms, "history.%s.ms", work->key);
    gk_figure(&t->bench, s.talib_ms, "history.%s.talib_ms", work->key);
    gk_figure(&t->bench, s.bus_ms, "history.%s.bus_ms", work->key);
    gk_indicator_set_free(t->set);
}

static void print_method(const trial *t, const gk_fault *why) {
    printf("One series of %u bars. The windows are `%s`, and the mixed set is `%s`.\n", t->rows,
           workloads[0].words, workloads[1].words);
    if (t->has_talib)
        printf("TA-Lib %s is called from C, and writes each indicator over the last, in memory "
               "that is already touched. Its time is the best of one pass for each backend.\n",
               gk_talib_version());
    else printf("%s.\n", why->message);
    if (t->bench.backend == GK_BACKEND_CUDA)
        printf("The bus's time is %d times that of copying 1/%d of the bytes.\n", BUS_PARTS,
               BUS_PARTS);
}

/* --brief times only the windows, and only on the backend that is asked for. */
int main(int argc, char **argv) {
    trial t = {0};
    gk_fault why;
    gk_bench_start(&t.bench, GK_FLAG_BRIEF, argc, argv);
    gk_bench_title(&t.bench, "Indicators over history");
    t.has_talib = gk_talib_open(&why);
    open_trial(&t);
    print_method(&t, &why);
    gk_bench_table("set | path | ms | G values/s | over TA-Lib | of the bus");
    gk_figure(&t.bench, t.rows, "history.rows");
    for (size_t i = 0; i < (t.bench.is_brief ? 1 : GK_COUNT(workloads)); i++)
        compare(&t, &workloads[i]);
    if (t.has_talib)
        printf("\nEvery value is within %g of TA-Lib's (relative, above 1), but for %zu where "
               "TA-Lib has drifted and a direct sum agrees with ours.\n",
               TOLERANCE, t.drifted);
    else printf("\nTA-Lib is missing: only a sample of the SMAs was checked, by direct sums.\n");
    close_trial(&t);
    return 0;
}
