/* What the daemon's threads share. docs/architecture.md shows how work passes between them. */
#ifndef GK_DAEMON_DAEMON_H
#define GK_DAEMON_DAEMON_H

#include "daemon/bell.h"
#include "daemon/config.h"
#include "daemon/counters.h"
#include "daemon/directory.h"
#include "daemon/guard.h"
#include "daemon/interest.h"
#include "daemon/post.h"
#include "daemon/risk/round.h"
#include "daemon/socket.h"

/* A snapshot, or a what-if, on its way from the control thread through the ingest thread and the
 * publisher, and back. One is under way in each lane. */
typedef enum {
    GK_SNAPSHOT_IDLE,
    GK_SNAPSHOT_ASKED,
    GK_SNAPSHOT_PLANNED, /* its last step is in a batch */
    GK_SNAPSHOT_DONE,
} gk_snapshot_stage;

struct gk_snapshot {
    _Atomic gk_snapshot_stage stage;
    gk_text prefix;
    const gk_proposal *what_if; /* or NULL; with one, the prefix does not count */
    gk_error refusal;           /* the ingest thread's; empty if there is none */
    gk_buffer frames;           /* of gk_buffer, which the publisher adds */
};

/* A request that may wait for the analyst is slow, and must not hold up the rest. */
typedef enum { GK_LANE_QUICK, GK_LANE_SLOW, GK_LANE_COUNT } gk_lane;

/* Takes over a frame's memory. False if memory ran out, now or while the frame was made. */
bool gk_snapshot_add(gk_snapshot *snapshot, gk_buffer *frame);

/* A slot's bars belong to `chart` from the start of this batch; or they end with it. */
typedef struct {
    uint32_t slot, chart;
    bool ends;
} gk_slot_change;

typedef struct {
    uint32_t underlying, rows;
} gk_read_out;

typedef enum {
    GK_NOTICE_REJECT,
    GK_NOTICE_BARRIER,
    GK_NOTICE_HEARTBEAT,
    GK_NOTICE_COUNT
} gk_notice;

/* In an agenda, it is followed by `bytes` of packed pairs. */
typedef struct {
    gk_notice notice;
    size_t pairs, bytes;
} gk_notice_head;

/* What the publisher does for a batch besides publishing its changed rows. The ingest thread fills
 * it while the batch is open. */
typedef struct {
    int64_t arrival_ns;     /* of the batch's first record by the steady clock, or 0 */
    gk_buffer notices;      /* to follow the rows */
    gk_buffer read_outs;    /* of gk_read_out */
    gk_buffer charts;       /* of uint32_t: those that the snapshot may want, as of this batch */
    gk_buffer slot_changes; /* of gk_slot_change */
    uint64_t ticket;      /* the journal's, for the batch's input; 0 if there is none to wait for */
    gk_manifest accounts; /* those whose totals may have changed */
    gk_manifest listing;  /* for a snapshot of positions/ */
    gk_inquiry inquiry;   /* of risk/ */
    gk_round *round;      /* or NULL. The publisher takes it over */
    gk_snapshot *snapshot; /* that the batch is a step of, or NULL */
    int64_t ordinal;       /* of a worker's barrier */
    bool ends_snapshot, has_barrier;
} gk_agenda;

/* The ingest thread writes it. */
typedef struct {
    atomic_llong heard_ns; /* of its last message by the steady clock, or 0 */
    atomic_bool is_connected;
} gk_feed_status;

typedef struct gk_analyst gk_analyst;
typedef struct gk_duty gk_duty;
typedef struct gk_scribe gk_scribe;

/* Whether a restart would lose nothing. */
typedef enum { GK_KEEPING_OFF, GK_KEEPING_OK, GK_KEEPING_FAILING } gk_keeping;

