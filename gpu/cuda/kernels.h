/* The GPU's loops over the shared formulas. Each call queues a kernel and returns; a count of 0
 * queues none. Pointers are the device's, or to mapped host memory. */
#ifndef GK_CUDA_KERNELS_H
#define GK_CUDA_KERNELS_H

#include <cuda_runtime_api.h>

#include "gpu/analysis/work.h"
#include "gpu/book/layout.h"
#include "gpu/math/queue.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GK_CUDA_BLOCK 128

/* Under this many rows, all of a queue's warps run at once, so their order does not matter. */
#define GK_CUDA_FEW_ROWS 4096

/* These load kernels now rather than at their first tick, and fail if none suits this GPU. */
cudaError_t gk_cuda_load_kernels(void);
cudaError_t gk_cuda_load_queued_kernels(void);
cudaError_t gk_cuda_load_risk_kernels(void);
cudaError_t gk_cuda_load_sort_kernels(void);

static inline cudaError_t gk_cuda_load(const void *const *kernels) {
    struct cudaFuncAttributes attributes;
    cudaError_t error = cudaSuccess;
    for (; *kernels && error == cudaSuccess; kernels++)
        error = cudaFuncGetAttributes(&attributes, *kernels);
    return error;
}

/* On the GPU the queues' counts are followed by two for each class of each queue, to sort by. */
#define GK_CUDA_COUNT_BYTES (sizeof(uint32_t) * GK_METHOD_CLOSED)
#define GK_CUDA_CLASS_BYTES (GK_CUDA_COUNT_BYTES * 2 * GK_EFFORTS)

static inline void gk_cuda_empty(cudaStream_t stream, gk_queues queues) {
    cudaMemsetAsync(queues.counts, 0, GK_CUDA_COUNT_BYTES, stream);
}

/* Returns the queues as they are to be run, which is sorted if they may hold many rows. */
gk_queues gk_cuda_sort(cudaStream_t stream, gk_queues queues, uint32_t most);

/* Stages that take queues leave in them the rows that are not in closed form. A `queued` stage then
 * does those, of which there are at most `most`, and empties the queues. */
void gk_cuda_price(cudaStream_t stream, const gk_price_job *job, gk_queues queues);
void gk_cuda_price_queued(cudaStream_t stream, const gk_price_job *job, gk_queues queues);

/* A selection with its spans at hand. */
typedef struct {
    const gk_span *spans;
    uint32_t span_count, rows;
} gk_cuda_rows;

void gk_cuda_store(cudaStream_t stream, const gk_state *state, const gk_updates *updates,
                   uint32_t count);
void gk_cuda_quote(cudaStream_t stream, const gk_state *state, const gk_quote_update *quotes,
                   uint32_t count, gk_queues queues);
void gk_cuda_reinvert(cudaStream_t stream, const gk_state *state, gk_cuda_rows rows,
                      gk_queues queues);
void gk_cuda_invert_queued(cudaStream_t stream, const gk_state *state, gk_queues queues,
                           uint32_t most);
void gk_cuda_smile(cudaStream_t stream, const gk_state *state, const uint32_t *slices,
                   uint32_t count);

typedef struct {
    gk_cuda_rows rows;
    bool takes_all;         /* rather than the rows that changed */
    uint32_t *chosen;       /* scratch, one for each row */
    uint32_t *block_counts; /* scratch, one for each GK_CUDA_BLOCK rows */
    gk_output output;
    uint32_t *total; /* gets how many rows the output has */
    gk_queues queues;
} gk_cuda_part;

/* Marks the part's rows, and values those taken into the output, in their order. */
void gk_cuda_revalue(cudaStream_t stream, const gk_state *state, const gk_cuda_part *part);

/* Unlike the other such stages, it leaves gk_cuda_sort to its caller, and the emptying to the next
 * gk_cuda_revalue. */
void gk_cuda_value_queued(cudaStream_t stream, const gk_state *state, const gk_cuda_part *part);

void gk_cuda_parity(cudaStream_t stream, const gk_state *state, const gk_parity_task *tasks,
                    uint32_t count);

/* It runs and empties the queues itself. */
void gk_cuda_appraise(cudaStream_t stream, const gk_state *state, gk_cuda_rows rows,
                      gk_queues queues);
void gk_cuda_report(cudaStream_t stream, const gk_state *state, const gk_range *bundles,
                    gk_report kind, gk_cuda_rows rows, void *items);

void gk_cuda_stress(cudaStream_t stream, const gk_stress_work *work, unsigned multiprocessors);
void gk_cuda_fit(cudaStream_t stream, const gk_fit_work *work, unsigned multiprocessors);

void gk_cuda_study(cudaStream_t stream, const gk_study_work *work);

#ifdef __cplusplus
}
#endif

#endif
