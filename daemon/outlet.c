#include "daemon/outlet.h"

#include "daemon/duty.h"
#include "proto/clock.h"
#include "proto/table.h"
#include "proto/topic.h"

/* How often the audience is counted while nobody subscribes and nobody is behind. */
#define COUNT_NS (100 * GK_MILLISECOND)

/* ZeroMQ keeps a frame of up to this size within its place in the queue. */
enum { INLINE_BYTES = 32 };

/* More than the longest topic, whose name has 4,096 bytes that are all escaped. */
static const int64_t max_subscription_bytes = 16384;

bool gk_outlet_open(gk_outlet *outlet, gk_daemon *daemon, gk_error *error) {
    static const char *const names[] = {GK_TOPIC_REJECT, GK_TOPIC_BARRIER, GK_TOPIC_HEARTBEAT};
    outlet->daemon = daemon;
    for (int notice = 0; notice < GK_NOTICE_COUNT; notice++)
        gk_buffer_append(&outlet->notices[notice].name, names[notice], strlen(names[notice]));
    void *socket = outlet->socket = gk_daemon_socket(daemon, ZMQ_XPUB, GK_IO_PUBLISH, error);
    if (!socket) return false;
    gk_socket_set(socket, ZMQ_XPUB_VERBOSE, 1);
    gk_socket_set(socket, ZMQ_SNDHWM, (int)daemon->config->publish_queue_messages);
    gk_socket_set(socket, ZMQ_RCVHWM, 0); /* so that no subscription waits */
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &max_subscription_bytes, sizeof max_subscription_bytes);
    gk_socket_set(socket, ZMQ_LINGER, 2000);
    /* A frozen subscriber is dropped, and its queue with it. */
    gk_socket_set(socket, ZMQ_HEARTBEAT_IVL, 5000);
    gk_socket_set(socket, ZMQ_HEARTBEAT_TIMEOUT, 30000);
    gk_guard_serve(daemon->guard, socket, GK_MAY_READ);
    return gk_audience_open(&outlet->audience, daemon, socket, error) &&
           gk_socket_bind(socket, "publish", daemon->config->sockets_publish, daemon->publish,
                          error);
}

static void free_topics(gk_buffer *topics) {
    for (size_t i = 0; i < topics->size / sizeof(gk_topic); i++)
        gk_buffer_free(&((gk_topic *)topics->data)[i].name);
    gk_buffer_free(topics);
}

void gk_outlet_close(gk_outlet *outlet) {
    gk_audience_close(&outlet->audience);
    /* Another has the lease, or this has come by one and must hurry. */
    if (outlet->socket && outlet->daemon->post && atomic_load(&outlet->daemon->post->is_over))
        gk_socket_set(outlet->socket, ZMQ_LINGER, 0);
    if (outlet->socket) zmq_close(outlet->socket);
    for (int notice = 0; notice < GK_NOTICE_COUNT; notice++)
        gk_buffer_free(&outlet->notices[notice].name);
    for (int branch = 0; branch < GK_BRANCH_COUNT; branch++) free_topics(&outlet->topics[branch]);
    free_topics(&outlet->indicators);
}

static void note_interest(gk_daemon *daemon, gk_text prefix, bool begins) {
    if (!gk_interest_note(&daemon->interest, prefix, begins))
        gk_daemon_fail(daemon, "out of memory for a subscription");
    gk_bell_ring(&daemon->ingest_bell); /* stale scenarios or smiles may be wanted now */
}

void gk_outlet_begin(gk_outlet *outlet) {
    gk_daemon *daemon = outlet->daemon;
    const gk_words *mirrored = &daemon->config->cluster_topics;
    for (size_t i = 0; gk_role_of(daemon) == GK_ROLE_WORKER && i < mirrored->count; i++)
        note_interest(daemon, gk_text_of(mirrored->items[i]), true);
    for (int i = 0; gk_role_of(daemon) == GK_ROLE_GATEWAY && i < GK_NOTICE_COUNT; i++)
        note_interest(daemon, gk_buffer_text(&outlet->notices[i].name), true);
}

