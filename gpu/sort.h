/* Sorting a queue on the host. */
#ifndef GK_GPU_SORT_H
#define GK_GPU_SORT_H

#include "gpu/math/queue.h"

/* Copies `count` items, from the highest effort to the lowest. */
void gk_sort_by_effort(const gk_queued *items, uint32_t count, gk_queued *sorted);

#endif
