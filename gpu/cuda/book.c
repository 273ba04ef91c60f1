/* The book on the GPU. A batch goes up on one stream, is computed on a second, and its changed rows
 * come down on a third, part by part. Events alone order them. */
#include <stdlib.h>

#include "gpu/cuda/keepsake.h"
#include "gpu/cuda/trace.h"

enum {
    DEPTH = 8,
    /* Up to these sizes a copy costs more than it saves, and kernels reach host memory themselves.
     */
    MAPPED_BATCH_BYTES = 4096,
    MAPPED_PART_ROWS = 1024,
    /* Quotes go up in pieces, so that one is inverted while the next is copied. */
    PIECE_QUOTES = 1 << 18,
};

typedef enum { COMPUTING, COPYING, ARRIVED } progress;

typedef struct {
    gk_cell *on_device, *on_host;
    uint32_t *total; /* in mapped memory */
    cudaEvent_t done;
    /* A part's queues are too short to fill the GPU evenly, so those of several run side by side.
     */
    cudaStream_t side_stream; /* NULL under gk_options.one_stream */
    gk_queues queues;
    gk_output output; /* on the host */
    bool is_mapped;
    progress progress;
} part_slot;

typedef struct {
    char *block;
    size_t capacity;
} staging;

typedef struct {
    gk_backend base;
    gk_device device;
    gk_state state;
    gk_sizes capacities;
    staging stagings[GK_BATCH_SLOTS];
    const gk_batch *batch; /* last applied */
    gk_updates updates;    /* its lists, where kernels read them */
    gk_device_block series;
    uint32_t *chosen, *block_counts;
    gk_queues quote_queues;
    part_slot slots[DEPTH];
    gk_cuda_keepsake keepsake;
    gk_trace trace;
} cuda_book;

static void *pin(gk_host_memory *memory, size_t bytes) {
    cuda_book *book = (cuda_book *)memory;
    atomic_fetch_add(&book->base.allocations, 1);
    return gk_device_pin(&book->device, bytes);
}

static void unpin(gk_host_memory *memory, void *block) {
    gk_device_unpin(&((cuda_book *)memory)->device, block);
}

/* Like realloc, in a stage's order, with the new bytes zeroed. On failure it returns `old`. */
static void *regrow(cuda_book *book, gk_stage stage, void *old, size_t kept_bytes, size_t bytes) {
    cudaStream_t stream = book->device.streams[stage];
    void *grown = NULL;
    atomic_fetch_add(&book->base.allocations, 1);
    if (cudaMallocAsync(&grown, bytes, stream) != cudaSuccess) return old;
    cudaMemsetAsync((char *)grown + kept_bytes, 0, bytes - kept_bytes, stream);
    if (kept_bytes) cudaMemcpyAsync(grown, old, kept_bytes, cudaMemcpyDeviceToDevice, stream);
    if (old) cudaFreeAsync(old, stream);
    return grown;
}

static void make_room(cuda_book *book, const gk_batch *batch) {
    gk_sizes old = book->capacities;
#define X(name, type, size)                                                                       \
    if (batch->sizes.size > old.size) {                                                           \
        book->capacities.size = (uint32_t)gk_grown(batch->sizes.size);                            \
        book->state.name = regrow(book, GK_STAGE_COMPUTE, book->state.name,                       \
                                  old.size * sizeof(type), book->capacities.size * sizeof(type)); \
    }
    GK_BOOK_ARRAYS(X)
#undef X
    gk_queues *queues = &book->quote_queues;
    if (queues->capacity < book->capacities.contracts) {
        queues->capacity = book->capacities.contracts;
        queues->items = regrow(book, GK_STAGE_COMPUTE, queues->items, 0,
                               GK_QUEUES_ITEMS(queues->capacity) * sizeof(gk_queued));
    }
    gk_device_fit(&book->series, book->device.streams[GK_STAGE_COMPUTE],
                  gk_batch_series_bytes(batch));
    /* Definitions make room in every slot, so that the ticks that follow find it there. */
    bool defines = batch->counts[GK_LIST_CONTRACTS] > 0;
    for (int slot = 0; slot < GK_BATCH_SLOTS; slot++) {
        staging *s = &book->stagings[slot];
        if (s->capacity >= (defines ? batch->capacity : batch->size)) continue;
        gk_device_hand_over(&book->device, GK_STAGE_COMPUTE,
                            GK_STAGE_COPY_IN); /* it may be in use */
        s->block = regrow(book, GK_STAGE_COPY_IN, s->block, 0, batch->capacity);
        s->capacity = batch->capacity;
    }
}

