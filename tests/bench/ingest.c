/* bench_ingest: how many quotes a second a real greekd takes, and what its subscriber then sees. */
#include <inttypes.h>
#include <math.h>

#include "proto/topic.h"
#include "tests/bench/figure.h"
#include "tests/bench/relay.h"
#include "tests/bench/rig.h"
#include "tests/bench/tape.h"
#include "tests/bench/watcher.h"

/* Of each underlying that is checked, this many American rows or so go before the oracle. */
enum { CHECKED_UNDERLYINGS = 8, JUDGED_ROWS = 6, SMALL_JUDGED_ROWS = 1 };

#define CEILING_SECONDS 1.5
#define CHECK_SECONDS 0.2

typedef struct {
    const char *name, *key;
    size_t rows;
    int queue_messages; /* in the sender: enough to keep the wire full */
    double share_of_seconds;
} form;

static const form forms[] = {
    {"tables of 8,192", "tables", 8192, 8, 1},
    {"one record a message", "records", 1, 10000, 1.0 / 6},
};

typedef struct {
    gk_bench bench;
    gk_rig rig;
    gk_tape tape;
    gk_tape_cursor sent; /* to greekd */
    gk_verdicts verdicts;
} trial;

typedef struct {
    double seconds, quotes, conflated, batches, ceiling;
    double early_mib, late_mib, peak_mib;
    gk_watch watch;
} figures;

static double counter(trial *t, const char *name) {
    return gk_rig_stat(&t->rig, "counters", name);
}

static double at_most(const trial *t, double seconds) {
    return fmin(seconds, t->bench.seconds);
}

static double measure_ceiling(trial *t, const form *how) {
    gk_relay relay;
    gk_tape_cursor cursor = {0};
    gk_relay_open(&relay, GK_TOPIC_GREEKS, 0, how->queue_messages);
    int64_t start_ns = gk_steady_ns();
    gk_tape_play(&t->tape, &cursor, &relay.wire, at_most(t, CEILING_SECONDS), 0);
    gk_require(gk_relay_count(&relay) == cursor.messages, "the relay lost messages");
    double seconds = gk_ms_since(start_ns) / 1e3;
    gk_relay_close(&relay);
    return (double)cursor.quotes / seconds;
}

static void check_row(trial *t, const gk_market_row *row, bool is_judged) {
    const gk_sim_contract *contract = row->contract;
    double ask = gk_tape_ask(&t->tape, &t->sent, (uint32_t)(contract - t->rig.market->contracts));
    gk_require(row->cells[GK_COL_ASK].real == ask && row->cells[GK_COL_IV_ASK].real > 0,
               "%s is not valued at its last quote", contract->symbol);
    gk_audit_bounds(row);
    if (!is_judged && contract->style == GK_WIRE_AMERICAN) return;
    gk_audit_greeks(row, &t->verdicts);
    gk_audit_ivs(row, contract->bid, ask, row->cells[GK_COL_QUOTE_TS].time, &t->verdicts);
}

static void check_underlying(trial *t, uint32_t index) {
    const gk_sim_underlying *underlying = &t->rig.market->underlyings[index];
    gk_table table = gk_rig_snapshot(&t->rig, GK_TOPIC_GREEKS, underlying->symbol);
    gk_require(table.rows == underlying->count, "%s lacks rows", underlying->symbol);
    size_t stride = underlying->count / (t->bench.is_small ? SMALL_JUDGED_ROWS : JUDGED_ROWS) | 1;
    for (size_t i = 0; i < table.rows; i++) {
        gk_market_row row = gk_published_row(t->rig.market, index, &table, i);
        check_row(t, &row, i % stride == stride / 2);
    }
}

/* A spread of underlyings must be valued at the last quotes sent. */
static void check_book(trial *t) {
    uint32_t count = t->rig.market->underlying_count;
    uint32_t stride = count / CHECKED_UNDERLYINGS + 1;
    for (uint32_t i = (count - 1) % stride; i < count; i += stride) check_underlying(t, i);
}

/* The clock stops when the last quote has been published. Memory is read while the load is on. */
static figures feed(trial *t, const form *how, double seconds) {
    gk_wire wire;
    gk_wire_open(&wire, t->rig.daemon.ingest, t->rig.daemon.publish, how->queue_messages);
    gk_watcher *watcher = gk_watcher_start(&wire);
    double records = counter(t, "records");
    figures result = {.conflated = -counter(t, "conflated"), .batches = -counter(t, "batches")};
    uint64_t first = t->sent.quotes;

    int64_t start_ns = gk_steady_ns();
    gk_tape_play(&t->tape, &t->sent, &wire, seconds / 3, t->bench.rate);
    result.early_mib = gk_rig_memory_mib(&t->rig, "VmRSS:");
    gk_tape_play(&t->tape, &t->sent, &wire, 2 * seconds / 3, t->bench.rate);
    result.late_mib = gk_rig_memory_mib(&t->rig, "VmRSS:");
    result.quotes = (double)(t->sent.quotes - first);
    gk_rig_await_records(&t->rig, records + result.quotes);
    result.seconds = gk_ms_since(start_ns) / 1e3;

    result.conflated += counter(t, "conflated");
    result.batches += counter(t, "batches");
    result.peak_mib = gk_rig_memory_mib(&t->rig, "VmHWM:");
    result.watch = gk_watcher_finish(watcher);
    gk_wire_close(&wire);
    gk_require(result.watch.rows > 0, "the subscriber got no rows");
    check_book(t);
    return result;
}

