#include "gpu/cuda/kernels.h"

#include "gpu/book/revalue.h"
#include "gpu/cuda/loops.h"
#include "gpu/math/job.h"

KERNEL price(const gk_price_job job, const gk_queues queues) {
    gk_job_lanes lanes = {NULL, thread_index(), 1};
    if (thread_index() >= job.rows) return;
    real verdict = gk_job_rows(&job, GK_METHOD_CLOSED, lanes);
    if (!job.style && !job.dividend_starts) return;
    gk_method method = gk_method_left(gk_job_method(&job, thread_index()), verdict);
    if (method != GK_METHOD_CLOSED) enqueue(&queues, method, gk_job_queued(&job, thread_index()));
}

GK_INLINE void invert_or_enqueue(const gk_state *state, const gk_queues *queues,
                                 uint32_t contract) {
    gk_queued item = {contract, 0, 0};
    gk_method method = gk_quote_method(state, contract);
    gk_invert_rows(state, GK_METHOD_CLOSED, &item, 1, &method);
    if (method != GK_METHOD_CLOSED) enqueue(queues, method, gk_queued_quote(state, contract));
}

KERNEL store(const gk_state state, const gk_updates updates) {
    gk_store_updates(&state, &updates, thread_index());
}

KERNEL quote(const gk_state state, const gk_quote_update *quotes, uint32_t count,
             const gk_queues queues) {
    if (thread_index() >= count) return;
    uint32_t contract = gk_store_quote(&state, &quotes[thread_index()]);
    if (gk_inverts_at_once(&state, contract)) invert_or_enqueue(&state, &queues, contract);
}

KERNEL reinvert(const gk_state state, const gk_cuda_rows rows, const gk_queues queues) {
    if (thread_index() >= rows.rows) return;
    uint32_t contract = contract_at(&state, rows, thread_index());
    if (gk_inverts_later(&state, contract)) invert_or_enqueue(&state, &queues, contract);
}

/* A warp for each slice. */
KERNEL smile(const gk_state state, const uint32_t *slices, uint32_t count) {
    if (thread_index() / WARP >= count) return;
    uint32_t slice = slices[thread_index() / WARP];
    gk_range members = state.slices[slice].members;
    uint32_t knot_count = 0;
    for (uint32_t first = 0; first < members.count; first += WARP) {
        uint32_t at = first + threadIdx.x % WARP;
        gk_point knot = {0, 0};
        bool is_knot = at < members.count && gk_knot_at(&state, members, at, &knot);
        uint32_t ballot = __ballot_sync(ALL_LANES, is_knot);
        if (is_knot) state.knots[members.first + knot_count + rank_in(ballot)] = knot;
        knot_count += __popc(ballot);
    }
    if (threadIdx.x % WARP == 0) state.knot_counts[slice] = knot_count;
}

/* Each block packs the contracts that it takes at the start of its stretch of `chosen`. The first
 * also empties the queues, for `value`. */
KERNEL mark(const gk_state state, const gk_cuda_part part) {
    __shared__ uint32_t warp_counts[GK_CUDA_BLOCK / WARP];
    uint32_t contract = GK_NONE;
    if (thread_index() < GK_METHOD_CLOSED) part.queues.counts[thread_index()] = 0;
    if (thread_index() < part.rows.rows) contract = contract_at(&state, part.rows, thread_index());
    bool is_taken = contract != GK_NONE && (part.takes_all || gk_mark_row(&state, contract));
    uint32_t ballot = __ballot_sync(ALL_LANES, is_taken);
    if (threadIdx.x % WARP == 0) warp_counts[threadIdx.x / WARP] = __popc(ballot);
    __syncthreads();
    uint32_t place = rank_in(ballot);
    for (uint32_t warp = 0; warp < threadIdx.x / WARP; warp++) place += warp_counts[warp];
    if (is_taken) part.chosen[blockIdx.x * GK_CUDA_BLOCK + place] = contract;
    if (threadIdx.x == GK_CUDA_BLOCK - 1) part.block_counts[blockIdx.x] = place + is_taken;
}

/* How many rows the blocks before this one took. Each warp adds them up for itself. */
GK_INLINE uint32_t rows_before(const uint32_t *block_counts) {
    uint32_t sum = 0;
    for (uint32_t block = threadIdx.x % WARP; block < blockIdx.x; block += WARP)
        sum += block_counts[block];
    for (int step = WARP / 2; step > 0; step /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, step);
    return sum;
}

KERNEL value(const gk_state state, const gk_cuda_part part) {
    uint32_t first = rows_before(part.block_counts);
    uint32_t count = part.block_counts[blockIdx.x];
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *part.total = first + count;
    if (threadIdx.x >= count) return;
    uint32_t contract = part.chosen[thread_index()];
    uint32_t at = first + threadIdx.x;
    real verdict = gk_value_rows(&state, &contract, 1, &part.output, at);
    gk_method method = gk_method_left(gk_mark_method(&state, contract), verdict);
    if (method != GK_METHOD_CLOSED)
        enqueue(&part.queues, method, gk_queued_mark(&state, contract, at));
}

cudaError_t gk_cuda_load_kernels(void) {
    const void *const kernels[] = {(void *)price, (void *)store, (void *)quote, (void *)reinvert,
                                   (void *)smile, (void *)mark,  (void *)value, NULL};
    return gk_cuda_load(kernels);
}

void gk_cuda_price(cudaStream_t stream, const gk_price_job *job, gk_queues queues) {
    LAUNCH(price, job->rows, stream, *job, queues);
}

void gk_cuda_store(cudaStream_t stream, const gk_state *state, const gk_updates *updates,
                   uint32_t count) {
    LAUNCH(store, count, stream, *state, *updates);
}

void gk_cuda_quote(cudaStream_t stream, const gk_state *state, const gk_quote_update *quotes,
                   uint32_t count, gk_queues queues) {
    LAUNCH(quote, count, stream, *state, quotes, count, queues);
}

void gk_cuda_reinvert(cudaStream_t stream, const gk_state *state, gk_cuda_rows rows,
                      gk_queues queues) {
    LAUNCH(reinvert, rows.rows, stream, *state, rows, queues);
}

void gk_cuda_smile(cudaStream_t stream, const gk_state *state, const uint32_t *slices,
                   uint32_t count) {
    LAUNCH(smile, (size_t)count * WARP, stream, *state, slices, count);
}

void gk_cuda_revalue(cudaStream_t stream, const gk_state *state, const gk_cuda_part *part) {
    LAUNCH(mark, part->rows.rows, stream, *state, *part);
    LAUNCH(value, part->rows.rows, stream, *state, *part);
}
