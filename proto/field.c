#include "proto/field.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/clock.h"

#define X(name, key, kind, member) {GK_KIND_##kind, offsetof(gk_record, member)},
const gk_field_layout gk_field_layouts[GK_FIELD_COUNT] = {GK_FIELDS(X)};
#undef X

#define X(name, word, required, optional) {(required), (required) | (optional)},
const gk_shape gk_shapes[GK_RECORD_TYPE_COUNT] = {GK_RECORD_TYPES(X)};
#undef X

/* 1974-01-01. Any time up to the year 5970, given in seconds, ms or µs, is smaller. */
#define EARLIEST_NS (126230400 * GK_SECOND)

static bool wrong_type(gk_reject *reject, const char *key, const msgpack_object *value,
                       const char *wanted) {
    return gk_refuse(reject, GK_REASON_BAD_VALUE, "%s is %s, not %s", key, gk_object_kind(value),
                     wanted);
}

bool gk_field_read_text(gk_reject *reject, const char *key, const msgpack_object *value,
                        size_t max_bytes, gk_text *text) {
    if (!gk_object_text(value, text)) return wrong_type(reject, key, value, "a string");
    if (text->size > max_bytes)
        return gk_refuse(reject, GK_REASON_TOO_LARGE, "%s \"%s\" has %zu bytes; the limit is %zu",
                         key, GK_SHOW(*text), text->size, max_bytes);
    return gk_text_valid_size(*text) == text->size ||
           gk_refuse(reject, GK_REASON_BAD_VALUE, "%s \"%s\" is not UTF-8 text", key,
                     GK_SHOW(*text));
}

static bool read_name(const gk_field_reader *reader, const char *key, const msgpack_object *value,
                      gk_text *name) {
    gk_text text;
    if (!gk_field_read_text(reader->reject, key, value, reader->limits->max_symbol_bytes, &text))
        return false;
    *name = text;
    return text.size > 0 || gk_refuse(reader->reject, GK_REASON_BAD_VALUE, "%s is empty", key);
}

static bool read_id(gk_reject *reject, const msgpack_object *value, uint32_t *id) {
    int64_t whole;
    if (!gk_object_int(value, &whole) || whole < 0 || whole > UINT32_MAX)
        return gk_refuse(reject, GK_REASON_BAD_VALUE,
                         "id must be a whole number from 0 to %" PRIu32, UINT32_MAX);
    *id = (uint32_t)whole;
    return true;
}

static bool refuse_early_time(gk_reject *reject, const char *key, double time) {
    const char *cause = "is before 1974";
    if (time >= 1e14) cause = "looks like microseconds";
    else if (time >= 1e11) cause = "looks like milliseconds";
    else if (time >= 1e8) cause = "looks like seconds";
    return gk_refuse(reject, GK_REASON_BAD_TIME, "%s %.18g %s; times are nanoseconds since 1970",
                     key, time, cause);
}

static bool read_time(gk_reject *reject, const char *key, const msgpack_object *value,
                      int64_t *time) {
    msgpack_timestamp stamp;
    double real;
    if (gk_object_int(value, time))
        return *time >= EARLIEST_NS || refuse_early_time(reject, key, (double)*time);
    if (gk_object_real(value, &real))
        return real < EARLIEST_NS
                   ? refuse_early_time(reject, key, real)
                   : gk_refuse(reject, GK_REASON_BAD_TIME, "%s %g is not a time", key, real);
    if (!msgpack_object_to_timestamp(value, &stamp))
        return wrong_type(reject, key, value, "nanoseconds since 1970 or a timestamp");
    if (stamp.tv_sec < EARLIEST_NS / GK_SECOND || stamp.tv_sec >= INT64_MAX / GK_SECOND ||
        stamp.tv_nsec >= GK_SECOND)
        return gk_refuse(reject, GK_REASON_BAD_TIME, "%s is not a time from 1974 to 2262", key);
    *time = stamp.tv_sec * GK_SECOND + stamp.tv_nsec;
    return true;
}

static bool read_tick_time(const gk_field_reader *reader, const msgpack_object *value,
                           int64_t *ts) {
    if (!read_time(reader->reject, "ts", value, ts)) return false;
    return *ts - reader->now_ns <= reader->limits->max_ahead_ns ||
           gk_refuse(reader->reject, GK_REASON_BAD_TIME,
                     "ts %" PRId64 " is %.1f hours ahead of the wall clock; the limit is %g", *ts,
                     (double)(*ts - reader->now_ns) / 3.6e12,
                     (double)reader->limits->max_ahead_ns / 3.6e12);
}

