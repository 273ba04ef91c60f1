/* The pricing engine: one interface over a CUDA and a CPU backend.
 *
 *   gk_pricer  values arrays of options, and keeps nothing between calls.
 *   gk_engine  keeps a book of contracts, takes ticks, and returns the rows that they changed.
 *
 * Units and rules are those of docs/models.md. Nothing here prints or exits. */
#ifndef GK_GPU_ENGINE_H
#define GK_GPU_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why a call failed. */
typedef struct {
    char message[256];
} gk_fault;

/* ---- Vocabulary. Each list of names is in the order of its enum and ends with NULL. ---- */

typedef enum { GK_CALL, GK_PUT } gk_right;
typedef enum { GK_EUROPEAN, GK_AMERICAN } gk_style;
typedef enum { GK_BSM, GK_BLACK76, GK_BACHELIER } gk_model;
typedef enum { GK_VOL_NONE, GK_VOL_GIVEN, GK_VOL_QUOTE, GK_VOL_SMILE } gk_vol_source;

typedef enum {
    GK_STATUS_OK,
    GK_STATUS_NO_QUOTE,
    GK_STATUS_ONE_SIDED,
    GK_STATUS_CROSSED,
    GK_STATUS_BELOW_INTRINSIC,
    GK_STATUS_ABOVE_MAXIMUM,
    GK_STATUS_NO_UNDERLYING,
    GK_STATUS_EXPIRED,
    GK_STATUS_INVALID,
    GK_STATUS_REMOVED,
} gk_status;

extern const char *const gk_status_names[];
extern const char *const gk_vol_source_names[];

/* The price and the eight Greeks. */
#define GK_GREEKS(X) \
    X(PRICE, price)  \
    X(DELTA, delta)  \
    X(GAMMA, gamma)  \
    X(VEGA, vega)    \
    X(THETA, theta)  \
    X(RHO, rho)      \
    X(VANNA, vanna)  \
    X(VOLGA, volga)  \
    X(CHARM, charm)

/* Years, and a zero curve's rate or yield, or a dividend's cash. */
typedef struct {
    double x, y;
} gk_point;

typedef struct {
    uint32_t first, count;
} gk_range;

/* The most dividends of one row or underlying. */
#define GK_MAX_DIVIDENDS 1024

/* ---- Backends ---- */

typedef enum { GK_BACKEND_AUTO, GK_BACKEND_CUDA, GK_BACKEND_CPU } gk_backend_kind;
typedef enum {
    GK_VECTOR_AUTO,
    GK_VECTOR_PORTABLE,
    GK_VECTOR_AVX2,
    GK_VECTOR_AVX512
} gk_vector_path;

extern const char *const gk_backend_names[]; /* auto cuda cpu */
extern const char *const gk_vector_names[];  /* auto portable avx2 avx512 */

/* All zeros is the default. */
typedef struct {
    gk_backend_kind backend;
    int gpu;               /* CUDA: which device */
    int threads;           /* CPU: how many; 0 is one for each core that the process may use */
    gk_vector_path vector; /* CPU */
    uint32_t part_rows;    /* the most rows in one gk_result; 0 is GK_DEFAULT_PART_ROWS */
    bool one_stream;       /* CUDA, for benchmarks: copies and kernels take turns */
    bool trace;            /* CUDA, for benchmarks: time each stage with events */
} gk_options;

#define GK_DEFAULT_PART_ROWS 65536U

typedef struct {
    gk_backend_kind backend; /* never AUTO */
    char device[128];        /* "NVIDIA H200", "AMD EPYC, avx512, 16 threads" */
    char reason[256];        /* why this backend was taken */
} gk_backend_info;

typedef struct {
    char name[256];
    int major, minor; /* compute capability */
    int multiprocessors;
    int cores; /* single-precision; 0 for an architecture newer than this program */
    size_t memory_bytes;
} gk_gpu_info;

typedef struct {
    char name[64];
    int cores;             /* that this process may use */
    gk_vector_path vector; /* the widest that it supports */
} gk_cpu_info;

/* The number of GPUs. If that is 0, `why` says why. */
int gk_gpu_count(gk_fault *why);
bool gk_gpu_describe(int gpu, gk_gpu_info *info, gk_fault *fault);
void gk_cpu_describe(gk_cpu_info *info);

