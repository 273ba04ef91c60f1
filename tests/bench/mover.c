#include "tests/bench/mover.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "proto/topic.h"
#include "tests/support/suite.h"

struct gk_mover {
    gk_sim *sim;
    const gk_sim_market *market;
    char other_topic[32]; /* of the rig's own book, unless that is the market */
    gk_wire wire;
    gk_record *trades;
    gk_buffer table, sizes;

    pthread_t thread;
    int64_t rest_ns;
    atomic_bool is_stopping;
    gk_buffer moves; /* of gk_period */
};

gk_mover *gk_mover_open(gk_rig *rig, gk_sim *sim) {
    gk_mover *m = gk_bench_alloc(1, sizeof *m);
    m->sim = sim;
    m->market = gk_sim_market_of(sim);
    m->trades = gk_bench_alloc(m->market->underlying_count, sizeof *m->trades);
    if (sim != rig->sim)
        snprintf(m->other_topic, sizeof m->other_topic, GK_TOPIC_GREEKS "%s/",
                 rig->market->underlyings->symbol);
    gk_wire_open(&m->wire, rig->daemon.ingest, rig->daemon.publish, 0);
    return m;
}

void gk_mover_close(gk_mover *m) {
    gk_wire_close(&m->wire);
    gk_buffer_free(&m->table);
    gk_buffer_free(&m->sizes);
    gk_buffer_free(&m->moves);
    free(m->trades);
    free(m);
}

static void encode_trades(gk_mover *m, int64_t ts) {
    uint32_t count = m->market->underlying_count;
    gk_sim_move(m->sim, 0, count, ts, m->trades);
    gk_buffer_clear(&m->table);
    gk_require(gk_records_pack_table(&m->table, m->trades, count) && !m->table.failed,
               "cannot encode the trades");
}

/* False if the message is not of the market. */
static bool receive(gk_mover *m) {
    gk_wire_receive(&m->wire);
    return !gk_wire_has_heartbeat(&m->wire) &&
           !gk_text_is(gk_frame_text(&m->wire.topic), m->other_topic);
}

static gk_table read_table(gk_mover *m) {
    uint32_t size = (uint32_t)zmq_msg_size(&m->wire.body);
    gk_buffer_append(&m->sizes, &size, sizeof size);
    return gk_wire_read(&m->wire).table;
}

static void collect(gk_mover *m, gk_table_reader *read, void *context) {
    uint32_t contracts = m->market->contract_count;
    size_t rows = 0;
    gk_buffer_clear(&m->sizes);
    /* Heartbeats would keep the wire's own patience from ever running out. */
    for (int64_t end_ns = gk_deadline_ns(GK_PATIENCE_MS); rows < contracts;) {
        gk_require(gk_steady_ns() < end_ns, "a move gave only %zu rows of %u", rows, contracts);
        if (!receive(m)) continue;
        gk_table table = read_table(m);
        if (read) read(context, gk_frame_text(&m->wire.topic), &table);
        rows += table.rows;
        end_ns = gk_deadline_ns(GK_PATIENCE_MS);
    }
    gk_require(rows == contracts, "a move gave %zu rows for %u contracts", rows, contracts);
}

gk_period gk_mover_move(gk_mover *m, int64_t ts, gk_table_reader *read, void *context) {
    encode_trades(m, ts);
    int64_t start_ns = gk_steady_ns();
    gk_wire_send(&m->wire, gk_buffer_text(&m->table));
    collect(m, read, context);
    return (gk_period){start_ns, gk_steady_ns()};
}

static void *follow(void *context) {
    collect(context, NULL, NULL);
    return NULL;
}

double gk_movers_median_ms(const gk_bench *bench, gk_mover *const *movers, size_t count) {
    double ms[GK_MOVES];
    for (size_t move = 0; move < gk_moves_to_time(bench); move++) {
        for (size_t i = 1; i < count; i++) movers[i]->thread = gk_bench_thread(follow, movers[i]);
        int64_t start_ns = gk_mover_move(movers[0], gk_wall_ns(), NULL, NULL).start_ns;
        for (size_t i = 1; i < count; i++) pthread_join(movers[i]->thread, NULL);
        ms[move] = gk_ms_since(start_ns);
    }
    return gk_quantile(ms, gk_moves_to_time(bench), 0.5);
}

const gk_buffer *gk_mover_sizes(const gk_mover *m) {
    return &m->sizes;
}

static void rest(gk_mover *m) {
    int64_t end_ns = gk_steady_ns() + m->rest_ns;
    while (gk_steady_ns() < end_ns && gk_link_await(&m->wire.sub, ZMQ_POLLIN, end_ns))
        gk_require(!receive(m), "rows came after their move had ended");
}

static void *keep_moving(void *context) {
    gk_mover *m = context;
    for (rest(m); !atomic_load(&m->is_stopping); rest(m)) {
        gk_period move = gk_mover_move(m, gk_wall_ns(), NULL, NULL);
        gk_buffer_append(&m->moves, &move, sizeof move);
    }
    return NULL;
}

void gk_mover_start(gk_mover *m, int64_t rest_ns) {
    m->rest_ns = rest_ns;
    atomic_store(&m->is_stopping, false);
    gk_buffer_clear(&m->moves);
    m->thread = gk_bench_thread(keep_moving, m);
}

size_t gk_mover_stop(gk_mover *m, const gk_period **moves) {
    atomic_store(&m->is_stopping, true);
    pthread_join(m->thread, NULL);
    *moves = GK_ARRAY(m->moves, gk_period);
    return GK_LENGTH(m->moves, gk_period);
}
