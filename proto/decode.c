#include "proto/decode.h"

#include <math.h>

#include "proto/field.h"
#include "proto/table.h"
#include "proto/tick.h"

#define X(name, word) word,
const char *const gk_reason_names[] = {GK_REASONS(X) NULL};
#undef X

static const gk_text field_keys[] = {
#define X(name, key, ...) {key, sizeof(key) - 1},
    GK_FIELDS(X)
#undef X
};

/* Refusing an item costs as much as reading a record, and a message has room for 64 million. */
enum { SHORTEST_RECORD_BYTES = 12, MOST_SCRAPS = 65536 };

/* One message on its way through the decoder. */
typedef struct {
    gk_decoder *decoder;
    gk_field_reader reader;
    gk_reject reject;
    uint32_t position;
    bool in_array;
    size_t item; /* of the array */
} message;

/* The keys of one map, sorted out in a single pass. */
typedef struct {
    const msgpack_object *type, *columns, *source, *seq;
    const msgpack_object *fields[GK_FIELD_COUNT]; /* those in `present` */
    uint32_t present;
} keys;

bool gk_refuse(gk_reject *reject, gk_reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    reject->reason = reason;
    gk_vfail(&reject->detail, format, arguments);
    va_end(arguments);
    return false;
}

/* Reports the reject that a failed step left, and counts its place. */
static void report(message *m) {
    m->reject.position = m->position++;
    m->decoder->sink.reject(m->decoder->sink.user, &m->reject);
}

static void deliver(message *m, size_t count) {
    if (count) m->decoder->sink.records(m->decoder->sink.user, m->decoder->block, count);
}

bool gk_reject_blame(gk_reject *reject, const gk_record *record) {
    const char *type = gk_record_type_names[record->type];
    const char *cause = reject->detail.message;
    if (record->present & GK_HAS(SYMBOL))
        return gk_fail(&reject->detail, "%s \"%s\": %s", type, GK_SHOW(record->symbol), cause);
    if (record->present & GK_HAS(ID))
        return gk_fail(&reject->detail, "%s of id %u: %s", type, record->id, cause);
    return gk_fail(&reject->detail, "%s: %s", type, cause);
}

static void start_record(const message *m, gk_record_type type, gk_record *record) {
    gk_record_start(record, type, m->position, m->reader.now_ns);
}

static bool has_required(gk_reject *reject, gk_record_type type, uint32_t present) {
    uint32_t missing = gk_fields_missing(type, present);
    return !missing || gk_refuse(reject, GK_REASON_MISSING_FIELD, "%s is missing",
                                 gk_field_names[__builtin_ctz(missing)]);
}

static bool is_whole(gk_reject *reject, const gk_record *record) {
    if (!has_required(reject, record->type, record->present)) return false;
    if (record->type == GK_RECORD_OPTION && record->model != GK_WIRE_BACHELIER &&
        record->strike <= 0)
        return gk_refuse(reject, GK_REASON_BAD_VALUE,
                         "strike %g is not positive, which only the bachelier model allows",
                         record->strike);
    if (record->style == GK_WIRE_AMERICAN && record->model == GK_WIRE_BACHELIER)
        return gk_refuse(reject, GK_REASON_UNSUPPORTED,
                         "american exercise is not supported under the bachelier model");
    return true;
}

static bool read_record(message *m, const keys *found, gk_record *record) {
    for (uint32_t rest = found->present & gk_shapes[record->type].known; rest; rest &= rest - 1) {
        gk_field field = (gk_field)__builtin_ctz(rest);
        if (!gk_field_read(&m->reader, field, found->fields[field], record)) return false;
    }
    return is_whole(&m->reject, record);
}

static bool decode_record(message *m, gk_record_type type, const keys *found) {
    gk_record *record = m->decoder->block;
    start_record(m, type, record);
    if (!read_record(m, found, record)) return gk_reject_blame(&m->reject, record);
    m->position++;
    deliver(m, 1);
    return true;
}

/* The columns of a table that its type knows. */
typedef struct {
    size_t rows, count;
    gk_field fields[GK_FIELD_COUNT];
    gk_column columns[GK_FIELD_COUNT];
} bound_table;

static bool bind_table(message *m, gk_record_type type, const msgpack_object *map,
                       bound_table *bound) {
    gk_table table;
    uint32_t present = 0;
    m->reject.reason = GK_REASON_MALFORMED;
    if (!gk_table_read(map, &table, &m->reject.detail)) return false;
    bound->rows = table.rows;
    bound->count = 0;
    for (uint32_t rest = gk_shapes[type].known; rest; rest &= rest - 1) {
        gk_field field = (gk_field)__builtin_ctz(rest);
        int index = gk_table_find(&table, gk_field_names[field]);
        if (index < 0) continue;
        if (!gk_table_column(&table, (size_t)index, &bound->columns[bound->count],
                             &m->reject.detail))
            return false;
        bound->fields[bound->count++] = field;
        present |= 1U << field;
    }
    if (table.rows == 0) return true;
    /* With one column checked, `rows` cannot exceed the message's size. */
    if (!has_required(&m->reject, type, present)) return false;
    return present || gk_refuse(&m->reject, GK_REASON_MISSING_FIELD, "it has no known column");
}

