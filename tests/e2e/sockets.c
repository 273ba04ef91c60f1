/* Peers that come, go, stall and overstep, and the daemon's own end. Each case has its own daemon.
 */
#include <signal.h>
#include <stdio.h>

#include "tests/e2e/rig.h"

/* A publisher of ticks that can tell when greekd has subscribed. */
static void *open_feed(void) {
    void *feed = gk_wire_open(ZMQ_XPUB);
    gk_wire_set(feed, ZMQ_XPUB_VERBOSE, 1);
    return feed;
}

static void await_subscription(void *feed, const char *prefix) {
    const char *news = "";
    while (news[0] != 1) news = json_string_value(json_array_get(gk_rig_receive(feed), 0));
    assert_string_equal(news + 1, prefix);
}

/* Sends a price for U, and returns C's spot once that is published. */
static double spot_after(void *feed, const char *topic, int price) {
    if (topic) gk_wire_send_bytes(feed, gk_text_of(topic), ZMQ_SNDMORE);
    gk_wire_send(feed,
                 "[{'type': 'trade', 'symbol': 'U', 'price': %d, " AT_T0 "},"
                 " {'type': 'barrier', 'tag': 'fed'}]",
                 price);
    assert_key_text(gk_rig_await("barrier/"), "tag", "fed");
    return gk_get_real(gk_rig_row("C"), "spot");
}

static void send_filler(void *socket, size_t size) {
    gk_buffer filler = {0};
    char *bytes = gk_buffer_extend(&filler, size);
    if (bytes) memset(bytes, 0, size);
    gk_wire_send_bytes(socket, gk_buffer_text(&filler), 0);
    gk_buffer_free(&filler);
}

static void feeds_are_read_and_outlast_an_oversized_frame(void **state) {
    (void)state;
    void *first = open_feed();
    void *second = open_feed();
    const char *endpoint = gk_wire_bind(first);
    gk_rig_start(GK_ARGS("--feed", endpoint, "--feed", gk_wire_bind(second), "--set",
                         "limits.max_message_bytes=1024"));
    await_subscription(first, "");
    await_subscription(second, "");
    gk_rig_define("C", "U", 100);
    assert_near(spot_after(first, NULL, 101), 101, 0);
    assert_near(spot_after(second, "any topic", 102), 102, 0);

    send_filler(first, 16 * 1024);
    assert_key_text(gk_rig_await("reject/"), "reason", "too_large");
    for (int round = 0; round < 2; round++) {
        send_filler(first, 16 * 1024 + 1);
        assert_near(spot_after(second, NULL, 103), 103, 0);
        await_subscription(first, "");
        assert_near(spot_after(first, NULL, 104), 104, 0);
    }
    assert_logged(endpoint);

    /* The publisher restarts. */
    gk_wire_close(first);
    first = open_feed();
    while (zmq_bind(first, endpoint) != 0) gk_rig_await("heartbeat/");
    await_subscription(first, "");
    assert_near(spot_after(first, NULL, 105), 105, 0);

    send_filler(gk_rig.feed, 16 * 1024 + 1);
    assert_near(spot_after(gk_wire_connect(ZMQ_PUSH, gk_rig.daemon.ingest), NULL, 106), 106, 0);
}

/* ZeroMQ loses the subscriptions past a socket's send limit, which is 1,000 by default. */
static void every_feed_topic_is_subscribed(void **state) {
    (void)state;
    enum { TOPICS = 2500 };
    static char setting[32 + 8 * TOPICS];
    int used = sprintf(setting, "input.feed_topics=");
    for (int i = 0; i < TOPICS; i++) used += sprintf(setting + used, "t%d/ ", i);
    void *feed = open_feed();
    gk_rig_start(GK_ARGS("--feed", gk_wire_bind(feed), "--set", setting));
    for (int i = 0; i < TOPICS; i++) gk_rig_receive(feed);
    gk_rig_define("C", "U", 100);
    gk_wire_send_bytes(feed, gk_text_of("other/"), ZMQ_SNDMORE);
    gk_wire_send(feed, "{}");
    assert_near(spot_after(feed, "t2499/U", 101), 101, 0);
    assert_int_equal(gk_rig_counter("rejected"), 0);
}

static void ingest_pushes_back_and_loses_nothing(void **state) {
    (void)state;
    enum { TRADES = 5000 };
    gk_rig_start(GK_ARGS("--set", "input.queue_messages=1", "--set", "batch.max_records=1"));
    for (int i = 0; i < TRADES; i++) gk_rig_trade("U", i);
    gk_rig_sync("");
    assert_int_equal(gk_rig_counter("records"), TRADES + 1);
}

