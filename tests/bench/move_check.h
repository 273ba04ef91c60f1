/* The check of bench_move's answers. */
#ifndef GK_BENCH_MOVE_CHECK_H
#define GK_BENCH_MOVE_CHECK_H

#include "tests/bench/mover.h"

/* Makes a move, in which each contract must come once, at the move's time. A sample of the rows
 * must equal a snapshot's, which has every column for the oracle to judge. Returns the columns that
 * were published, a bit for each gk_col. */
uint32_t gk_move_check(const gk_bench *bench, gk_rig *rig, gk_mover *mover,
                       const gk_sim_market *market);

#endif