static bool read_row(message *m, const bound_table *table, size_t row, gk_record *record) {
    for (size_t i = 0; i < table->count; i++) {
        const gk_column *column = &table->columns[i];
        if (gk_column_is_nameless(column, row))
            return gk_refuse(&m->reject, GK_REASON_BAD_VALUE, "%s has code %d, which has no name",
                             gk_field_names[table->fields[i]], (uint8_t)column->bytes[row]);
        msgpack_object cell = gk_column_cell(column, row);
        /* A column of reals has no nil, so NaN stands for it. */
        if (cell.type == MSGPACK_OBJECT_FLOAT64 && isnan(cell.via.f64))
            cell.type = MSGPACK_OBJECT_NIL;
        if (!gk_field_read(&m->reader, table->fields[i], &cell, record)) return false;
    }
    return is_whole(&m->reject, record);
}

/* A block of ticks with nothing amiss is read column by column, which is several times faster. */
static bool decode_clean_block(message *m, gk_record_type type, const bound_table *table,
                               size_t first, size_t count) {
    gk_record *records = m->decoder->block;
    if (type != GK_RECORD_QUOTE && type != GK_RECORD_TRADE) return false;
    for (size_t i = 0; i < count; i++) {
        start_record(m, type, &records[i]);
        records[i].position += (uint32_t)i;
    }
    for (size_t i = 0; i < table->count; i++)
        if (!gk_field_read_cells(&m->reader, table->fields[i], &table->columns[i], first, count,
                                 records))
            return false;
    m->position += (uint32_t)count;
    deliver(m, count);
    return true;
}

