/* The input half of gk_engine. */
#include "gpu/book/book.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "gpu/pipeline.h"

static const gk_spot no_spot = {NAN, 0};

size_t gk_book_tick_bytes(const gk_book *book) {
    size_t spans = 3 * (size_t)book->underlyings.count + book->slices.count +
                   2 * ((size_t)book->contracts.count / book->part_rows + 1);
    size_t bundles = book->lots.end / GK_BUNDLE_LOTS + book->accounts.count;
    spans += 4 * (size_t)book->slices.count + book->accounts.count +
             2 * ((size_t)book->lots.end / book->part_rows + 1); /* for forwards and reports */
    return book->contracts.count * sizeof(gk_quote_update) + bundles * sizeof(gk_range) +
           book->underlyings.count * sizeof(gk_underlying_update) +
           book->slices.count *
               (sizeof(gk_slice_update) + sizeof(uint32_t) + sizeof(gk_parity_task)) +
           spans * sizeof(gk_span) + 8 * GK_LIST_COUNT;
}

static bool reserve_ticks(gk_book *book) {
    size_t bytes = gk_book_tick_bytes(book);
    return gk_book_check(book, gk_batch_reserve(book->open, book->memory, bytes));
}

void gk_book_open(gk_book *book, gk_batch *batch) {
    if (book->open) book->quotes_before += book->open->counts[GK_LIST_QUOTES];
    book->open = batch;
    batch->is_kept = false;
    batch->counts[GK_LIST_QUOTES] = 0;
    for (uint32_t i = 0; i < batch->removed.count; i++)
        gk_book_check(book,
                      GK_PUSH(book->spare_contracts, uint32_t, GK_INDICES(batch->removed)[i]));
    batch->removed.count = 0;
    reserve_ticks(book);
}

void gk_book_stale(gk_book *book, uint32_t underlying, uint32_t stale) {
    gk_book_underlying *u = GK_UNDERLYING(book, underlying);
    /* The backend hears of an underlying with its first contract. */
    if (u->contract_count == 0) return;
    if (!u->stale) gk_book_check(book, GK_PUSH(book->stale_underlyings, uint32_t, underlying));
    u->stale |= stale;
    u->has_ticked = true;
}

void gk_book_heed_clock(gk_book *book) {
    for (uint32_t i = 0; book->clock_moved && i < book->underlyings.count; i++)
        gk_book_stale(book, i, GK_STALE_MARKS);
    book->clock_moved = false;
}

static void list_contract(gk_book *book, uint32_t contract) {
    gk_book_contract *c = GK_CONTRACT(book, contract);
    if (!c->is_stale) gk_book_check(book, GK_PUSH(book->stale_contracts, uint32_t, contract));
    c->is_stale = true;
}

static void stale_contract(gk_book *book, uint32_t contract) {
    gk_book_contract *c = GK_CONTRACT(book, contract);
    book->market.has_queues |= c->contract.terms.style == GK_AMERICAN;
    c->is_changed = true;
    list_contract(book, contract);
}

static void stale_slice(gk_book *book, const gk_route *route) {
    bool *is_stale = &GK_ITEMS(book->stale_slices, bool)[route->slice];
    if (*is_stale) return;
    *is_stale = true;
    gk_book_stale(book, route->underlying, GK_STALE_SOME);
}

static gk_route *route_of(const gk_book *book, uint32_t contract) {
    return &GK_ITEMS(book->routes, gk_route)[contract];
}

void gk_book_stale_holding(gk_book *book, uint32_t contract) {
    list_contract(book, contract);
    if (GK_CONTRACT(book, contract)->holders) stale_slice(book, route_of(book, contract));
}

/* ---- Underlyings ---- */

const gk_vector *gk_book_curve_of(const gk_book *book, uint32_t underlying, gk_carry which) {
    const gk_vector *own = &GK_UNDERLYING(book, underlying)->curves[which].points;
    return own->count ? own : &book->curves[which].points;
}

uint32_t gk_engine_add_underlying(gk_engine *engine) {
    gk_book *book = &engine->book;
    bool ok = !book->is_spent &&
              GK_PUSH(book->underlyings, gk_book_underlying, .underlying = {no_spot, NAN},
                      .newest = GK_NONE, .next_expiry = INT64_MAX);
    return gk_book_check(book, ok) ? book->underlyings.count - 1 : GK_NONE;
}

