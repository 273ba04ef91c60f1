#include "proto/tick.h"

#include <endian.h>

#include "proto/field.h"

/* A key is a gk_field, or one of these. */
enum { KEY_TYPE = GK_FIELD_COUNT, KEY_SOURCE, KEY_SEQ, KEY_COLUMNS, KEY_IGNORED };

_Static_assert(KEY_IGNORED < 32, "a set of keys has 32 bits");

static inline bool take_bytes(gk_text *rest, size_t size, const char **bytes) {
    if (rest->size < size) return false;
    *bytes = rest->data;
    *rest = (gk_text){rest->data + size, rest->size - size};
    return true;
}

static inline bool take_bits(gk_text *rest, size_t size, uint64_t *bits) {
    const char *bytes;
    if (!take_bytes(rest, size, &bytes)) return false;
    *bits = 0;
    memcpy(bits, bytes, size);
    *bits = be64toh(*bits) >> (64 - 8 * size);
    return true;
}

static inline bool take_unsigned(gk_text *rest, size_t size, msgpack_object *value) {
    value->type = MSGPACK_OBJECT_POSITIVE_INTEGER;
    return take_bits(rest, size, &value->via.u64);
}

/* Some encoders give every whole number a sign. A negative one is rare in a tick. */
static inline bool take_signed(gk_text *rest, size_t size, msgpack_object *value) {
    return take_unsigned(rest, size, value) && value->via.u64 >> (8 * size - 1) == 0;
}

static inline bool take_float(gk_text *rest, msgpack_object *value) {
    uint64_t bits;
    float real;
    if (!take_bits(rest, sizeof real, &bits)) return false;
    memcpy(&real, &bits, sizeof real);
    *value = (msgpack_object){MSGPACK_OBJECT_FLOAT32, {.f64 = real}};
    return true;
}

static inline bool take_string(gk_text *rest, uint64_t size, msgpack_object *value) {
    value->type = MSGPACK_OBJECT_STR;
    value->via.str.size = (uint32_t)size;
    return take_bytes(rest, size, &value->via.str.ptr);
}

static inline bool take_extension(gk_text *rest, uint32_t size, msgpack_object *value) {
    uint64_t type;
    if (!take_bits(rest, 1, &type)) return false;
    *value = (msgpack_object){MSGPACK_OBJECT_EXT, {.ext = {(int8_t)type, size}}};
    return take_bytes(rest, size, &value->via.ext.ptr);
}

static inline bool take_value(gk_text *rest, msgpack_object *value) {
    uint64_t first;
    uint64_t size;
    if (!take_bits(rest, 1, &first)) return false;
    *value = (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = first}};
    if (first < 0x80) return true;
    if (first >= 0xa0 && first < 0xc0) return take_string(rest, first - 0xa0, value);
    switch (first) {
    case 0xc0: value->type = MSGPACK_OBJECT_NIL; return true;
    case 0xca: return take_float(rest, value);
    case 0xcb: value->type = MSGPACK_OBJECT_FLOAT64; return take_bits(rest, 8, &value->via.u64);
    case 0xcc: return take_unsigned(rest, 1, value);
    case 0xcd: return take_unsigned(rest, 2, value);
    case 0xce: return take_unsigned(rest, 4, value);
    case 0xcf: return take_unsigned(rest, 8, value);
    case 0xd1: return take_signed(rest, 2, value);
    case 0xd2: return take_signed(rest, 4, value);
    case 0xd3: return take_signed(rest, 8, value);
    case 0xd7: return take_extension(rest, 8, value);
    case 0xd9: return take_bits(rest, 1, &size) && take_string(rest, size, value);
    default: return false;
    }
}

static inline bool take_short_text(gk_text *rest, gk_text *text) {
    uint64_t first;
    if (!take_bits(rest, 1, &first) || first < 0xa0 || first >= 0xc0) return false;
    text->size = first - 0xa0;
    return take_bytes(rest, text->size, &text->data);
}

/* The compiler makes this a comparison or two of whole numbers. */
#define IS(text, word) \
    ((text).size == sizeof(word) - 1 && memcmp((text).data, word, sizeof(word) - 1) == 0)

static inline int key_of(gk_text key) {
    if (IS(key, "id")) return GK_FIELD_ID;
    if (IS(key, "ts")) return GK_FIELD_TS;
    if (IS(key, "bid")) return GK_FIELD_BID;
    if (IS(key, "ask")) return GK_FIELD_ASK;
    if (IS(key, "seq")) return KEY_SEQ;
    if (IS(key, "type")) return KEY_TYPE;
    if (IS(key, "size")) return GK_FIELD_SIZE;
    if (IS(key, "price")) return GK_FIELD_PRICE;
    if (IS(key, "symbol")) return GK_FIELD_SYMBOL;
    if (IS(key, "source")) return KEY_SOURCE;
    return IS(key, "columns") ? KEY_COLUMNS : KEY_IGNORED;
}

static inline bool read_type(const msgpack_object *value, gk_record *record) {
    if (value->type != MSGPACK_OBJECT_STR) return false;
    gk_text name = {value->via.str.ptr, value->via.str.size};
    record->type = IS(name, "quote") ? GK_RECORD_QUOTE : GK_RECORD_TRADE;
    return record->type == GK_RECORD_QUOTE || IS(name, "trade");
}

static inline bool read_pair(const gk_field_reader *reader, int key, const msgpack_object *value,
                             gk_record *record, gk_origin *origin) {
    if (key < GK_FIELD_COUNT) return gk_field_read(reader, (gk_field)key, value, record);
    switch (key) {
    case KEY_TYPE: return read_type(value, record);
    case KEY_SOURCE:
        return gk_field_read_text(reader->reject, "source", value, GK_MAX_SOURCE_BYTES,
                                  &origin->source);
    case KEY_SEQ: return gk_object_int(value, &origin->seq) && origin->seq >= 0;
    default: return key == KEY_IGNORED;
    }
}

bool gk_tick_read(const gk_limits *limits, gk_text *bytes, int64_t now_ns, gk_record *record,
                  gk_origin *origin) {
    gk_reject unread;
    const gk_field_reader reader = {limits, now_ns, NULL, &unread};
    gk_text rest = *bytes;
    uint64_t first;
    uint32_t seen = 0;
    if (!take_bits(&rest, 1, &first) || first < 0x80 || first >= 0x90) return false;
    gk_record_start(record, GK_RECORD_TYPE_COUNT, 0, now_ns);
    *origin = (gk_origin){.seq = -1};
    for (uint64_t pairs = first - 0x80; pairs > 0; pairs--) {
        gk_text name;
        msgpack_object value;
        if (!take_short_text(&rest, &name) || !take_value(&rest, &value)) return false;
        int key = key_of(name);
        if (seen >> key & 1 || !read_pair(&reader, key, &value, record, origin)) return false;
        if (key != KEY_IGNORED) seen |= 1U << key;
    }
    if (record->type == GK_RECORD_TYPE_COUNT || gk_fields_missing(record->type, record->present) ||
        record->present & ~gk_shapes[record->type].known)
        return false;
    *bytes = rest;
    return true;
}
