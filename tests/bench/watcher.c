#include "tests/bench/watcher.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "clients/greekctl/random.h"
#include "tests/bench/rig.h"

enum { AGE_SAMPLES = 1 << 16 };

struct gk_watcher {
    gk_wire *wire;
    pthread_t thread;
    _Atomic int64_t end_ts; /* the first heartbeat after this ends the watch */
    gk_watch watch;
    uint64_t random;
    double ages_ms[AGE_SAMPLES];
};

/* How many messages the daemon had sent before this heartbeat. */
static int64_t published_before(const gk_message *heartbeat) {
    const msgpack_object *topics = gk_map_get(&heartbeat->body, "topics");
    gk_require(topics && topics->type == MSGPACK_OBJECT_MAP, "a heartbeat has no topics");
    int64_t total = 0;
    for (uint32_t i = 0; i < topics->via.map.size; i++) {
        int64_t seq = 0;
        gk_object_int(&topics->via.map.ptr[i].val, &seq);
        total += seq;
    }
    return total;
}

/* Keeps an even sample of the ages, by Vitter's algorithm R. */
static void take_rows(gk_watcher *watcher, const gk_table *table) {
    gk_column times = gk_column_named(table, "ts");
    int64_t newest = 0;
    for (size_t row = 0; row < table->rows; row++) {
        int64_t ts = gk_column_cell(&times, row).via.i64;
        if (ts > newest) newest = ts;
    }
    watcher->watch.rows += (int64_t)table->rows;
    int64_t slot = watcher->watch.messages++;
    if (slot >= AGE_SAMPLES)
        slot = (int64_t)(gk_random_unit(&watcher->random) * (double)(slot + 1));
    if (slot < AGE_SAMPLES) watcher->ages_ms[slot] = (double)(gk_wall_ns() - newest) / 1e6;
}

static bool is_the_end(gk_watcher *watcher, const gk_message *heartbeat) {
    int64_t ts = 0;
    gk_object_int(gk_map_get(&heartbeat->body, "ts"), &ts);
    return ts > atomic_load(&watcher->end_ts);
}

static void *watch(void *context) {
    gk_watcher *watcher = context;
    gk_message message = gk_wire_read(watcher->wire);
    int64_t earlier = published_before(&message);
    for (;;) {
        gk_wire_receive(watcher->wire);
        message = gk_wire_read(watcher->wire);
        if (!gk_wire_has_heartbeat(watcher->wire)) take_rows(watcher, &message.table);
        else if (is_the_end(watcher, &message)) break;
    }
    watcher->watch.lost_messages = published_before(&message) - earlier - watcher->watch.messages;
    return NULL;
}

gk_watcher *gk_watcher_start(gk_wire *wire) {
    gk_watcher *watcher = gk_bench_alloc(1, sizeof *watcher);
    watcher->wire = wire;
    atomic_init(&watcher->end_ts, INT64_MAX);
    watcher->thread = gk_bench_thread(watch, watcher);
    return watcher;
}

gk_watch gk_watcher_finish(gk_watcher *watcher) {
    atomic_store(&watcher->end_ts, gk_wall_ns());
    pthread_join(watcher->thread, NULL);
    gk_watch result = watcher->watch;
    size_t samples = result.messages < AGE_SAMPLES ? (size_t)result.messages : AGE_SAMPLES;
    result.age_p50_ms = gk_quantile(watcher->ages_ms, samples, 0.5);
    result.age_p99_ms = gk_quantile(watcher->ages_ms, samples, 0.99);
    free(watcher);
    return result;
}
