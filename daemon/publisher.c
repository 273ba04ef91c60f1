#include "daemon/publisher.h"

#include <stdlib.h>

#include "daemon/duty.h"
#include "daemon/gatherer.h"
#include "daemon/greeks.h"
#include "daemon/health.h"
#include "daemon/log.h"
#include "daemon/risk/analyst.h"
#include "daemon/risk/bookkeeper.h"
#include "daemon/risk/listing.h"
#include "daemon/state/scribe.h"
#include "proto/clock.h"

/* How long a stopping daemon waits for the rounds that barriers need. */
#define STOP_GRACE_NS GK_SECOND

/* A crowd of new subscribers shares one early heartbeat. */
#define HEARTBEAT_GAP_NS (10 * GK_MILLISECOND)

struct gk_publisher {
    gk_daemon *daemon;
    gk_outlet outlet;
    gk_gatherer gatherer;
    gk_chronicle chronicle;
    gk_bookkeeper bookkeeper;
    gk_buffer standings;
    uint32_t columns;
    uint64_t ticket; /* up to which the journal is known to be written */
    int64_t beat_ns, beat_due_ns, worked_ns, stop_due_ns;
    int64_t spent_ns[GK_TIMED_COUNT]; /* on the batch in hand */
};

gk_publisher *gk_publisher_create(gk_daemon *daemon, gk_error *error) {
    gk_publisher *publisher = calloc(1, sizeof *publisher);
    if (!publisher) {
        gk_fail(error, "out of memory");
        return NULL;
    }
    publisher->daemon = daemon;
    publisher->columns = gk_config_columns(daemon->config);
    if (gk_outlet_open(&publisher->outlet, daemon, error) &&
        ((gk_chronicle_start(&publisher->chronicle, &publisher->outlet) &&
          (daemon->analyst = gk_analyst_create(daemon))) ||
         gk_fail(error, "out of memory")))
        return publisher;
    gk_publisher_destroy(publisher);
    return NULL;
}

void gk_publisher_destroy(gk_publisher *publisher) {
    if (!publisher) return;
    gk_analyst_destroy(publisher->daemon->analyst);
    gk_buffer_free(&publisher->standings);
    gk_bookkeeper_free(&publisher->bookkeeper);
    gk_outlet_close(&publisher->outlet);
    gk_buffer_free(&publisher->gatherer.cells);
    gk_chronicle_free(&publisher->chronicle);
    free(publisher);
}

gk_chronicle *gk_publisher_chronicle(gk_publisher *publisher) {
    return &publisher->chronicle;
}

static void beat(gk_publisher *publisher, const char *health) {
    const gk_daemon *daemon = publisher->daemon;
    gk_outlet *outlet = &publisher->outlet;
    gk_topic *topic = &outlet->notices[GK_NOTICE_HEARTBEAT];
    if (!gk_outlet_advance(outlet, topic)) return;
    gk_envelope envelope = gk_outlet_envelope(outlet, topic);
    gk_buffer body = {0};
    gk_envelope_pack(&body, &envelope, 8 + GK_HEALTH_KEYS);
    gk_pack_key_int(&body, "ts", gk_wall_ns());
    gk_pack_key_string(&body, "health", health);
    gk_pack_key_string(&body, "backend", gk_backend_names[gk_engine_info(daemon->engine)->backend]);
    gk_pack_key_int(&body, "contracts", gk_counted(&daemon->counters, GK_COUNTER_CONTRACTS));
    gk_pack_key_int(&body, "records", gk_counted(&daemon->counters, GK_COUNTER_RECORDS));
    gk_pack_key_int(&body, "rejected", gk_counted(&daemon->counters, GK_COUNTER_REJECTED));
    gk_pack_key_int(&body, "no_rate", gk_counted(&daemon->counters, GK_COUNTER_NO_RATE));
    gk_health_pack(&body, daemon, gk_steady_ns());
    gk_pack_string(&body, "topics");
    gk_outlet_pack_seqs(outlet, &body);
    gk_outlet_send(outlet, topic, &body);
}

static void take_subscriptions(gk_publisher *publisher) {
    if (gk_outlet_listen(&publisher->outlet))
        publisher->beat_due_ns = publisher->beat_ns + HEARTBEAT_GAP_NS;
}

static void report_to_gateway(gk_publisher *publisher) {
    gk_duty *duty = publisher->daemon->duty;
    if (duty && duty->report && gk_outlet_may_speak(&publisher->outlet)) duty->report(duty);
}

