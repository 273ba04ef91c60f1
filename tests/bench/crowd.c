/* bench_crowd: a move of the whole market to several subscribers, with one thread to write to them
 * all and with one for each. */
#include "tests/bench/move_check.h"

enum { CROWD = 4 };

static void measure(const gk_bench *bench, int threads) {
    char setting[32];
    gk_bench with_threads = *bench;
    gk_rig rig;
    snprintf(setting, sizeof setting, "publish.io_threads=%d", threads);
    gk_bench_set(&with_threads, setting);
    gk_rig_open(&rig, &with_threads);

    gk_mover *movers[CROWD] = {gk_mover_open(&rig, rig.sim)};
    gk_move_check(bench, &rig, movers[0], rig.market);
    double alone_ms = gk_movers_median_ms(bench, movers, 1);
    for (size_t i = 1; i < CROWD; i++) movers[i] = gk_mover_open(&rig, rig.sim);
    double crowd_ms = gk_movers_median_ms(bench, movers, CROWD);
    printf("| %d | %.1f | %.1f | %.2f× |\n", threads, alone_ms, crowd_ms, crowd_ms / alone_ms);

    for (size_t i = 0; i < CROWD; i++) gk_mover_close(movers[i]);
    gk_rig_close(&rig);
}

int main(int argc, char **argv) {
    gk_bench bench = {.book = GK_SIM_MARKET_EUROPEAN};
    gk_bench_start(&bench, GK_FLAG_BOOK | GK_FLAG_SET, argc, argv);
    gk_require(bench.book >= GK_SIM_MARKET, "the book is one of the markets");
    gk_bench_title(&bench, "A move of the whole market to several subscribers");
    printf("Book %s. From sending a trade of every underlying until each subscriber has decoded "
           "every row, over TCP on loopback. The crowd is of %d. Medians of %zu.\n",
           gk_sim_book_names[bench.book], CROWD, gk_moves_to_time(&bench));
    gk_bench_table("publish.io_threads | one subscriber, ms | the crowd, ms | ratio");
    measure(&bench, 1);
    measure(&bench, CROWD);
    return 0;
}
