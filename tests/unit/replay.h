/* Plays a day through an engine. */
#ifndef GK_TESTS_REPLAY_H
#define GK_TESTS_REPLAY_H

#include "tests/unit/day.h"

typedef struct {
    gk_options options;
    uint32_t batch_events; /* on average; 1 cuts after every event, and 0 never */
    bool has_reader;       /* a thread of its own */
    uint32_t ration;       /* of each batch but the last; 0 is none */
} gk_cutting;

/* Returns each contract's latest row by name, which also takes the place of its index. It fails the
 * test unless a closing read-out gives the same bits. The caller frees the rows. */
gk_line *gk_replay(const gk_day *day, gk_cutting cutting);

/* Fails the test unless that gives the bits of `expected`. */
void gk_replay_expect(const gk_day *day, gk_cutting cutting, const gk_line *expected);

#endif