static void tend_subscribers(gk_publisher *publisher, int64_t now_ns) {
    take_subscriptions(publisher);
    if (now_ns < publisher->beat_due_ns) return;
    beat(publisher, gk_is_in_trouble(publisher->daemon) ? "degraded" : "ok");
    report_to_gateway(publisher);
    publisher->beat_ns = now_ns;
    publisher->beat_due_ns = now_ns + GK_SECOND;
    /* ZeroMQ takes in subscriptions as it sends. A peer that got this heartbeat counts on its own,
     * so they must be known before the next message is judged unwanted. */
    take_subscriptions(publisher);
}

static bool publish_rows(gk_publisher *publisher, const gk_result *part) {
    const gk_names *contracts = &publisher->daemon->directory.contracts;
    gk_outlet *outlet = &publisher->outlet;
    for (uint32_t first = 0, end = 0; first < part->rows; first = end) {
        uint32_t underlying = gk_name_at(contracts, part->keys[first].contract)->underlying;
        while (end < part->rows && end - first < GK_MESSAGE_ROWS &&
               gk_name_at(contracts, part->keys[end].contract)->underlying == underlying)
            end++;
        gk_topic *topic = gk_outlet_topic(outlet, GK_BRANCH_GREEKS, underlying);
        if (!topic) return false;
        if (!gk_outlet_advance(outlet, topic)) continue;
        gk_envelope envelope = gk_outlet_envelope(outlet, topic);
        gk_buffer body = {0};
        gk_greeks_pack(&body, &envelope, part, first, end - first, publisher->columns, contracts);
        gk_outlet_send(outlet, topic, &body);
    }
    gk_count(&publisher->daemon->counters, GK_COUNTER_ROWS, part->rows);
    return true;
}

static void publish_notices(gk_outlet *outlet, const gk_buffer *notices, bool echoes) {
    gk_notice_head head;
    for (size_t at = 0; at < notices->size; at += sizeof head + head.bytes) {
        memcpy(&head, notices->data + at, sizeof head);
        gk_topic *topic = &outlet->notices[head.notice];
        if ((head.notice == GK_NOTICE_BARRIER && !echoes) || !gk_outlet_advance(outlet, topic))
            continue;
        gk_envelope envelope = gk_outlet_envelope(outlet, topic);
        gk_buffer body = {0};
        gk_envelope_pack(&body, &envelope, head.pairs);
        gk_buffer_append(&body, notices->data + at + sizeof head, head.bytes);
        gk_outlet_send(outlet, topic, &body);
    }
}

static bool is_out_of_time(gk_publisher *publisher, int64_t now_ns) {
    if (!publisher->stop_due_ns && atomic_load(&publisher->daemon->is_stopping))
        publisher->stop_due_ns = now_ns + STOP_GRACE_NS;
    return publisher->stop_due_ns && now_ns >= publisher->stop_due_ns;
}

/* An echo promises that all earlier input is published, and that no later input is. False if the
 * daemon ends before it can keep that promise. */
static bool await_rounds(gk_publisher *publisher) {
    gk_daemon *daemon = publisher->daemon;
    while (gk_analyst_owes(daemon->analyst)) {
        int64_t now_ns = gk_steady_ns();
        if (atomic_load(&daemon->has_failed) || is_out_of_time(publisher, now_ns)) return false;
        tend_subscribers(publisher, now_ns);
        if (!gk_analyst_deliver(daemon->analyst, &publisher->outlet, true, now_ns))
            gk_bell_wait(&daemon->publisher_bell, (void *[]){publisher->outlet.socket, NULL},
                         publisher->beat_due_ns);
    }
    return true;
}

static void end_batch(gk_publisher *publisher, const gk_agenda *agenda) {
    bool echoes = !agenda->has_barrier || await_rounds(publisher);
    if (atomic_load(&publisher->daemon->has_failed)) return;
    if (!echoes)
        gk_log(GK_LOG_WARNING,
               "a barrier is not echoed, as its scenarios or smiles are unfinished");
    publish_notices(&publisher->outlet, &agenda->notices, echoes);
    if (agenda->has_barrier && agenda->ordinal && echoes) {
        atomic_store(&publisher->daemon->post->barrier, agenda->ordinal);
        report_to_gateway(publisher);
    }
    if (agenda->ends_snapshot) gk_daemon_end_snapshot(publisher->daemon, agenda->snapshot);
}

/* Books the time since `*since_ns` to a stage, and moves that on. */
static void spend(gk_publisher *publisher, gk_timed_stage stage, int64_t *since_ns) {
    int64_t now_ns = gk_steady_ns();
    publisher->spent_ns[stage] += now_ns - *since_ns;
    *since_ns = now_ns;
}

