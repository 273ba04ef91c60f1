/* Holds the decoder's short ways to its general one, for a test and a fuzz target. */
#ifndef GK_TESTS_TWIN_H
#define GK_TESTS_TWIN_H

#include "proto/decode.h"

/* Appends `body`. If that starts with a small map, the map gets a longer header, which leaves its
 * meaning as it is and keeps it from gk_tick_read. */
void gk_twin_pack(gk_buffer *out, gk_text body);

/* Whether `body` gives the same sources, records and rejects as `twin`, bit for bit and in order;
 * and the same values to a sink that takes quotes as columns. */
bool gk_twins_agree(gk_text body, gk_text twin, gk_limits limits, int64_t now_ns);

#endif
