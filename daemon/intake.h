/* From a message to the open batch: its records are decoded, counted, and applied or reported.
 * For the ingest thread. */
#ifndef GK_DAEMON_INTAKE_H
#define GK_DAEMON_INTAKE_H

#include "daemon/batcher.h"
#include "daemon/sources.h"

/* Of an echo: source, tag, records and rejected. In a cluster, ordinal follows them. */
enum { GK_BARRIER_PAIRS = 4 };

typedef struct {
    gk_daemon *daemon;
    gk_decoder decoder;
    gk_desk desk;
    gk_batcher batcher;
    gk_sources sources;

    int64_t arrival_ns; /* of the message in hand, by the steady clock */
    gk_source *source;  /* its source, or NULL */
    int64_t source_seq;
    bool is_replaying;
    int64_t replay_bytes; /* the weight of the input since the last checkpoint began */

    gk_buffer pairs;
    gk_throttle reject_posts[GK_REASON_COUNT], reject_logs[GK_REASON_COUNT];
} gk_intake;

/* `intake` is zeroed, and must not move afterwards. */
void gk_intake_start(gk_intake *intake, gk_daemon *daemon);
void gk_intake_free(gk_intake *intake);

/* As gk_desk_adopt. */
void gk_intake_adopt(gk_intake *intake, const gk_config *rules);

/* Adopts the daemon's settings, if they are others than those it follows. */
void gk_intake_refresh(gk_intake *intake);

typedef struct {
    gk_text body;
    size_t frames; /* of which the body was the last */
} gk_arrival;

#define GK_MOST_ARRIVALS 32

/* Takes up to GK_MOST_ARRIVALS messages in turn. They share a time of arrival, and the cache misses
 * of those that are one tick overlap. */
void gk_intake_messages(gk_intake *intake, const gk_arrival *arrivals, size_t count,
                        int64_t now_ns);

/* Takes a message from the journal. It is answered by no notice. */
void gk_intake_replay(gk_intake *intake, gk_text body, int64_t wall_ns);

/* Takes a message that a gateway has passed on, and that reached it by `wall_ns`. */
void gk_intake_relay(gk_intake *intake, gk_text body, int64_t wall_ns, int64_t now_ns);

/* Takes the wall clock as a `clock` record would give it. */
void gk_intake_clock(gk_intake *intake, int64_t now_ns);

#endif
