#include "daemon/daemon.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/log.h"
#include "daemon/risk/shifts.h"
#include "daemon/thread.h"
#include "proto/clock.h"
#include "proto/topic.h"

/* A broken GPU can hang the calls that would end the daemon in order. */
#define FAILING_S 20

bool gk_snapshot_add(gk_snapshot *snapshot, gk_buffer *frame) {
    if (!frame->failed) gk_buffer_append(&snapshot->frames, frame, sizeof *frame);
    if (!frame->failed && !snapshot->frames.failed) return true;
    gk_buffer_free(frame);
    return false;
}

void gk_daemon_topic(const gk_daemon *daemon, gk_branch branch, uint32_t index, gk_buffer *topic) {
    bool is_book = branch == GK_BRANCH_RISK || branch == GK_BRANCH_SCENARIO;
    gk_topic_of(topic, gk_branch_prefixes[branch],
                gk_name_text(gk_name_at(is_book ? daemon->books : &daemon->underlyings, index)));
}

gk_options gk_daemon_engine_options(const gk_config *config) {
    /* A gateway's book has definitions and no prices. */
    if (gk_config_is_gateway(config)) return (gk_options){.backend = GK_BACKEND_CPU, .threads = 1};
    return (gk_options){.backend = (gk_backend_kind)config->engine_backend,
                        .gpu = (int)config->engine_gpu,
                        .threads = (int)config->engine_threads,
                        .vector = (gk_vector_path)config->engine_vector};
}

/* The bits of ZeroMQ's threads that serve `use`. Several for publishing serve nothing else, as a
 * new connection goes to the one with the fewest. */
static uint64_t affinity_of(const gk_config *config, gk_io_use use) {
    if (use == GK_IO_INPUT) return 1;
    if (use == GK_IO_OUTPUT || config->publish_io_threads == 1) return 2;
    return ((UINT64_C(1) << config->publish_io_threads) - 1) << 2;
}

static bool prepare(gk_daemon *daemon, gk_error *error) {
    gk_options options = gk_daemon_engine_options(daemon->config);
    gk_fault fault;
    if (!gk_config_bar_sizes(daemon->config, &daemon->bar_sizes, error) ||
        !gk_shifts_of(daemon->config, &daemon->grid, error))
        return false;
    if (gk_config_is_gateway(daemon->config)) daemon->bar_sizes.count = 0;
    daemon->indicators = gk_config_indicators(daemon->config, error);
    if (!daemon->indicators) return false;
    daemon->engine =
        gk_engine_create(&options, gk_config_columns(daemon->config) & GK_COLS_ALL, &fault);
    if (!daemon->engine)
        return gk_fail(error, "backend %s: %s", gk_backend_names[options.backend], fault.message);
    gk_engine_use_indicators(daemon->engine, daemon->indicators);
    int io_threads = 64 - __builtin_clzll(affinity_of(daemon->config, GK_IO_PUBLISH));
    bool ok = (daemon->context = zmq_ctx_new()) &&
              zmq_ctx_set(daemon->context, ZMQ_IO_THREADS, io_threads) == 0 &&
              gk_bell_open(&daemon->ingest_bell) && gk_bell_open(&daemon->publisher_bell) &&
              gk_bell_open(&daemon->control_bell);
    if (!ok) return gk_fail(error, "cannot start: %s", zmq_strerror(errno));
    daemon->guard = gk_guard_create(daemon->context, daemon->config, &daemon->counters, error);
    return daemon->guard != NULL;
}

gk_daemon *gk_daemon_create(const gk_config *config, gk_error *error) {
    gk_daemon *daemon = aligned_alloc(_Alignof(gk_daemon), sizeof *daemon);
    if (!daemon) {
        gk_fail(error, "out of memory");
        return NULL;
    }
    memset(daemon, 0, sizeof *daemon);
    daemon->config = config;
    gk_interest_start(&daemon->interest);
    atomic_init(&daemon->live, config);
    daemon->run = gk_wall_ns() / GK_MICROSECOND; /* exact as a double, for readers of JSON */
    daemon->started_ns = gk_steady_ns();
    if (prepare(daemon, error)) return daemon;
    gk_daemon_destroy(daemon);
    return NULL;
}

void gk_daemon_destroy(gk_daemon *daemon) {
    gk_guard_destroy(daemon->guard);
    if (daemon->context) zmq_ctx_term(daemon->context);
    gk_engine_destroy(daemon->engine);
    gk_indicator_set_free(daemon->indicators);
    gk_names_free(&daemon->charts);
    gk_directory_free(&daemon->directory);
    gk_names_free(&daemon->underlyings);
    for (size_t i = 0; i < GK_COUNT(daemon->agendas); i++) {
        gk_buffer_free(&daemon->agendas[i].notices);
        gk_buffer_free(&daemon->agendas[i].read_outs);
        gk_buffer_free(&daemon->agendas[i].charts);
        gk_buffer_free(&daemon->agendas[i].slot_changes);
        gk_manifest_free(&daemon->agendas[i].accounts);
        gk_manifest_free(&daemon->agendas[i].listing);
        gk_buffer_free(&daemon->agendas[i].inquiry.indices);
        gk_round_free(daemon->agendas[i].round);
    }
    gk_interest_free(&daemon->interest);
    gk_bell_close(&daemon->ingest_bell);
    gk_bell_close(&daemon->publisher_bell);
    gk_bell_close(&daemon->control_bell);
    free(daemon);
}

void *gk_daemon_socket(const gk_daemon *daemon, int type, gk_io_use use, gk_error *error) {
    /* A frame over this costs its sender the connection. A smaller one is read, so that it can be
     * refused by name and spare what follows it. */
    int64_t max_frame_bytes = 16 * daemon->config->limits_max_message_bytes;
    uint64_t affinity = affinity_of(daemon->config, use);
    void *socket = zmq_socket(daemon->context, type);
    if (!socket) {
        gk_fail(error, "cannot open a socket: %s", zmq_strerror(errno));
        return NULL;
    }
    gk_socket_set(socket, ZMQ_LINGER, 0);
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &max_frame_bytes, sizeof max_frame_bytes);
    zmq_setsockopt(socket, ZMQ_AFFINITY, &affinity, sizeof affinity);
    return socket;
}

void gk_daemon_end_snapshot(gk_daemon *daemon, gk_snapshot *snapshot) {
    atomic_store(&snapshot->stage, GK_SNAPSHOT_DONE);
    gk_bell_ring(&daemon->control_bell);
}

void gk_daemon_probe(gk_daemon *daemon) {
    atomic_store(&daemon->wants_probe, true);
    gk_bell_ring(&daemon->ingest_bell);
}

bool gk_daemon_await_lease(gk_daemon *daemon) {
    for (; !gk_post_is_held(daemon->post); gk_nap()) {
        if (atomic_load(&daemon->post->is_over) || atomic_load(&daemon->is_stopping)) return false;
        atomic_store(&daemon->held_up_ns, gk_steady_ns());
    }
    return true;
}

void gk_daemon_stop(gk_daemon *daemon) {
    atomic_store(&daemon->is_stopping, true);
    gk_bell_ring(&daemon->ingest_bell);
    gk_bell_ring(&daemon->publisher_bell);
    gk_bell_ring(&daemon->control_bell);
}

void gk_daemon_fail(gk_daemon *daemon, const char *cause) {
    if (atomic_exchange(&daemon->has_failed, true)) return;
    gk_log(GK_LOG_ERROR, "%s", cause);
    alarm(FAILING_S);
    gk_daemon_stop(daemon);
    kill(getpid(), SIGTERM); /* the main thread waits for one */
}