static cudaStream_t begin(cuda_book *book, gk_stage stage) {
    gk_trace_begin(&book->trace, book->device.streams[stage]);
    return book->device.streams[stage];
}

static void end(cuda_book *book, gk_stage stage) {
    gk_trace_end(&book->trace, book->device.streams[stage], stage);
}

static bool is_mapped(const gk_batch *batch) {
    return batch->size <= MAPPED_BATCH_BYTES;
}

/* Brings the batch's bytes from `first` up to `last` to where kernels will read them. */
static void copy_in(cuda_book *book, const gk_batch *batch, size_t first, size_t last) {
    if (is_mapped(batch)) return;
    cudaMemcpyAsync(book->stagings[batch->slot].block + first, batch->block + first, last - first,
                    cudaMemcpyHostToDevice, begin(book, GK_STAGE_COPY_IN));
    end(book, GK_STAGE_COPY_IN);
    gk_device_hand_over(&book->device, GK_STAGE_COPY_IN, GK_STAGE_COMPUTE);
}

static gk_cuda_rows rows_of(const cuda_book *book, gk_selection selection) {
    return (gk_cuda_rows){book->updates.spans + selection.spans.first, selection.spans.count,
                          selection.rows};
}

static void finish_quotes(const cuda_book *book, const gk_batch *batch, const gk_updates *updates) {
    cudaStream_t stream = book->device.streams[GK_STAGE_COMPUTE];
    const gk_state *state = &book->state;
    gk_cuda_invert_queued(stream, state, book->quote_queues, updates->counts[GK_LIST_QUOTES]);
    gk_cuda_parity(stream, state, updates->parities, updates->counts[GK_LIST_PARITIES]);
    gk_cuda_reinvert(stream, state, rows_of(book, batch->reinvert), book->quote_queues);
    gk_cuda_invert_queued(stream, state, book->quote_queues, batch->reinvert.rows);
    gk_cuda_smile(stream, state, updates->smiles, updates->counts[GK_LIST_SMILES]);
}

/* Has the compute stream wait for the queues of the parts that have been started. */
static void await_side_streams(const cuda_book *book) {
    for (const part_slot *s = book->slots; book->state.market.has_queues && s < book->slots + DEPTH;
         s++)
        if (s->progress == COMPUTING)
            cudaStreamWaitEvent(book->device.streams[GK_STAGE_COMPUTE], s->done, 0);
}

static bool apply(gk_backend *base, const gk_batch *batch, gk_fault *fault) {
    cuda_book *book = (cuda_book *)base;
    const gk_state *state = &book->state;
    cudaSetDevice(book->device.gpu);
    await_side_streams(book);
    make_room(book, batch);
    if (!gk_device_check("to make room for the book", fault)) return false;
    gk_updates updates = gk_batch_updates(
        batch, is_mapped(batch) ? batch->block : book->stagings[batch->slot].block);
    book->state.market = batch->market;
    book->batch = batch;
    book->updates = updates;

    /* The block is taken from its end, as the other lists must be stored before any quote. */
    uint32_t left = updates.counts[GK_LIST_QUOTES];
    size_t last = batch->size;
    do {
        uint32_t count = left < PIECE_QUOTES ? left : PIECE_QUOTES;
        left -= count;
        copy_in(book, batch, left * sizeof(gk_quote_update), last);
        cudaStream_t stream = begin(book, GK_STAGE_COMPUTE);
        if (last == batch->size)
            gk_cuda_store(stream, state, &updates, gk_updates_to_store(&updates));
        gk_cuda_quote(stream, state, updates.quotes + left, count, book->quote_queues);
        if (left == 0) finish_quotes(book, batch, &updates);
        end(book, GK_STAGE_COMPUTE);
        last = left * sizeof(gk_quote_update);
    } while (left > 0);
    return gk_device_check("to take a batch", fault);
}

static void start_bars(cuda_book *book, const gk_part *part, part_slot *s) {
    s->output = (gk_output){s->on_host, part->bar_rows.count, book->batch->set->column_count};
    s->is_mapped = s->output.pitch * s->output.height <= MAPPED_PART_ROWS;
    *s->total = part->bar_rows.count;
    gk_study_work work = gk_study_work_of(book->batch, &book->updates, part, book->series.data,
                                          s->is_mapped ? s->on_host : s->on_device);
    gk_cuda_study(begin(book, GK_STAGE_COMPUTE), &work);
    end(book, GK_STAGE_COMPUTE);
    cudaEventRecord(s->done, book->device.streams[GK_STAGE_COMPUTE]);
}

