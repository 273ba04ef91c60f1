/* bench_subscribers: what a frozen or a slow subscriber costs a healthy one, and the daemon. */
#include <stdlib.h>

#include "proto/topic.h"
#include "tests/bench/rig.h"
#include "tests/bench/wire.h"
#include "tests/support/suite.h"

/* Under a flood, every underlying moves this often. */
#define FLOOD_NS (5 * GK_MILLISECOND)

/* How often the daemon's memory is read, and a neighbour that it has dropped is replaced. */
#define CHECK_NS (5 * GK_MILLISECOND)

/* A slow neighbour reads one byte for this many that the healthy subscriber does. */
enum { SLOWNESS = 10 };

typedef enum { ALONE, FROZEN, FROZEN_AGAIN, SLOW, COMPANY_COUNT } company;
static const char *const company_names[] = {
    "alone", "beside a frozen one", "beside frozen ones in turn", "beside slow ones in turn"};

typedef struct {
    const gk_bench *bench;
    gk_rig rig;
    gk_wire wire; /* sends the ticks, and is the healthy subscriber */
    gk_record *trades;
} stage;

typedef struct {
    company company;
    gk_link neighbour;
    int64_t neighbour_bytes, check_due_ns;
    double first_dropped, dropped, peak_mib;
    int64_t bytes, rows;
} trial;

static void send_buffer(stage *s, gk_buffer *body) {
    gk_wire_send(&s->wire, gk_buffer_text(body));
    gk_buffer_free(body);
}

static void move_all(stage *s) {
    uint32_t count = s->rig.market->underlying_count;
    gk_buffer body = {0};
    gk_sim_move(s->rig.sim, 0, count, gk_wall_ns(), s->trades);
    gk_pack_array(&body, count);
    for (uint32_t i = 0; i < count; i++) gk_record_pack(&body, &s->trades[i]);
    send_buffer(s, &body);
}

static void send_barrier(stage *s) {
    gk_buffer body = {0};
    gk_pack_map(&body, 2);
    gk_pack_key_string(&body, "type", "barrier");
    gk_pack_key_int(&body, "tag", 0);
    send_buffer(s, &body);
}

static void invite(const stage *s, trial *t) {
    gk_error error;
    gk_link_close(&t->neighbour, 0);
    t->neighbour = (gk_link){0};
    gk_require(gk_link_open(&t->neighbour, ZMQ_SUB, s->rig.daemon.publish,
                            s->bench->is_small ? 2 : 0, &error) &&
                   gk_link_subscribe(&t->neighbour, GK_TOPIC_GREEKS, &error),
               "%s", error.message);
}

static void tend_neighbour(stage *s, trial *t) {
    while (t->company == SLOW && t->neighbour_bytes < t->bytes / SLOWNESS) {
        int size = zmq_recv(t->neighbour.socket, NULL, 0, ZMQ_DONTWAIT);
        t->neighbour_bytes = size >= 0 ? t->neighbour_bytes + size : t->bytes / SLOWNESS;
    }
    if (gk_steady_ns() < t->check_due_ns) return;
    t->peak_mib = fmax(t->peak_mib, gk_rig_memory_mib(&s->rig, "VmRSS:"));
    double dropped = gk_rig_stat(&s->rig, "counters", "subscribers_dropped") - t->first_dropped;
    if (dropped > t->dropped && t->company > FROZEN) invite(s, t);
    t->dropped = dropped;
    t->check_due_ns = gk_steady_ns() + CHECK_NS;
}

/* Takes one message, if it comes soon. True if it was the echo of a barrier. */
static bool take(stage *s, trial *t) {
    gk_wire *wire = &s->wire;
    tend_neighbour(s, t);
    if (!gk_link_take_pair(&wire->sub, &wire->topic, &wire->body)) {
        gk_link_await(&wire->sub, ZMQ_POLLIN, gk_deadline_ns(1));
        return false;
    }
    gk_text topic = gk_frame_text(&wire->topic);
    if (!gk_text_starts_with(topic, gk_text_of(GK_TOPIC_GREEKS)))
        return gk_text_is(topic, GK_TOPIC_BARRIER);
    t->bytes += (int64_t)zmq_msg_size(&wire->body);
    t->rows += (int64_t)gk_wire_read(wire).table.rows;
    return false;
}

