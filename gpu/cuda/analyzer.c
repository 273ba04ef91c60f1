/* An analyzer on the GPU. It has one stream, since its kernels outlast its copies many times. */
#include "gpu/analysis/analyzer.h"

#include <stdlib.h>

#include "gpu/cuda/device.h"

typedef struct {
    gk_analyzer base;
    gk_device device;
    gk_device_block pinned; /* the input, and then the output */
    gk_device_block block;  /* the same, and then the scratch */
    cudaEvent_t done;
} cuda_analyzer;

static cudaStream_t stream_of(const cuda_analyzer *analyzer) {
    return analyzer->device.streams[GK_STAGE_COMPUTE];
}

/* Freeing a pinned block waits for the whole GPU, so it starts large and doubles. */
static bool fit_pinned(cuda_analyzer *analyzer, size_t bytes) {
    gk_device_block *pinned = &analyzer->pinned;
    if (bytes <= pinned->bytes) return true;
    gk_device_unpin(&analyzer->device, pinned->data);
    bytes = 2 * bytes + (16 << 20);
    pinned->data = gk_device_pin(&analyzer->device, bytes);
    pinned->bytes = pinned->data ? bytes : 0;
    return pinned->data != NULL;
}

static bool place(gk_analyzer *base, gk_parcel *chunk, gk_fault *fault) {
    cuda_analyzer *analyzer = (cuda_analyzer *)base;
    size_t copied_bytes = chunk->in_bytes + chunk->out_bytes;
    cudaSetDevice(analyzer->device.gpu);
    if (!fit_pinned(analyzer, copied_bytes))
        return gk_fault_set(fault, "out of pinned host memory");
    gk_device_fit(&analyzer->block, stream_of(analyzer), copied_bytes + chunk->scratch_bytes);
    if (!gk_device_check("to make room for scenarios and smiles", fault)) return false;
    chunk->host_in = analyzer->pinned.data;
    chunk->host_out = chunk->host_in + chunk->in_bytes;
    chunk->in = analyzer->block.data;
    chunk->out = chunk->in + chunk->in_bytes;
    chunk->scratch = chunk->in + copied_bytes;
    return true;
}

static cudaStream_t begin(const cuda_analyzer *analyzer, const gk_parcel *chunk) {
    cudaMemcpyAsync(chunk->in, chunk->host_in, chunk->in_bytes, cudaMemcpyHostToDevice,
                    stream_of(analyzer));
    return stream_of(analyzer);
}

static bool end(const cuda_analyzer *analyzer, const gk_parcel *chunk, const char *doing,
                gk_fault *fault) {
    cudaMemcpyAsync(chunk->host_out, chunk->out, chunk->out_bytes, cudaMemcpyDeviceToHost,
                    stream_of(analyzer));
    cudaEventRecord(analyzer->done, stream_of(analyzer));
    return gk_device_check(doing, fault);
}

static bool stress(gk_analyzer *base, const gk_parcel *chunk, const gk_stress_work *work,
                   gk_fault *fault) {
    const cuda_analyzer *analyzer = (cuda_analyzer *)base;
    gk_cuda_stress(begin(analyzer, chunk), work, (unsigned)analyzer->device.multiprocessors);
    return end(analyzer, chunk, "to run scenarios", fault);
}

static bool fit(gk_analyzer *base, const gk_parcel *chunk, const gk_fit_work *work,
                gk_fault *fault) {
    const cuda_analyzer *analyzer = (cuda_analyzer *)base;
    gk_cuda_fit(begin(analyzer, chunk), work, (unsigned)analyzer->device.multiprocessors);
    return end(analyzer, chunk, "to fit smiles", fault);
}

static bool await(gk_analyzer *base, gk_fault *fault) {
    cudaEventSynchronize(((cuda_analyzer *)base)->done);
    return gk_device_check("in scenarios or smiles", fault);
}

static void destroy(gk_analyzer *base) {
    cuda_analyzer *analyzer = (cuda_analyzer *)base;
    gk_device_drain(&analyzer->device);
    gk_device_unpin(&analyzer->device, analyzer->pinned.data);
    gk_device_free_block(&analyzer->block);
    if (analyzer->done) cudaEventDestroy(analyzer->done);
    gk_device_close(&analyzer->device);
    free(analyzer);
}

static bool prepare(cuda_analyzer *analyzer, gk_options options, gk_fault *fault) {
    gk_backend_info info;
    options.one_stream = true;
    analyzer->base = (gk_analyzer){1 << 23, 1 << 20, place, stress, fit, await, destroy};
    if (!gk_device_open(&analyzer->device, &options, false, &info, fault)) return false;
    /* Its thread sleeps through the wait. */
    cudaEventCreateWithFlags(&analyzer->done, cudaEventDisableTiming | cudaEventBlockingSync);
    return gk_device_check("to make the analyzer", fault);
}

gk_analyzer *gk_cuda_analyzer_create(const gk_options *options, gk_fault *fault) {
    cuda_analyzer *analyzer = calloc(1, sizeof *analyzer);
    if (analyzer && prepare(analyzer, *options, fault)) return &analyzer->base;
    if (analyzer) destroy(&analyzer->base);
    else gk_fault_set(fault, "out of memory");
    return NULL;
}