static void decode_block(message *m, gk_record_type type, const bound_table *table, size_t first,
                         size_t count) {
    size_t waiting = 0;
    for (size_t row = first; row < first + count; row++) {
        gk_record *record = &m->decoder->block[waiting];
        start_record(m, type, record);
        if (read_row(m, table, row, record)) {
            m->position++;
            waiting++;
            continue;
        }
        gk_reject_blame(&m->reject, record);
        deliver(m, waiting);
        waiting = 0;
        report(m);
    }
    deliver(m, waiting);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static void decode_rows(message *m, gk_record_type type, const bound_table *table, size_t first,
                        size_t end) {
    for (; first < end; first += GK_DECODE_BLOCK) {
        size_t count = least(end - first, GK_DECODE_BLOCK);
        if (!decode_clean_block(m, type, table, first, count))
            decode_block(m, type, table, first, count);
    }
}

/* Quotes by id need no records, which would be half of their cost. */
static bool decode_quotes(message *m, const bound_table *table, size_t first, size_t count) {
    const gk_sink *sink = &m->decoder->sink;
    const gk_column *columns[GK_FIELD_COUNT] = {NULL};
    gk_quotes quotes;
    for (size_t i = 0; i < table->count; i++) columns[table->fields[i]] = &table->columns[i];
    if (!sink->quotes || !gk_field_read_quotes(&m->reader, columns, first, count, &quotes) ||
        !sink->quotes(sink->user, &quotes))
        return false;
    m->position += (uint32_t)count;
    return true;
}

static bool decode_table(message *m, gk_record_type type, const msgpack_object *map) {
    bound_table table;
    if (!bind_table(m, type, map, &table))
        return gk_fail(&m->reject.detail, "%s table: %s", gk_record_type_names[type],
                       m->reject.detail.message);
    for (size_t first = 0; first < table.rows; first += GK_QUOTE_BLOCK) {
        size_t count = least(table.rows - first, GK_QUOTE_BLOCK);
        if (type != GK_RECORD_QUOTE || !decode_quotes(m, &table, first, count))
            decode_rows(m, type, &table, first, first + count);
    }
    return true;
}

static void sort_key(gk_text key, const msgpack_object *value, keys *found) {
    if (gk_text_is(key, "type")) {
        found->type = value;
        return;
    }
    for (size_t field = 0; field < GK_FIELD_COUNT; field++) {
        if (key.size != field_keys[field].size || key.data[0] != field_keys[field].data[0] ||
            !gk_text_equal(key, field_keys[field]))
            continue;
        found->fields[field] = value;
        found->present |= 1U << field;
        return;
    }
    if (value->type == MSGPACK_OBJECT_NIL) return;
    if (gk_text_is(key, "columns")) found->columns = value;
    else if (gk_text_is(key, "source")) found->source = value;
    else if (gk_text_is(key, "seq")) found->seq = value;
}

static void sort_keys(const msgpack_object_map *map, keys *found) {
    found->type = found->columns = found->source = found->seq = NULL;
    found->present = 0;
    for (uint32_t i = 0; i < map->size; i++) {
        gk_text key;
        if (gk_object_text(&map->ptr[i].key, &key)) sort_key(key, &map->ptr[i].val, found);
    }
}

/* A source is echoed to every subscriber, so it is held to what any of them can decode. A bad one
 * costs no record, and takes no place among them. */
static void announce_source(message *m, const keys *found) {
    gk_text source;
    int64_t seq = -1;
    if (!found->source) return;
    if (!gk_field_read_text(&m->reject, "source", found->source, GK_MAX_SOURCE_BYTES, &source)) {
        report(m);
        m->position--;
        return;
    }
    gk_object_int(found->seq, &seq);
    m->decoder->sink.source(m->decoder->sink.user, source, seq < 0 ? -1 : seq);
}

static bool decode_map(message *m, const msgpack_object *map) {
    keys found;
    gk_text name;
    if (map->type != MSGPACK_OBJECT_MAP)
        return gk_refuse(&m->reject, GK_REASON_MALFORMED, "a record is a MessagePack map, not %s",
                         gk_object_kind(map));
    sort_keys(&map->via.map, &found);
    bool is_named = gk_object_text(found.type, &name);
    bool is_header = is_named && gk_text_is(name, "header");
    if (is_header && m->item > 0)
        return gk_refuse(&m->reject, GK_REASON_MALFORMED,
                         "a header must be the first item of its array");
    if (!m->in_array || is_header) announce_source(m, &found);
    if (is_header) return true;
    if (!is_named)
        return gk_refuse(&m->reject, GK_REASON_MISSING_FIELD, "type is missing or not a string");

    int type = gk_text_find(name, gk_record_type_names);
    if (type < 0)
        return gk_refuse(&m->reject, GK_REASON_UNKNOWN_TYPE,
                         "type \"%s\" is not one that this version takes", GK_SHOW(name));
    return found.columns ? decode_table(m, (gk_record_type)type, map)
                         : decode_record(m, (gk_record_type)type, &found);
}

static bool decode_next(message *m, gk_text *body) {
    msgpack_object map;
    m->reject.reason = GK_REASON_MALFORMED;
    if (!gk_unpack_next(&m->decoder->unpacker, body, &map, &m->reject.detail)) return false;
    m->reader.zone = m->decoder->unpacker.zone;
    return decode_map(m, &map);
}

/* Takes up to `most` plain ticks of one type from the start of `*body`, and counts them. */
static size_t decode_ticks(message *m, gk_text *body, size_t most) {
    gk_decoder *decoder = m->decoder;
    gk_record *records = decoder->block;
    gk_origin origin;
    size_t count = 0;
    for (gk_text rest = *body; count < least(most, GK_DECODE_BLOCK); count++) {
        if (!gk_tick_read(&decoder->limits, &rest, m->reader.now_ns, &records[count], &origin) ||
            records[count].type != records->type)
            break;
        records[count].position = m->position++;
        *body = rest;
    }
    if (count > 0 && !m->in_array && origin.source.data)
        decoder->sink.source(decoder->sink.user, origin.source, origin.seq);
    deliver(m, count);
    return count;
}

static bool looks_like_json(gk_text body) {
    return body.size > 1 && (body.data[0] == '{' || body.data[0] == '[');
}

void gk_decode(gk_decoder *decoder, gk_text body, int64_t now_ns) {
    message m; /* not zeroed: the reject is large, and this runs for every tick */
    m.decoder = decoder;
    m.reader = (gk_field_reader){&decoder->limits, now_ns, NULL, &m.reject};
    m.position = 0;
    if (looks_like_json(body)) {
        gk_refuse(&m.reject, GK_REASON_MALFORMED, "the body looks like JSON; send MessagePack");
        report(&m);
        return;
    }

    /* An array is unpacked item by item: memory stays small, and damage spares what precedes it. */
    size_t count = 1;
    m.in_array = gk_unpack_array_header(&body, &count);
    bool ok = true;
    size_t scraps = 0;
    for (m.item = 0; m.item < count; m.item++) {
        size_t left = body.size;
        size_t ticks = decode_ticks(&m, &body, count - m.item);
        if (ticks > 0) m.item += ticks - 1;
        ok = ticks > 0 || decode_next(&m, &body);
        if (!ok) report(&m);
        if (!body.data) return;
        scraps = !ok && left - body.size < SHORTEST_RECORD_BYTES ? scraps + 1 : 0;
        if (scraps < MOST_SCRAPS || m.item + 1 == count) continue;
        gk_refuse(
            &m.reject, GK_REASON_MALFORMED,
            "%d items in a row are too short to be records, so the array's other %zu are not read",
            MOST_SCRAPS, count - m.item - 1);
        report(&m);
        return;
    }
    if (body.size == 0 || (!ok && !m.in_array)) return;
    gk_refuse(&m.reject, GK_REASON_MALFORMED,
              "%zu stray bytes follow the body; send several records as an array", body.size);
    report(&m);
}

void gk_decoder_free(gk_decoder *decoder) {
    gk_unpacker_free(&decoder->unpacker);
}
