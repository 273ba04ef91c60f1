/* bench_memory: what a real greekd takes to hold a book. */
#include <math.h>

#include "proto/topic.h"
#include "tests/bench/figure.h"
#include "tests/bench/rig.h"

static void check_book(gk_rig *rig) {
    const gk_sim_market *market = rig->market;
    uint32_t last = market->underlying_count - 1;
    gk_require(gk_rig_stat(rig, "counters", "contracts") == market->contract_count,
               "greekd lacks contracts");
    gk_table table = gk_rig_snapshot(rig, GK_TOPIC_GREEKS, market->underlyings[last].symbol);
    size_t priced = 0;
    for (size_t i = 0; i < table.rows; i++) {
        gk_market_row row = gk_published_row(market, last, &table, i);
        priced += gk_audit_bounds(&row);
    }
    gk_require(priced > 0, "the last underlying has no prices");
}

static void report(const gk_bench *bench, gk_rig *rig, const char *state) {
    bool has_gpu = bench->backend == GK_BACKEND_CUDA;
    double host_mib = gk_rig_memory_mib(rig, "VmRSS:");
    double gpu_mib = has_gpu ? gk_rig_stat(rig, NULL, "gpu_used_bytes") / (1 << 20) : NAN;
    printf("| %s | %.0f | ", state, host_mib);
    if (has_gpu) printf("%.0f ", gpu_mib);
    printf("|\n");
    const char *book = gk_sim_book_names[bench->book];
    gk_figure(bench, host_mib, "memory.%s.x%g.%s.host_mib", book, bench->scale, state);
    gk_figure(bench, gpu_mib, "memory.%s.x%g.%s.gpu_mib", book, bench->scale, state);
}

int main(int argc, char **argv) {
    gk_bench bench = {.book = GK_SIM_MARKET};
    gk_bench_start(&bench, GK_FLAG_BOOK | GK_FLAG_SCALE | GK_FLAG_SET, argc, argv);
    gk_bench_title(&bench, "Memory for a book");
    /* A GPU gives only what all processes use, so this one keeps off it. */
    gk_bench simulator = bench;
    simulator.backend = GK_BACKEND_CPU;

    gk_rig rig;
    gk_rig_open_empty(&rig, bench.daemon_flags);
    rig.sim = gk_bench_sim(&simulator, gk_wall_ns());
    rig.market = gk_sim_market_of(rig.sim);
    printf("Book %s: %u contracts, all quoted and priced, with no subscriber. A GPU's figure "
           "includes any other process that uses it.\n",
           gk_sim_book_names[bench.book], rig.market->contract_count);
    gk_bench_table("greekd | RSS, MiB | GPU, MiB");
    report(&bench, &rig, "empty");
    gk_rig_load(&rig, rig.sim);
    check_book(&rig);
    report(&bench, &rig, "loaded");
    gk_rig_close(&rig);
    return 0;
}