void gk_engine_reset_underlying(gk_engine *engine, uint32_t underlying) {
    gk_book_underlying *u = GK_UNDERLYING(&engine->book, underlying);
    assert(u->contract_count == 0);
    u->underlying.spot = no_spot;
    u->underlying.first_price = NAN;
    for (int which = 0; which < GK_CARRY_COUNT; which++) {
        u->curves[which].points.count = 0;
        u->curves[which].is_stale = true;
    }
}

/* Fixes the present price as the last one of every slice that expired before `ts`. */
static void settle(gk_book *book, uint32_t underlying, int64_t ts) {
    gk_book_underlying *u = GK_UNDERLYING(book, underlying);
    u->next_expiry = INT64_MAX;
    for (uint32_t i = 0; i < u->slices.count; i++) {
        gk_book_slice *s = GK_SLICE(book, GK_INDICES(u->slices)[i]);
        if (s->slice.is_settled) continue;
        if (s->expiry >= ts) {
            u->next_expiry = s->expiry;
            break;
        }
        s->slice.is_settled = true;
        s->slice.settlement = u->underlying.spot;
    }
    gk_book_stale(book, underlying, GK_STALE_SLICES);
}

void gk_engine_spot(gk_engine *engine, uint32_t underlying, double price, int64_t ts) {
    gk_book *book = &engine->book;
    gk_book_underlying *u = GK_UNDERLYING(book, underlying);
    bool is_first = isnan(u->underlying.first_price);
    if (ts > u->next_expiry) settle(book, underlying, ts);
    if (is_first) u->underlying.first_price = price;
    u->underlying.spot = (gk_spot){price, ts};
    gk_book_stale(book, underlying, is_first ? GK_STALE_IVS : GK_STALE_MARKS);
}

/* False if the curve is as it was. */
static bool set_curve(gk_book *book, gk_book_curve *curve, const gk_point *points, size_t count) {
    size_t bytes = count * sizeof *points;
    if (curve->points.count == count && memcmp(curve->points.items, points, bytes) == 0)
        return false;
    if (!gk_book_check(book, gk_vector_reserve(&curve->points, sizeof *points, count)))
        return false;
    memcpy(curve->points.items, points, bytes);
    curve->points.count = (uint32_t)count;
    curve->is_stale = true;
    return true;
}

void gk_engine_carry(gk_engine *engine, uint32_t underlying, gk_carry which, const gk_point *points,
                     size_t count) {
    gk_book *book = &engine->book;
    assert(count > 0);
    if (underlying != GK_NONE) {
        if (set_curve(book, &GK_UNDERLYING(book, underlying)->curves[which], points, count))
            gk_book_stale(book, underlying, GK_STALE_IVS);
    } else if (set_curve(book, &book->curves[which], points, count)) {
        for (uint32_t i = 0; i < book->underlyings.count; i++)
            if (GK_UNDERLYING(book, i)->curves[which].points.count == 0)
                gk_book_stale(book, i, GK_STALE_IVS);
    }
}

void gk_engine_imply_yield(gk_engine *engine, uint32_t underlying) {
    engine->book.market.has_implied = true;
    gk_engine_carry(engine, underlying, GK_CARRY_YIELD, &(gk_point){0, NAN}, 1);
}

void gk_engine_dividends(gk_engine *engine, uint32_t underlying, const gk_dividend *dividends,
                         size_t count) {
    /* An empty list must still hide the default, so it holds one that is long past. */
    gk_point points[GK_MAX_DIVIDENDS];
    assert(count <= GK_MAX_DIVIDENDS);
    points[0] = (gk_point){0, 0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (dividends[i].cash == 0) continue;
        memcpy(&points[kept].x, &dividends[i].ts, sizeof dividends[i].ts);
        points[kept++].y = dividends[i].cash;
    }
    engine->book.market.has_queues |= kept > 0;
    gk_engine_carry(engine, underlying, GK_CARRY_DIVIDENDS, points, kept ? kept : 1);
}

void gk_engine_clock(gk_engine *engine, int64_t ts) {
    engine->book.clock_moved |= ts != engine->book.market.clock;
    engine->book.market.clock = ts;
}

