/* One body, to the daemon's decoder and to the readers of envelopes and tables that clients use.
 * Whatever the bytes, only checked records come out, and each is the same once sent again, and
 * by whichever way it is decoded. */
#include <math.h>

#include "proto/decode.h"
#include "proto/message.h"
#include "proto/table.h"
#include "tests/fuzz/stream.h"
#include "tests/proto/twin.h"
#include "tests/support/notation.h"

#define EARLIEST_NS (1461 * GK_DAY)

static const gk_limits limits = {.max_symbol_bytes = 64, .max_rate = 0.5, .max_ahead_ns = GK_DAY};

/* ---- Records ---- */

static void check_name(gk_text name) {
    require(name.size >= 1 && name.size <= limits.max_symbol_bytes);
    require(gk_text_valid_size(name) == name.size);
}

static void check_curve(gk_wire_curve curve) {
    require(curve.count >= 1 && curve.count <= GK_MAX_CURVE_POINTS);
    for (size_t i = 0; i < curve.count; i++) {
        const double *pair = curve.pairs + 2 * i;
        require(isfinite(pair[0]) && (i == 0 ? pair[0] >= 0 : pair[0] > pair[-2]));
        require(fabs(pair[1]) <= limits.max_rate);
    }
}

static void check_dividends(gk_wire_dividends dividends) {
    require(dividends.count <= GK_MAX_WIRE_DIVIDENDS);
    for (size_t i = 0; i < dividends.count; i++) {
        const gk_wire_dividend *item = &dividends.items[i];
        require(i == 0 ? item->ts >= EARLIEST_NS : item->ts > item[-1].ts);
        require(item->cash >= 0 && isfinite(item->cash));
    }
}

static void check_terms(const gk_record *option) {
    check_name(option->underlying);
    require(isfinite(option->strike) && option->expiry >= EARLIEST_NS);
    require(option->right <= GK_WIRE_PUT && option->style <= GK_WIRE_AMERICAN);
    require(option->model <= GK_WIRE_BACHELIER && option->premium_in <= GK_WIRE_IN_UNDERLYING);
}

static void check_record(const gk_record *record) {
    require(record->type < GK_RECORD_TYPE_COUNT);
    require(record->ts >= EARLIEST_NS && record->ts <= GK_FUZZ_NOW + limits.max_ahead_ns);
    require(!isinf(record->bid) && !isinf(record->ask) && record->bid != 0 && record->ask != 0);
    require(isnan(record->vol) || (record->vol > 0 && isfinite(record->vol)));
    require(record->multiplier > 0 && isfinite(record->multiplier));
    if (record->present & GK_HAS(SYMBOL)) check_name(record->symbol);
    if (record->present & GK_HAS(GROUP)) check_name(record->group);
    if (record->present & GK_HAS(RATE)) check_curve(record->rate);
    if (record->present & GK_HAS(YIELD) && !record->yield.is_implied) check_curve(record->yield);
    if (record->present & GK_HAS(DIVIDENDS)) check_dividends(record->dividends);
    if (record->type == GK_RECORD_OPTION) check_terms(record);
    if (record->type == GK_RECORD_TRADE)
        require(isfinite(record->price) && isfinite(record->size) && record->size >= 0);
}

/* ---- Sending again ---- */

static void forbid_source(void *user, gk_text source, int64_t seq) {
    (void)user, (void)source, (void)seq;
    require(!"a record sent again has no source");
}

static void forbid_reject(void *user, const gk_reject *reject) {
    (void)user;
    gk_fuzz_fail(__FILE__, __LINE__, reject->detail.message);
}

static void pack_records(void *out, const gk_record *records, size_t count) {
    for (size_t i = 0; i < count; i++) gk_record_pack(out, &records[i]);
}

static void require_decodes_to(const gk_buffer *body, const gk_buffer *expected) {
    static gk_decoder decoder;
    static gk_buffer again;
    gk_buffer_clear(&again);
    decoder.limits = limits;
    decoder.sink = (gk_sink){&again, forbid_source, pack_records, forbid_reject};
    gk_decode(&decoder, gk_buffer_text(body), GK_FUZZ_NOW);
    require(gk_text_equal(gk_buffer_text(&again), gk_buffer_text(expected)));
}

