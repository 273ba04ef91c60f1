/* What the files of kernels share. */
#ifndef GK_CPU_LOOPS_H
#define GK_CPU_LOOPS_H

#include "gpu/book/lookup.h"
#include "gpu/cpu/kernels.h"

static inline int lanes_for(size_t left) {
    return left < GK_LANES ? (int)left : GK_LANES;
}

/* A piece's rows by method, so that it joins each shared queue at one go. */
typedef struct {
    uint32_t counts[GK_METHOD_CLOSED];
    gk_queued rows[GK_METHOD_CLOSED][GK_CPU_GRAIN];
} sorter;

static inline void start_sorting(sorter *sorted) {
    memset(sorted->counts, 0, sizeof sorted->counts);
}

static inline void sort_in(sorter *sorted, gk_method method, gk_queued item) {
    sorted->rows[method][sorted->counts[method]++] = item;
}

static inline void enqueue(const sorter *sorted, const gk_queues *queues) {
    for (int method = 0; method < GK_METHOD_CLOSED; method++) {
        uint32_t count = sorted->counts[method];
        if (count == 0) continue;
        uint32_t at = __atomic_fetch_add(&queues->counts[method], count, __ATOMIC_RELAXED);
        memcpy(GK_QUEUE(*queues, method) + at, sorted->rows[method], count * sizeof(gk_queued));
    }
}

static inline void list_selected(const gk_cpu_work *work, size_t first, size_t end,
                                 uint32_t *contracts) {
    const gk_span *spans = work->updates.spans + work->selection.spans.first;
    const gk_span *last = spans + work->selection.spans.count - 1;
    const gk_span *span = gk_span_of(spans, work->selection.spans.count, (uint32_t)first);
    for (size_t i = 0; i < end - first; i++) {
        if (span < last && span[1].start == first + i) span++;
        contracts[i] = gk_member_of(&work->state, span, (uint32_t)(first + i));
    }
}

#endif
