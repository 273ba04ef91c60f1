#include "tests/bench/bar_reader.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/bench/rig.h"
#include "tests/support/suite.h"

enum { BARS_PER_AGE = 7 };

typedef struct {
    int64_t seq, bars;
} progress;

struct gk_bar_reader {
    gk_wire *wire;
    const gk_trades *trades;
    int64_t size_ns;
    progress *symbols;
    pthread_t thread;
    gk_tally *tally;
    int64_t last_bar_ns;
    _Atomic int64_t last_aged_ts;
    _Atomic int64_t end_ts; /* the first heartbeat after this ends the thread */
};

gk_bar_reader *gk_bar_reader_open(gk_wire *wire, const gk_trades *trades, int64_t size_ns) {
    gk_bar_reader *reader = gk_bench_alloc(1, sizeof *reader);
    reader->wire = wire;
    reader->trades = trades;
    reader->size_ns = size_ns;
    reader->symbols = gk_bench_alloc(trades->symbols, sizeof *reader->symbols);
    return reader;
}

void gk_bar_reader_close(gk_bar_reader *reader) {
    free(reader->symbols);
    free(reader);
}

static gk_message receive(gk_bar_reader *reader) {
    gk_wire_receive(reader->wire);
    return gk_wire_read(reader->wire);
}

static uint32_t symbol_of(const gk_bar_reader *reader, gk_text topic) {
    uint32_t symbol = 0;
    for (size_t i = strlen(GK_BAR_READER_PREFIX); i < topic.size && topic.data[i] != '/'; i++)
        symbol = 10 * symbol + (uint32_t)(topic.data[i] - '0');
    gk_require(symbol < reader->trades->symbols, "nothing was sent for %s", GK_SHOW(topic));
    return symbol;
}

static void check_bars(gk_bar_reader *reader, const gk_message *message) {
    uint32_t symbol = symbol_of(reader, gk_frame_text(&reader->wire->topic));
    progress *seen = &reader->symbols[symbol];
    gk_require(message->envelope.seq == ++seen->seq, "a message was lost while checking");
    gk_column columns[GK_TRADES_CHECKED];
    for (int i = 0; i < GK_TRADES_CHECKED; i++)
        columns[i] = gk_column_named(&message->table, gk_trades_checked[i]);
    for (size_t row = 0; row < message->table.rows; row++) {
        double got[GK_TRADES_CHECKED];
        for (int i = 0; i < GK_TRADES_CHECKED; i++) got[i] = gk_column_real(&columns[i], row);
        gk_trades_check(reader->trades, symbol, seen->bars++, got);
    }
}

void gk_bar_reader_check(gk_bar_reader *reader, size_t count) {
    int64_t deadline_ns = gk_deadline_ns(GK_PATIENCE_MS);
    for (size_t done = 0; done < count;) {
        gk_message message = receive(reader);
        gk_require(gk_steady_ns() < deadline_ns, "only %zu of %zu bars came", done, count);
        if (gk_wire_has_heartbeat(reader->wire)) continue;
        check_bars(reader, &message);
        done += message.table.rows;
    }
}

static void take_bars(gk_bar_reader *reader, const gk_message *message) {
    gk_tally *tally = reader->tally;
    progress *seen = &reader->symbols[symbol_of(reader, gk_frame_text(&reader->wire->topic))];
    tally->messages++;
    tally->lost_messages += message->envelope.seq - seen->seq - 1;
    seen->seq = message->envelope.seq;

    gk_column times = gk_column_named(&message->table, "ts");
    gk_column volumes = gk_column_named(&message->table, "volume");
    int64_t now_ts = gk_wall_ns();
    for (size_t row = 0; row < message->table.rows; row++) {
        tally->volume += gk_column_real(&volumes, row);
        if (tally->bars++ % BARS_PER_AGE != 0) continue;
        int64_t end_ts = gk_column_int(&times, row) + reader->size_ns;
        if (end_ts <= atomic_load(&reader->last_aged_ts)) gk_tally_age(tally, now_ts - end_ts);
    }
    reader->last_bar_ns = gk_steady_ns();
}

/* A topic's last messages leave no gap if they are lost, but a heartbeat gives its seq. */
static void count_last_losses(gk_bar_reader *reader, const gk_message *heartbeat) {
    const msgpack_object *topics = gk_map_get(&heartbeat->body, "topics");
    gk_require(topics && topics->type == MSGPACK_OBJECT_MAP, "a heartbeat has no topics");
    for (uint32_t i = 0; i < topics->via.map.size; i++) {
        const msgpack_object_kv *pair = &topics->via.map.ptr[i];
        gk_text topic = {pair->key.via.str.ptr, pair->key.via.str.size};
        if (!gk_text_starts_with(topic, gk_text_of(GK_BAR_READER_PREFIX))) continue;
        progress *seen = &reader->symbols[symbol_of(reader, topic)];
        reader->tally->lost_messages += pair->val.via.i64 - seen->seq;
        seen->seq = pair->val.via.i64;
    }
}

static bool is_the_end(gk_bar_reader *reader, const gk_message *heartbeat) {
    int64_t ts = 0;
    gk_object_int(gk_map_get(&heartbeat->body, "ts"), &ts);
    return ts > atomic_load(&reader->end_ts);
}

static void *read_bars(void *context) {
    gk_bar_reader *reader = context;
    gk_message message;
    for (;;) {
        message = receive(reader);
        if (!gk_wire_has_heartbeat(reader->wire)) take_bars(reader, &message);
        else if (is_the_end(reader, &message)) break;
    }
    count_last_losses(reader, &message);
    return NULL;
}

void gk_bar_reader_start(gk_bar_reader *reader, gk_tally *tally) {
    reader->tally = tally;
    atomic_store(&reader->last_aged_ts, INT64_MAX);
    atomic_store(&reader->end_ts, INT64_MAX);
    reader->thread = gk_bench_thread(read_bars, reader);
}

void gk_bar_reader_limit_ages(gk_bar_reader *reader, int64_t ts) {
    atomic_store(&reader->last_aged_ts, ts);
}

int64_t gk_bar_reader_finish(gk_bar_reader *reader, int64_t bars) {
    atomic_store(&reader->end_ts, gk_wall_ns());
    pthread_join(reader->thread, NULL);
    reader->tally->lost_bars = bars - reader->tally->bars;
    gk_require(reader->tally->bars > 0 && reader->tally->lost_bars >= 0,
               "the subscriber got %.0f of %.0f bars", (double)reader->tally->bars, (double)bars);
    return reader->last_bar_ns;
}