static void *subscribe_live(const char *prefix) {
    void *subscriber = gk_wire_connect(ZMQ_SUB, gk_rig.daemon.publish);
    gk_wire_subscribe(subscriber, prefix);
    gk_wire_subscribe(subscriber, "heartbeat/");
    gk_rig_receive(subscriber);
    return subscriber;
}

static json_t *next_but_heartbeats(void *subscriber) {
    for (int beats = 0; beats < GK_PATIENCE_MS / 1000; beats++) {
        json_t *body = json_array_get(gk_rig_receive(subscriber), 1);
        if (!json_object_get(body, "health")) return body;
    }
    fail_msg("only heartbeats came");
    return NULL;
}

/* A message that nobody wants is not made, and that must not show. */
static void stream_does_not_depend_on_who_subscribes(void **state) {
    (void)state;
    gk_rig_start(NULL);
    gk_wire_subscribe(gk_rig.subscriber, "barrier/");
    assert_int_equal(zmq_setsockopt(gk_rig.subscriber, ZMQ_UNSUBSCRIBE, "", 0), 0);
    gk_rig_define("C", "U", 100);
    gk_rig_define("D", "UV", 100);
    gk_rig_sync("");
    void *leaver = subscribe_live("greeks/U/");
    void *stayer = subscribe_live("greeks/U/");
    gk_wire_close(leaver);
    void *late = subscribe_live("greeks/UV");
    gk_rig_trade("UV", 100);
    gk_rig_trade("U", 100);
    const json_t *body = next_but_heartbeats(stayer);
    assert_key_text(body, "topic", "greeks/U/");
    assert_key_int(body, "seq", 2);
    assert_key_text(next_but_heartbeats(late), "topic", "greeks/UV/");
}

static void subscribers_on_several_threads_get_one_stream(void **state) {
    (void)state;
    void *subscribers[3];
    gk_rig_start(GK_ARGS("--set", "publish.io_threads=3"));
    for (size_t i = 0; i < GK_COUNT(subscribers); i++) {
        gk_wire_close(subscribe_live("greeks/"));
        subscribers[i] = subscribe_live("greeks/");
    }
    gk_rig_define("C", "U", 100);
    json_t *body = json_array_get(gk_rig_sync("greeks/"), 0);
    for (size_t i = 0; i < GK_COUNT(subscribers); i++)
        assert_identical(next_but_heartbeats(subscribers[i]), body);
}

static void heartbeat_means_that_subscriptions_are_live(void **state) {
    (void)state;
    gk_test_daemon *daemon = &gk_rig.daemon;
    gk_rig_start(NULL);
    gk_wire_close(gk_rig.subscriber);
    gk_wire_subscribe(gk_wire_connect(ZMQ_SUB, daemon->publish), "heartbeat/");
    for (int i = 0; i < 30; i++) {
        void *subscriber = subscribe_live("barrier/");
        gk_rig_send("{'type': 'barrier', 'tag': %d}", i);
        assert_key_int(next_but_heartbeats(subscriber), "tag", i);
        gk_wire_close(subscriber);
    }
}

/* ZeroMQ keeps a node for each byte of a subscription, so a long one would cost far more. */
static void subscription_longer_than_any_topic_is_cut_off(void **state) {
    (void)state;
    static char prefix[1 << 15];
    gk_rig_start(NULL);
    void *subscriber = gk_wire_open(ZMQ_XSUB);
    assert_int_equal(zmq_socket_monitor(subscriber, "inproc://end", ZMQ_EVENT_DISCONNECTED), 0);
    void *monitor = gk_wire_connect(ZMQ_PAIR, "inproc://end");
    assert_int_equal(zmq_connect(subscriber, gk_rig.daemon.publish), 0);
    prefix[0] = 1;
    gk_wire_send_bytes(subscriber, (gk_text){prefix, sizeof prefix}, 0);
    assert_true(gk_wire_is_readable(monitor, 5000));
    zmq_socket_monitor(subscriber, NULL, 0);
}

/* Starts a daemon with a chain on U, and returns a subscriber that takes next to nothing. A local
 * socket buffers far less than TCP does. */
static void *start_with_stalled_subscriber(void) {
    char text[256];
    snprintf(text, sizeof text, "ipc://%s", gk_suite_scratch("publish"));
    gk_rig_start(GK_ARGS("--publish", text, "--set", "publish.queue_messages=32"));
    for (int i = 0; i < 50; i++) {
        snprintf(text, sizeof text, "C%d", i);
        gk_rig_define(text, "U", 75 + i);
        gk_rig_sync("");
    }
    void *stalled = gk_wire_open(ZMQ_SUB);
    gk_wire_set(stalled, ZMQ_RCVHWM, 1);
    assert_int_equal(zmq_connect(stalled, gk_rig.daemon.publish), 0);
    gk_wire_subscribe(stalled, "greeks/");
    gk_wire_subscribe(stalled, "heartbeat/");
    gk_rig_receive(stalled);
    return stalled;
}

