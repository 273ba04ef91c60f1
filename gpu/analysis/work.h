/* What a backend does for an analyzer, a chunk at a time. Private to gpu/. */
#ifndef GK_ANALYSIS_WORK_H
#define GK_ANALYSIS_WORK_H

#include "gpu/analysis.h"
#include "gpu/math/queue.h"

/* How a leg is revalued. */
typedef enum {
    GK_WAY_ANY,      /* cell by cell */
    GK_WAY_BOUNDARY, /* one exercise boundary for each vol serves every spot */
    GK_WAY_CLOSED,
    GK_WAY_COUNT
} gk_way;

typedef struct {
    const gk_shift_grid *grid;
    uint32_t cell_count, vol_count;
    const gk_leg *legs; /* in the order of summation */
    uint32_t leg_count;
    const gk_queued *order; /* the legs by way, and then by effort */
    gk_range ways[GK_WAY_COUNT];
    const gk_point *dividends;
    const gk_range *bundles; /* of legs */
    uint32_t bundle_count;
    double *prices; /* each leg's cells, and then its price with no shift */
    double *sums;   /* each bundle's cells */
} gk_stress_work;

/* A leg is revalued in this many independent lines: one for each vol or cell, and one for no shift.
 */
#define GK_STRESS_LINES(work, way) \
    (((way) == GK_WAY_ANY ? (work)->cell_count : (work)->vol_count) + 1)

typedef struct {
    const gk_smile_point *points;
    const gk_smile_task *tasks; /* from the most points to the fewest */
    uint32_t count;
    gk_smile *smiles;
} gk_fit_work;

/* A chunk's memory. The host fills `host_in` and reads `host_out`; the rest is for kernels. */
typedef struct {
    size_t in_bytes, scratch_bytes, out_bytes;
    char *host_in, *host_out;
    char *in, *scratch, *out;
} gk_parcel;

#endif