uint32_t gk_engine_read_out(gk_engine *engine, uint32_t underlying) {
    gk_book *book = &engine->book;
    gk_book_check(book, GK_PUSH(book->read_outs, uint32_t, underlying));
    return GK_UNDERLYING(book, underlying)->contract_count;
}

/* ---- Slices ---- */

/* Where the slice for these terms is among its underlying's, or where it would go. */
static uint32_t slice_place(const gk_book *book, const gk_terms *terms) {
    const gk_vector *slices = &GK_UNDERLYING(book, terms->underlying)->slices;
    uint32_t low = 0;
    for (uint32_t high = slices->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const gk_book_slice *s = GK_SLICE(book, GK_INDICES(*slices)[middle]);
        if (s->expiry < terms->expiry ||
            (s->expiry == terms->expiry && !s->is_normal && terms->model == GK_BACHELIER))
            low = middle + 1;
        else high = middle;
    }
    return low;
}

static bool slice_holds(const gk_book_slice *s, const gk_terms *terms) {
    return s->expiry == terms->expiry && s->is_normal == (terms->model == GK_BACHELIER);
}

static uint32_t take_slice(gk_book *book) {
    if (book->spare_slices.count) return GK_INDICES(book->spare_slices)[--book->spare_slices.count];
    bool ok = GK_PUSH(book->stale_slices, bool, false) && GK_PUSH(book->slices, gk_book_slice, 0);
    return gk_book_check(book, ok) ? book->slices.count - 1 : GK_NONE;
}

/* How a slice for these terms starts: as any other of that expiry stands. Failing that, if the
 * underlying is past the expiry already, its price at that time is not known. */
static gk_slice settlement_for(const gk_book *book, const gk_terms *terms) {
    const gk_book_underlying *u = GK_UNDERLYING(book, terms->underlying);
    uint32_t place = slice_place(book, &(gk_terms){terms->underlying, .expiry = terms->expiry});
    if (place < u->slices.count) {
        const gk_book_slice *s = GK_SLICE(book, GK_INDICES(u->slices)[place]);
        if (s->expiry == terms->expiry) return s->slice;
    }
    return (gk_slice){.settlement = no_spot, .is_settled = u->underlying.spot.ts > terms->expiry};
}

static uint32_t find_or_add_slice(gk_book *book, const gk_terms *terms, gk_slice start) {
    gk_book_underlying *u = GK_UNDERLYING(book, terms->underlying);
    uint32_t place = slice_place(book, terms);
    if (place < u->slices.count && slice_holds(GK_SLICE(book, GK_INDICES(u->slices)[place]), terms))
        return GK_INDICES(u->slices)[place];

    uint32_t index = take_slice(book);
    if (index == GK_NONE || !gk_book_check(book, GK_PUSH(u->slices, uint32_t, 0))) return GK_NONE;
    uint32_t *slices = GK_INDICES(u->slices);
    memmove(slices + place + 1, slices + place, (u->slices.count - 1 - place) * sizeof *slices);
    slices[place] = index;

    gk_book_slice *s = GK_SLICE(book, index);
    s->expiry = terms->expiry;
    s->is_normal = terms->model == GK_BACHELIER;
    s->slice = start;
    if (!s->slice.is_settled && s->expiry < u->next_expiry) u->next_expiry = s->expiry;
    return index;
}

static bool join_slice(gk_book *book, uint32_t contract, gk_slice start) {
    gk_book_contract *c = GK_CONTRACT(book, contract);
    uint32_t index = find_or_add_slice(book, &c->contract.terms, start);
    if (index == GK_NONE) return false;
    gk_book_slice *s = GK_SLICE(book, index);
    c->contract.slice = route_of(book, contract)->slice = index;
    c->member_at = s->members.count;
    s->is_unsorted = true;
    return gk_book_check(book, GK_PUSH(s->members, uint32_t, contract));
}

static void leave_slice(gk_book *book, uint32_t contract) {
    gk_book_contract *c = GK_CONTRACT(book, contract);
    uint32_t index = c->contract.slice;
    gk_book_slice *s = GK_SLICE(book, index);
    uint32_t last = GK_INDICES(s->members)[--s->members.count];
    GK_INDICES(s->members)[c->member_at] = last;
    GK_CONTRACT(book, last)->member_at = c->member_at;
    s->is_unsorted = true;
    c->contract.slice = GK_NONE;
    if (s->members.count) return;

    gk_vector *slices = &GK_UNDERLYING(book, c->contract.terms.underlying)->slices;
    uint32_t place = slice_place(book, &c->contract.terms);
    memmove(GK_INDICES(*slices) + place, GK_INDICES(*slices) + place + 1,
            (--slices->count - place) * sizeof(uint32_t));
    GK_ITEMS(book->stale_slices, bool)[index] = false;
    gk_book_check(book, GK_PUSH(book->spare_slices, uint32_t, index));
}