/* ZeroMQ repeats a subscription for each peer, and reports its end once the last has gone. */
static void note_subscription(gk_daemon *daemon, gk_text prefix, bool begins) {
    const gk_words *mirrored = &daemon->config->cluster_topics;
    if (gk_role_of(daemon) == GK_ROLE_GATEWAY) return;
    for (size_t i = 0; gk_role_of(daemon) == GK_ROLE_WORKER && i < mirrored->count; i++)
        if (gk_text_is(prefix, mirrored->items[i])) return;
    note_interest(daemon, prefix, begins);
}

static void count_audience(gk_outlet *outlet, int64_t now_ns) {
    if (now_ns < outlet->count_due_ns) return;
    outlet->count_due_ns = now_ns + COUNT_NS;
    gk_audience_update(&outlet->audience);
}

bool gk_outlet_listen(gk_outlet *outlet) {
    bool covers_heartbeat = false;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    for (size_t frames; (frames = gk_socket_take(outlet->socket, &frame, 1)) > 0;) {
        gk_text text = gk_frame_text(&frame);
        if (frames > 1 || text.size == 0 || (uint8_t)text.data[0] > 1) continue;
        gk_text prefix = {text.data + 1, text.size - 1};
        note_subscription(outlet->daemon, prefix, text.data[0]);
        outlet->count_due_ns = 0;
        covers_heartbeat |=
            text.data[0] && gk_text_starts_with(gk_text_of(GK_TOPIC_HEARTBEAT), prefix);
    }
    zmq_msg_close(&frame);
    count_audience(outlet, gk_steady_ns());
    return covers_heartbeat;
}

static gk_topic *topic_at(gk_buffer *topics, size_t index) {
    return gk_buffer_item(topics, index, sizeof(gk_topic));
}

gk_topic *gk_outlet_topic(gk_outlet *outlet, gk_branch branch, uint32_t index) {
    gk_topic *topic = topic_at(&outlet->topics[branch], index);
    if (!topic) return NULL;
    if (topic->name.size == 0) gk_daemon_topic(outlet->daemon, branch, index, &topic->name);
    return topic->name.failed ? NULL : topic;
}

gk_topic *gk_outlet_indicators(gk_outlet *outlet, uint32_t chart, uint32_t size) {
    const gk_daemon *daemon = outlet->daemon;
    gk_topic *topic = topic_at(&outlet->indicators, (size_t)chart * daemon->bar_sizes.count + size);
    if (!topic) return NULL;
    if (topic->name.size == 0) {
        gk_topic_of_indicators(&topic->name, gk_name_text(gk_name_at(&daemon->charts, chart)));
        gk_topic_append(&topic->name, gk_text_of(daemon->config->indicators_bars.items[size]));
    }
    return topic->name.failed ? NULL : topic;
}

static size_t count_used(const gk_buffer *topics) {
    size_t used = 0;
    for (size_t i = 0; i < topics->size / sizeof(gk_topic); i++)
        used += ((const gk_topic *)topics->data)[i].seq > 0;
    return used;
}

static void pack_used(gk_buffer *out, const gk_buffer *topics) {
    for (size_t i = 0; i < topics->size / sizeof(gk_topic); i++) {
        const gk_topic *topic = (const gk_topic *)topics->data + i;
        if (topic->seq == 0) continue;
        gk_pack_text(out, gk_buffer_text(&topic->name));
        gk_pack_int(out, topic->seq);
    }
}

void gk_outlet_pack_seqs(const gk_outlet *outlet, gk_buffer *out) {
    if (gk_role_of(outlet->daemon) == GK_ROLE_GATEWAY) {
        gk_pack_map(out, 0);
        return;
    }
    size_t used = count_used(&outlet->indicators);
    for (int branch = 0; branch < GK_BRANCH_COUNT; branch++)
        used += count_used(&outlet->topics[branch]);
    gk_pack_map(out, used);
    for (int branch = 0; branch < GK_BRANCH_COUNT; branch++)
        pack_used(out, &outlet->topics[branch]);
    pack_used(out, &outlet->indicators);
}

gk_envelope gk_outlet_envelope(const gk_outlet *outlet, const gk_topic *topic) {
    return (gk_envelope){gk_buffer_text(&topic->name), outlet->daemon->run, topic->seq};
}

