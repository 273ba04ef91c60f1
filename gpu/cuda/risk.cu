/* The kernels for implied forwards, positions and an analyzer. No thread depends on another. */
#include "gpu/analysis/shifted.h"
#include "gpu/book/appraise.h"
#include "gpu/book/parity.h"
#include "gpu/book/report.h"
#include "gpu/cuda/loops.h"
#include "gpu/math/svi.h"

/* Slow threads come a warp to a block, since a block holds its registers until all are done. */
#define SLOW_KERNEL(per_multiprocessor) \
    static __global__ __launch_bounds__(WARP, per_multiprocessor) void

static unsigned warps_for(size_t threads) {
    return (unsigned)((threads + WARP - 1) / WARP);
}

GK_INLINE uint32_t slow_index(void) {
    return blockIdx.x * WARP + threadIdx.x;
}

/* ---- The book ---- */

KERNEL choose_pairs(const gk_state state, const gk_parity_task *tasks, uint32_t count) {
    if (thread_index() < count) gk_choose_pairs(&state, tasks[thread_index()]);
}

SLOW_KERNEL(8) solve_pairs(const gk_state state, const gk_parity_task *tasks, uint32_t count) {
    if (slow_index() >= count * GK_PARITY_STRIKES) return;
    uint32_t place = gk_pair_place(tasks, slow_index());
    if (!state.pairs[place].is_solved) gk_solve_pairs(&state, &place, 1);
}

KERNEL settle_parity(const gk_state state, const gk_parity_task *tasks, uint32_t count) {
    if (thread_index() < count) gk_settle_parity(&state, tasks[thread_index()]);
}

KERNEL lend_yield(const gk_state state, const gk_parity_task *tasks, uint32_t count) {
    if (thread_index() < count) gk_lend_yield(&state, tasks, thread_index());
}

KERNEL appraise(const gk_state state, const gk_cuda_rows rows, const gk_queues queues) {
    if (thread_index() >= rows.rows) return;
    gk_queued item = {contract_at(&state, rows, thread_index()), 0, 0};
    if (!gk_needs_appraisal(&state, item.row)) return;
    gk_method method = gk_mark_method(&state, item.row);
    if (method == GK_METHOD_CLOSED) gk_appraise_rows(&state, &item, 1, true);
    else enqueue(&queues, method, gk_queued_mark(&state, item.row, 0));
}

SLOW_KERNEL(8) appraise_queued(const gk_state state, const gk_queues queues) {
    if (slow_index() < queues.counts[blockIdx.y])
        gk_appraise_rows(&state, GK_QUEUE(queues, blockIdx.y) + slow_index(), 1, false);
}

KERNEL report(const gk_state state, const gk_range *bundles, gk_report kind,
              const gk_cuda_rows rows, void *items) {
    uint32_t at = thread_index();
    if (at < rows.rows)
        gk_report_item(&state, bundles, kind,
                       gk_index_of(gk_span_of(rows.spans, rows.span_count, at), at), items, at);
}

void gk_cuda_parity(cudaStream_t stream, const gk_state *state, const gk_parity_task *tasks,
                    uint32_t count) {
    if (count == 0) return;
    LAUNCH(choose_pairs, count, stream, *state, tasks, count);
    solve_pairs<<<warps_for((size_t)count * GK_PARITY_STRIKES), WARP, 0, stream>>>(*state, tasks,
                                                                                   count);
    LAUNCH(settle_parity, count, stream, *state, tasks, count);
    LAUNCH(lend_yield, count, stream, *state, tasks, count);
}

void gk_cuda_appraise(cudaStream_t stream, const gk_state *state, gk_cuda_rows rows,
                      gk_queues queues) {
    LAUNCH(appraise, rows.rows, stream, *state, rows, queues);
    if (rows.rows == 0 || !state->market.has_queues) return;
    queues = gk_cuda_sort(stream, queues, rows.rows);
    appraise_queued<<<dim3(warps_for(rows.rows), GK_METHOD_CLOSED), WARP, 0, stream>>>(*state,
                                                                                       queues);
    gk_cuda_empty(stream, queues);
}