static bool read_real(gk_reject *reject, const char *key, gk_field_kind kind,
                      const msgpack_object *value, double *real) {
    if (!gk_object_real(value, real)) return wrong_type(reject, key, value, "a number");
    if (kind == GK_KIND_SIDE && *real == 0) *real = NAN;
    if (isnan(*real) && (kind == GK_KIND_SIDE || kind == GK_KIND_VOL)) {
        *real = NAN; /* of all NaNs, the usual one: results are compared by their bits */
        return true;
    }
    const char *fault = NULL;
    if (!isfinite(*real)) fault = "is not finite";
    else if (kind == GK_KIND_AMOUNT && *real < 0) fault = "is negative";
    else if ((kind == GK_KIND_POSITIVE || kind == GK_KIND_VOL) && *real <= 0)
        fault = "is not positive";
    return !fault || gk_refuse(reject, GK_REASON_BAD_VALUE, "%s %g %s", key, *real, fault);
}

static bool read_word(gk_reject *reject, gk_field field, const msgpack_object *value,
                      uint8_t *code) {
    const char *const *words = gk_field_words(field);
    gk_text word;
    bool is_text = gk_object_text(value, &word);
    int found = is_text ? gk_text_find(word, words) : -1;
    if (found >= 0) {
        *code = (uint8_t)found;
        return true;
    }
    char choices[64];
    int used = snprintf(choices, sizeof choices, "%s", words[0]);
    for (size_t i = 1; words[i]; i++)
        used += snprintf(choices + used, sizeof choices - (size_t)used, "%s%s",
                         words[i + 1] ? ", " : " or ", words[i]);
    if (!is_text) return wrong_type(reject, gk_field_names[field], value, choices);
    return gk_refuse(reject, GK_REASON_BAD_VALUE, "%s \"%s\" is not %s", gk_field_names[field],
                     GK_SHOW(word), choices);
}

static bool read_rate(const gk_field_reader *reader, const char *key, const msgpack_object *value,
                      double *rate) {
    if (!read_real(reader->reject, key, GK_KIND_REAL, value, rate)) return false;
    return fabs(*rate) <= reader->limits->max_rate ||
           gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                     "%s %g looks like a percentage; 0.045 is 4.5%%, and limits.max_rate is %g",
                     key, *rate, reader->limits->max_rate);
}

static bool read_curve_point(const gk_field_reader *reader, const char *key,
                             const msgpack_object *point, double *pair) {
    if (point->type != MSGPACK_OBJECT_ARRAY || point->via.array.size != 2 ||
        !gk_object_real(&point->via.array.ptr[0], &pair[0]))
        return gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                         "%s has a point that is not [years, value]", key);
    if (!(pair[0] >= 0 && pair[0] <= 200))
        return gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                         "%s has a point at %g years; points lie from 0 to 200 years", key,
                         pair[0]);
    return read_rate(reader, key, &point->via.array.ptr[1], &pair[1]);
}

static bool read_curve(const gk_field_reader *reader, const char *key, const msgpack_object *value,
                       gk_wire_curve *curve) {
    bool is_list = value->type == MSGPACK_OBJECT_ARRAY;
    size_t count = is_list ? value->via.array.size : 1;
    if (count == 0 || count > GK_MAX_CURVE_POINTS)
        return gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                         "%s has %zu points; a curve has 1 to %d", key, count, GK_MAX_CURVE_POINTS);
    double *pairs = msgpack_zone_malloc(reader->zone, 2 * count * sizeof *pairs);
    if (!pairs) return gk_refuse(reader->reject, GK_REASON_LIMIT, "out of memory");
    *curve = (gk_wire_curve){pairs, count};
    pairs[0] = 0;
    if (!is_list) return read_rate(reader, key, value, &pairs[1]);
    for (size_t i = 0; i < count; i++) {
        if (!read_curve_point(reader, key, &value->via.array.ptr[i], &pairs[2 * i])) return false;
        if (i > 0 && pairs[2 * i] <= pairs[2 * i - 2])
            return gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                             "%s has %g years after %g; its points must rise in years", key,
                             pairs[2 * i], pairs[2 * i - 2]);
    }
    return true;
}

static bool read_carry(const gk_field_reader *reader, gk_field field, const msgpack_object *value,
                       gk_wire_curve *curve) {
    gk_text word;
    if (field != GK_FIELD_YIELD || !gk_object_text(value, &word))
        return read_curve(reader, gk_field_names[field], value, curve);
    *curve = (gk_wire_curve){.is_implied = true};
    return gk_text_is(word, GK_IMPLIED) ||
           gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                     "yield is a string, \"%s\", and not a number, a curve or \"" GK_IMPLIED "\"",
                     GK_SHOW(word));
}