static figures measure(trial *t, const form *how) {
    gk_tape_encode(&t->tape, &t->sent, how->rows);
    double ceiling = measure_ceiling(t, how);
    if (!t->bench.is_small) feed(t, how, at_most(t, CHECK_SECONDS));
    figures result = feed(t, how, t->bench.seconds * how->share_of_seconds);
    result.ceiling = ceiling;
    return result;
}

static void print_figures(const figures *all) {
    gk_bench_table("input | seconds | quotes, all counted | M quotes/s | bare libzmq, M/s | share "
                   "| conflated | batches/s");
    for (size_t i = 0; i < GK_COUNT(forms); i++) {
        const figures *f = &all[i];
        double rate = f->quotes / f->seconds;
        printf("| %s | %.1f | %.0f | %.2f | %.2f | %.0f%% | %.1f%% | %.0f |\n", forms[i].name,
               f->seconds, f->quotes, rate / 1e6, f->ceiling / 1e6, 100 * rate / f->ceiling,
               100 * f->conflated / f->quotes, f->batches / f->seconds);
    }
    gk_bench_table("at the subscriber | M rows/s | messages | lost | age p50, ms | age p99, ms");
    for (size_t i = 0; i < GK_COUNT(forms); i++) {
        const gk_watch *w = &all[i].watch;
        printf("| %s | %.2f | %" PRId64 " | %" PRId64 " | %.1f | %.1f |\n", forms[i].name,
               (double)w->rows / all[i].seconds / 1e6, w->messages, w->lost_messages, w->age_p50_ms,
               w->age_p99_ms);
    }
    gk_bench_table("greekd's RSS, MiB | a third in | at the end | growth | peak so far");
    for (size_t i = 0; i < GK_COUNT(forms); i++) {
        const figures *f = &all[i];
        printf("| %s | %.0f | %.0f | %+.0f | %.0f |\n", forms[i].name, f->early_mib, f->late_mib,
               f->late_mib - f->early_mib, f->peak_mib);
    }
}

static void record_figures(const gk_bench *bench, const char *key, const figures *f) {
    char name[64];
    snprintf(name, sizeof name, "ingest.%s.%s", gk_sim_book_names[bench->book], key);
    gk_figure(bench, f->quotes / f->seconds / 1e6, "%s.m_per_s", name);
    gk_figure(bench, f->ceiling / 1e6, "%s.bare_m_per_s", name);
    gk_figure(bench, (double)f->watch.lost_messages, "%s.lost", name);
    gk_figure(bench, f->watch.age_p50_ms, "%s.age_p50_ms", name);
    gk_figure(bench, f->watch.age_p99_ms, "%s.age_p99_ms", name);
    gk_figure(bench, f->early_mib, "%s.early_mib", name);
    gk_figure(bench, f->late_mib, "%s.late_mib", name);
    /* Some sandboxes keep no high-water mark. */
    gk_figure(bench, fmax(f->peak_mib, fmax(f->early_mib, f->late_mib)), "%s.peak_mib", name);
}

int main(int argc, char **argv) {
    gk_relay_serve_if_asked(argc, argv);
    trial t = {.bench = {.book = GK_SIM_MARKET}};
    gk_bench_start(&t.bench, GK_FLAG_BOOK | GK_FLAG_SECONDS | GK_FLAG_RATE | GK_FLAG_SET, argc,
                   argv);
    if (t.bench.seconds == 0) t.bench.seconds = t.bench.is_small ? 0.1 : 30;
    gk_bench_title(&t.bench, "Quotes into the daemon");
    gk_rig_open(&t.rig, &t.bench);
    printf("Book %s: %u contracts, which greekd holds in %.0f MiB. One sender and one subscriber "
           "to all Greeks, over TCP on loopback. A message's age runs from the sending of its "
           "newest quote, so it includes every queue.\n",
           gk_sim_book_names[t.bench.book], t.rig.market->contract_count,
           gk_rig_memory_mib(&t.rig, "VmRSS:"));
    if (t.bench.rate > 0) printf("The sender is held to %.0f quotes a second.\n", t.bench.rate);

    figures all[GK_COUNT(forms)];
    gk_tape_open(&t.tape, t.rig.market);
    for (size_t i = 0; i < GK_COUNT(forms); i++) all[i] = measure(&t, &forms[i]);
    print_figures(all);
    for (size_t i = 0; i < GK_COUNT(forms); i++) record_figures(&t.bench, forms[i].key, &all[i]);
    bool holds = gk_verdicts_report(&t.verdicts);
    gk_tape_close(&t.tape);
    gk_rig_close(&t.rig);
    return holds ? 0 : 1;
}
