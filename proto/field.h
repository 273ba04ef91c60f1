/* Reading and checking one field of a record. Private to proto/. */
#ifndef GK_PROTO_FIELD_H
#define GK_PROTO_FIELD_H

#include <math.h>

#include "proto/decode.h"
#include "proto/table.h"

typedef enum {
    GK_KIND_NAME,      /* gk_text */
    GK_KIND_ID,        /* uint32_t */
    GK_KIND_TIME,      /* int64_t */
    GK_KIND_TICK_TIME, /* a time that is not far in the future */
    GK_KIND_REAL,      /* a finite double */
    GK_KIND_AMOUNT,    /* not negative */
    GK_KIND_POSITIVE,
    GK_KIND_SIDE,      /* nil, NaN and 0 all mean absent */
    GK_KIND_VOL,       /* positive; nil and NaN withdraw it */
    GK_KIND_WORD,      /* uint8_t */
    GK_KIND_CURVE,     /* gk_wire_curve */
    GK_KIND_DIVIDENDS, /* gk_wire_dividends */
    GK_KIND_TAG,       /* msgpack_object */
} gk_field_kind;

typedef struct {
    gk_field_kind kind;
    size_t offset; /* in gk_record */
} gk_field_layout;

extern const gk_field_layout gk_field_layouts[GK_FIELD_COUNT];

/* The fields of a type of record, as GK_HAS bits. */
typedef struct {
    uint32_t required, known;
} gk_shape;

extern const gk_shape gk_shapes[GK_RECORD_TYPE_COUNT];

static inline uint32_t gk_fields_missing(gk_record_type type, uint32_t present) {
    return gk_shapes[type].required & ~(present & GK_HAS_KEY ? present | GK_HAS_KEY : present);
}

/* Gives a record no fields, and every default. */
static inline void gk_record_start(gk_record *record, gk_record_type type, uint32_t position,
                                   int64_t now_ns) {
    record->type = type;
    record->present = 0;
    record->position = position;
    record->ts = now_ns;
    record->bid = record->ask = record->vol = NAN;
    record->size = 0;
    record->multiplier = 1;
    record->right = record->style = record->model = record->premium_in = 0;
}

typedef struct {
    const gk_limits *limits;
    int64_t now_ns;
    msgpack_zone *zone; /* holds curves and dividends */
    gk_reject *reject;
} gk_field_reader;

/* Stores `value` in `record` and marks it present, unless it stands for "absent". On failure it
 * fills in the reader's reject. */
bool gk_field_read(const gk_field_reader *reader, gk_field field, const msgpack_object *value,
                   gk_record *record);

/* The same for `count` cells of a column from `first` on, into as many records, where the column is
 * of the field's own type and no cell is amiss. Otherwise it is false, and gives no reject. */
bool gk_field_read_cells(const gk_field_reader *reader, gk_field field, const gk_column *column,
                         size_t first, size_t count, gk_record *records);

/* The same for all of a table of quotes, whose `columns` are by field and NULL where it has none.
 * It is also false unless they are by id and have both sides. */
bool gk_field_read_quotes(const gk_field_reader *reader, const gk_column *const *columns,
                          size_t first, size_t count, gk_quotes *quotes);

/* Reads UTF-8 text of up to `max_bytes`. `key` names it in the reject. */
bool gk_field_read_text(gk_reject *reject, const char *key, const msgpack_object *value,
                        size_t max_bytes, gk_text *text);

#endif