/* ---- The pricer ---- */

typedef enum {
    GK_IN_SPOT,
    GK_IN_STRIKE,
    GK_IN_YEARS,
    GK_IN_RATE,    /* default 0 */
    GK_IN_YIELD,   /* default 0 */
    GK_IN_VOL,     /* NaN: price at the vol that the premium implies */
    GK_IN_PREMIUM, /* NaN: nothing to invert, and `iv` repeats the vol */
    GK_IN_COUNT
} gk_price_input;

typedef enum {
#define X(NAME, name) GK_OUT_##NAME,
    GK_GREEKS(X)
#undef X
        GK_OUT_IV,
    GK_OUT_COUNT
} gk_price_output;

extern const char *const gk_price_input_names[];
extern const char *const gk_price_output_names[];

/* Arrays of `rows` values. Start from gk_price_job_of. */
typedef struct {
    size_t rows;
    const double *inputs[GK_IN_COUNT]; /* NULL: every row takes its entry of `constants` */
    double constants[GK_IN_COUNT];
    const uint8_t *right, *style, *model; /* NULL: call, European, BSM */
    double *outputs[GK_OUT_COUNT];        /* NULL: not wanted */
    uint8_t *status;                      /* of gk_status; NULL: not wanted */
    /* Row i has the cash dividends from dividend_starts[i] up to [i + 1]; NULL: none has any. Each
     * row's are finite and rise in years, and their cash is not negative. Only those after now and
     * up to expiry count, and only under BSM. */
    const uint32_t *dividend_starts;
    const gk_point *dividends;
} gk_price_job;

/* A job with no arrays yet, whose constants are the defaults. */
gk_price_job gk_price_job_of(size_t rows);

typedef struct gk_pricer gk_pricer;

/* NULL on failure. A pricer serves one thread at a time. */
gk_pricer *gk_pricer_create(const gk_options *options, gk_fault *fault);
void gk_pricer_destroy(gk_pricer *pricer);
const gk_backend_info *gk_pricer_info(const gk_pricer *pricer);

/* Fills in the job's outputs. A row that cannot be valued gets NaN and a status that says why;
 * American Bachelier rows are GK_STATUS_INVALID. It fails only if the device does. */
bool gk_pricer_run(gk_pricer *pricer, const gk_price_job *job, gk_fault *fault);

/* Memory that the backend copies at full speed (pinned, under CUDA). Any memory works in a job. */
void *gk_pricer_alloc(gk_pricer *pricer, size_t bytes);
void gk_pricer_free(gk_pricer *pricer, void *memory);

/* ---- The engine ----
 *
 * One thread, the writer, makes the calls under "Input" and gk_engine_submit. One thread, the
 * reader, calls gk_engine_next and gk_engine_release. They may be the same thread.
 *
 * Input takes effect in the order of the calls and gathers in the open batch. Once that batch has
 * been read, the latest rows depend on those calls alone, not on where batches were cut. */

/* name, key, whether it is a time (int64_t) rather than a double */
#define GK_STANDARD_COLUMNS(X) \
    X(TS, ts, true)            \
    X(SPOT, spot, false)       \
    X(PRICE, price, false)     \
    X(VOL, vol, false)         \
    X(IV, iv, false)           \
    X(IV_BID, iv_bid, false)   \
    X(IV_ASK, iv_ask, false)   \
    X(DELTA, delta, false)     \
    X(GAMMA, gamma, false)     \
    X(VEGA, vega, false)       \
    X(THETA, theta, false)     \
    X(RHO, rho, false)         \
    X(VANNA, vanna, false)     \
    X(VOLGA, volga, false)     \
    X(CHARM, charm, false)

#define GK_EXTRA_COLUMNS(X)          \
    X(STRIKE, strike, false)         \
    X(EXPIRY, expiry, true)          \
    X(MULTIPLIER, multiplier, false) \
    X(FORWARD, forward, false)       \
    X(RATE, rate, false)             \
    X(BID, bid, false)               \
    X(ASK, ask, false)               \
    X(QUOTE_TS, quote_ts, true)      \
    X(SPOT_TS, spot_ts, true)

#define GK_COLUMNS(X) GK_STANDARD_COLUMNS(X) GK_EXTRA_COLUMNS(X)