enum { MOVES = 200 };

/* The rig's own subscriber checks that it misses none. */
static void move_spot_often(void) {
    for (int i = 1; i <= MOVES; i++) {
        gk_rig_trade("U", i);
        assert_key_real(gk_rig_row("C0"), "spot", i);
    }
}

static void stalled_subscriber_loses_alone_and_can_tell(void **state) {
    (void)state;
    void *stalled = start_with_stalled_subscriber();
    int64_t first = gk_get_int(gk_rig.seqs, "greeks/U/");
    move_spot_often();
    int64_t taken = 0;
    for (int64_t announced = 0; announced < first + MOVES;) {
        const json_t *body = json_array_get(gk_rig_receive(stalled), 1);
        const json_t *rows = json_object_get(body, "table");
        if (!rows) {
            announced = gk_get_int(gk_get(body, "topics"), "greeks/U/");
            continue;
        }
        /* What it gets late is still what was sent: no buffer was used again. */
        assert_key_real(json_array_get(rows, 0), "spot", (double)(gk_get_int(body, "seq") - first));
        taken++;
    }
    assert_in_range(taken, 1, MOVES - 1);
}

static void stalled_subscriber_does_not_hold_up_the_end(void **state) {
    (void)state;
    start_with_stalled_subscriber();
    move_spot_often();
    assert_int_equal(gk_process_finish(&gk_rig.daemon.process, SIGTERM), 0);
}

static void stop_in_mid_message(int signal) {
    enum { TRADES = 1000 };
    gk_buffer body = {0};
    gk_rig_start(GK_ARGS("--set", "batch.max_records=1"));
    gk_rig_define("C", "U", 100);
    gk_notation_pack(&body, "'#dc%04x'", 1 + TRADES);
    gk_notation_pack(&body, "{'type': 'barrier', 'tag': 'begun'}");
    for (int i = 1; i <= TRADES; i++)
        gk_notation_pack(&body, "{'type': 'trade', 'symbol': 'U', 'price': %d, " AT_T0 "}", i);
    gk_wire_send_bytes(gk_rig.feed, gk_buffer_text(&body), 0);
    gk_buffer_free(&body);
    gk_rig_await("barrier/");
    assert_int_equal(gk_process_finish(&gk_rig.daemon.process, signal), 0);

    const json_t *beat = gk_rig_await("heartbeat/");
    while (strcmp(gk_get_text(beat, "health"), "ok") == 0) beat = gk_rig_await("heartbeat/");
    assert_key_text(beat, "health", "stopping");
    assert_key_int(beat, "records", 2 + TRADES);
    assert_key_int(gk_get(beat, "topics"), "greeks/U/", gk_get_int(gk_rig.seqs, "greeks/U/"));
    assert_key_real(gk_get(gk_get(gk_rig.rows, "greeks/U/"), "C"), "spot", TRADES);
    assert_false(gk_wire_is_readable(gk_rig.subscriber, 0));
}

static void sigterm_finishes_what_is_in_flight(void **state) {
    (void)state;
    stop_in_mid_message(SIGTERM);
}

static void sigint_does_the_same(void **state) {
    (void)state;
    stop_in_mid_message(SIGINT);
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(feeds_are_read_and_outlast_an_oversized_frame, gk_rig_teardown),
        cmocka_unit_test_teardown(every_feed_topic_is_subscribed, gk_rig_teardown),
        cmocka_unit_test_teardown(ingest_pushes_back_and_loses_nothing, gk_rig_teardown),
        cmocka_unit_test_teardown(stream_does_not_depend_on_who_subscribes, gk_rig_teardown),
        cmocka_unit_test_teardown(subscribers_on_several_threads_get_one_stream, gk_rig_teardown),
        cmocka_unit_test_teardown(heartbeat_means_that_subscriptions_are_live, gk_rig_teardown),
        cmocka_unit_test_teardown(subscription_longer_than_any_topic_is_cut_off, gk_rig_teardown),
        cmocka_unit_test_teardown(stalled_subscriber_loses_alone_and_can_tell, gk_rig_teardown),
        cmocka_unit_test_teardown(stalled_subscriber_does_not_hold_up_the_end, gk_rig_teardown),
        cmocka_unit_test_teardown(sigterm_finishes_what_is_in_flight, gk_rig_teardown),
        cmocka_unit_test_teardown(sigint_does_the_same, gk_rig_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