/* ---- Contracts ---- */

static uint32_t take_contract(gk_book *book) {
    if (book->spare_contracts.count)
        return GK_INDICES(book->spare_contracts)[--book->spare_contracts.count];
    bool ok = GK_PUSH(book->routes, gk_route, 0) && GK_PUSH(book->contracts, gk_book_contract, 0);
    return gk_book_check(book, ok) ? book->contracts.count - 1 : GK_NONE;
}

/* An underlying's contracts are chained by age, an order that batch cuts do not disturb. */
static void chain(gk_book *book, gk_book_underlying *u, uint32_t contract) {
    GK_CONTRACT(book, contract)->older = u->newest;
    GK_CONTRACT(book, contract)->newer = GK_NONE;
    if (u->newest != GK_NONE) GK_CONTRACT(book, u->newest)->newer = contract;
    u->newest = contract;
    u->contract_count++;
}

static void unchain(gk_book *book, gk_book_underlying *u, const gk_book_contract *c) {
    if (c->older != GK_NONE) GK_CONTRACT(book, c->older)->newer = c->newer;
    if (c->newer != GK_NONE) GK_CONTRACT(book, c->newer)->older = c->older;
    else u->newest = c->older;
    u->contract_count--;
}

uint32_t gk_engine_add_contract(gk_engine *engine, const gk_terms *terms) {
    gk_book *book = &engine->book;
    uint32_t contract = book->is_spent ? GK_NONE : take_contract(book);
    if (contract == GK_NONE) return GK_NONE;
    uint64_t serial = book->serial++;
    *GK_CONTRACT(book, contract) = (gk_book_contract){
        .contract = {*terms, NAN, .serial = (uint32_t)serial}, .serial = serial, .is_new = true};
    route_of(book, contract)->underlying = terms->underlying;
    if (!join_slice(book, contract, settlement_for(book, terms)) || !reserve_ticks(book))
        return GK_NONE;
    chain(book, GK_UNDERLYING(book, terms->underlying), contract);
    stale_contract(book, contract);
    gk_book_stale(book, terms->underlying, GK_STALE_MEMBERS);
    return contract;
}

static bool same_terms(const gk_terms *a, const gk_terms *b) {
    return a->right == b->right && a->model == b->model && a->strike == b->strike &&
           a->premium_in_underlying == b->premium_in_underlying && a->expiry == b->expiry &&
           a->multiplier == b->multiplier && a->style == b->style;
}

void gk_engine_redefine(gk_engine *engine, uint32_t contract, const gk_terms *terms) {
    gk_book *book = &engine->book;
    gk_contract *c = &GK_CONTRACT(book, contract)->contract;
    assert(c->terms.underlying == terms->underlying);
    if (book->is_spent || same_terms(&c->terms, terms)) return;
    gk_slice start = settlement_for(book, terms); /* before its old slice can go */
    bool stays = slice_holds(GK_SLICE(book, c->slice), terms);
    if (stays) GK_SLICE(book, c->slice)->is_unsorted = true;
    else leave_slice(book, contract);
    c->terms = *terms;
    if (!stays) join_slice(book, contract, start);
    stale_contract(book, contract);
    gk_book_stale(book, terms->underlying, GK_STALE_MEMBERS | GK_STALE_IVS);
}

void gk_engine_remove(gk_engine *engine, uint32_t contract) {
    gk_book *book = &engine->book;
    gk_contract *c = &GK_CONTRACT(book, contract)->contract;
    gk_book_underlying *u = GK_UNDERLYING(book, c->terms.underlying);
    if (c->slice != GK_NONE) leave_slice(book, contract);
    /* Its last row is no older than the one before. */
    if (u->underlying.spot.ts > c->given_ts) c->given_ts = u->underlying.spot.ts;
    if (book->market.clock > c->given_ts) c->given_ts = book->market.clock;
    gk_book_check(book, GK_PUSH(u->removed, uint32_t, contract));
    stale_contract(book, contract);
    gk_book_stale(book, c->terms.underlying, GK_STALE_MEMBERS);
    unchain(book, u, GK_CONTRACT(book, contract));
}

