/* A client that moves every underlying of a market, with one table of trades, and subscribes to all
 * of greeks/. A move lasts until a row of each contract has come, in any order and any count of
 * messages. */
#ifndef GK_BENCH_MOVER_H
#define GK_BENCH_MOVER_H

#include "tests/bench/pulse.h"

typedef struct gk_mover gk_mover;

/* Borrows the rig's own book, or one from gk_rig_add_book. */
gk_mover *gk_mover_open(gk_rig *rig, gk_sim *sim);
void gk_mover_close(gk_mover *mover);

typedef void gk_table_reader(void *context, gk_text topic, const gk_table *table);

/* Makes a move at `ts`, and lends each of its messages to `read` unless that is NULL. */
gk_period gk_mover_move(gk_mover *mover, int64_t ts, gk_table_reader *read, void *context);

enum { GK_MOVES = 5 };

static inline size_t gk_moves_to_time(const gk_bench *bench) {
    return bench->is_small ? 1 : GK_MOVES;
}

/* Of moves that the first makes, each until all of them have every row. */
double gk_movers_median_ms(const gk_bench *bench, gk_mover *const *movers, size_t count);

/* The sizes of the last move's messages, as uint32_t. */
const gk_buffer *gk_mover_sizes(const gk_mover *mover);

/* From a thread of its own, it makes move after move until it is stopped, resting between them. */
void gk_mover_start(gk_mover *mover, int64_t rest_ns);

/* Lets the move in hand end, and returns how many there were. `moves` last until the next start. */
size_t gk_mover_stop(gk_mover *mover, const gk_period **moves);

#endif