static void time_batch(gk_publisher *publisher, int64_t arrival_ns, int64_t now_ns) {
    gk_counters *counters = &publisher->daemon->counters;
    if (arrival_ns) gk_histogram_add(&counters->latency, now_ns - arrival_ns);
    for (int stage = GK_TIMED_ENGINE; stage <= GK_TIMED_PUBLISH; stage++) {
        if (arrival_ns && publisher->spent_ns[stage])
            gk_histogram_add(&counters->stages[stage], publisher->spent_ns[stage]);
        publisher->spent_ns[stage] = 0;
    }
}

/* Publishes one part. False if there was none. */
static bool step(gk_publisher *publisher, int64_t now_ns) {
    gk_daemon *daemon = publisher->daemon;
    gk_result part;
    gk_fault fault;
    gk_next next = gk_engine_next(daemon->engine, &part, &fault);
    if (next == GK_NEXT_FAILED) gk_daemon_fail(daemon, fault.message);
    if (next != GK_NEXT_READY) return false;
    spend(publisher, GK_TIMED_ENGINE, &now_ns);

    gk_agenda *agenda = gk_agenda_of(daemon, part.batch);
    if (agenda->ticket > publisher->ticket) {
        gk_scribe_await(daemon->scribe, publisher->ticket = agenda->ticket);
        spend(publisher, GK_TIMED_JOURNAL, &now_ns);
    }
    if ((!part.is_read_out && !publish_rows(publisher, &part)) ||
        !gk_gatherer_take(&publisher->gatherer, &publisher->outlet, agenda, &part) ||
        !gk_chronicle_take(&publisher->chronicle, agenda, &part) ||
        !gk_bookkeeper_take(&publisher->bookkeeper, &publisher->outlet, agenda, &part) ||
        !gk_listing_take(&publisher->standings, daemon, agenda, &part) ||
        !gk_analyst_take(daemon->analyst, agenda, &part))
        gk_daemon_fail(daemon, "out of memory for a message");
    spend(publisher, GK_TIMED_PUBLISH, &now_ns);
    if (part.is_last) time_batch(publisher, agenda->arrival_ns, now_ns);
    if (part.is_last) end_batch(publisher, agenda);
    gk_engine_release(daemon->engine);
    if (part.is_last && atomic_exchange(&daemon->awaits_engine, false))
        gk_bell_ring(&daemon->ingest_bell);
    return true;
}

/* No subscription is taken in, so no message is made of input that an earlier run has published.
 * False if the daemon stops before it is restored. */
static bool help_restore(gk_publisher *publisher) {
    gk_daemon *daemon = publisher->daemon;
    for (;;) {
        bool is_stopping = atomic_load(&daemon->is_stopping);
        if (!atomic_load(&daemon->is_restoring)) return true;
        if (is_stopping) return false;
        if (!step(publisher, gk_steady_ns()))
            gk_bell_wait(&daemon->publisher_bell, (void *[]){NULL}, INT64_MAX);
    }
}

static int64_t wake_ns(const gk_publisher *publisher) {
    int64_t due_ns = gk_analyst_due_ns(publisher->daemon->analyst);
    return due_ns < publisher->beat_due_ns ? due_ns : publisher->beat_due_ns;
}

void *gk_publisher_run(void *argument) {
    gk_publisher *publisher = argument;
    gk_daemon *daemon = publisher->daemon;
    if (!help_restore(publisher)) return NULL;
    gk_outlet_begin(&publisher->outlet);
    while (!atomic_load(&daemon->has_failed)) {
        bool is_last_chance = atomic_load(&daemon->ingest_ended);
        int64_t now_ns = gk_steady_ns();
        tend_subscribers(publisher, now_ns);
        bool has_worked = step(publisher, gk_steady_ns());
        has_worked |= gk_analyst_deliver(daemon->analyst, &publisher->outlet, false, now_ns);
        if (has_worked) publisher->worked_ns = now_ns;
        else if (is_last_chance) break;
        else if (now_ns - publisher->worked_ns >=
                 gk_settings(daemon)->engine_spin_us * GK_MICROSECOND)
            gk_bell_wait(&daemon->publisher_bell, (void *[]){publisher->outlet.socket, NULL},
                         wake_ns(publisher));
    }
    beat(publisher, "stopping");
    atomic_store(&daemon->publisher_ended, true);
    gk_bell_ring(&daemon->control_bell);
    return NULL;
}
