/* Cuts baskets into bundles and bundles into chunks. A bundle's place in its basket fixes the order
 * of summation, wherever the chunks are cut. */
#include "gpu/analysis/analyzer.h"
#include "gpu/math/effort.h"
#include "gpu/math/method.h"
#include "gpu/sort.h"

/* A lattice is solved for each cell, which takes about LATTICE_COST times as long as the others. */
enum { BUNDLE_LEGS = 32, LATTICE_COST = 16 };

/* The chunk being gathered. */
typedef struct {
    gk_analyzer *analyzer;
    const gk_shift_grid *grid;
    gk_vector legs, dividends, bundles;
    gk_vector targets;              /* of double *: the pnl that each bundle adds to */
    gk_vector orders[GK_WAY_COUNT]; /* of gk_queued */
    gk_vector running;              /* the targets of the chunk that the backend has, */
    const double *sums;             /* and where it will leave their sums */
    uint32_t dividends_at;          /* where those of the basket in hand begin, */
    uint32_t dividends_in;          /* and how many of them are there */
} gatherer;

static gk_way way_of(const gk_leg *leg) {
    bool is_put = leg->right == GK_PUT;
    gk_method method = gk_method_of(leg->style == GK_AMERICAN, is_put, leg->model, leg->rate,
                                    leg->yield, leg->years, leg->dividends.count > 0);
    double yield = leg->model == GK_BSM ? leg->yield : leg->rate;
    if (method == GK_METHOD_CLOSED) return GK_WAY_CLOSED;
    return method != GK_METHOD_BOUNDARY ||
                   GK_MAY_RUN_AWAY(fmax(is_put ? leg->rate : yield, 0), is_put ? yield : leg->rate)
               ? GK_WAY_ANY
               : GK_WAY_BOUNDARY;
}

static uint32_t effort_of(const gk_basket *basket, const gk_leg *leg) {
    gk_sketch sketch = {leg->right == GK_PUT, leg->spot, leg->strike, leg->years,
                        .rate = leg->rate};
    if (leg->dividends.count)
        sketch.dividends = (gk_dividend_list){basket->dividends + leg->dividends.first,
                                              leg->dividends.count, leg->ts};
    return gk_effort_at_vol(&sketch, leg->vol);
}

static bool add_leg(gatherer *g, const gk_basket *basket, const gk_leg *leg) {
    if (g->dividends_in == 0) g->dividends_at = g->dividends.count;
    for (; g->dividends_in < leg->dividends.first + leg->dividends.count; g->dividends_in++) {
        gk_point dividend = basket->dividends[g->dividends_in];
        if (!GK_PUSH(g->dividends, gk_point, dividend.x, dividend.y)) return false;
    }
    gk_vector *order = &g->orders[way_of(leg)];
    if (!GK_PUSH(*order, gk_queued, g->legs.count, 0, effort_of(basket, leg)) ||
        !GK_PUSH(g->legs, gk_leg, 0))
        return false;
    gk_leg *added = GK_ITEMS(g->legs, gk_leg) + g->legs.count - 1;
    *added = *leg;
    added->dividends.first += g->dividends_at;
    return true;
}

/* Takes legs from `*at` on. False if memory ran out. */
static bool add_bundle(gatherer *g, const gk_basket *basket, size_t *at) {
    uint32_t first = g->legs.count;
    for (; *at < basket->leg_count && g->legs.count - first < BUNDLE_LEGS; ++*at) {
        const gk_leg *leg = &basket->legs[*at];
        if (leg->is_priced && !leg->is_expired && !add_leg(g, basket, leg)) return false;
    }
    return g->legs.count == first || (GK_PUSH(g->bundles, gk_range, first, g->legs.count - first) &&
                                      GK_PUSH(g->targets, double *, basket->pnl));
}

/* Copies to the chunk's input, and returns where kernels find it. */
static const void *put(const gk_parcel *chunk, size_t offset, const void *items, size_t bytes) {
    if (bytes) memcpy(chunk->host_in + offset, items, bytes);
    return chunk->in + offset;
}

