/* The book in host memory. Each call does its work before it returns, on all the pool's threads. */
#include <stdlib.h>
#include <string.h>

#include "gpu/cpu/cpu.h"
#include "gpu/cpu/studies.h"

typedef struct {
    gk_backend base;
    gk_cpu cpu;
    gk_cpu_work work;
    gk_sizes capacities;
    gk_cell *cells;
    const gk_batch *batch; /* last applied */
    gk_cpu_states series;
    void *kept[GK_KEPT_COUNT];
    uint32_t queue_counts[GK_METHOD_CLOSED];
    uint32_t part_rows;
    uint32_t rows; /* of the part last valued */
} cpu_book;

static void *alloc_counted(gk_host_memory *memory, size_t bytes) {
    atomic_fetch_add(&((gk_backend *)memory)->allocations, 1);
    return gk_cpu_alloc(memory, bytes);
}

/* Any contract may be in a queue, or any row of a part. */
static bool grow_queues(cpu_book *book) {
    gk_queues *queues = &book->work.queues;
    uint32_t capacity = book->capacities.contracts + book->part_rows;
    if (capacity <= queues->capacity) return true;
    free(queues->items);
    *queues = (gk_queues){calloc(GK_QUEUES_ITEMS(capacity), sizeof(gk_queued)), book->queue_counts,
                          capacity};
    return queues->items != NULL;
}

static bool grow(cpu_book *book, const gk_sizes *sizes) {
    gk_sizes old = book->capacities;
#define X(name, type, size)                                                                 \
    if (sizes->size > old.size) {                                                           \
        type *items = realloc(book->work.state.name, gk_grown(sizes->size) * sizeof(type)); \
        if (!items) return false;                                                           \
        book->work.state.name = items;                                                      \
        book->capacities.size = (uint32_t)gk_grown(sizes->size);                            \
        atomic_fetch_add(&book->base.allocations, 1);                                       \
    }
    GK_BOOK_ARRAYS(X)
#undef X
    return grow_queues(book);
}

static void run_queues(cpu_book *book, gk_task *task) {
    gk_cpu_run_queues(&book->cpu, task, &book->work, &book->work.queues, &book->work.method);
}

static void run(cpu_book *book, gk_task *task, size_t count, size_t grain) {
    gk_pool_run(book->cpu.pool, task, &book->work, count, grain);
}

static bool apply(gk_backend *base, const gk_batch *batch, gk_fault *fault) {
    cpu_book *book = (cpu_book *)base;
    const gk_cpu_kernels *kernels = book->cpu.kernels;
    gk_cpu_work *work = &book->work;
    if (!grow(book, &batch->sizes))
        return gk_fault_set(fault, "out of memory for %u contracts", batch->sizes.contracts);
    if (batch->set &&
        !gk_cpu_states_fit(&book->series, batch->series_count, batch->set->state_size))
        return gk_fault_set(fault, "out of memory for the indicators of %u series",
                            batch->series_count);
    book->batch = batch;
    work->state.market = batch->market;
    work->updates = gk_batch_updates(batch, batch->block);
    work->selection = batch->reinvert;
    run(book, kernels->store, gk_updates_to_store(&work->updates), 8 * GK_CPU_GRAIN);
    run(book, kernels->quote, batch->counts[GK_LIST_QUOTES], GK_CPU_GRAIN);
    run_queues(book, kernels->invert_queued);
    run(book, book->cpu.risk->parity, batch->counts[GK_LIST_PARITIES], GK_CPU_PARITY_GRAIN);
    run(book, book->cpu.risk->lend, batch->counts[GK_LIST_PARITIES], GK_CPU_GRAIN);
    run(book, kernels->reinvert, batch->reinvert.rows, GK_CPU_GRAIN);
    run_queues(book, kernels->invert_queued);
    run(book, kernels->smile, batch->counts[GK_LIST_SMILES], 128);
    return true;
}

static void make_report(cpu_book *book, const gk_part *part) {
    const gk_cpu_risk_kernels *risk = book->cpu.risk;
    book->work.selection = book->batch->appraise;
    if (part->appraises) run(book, risk->appraise, book->batch->appraise.rows, GK_CPU_GRAIN);
    run_queues(book, risk->appraise_queued);
    book->work.selection = part->selection;
    book->work.report = part->report;
    run(book, risk->report, part->selection.rows,
        part->report == GK_REPORT_TOTALS ? 64 : GK_CPU_GRAIN);
}

