#include "tests/bench/wire.h"

#include <errno.h>

#include "proto/topic.h"
#include "tests/bench/bench.h"
#include "tests/support/suite.h"

/* As in the client library's subscriber. */
enum { RECEIVE_QUEUE_MESSAGES = 10000 };

#define SPIN_NS (200 * GK_MICROSECOND)

void gk_wire_open(gk_wire *wire, const char *ingest, const char *publish, int queue_messages) {
    gk_wire_open_to(wire, ingest, publish, queue_messages, GK_TOPIC_GREEKS);
}

void gk_wire_open_to(gk_wire *wire, const char *ingest, const char *publish, int queue_messages,
                     const char *prefix) {
    gk_wire_open_to_all(wire, ingest, publish, queue_messages, (const char *[]){prefix, NULL});
}

void gk_wire_open_to_all(gk_wire *wire, const char *ingest, const char *publish, int queue_messages,
                         const char *const *prefixes) {
    const int patience_ms = GK_PATIENCE_MS;
    gk_error error;
    gk_require(gk_link_open(&wire->push, ZMQ_PUSH, ingest, queue_messages, &error) &&
                   gk_link_open(&wire->sub, ZMQ_SUB, publish, RECEIVE_QUEUE_MESSAGES, &error),
               "%s", error.message);
    for (; *prefixes; prefixes++)
        gk_require(gk_link_subscribe(&wire->sub, *prefixes, &error), "%s", error.message);
    gk_require(gk_link_subscribe(&wire->sub, GK_TOPIC_HEARTBEAT, &error), "%s", error.message);
    zmq_setsockopt(wire->push.socket, ZMQ_SNDTIMEO, &patience_ms, sizeof patience_ms);
    zmq_setsockopt(wire->sub.socket, ZMQ_RCVTIMEO, &patience_ms, sizeof patience_ms);
    zmq_msg_init(&wire->topic);
    zmq_msg_init(&wire->body);
    wire->unpacker = (gk_unpacker){0};
    gk_require(gk_link_await(&wire->push, ZMQ_POLLOUT, gk_deadline_ns(patience_ms)),
               "cannot connect to %s", ingest);
    do gk_wire_receive(wire);
    while (!gk_wire_has_heartbeat(wire));
}

void gk_wire_close(gk_wire *wire) {
    zmq_msg_close(&wire->topic);
    zmq_msg_close(&wire->body);
    gk_unpacker_free(&wire->unpacker);
    gk_link_close(&wire->push, 0);
    gk_link_close(&wire->sub, 0);
}

void gk_wire_send(gk_wire *wire, gk_text message) {
    while (zmq_send(wire->push.socket, message.data, message.size, 0) < 0)
        gk_require(errno == EINTR, "cannot send to %s: %s", wire->push.endpoint,
                   zmq_strerror(errno));
}

static void receive_frame(gk_wire *wire, zmq_msg_t *frame) {
    while (zmq_msg_recv(frame, wire->sub.socket, 0) < 0)
        gk_require(errno == EINTR, "nothing came from %s: %s", wire->sub.endpoint,
                   zmq_strerror(errno));
}

void gk_wire_receive(gk_wire *wire) {
    receive_frame(wire, &wire->topic);
    receive_frame(wire, &wire->body);
}

bool gk_wire_has_heartbeat(gk_wire *wire) {
    return gk_text_is(gk_frame_text(&wire->topic), GK_TOPIC_HEARTBEAT);
}

gk_message gk_wire_read(gk_wire *wire) {
    gk_message message;
    gk_error error;
    gk_require(gk_message_read(&wire->unpacker, gk_frame_text(&wire->body), &message, &error), "%s",
               error.message);
    return message;
}

void gk_wait_until(int64_t when_ns) {
    int64_t wake_ns = when_ns - SPIN_NS;
    struct timespec wake = {wake_ns / GK_SECOND, wake_ns % GK_SECOND};
    if (gk_steady_ns() < wake_ns) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
    while (gk_steady_ns() < when_ns) continue;
}