/* Its items come down as one line of cells. */
static void start_report(cuda_book *book, const gk_part *part, part_slot *s) {
    size_t cells = part->selection.rows * gk_report_item_bytes[part->report] / sizeof(gk_cell);
    s->output = (gk_output){s->on_host, cells, 1};
    s->is_mapped = cells <= MAPPED_PART_ROWS;
    *s->total = (uint32_t)cells;
    if (part->appraises) await_side_streams(book);
    cudaStream_t stream = begin(book, GK_STAGE_COMPUTE);
    if (part->appraises)
        gk_cuda_appraise(stream, &book->state, rows_of(book, book->batch->appraise),
                         book->quote_queues);
    gk_cuda_report(stream, &book->state, book->updates.bundles, part->report,
                   rows_of(book, part->selection), s->is_mapped ? s->on_host : s->on_device);
    end(book, GK_STAGE_COMPUTE);
    cudaEventRecord(s->done, stream);
}

static bool start(gk_backend *base, const gk_part *part, unsigned slot, gk_fault *fault) {
    cuda_book *book = (cuda_book *)base;
    part_slot *s = &book->slots[slot];
    cudaSetDevice(book->device.gpu);
    s->progress = COMPUTING;
    if (part->bar_rows.count > 0) {
        start_bars(book, part, s);
        return gk_device_check("to compute indicators", fault);
    }
    if (part->report) {
        start_report(book, part, s);
        return gk_device_check("to report on positions and smiles", fault);
    }
    s->output = gk_output_of(part, s->on_host);
    s->is_mapped = part->selection.rows <= MAPPED_PART_ROWS;
    *s->total = 0;
    gk_cuda_part work = {rows_of(book, part->selection),
                         part->is_read_out,
                         book->chosen,
                         book->block_counts,
                         s->output,
                         s->total,
                         s->queues};
    if (!s->is_mapped) work.output.cells = s->on_device;
    cudaStream_t stream = begin(book, GK_STAGE_COMPUTE);
    gk_cuda_revalue(stream, &book->state, &work);
    if (book->state.market.has_queues)
        work.queues = gk_cuda_sort(stream, s->queues, work.rows.rows);
    end(book, GK_STAGE_COMPUTE);
    if (book->state.market.has_queues) {
        if (s->side_stream && !s->is_mapped) {
            cudaEventRecord(s->done, stream);
            stream = s->side_stream;
            cudaStreamWaitEvent(stream, s->done, 0);
        }
        gk_trace_begin(&book->trace, stream);
        gk_cuda_value_queued(stream, &book->state, &work);
        gk_trace_end(&book->trace, stream, GK_STAGE_COMPUTE);
    }
    cudaEventRecord(s->done, stream);
    return gk_device_check("to value rows", fault);
}

/* Only now is it known how many rows changed, and so how much of each column to copy. */
static void copy_out(cuda_book *book, part_slot *s) {
    size_t pitch = s->output.pitch * sizeof(gk_cell);
    s->progress = s->is_mapped || *s->total == 0 ? ARRIVED : COPYING;
    if (s->progress == ARRIVED) return;
    cudaStream_t stream = begin(book, GK_STAGE_COPY_OUT);
    cudaMemcpy2DAsync(s->on_host, pitch, s->on_device, pitch, *s->total * sizeof(gk_cell),
                      s->output.height, cudaMemcpyDeviceToHost, stream);
    end(book, GK_STAGE_COPY_OUT);
    cudaEventRecord(s->done, stream);
}

/* An error counts as done, and is left for the check. */
static bool is_done(const part_slot *s) {
    return cudaEventQuery(s->done) != cudaErrorNotReady;
}

/* It polls, since a sleep would outlast most parts. */
static bool finish(gk_backend *base, unsigned slot, gk_output *output, uint32_t *rows,
                   gk_fault *fault) {
    cuda_book *book = (cuda_book *)base;
    part_slot *oldest = &book->slots[slot];
    cudaSetDevice(book->device.gpu);
    do {
        for (unsigned i = 0; i < DEPTH; i++) {
            part_slot *s = &book->slots[(slot + i) % DEPTH];
            if (s->progress != COMPUTING) continue;
            if (!is_done(s)) break;
            copy_out(book, s);
        }
        if (oldest->progress == COPYING && is_done(oldest)) oldest->progress = ARRIVED;
    } while (oldest->progress != ARRIVED);
    *output = oldest->output;
    *rows = *oldest->total;
    return gk_device_check("while pricing", fault);
}

static bool keep(gk_backend *base, gk_fault *fault) {
    cuda_book *book = (cuda_book *)base;
    return gk_cuda_keep(&book->keepsake, &book->device, book->batch, book->state.rows,
                        book->series.data, fault);
}

