/* Decides when the open batch closes, and keeps its agenda. For the ingest thread. */
#ifndef GK_DAEMON_BATCHER_H
#define GK_DAEMON_BATCHER_H

#include "daemon/risk/planner.h"

/* Set `daemon`, `desk` and the planner's, and zero the rest. */
typedef struct {
    gk_daemon *daemon;
    gk_desk *desk;
    uint64_t batch;        /* the open one's number */
    int64_t records;       /* in it */
    int64_t first_ns;      /* when the first of them arrived */
    int64_t sweep_ns;      /* the same for the oldest batch that has left rows for later, or 0 */
    int64_t busy_until_ns; /* while input waits, no batch closes before this */
    gk_snapshot *snapshot; /* that has steps left, or NULL */
    uint32_t snapshot_at;  /* its next underlying */
    uint32_t chart_at;     /* and its next chart */
    gk_buffer topic;
    gk_planner planner;
} gk_batcher;

/* Call before applying `count` records that arrived at `now_ns`, at most gk_batcher_room. */
void gk_batcher_admit(gk_batcher *batcher, size_t count, int64_t now_ns);

/* How many more records the batch can take. If it is full, of records or of bars, this waits
 * until it can be closed. */
int64_t gk_batcher_room(gk_batcher *batcher);

/* Puts `pairs` packed pairs on a notice's topic, after the open batch's rows. */
void gk_batcher_post(gk_batcher *batcher, gk_notice notice, size_t pairs, gk_text bytes);

/* Posts a worker's barrier, and closes the batch. */
void gk_batcher_pass(gk_batcher *batcher, int64_t ordinal, size_t pairs, gk_text bytes);

/* Closes the batch if it holds anything and the engine can take it. It may leave rows of a large
 * sweep to the next. If the engine cannot, the ingest thread's bell rings once it can. True if it
 * closed one. */
bool gk_batcher_step(gk_batcher *batcher, bool input_waits, int64_t now_ns);

/* When gk_batcher_step will have something to do without any input or bell. */
int64_t gk_batcher_due_ns(gk_batcher *batcher);

/* Closes the batch with all that is stale, and waits for the engine if it must. */
void gk_batcher_cut(gk_batcher *batcher);

void gk_batcher_free(gk_batcher *batcher);

#endif
