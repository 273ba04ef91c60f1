#include "daemon/ingest.h"

#include <stdlib.h>

#include "daemon/duty.h"
#include "daemon/feed.h"
#include "proto/clock.h"

/* The longest that one socket is read while others, or an engine that is free, wait. */
#define TURN_NS (50 * GK_MICROSECOND)

/* Messages are taken several at once only until they have this much. */
#define RUN_BYTES 4096

/* How often a feed's monitor is read while input never pauses. */
#define TEND_NS (50 * GK_MILLISECOND)

/* The longest that a stopping daemon goes on reading from senders that do not stop. */
#define DRAIN_NS GK_SECOND

struct gk_ingest {
    gk_daemon *daemon;
    gk_intake intake;
    gk_keeper *keeper; /* or NULL */
    gk_feed feeds[GK_MAX_FEEDS];
    size_t feed_count;
    void *sockets[2 * GK_MAX_FEEDS + 2]; /* the PULL, each feed, each monitor, and NULL */
    zmq_msg_t frames[GK_MOST_ARRIVALS];
    bool is_reading; /* as of the last step */
    int64_t clocked_ns, tend_due_ns, heard_ns;
};

static bool open_sockets(gk_ingest *ingest, gk_error *error) {
    gk_daemon *daemon = ingest->daemon;
    if (!gk_takes_input(daemon)) return true;
    void *pull = ingest->sockets[0] = gk_daemon_socket(daemon, ZMQ_PULL, GK_IO_INPUT, error);
    if (!pull) return false;
    gk_socket_set(pull, ZMQ_RCVHWM, (int)daemon->config->input_queue_messages);
    gk_guard_serve(daemon->guard, pull, GK_MAY_SEND);
    ingest->feed_count = gk_feed_count(daemon);
    for (size_t i = 0; i < ingest->feed_count; i++) {
        if (!gk_feed_open(&ingest->feeds[i], daemon, i, error)) return false;
        ingest->sockets[1 + i] = ingest->feeds[i].socket;
        ingest->sockets[1 + ingest->feed_count + i] = ingest->feeds[i].monitor;
    }
    return true;
}

gk_ingest *gk_ingest_create(gk_daemon *daemon, gk_error *error) {
    gk_ingest *ingest = calloc(1, sizeof *ingest);
    if (!ingest) {
        gk_fail(error, "out of memory");
        return NULL;
    }
    ingest->daemon = daemon;
    for (size_t i = 0; i < GK_COUNT(ingest->frames); i++) zmq_msg_init(&ingest->frames[i]);
    gk_intake_start(&ingest->intake, daemon);
    if (open_sockets(ingest, error)) return ingest;
    gk_ingest_destroy(ingest);
    return NULL;
}

void gk_ingest_destroy(gk_ingest *ingest) {
    if (!ingest) return;
    if (ingest->sockets[0]) zmq_close(ingest->sockets[0]);
    for (size_t i = 0; i < ingest->feed_count; i++) gk_feed_close(&ingest->feeds[i]);
    for (size_t i = 0; i < GK_COUNT(ingest->frames); i++) zmq_msg_close(&ingest->frames[i]);
    gk_intake_free(&ingest->intake);
    free(ingest);
}

bool gk_ingest_bind(gk_ingest *ingest, gk_error *error) {
    gk_daemon *daemon = ingest->daemon;
    return !gk_takes_input(daemon) ||
           gk_socket_bind(ingest->sockets[0], "ingest", daemon->config->sockets_ingest,
                          daemon->ingest, error);
}

gk_intake *gk_ingest_intake(gk_ingest *ingest) {
    return &ingest->intake;
}

void gk_ingest_keep(gk_ingest *ingest, gk_keeper *keeper) {
    ingest->keeper = keeper;
}

/* Reads the messages that wait, as many as are taken at once. False if no more do. */
static bool read_run(gk_ingest *ingest, void *socket) {
    gk_arrival arrivals[GK_MOST_ARRIVALS];
    size_t count = 0;
    size_t frames = 0;
    for (size_t bytes = 0; count < GK_MOST_ARRIVALS && bytes < RUN_BYTES; count++) {
        zmq_msg_t *frame = &ingest->frames[count];
        if (!(frames = gk_socket_take(socket, frame, 1))) break;
        arrivals[count] = (gk_arrival){gk_frame_text(frame), frames};
        bytes += arrivals[count].body.size;
    }
    if (count == 0) return false;
    ingest->heard_ns = gk_steady_ns();
    gk_intake_messages(&ingest->intake, arrivals, count, ingest->heard_ns);
    /* It may be large, and its frame may not be used again for long. */
    zmq_msg_close(&ingest->frames[count - 1]);
    zmq_msg_init(&ingest->frames[count - 1]);
    return frames > 0;
}