static bool read_dividend(gk_reject *reject, const msgpack_object *pair,
                          gk_wire_dividend *dividend) {
    if (pair->type != MSGPACK_OBJECT_ARRAY || pair->via.array.size != 2)
        return gk_refuse(reject, GK_REASON_BAD_VALUE,
                         "dividends has an item that is not [ex-date, cash]");
    return read_time(reject, "dividends: ex-date", &pair->via.array.ptr[0], &dividend->ts) &&
           read_real(reject, "dividends: cash", GK_KIND_AMOUNT, &pair->via.array.ptr[1],
                     &dividend->cash);
}

/* Cash breaks ties, so that a sum does not depend on the order of the list. */
static int compare_dividends(const void *left, const void *right) {
    const gk_wire_dividend *a = left;
    const gk_wire_dividend *b = right;
    if (a->ts != b->ts) return a->ts < b->ts ? -1 : 1;
    return (a->cash > b->cash) - (a->cash < b->cash);
}

static bool merge_dividends(gk_reject *reject, gk_wire_dividend *items, size_t count,
                            gk_wire_dividends *merged) {
    size_t kept = 0;
    qsort(items, count, sizeof *items, compare_dividends);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && items[kept - 1].ts == items[i].ts) items[kept - 1].cash += items[i].cash;
        else items[kept++] = items[i];
        if (!isfinite(items[kept - 1].cash))
            return gk_refuse(reject, GK_REASON_BAD_VALUE,
                             "dividends: the cash of ex-date %" PRId64 " is not finite",
                             items[i].ts);
    }
    *merged = (gk_wire_dividends){items, kept};
    return true;
}

static bool read_dividends(const gk_field_reader *reader, const msgpack_object *value,
                           gk_wire_dividends *dividends) {
    if (value->type != MSGPACK_OBJECT_ARRAY)
        return wrong_type(reader->reject, "dividends", value, "a list of [ex-date, cash]");
    size_t count = value->via.array.size;
    if (count > GK_MAX_WIRE_DIVIDENDS)
        return gk_refuse(reader->reject, GK_REASON_BAD_VALUE,
                         "dividends has %zu items; the limit is %d", count, GK_MAX_WIRE_DIVIDENDS);
    gk_wire_dividend *items = msgpack_zone_malloc(reader->zone, (count + 1) * sizeof *items);
    if (!items) return gk_refuse(reader->reject, GK_REASON_LIMIT, "out of memory");
    for (size_t i = 0; i < count; i++)
        if (!read_dividend(reader->reject, &value->via.array.ptr[i], &items[i])) return false;
    return merge_dividends(reader->reject, items, count, dividends);
}

/* A tag goes out to every subscriber, so it is held to what any of them can decode. */
static bool read_tag(gk_reject *reject, const msgpack_object *value, msgpack_object *tag) {
    gk_text text;
    *tag = *value;
    switch (value->type) {
    case MSGPACK_OBJECT_STR:
        return gk_field_read_text(reject, "tag", value, GK_MAX_TAG_BYTES, &text);
    case MSGPACK_OBJECT_BIN:
        return value->via.bin.size <= GK_MAX_TAG_BYTES ||
               gk_refuse(reject, GK_REASON_TOO_LARGE, "tag has %u bytes; the limit is %d",
                         value->via.bin.size, GK_MAX_TAG_BYTES);
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
    case MSGPACK_OBJECT_EXT: return wrong_type(reject, "tag", value, "a string or a number");
    default: return true;
    }
}

static bool read_value(const gk_field_reader *reader, gk_field field, const msgpack_object *value,
                       void *member) {
    const char *key = gk_field_names[field];
    gk_field_kind kind = gk_field_layouts[field].kind;
    switch (kind) {
    case GK_KIND_NAME: return read_name(reader, key, value, member);
    case GK_KIND_ID: return read_id(reader->reject, value, member);
    case GK_KIND_TIME: return read_time(reader->reject, key, value, member);
    case GK_KIND_TICK_TIME: return read_tick_time(reader, value, member);
    case GK_KIND_WORD: return read_word(reader->reject, field, value, member);
    case GK_KIND_CURVE: return read_carry(reader, field, value, member);
    case GK_KIND_DIVIDENDS: return read_dividends(reader, value, member);
    case GK_KIND_TAG: return read_tag(reader->reject, value, member);
    default: return read_real(reader->reject, key, kind, value, member);
    }
}

