/* bench_move: from a move of every underlying to the last Greek at a subscriber, beside the bare
 * wire; and how long the ticks of a light chain wait meanwhile. */
#include "proto/topic.h"
#include "tests/bench/figure.h"
#include "tests/bench/move_check.h"
#include "tests/bench/relay.h"
#include "tests/support/suite.h"

/* Between moves, so that ticks which one has held up do not count against the next. */
#define REST_NS (50 * GK_MILLISECOND)
#define SMALL_REST_NS (5 * GK_MILLISECOND)

typedef struct {
    gk_bench bench;
    gk_rig rig; /* whose own book is the chain */
    gk_sim *sim;
    gk_mover *mover;
    bool is_short; /* publish.columns leaves some out */
    char name[64]; /* that leads its figures */
} trial;

static double time_wire_ms(const trial *t, const gk_buffer *sizes) {
    gk_relay relay;
    double ms[GK_MOVES];
    gk_relay_open_bursts(&relay, GK_TOPIC_GREEKS "ZAAAA/");
    gk_relay_burst(&relay, sizes);
    for (size_t i = 0; i < gk_moves_to_time(&t->bench); i++) {
        int64_t start_ns = gk_steady_ns();
        gk_relay_burst(&relay, sizes);
        ms[i] = gk_ms_since(start_ns);
    }
    gk_relay_close(&relay);
    return gk_quantile(ms, gk_moves_to_time(&t->bench), 0.5);
}

static void measure_moves(trial *t) {
    double ms = gk_movers_median_ms(&t->bench, &t->mover, 1);
    const gk_buffer *sizes = gk_mover_sizes(t->mover);
    double wire_ms = time_wire_ms(t, sizes);
    size_t messages = GK_LENGTH(*sizes, uint32_t);
    double bytes = 0;
    for (size_t i = 0; i < messages; i++) bytes += GK_ARRAY(*sizes, uint32_t)[i];

    printf("\nA move is %zu messages and %.1f MB. Medians of %zu.\n", messages, bytes / 1e6,
           gk_moves_to_time(&t->bench));
    gk_bench_table("through | ms | GB/s");
    printf("| greekd | %.1f | %.2f |\n", ms, bytes / ms / 1e6);
    printf("| bare ZeroMQ, the same sizes | %.1f | %.2f |\n", wire_ms, bytes / wire_ms / 1e6);
    printf("| greekd / bare | %.2f× | |\n", ms / wire_ms);
    gk_figure(&t->bench, ms, "%s.ms", t->name);
    gk_figure(&t->bench, wire_ms, "%s.wire_ms", t->name);
    gk_figure(&t->bench, bytes / 1e6, "%s.mb", t->name);
}

/* As a test on a slow host, it goes on until a move has met the ticks. */
static gk_delays tick_during_moves(trial *t, gk_pulse *pulse) {
    for (int64_t end_ns = gk_deadline_ns(t->bench.is_small ? GK_PATIENCE_MS : 0);;) {
        const gk_period *moves;
        gk_mover_start(t->mover, t->bench.is_small ? SMALL_REST_NS : REST_NS);
        gk_pulse_run(pulse);
        size_t count = gk_mover_stop(t->mover, &moves);
        gk_delays during = gk_pulse_within(pulse, moves, count);
        if (during.ticks > 0) return during;
        gk_require(gk_steady_ns() < end_ns, "no tick was due during a move; give more --seconds");
    }
}

static void report_delays(const trial *t, const char *when, const char *key, gk_delays delays) {
    printf("| %s | %zu | %.0f | %.0f | %.0f |\n", when, delays.ticks, delays.p50, delays.p99,
           delays.max);
    gk_figure(&t->bench, delays.p50, "%s.%s.p50_us", t->name, key);
    gk_figure(&t->bench, delays.p99, "%s.%s.p99_us", t->name, key);
}

static void measure_ticks(trial *t) {
    char topic[32];
    gk_wire wire;
    gk_pulse pulse;
    snprintf(topic, sizeof topic, GK_TOPIC_GREEKS "%s/", t->rig.market->underlyings->symbol);
    gk_wire_open_to(&wire, t->rig.daemon.ingest, t->rig.daemon.publish, 0, topic);
    gk_pulse_open(&pulse, &t->bench, &t->rig, &wire);
    gk_delays during = tick_during_moves(t, &pulse);
    gk_delays at_rest = gk_pulse_run(&pulse);
    gk_pulse_close(&pulse);
    gk_wire_close(&wire);

    printf("\nFrom a tick to the Greeks of chain, which is no part of the move, at 1,000 a second. "
           "Its subscriber has a connection of its own, while the other takes everything.\n");
    gk_bench_table("ticks that were due | count | p50, µs | p99, µs | max, µs");
    report_delays(t, "during a move", "during", during);
    report_delays(t, "with no moves", "at_rest", at_rest);
}

static void open_trial(trial *t) {
    gk_bench chain = t->bench;
    chain.book = GK_SIM_CHAIN;
    gk_rig_open(&t->rig, &chain);
    t->sim = gk_rig_add_book(&t->rig, &t->bench);
    t->mover = gk_mover_open(&t->rig, t->sim);
    const gk_sim_market *market = gk_sim_market_of(t->sim);
    printf("Book %s. From sending one table of %u trades until a subscriber to all of greeks/ has "
           "decoded the last of %u rows, over TCP on loopback.\n",
           gk_sim_book_names[t->bench.book], market->underlying_count, market->contract_count);

    uint32_t columns = gk_move_check(&t->bench, &t->rig, t->mover, market);
    t->is_short = (columns & GK_COLS_STANDARD) != GK_COLS_STANDARD;
    snprintf(t->name, sizeof t->name, "move.%s%s", gk_sim_book_names[t->bench.book],
             t->is_short ? ".short" : "");
    printf("\nThe columns of numbers:");
    for (int col = 0; col < GK_COL_COUNT; col++)
        if (columns >> col & 1) printf(" %s", gk_col_names[col]);
    printf(".\n");
}

int main(int argc, char **argv) {
    gk_relay_serve_if_asked(argc, argv);
    trial t = {.bench = {.book = GK_SIM_MARKET}};
    gk_bench_start(&t.bench, GK_FLAG_BOOK | GK_FLAG_SECONDS | GK_FLAG_SET, argc, argv);
    gk_require(t.bench.book >= GK_SIM_MARKET, "the book is one of the markets");
    if (t.bench.seconds == 0) t.bench.seconds = t.bench.is_small ? 0.05 : 2;
    gk_bench_title(&t.bench, "A move of the whole market");
    open_trial(&t);
    measure_moves(&t);
    if (!t.is_short) measure_ticks(&t); /* their check needs every column */
    gk_mover_close(t.mover);
    gk_sim_destroy(t.sim);
    gk_rig_close(&t.rig);
    return 0;
}