static void drain(stage *s, trial *t) {
    send_barrier(s);
    for (int64_t deadline_ns = gk_deadline_ns(GK_PATIENCE_MS); !take(s, t);)
        gk_require(gk_steady_ns() < deadline_ns, "the healthy subscriber lost a barrier");
}

/* As a test, it goes on until the neighbour has been dropped. */
static void sweep_in_turn(stage *s, trial *t, int64_t end_ns) {
    bool needs_drop = s->bench->is_small && t->company != ALONE;
    while (gk_steady_ns() < end_ns || (needs_drop && t->dropped == 0)) {
        gk_require(gk_ms_since(end_ns) < GK_PATIENCE_MS, "the neighbour was never dropped");
        move_all(s);
        drain(s, t);
    }
}

static void flood(stage *s, trial *t, int64_t end_ns) {
    while (gk_steady_ns() < end_ns) {
        move_all(s);
        for (int64_t due_ns = gk_steady_ns() + FLOOD_NS; gk_steady_ns() < due_ns;) take(s, t);
    }
    drain(s, t);
}

static void run(stage *s, company who, bool is_flood) {
    trial t = {who, .first_dropped = gk_rig_stat(&s->rig, "counters", "subscribers_dropped")};
    double first_rows = gk_rig_stat(&s->rig, "counters", "rows");
    if (who != ALONE) invite(s, &t);
    int64_t start_ns = gk_steady_ns();
    (is_flood ? flood : sweep_in_turn)(s, &t, start_ns + (int64_t)(s->bench->seconds * 1e9));
    double seconds = gk_ms_since(start_ns) / 1e3;
    gk_link_close(&t.neighbour, 0);
    double lost = gk_rig_stat(&s->rig, "counters", "rows") - first_rows - (double)t.rows;
    printf("| %s | %s | %.2f | %.0f | %.0f | %.0f | %.0f |\n", company_names[who],
           is_flood ? "flood" : "sweep after sweep", (double)t.rows / seconds / 1e6,
           (double)t.bytes / seconds / 1e6, lost, t.dropped, t.peak_mib);
    gk_require(t.rows > 0 && (is_flood || lost == 0), "the healthy subscriber lost rows");
}

int main(int argc, char **argv) {
    gk_bench bench = {.book = GK_SIM_BOOK_COUNT};
    gk_bench_start(&bench, GK_FLAG_BOOK | GK_FLAG_SECONDS | GK_FLAG_SET, argc, argv);
    if (bench.book == GK_SIM_BOOK_COUNT)
        bench.book = bench.is_small ? GK_SIM_MARKET_EUROPEAN : GK_SIM_MARKET;
    if (bench.seconds == 0) bench.seconds = bench.is_small ? 0.05 : 5;
    if (bench.is_small && !bench.daemon_flags[0]) {
        bench.daemon_flags[0] = "--set";
        bench.daemon_flags[1] = "publish.queue_bytes=16777216";
    }
    stage s = {&bench};
    gk_bench_title(&bench, "A healthy subscriber and its neighbours");
    gk_rig_open(&s.rig, &bench);
    s.trades = gk_bench_alloc(s.rig.market->underlying_count, sizeof *s.trades);
    /* With surface/ too, each barrier would wait for every smile to be refitted. */
    gk_wire_open_to_all(&s.wire, s.rig.daemon.ingest, s.rig.daemon.publish, 0,
                        GK_ARGS(GK_TOPIC_BARRIER, GK_TOPIC_GREEKS));
    move_all(&s);
    drain(&s, &(trial){ALONE});
    printf("Book %s: %u contracts, in a daemon of %.0f MiB. Each subscriber takes all Greeks, over "
           "loopback TCP. A slow one reads a tenth as much as the healthy one, and where they "
           "come in turn, one that is dropped is replaced at once.\n",
           gk_sim_book_names[bench.book], s.rig.market->contract_count,
           gk_rig_memory_mib(&s.rig, "VmRSS:"));
    gk_bench_table("healthy subscriber | input | M rows/s | MB/s | rows lost | subscribers dropped "
                   "| daemon's peak, MiB");
    /* Alone comes first, since malloc keeps what a neighbour has made it take. */
    for (company who = ALONE; who < COMPANY_COUNT; who++)
        for (int is_flood = 0; is_flood < 2; is_flood++) run(&s, who, is_flood);
    gk_wire_close(&s.wire);
    free(s.trades);
    gk_rig_close(&s.rig);
    return 0;
}