uint32_t gk_engine_any_contract(const gk_engine *engine, uint32_t underlying) {
    const gk_book *book = &engine->book;
    return book->is_spent ? GK_NONE : GK_UNDERLYING(book, underlying)->newest;
}

void gk_engine_prefetch(const gk_engine *engine, const uint32_t *contracts, size_t count) {
    const gk_book *book = &engine->book;
    if (book->is_spent) return;
    const gk_quote_update *quotes = (const gk_quote_update *)book->open->block;
    for (size_t i = 0; i < count; i++)
        if (contracts[i] < book->routes.count) __builtin_prefetch(route_of(book, contracts[i]), 1);
    for (size_t i = 0; i < count; i++) {
        if (contracts[i] >= book->routes.count) continue;
        const gk_route *route = route_of(book, contracts[i]);
        uint32_t place = route->quote_at - book->quotes_before;
        __builtin_prefetch(&GK_UNDERLYING(book, route->underlying)->underlying.spot);
        if (place < book->open->counts[GK_LIST_QUOTES]) __builtin_prefetch(&quotes[place], 1);
    }
}

bool gk_engine_quote(gk_engine *engine, uint32_t contract, double bid, double ask, int64_t ts) {
    gk_book *book = &engine->book;
    if (book->is_spent) return false;
    gk_route *route = route_of(book, contract);
    gk_quote_update *quotes = (gk_quote_update *)book->open->block;
    uint32_t *count = &book->open->counts[GK_LIST_QUOTES];
    /* A newer quote replaces an unpriced one, so a batch never outgrows the book. */
    uint32_t place = route->quote_at - book->quotes_before;
    bool replaces = place < *count && quotes[place].at == contract;
    if (!replaces) {
        place = (*count)++;
        route->quote_at = book->quotes_before + place;
        stale_slice(book, route);
        __builtin_prefetch((char *)&quotes[place] + 2048, 1);
    }
    double spot = GK_UNDERLYING(book, route->underlying)->underlying.spot.price;
    quotes[place] = (gk_quote_update){contract, {bid, ask, ts, spot}};
    return replaces;
}

void gk_engine_vol(gk_engine *engine, uint32_t contract, double vol, int64_t ts) {
    gk_book *book = &engine->book;
    if (book->is_spent) return;
    gk_contract *c = &GK_CONTRACT(book, contract)->contract;
    c->given_vol = vol;
    c->given_ts = ts;
    stale_contract(book, contract);
    stale_slice(book, route_of(book, contract));
}

void gk_book_free(gk_book *book) {
    for (uint32_t i = 0; i < book->underlyings.count; i++) {
        gk_book_underlying *u = GK_UNDERLYING(book, i);
        gk_vector_free(&u->slices);
        gk_vector_free(&u->removed);
        for (int which = 0; which < GK_CARRY_COUNT; which++)
            gk_vector_free(&u->curves[which].points);
    }
    for (uint32_t i = 0; i < book->slices.count; i++) gk_vector_free(&GK_SLICE(book, i)->members);
    for (int which = 0; which < GK_CARRY_COUNT; which++)
        gk_vector_free(&book->curves[which].points);
    for (int list = 0; list < GK_LIST_COUNT; list++) gk_vector_free(&book->lists[list]);
    for (uint32_t i = 0; i < book->accounts.count; i++) gk_vector_free(&GK_ACCOUNT(book, i)->lots);
    for (int report = 0; report < GK_REPORT_COUNT; report++) gk_vector_free(&book->reports[report]);
    gk_vector *vectors[] = {&book->routes,         &book->accounts,
                            &book->stale_accounts, &book->contracts,
                            &book->underlyings,    &book->slices,
                            &book->stale_slices,   &book->spare_contracts,
                            &book->spare_slices,   &book->stale_contracts,
                            &book->read_outs,      &book->stale_underlyings,
                            &book->backlog,        NULL};
    for (size_t i = 0; vectors[i]; i++) gk_vector_free(vectors[i]);
    gk_tape_free(&book->tape);
    gk_segments_free(&book->members);
    gk_segments_free(&book->points);
    gk_segments_free(&book->lots);
}
