/* The ceiling of greekd: a process with the same sockets, PULL and XPUB, that does no work. */
#ifndef GK_BENCH_RELAY_H
#define GK_BENCH_RELAY_H

#include "tests/bench/wire.h"
#include "tests/support/process.h"

typedef struct {
    gk_process process;
    gk_wire wire;
} gk_relay;

/* Call first in main: the relay is this program, started again. It never returns in the relay. */
void gk_relay_serve_if_asked(int argc, char **argv);

/* Starts a relay that answers each message with `reply_bytes` on `topic`, or not at all if that is
 * 0, and opens the wire to it. */
void gk_relay_open(gk_relay *relay, const char *topic, size_t reply_bytes, int queue_messages);

/* Starts one that serves gk_relay_burst instead. */
void gk_relay_open_bursts(gk_relay *relay, const char *topic);

/* Asks for a message of each of `sizes`, which are uint32_t, and waits for the last. */
void gk_relay_burst(gk_relay *relay, const gk_buffer *sizes);

/* Waits until it has taken all that was sent, and returns how many messages that was. */
uint64_t gk_relay_count(gk_relay *relay);

void gk_relay_close(gk_relay *relay);

#endif
