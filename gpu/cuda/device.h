/* What the GPU's pricer and book both stand on.
 *
 * The runtime keeps each thread's last error, so a run of calls is checked once, at its end. */
#ifndef GK_CUDA_DEVICE_H
#define GK_CUDA_DEVICE_H

#include "gpu/backend.h"
#include "gpu/cuda/kernels.h"

/* Zeroed, it is closed. */
typedef struct {
    int gpu, priority, multiprocessors;
    cudaStream_t streams[GK_STAGE_COUNT];
    cudaEvent_t handover;
} gk_device;

/* Makes the streams and describes the GPU in `info`. The work of an urgent device goes ahead of
 * that of others on the same GPU. Close it even if this fails. */
bool gk_device_open(gk_device *device, const gk_options *options, bool is_urgent,
                    gk_backend_info *info, gk_fault *fault);

/* Waits for all that was queued. */
void gk_device_drain(const gk_device *device);
void gk_device_close(gk_device *device);

/* Whether every call that this thread has made since the last check worked. */
bool gk_device_check(const char *doing, gk_fault *fault);

/* One more stream, whose long kernels give way to those of the stages. Ending one waits for it, and
 * takes NULL. */
cudaStream_t gk_device_side_stream(const gk_device *device);
void gk_device_end_stream(cudaStream_t stream);

/* Empty queues, in the compute stream's order. */
gk_queues gk_device_queues(const gk_device *device, uint32_t capacity);
void gk_device_free_queues(gk_queues *queues);

/* Device memory that grows. Zeroed, it is empty. */
typedef struct {
    void *data;
    size_t bytes;
} gk_device_block;

/* Makes it at least `bytes` long, in the stream's order. It keeps what it holds, and new bytes are
 * 0. */
void gk_device_fit(gk_device_block *block, cudaStream_t stream, size_t bytes);
void gk_device_free_block(gk_device_block *block);

/* An event for ordering alone. */
cudaEvent_t gk_device_event(void);

/* Makes stage `to` wait for all that stage `from` has been given so far. */
void gk_device_hand_over(const gk_device *device, gk_stage from, gk_stage to);

/* Pinned host memory, which kernels can also reach. NULL on failure. */
void *gk_device_pin(const gk_device *device, size_t bytes);
void gk_device_unpin(const gk_device *device, void *block);

#endif