/* Reads one socket for a turn. True if it may hold more. */
static bool read_socket(gk_ingest *ingest, void *socket) {
    for (int64_t end_ns = gk_steady_ns() + TURN_NS; read_run(ingest, socket);)
        if (gk_steady_ns() > end_ns) return true;
    return false;
}

static int64_t clock_due_ns(const gk_ingest *ingest) {
    int64_t interval_ns = gk_settings(ingest->daemon)->market_clock_ms * GK_MILLISECOND;
    if (interval_ns == 0 || !ingest->is_reading) return INT64_MAX;
    return ingest->clocked_ns ? ingest->clocked_ns + interval_ns : 0;
}

/* True if any of them may hold more. */
static bool read_sockets(gk_ingest *ingest) {
    bool input_waits = read_socket(ingest, ingest->sockets[0]);
    for (size_t i = 0; i < ingest->feed_count; i++) {
        int64_t heard_ns = ingest->heard_ns;
        input_waits |= read_socket(ingest, ingest->feeds[i].socket);
        if (ingest->heard_ns != heard_ns) gk_feed_heard(&ingest->feeds[i], ingest->heard_ns);
    }
    return input_waits;
}

/* True if there may be more to do at once. */
static bool step(gk_ingest *ingest) {
    gk_duty *duty = ingest->daemon->duty;
    gk_intake_refresh(&ingest->intake);
    ingest->is_reading = gk_takes_input(ingest->daemon) && (!duty || duty->admits(duty));
    bool input_waits = ingest->is_reading && read_sockets(ingest);
    int64_t now_ns = gk_steady_ns();
    if (now_ns >= clock_due_ns(ingest)) {
        gk_intake_clock(&ingest->intake, now_ns);
        ingest->clocked_ns = now_ns;
    }
    if (ingest->keeper) gk_keeper_tend(ingest->keeper, now_ns);
    if (duty) input_waits |= duty->step(duty, now_ns);
    return gk_batcher_step(&ingest->intake.batcher, input_waits, now_ns) || input_waits;
}

/* Returns when there is next something to do without any input. */
static int64_t tend_feeds(gk_ingest *ingest, int64_t now_ns) {
    int64_t due_ns = gk_batcher_due_ns(&ingest->intake.batcher);
    if (clock_due_ns(ingest) < due_ns) due_ns = clock_due_ns(ingest);
    if (ingest->daemon->duty && now_ns + GK_DUTY_NS < due_ns) due_ns = now_ns + GK_DUTY_NS;
    for (size_t i = 0; ingest->is_reading && i < ingest->feed_count; i++) {
        int64_t feed_due_ns = gk_feed_tend(&ingest->feeds[i], now_ns);
        if (feed_due_ns < due_ns) due_ns = feed_due_ns;
    }
    ingest->tend_due_ns = now_ns + TEND_NS;
    return due_ns;
}

void *gk_ingest_run(void *argument) {
    gk_ingest *ingest = argument;
    gk_daemon *daemon = ingest->daemon;
    while (!atomic_load(&daemon->is_stopping)) {
        int64_t spin_ns = gk_settings(daemon)->engine_spin_us * GK_MICROSECOND;
        bool is_busy = step(ingest);
        int64_t now_ns = gk_steady_ns();
        if (!is_busy && now_ns - ingest->heard_ns >= spin_ns)
            gk_bell_wait(&daemon->ingest_bell,
                         ingest->is_reading ? ingest->sockets : (void *[]){NULL},
                         tend_feeds(ingest, now_ns));
        else if (now_ns >= ingest->tend_due_ns) tend_feeds(ingest, now_ns);
    }
    int64_t end_ns = gk_steady_ns() + DRAIN_NS;
    while (!atomic_load(&daemon->has_failed) && step(ingest) && gk_steady_ns() < end_ns) continue;
    gk_batcher_cut(&ingest->intake.batcher);
    if (ingest->keeper) gk_keeper_conclude(ingest->keeper);
    if (daemon->duty) daemon->duty->conclude(daemon->duty);
    atomic_store(&daemon->ingest_ended, true);
    gk_bell_ring(&daemon->publisher_bell);
    gk_bell_ring(&daemon->control_bell);
    return NULL;
}
