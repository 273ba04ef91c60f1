#include "gpu/cuda/device.h"

#include <stdio.h>

bool gk_device_check(const char *doing, gk_fault *fault) {
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess || gk_fault_set(fault, "CUDA failed %s: %s (%s)", doing,
                                                cudaGetErrorString(error), cudaGetErrorName(error));
}

int gk_gpu_count(gk_fault *why) {
    int count = 0; /* left unwritten where there is no driver */
    int driver = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && count > 0) return count;
    cudaDriverGetVersion(&driver);
    cudaGetLastError();
    if (driver == 0) gk_fault_set(why, "no NVIDIA driver is installed");
    else if (error == cudaErrorInsufficientDriver)
        gk_fault_set(why, "the NVIDIA driver is for CUDA %d.%d, and this program needs %d",
                     driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    else gk_fault_set(why, "no GPU can be used: %s", cudaGetErrorString(error));
    return 0;
}

static int cores_per_multiprocessor(int major, int minor) {
    if (major == 7 || (major <= 8 && minor == 0)) return 64;
    return major <= 12 ? 128 : 0;
}

bool gk_gpu_describe(int gpu, gk_gpu_info *info, gk_fault *fault) {
    struct cudaDeviceProp p;
    int count = gk_gpu_count(fault);
    if (count == 0) return false;
    if (gpu < 0 || gpu >= count)
        return gk_fault_set(fault, "there is no GPU %d; the last is %d", gpu, count - 1);
    cudaGetDeviceProperties(&p, gpu);
    if (!gk_device_check("to describe the GPU", fault)) return false;
    *info =
        (gk_gpu_info){.major = p.major,
                      .minor = p.minor,
                      .multiprocessors = p.multiProcessorCount,
                      .cores = p.multiProcessorCount * cores_per_multiprocessor(p.major, p.minor),
                      .memory_bytes = p.totalGlobalMem};
    snprintf(info->name, sizeof info->name, "%s", p.name);
    return true;
}

/* A greater number is less urgent, and one out of range counts as the nearest within it. */
static cudaStream_t stream_at(int priority) {
    cudaStream_t stream = NULL;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority);
    return stream;
}

bool gk_device_open(gk_device *device, const gk_options *options, bool is_urgent,
                    gk_backend_info *info, gk_fault *fault) {
    gk_gpu_info gpu = {0};
    int lowest = 0;
    int highest = 0;
    if (!gk_gpu_describe(options->gpu, &gpu, fault)) return false;
    if (10 * gpu.major + gpu.minor < 75)
        return gk_fault_set(fault, "%.100s has compute capability %d.%d, and 7.5 is the least",
                            gpu.name, gpu.major, gpu.minor);
    info->backend = GK_BACKEND_CUDA;
    snprintf(info->device, sizeof info->device, "%.100s", gpu.name);

    device->gpu = options->gpu;
    device->multiprocessors = gpu.multiprocessors;
    if (cudaSetDevice(device->gpu) == cudaSuccess && gk_cuda_load_kernels() == cudaSuccess &&
        gk_cuda_load_queued_kernels() == cudaSuccess && gk_cuda_load_sort_kernels() == cudaSuccess)
        gk_cuda_load_risk_kernels();
    if (!gk_device_check("to start", fault)) return false;
    cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    device->priority = is_urgent ? highest : lowest;
    for (int stage = 0; stage < GK_STAGE_COUNT; stage++)
        device->streams[stage] =
            stage > 0 && options->one_stream ? device->streams[0] : stream_at(device->priority);
    device->handover = gk_device_event();
    return gk_device_check("to make streams", fault);
}

void gk_device_drain(const gk_device *device) {
    if (device->streams[0]) cudaSetDevice(device->gpu);
    for (int stage = 0; stage < GK_STAGE_COUNT; stage++)
        if (device->streams[stage]) cudaStreamSynchronize(device->streams[stage]);
}

void gk_device_close(gk_device *device) {
    gk_device_drain(device);
    for (int stage = 0; stage < GK_STAGE_COUNT; stage++)
        if (device->streams[stage] && (stage == 0 || device->streams[stage] != device->streams[0]))
            cudaStreamDestroy(device->streams[stage]);
    if (device->handover) cudaEventDestroy(device->handover);
    cudaGetLastError();
}

cudaStream_t gk_device_side_stream(const gk_device *device) {
    return stream_at(device->priority + 1);
}

void gk_device_end_stream(cudaStream_t stream) {
    if (!stream) return;
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
}

gk_queues gk_device_queues(const gk_device *device, uint32_t capacity) {
    cudaStream_t stream = device->streams[GK_STAGE_COMPUTE];
    gk_queues queues = {NULL, NULL, capacity};
    if (capacity)
        cudaMallocAsync((void **)&queues.items, GK_QUEUES_ITEMS(capacity) * sizeof(gk_queued),
                        stream);
    if (cudaMallocAsync((void **)&queues.counts, GK_CUDA_COUNT_BYTES + GK_CUDA_CLASS_BYTES,
                        stream) == cudaSuccess)
        gk_cuda_empty(stream, queues);
    return queues;
}

void gk_device_free_queues(gk_queues *queues) {
    if (queues->items) cudaFree(queues->items);
    if (queues->counts) cudaFree(queues->counts);
}

void gk_device_fit(gk_device_block *block, cudaStream_t stream, size_t bytes) {
    gk_device_block grown = {NULL, block->bytes ? gk_grown(bytes) : bytes};
    if (bytes <= block->bytes || cudaMallocAsync(&grown.data, grown.bytes, stream) != cudaSuccess)
        return;
    cudaMemsetAsync((char *)grown.data + block->bytes, 0, grown.bytes - block->bytes, stream);
    if (block->data) {
        cudaMemcpyAsync(grown.data, block->data, block->bytes, cudaMemcpyDeviceToDevice, stream);
        cudaFreeAsync(block->data, stream);
    }
    *block = grown;
}

void gk_device_free_block(gk_device_block *block) {
    if (block->data) cudaFree(block->data);
}

cudaEvent_t gk_device_event(void) {
    cudaEvent_t event = NULL;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    return event;
}

void gk_device_hand_over(const gk_device *device, gk_stage from, gk_stage to) {
    cudaEventRecord(device->handover, device->streams[from]);
    cudaStreamWaitEvent(device->streams[to], device->handover, 0);
}

void *gk_device_pin(const gk_device *device, size_t bytes) {
    void *block = NULL;
    cudaSetDevice(device->gpu);
    if (cudaHostAlloc(&block, bytes + 1, cudaHostAllocMapped) == cudaSuccess) return block;
    cudaGetLastError();
    return NULL;
}

void gk_device_unpin(const gk_device *device, void *block) {
    if (!block) return;
    cudaSetDevice(device->gpu);
    cudaFreeHost(block);
}
