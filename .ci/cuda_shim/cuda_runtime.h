/* Just enough of CUDA for clang-tidy to parse the kernels. Nothing is built with it. */
#ifndef GK_CI_CUDA_RUNTIME_H
#define GK_CI_CUDA_RUNTIME_H
#pragma clang system_header

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __forceinline__ inline __attribute__((always_inline))
#define __grid_constant__

#include <math.h>
#include <string.h>

/* After the C++ library, which spells an attribute so. */
#define __noinline__ __attribute__((noinline))

__device__ double fabs(double x);
__device__ double fma(double a, double b, double c);
__device__ double fmax(double a, double b);
__device__ float fabsf(float x);
__device__ float fmaf(float a, float b, float c);
__device__ float fmaxf(float a, float b);
__device__ float fminf(float a, float b);
__device__ double fmin(double a, double b);
__device__ double log(double x);
__device__ double log1p(double x);
__device__ int max(int a, int b);
__device__ int min(int a, int b);
__device__ unsigned min(unsigned a, unsigned b);
__device__ double sqrt(double x);
__device__ void *memcpy(void *to, const void *from, size_t size);
__device__ void *memset(void *to, int byte, size_t size);

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {
    }
};
extern const __device__ dim3 threadIdx, blockIdx, blockDim, gridDim;

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef enum { cudaSuccess } cudaError_t;
struct cudaFuncAttributes {};
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream);
cudaError_t cudaGetLastError(void);
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);

__device__ long long __double_as_longlong(double value);
__device__ double __longlong_as_double(long long value);
__device__ int __double2hiint(double value);
__device__ int __double2loint(double value);
__device__ double __hiloint2double(int high, int low);
__device__ int __ffs(unsigned value);
__device__ unsigned __activemask(void);
__device__ unsigned __match_any_sync(unsigned lanes, unsigned value);
__device__ void __syncthreads(void);
__device__ int __syncthreads_count(int predicate);
__device__ void __syncwarp(unsigned lanes = ~0U);
__device__ int __popc(unsigned value);
__device__ unsigned __ballot_sync(unsigned lanes, int predicate);
template <class T> __device__ T __shfl_sync(unsigned lanes, T value, int lane);
template <class T> __device__ T __shfl_up_sync(unsigned lanes, T value, unsigned distance);
template <class T> __device__ T __shfl_down_sync(unsigned lanes, T value, unsigned distance);
template <class T> __device__ T __shfl_xor_sync(unsigned lanes, T value, int pattern);
__device__ unsigned atomicAdd(unsigned *total, unsigned value);

#endif