bool gk_outlet_wants(gk_outlet *outlet, gk_topic *topic) {
    if (!gk_demand_is_current(&topic->demand, &outlet->daemon->interest))
        gk_demand_check(&topic->demand, &outlet->daemon->interest, gk_buffer_text(&topic->name));
    return topic->demand.is_wanted;
}

bool gk_outlet_advance(gk_outlet *outlet, gk_topic *topic) {
    topic->seq++;
    return gk_outlet_wants(outlet, topic);
}

bool gk_outlet_may_speak(const gk_outlet *outlet) {
    gk_daemon *daemon = outlet->daemon;
    if (gk_role_of(daemon) != GK_ROLE_WORKER) return true;
    if (!atomic_load(&daemon->is_silenced) && gk_daemon_await_lease(daemon)) return true;
    atomic_store(&daemon->is_silenced, true);
    return false;
}

static void mirror(const gk_outlet *outlet, const gk_topic *topic, const gk_buffer *body) {
    gk_duty *duty = outlet->daemon->duty;
    if (duty && duty->mirror && gk_outlet_may_speak(outlet))
        duty->mirror(duty, gk_buffer_text(&topic->name), gk_buffer_text(body));
}

void gk_outlet_send(gk_outlet *outlet, const gk_topic *topic, gk_buffer *body) {
    gk_counters *counters = &outlet->daemon->counters;
    atomic_llong *unsent = &outlet->daemon->unsent_published_bytes;
    gk_buffer name = {0}; /* a long one takes memory of its own, which must be counted */
    if (topic->name.size > INLINE_BYTES)
        gk_buffer_append(&name, topic->name.data, topic->name.size);
    if (body->failed || name.failed) {
        gk_buffer_free(&name);
        gk_buffer_free(body);
        gk_daemon_fail(outlet->daemon, "out of memory for a message");
        return;
    }
    gk_pace_admit(&outlet->pace, &outlet->audience, gk_socket_cost(&name) + gk_socket_cost(body));
    mirror(outlet, topic, body); /* NATS can hold this up for longer than a lease */
    if (!gk_outlet_may_speak(outlet)) {
        gk_buffer_free(&name);
        gk_buffer_free(body);
        return;
    }
    gk_count(counters, GK_COUNTER_PUBLISHED, 1);
    gk_count(counters, GK_COUNTER_PUBLISHED_BYTES, (int64_t)body->size);
    if (name.data) gk_socket_give(outlet->socket, &name, ZMQ_SNDMORE, unsent);
    else zmq_send(outlet->socket, topic->name.data, topic->name.size, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    gk_socket_give(outlet->socket, body, 0, unsent);
}

static gk_buffer enclosed(gk_envelope envelope, const gk_buffer *table) {
    gk_buffer body = {0};
    gk_buffer_reserve(&body, envelope.topic.size + table->size + 64);
    gk_envelope_pack(&body, &envelope, GK_TABLE_KEYS);
    gk_buffer_append(&body, table->data, table->size);
    body.failed |= table->failed;
    return body;
}

bool gk_outlet_send_table(gk_outlet *outlet, gk_branch branch, uint32_t index,
                          const gk_buffer *table) {
    gk_topic *topic = gk_outlet_topic(outlet, branch, index);
    if (!topic || !gk_outlet_advance(outlet, topic) || (table->size == 0 && !table->failed))
        return topic != NULL;
    gk_buffer body = enclosed(gk_outlet_envelope(outlet, topic), table);
    gk_outlet_send(outlet, topic, &body);
    return true;
}

/* A trade that is valued alone has no topic, and so goes by its branch. */
bool gk_outlet_add_frame(gk_outlet *outlet, gk_snapshot *snapshot, gk_branch branch, uint32_t index,
                         const gk_buffer *table) {
    gk_envelope envelope = {gk_text_of(gk_branch_prefixes[branch]), outlet->daemon->run};
    if (index != GK_NONE) {
        const gk_topic *topic = gk_outlet_topic(outlet, branch, index);
        if (!topic) return false;
        envelope = gk_outlet_envelope(outlet, topic);
    }
    gk_buffer frame = enclosed(envelope, table);
    return gk_snapshot_add(snapshot, &frame);
}