static bool fetch(gk_backend *base, gk_kept what, size_t offset, size_t bytes, void *out,
                  gk_fault *fault) {
    const cuda_book *book = (cuda_book *)base;
    return gk_cuda_fetch(&book->keepsake, &book->device, what, offset, bytes, out, fault);
}

/* A copy from pageable memory has read its source when the call returns. */
static bool seed(gk_backend *base, uint32_t series, const void *state, size_t bytes,
                 gk_fault *fault) {
    cuda_book *book = (cuda_book *)base;
    cudaStream_t stream = book->device.streams[GK_STAGE_COMPUTE];
    cudaSetDevice(book->device.gpu);
    gk_device_fit(&book->series, stream, (series + (size_t)1) * bytes);
    if (!gk_device_check("to make room for indicators", fault)) return false;
    cudaMemcpyAsync((char *)book->series.data + series * bytes, state, bytes,
                    cudaMemcpyHostToDevice, stream);
    return gk_device_check("to restore indicators", fault);
}

static size_t take_trace(gk_backend *base, gk_stretch *stretches, size_t capacity) {
    cuda_book *book = (cuda_book *)base;
    return gk_trace_take(&book->trace, &book->device, stretches, capacity);
}

static bool measure(const gk_backend *base, size_t *used, size_t *total) {
    size_t spare = 0;
    cudaSetDevice(((const cuda_book *)base)->device.gpu);
    cudaMemGetInfo(&spare, total);
    *used = *total - spare;
    return cudaGetLastError() == cudaSuccess;
}

static void free_on_device(void *block) {
    if (block) cudaFree(block);
}

static void destroy(gk_backend *base) {
    cuda_book *book = (cuda_book *)base;
    gk_device_drain(&book->device);
    for (part_slot *s = book->slots; s < book->slots + DEPTH; s++)
        gk_device_end_stream(s->side_stream);
    gk_device_free_queues(&book->quote_queues);
    gk_device_free_block(&book->series);
    gk_cuda_keepsake_free(&book->keepsake);
#define X(name, type, size) free_on_device(book->state.name);
    GK_BOOK_ARRAYS(X)
#undef X
    for (int slot = 0; slot < GK_BATCH_SLOTS; slot++) free_on_device(book->stagings[slot].block);
    free_on_device(book->chosen);
    free_on_device(book->block_counts);
    for (part_slot *s = book->slots; s < book->slots + DEPTH; s++) {
        free_on_device(s->on_device);
        gk_device_free_queues(&s->queues);
        gk_device_unpin(&book->device, s->on_host);
        gk_device_unpin(&book->device, s->total);
        if (s->done) cudaEventDestroy(s->done);
    }
    gk_trace_close(&book->trace);
    gk_device_close(&book->device);
    free(book);
}

static bool prepare(cuda_book *book, const gk_options *options, gk_fault *fault) {
    size_t bytes = gk_output_bytes(options->part_rows);
    book->base =
        (gk_backend){{pin, unpin},        .depth = DEPTH,     .apply = apply,    .start = start,
                     .finish = finish,    .keep = keep,       .fetch = fetch,    .seed = seed,
                     .trace = take_trace, .measure = measure, .destroy = destroy};
    if (!gk_device_open(&book->device, options, true, &book->base.info, fault)) return false;
    for (part_slot *s = book->slots; s < book->slots + DEPTH; s++) {
        s->on_host = gk_device_pin(&book->device, bytes);
        s->total = gk_device_pin(&book->device, sizeof *s->total);
        if (!s->on_host || !s->total) return gk_fault_set(fault, "out of pinned host memory");
    }
    for (part_slot *s = book->slots; s < book->slots + DEPTH; s++) {
        cudaMalloc((void **)&s->on_device, bytes);
        s->done = gk_device_event();
        s->progress = ARRIVED;
        s->queues = gk_device_queues(&book->device, options->part_rows);
        if (!options->one_stream) s->side_stream = gk_device_side_stream(&book->device);
    }
    book->quote_queues = gk_device_queues(&book->device, 0);
    cudaMalloc((void **)&book->chosen, options->part_rows * sizeof(uint32_t));
    cudaMalloc((void **)&book->block_counts,
               (options->part_rows / GK_CUDA_BLOCK + 1) * sizeof(uint32_t));
    if (options->trace) gk_trace_open(&book->trace);
    return gk_device_check("to make the book", fault);
}

gk_backend *gk_cuda_backend_create(const gk_options *options, gk_fault *fault) {
    cuda_book *book = calloc(1, sizeof *book);
    if (book && prepare(book, options, fault)) return &book->base;
    if (book) destroy(&book->base);
    else gk_fault_set(fault, "out of memory");
    return NULL;
}
