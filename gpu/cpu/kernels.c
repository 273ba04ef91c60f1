#include "gpu/cpu/kernels.h"

#include <assert.h>

#include "gpu/book/revalue.h"
#include "gpu/cpu/loops.h"
#include "gpu/math/job.h"

/* How many rows ahead of the one in hand are fetched into the cache. */
enum { LOOK_AHEAD = 16 };

GK_INLINE void prefetch_row(const gk_state *state, uint32_t contract) {
    for (size_t at = 0; at < sizeof(gk_row); at += 64)
        __builtin_prefetch((const char *)&state->rows[contract] + at, 1);
}

static void price(const void *context, size_t first, size_t end) {
    const gk_cpu_job *work = context;
    const gk_price_job job = *work->job;
    first += work->first;
    end += work->first;
    sorter sorted;
    start_sorting(&sorted);
    for (size_t row = first; row < end; row += GK_LANES) {
        int count = lanes_for(end - row);
        real verdict = gk_job_rows(&job, GK_METHOD_CLOSED, (gk_job_lanes){NULL, row, count});
        for (int lane = 0; (job.style || job.dividend_starts) && lane < count; lane++) {
            gk_method method = gk_method_left(gk_job_method(&job, row + lane), verdict[lane]);
            if (method != GK_METHOD_CLOSED)
                sort_in(&sorted, method, gk_job_queued(&job, (uint32_t)row + lane));
        }
    }
    enqueue(&sorted, &work->queues);
}

static void price_queued(const void *context, size_t first, size_t end) {
    const gk_cpu_job *work = context;
    const gk_queued *rows = GK_QUEUE(work->queues, work->method);
    assert(work->method != GK_METHOD_CLOSED);
    for (size_t i = first; i < end; i += GK_LANES)
        gk_job_rows(work->job, work->method, (gk_job_lanes){rows + i, 0, lanes_for(end - i)});
}

static void store(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    for (size_t i = first; i < end; i++)
        gk_store_updates(&work->state, &work->updates, (uint32_t)i);
}

static void invert(const gk_cpu_work *work, const uint32_t *contracts, size_t count) {
    const gk_state *state = &work->state;
    sorter sorted;
    start_sorting(&sorted);
    for (size_t i = 0; i < count; i += GK_LANES) {
        gk_queued rows[GK_LANES] = {{0}};
        gk_method methods[GK_LANES] = {0};
        int lanes = lanes_for(count - i);
        for (int lane = 0; lane < lanes; lane++) {
            rows[lane] = (gk_queued){contracts[i + lane], 0};
            methods[lane] = gk_quote_method(state, rows[lane].row);
        }
        gk_invert_rows(state, GK_METHOD_CLOSED, rows, lanes, methods);
        for (int lane = 0; lane < lanes; lane++)
            if (methods[lane] != GK_METHOD_CLOSED)
                sort_in(&sorted, methods[lane], gk_queued_quote(state, rows[lane].row));
    }
    enqueue(&sorted, &work->queues);
}

static void invert_queued(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_queued *rows = GK_QUEUE(work->queues, work->method);
    assert(work->method != GK_METHOD_CLOSED);
    for (size_t i = first; i < end; i += GK_LANES)
        gk_invert_rows(&work->state, work->method, rows + i, lanes_for(end - i), NULL);
}

static void quote(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_quote_update *quotes = work->updates.quotes;
    uint32_t contracts[GK_CPU_GRAIN] = {0};
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if (i + LOOK_AHEAD < end) prefetch_row(&work->state, quotes[i + LOOK_AHEAD].at);
        contracts[count] = gk_store_quote(&work->state, &quotes[i]);
        count += gk_inverts_at_once(&work->state, contracts[count]);
    }
    invert(work, contracts, count);
}

static void reinvert(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    uint32_t contracts[GK_CPU_GRAIN] = {0};
    size_t count = 0;
    list_selected(work, first, end, contracts);
    for (size_t i = 0; i < end - first; i++)
        if (gk_inverts_later(&work->state, contracts[i])) contracts[count++] = contracts[i];
    invert(work, contracts, count);
}

static void smile(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_state *state = &work->state;
    for (size_t i = first; i < end; i++) {
        uint32_t slice = work->updates.smiles[i];
        gk_range members = state->slices[slice].members;
        uint32_t count = 0;
        for (uint32_t at = 0; at < members.count; at++) {
            gk_point knot;
            if (gk_knot_at(state, members, at, &knot)) state->knots[members.first + count++] = knot;
        }
        state->knot_counts[slice] = count;
    }
}

static void mark(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    uint32_t *chosen = work->chosen + first;
    uint32_t count = 0;
    list_selected(work, first, end, chosen);
    for (size_t i = 0; i < end - first; i++) {
        if (i + LOOK_AHEAD < end - first) prefetch_row(&work->state, chosen[i + LOOK_AHEAD]);
        if (work->takes_all || gk_mark_row(&work->state, chosen[i])) chosen[count++] = chosen[i];
    }
    work->offsets[first / GK_CPU_GRAIN + 1] = count;
}

static void value(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_state *state = &work->state;
    const gk_output output = work->output;
    const uint32_t *offsets = &work->offsets[first / GK_CPU_GRAIN];
    uint32_t count = offsets[1] - offsets[0];
    sorter sorted;
    start_sorting(&sorted);
    for (uint32_t i = 0; i < count; i += GK_LANES) {
        const uint32_t *contracts = work->chosen + first + i;
        int lanes = lanes_for(count - i);
        real verdict = gk_value_rows(state, contracts, lanes, &output, offsets[0] + i);
        for (int lane = 0; state->market.has_queues && lane < lanes; lane++) {
            gk_method method =
                gk_method_left(gk_mark_method(state, contracts[lane]), verdict[lane]);
            if (method != GK_METHOD_CLOSED)
                sort_in(&sorted, method,
                        gk_queued_mark(state, contracts[lane], offsets[0] + i + lane));
        }
    }
    (void)end;
    enqueue(&sorted, &work->queues);
}

static void value_queued(const void *context, size_t first, size_t end) {
    const gk_cpu_work *work = context;
    const gk_queued *rows = GK_QUEUE(work->queues, work->method);
    assert(work->method != GK_METHOD_CLOSED);
    for (size_t i = first; i < end; i += GK_LANES)
        gk_value_queued(&work->state, work->method, rows + i, lanes_for(end - i), &work->output);
}

const gk_cpu_kernels GK_CPU_KERNELS = {price,         price_queued, store, quote, reinvert,
                                       invert_queued, smile,        mark,  value, value_queued};
