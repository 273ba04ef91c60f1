#include <stdlib.h>

#include "gpu/cpu/cpu.h"

enum { CHUNK_ROWS = 1 << 18 };

typedef struct {
    gk_pricer base;
    gk_cpu cpu;
    gk_queued queued[GK_QUEUES_ITEMS(CHUNK_ROWS)];
} cpu_pricer;

static bool run(gk_pricer *base, const gk_price_job *job, gk_fault *fault) {
    cpu_pricer *pricer = (cpu_pricer *)base;
    const gk_cpu *cpu = &pricer->cpu;
    uint32_t counts[GK_METHOD_CLOSED] = {0};
    gk_cpu_job work = {job, 0, {pricer->queued, counts, CHUNK_ROWS}};
    (void)fault;
    for (; work.first < job->rows; work.first += CHUNK_ROWS) {
        size_t left = job->rows - work.first;
        gk_pool_run(cpu->pool, cpu->kernels->price, &work, left < CHUNK_ROWS ? left : CHUNK_ROWS,
                    GK_CPU_GRAIN);
        gk_cpu_run_queues(cpu, cpu->kernels->price_queued, &work, &work.queues, &work.method);
    }
    return true;
}

static void destroy(gk_pricer *base) {
    gk_pool_destroy(((cpu_pricer *)base)->cpu.pool);
    free(base);
}

gk_pricer *gk_cpu_pricer_create(const gk_options *options, gk_fault *fault) {
    cpu_pricer *pricer = calloc(1, sizeof *pricer);
    if (!pricer) {
        gk_fault_set(fault, "out of memory");
        return NULL;
    }
    pricer->base = (gk_pricer){{gk_cpu_alloc, gk_cpu_free}, .run = run, .destroy = destroy};
    if (gk_cpu_open(&pricer->cpu, options, &pricer->base.info, fault)) return &pricer->base;
    destroy(&pricer->base);
    return NULL;
}
