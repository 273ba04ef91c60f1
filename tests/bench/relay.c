#include "tests/bench/relay.h"

#include <errno.h>
#include <stdlib.h>

#include "proto/topic.h"
#include "tests/bench/bench.h"

#define RELAY_FLAG "--be-relay"
#define BURSTS "bursts" /* in place of the size of a reply */

/* It queues without limit, or most of a burst would be dropped. */
static void *bind_any_port(void *context, int type, char *endpoint, size_t capacity) {
    void *socket = zmq_socket(context, type);
    gk_require(socket && zmq_setsockopt(socket, ZMQ_SNDHWM, &(int){0}, sizeof(int)) == 0 &&
                   zmq_bind(socket, "tcp://127.0.0.1:*") == 0 &&
                   zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, endpoint, &capacity) == 0,
               "cannot bind: %s", zmq_strerror(errno));
    return socket;
}

static void publish(void *socket, const char *topic, const void *body, size_t size) {
    zmq_send(socket, topic, strlen(topic), ZMQ_SNDMORE);
    zmq_send(socket, body, size, 0);
}

static void greet_subscriber(void *socket) {
    char subscription[64] = "";
    while (!strstr(subscription, GK_TOPIC_HEARTBEAT))
        gk_require(zmq_recv(socket, subscription, sizeof subscription - 1, 0) >= 0, "%s",
                   zmq_strerror(errno));
    publish(socket, GK_TOPIC_HEARTBEAT, "", 0);
}

static void open_sockets(void **in, void **out) {
    char ingest[128];
    char published[128];
    void *context = zmq_ctx_new();
    *in = bind_any_port(context, ZMQ_PULL, ingest, sizeof ingest);
    *out = bind_any_port(context, ZMQ_XPUB, published, sizeof published);
    fprintf(stderr, "ready: %s %s\n", ingest, published);
    greet_subscriber(*out);
}

/* An empty message asks for the count of the others, which goes out as a heartbeat. */
static _Noreturn void serve(void *in, void *out, const char *topic, size_t reply_bytes) {
    const void *reply = gk_bench_alloc(reply_bytes, 1);
    uint64_t count = 0;
    zmq_msg_t message;
    zmq_msg_init(&message);
    for (;;) {
        int size = zmq_msg_recv(&message, in, 0);
        if (size == 0) publish(out, GK_TOPIC_HEARTBEAT, &count, sizeof count);
        if (size <= 0) continue;
        count++;
        if (reply_bytes) publish(out, topic, reply, reply_bytes);
    }
}

/* ZeroMQ is lent the bodies, as greekd's are handed over without a copy. */
static _Noreturn void serve_bursts(void *in, void *out, const char *topic) {
    enum { MOST_BYTES = 16 << 20 };
    char *body = memset(gk_bench_alloc(MOST_BYTES, 1), 1, MOST_BYTES);
    zmq_msg_t sizes;
    zmq_msg_init(&sizes);
    for (;;) {
        if (zmq_msg_recv(&sizes, in, 0) < 0) continue;
        for (size_t at = 0; at < zmq_msg_size(&sizes); at += sizeof(uint32_t)) {
            uint32_t size;
            memcpy(&size, (char *)zmq_msg_data(&sizes) + at, sizeof size);
            gk_require(size <= MOST_BYTES, "a message of %u bytes is too long", size);
            zmq_send(out, topic, strlen(topic), ZMQ_SNDMORE);
            zmq_send_const(out, body, size, 0);
        }
    }
}

void gk_relay_serve_if_asked(int argc, char **argv) {
    if (argc != 4 || strcmp(argv[1], RELAY_FLAG) != 0) return;
    void *in;
    void *out;
    open_sockets(&in, &out);
    if (strcmp(argv[3], BURSTS) == 0) serve_bursts(in, out, argv[2]);
    serve(in, out, argv[2], strtoul(argv[3], NULL, 10));
}

static void start(gk_relay *relay, const char *topic, const char *reply, int queue_messages) {
    gk_process *process = &relay->process;
    char ingest[128];
    char published[128];
    gk_process_start(process, GK_ARGS(program_invocation_short_name, RELAY_FLAG, topic, reply),
                     NULL);
    gk_require(gk_process_await(process, &process->err, "\n") &&
                   sscanf(process->err.data, "ready: %127s %127s", ingest, published) == 2,
               "the relay did not start: %s", process->err.data);
    gk_wire_open(&relay->wire, ingest, published, queue_messages);
}

void gk_relay_open(gk_relay *relay, const char *topic, size_t reply_bytes, int queue_messages) {
    char size[24];
    snprintf(size, sizeof size, "%zu", reply_bytes);
    start(relay, topic, size, queue_messages);
}

void gk_relay_open_bursts(gk_relay *relay, const char *topic) {
    start(relay, topic, BURSTS, 0);
}

void gk_relay_burst(gk_relay *relay, const gk_buffer *sizes) {
    gk_wire_send(&relay->wire, gk_buffer_text(sizes));
    for (size_t i = 0; i < GK_LENGTH(*sizes, uint32_t); i++) {
        gk_wire_receive(&relay->wire);
        gk_require(zmq_msg_size(&relay->wire.body) == GK_ARRAY(*sizes, uint32_t)[i],
                   "the relay lost messages");
    }
}

uint64_t gk_relay_count(gk_relay *relay) {
    uint64_t count;
    gk_wire_send(&relay->wire, gk_text_of(""));
    do gk_wire_receive(&relay->wire);
    while (!gk_wire_has_heartbeat(&relay->wire));
    memcpy(&count, zmq_msg_data(&relay->wire.body), sizeof count);
    return count;
}

void gk_relay_close(gk_relay *relay) {
    gk_wire_close(&relay->wire);
    gk_process_free(&relay->process);
}