static bool lay_out(const gatherer *g, gk_parcel *chunk, gk_stress_work *work, gk_fault *fault) {
    const size_t bytes[] = {sizeof *g->grid, g->legs.count * sizeof(gk_leg),
                            g->dividends.count * sizeof(gk_point),
                            g->bundles.count * sizeof(gk_range), g->legs.count * sizeof(gk_queued)};
    size_t at[sizeof bytes / sizeof *bytes];
    for (size_t i = 0; i < sizeof at / sizeof *at; i++) at[i] = gk_parcel_add(chunk, bytes[i]);
    chunk->scratch_bytes = (work->cell_count + (size_t)1) * g->legs.count * sizeof(double);
    chunk->out_bytes = (size_t)work->cell_count * g->bundles.count * sizeof(double);
    if (!gk_analyzer_place(g->analyzer, chunk, fault)) return false;
    work->grid = put(chunk, at[0], g->grid, bytes[0]);
    work->legs = put(chunk, at[1], g->legs.items, bytes[1]);
    work->dividends = put(chunk, at[2], g->dividends.items, bytes[2]);
    work->bundles = put(chunk, at[3], g->bundles.items, bytes[3]);
    work->order = put(chunk, at[4], NULL, 0);
    for (uint32_t way = 0, first = 0; way < GK_WAY_COUNT; first += g->orders[way++].count) {
        work->ways[way] = (gk_range){first, g->orders[way].count};
        gk_sort_by_effort(g->orders[way].items, g->orders[way].count,
                          (gk_queued *)(chunk->host_in + at[4]) + first);
    }
    work->prices = (double *)chunk->scratch;
    work->sums = (double *)chunk->out;
    return true;
}

static void add_cells(double *restrict pnl, const double *restrict sums, size_t cells) {
    for (size_t cell = 0; cell < cells; cell++) pnl[cell] += sums[cell];
}

static bool finish_chunk(gatherer *g, gk_fault *fault) {
    size_t cells = gk_shift_cells(g->grid);
    uint32_t bundles = g->running.count;
    g->running.count = 0;
    if (bundles && !g->analyzer->await(g->analyzer, fault)) return false;
    for (uint32_t bundle = 0; bundle < bundles; bundle++)
        add_cells(GK_ITEMS(g->running, double *)[bundle], g->sums + bundle * cells, cells);
    return true;
}

/* The next is gathered while this one runs. */
static bool start_chunk(gatherer *g, gk_fault *fault) {
    gk_parcel chunk = {0};
    gk_stress_work work = {.cell_count = (uint32_t)gk_shift_cells(g->grid),
                           .vol_count = g->grid->vol_count,
                           .leg_count = g->legs.count,
                           .bundle_count = g->bundles.count};
    if (work.leg_count == 0) return true;
    if (!finish_chunk(g, fault) || !lay_out(g, &chunk, &work, fault) ||
        !g->analyzer->stress(g->analyzer, &chunk, &work, fault))
        return false;
    gk_vector spare = g->running;
    g->running = g->targets;
    g->targets = spare;
    g->sums = (const double *)chunk.host_out;
    g->legs.count = g->dividends.count = g->bundles.count = g->dividends_in = 0;
    for (int way = 0; way < GK_WAY_COUNT; way++) g->orders[way].count = 0;
    return true;
}

/* Only between chunks does a round show progress or stop, so a chunk is bounded in time as well as
 * in room. A leg itself takes the room of ten cells. */
static bool is_full(const gatherer *g, size_t cells) {
    size_t cost = g->legs.count + (size_t)(LATTICE_COST - 1) * g->orders[GK_WAY_ANY].count;
    return cost * (cells + 10) >= g->analyzer->chunk_cells;
}

static bool add_basket(gatherer *g, const gk_basket *basket, gk_fault *fault) {
    size_t cells = gk_shift_cells(g->grid);
    double *pnl = basket->pnl;
    for (uint32_t spot = 0; spot < g->grid->spot_count; spot++) {
        double gain = basket->cash * g->grid->spots[spot] + 0.0; /* so no negative zero */
        for (uint32_t vol = 0; vol < g->grid->vol_count; vol++) *pnl++ = gain;
    }
    g->dividends_in = 0;
    for (size_t at = 0; at < basket->leg_count;) {
        if (!add_bundle(g, basket, &at)) return gk_fault_set(fault, "out of memory for scenarios");
        if (is_full(g, cells) && !start_chunk(g, fault)) return false;
    }
    return true;
}

bool gk_analyzer_stress(gk_analyzer *analyzer, const gk_shift_grid *grid, const gk_basket *baskets,
                        size_t count, gk_fault *fault) {
    gatherer g = {analyzer, grid};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = add_basket(&g, &baskets[i], fault);
    ok = ok && start_chunk(&g, fault);
    ok = finish_chunk(&g, ok ? fault : &(gk_fault){0}) && ok;
    gk_vector *vectors[] = {&g.legs, &g.dividends, &g.bundles, &g.targets, &g.running, NULL};
    for (size_t i = 0; vectors[i]; i++) gk_vector_free(vectors[i]);
    for (int way = 0; way < GK_WAY_COUNT; way++) gk_vector_free(&g.orders[way]);
    return ok;
}
