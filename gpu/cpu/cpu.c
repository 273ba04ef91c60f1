#include "gpu/cpu/cpu.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/sort.h"

static const gk_cpu paths[GK_VECTOR_AVX512 + 1] = {
    [GK_VECTOR_PORTABLE] = {&gk_cpu_kernels_portable, &gk_cpu_risk_portable},
#ifdef __x86_64__
    [GK_VECTOR_AVX2] = {&gk_cpu_kernels_avx2, &gk_cpu_risk_avx2},
    [GK_VECTOR_AVX512] = {&gk_cpu_kernels_avx512, &gk_cpu_risk_avx512},
#endif
};

static gk_vector_path widest_path(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return GK_VECTOR_PORTABLE;
    bool has_512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl");
    return has_512 ? GK_VECTOR_AVX512 : GK_VECTOR_AVX2;
#else
    return GK_VECTOR_PORTABLE;
#endif
}

void gk_cpu_describe(gk_cpu_info *info) {
    cpu_set_t usable;
    *info = (gk_cpu_info){"CPU", 1, widest_path()};
    if (sched_getaffinity(0, sizeof usable, &usable) == 0) info->cores = CPU_COUNT(&usable);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %63[^\n]", info->name) == 1) break;
    fclose(file);
}

bool gk_cpu_open(gk_cpu *cpu, const gk_options *options, gk_backend_info *info, gk_fault *fault) {
    gk_cpu_info host;
    gk_cpu_describe(&host);
    gk_vector_path path = options->vector == GK_VECTOR_AUTO ? host.vector : options->vector;
    int threads = options->threads > 0 ? options->threads : host.cores;
    if (path > host.vector)
        return gk_fault_set(fault, "this CPU has no %s; its widest vector path is %s",
                            gk_vector_names[path], gk_vector_names[host.vector]);
    *cpu = paths[path];
    cpu->pool = gk_pool_create(threads);
    info->backend = GK_BACKEND_CPU;
    snprintf(info->device, sizeof info->device, "%s, %s, %d thread%s", host.name,
             gk_vector_names[path], threads, threads == 1 ? "" : "s");
    return cpu->pool || gk_fault_set(fault, "cannot start %d threads", threads);
}

static void sort(const gk_queues *queues, gk_method method) {
    uint32_t count = queues->counts[method];
    if (count < 16) return;
    gk_sort_by_effort(GK_QUEUE(*queues, method), count, GK_SPARE_QUEUES(*queues));
    memcpy(GK_QUEUE(*queues, method), GK_SPARE_QUEUES(*queues), count * sizeof(gk_queued));
}

void gk_cpu_run_queues(const gk_cpu *cpu, gk_task *task, const void *context,
                       const gk_queues *queues, gk_method *method) {
    for (*method = GK_METHOD_FREE_GRID; *method < GK_METHOD_CLOSED; ++*method) {
        sort(queues, *method);
        gk_pool_run(cpu->pool, task, context, queues->counts[*method],
                    *method == GK_METHOD_BOUNDARY ? 32 : 8);
        queues->counts[*method] = 0;
    }
}

void *gk_cpu_alloc(gk_host_memory *memory, size_t bytes) {
    (void)memory;
    return aligned_alloc(64, bytes / 64 * 64 + 64);
}

void gk_cpu_free(gk_host_memory *memory, void *block) {
    (void)memory;
    free(block);
}
