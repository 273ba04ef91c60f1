/* bench_latency: from a tick of an underlying to its chain's Greeks, beside a bare relay. */
#include "tests/bench/figure.h"
#include "tests/bench/pulse.h"
#include "tests/bench/relay.h"

int main(int argc, char **argv) {
    gk_relay_serve_if_asked(argc, argv);
    gk_bench bench = {.book = GK_SIM_CHAIN};
    gk_bench_start(&bench, GK_FLAG_SECONDS | GK_FLAG_SET, argc, argv);
    if (bench.seconds == 0) bench.seconds = bench.is_small ? 0.1 : 5;
    gk_bench_title(&bench, "From a tick to its Greeks");

    gk_rig rig;
    gk_wire wire;
    gk_pulse pulse;
    gk_rig_open(&rig, &bench);
    gk_wire_open(&wire, rig.daemon.ingest, rig.daemon.publish, 0);
    gk_pulse_open(&pulse, &bench, &rig, &wire);
    gk_delays ours = gk_pulse_run(&pulse);
    printf("A tick of %zu bytes in, and %u contracts in %zu bytes out, over TCP on loopback: %zu "
           "ticks at 1,000 a second, each timed from when it was due to be sent.\n",
           pulse.ticks[0].size, rig.market->contract_count, pulse.reply_bytes, ours.ticks);
    gk_wire_close(&wire);
    gk_rig_close(&rig);

    gk_relay relay;
    gk_relay_open(&relay, pulse.topic, pulse.reply_bytes, 0);
    gk_delays bare = gk_pulse_relay(&pulse, &relay.wire);
    gk_relay_close(&relay);
    gk_pulse_close(&pulse);

    gk_bench_table("through | p50, µs | p99, µs | max, µs");
    printf("| greekd | %.0f | %.0f | %.0f |\n", ours.p50, ours.p99, ours.max);
    printf("| a bare ZeroMQ relay | %.0f | %.0f | %.0f |\n", bare.p50, bare.p99, bare.max);
    printf("| greekd / relay | %.2f× | %.2f× | |\n", ours.p50 / bare.p50, ours.p99 / bare.p99);
    gk_figure(&bench, ours.p50, "latency.p50_us");
    gk_figure(&bench, ours.p99, "latency.p99_us");
    gk_figure(&bench, bare.p50, "latency.relay.p50_us");
    gk_figure(&bench, bare.p99, "latency.relay.p99_us");
    return 0;
}
