#include "gpu/analysis/analyzer.h"

#include <stdlib.h>

#include "gpu/cpu/cpu.h"

typedef struct {
    gk_analyzer base;
    gk_cpu cpu;
    gk_vector in, scratch, out; /* of char */
} cpu_analyzer;

static bool place(gk_analyzer *base, gk_parcel *chunk, gk_fault *fault) {
    cpu_analyzer *analyzer = (cpu_analyzer *)base;
    if (!gk_vector_reserve(&analyzer->in, 1, chunk->in_bytes) ||
        !gk_vector_reserve(&analyzer->scratch, 1, chunk->scratch_bytes) ||
        !gk_vector_reserve(&analyzer->out, 1, chunk->out_bytes))
        return gk_fault_set(fault, "out of memory for scenarios and smiles");
    chunk->in = chunk->host_in = analyzer->in.items;
    chunk->out = chunk->host_out = analyzer->out.items;
    chunk->scratch = analyzer->scratch.items;
    return true;
}

static bool stress(gk_analyzer *base, const gk_parcel *chunk, const gk_stress_work *work,
                   gk_fault *fault) {
    const gk_cpu *cpu = &((cpu_analyzer *)base)->cpu;
    (void)chunk;
    for (gk_cpu_stress task = {work, &base->is_cancelled}; task.way < GK_WAY_COUNT; task.way++) {
        size_t groups = (work->ways[task.way].count + GK_CPU_GROUP - 1) / GK_CPU_GROUP;
        gk_pool_run(cpu->pool, cpu->risk->stress, &task, groups * GK_STRESS_LINES(work, task.way),
                    12);
    }
    if (!gk_analyzer_goes_on(base, fault)) return false;
    gk_pool_run(cpu->pool, cpu->risk->sum, work, work->bundle_count, 4);
    return true;
}

static bool fit(gk_analyzer *base, const gk_parcel *chunk, const gk_fit_work *work,
                gk_fault *fault) {
    const gk_cpu *cpu = &((cpu_analyzer *)base)->cpu;
    (void)chunk, (void)fault;
    gk_pool_run(cpu->pool, cpu->risk->fit, work, work->count, GK_CPU_GROUP);
    return true;
}

static bool await(gk_analyzer *base, gk_fault *fault) {
    (void)base, (void)fault;
    return true;
}

static size_t progress(const gk_analyzer *base) {
    return gk_pool_progress(((const cpu_analyzer *)base)->cpu.pool);
}

static void destroy(gk_analyzer *base) {
    cpu_analyzer *analyzer = (cpu_analyzer *)base;
    gk_pool_destroy(analyzer->cpu.pool);
    gk_vector_free(&analyzer->in);
    gk_vector_free(&analyzer->scratch);
    gk_vector_free(&analyzer->out);
    free(analyzer);
}

gk_analyzer *gk_cpu_analyzer_create(const gk_options *options, gk_fault *fault) {
    cpu_analyzer *analyzer = calloc(1, sizeof *analyzer);
    gk_backend_info info;
    if (!analyzer) {
        gk_fault_set(fault, "out of memory");
        return NULL;
    }
    analyzer->base = (gk_analyzer){1 << 16, 1 << 16, place, stress, fit, await, destroy, progress};
    if (gk_cpu_open(&analyzer->cpu, options, &info, fault)) return &analyzer->base;
    destroy(&analyzer->base);
    return NULL;
}
