#include "gpu/analysis/shifted.h"
#include "gpu/book/appraise.h"
#include "gpu/book/parity.h"
#include "gpu/book/report.h"
#include "gpu/cpu/loops.h"
#include "gpu/math/svi.h"

/* A piece of slices goes through the first three stages. */
static void parity(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_state *state = &work->state;
    const gk_parity_task *tasks = work->updates.parities;
    uint32_t places[GK_CPU_PARITY_GRAIN * GK_PARITY_STRIKES] = {0};
    size_t count = 0;
    for (size_t i = first; i < end; i++) gk_choose_pairs(state, tasks[i]);
    for (size_t i = first * GK_PARITY_STRIKES; i < end * GK_PARITY_STRIKES; i++) {
        uint32_t place = gk_pair_place(tasks, (uint32_t)i);
        if (!state->pairs[place].is_solved) places[count++] = place;
    }
    for (size_t i = 0; i < count; i += GK_LANES)
        gk_solve_pairs(state, places + i, lanes_for(count - i));
    for (size_t i = first; i < end; i++) gk_settle_parity(state, tasks[i]);
}

static void lend(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    for (size_t i = first; i < end; i++)
        gk_lend_yield(&work->state, work->updates.parities, (uint32_t)i);
}

static void appraise(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    uint32_t contracts[GK_CPU_GRAIN] = {0};
    gk_queued closed[GK_CPU_GRAIN] = {{0}};
    size_t count = 0;
    sorter sorted;
    start_sorting(&sorted);
    list_selected(work, first, end, contracts);
    for (size_t i = 0; i < end - first; i++) {
        if (!gk_needs_appraisal(&work->state, contracts[i])) continue;
        gk_method method = gk_mark_method(&work->state, contracts[i]);
        if (method == GK_METHOD_CLOSED) closed[count++].row = contracts[i];
        else sort_in(&sorted, method, gk_queued_mark(&work->state, contracts[i], 0));
    }
    for (size_t i = 0; i < count; i += GK_LANES)
        gk_appraise_rows(&work->state, closed + i, lanes_for(count - i), true);
    enqueue(&sorted, &work->queues);
}

static void appraise_queued(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_queued *rows = GK_QUEUE(work->queues, work->method);
    for (size_t i = first; i < end; i += GK_LANES)
        gk_appraise_rows(&work->state, rows + i, lanes_for(end - i), false);
}

static void report(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_span *spans = work->updates.spans + work->selection.spans.first;
    for (uint32_t at = (uint32_t)first; at < end; at++)
        gk_report_item(&work->state, work->updates.bundles, work->report,
                       gk_index_of(gk_span_of(spans, work->selection.spans.count, at), at),
                       work->output.cells, at);
}

static void stress(const void *context, size_t first, size_t end) {
    const gk_cpu_stress *task = context;
    size_t lines = GK_STRESS_LINES(task->work, task->way);
    size_t legs = task->work->ways[task->way].count;
    for (size_t item = first; item < end && !atomic_load(task->is_cancelled); item++) {
        size_t group = item / lines * GK_CPU_GROUP;
        for (size_t i = group; i < group + GK_CPU_GROUP && i < legs; i += GK_LANES)
            gk_stress_line(task->work, task->way, (uint32_t)i, lanes_for(legs - i),
                           (uint32_t)(item % lines));
    }
}

static void sum(const void *context, size_t first, size_t end) {
    const gk_stress_work *work = context;
    for (size_t bundle = first; bundle < end; bundle++)
        for (uint32_t cell = 0; cell < work->cell_count; cell++)
            gk_stress_sum(work, (uint32_t)bundle, cell);
}

static void fit(const void *context, size_t first, size_t end) {
    const gk_fit_work *work = context;
    for (size_t i = first; i < end; i += GK_LANES)
        gk_svi_fit(work->points, work->tasks + i, lanes_for(end - i), work->smiles + i);
}

const gk_cpu_risk_kernels GK_CPU_RISK_KERNELS = {parity, lend,   appraise, appraise_queued,
                                                 report, stress, sum,      fit};
