#include "gpu/cuda/keepsake.h"

bool gk_cuda_keep(gk_cuda_keepsake *keepsake, const gk_device *device, const gk_batch *batch,
                  const gk_row *rows, const void *series, gk_fault *fault) {
    cudaStream_t stream = device->streams[GK_STAGE_COMPUTE];
    gk_device_block *blocks = keepsake->blocks;
    size_t count = batch->sizes.contracts;
    size_t series_bytes = gk_batch_series_bytes(batch);
    if (!keepsake->made) keepsake->made = gk_device_event();
    if (!keepsake->stream) keepsake->stream = gk_device_side_stream(device);
    gk_device_fit(&blocks[GK_KEPT_ROWS], stream, count * sizeof(gk_holding));
    gk_device_fit(&blocks[GK_KEPT_SERIES], stream, series_bytes);
    if (!gk_device_check("to make room for a checkpoint", fault)) return false;
    if (count)
        cudaMemcpy2DAsync(blocks[GK_KEPT_ROWS].data, sizeof(gk_holding), rows, sizeof *rows,
                          sizeof(gk_holding), count, cudaMemcpyDeviceToDevice, stream);
    if (series_bytes)
        cudaMemcpyAsync(blocks[GK_KEPT_SERIES].data, series, series_bytes, cudaMemcpyDeviceToDevice,
                        stream);
    cudaEventRecord(keepsake->made, stream);
    cudaStreamWaitEvent(keepsake->stream, keepsake->made, 0);
    return gk_device_check("to copy the book for a checkpoint", fault);
}

bool gk_cuda_fetch(const gk_cuda_keepsake *keepsake, const gk_device *device, gk_kept what,
                   size_t offset, size_t bytes, void *out, gk_fault *fault) {
    cudaSetDevice(device->gpu);
    cudaMemcpyAsync(out, (const char *)keepsake->blocks[what].data + offset, bytes,
                    cudaMemcpyDeviceToHost, keepsake->stream);
    cudaStreamSynchronize(keepsake->stream);
    return gk_device_check("to read a checkpoint", fault);
}

void gk_cuda_keepsake_free(gk_cuda_keepsake *keepsake) {
    gk_device_end_stream(keepsake->stream);
    if (keepsake->made) cudaEventDestroy(keepsake->made);
    for (int what = 0; what < GK_KEPT_COUNT; what++) gk_device_free_block(&keepsake->blocks[what]);
}
