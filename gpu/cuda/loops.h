/* What the files of kernels share. For nvcc alone. */
#ifndef GK_CUDA_LOOPS_H
#define GK_CUDA_LOOPS_H

#include "gpu/book/lookup.h"
#include "gpu/cuda/kernels.h"

#define WARP 32U
#define ALL_LANES 0xffffffffU
#define KERNEL static __global__ __launch_bounds__(GK_CUDA_BLOCK) void

GK_INLINE uint32_t thread_index(void) {
    return blockIdx.x * GK_CUDA_BLOCK + threadIdx.x;
}

/* How many lanes before this one are set in a warp's ballot. */
GK_INLINE uint32_t rank_in(uint32_t ballot) {
    return __popc(ballot & ((1U << threadIdx.x % WARP) - 1));
}

GK_INLINE uint32_t contract_at(const gk_state *state, gk_cuda_rows rows, uint32_t row) {
    return gk_member_of(state, gk_span_of(rows.spans, rows.span_count, row), row);
}

/* The lanes of a warp that join one queue do so together, and in their order. `method` has one. */
GK_INLINE void enqueue(const gk_queues *queues, gk_method method, gk_queued item) {
    uint32_t peers = __match_any_sync(__activemask(), method);
    uint32_t first = 0;
    if (rank_in(peers) == 0) first = atomicAdd(&queues->counts[method], __popc(peers));
    GK_QUEUE(*queues, method)[__shfl_sync(peers, first, __ffs(peers) - 1) + rank_in(peers)] = item;
}

#define LAUNCH(kernel, threads, stream, ...)                                                   \
    do {                                                                                       \
        unsigned blocks = (unsigned)(((size_t)(threads) + GK_CUDA_BLOCK - 1) / GK_CUDA_BLOCK); \
        if (blocks > 0) kernel<<<blocks, GK_CUDA_BLOCK, 0, stream>>>(__VA_ARGS__);             \
    } while (0)

#endif
