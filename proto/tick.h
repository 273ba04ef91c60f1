/* Quotes and trades are most of all input, so they have a reader of their own, which makes one pass
 * and unpacks nothing. It never refuses: what it does not take is left to the rest of the decoder.
 */
#ifndef GK_PROTO_TICK_H
#define GK_PROTO_TICK_H

#include "proto/decode.h"

/* What a record says of its message. */
typedef struct {
    gk_text source; /* its `data` is NULL if there is none */
    int64_t seq;    /* -1 if there is none */
} gk_origin;

/* Reads the first value of `*bytes` and moves past it, if it is a small map of single values that
 * makes a good quote or trade. The record, at position 0, borrows from those bytes alone. If it is
 * anything else this is false, and `*bytes` is as it was. */
bool gk_tick_read(const gk_limits *limits, gk_text *bytes, int64_t now_ns, gk_record *record,
                  gk_origin *origin);

#endif