typedef enum {
#define X(NAME, ...) GK_COL_##NAME,
    GK_COLUMNS(X)
#undef X
        GK_COL_COUNT
} gk_col;

/* Sets of columns, a bit for each. */
#define GK_COLS_STANDARD ((1U << GK_COL_STRIKE) - 1)
#define GK_COLS_ALL ((1U << GK_COL_COUNT) - 1)

extern const char *const gk_col_names[];
extern const bool gk_col_is_time[];

typedef union {
    double real;
    int64_t time;
} gk_cell;

/* What identifies and qualifies a row. It is as wide as a cell, and travels as one more column. */
typedef struct {
    uint32_t contract;
    uint8_t status;     /* gk_status */
    uint8_t vol_source; /* gk_vol_source */
    uint8_t right;      /* gk_right */
    uint8_t unused;
} gk_row_key;

typedef struct {
    uint32_t underlying;
    uint8_t right, model; /* gk_right, gk_model */
    bool premium_in_underlying;
    double strike, multiplier;
    int64_t expiry;
    uint8_t style; /* gk_style; European under Bachelier */
} gk_terms;

/* From its ex-date on, spot is lower by `cash`, which is not negative. */
typedef struct {
    int64_t ts;
    double cash;
} gk_dividend;

/* The engine keeps dividends as a third curve, which gk_engine_dividends alone sets. */
typedef enum { GK_CARRY_RATE, GK_CARRY_YIELD, GK_CARRY_DIVIDENDS, GK_CARRY_COUNT } gk_carry;

/* No underlying or contract. */
#define GK_NONE UINT32_MAX

/* The most batches that are submitted and not yet released. */
#define GK_BATCHES_IN_FLIGHT 2

typedef struct gk_engine gk_engine;

/* Changed rows will have `columns`. NULL on failure. */
gk_engine *gk_engine_create(const gk_options *options, uint32_t columns, gk_fault *fault);
void gk_engine_destroy(gk_engine *engine);
const gk_backend_info *gk_engine_info(const gk_engine *engine);

/* Input. Indices come from the two `add` calls, and count from 0. Numbers are finite unless stated.
 * If memory runs out, the engine is spent: the `add` calls return GK_NONE, and the next
 * gk_engine_submit fails. */

uint32_t gk_engine_add_underlying(gk_engine *engine);

/* Forgets an underlying's price and carry. It has no contracts left. */
void gk_engine_reset_underlying(gk_engine *engine, uint32_t underlying);

/* The underlying's price from now on. */
void gk_engine_spot(gk_engine *engine, uint32_t underlying, double price, int64_t ts);

/* A zero curve of `count` points (at least one) in order of years. With GK_NONE, it is the default
 * for underlyings that have none of their own. */
void gk_engine_carry(gk_engine *engine, uint32_t underlying, gk_carry which, const gk_point *points,
                     size_t count);

/* In place of a yield curve, each expiry takes its forward from put-call parity. */
void gk_engine_imply_yield(gk_engine *engine, uint32_t underlying);

/* Replaces an underlying's cash dividends by `count` of them, which may be 0, that rise in time.
 * With GK_NONE, they are the default for underlyings that have been given none. */
void gk_engine_dividends(gk_engine *engine, uint32_t underlying, const gk_dividend *dividends,
                         size_t count);

/* The index of a removed contract is given out again once its last row has been released. */
uint32_t gk_engine_add_contract(gk_engine *engine, const gk_terms *terms);

/* New terms on the same underlying. The contract keeps its quote and its given vol. */
void gk_engine_redefine(gk_engine *engine, uint32_t contract, const gk_terms *terms);

/* The contract yields one more row, with GK_STATUS_REMOVED. */
void gk_engine_remove(gk_engine *engine, uint32_t contract);

/* One of an underlying's contracts, or GK_NONE. */
uint32_t gk_engine_any_contract(const gk_engine *engine, uint32_t underlying);

/* An absent side is NaN. True if this quote replaced one that was still in the open batch. */
bool gk_engine_quote(gk_engine *engine, uint32_t contract, double bid, double ask, int64_t ts);

/* A hint that quotes for these are about to come. A number that is no contract is passed over. */
void gk_engine_prefetch(const gk_engine *engine, const uint32_t *contracts, size_t count);

