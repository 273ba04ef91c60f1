/* Sorts the queues by effort: one kernel counts each class, and another deals the items out. */
#include "gpu/cuda/loops.h"

enum { BLOCK_ITEMS = 8 * GK_CUDA_BLOCK };

/* The classes of the queue that this block works on, from the highest effort on. */
GK_INLINE uint32_t *sizes_of(const gk_queues *queues) {
    return queues->counts + GK_METHOD_CLOSED + (size_t)blockIdx.y * 2 * GK_EFFORTS;
}

GK_INLINE uint32_t class_of(gk_queued item) {
    return GK_EFFORTS - 1 - item.effort;
}

GK_INLINE uint32_t end_of_block(const gk_queues *queues) {
    uint32_t end = (blockIdx.x + 1) * BLOCK_ITEMS;
    return end < queues->counts[blockIdx.y] ? end : queues->counts[blockIdx.y];
}

KERNEL tally(const gk_queues queues) {
    uint32_t end = end_of_block(&queues);
    for (uint32_t i = blockIdx.x * BLOCK_ITEMS + threadIdx.x; i < end; i += GK_CUDA_BLOCK)
        atomicAdd(sizes_of(&queues) + class_of(GK_QUEUE(queues, blockIdx.y)[i]), 1);
}

/* All of a block's threads call it. */
GK_INLINE void find_starts(const uint32_t *sizes, uint32_t *starts) {
    const uint32_t share = GK_EFFORTS / GK_CUDA_BLOCK;
    __shared__ uint32_t sums[GK_CUDA_BLOCK];
    uint32_t sum = 0;
    for (uint32_t i = threadIdx.x * share; i < (threadIdx.x + 1) * share; i++) {
        starts[i] = sum;
        sum += sizes[i];
    }
    sums[threadIdx.x] = sum;
    __syncthreads();
    uint32_t before = 0;
    for (uint32_t thread = 0; thread < threadIdx.x; thread++) before += sums[thread];
    for (uint32_t i = threadIdx.x * share; i < (threadIdx.x + 1) * share; i++) starts[i] += before;
    __syncthreads();
}

KERNEL deal(const gk_queues queues, const gk_queues sorted) {
    __shared__ uint32_t starts[GK_EFFORTS];
    uint32_t end = end_of_block(&queues);
    if (blockIdx.x * BLOCK_ITEMS >= end) return;
    find_starts(sizes_of(&queues), starts);
    uint32_t *dealt = sizes_of(&queues) + GK_EFFORTS;
    for (uint32_t i = blockIdx.x * BLOCK_ITEMS + threadIdx.x; i < end; i += GK_CUDA_BLOCK) {
        gk_queued item = GK_QUEUE(queues, blockIdx.y)[i];
        uint32_t place = starts[class_of(item)] + atomicAdd(dealt + class_of(item), 1);
        GK_QUEUE(sorted, blockIdx.y)[place] = item;
    }
}

cudaError_t gk_cuda_load_sort_kernels(void) {
    const void *const kernels[] = {(void *)tally, (void *)deal, NULL};
    return gk_cuda_load(kernels);
}

gk_queues gk_cuda_sort(cudaStream_t stream, gk_queues queues, uint32_t most) {
    if (most < GK_CUDA_FEW_ROWS) return queues;
    gk_queues sorted = {GK_SPARE_QUEUES(queues), queues.counts, queues.capacity};
    dim3 blocks((most + BLOCK_ITEMS - 1) / BLOCK_ITEMS, GK_METHOD_CLOSED);
    cudaMemsetAsync(queues.counts + GK_METHOD_CLOSED, 0, GK_CUDA_CLASS_BYTES, stream);
    tally<<<blocks, GK_CUDA_BLOCK, 0, stream>>>(queues);
    deal<<<blocks, GK_CUDA_BLOCK, 0, stream>>>(queues, sorted);
    return sorted;
}
