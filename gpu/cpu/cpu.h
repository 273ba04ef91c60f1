/* What the CPU's pricer and book both stand on. */
#ifndef GK_CPU_CPU_H
#define GK_CPU_CPU_H

#include "gpu/backend.h"
#include "gpu/cpu/kernels.h"

typedef struct {
    const gk_cpu_kernels *kernels;
    const gk_cpu_risk_kernels *risk;
    gk_pool *pool;
} gk_cpu;

/* Picks the vector path, starts the threads, and describes both in `info`. */
bool gk_cpu_open(gk_cpu *cpu, const gk_options *options, gk_backend_info *info, gk_fault *fault);

/* Sorts each queue, runs `task` over it and empties it. `*method`, within `context`, tells the task
 * which. */
void gk_cpu_run_queues(const gk_cpu *cpu, gk_task *task, const void *context,
                       const gk_queues *queues, gk_method *method);

/* Ordinary memory, aligned to a cache line. */
void *gk_cpu_alloc(gk_host_memory *memory, size_t bytes);
void gk_cpu_free(gk_host_memory *memory, void *block);

#endif