static bool start(gk_backend *base, const gk_part *part, unsigned slot, gk_fault *fault) {
    cpu_book *book = (cpu_book *)base;
    gk_cpu_work *work = &book->work;
    uint32_t pieces = (part->selection.rows + GK_CPU_GRAIN - 1) / GK_CPU_GRAIN;
    (void)slot, (void)fault;
    work->selection = part->selection;
    work->takes_all = part->is_read_out;
    work->output = gk_output_of(part, book->cells);
    if (part->report) {
        make_report(book, part);
        return true;
    }
    if (part->bar_rows.count > 0) {
        gk_study_work studies =
            gk_study_work_of(book->batch, &work->updates, part, book->series.cells, book->cells);
        gk_cpu_study(book->cpu.pool, &studies, part->bar_rows.count);
    }
    run(book, book->cpu.kernels->mark, part->selection.rows, GK_CPU_GRAIN);
    for (uint32_t i = 0; i < pieces; i++) work->offsets[i + 1] += work->offsets[i];
    run(book, book->cpu.kernels->value, part->selection.rows, GK_CPU_GRAIN);
    run_queues(book, book->cpu.kernels->value_queued);
    book->rows = work->offsets[pieces];
    return true;
}

static bool finish(gk_backend *base, unsigned slot, gk_output *output, uint32_t *rows,
                   gk_fault *fault) {
    const cpu_book *book = (cpu_book *)base;
    (void)slot, (void)fault;
    *output = book->work.output;
    *rows = book->rows;
    return true;
}

static bool keep(gk_backend *base, gk_fault *fault) {
    cpu_book *book = (cpu_book *)base;
    uint32_t rows = book->batch->sizes.contracts;
    const size_t bytes[] = {rows * sizeof(gk_holding), gk_batch_series_bytes(book->batch)};
    for (int what = 0; what < GK_KEPT_COUNT; what++) {
        void *grown = realloc(book->kept[what], bytes[what] + 1);
        if (!grown) return gk_fault_set(fault, "out of memory for a checkpoint");
        book->kept[what] = grown;
    }
    for (uint32_t i = 0; i < rows; i++)
        memcpy((gk_holding *)book->kept[GK_KEPT_ROWS] + i, &book->work.state.rows[i],
               sizeof(gk_holding));
    if (bytes[GK_KEPT_SERIES])
        memcpy(book->kept[GK_KEPT_SERIES], book->series.cells, bytes[GK_KEPT_SERIES]);
    return true;
}

static bool fetch(gk_backend *base, gk_kept what, size_t offset, size_t bytes, void *out,
                  gk_fault *fault) {
    (void)fault;
    memcpy(out, (char *)((cpu_book *)base)->kept[what] + offset, bytes);
    return true;
}

static bool seed(gk_backend *base, uint32_t series, const void *state, size_t bytes,
                 gk_fault *fault) {
    gk_cpu_states *states = &((cpu_book *)base)->series;
    if (!gk_cpu_states_fit(states, series + (size_t)1, bytes / sizeof(double)))
        return gk_fault_set(fault, "out of memory for indicators");
    memcpy((char *)states->cells + series * bytes, state, bytes);
    return true;
}

static size_t progress(const gk_backend *base) {
    return gk_pool_progress(((const cpu_book *)base)->cpu.pool);
}

static void destroy(gk_backend *base) {
    cpu_book *book = (cpu_book *)base;
    gk_pool_destroy(book->cpu.pool);
#define X(name, type, size) free(book->work.state.name);
    GK_BOOK_ARRAYS(X)
#undef X
    free(book->work.chosen);
    free(book->work.offsets);
    free(book->work.queues.items);
    free(book->series.cells);
    for (int what = 0; what < GK_KEPT_COUNT; what++) free(book->kept[what]);
    free(book->cells);
    free(book);
}

static bool prepare(cpu_book *book, const gk_options *options, gk_fault *fault) {
    book->base = (gk_backend){{alloc_counted, gk_cpu_free},
                              .depth = 1,
                              .apply = apply,
                              .start = start,
                              .finish = finish,
                              .keep = keep,
                              .fetch = fetch,
                              .seed = seed,
                              .progress = progress,
                              .destroy = destroy};
    book->part_rows = options->part_rows;
    book->cells = gk_cpu_alloc(NULL, gk_output_bytes(options->part_rows));
    book->work.chosen = calloc(options->part_rows, sizeof(uint32_t));
    book->work.offsets = calloc(options->part_rows / GK_CPU_GRAIN + 2, sizeof(uint32_t));
    if (!book->cells || !book->work.chosen || !book->work.offsets)
        return gk_fault_set(fault, "out of memory");
    return gk_cpu_open(&book->cpu, options, &book->base.info, fault);
}

gk_backend *gk_cpu_backend_create(const gk_options *options, gk_fault *fault) {
    cpu_book *book = calloc(1, sizeof *book);
    if (book && prepare(book, options, fault)) return &book->base;
    if (book) destroy(&book->base);
    else gk_fault_set(fault, "out of memory");
    return NULL;
}
