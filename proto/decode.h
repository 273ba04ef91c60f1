/* From a message's body to checked records. Whatever is wrong with one record costs that record
 * alone. Checks that need the book (an unknown id, say) are the caller's. */
#ifndef GK_PROTO_DECODE_H
#define GK_PROTO_DECODE_H

#include "proto/record.h"
#include "proto/unpack.h"

#define GK_REASONS(X)                   \
    X(MALFORMED, "malformed")           \
    X(TOO_LARGE, "too_large")           \
    X(UNKNOWN_TYPE, "unknown_type")     \
    X(MISSING_FIELD, "missing_field")   \
    X(BAD_VALUE, "bad_value")           \
    X(BAD_TIME, "bad_time")             \
    X(UNKNOWN_SYMBOL, "unknown_symbol") \
    X(CONFLICT, "conflict")             \
    X(UNSUPPORTED, "unsupported")       \
    X(LIMIT, "limit")

typedef enum {
#define X(name, word) GK_REASON_##name,
    GK_REASONS(X)
#undef X
        GK_REASON_COUNT
} gk_reason;

extern const char *const gk_reason_names[];

typedef struct {
    gk_reason reason;
    uint32_t position; /* of the record in its message */
    gk_error detail;   /* names the field and the cause */
} gk_reject;

/* Sets the reason and the detail, and returns false. */
bool gk_refuse(gk_reject *reject, gk_reason reason, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Starts the detail with the record's type and its symbol or id, and returns false. */
bool gk_reject_blame(gk_reject *reject, const gk_record *record);

typedef struct {
    size_t max_symbol_bytes;
    double max_rate;      /* of a rate or yield, either way */
    int64_t max_ahead_ns; /* of a tick's time over the wall clock */
} gk_limits;

#define GK_QUOTE_BLOCK 256

/* Checked rows of a table of quotes by id. A side that is absent is NaN. */
typedef struct {
    size_t count;
    uint32_t ids[GK_QUOTE_BLOCK];
    int64_t ts[GK_QUOTE_BLOCK];
    double bids[GK_QUOTE_BLOCK], asks[GK_QUOTE_BLOCK];
} gk_quotes;

/* Where a message's contents go, in their order. What a call is given lasts until it returns. */
typedef struct {
    void *user;
    /* Once, before the records, if the message names its source: UTF-8 text of up to
     * GK_MAX_SOURCE_BYTES. `seq` is -1 if it has none. */
    void (*source)(void *user, gk_text source, int64_t seq);
    /* Up to GK_DECODE_BLOCK records of one type at a time, so that lookups can be prefetched. */
    void (*records)(void *user, const gk_record *records, size_t count);
    void (*reject)(void *user, const gk_reject *reject);
    /* May be NULL. It takes all of the rows, or is false and is then given them as records. */
    bool (*quotes)(void *user, const gk_quotes *quotes);
} gk_sink;

#define GK_DECODE_BLOCK 64

/* Set `limits` and `sink` and zero the rest. */
typedef struct {
    gk_limits limits;
    gk_sink sink;
    gk_unpacker unpacker;
    gk_record block[GK_DECODE_BLOCK];
} gk_decoder;

/* Decodes one record, an array of records or a table that arrived at the wall time `now_ns`. */
void gk_decode(gk_decoder *decoder, gk_text body, int64_t now_ns);

void gk_decoder_free(gk_decoder *decoder);

#endif