void gk_cuda_report(cudaStream_t stream, const gk_state *state, const gk_range *bundles,
                    gk_report kind, gk_cuda_rows rows, void *items) {
    LAUNCH(report, rows.rows, stream, *state, bundles, kind, rows, items);
}

/* ---- An analyzer ----
 *
 * A stream's priority only decides whose block starts next, and these blocks run for long. So there
 * are too few of them to take all of the GPU, and each strides over the work. */

/* A block of scenarios has all the registers of a multiprocessor, and an eighth of those get none.
 */
enum { STRESS_WARPS = 16, GRID_STRESS_WARPS = 8, SPARED_SHARE = 8, FIT_WARPS_BESIDE_TICKS = 8 };

#define STRESS_KERNEL(warps) static __global__ __launch_bounds__((warps)*WARP, 1) void

/* Neighbouring warps take the same legs, so that they run the same code at about the same time. */
GK_INLINE void stress_by(gk_way way, const gk_stress_work *work) {
    uint32_t legs = work->ways[way].count;
    uint32_t lines = GK_STRESS_LINES(work, way);
    uint32_t items = (legs + WARP - 1) / WARP * lines;
    for (uint32_t item = (blockIdx.x * blockDim.x + threadIdx.x) / WARP; item < items;
         item += gridDim.x * blockDim.x / WARP) {
        uint32_t leg = item / lines * WARP + threadIdx.x % WARP;
        if (leg < legs) gk_stress_line(work, way, leg, 1, item % lines);
    }
}

STRESS_KERNEL(GRID_STRESS_WARPS) stress_any(const gk_stress_work work) {
    stress_by(GK_WAY_ANY, &work);
}

STRESS_KERNEL(STRESS_WARPS) stress_by_boundary(const gk_stress_work work) {
    stress_by(GK_WAY_BOUNDARY, &work);
}

STRESS_KERNEL(STRESS_WARPS) stress_closed(const gk_stress_work work) {
    stress_by(GK_WAY_CLOSED, &work);
}

KERNEL sum(const gk_stress_work work) {
    uint32_t bundle = thread_index() / work.cell_count;
    if (bundle < work.bundle_count) gk_stress_sum(&work, bundle, thread_index() % work.cell_count);
}

SLOW_KERNEL(16) fit(const gk_fit_work work) {
    for (uint32_t i = slow_index(); i < work.count; i += gridDim.x * WARP)
        gk_svi_fit(work.points, work.tasks + i, 1, work.smiles + i);
}

void gk_cuda_stress(cudaStream_t stream, const gk_stress_work *work, unsigned multiprocessors) {
    unsigned blocks = multiprocessors - (multiprocessors + SPARED_SHARE - 2) / SPARED_SHARE;
    if (work->ways[GK_WAY_ANY].count)
        stress_any<<<blocks, GRID_STRESS_WARPS * WARP, 0, stream>>>(*work);
    if (work->ways[GK_WAY_BOUNDARY].count)
        stress_by_boundary<<<blocks, STRESS_WARPS * WARP, 0, stream>>>(*work);
    if (work->ways[GK_WAY_CLOSED].count)
        stress_closed<<<blocks, STRESS_WARPS * WARP, 0, stream>>>(*work);
    LAUNCH(sum, (size_t)work->bundle_count * work->cell_count, stream, *work);
}

void gk_cuda_fit(cudaStream_t stream, const gk_fit_work *work, unsigned multiprocessors) {
    unsigned blocks = multiprocessors * FIT_WARPS_BESIDE_TICKS;
    fit<<<blocks, WARP, 0, stream>>>(*work);
}

cudaError_t gk_cuda_load_risk_kernels(void) {
    const void *const kernels[] = {(void *)choose_pairs,
                                   (void *)solve_pairs,
                                   (void *)settle_parity,
                                   (void *)lend_yield,
                                   (void *)appraise,
                                   (void *)appraise_queued,
                                   (void *)report,
                                   (void *)stress_any,
                                   (void *)stress_by_boundary,
                                   (void *)stress_closed,
                                   (void *)sum,
                                   (void *)fit,
                                   NULL};
    return gk_cuda_load(kernels);
}
