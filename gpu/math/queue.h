/* The methods of valuation, and the queues that sort rows by method. Rows in closed form are done
 * at once. The rest cost a hundred times more, and wait so that vectors and warps take like rows.
 */
#ifndef GK_MATH_QUEUE_H
#define GK_MATH_QUEUE_H

#include <stdint.h>

typedef enum {
    GK_METHOD_FREE_GRID, /* a lattice, with exercise at any time */
    GK_METHOD_GRID,      /* a lattice, with exercise before dividends at most */
    GK_METHOD_BOUNDARY,
    GK_METHOD_CLOSED, /* which is also the count of queues */
} gk_method;

enum { GK_EFFORTS = 2048 };

typedef struct {
    uint32_t row;    /* of a job, or a contract */
    uint32_t at;     /* where a contract's values go */
    uint32_t effort; /* its class in effort.h, under GK_EFFORTS */
} gk_queued;

typedef struct {
    gk_queued *items; /* `capacity` for each queue, and as many again to sort into */
    uint32_t *counts; /* one for each queue */
    uint32_t capacity;
} gk_queues;

#define GK_QUEUE(queues, method) ((queues).items + (size_t)(method) * (queues).capacity)
#define GK_SPARE_QUEUES(queues) GK_QUEUE(queues, GK_METHOD_CLOSED)
#define GK_QUEUES_ITEMS(capacity) ((size_t)(capacity)*2 * GK_METHOD_CLOSED)

#endif
