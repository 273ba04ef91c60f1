#include "gpu/sort.h"

void gk_sort_by_effort(const gk_queued *items, uint32_t count, gk_queued *sorted) {
    uint32_t ends[GK_EFFORTS] = {0};
    for (uint32_t i = 0; i < count; i++) ends[items[i].effort]++;
    for (int effort = GK_EFFORTS - 2; effort >= 0; effort--) ends[effort] += ends[effort + 1];
    for (uint32_t i = count; i-- > 0;) sorted[--ends[items[i].effort]] = items[i];
}
