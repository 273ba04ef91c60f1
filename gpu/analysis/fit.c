/* Chooses the quotes that each smile is fitted to, and hands them over in chunks. */
#include <stdlib.h>

#include "gpu/analysis/analyzer.h"
#include "gpu/math/elementary.h"
#include "gpu/math/svi_calendar.h"

typedef struct {
    gk_smile_task task;
    gk_fit *fit;
} sortable;

static bool is_out_of_money(const gk_band *band, double forward) {
    return (band->right == GK_PUT) == (band->strike < forward);
}

/* The contract in the money stands in only where the other has no quote at all, as in a chain of
 * calls alone. Otherwise its vol is noise beside the other's. */
static bool add_strike(gk_vector *points, const gk_band *first, const gk_band *end,
                       double forward) {
    bool has_outer = false;
    for (const gk_band *band = first; band < end; band++)
        has_outer |= band->is_quoted && is_out_of_money(band, forward);
    for (const gk_band *band = first; band < end; band++) {
        if (isnan(band->bid) || has_outer != is_out_of_money(band, forward)) continue;
        double k = GK_LANE(gk_log(gk_splat(band->strike / forward)), 0);
        if (!GK_PUSH(*points, gk_smile_point, k, fmin(band->bid, band->ask), band->ask))
            return false;
    }
    return true;
}

static bool add_points(gk_vector *points, const gk_expiry *expiry, const gk_band *bands) {
    const gk_band *last = bands + (expiry->status == GK_STATUS_OK ? expiry->bands : 0);
    for (const gk_band *end = bands; end < last; bands = end) {
        while (end < last && end->strike == bands->strike) end++;
        if (!add_strike(points, bands, end, expiry->forward)) return false;
    }
    return true;
}

static int by_size(const void *left, const void *right) {
    uint32_t a = ((const sortable *)left)->task.count;
    uint32_t b = ((const sortable *)right)->task.count;
    return (a < b) - (a > b);
}

static bool run_chunk(gk_analyzer *analyzer, gk_vector *points, gk_vector *tasks, gk_fault *fault) {
    sortable *sorted = tasks->items;
    gk_parcel chunk = {.out_bytes = tasks->count * sizeof(gk_smile)};
    gk_parcel_add(&chunk, points->count * sizeof(gk_smile_point));
    size_t tasks_at = gk_parcel_add(&chunk, tasks->count * sizeof(gk_smile_task));
    if (!gk_analyzer_place(analyzer, &chunk, fault)) return false;
    qsort(sorted, tasks->count, sizeof *sorted, by_size);
    if (points->count) memcpy(chunk.host_in, points->items, points->count * sizeof(gk_smile_point));
    for (uint32_t i = 0; i < tasks->count; i++)
        ((gk_smile_task *)(chunk.host_in + tasks_at))[i] = sorted[i].task;
    gk_fit_work work = {(gk_smile_point *)chunk.in, (gk_smile_task *)(chunk.in + tasks_at),
                        tasks->count, (gk_smile *)chunk.out};
    if (!analyzer->fit(analyzer, &chunk, &work, fault) || !analyzer->await(analyzer, fault))
        return false;
    for (uint32_t i = 0; i < tasks->count; i++)
        *sorted[i].fit = (gk_fit){((const gk_smile *)chunk.host_out)[i], sorted[i].task.count};
    points->count = tasks->count = 0;
    return true;
}

bool gk_analyzer_fit(gk_analyzer *analyzer, const gk_expiry *expiries, size_t count,
                     const gk_band *bands, gk_fit *fits, gk_fault *fault) {
    gk_vector points = {0};
    gk_vector tasks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; bands += expiries[i++].bands) {
        uint32_t first = points.count;
        ok = (add_points(&points, &expiries[i], bands) &&
              GK_PUSH(tasks, sortable, {first, points.count - first, expiries[i].years},
                      &fits[i])) ||
             gk_fault_set(fault, "out of memory for smiles");
        if (ok && (i + 1 == count || points.count + tasks.count >= analyzer->chunk_points))
            ok = run_chunk(analyzer, &points, &tasks, fault);
    }
    gk_vector_free(&points);
    gk_vector_free(&tasks);
    return ok;
}

void gk_fits_find_calendar(const gk_fit *fits, size_t count, bool *has_calendar) {
    const gk_smile *earlier = NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_good = fits[i].smile.status == GK_FIT_OK;
        has_calendar[i] = is_good && earlier && gk_svi_crosses(earlier, &fits[i].smile);
        if (is_good) earlier = &fits[i].smile;
    }
}
