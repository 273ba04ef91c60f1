/* bench_risk_latency: what the scenarios of a large book cost the ticks of another underlying. */
#include <stdlib.h>

#include "tests/bench/figure.h"
#include "tests/bench/timings.h"
#include "tests/bench/trader.h"
#include "tests/support/suite.h"

#define INTERVAL_KEY "scenario.interval_ms="

enum { DEFAULT_INTERVAL_MS = 1000 };
enum { GPU_POSITIONS = 100000, CPU_POSITIONS = 5000, SMALL_POSITIONS = 100, SMALL_UNDERLYINGS = 4 };

typedef struct {
    gk_bench bench;
    gk_rig rig;
    gk_wire wire;
    gk_pulse pulse;
    gk_trader *trader;
    int64_t interval_ms;
    const char *name; /* that leads its figures */
} trial;

typedef struct {
    gk_delays all, during;
    size_t rounds; /* that ended among the timed ticks */
    double revalue_ms, deliver_ms;
} outcome;

static int64_t interval_ms_of(const gk_bench *bench) {
    int64_t interval_ms = DEFAULT_INTERVAL_MS;
    for (const char *const *flag = bench->daemon_flags; *flag; flag++)
        if (gk_text_starts_with(gk_text_of(*flag), gk_text_of(INTERVAL_KEY)))
            interval_ms = strtol(*flag + strlen(INTERVAL_KEY), NULL, 10);
    gk_require(interval_ms > 0, "with an interval of 0 there are no rounds to measure");
    return interval_ms;
}

/* The book goes stale twice an interval, so that it is stale whenever a round is due. */
static outcome run_stale(trial *t) {
    gk_period *rounds;
    gk_timings before = gk_timings_of(&t->rig, "scenario");
    gk_trader_start(t->trader, t->interval_ms * GK_MILLISECOND / 2);
    outcome result = {gk_pulse_run(&t->pulse)};
    size_t count = gk_trader_stop(t->trader, &rounds);
    gk_timings after = gk_timings_of(&t->rig, "scenario");
    if (after.count == before.count) return result;

    gk_period timed = gk_pulse_timed(&t->pulse);
    result.revalue_ms = 1e3 * (after.seconds - before.seconds) / (after.count - before.count);
    for (size_t i = 0; i < count; i++) {
        result.deliver_ms += (double)(rounds[i].end_ns - rounds[i].start_ns) / 1e6 / (double)count;
        result.rounds += timed.start_ns <= rounds[i].end_ns && rounds[i].end_ns < timed.end_ns;
        rounds[i].start_ns -= (int64_t)(1e6 * result.revalue_ms);
    }
    result.during = gk_pulse_within(&t->pulse, rounds, count);
    return result;
}

/* As a test on a slow host, it goes on until a round has met the ticks. */
static outcome run_subscribed(trial *t) {
    gk_trader_subscribe(t->trader);
    int64_t end_ns = gk_deadline_ns(t->bench.is_small ? GK_PATIENCE_MS : 0);
    for (;;) {
        outcome result = run_stale(t);
        if (result.rounds > 0 && result.during.ticks > 0) return result;
        gk_require(gk_steady_ns() < end_ns,
                   "no full round ended among the ticks; give more --seconds or fewer --positions");
    }
}

static void print_row(const char *name, gk_delays delays) {
    printf("| %s | %zu | %.0f | %.0f | %.0f |\n", name, delays.ticks, delays.p50, delays.p99,
           delays.max);
}

static void measure(trial *t) {
    gk_delays at_rest = t->bench.is_brief ? (gk_delays){0} : gk_pulse_run(&t->pulse);
    outcome without = run_stale(t);
    gk_require(without.revalue_ms == 0, "scenarios ran with no subscriber");
    outcome with = run_subscribed(t);

    gk_bench_table("the book | ticks | p50, µs | p99, µs | max, µs");
    if (at_rest.ticks) print_row("at rest", at_rest);
    print_row("going stale, with no subscriber", without.all);
    print_row("going stale, with a subscriber to scenario/", with.all);
    print_row("those of its ticks that were due during a round", with.during);
    printf("| with a subscriber / without | | %.2f× | %.2f× | |\n", with.all.p50 / without.all.p50,
           with.all.p99 / without.all.p99);
    printf("\n%zu full rounds ended in %g intervals. On average one took %.1f ms to revalue, and "
           "%.1f ms more from its first message to its last.\n",
           with.rounds, 1e3 * t->bench.seconds / (double)t->interval_ms, with.revalue_ms,
           with.deliver_ms);
    gk_figure(&t->bench, gk_trader_market(t->trader)->contract_count, "%s.positions", t->name);
    gk_figure(&t->bench, with.all.p99, "%s.with.p99_us", t->name);
    gk_figure(&t->bench, without.all.p99, "%s.without.p99_us", t->name);
}

static gk_bench market_of(const gk_bench *bench) {
    gk_bench market = *bench;
    market.book = GK_SIM_MARKET;
    market.contracts = bench->backend == GK_BACKEND_CUDA ? GPU_POSITIONS : CPU_POSITIONS;
    if (bench->is_small) market.contracts = SMALL_POSITIONS;
    if (market.contracts / 2 < bench->underlyings) market.contracts = 2 * bench->underlyings;
    if (bench->positions) market.contracts = bench->positions;
    else if (bench->is_small && !bench->underlyings) market.underlyings = SMALL_UNDERLYINGS;
    return market;
}

/* --brief leaves out the run with the book at rest. */
int main(int argc, char **argv) {
    trial t = {.bench = {.book = GK_SIM_CHAIN}};
    gk_bench_start(&t.bench,
                   GK_FLAG_SECONDS | GK_FLAG_SET | GK_FLAG_POSITIONS | GK_FLAG_UNDERLYINGS |
                       GK_FLAG_BRIEF,
                   argc, argv);
    if (t.bench.seconds == 0) t.bench.seconds = t.bench.is_small ? 0.1 : 10;
    if (t.bench.is_small) gk_bench_set(&t.bench, INTERVAL_KEY "20");
    gk_bench_set(&t.bench, GK_TIMINGS_SETTING);
    t.interval_ms = interval_ms_of(&t.bench);
    gk_bench market = market_of(&t.bench);
    t.name = t.bench.underlyings ? "risk_latency.spread" : "risk_latency";
    t.bench.underlyings = 0;
    gk_bench_title(&t.bench, "Ticks beside scenarios");

    gk_rig_open(&t.rig, &t.bench);
    t.trader = gk_trader_open(&market, &t.rig);
    gk_wire_open(&t.wire, t.rig.daemon.ingest, t.rig.daemon.publish, 0);
    gk_pulse_open(&t.pulse, &t.bench, &t.rig, &t.wire);
    printf("From a tick to the Greeks of chain, at 1,000 a second, beside one book of %u American "
           "positions on %u other underlyings. It goes stale twice in each interval of %.0f ms, as "
           "its hedge in every underlying changes.\n",
           gk_trader_market(t.trader)->contract_count, gk_trader_market(t.trader)->underlying_count,
           (double)t.interval_ms);
    measure(&t);
    gk_pulse_close(&t.pulse);
    gk_wire_close(&t.wire);
    gk_trader_close(t.trader);
    gk_rig_close(&t.rig);
    return 0;
}
