/* Bare sockets to greekd, or to a relay in its place, so that the two are measured alike. */
#ifndef GK_BENCH_WIRE_H
#define GK_BENCH_WIRE_H

#include "clients/c/link.h"
#include "clients/c/requester.h"

/* The sending half and the receiving half may each have a thread. */
typedef struct {
    gk_link push;
    gk_link sub;
    zmq_msg_t topic, body; /* the message last received */
    gk_unpacker unpacker;
} gk_wire;

/* Subscribes to every greeks/ topic, and returns with the first heartbeat received.
 * `queue_messages` may wait to be sent; 0 is ZeroMQ's default. */
void gk_wire_open(gk_wire *wire, const char *ingest, const char *publish, int queue_messages);

/* The same, for the topics that start with `prefix`. */
void gk_wire_open_to(gk_wire *wire, const char *ingest, const char *publish, int queue_messages,
                     const char *prefix);

/* Or with any of `prefixes`, which ends with NULL. */
void gk_wire_open_to_all(gk_wire *wire, const char *ingest, const char *publish, int queue_messages,
                         const char *const *prefixes);
void gk_wire_close(gk_wire *wire);

/* Both wait if they must, and end the program when patience runs out. */
void gk_wire_send(gk_wire *wire, gk_text message);
void gk_wire_receive(gk_wire *wire);

bool gk_wire_has_heartbeat(gk_wire *wire);

/* Decodes the message last received. That lasts until the next is received. */
gk_message gk_wire_read(gk_wire *wire);

/* Returns at `when_ns` of the steady clock: it sleeps, and spins through the last stretch. */
void gk_wait_until(int64_t when_ns);

#endif
