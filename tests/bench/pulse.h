/* Ticks of the first underlying of a rig's book, 1,000 a second, and the delay of each one's reply.
 *
 * Ticks leave on a fixed schedule from a thread of their own, and are timed from when they were
 * due, so a stall counts against every tick that it holds up. */
#ifndef GK_BENCH_PULSE_H
#define GK_BENCH_PULSE_H

#include "tests/bench/rig.h"
#include "tests/bench/wire.h"

enum { GK_MAX_TICK_BYTES = 64 };

typedef struct {
    char bytes[GK_MAX_TICK_BYTES];
    size_t size;
} gk_tick;

typedef struct {
    gk_rig *rig;
    char topic[32]; /* of the daemon's replies */
    size_t reply_bytes;

    gk_tick *ticks;
    size_t count, warm_ups;
    int64_t first_ts; /* tick i has the time first_ts + i periods */

    gk_wire *wire;    /* that the ticks go to */
    int64_t start_ns; /* when the first is due */
    double *delays_us;
} gk_pulse;

/* In microseconds. NaN if there were no ticks. */
typedef struct {
    double p50, p99, max;
    size_t ticks;
} gk_delays;

/* Times of the steady clock. */
typedef struct {
    int64_t start_ns, end_ns;
} gk_period;

/* For runs of `bench->seconds`. It checks the rows of one tick. */
void gk_pulse_open(gk_pulse *pulse, const gk_bench *bench, gk_rig *rig, gk_wire *wire);
void gk_pulse_close(gk_pulse *pulse);

/* A run of new ticks through the daemon. */
gk_delays gk_pulse_run(gk_pulse *pulse);

/* The same ticks again, through a relay. */
gk_delays gk_pulse_relay(gk_pulse *pulse, gk_wire *wire);

/* The part of the last run that followed its warm-up. */
gk_period gk_pulse_timed(const gk_pulse *pulse);

/* Of the timed ticks of the last run that were due in any of some periods. */
gk_delays gk_pulse_within(const gk_pulse *pulse, const gk_period *periods, size_t count);

#endif