/* A positive vol to use in place of the market's, or NaN to withdraw it. */
void gk_engine_vol(gk_engine *engine, uint32_t contract, double vol, int64_t ts);

/* Values every row at `ts` at the earliest. */
void gk_engine_clock(gk_engine *engine, int64_t ts);

/* Asks for all rows of an underlying, with all columns, as they stand at the end of the open batch.
 * They follow the batch's changed rows, in the order of these calls. Returns its count of rows. */
uint32_t gk_engine_read_out(gk_engine *engine, uint32_t underlying);

/* Lets the open batch value only about `rows` rows of the underlyings whose price or time has
 * moved. Later batches take the rest, the oldest first, but underlyings that tick meanwhile pass
 * them. A batch with no ration takes them all, as does one with a read-out. */
void gk_engine_ration(gk_engine *engine, uint32_t rows, int64_t stamp);

/* Whether the last batch left rows for later. If so, `stamp` gets that of the batch that left the
 * oldest, unless it is NULL. */
bool gk_engine_has_backlog(const gk_engine *engine, int64_t *stamp);

/* Whether fewer than GK_BATCHES_IN_FLIGHT batches are in flight. */
bool gk_engine_can_submit(const gk_engine *engine);

/* Closes the open batch, which may be empty, and returns at once. Needs gk_engine_can_submit.
 * After a failure the engine can only be destroyed. */
bool gk_engine_submit(gk_engine *engine, gk_fault *fault);

typedef struct gk_bar_result gk_bar_result; /* in indicators.h */

/* What gpu/risk.h asks for. Each is an array of the type of that name. */
typedef enum {
    GK_REPORT_NONE,
    GK_REPORT_TOTALS,
    GK_REPORT_STANDING,
    GK_REPORT_LEG,
    GK_REPORT_EXPIRY,
    GK_REPORT_BAND,
    GK_REPORT_COUNT
} gk_report;

/* A part of a batch's rows. Within it, an underlying's rows are adjacent: those removed, and then
 * the rest by expiry and strike. They may go on in the next part. */
typedef struct {
    uint64_t batch;   /* counts submissions from 0 */
    bool is_read_out; /* rather than changed rows */
    bool is_last;     /* every batch ends with such a part, if need be an empty one */
    uint32_t rows;
    const gk_row_key *keys;
    const gk_cell *columns[GK_COL_COUNT]; /* NULL where not asked for */
    const gk_bar_result *bars; /* NULL, unless this is a part of bars, whose `rows` is 0 */
    gk_report report;          /* a part of a report has a `rows` of 0 too */
    const void *items;
    size_t item_bytes; /* of all of them */
} gk_result;

typedef enum { GK_NEXT_IDLE, GK_NEXT_READY, GK_NEXT_FAILED } gk_next;

/* Waits for the next part of the submitted batches, while the later parts go on computing and
 * copying. IDLE: there is none. After FAILED the engine can only be destroyed. */
gk_next gk_engine_next(gk_engine *engine, gk_result *result, gk_fault *fault);

/* Gives back the part that gk_engine_next lent. Call it before asking for another. */
void gk_engine_release(gk_engine *engine);

/* From any thread: whether no batch is in flight; and a number that changes as batches advance. */
bool gk_engine_is_idle(const gk_engine *engine);
uint64_t gk_engine_progress(const gk_engine *engine);

/* How often backend memory has been allocated. Prices, quotes and clocks never raise it. */
uint64_t gk_engine_allocations(const gk_engine *engine);

/* From any thread: the memory of the engine's GPU, and how much of it all processes use. False on
 * the CPU, or if the GPU does not answer. */
bool gk_engine_gpu_memory(const gk_engine *engine, size_t *used_bytes, size_t *total_bytes);

typedef enum { GK_STAGE_COPY_IN, GK_STAGE_COMPUTE, GK_STAGE_COPY_OUT, GK_STAGE_COUNT } gk_stage;

/* A stretch of work on one stream, in milliseconds from the first. */
typedef struct {
    gk_stage stage;
    double start_ms, end_ms;
} gk_stretch;

/* With gk_options.trace and an idle engine: gives up to `capacity` of the stretches since the last
 * call, and returns how many. The CPU backend has none. */
size_t gk_engine_trace(gk_engine *engine, gk_stretch *stretches, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