bool gk_field_read(const gk_field_reader *reader, gk_field field, const msgpack_object *value,
                   gk_record *record) {
    if (value->type == MSGPACK_OBJECT_NIL) {
        if (field == GK_FIELD_VOL) record->present |= GK_HAS(VOL);
        return true;
    }
    if (!read_value(reader, field, value, (char *)record + gk_field_layouts[field].offset))
        return false;
    record->present |= 1U << field;
    return true;
}

/* Copies cells to their records, and checks each as a `type` named `value`. */
#define COPY_CELLS(type, is_fine)                                                   \
    for (size_t i = 0; i < count; i++) {                                            \
        type value;                                                                 \
        memcpy(&value, column->bytes + (first + i) * sizeof value, sizeof value);   \
        __builtin_prefetch(column->bytes + (first + i + 2 * count) * sizeof value); \
        ok &= (is_fine);                                                            \
        memcpy((char *)&records[i] + layout->offset, &value, sizeof value);         \
        records[i].present |= 1U << field;                                          \
    }

/* Makes an absent side NaN, and tells whether the side is in order. */
static bool settle_side(double *side) {
    double size = fabs(*side);
    *side = size > 0 ? *side : NAN;
    return size != INFINITY;
}

bool gk_field_read_cells(const gk_field_reader *reader, gk_field field, const gk_column *column,
                         size_t first, size_t count, gk_record *records) {
    const gk_field_layout *layout = &gk_field_layouts[field];
    int64_t latest_ns = reader->now_ns + reader->limits->max_ahead_ns;
    bool is_real = column->type == GK_COLUMN_F8;
    bool ok = true;
    if (layout->kind == GK_KIND_ID && column->type == GK_COLUMN_U4) {
        COPY_CELLS(uint32_t, true)
    } else if (layout->kind == GK_KIND_TICK_TIME && column->type == GK_COLUMN_I8) {
        COPY_CELLS(int64_t, value >= EARLIEST_NS && value <= latest_ns)
    } else if (layout->kind == GK_KIND_SIDE && is_real) {
        COPY_CELLS(double, settle_side(&value))
    } else if (layout->kind == GK_KIND_REAL && is_real) {
        COPY_CELLS(double, isfinite(value) != 0)
    } else if (layout->kind == GK_KIND_AMOUNT && is_real) {
        COPY_CELLS(double, isfinite(value) && value >= 0)
    } else if (layout->kind == GK_KIND_NAME && column->type == GK_COLUMN_STR) {
        for (size_t i = 0; ok && i < count; i++)
            ok = column->texts[first + i].type == MSGPACK_OBJECT_STR &&
                 gk_field_read(reader, field, &column->texts[first + i], &records[i]);
    } else {
        return false;
    }
    return ok;
}

static bool is_of(const gk_column *column, gk_column_type type) {
    return column && column->type == type;
}

/* It starts to fetch the next block too, as a message is seldom in this core's cache. */
static void copy_block(void *to, const gk_column *column, size_t first, size_t count,
                       size_t width) {
    const char *from = column->bytes + first * width;
    memcpy(to, from, count * width);
    for (size_t at = 0; at < count * width; at += 64) __builtin_prefetch(from + count * width + at);
}

bool gk_field_read_quotes(const gk_field_reader *reader, const gk_column *const *columns,
                          size_t first, size_t count, gk_quotes *quotes) {
    const gk_column *times = columns[GK_FIELD_TS];
    int64_t latest_ns = reader->now_ns + reader->limits->max_ahead_ns;
    if (columns[GK_FIELD_SYMBOL] || !is_of(columns[GK_FIELD_ID], GK_COLUMN_U4) ||
        !is_of(columns[GK_FIELD_BID], GK_COLUMN_F8) ||
        !is_of(columns[GK_FIELD_ASK], GK_COLUMN_F8) || (times && !is_of(times, GK_COLUMN_I8)))
        return false;
    quotes->count = count;
    copy_block(quotes->ids, columns[GK_FIELD_ID], first, count, sizeof *quotes->ids);
    copy_block(quotes->bids, columns[GK_FIELD_BID], first, count, sizeof *quotes->bids);
    copy_block(quotes->asks, columns[GK_FIELD_ASK], first, count, sizeof *quotes->asks);
    if (times) copy_block(quotes->ts, times, first, count, sizeof *quotes->ts);
    for (size_t i = 0; !times && i < count; i++) quotes->ts[i] = reader->now_ns;
    for (size_t i = 0; i < count; i++)
        if (!settle_side(&quotes->bids[i]) || !settle_side(&quotes->asks[i]) ||
            quotes->ts[i] < EARLIEST_NS || quotes->ts[i] > latest_ns)
            return false;
    return true;
}
