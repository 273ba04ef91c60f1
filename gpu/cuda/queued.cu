/* The kernels that run the queues: a thread for each row, and a kernel for each method's code. */
#include "gpu/cuda/kernels.h"

#include "gpu/book/revalue.h"
#include "gpu/cuda/loops.h"
#include "gpu/math/job.h"

/* This code is far larger than the cache of instructions, and a block's warps share their fetches.
 * A few rows are done sooner a warp to a block, each with a multiprocessor to itself. */
enum { QUEUE_THREADS = 256 };

#define BOUNDARY_KERNEL static __global__ __launch_bounds__(QUEUE_THREADS, 2) void
#define GRID_KERNEL static __global__ __launch_bounds__(QUEUE_THREADS, 1) void

/* NULL if the queue is not that long. The two lattice queues share a kernel, the slower one first.
 */
GK_INLINE const gk_queued *item_of(const gk_queues *queues, gk_method method) {
    uint32_t queue = method == GK_METHOD_BOUNDARY ? (uint32_t)method : blockIdx.y;
    uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    return index < queues->counts[queue] ? GK_QUEUE(*queues, queue) + index : NULL;
}

GK_INLINE void price_by(gk_method method, const gk_price_job *job, const gk_queues *queues) {
    gk_job_lanes lanes = {item_of(queues, method), 0, 1};
    if (lanes.queued) gk_job_rows(job, method, lanes);
}

GK_INLINE void invert_by(gk_method method, const gk_state *state, const gk_queues *queues) {
    const gk_queued *item = item_of(queues, method);
    if (item) gk_invert_rows(state, method, item, 1, NULL);
}

GK_INLINE void value_by(gk_method method, const gk_state *state, const gk_cuda_part *part) {
    const gk_queued *item = item_of(&part->queues, method);
    if (item) gk_value_queued(state, method, item, 1, &part->output);
}

BOUNDARY_KERNEL price_by_boundary(const gk_price_job job, const gk_queues queues) {
    price_by(GK_METHOD_BOUNDARY, &job, &queues);
}

GRID_KERNEL price_by_grid(const gk_price_job job, const gk_queues queues) {
    price_by(GK_METHOD_GRID, &job, &queues);
}

BOUNDARY_KERNEL invert_by_boundary(const gk_state state, const gk_queues queues) {
    invert_by(GK_METHOD_BOUNDARY, &state, &queues);
}

GRID_KERNEL invert_by_grid(const gk_state state, const gk_queues queues) {
    invert_by(GK_METHOD_GRID, &state, &queues);
}

BOUNDARY_KERNEL value_by_boundary(const gk_state state, const gk_cuda_part part) {
    value_by(GK_METHOD_BOUNDARY, &state, &part);
}

GRID_KERNEL value_by_grid(const gk_state state, const gk_cuda_part part) {
    value_by(GK_METHOD_GRID, &state, &part);
}

/* The lattice's kernel goes last. On a part's stream, whatever followed it would wait for a free
 * multiprocessor behind the lattices of every other part. */
#define RUN_QUEUES(stage, most, stream, ...)                                                    \
    do {                                                                                        \
        if ((most) == 0) break;                                                                 \
        unsigned threads = (most) < GK_CUDA_FEW_ROWS ? WARP : QUEUE_THREADS;                    \
        unsigned blocks = ((most) + threads - 1) / threads;                                     \
        stage##_by_boundary<<<blocks, threads, 0, stream>>>(__VA_ARGS__);                       \
        stage##_by_grid<<<dim3(blocks, GK_METHOD_BOUNDARY), threads, 0, stream>>>(__VA_ARGS__); \
    } while (0)

cudaError_t gk_cuda_load_queued_kernels(void) {
    const void *const kernels[] = {(void *)price_by_boundary,
                                   (void *)price_by_grid,
                                   (void *)invert_by_boundary,
                                   (void *)invert_by_grid,
                                   (void *)value_by_boundary,
                                   (void *)value_by_grid,
                                   NULL};
    return gk_cuda_load(kernels);
}

void gk_cuda_price_queued(cudaStream_t stream, const gk_price_job *job, gk_queues queues) {
    queues = gk_cuda_sort(stream, queues, (uint32_t)job->rows);
    RUN_QUEUES(price, job->rows, stream, *job, queues);
    gk_cuda_empty(stream, queues);
}

void gk_cuda_invert_queued(cudaStream_t stream, const gk_state *state, gk_queues queues,
                           uint32_t most) {
    if (!state->market.has_queues || most == 0) return;
    queues = gk_cuda_sort(stream, queues, most);
    RUN_QUEUES(invert, most, stream, *state, queues);
    gk_cuda_empty(stream, queues);
}

void gk_cuda_value_queued(cudaStream_t stream, const gk_state *state, const gk_cuda_part *part) {
    RUN_QUEUES(value, part->rows.rows, stream, *state, *part);
}