static void check_round_trip(const gk_record *record) {
    static gk_buffer map;
    gk_buffer_clear(&map);
    gk_record_pack(&map, record);
    require_decodes_to(&map, &map);
}

/* ---- The sink ---- */

static void take_source(void *position, gk_text source, int64_t seq) {
    require(*(uint32_t *)position == 0 && seq >= -1);
    require(source.size <= GK_MAX_SOURCE_BYTES && gk_text_valid_size(source) == source.size);
}

static void take_records(void *position, const gk_record *records, size_t count) {
    require(count >= 1 && count <= GK_DECODE_BLOCK);
    for (size_t i = 0; i < count; i++) {
        require(records[i].type == records->type);
        require(records[i].position == *(uint32_t *)position);
        ++*(uint32_t *)position;
        check_record(&records[i]);
        check_round_trip(&records[i]);
    }
}

static void take_reject(void *position, const gk_reject *reject) {
    require(reject->reason < GK_REASON_COUNT && reject->position == *(uint32_t *)position);
    require_message(reject->detail.message);
    /* A bad source is refused without taking a record's place. */
    if (!gk_text_starts_with(gk_text_of(reject->detail.message), gk_text_of("source ")))
        ++*(uint32_t *)position;
}

/* ---- What clients read ---- */

static bool lies_within(gk_text part, gk_text whole) {
    return part.size == 0 ||
           (part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
}

static void read_column(const gk_column *column, size_t rows, gk_text body) {
    require(lies_within(column->name, body) && rows <= body.size);
    for (size_t row = 0; row < rows; row++) {
        int64_t whole = gk_column_int(column, row);
        require(whole == 0 || (double)whole == gk_column_real(column, row));
        require(lies_within(gk_column_text(column, row), body));
    }
}

static void read_as_client(gk_text body) {
    static gk_unpacker unpacker;
    msgpack_object map;
    gk_envelope envelope;
    gk_table table;
    gk_error error;
    if (!gk_unpack_map(&unpacker, body, &map, &error)) {
        require_message(error.message);
        return;
    }
    if (gk_envelope_read(&map, &envelope, &error)) require(lies_within(envelope.topic, body));
    else require_message(error.message);
    if (!gk_table_read(&map, &table, &error)) {
        require_message(error.message);
        return;
    }
    require(gk_table_find(&table, "symbol") < (int)table.column_count);
    for (size_t i = 0; i < table.column_count; i++) {
        gk_column column;
        if (gk_table_column(&table, i, &column, &error)) read_column(&column, table.rows, body);
        else require_message(error.message);
    }
}

void gk_fuzz_one(gk_text input) {
    static gk_decoder decoder;
    static uint32_t position;
    static gk_buffer twin;
    position = 0;
    decoder.limits = limits;
    decoder.sink = (gk_sink){&position, take_source, take_records, take_reject};
    gk_decode(&decoder, input, GK_FUZZ_NOW);
    gk_buffer_clear(&twin);
    gk_twin_pack(&twin, input);
    require(gk_twins_agree(input, gk_buffer_text(&twin), limits, GK_FUZZ_NOW));
    read_as_client(input);
}

static void sow(const char *notation) {
    gk_buffer body = {0};
    gk_notation_pack(&body, "%s", notation);
    gk_fuzz_seed(gk_buffer_text(&body));
    gk_buffer_free(&body);
}

void gk_fuzz_sow(void) {
    for (const char *const *sample = gk_stream_samples; *sample; sample++) sow(*sample);
    sow("{'v': 1, 'topic': 'greeks/U/', 'run': 5, 'seq': 1, 'rows': 1, 'columns': {'symbol':"
        " ['str', ['C']], 'delta': ['f8', [0.5]], 'status': ['enum', [0], ['ok']]}}");
}