typedef struct {
    gk_counters counters;
    const gk_config *config;         /* as at the start: for the settings that are FIXED */
    _Atomic(const gk_config *) live; /* as last reloaded */
    void *context;                   /* ZeroMQ's */
    gk_guard *guard;
    int64_t run, started_ns;
    char ingest[GK_ENDPOINT_BYTES], publish[GK_ENDPOINT_BYTES], control[GK_ENDPOINT_BYTES];

    gk_engine *engine;
    gk_directory directory;
    gk_names underlyings;  /* by their index in the engine */
    gk_names charts;       /* the symbols that have had a bar */
    const gk_names *books; /* the ingest thread adds to them */
    gk_shift_grid grid;
    gk_interest interest;
    gk_analyst *analyst;
    atomic_int rounds; /* planned, and not yet published */
    gk_bar_sizes bar_sizes;
    gk_indicator_set *indicators;
    gk_agenda agendas[GK_BATCHES_IN_FLIGHT + 1];
    gk_snapshot snapshots[GK_LANE_COUNT];
    atomic_llong unsent_reply_bytes, unsent_published_bytes;

    gk_feed_status feeds[GK_MAX_FEEDS];
    gk_scribe *scribe; /* NULL without state.dir, and while restoring */
    _Atomic gk_keeping keeping;
    atomic_llong moved_ns; /* when the pipeline was last seen to move; 0 until it serves */

    gk_post *post;           /* NULL outside a cluster */
    gk_duty *duty;           /* and for a standby */
    atomic_llong held_up_ns; /* when the pipeline last waited for NATS */
    atomic_bool is_silenced; /* a worker has had to leave a message out, so no more may follow */

    gk_bell ingest_bell, publisher_bell, control_bell;
    atomic_bool awaits_engine; /* the ingest thread wants its bell rung when a batch is released */
    atomic_bool wants_probe;  /* a batch is to pass through the pipeline, if need be an empty one */
    atomic_bool is_restoring; /* nothing is published meanwhile */
    atomic_bool is_stopping, has_failed;
    atomic_bool ingest_ended, publisher_ended;
} gk_daemon;

static inline gk_agenda *gk_agenda_of(gk_daemon *daemon, uint64_t batch) {
    return &daemon->agendas[batch % GK_COUNT(daemon->agendas)];
}

/* The settings in force. They stay readable for the whole run, whatever is reloaded. */
static inline const gk_config *gk_settings(const gk_daemon *daemon) {
    return atomic_load(&daemon->live);
}

static inline gk_role gk_role_of(const gk_daemon *daemon) {
    return daemon->post ? daemon->post->seat.role : GK_ROLE_ALONE;
}

/* Whether it has an ingest socket and feeds. */
static inline bool gk_takes_input(const gk_daemon *daemon) {
    return gk_role_of(daemon) == GK_ROLE_ALONE || gk_role_of(daemon) == GK_ROLE_GATEWAY;
}

static inline size_t gk_feed_count(const gk_daemon *daemon) {
    return gk_takes_input(daemon) ? daemon->config->sockets_feeds.count : 0;
}

/* NULL on failure. It borrows `config`. */
gk_daemon *gk_daemon_create(const gk_config *config, gk_error *error);

/* Waits for the sockets, which are closed, to send what they hold or to give up. */
void gk_daemon_destroy(gk_daemon *daemon);

/* Appends the topic of an underlying or a book. */
void gk_daemon_topic(const gk_daemon *daemon, gk_branch branch, uint32_t index, gk_buffer *topic);

gk_options gk_daemon_engine_options(const gk_config *config);

/* ZeroMQ has a thread for input and one for output, so that neither waits behind the other.
 * Publishing is output, unless publish.io_threads gives it several. */
typedef enum { GK_IO_INPUT, GK_IO_OUTPUT, GK_IO_PUBLISH } gk_io_use;

/* A socket that does not linger. NULL on failure. */
void *gk_daemon_socket(const gk_daemon *daemon, int type, gk_io_use use, gk_error *error);

/* Hands a snapshot back to the control thread. */
void gk_daemon_end_snapshot(gk_daemon *daemon, gk_snapshot *snapshot);

/* Has a batch pass through the pipeline soon, even if there is no input. */
void gk_daemon_probe(gk_daemon *daemon);

/* For one that has a lease: waits while that has lapsed. False if the run ends first. */
bool gk_daemon_await_lease(gk_daemon *daemon);

/* Asks the threads to finish what has been read, and to end. */
void gk_daemon_stop(gk_daemon *daemon);

/* Logs why the daemon cannot go on, and ends it without finishing. */
void gk_daemon_fail(gk_daemon *daemon, const char *cause);

#endif
