/* Turns what input has left stale into a batch's lists and its plan of work. */
#include <math.h>
#include <stdlib.h>

#include "gpu/book/book.h"

#define ADD(book, list, type, ...) \
    gk_book_check(book, GK_PUSH((book)->lists[GK_LIST_##list], type, __VA_ARGS__))

/* Those that leave every one of an underlying's smiles stale. */
#define STALE_SMILES (GK_STALE_IVS | GK_STALE_MEMBERS)

static void send_curve(gk_book *book, gk_book_curve *curve, gk_range *place) {
    const gk_vector *points = &curve->points;
    if (!curve->is_stale ||
        !gk_book_check(book, gk_segments_fit(&book->points, &curve->segment, points->count)))
        return;
    curve->is_stale = false;
    *place = (gk_range){curve->segment.first, points->count};
    for (uint32_t i = 0; i < points->count; i++)
        ADD(book, POINTS, gk_point_update, place->first + i, GK_ITEMS(*points, gk_point)[i]);
}

static void send_contracts(gk_book *book) {
    for (uint32_t i = 0; i < book->stale_contracts.count; i++) {
        uint32_t contract = GK_INDICES(book->stale_contracts)[i];
        gk_book_contract *c = GK_CONTRACT(book, contract);
        ADD(book, CONTRACTS, gk_contract_update, contract, c->is_new, c->holders > 0, c->is_changed,
            c->contract);
        c->is_stale = c->is_new = c->is_changed = false;
    }
    book->stale_contracts.count = 0;
}

static int by_strike(const void *left, const void *right, void *context) {
    const gk_book *book = context;
    const gk_book_contract *a = GK_CONTRACT(book, *(const uint32_t *)left);
    const gk_book_contract *b = GK_CONTRACT(book, *(const uint32_t *)right);
    if (a->contract.terms.strike != b->contract.terms.strike)
        return a->contract.terms.strike < b->contract.terms.strike ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void sort_slice(gk_book *book, gk_book_slice *s) {
    qsort_r(s->members.items, s->members.count, sizeof(uint32_t), by_strike, book);
    for (uint32_t i = 0; i < s->members.count; i++)
        GK_CONTRACT(book, GK_INDICES(s->members)[i])->member_at = i;
    s->is_unsorted = false;
}

static uint32_t send_list(gk_book *book, uint32_t at, const gk_vector *contracts) {
    for (uint32_t i = 0; i < contracts->count; i++)
        ADD(book, MEMBERS, gk_member_update, at + i, GK_INDICES(*contracts)[i]);
    return at + contracts->count;
}

static void send_members(gk_book *book, gk_book_underlying *u) {
    uint32_t count = u->removed.count + u->contract_count;
    if (!gk_book_check(book, gk_segments_fit(&book->members, &u->segment, count))) return;
    uint32_t at = send_list(book, u->segment.first, &u->removed);
    u->live = (gk_range){at, u->contract_count};
    for (uint32_t i = 0; i < u->slices.count; i++) {
        gk_book_slice *s = GK_SLICE(book, GK_INDICES(u->slices)[i]);
        if (s->is_unsorted) sort_slice(book, s);
        s->slice.members = (gk_range){at, s->members.count};
        at = send_list(book, at, &s->members);
    }
}

static void send_underlying(gk_book *book, uint32_t underlying) {
    gk_book_underlying *u = GK_UNDERLYING(book, underlying);
    if (u->stale == GK_STALE_SOME) return;
    for (int which = 0; which < GK_CARRY_COUNT; which++)
        send_curve(book, &u->curves[which], &u->underlying.curves[which]);
    ADD(book, UNDERLYINGS, gk_underlying_update, underlying, u->underlying);
    if (u->stale & GK_STALE_MEMBERS) send_members(book, u);
    if (!(u->stale & (GK_STALE_MEMBERS | GK_STALE_SLICES))) return;
    for (uint32_t i = 0; i < u->slices.count; i++) {
        uint32_t slice = GK_INDICES(u->slices)[i];
        ADD(book, SLICES, gk_slice_update, slice, GK_SLICE(book, slice)->slice);
    }
}

/* Adds members to the selection whose spans are the last ones. */
static void extend(gk_book *book, gk_selection *selection, gk_range members) {
    const gk_vector *spans = &book->lists[GK_LIST_SPANS];
    if (selection->rows == 0) selection->spans = (gk_range){spans->count, 0};
    gk_span last = selection->rows ? GK_ITEMS(*spans, gk_span)[spans->count - 1] : (gk_span){0};
    if (selection->rows == 0 || last.first + (selection->rows - last.start) != members.first) {
        if (!ADD(book, SPANS, gk_span, members.first, selection->rows)) return;
        selection->spans.count++;
    }
    selection->rows += members.count;
}

/* Adds to the last part if that is of the same kind, and to new ones for the rest. */
static void plan_items(gk_book *book, gk_range items, gk_part kind) {
    gk_vector *parts = &book->open->parts;
    while (items.count > 0 && !book->is_spent) {
        gk_part *part = GK_ITEMS(*parts, gk_part) + parts->count - 1;
        uint32_t room = book->part_rows - part->selection.rows;
        bool is_alike = part->is_read_out == kind.is_read_out && part->report == kind.report;
        if (room == 0 || part->bar_rows.count > 0 ||
            ((part->selection.rows > 0 || part->appraises) && !is_alike)) {
            gk_book_check(book, GK_PUSH(*parts, gk_part, 0));
            continue;
        }
        gk_range taken = {items.first, items.count < room ? items.count : room};
        kind.selection = part->selection;
        kind.appraises = part->appraises;
        *part = kind;
        extend(book, &part->selection, taken);
        items = (gk_range){taken.first + taken.count, items.count - taken.count};
    }
}

static void plan_rows(gk_book *book, gk_range members, bool is_read_out) {
    plan_items(book, members,
               (gk_part){.is_read_out = is_read_out,
                         .columns = is_read_out ? GK_COLS_ALL : book->columns});
}

static gk_range add_bundles(gk_book *book, gk_range lots) {
    gk_range bundles = {book->lists[GK_LIST_BUNDLES].count, 0};
    for (uint32_t at = 0; at < lots.count; at += GK_BUNDLE_LOTS, bundles.count++)
        ADD(book, BUNDLES, gk_range, lots.first + at,
            lots.count - at < GK_BUNDLE_LOTS ? lots.count - at : GK_BUNDLE_LOTS);
    return bundles;
}

static gk_range items_for(gk_book *book, gk_report report, uint32_t asked) {
    if (report == GK_REPORT_EXPIRY) return (gk_range){asked, 1};
    if (report == GK_REPORT_BAND) return GK_SLICE(book, asked)->slice.members;
    const gk_book_account *account = GK_ACCOUNT(book, asked);
    gk_range lots = {account->segment.first, account->lots.count};
    return report == GK_REPORT_TOTALS ? add_bundles(book, lots) : lots;
}

static void plan_reports(gk_book *book) {
    for (gk_report report = GK_REPORT_TOTALS; report < GK_REPORT_COUNT; report++) {
        const gk_vector *asked =
            &book->reports[report == GK_REPORT_BAND ? GK_REPORT_EXPIRY : report];
        for (uint32_t i = 0; i < asked->count; i++)
            plan_items(book, items_for(book, report, GK_INDICES(*asked)[i]),
                       (gk_part){.report = report});
    }
    for (int report = 0; report < GK_REPORT_COUNT; report++) book->reports[report].count = 0;
}

static bool slice_is_stale(const gk_book *book, uint32_t slice) {
    return GK_ITEMS(book->stale_slices, bool)[slice];
}

static void plan_inversions(gk_book *book, uint32_t underlying) {
    gk_book_underlying *u = GK_UNDERLYING(book, underlying);
    const gk_vector *yield = gk_book_curve_of(book, underlying, GK_CARRY_YIELD);
    gk_selection *reinvert = &book->open->reinvert;
    if (yield->count == 0 || !isnan(GK_ITEMS(*yield, gk_point)->y)) {
        if (u->stale & GK_STALE_IVS && u->live.count) extend(book, reinvert, u->live);
        return;
    }
    if (!(u->stale & (GK_STALE_SOME | STALE_SMILES)) || u->live.count == 0) return;
    gk_range tasks = {book->lists[GK_LIST_PARITIES].count, u->slices.count};
    for (uint32_t i = 0; i < u->slices.count; i++) {
        uint32_t slice = GK_INDICES(u->slices)[i];
        ADD(book, PARITIES, gk_parity_task, slice, tasks,
            u->stale & STALE_SMILES || slice_is_stale(book, slice), (u->stale & GK_STALE_IVS) != 0);
    }
    extend(book, reinvert, u->live);
    u->stale |= GK_STALE_IVS; /* for the stages that follow: one expiry may lend to any other */
}

static void plan_appraisals(gk_book *book, const gk_book_underlying *u) {
    if (u->lots == 0) return;
    if (u->stale != GK_STALE_SOME) extend(book, &book->open->appraise, u->live);
    for (uint32_t i = 0; u->stale == GK_STALE_SOME && i < u->slices.count; i++) {
        uint32_t slice = GK_INDICES(u->slices)[i];
        if (slice_is_stale(book, slice))
            extend(book, &book->open->appraise, GK_SLICE(book, slice)->slice.members);
    }
}

static void plan_underlying(gk_book *book, gk_book_underlying *u) {
    bool is_whole = u->stale != GK_STALE_SOME;
    if (is_whole)
        plan_rows(book,
                  (gk_range){u->live.first - u->removed.count, u->removed.count + u->live.count},
                  false);
    for (uint32_t i = 0; u->stale & (GK_STALE_SOME | STALE_SMILES) && i < u->slices.count; i++) {
        uint32_t slice = GK_INDICES(u->slices)[i];
        bool *is_stale = &GK_ITEMS(book->stale_slices, bool)[slice];
        if (*is_stale || u->stale & STALE_SMILES) ADD(book, SMILES, uint32_t, slice);
        if (*is_stale && !is_whole) plan_rows(book, GK_SLICE(book, slice)->slice.members, false);
        *is_stale = false;
    }
    for (uint32_t i = 0; i < u->removed.count; i++)
        gk_book_check(book, GK_PUSH(book->open->removed, uint32_t, GK_INDICES(u->removed)[i]));
    u->removed.count = 0;
    u->stale = 0;
}

static void plan(gk_book *book) {
    gk_batch *batch = book->open;
    const gk_vector *stale = &book->stale_underlyings;
    batch->reinvert = batch->appraise = (gk_selection){0};
    for (uint32_t i = 0; i < stale->count; i++) plan_inversions(book, GK_INDICES(*stale)[i]);
    for (uint32_t i = 0; book->lots.end && i < stale->count; i++)
        plan_appraisals(book, GK_UNDERLYING(book, GK_INDICES(*stale)[i]));
    batch->parts.count = 0;
    gk_book_check(book, GK_PUSH(batch->parts, gk_part, 0));
    for (uint32_t i = 0; i < stale->count; i++)
        plan_underlying(book, GK_UNDERLYING(book, GK_INDICES(*stale)[i]));
    if (!book->is_spent)
        gk_book_check(book, gk_tape_seal(&book->tape, batch, book->lists, book->part_rows));
    if (batch->appraise.rows && !book->is_spent)
        gk_book_check(
            book, GK_PUSH(batch->parts, gk_part, .report = GK_REPORT_TOTALS, .appraises = true));
    plan_reports(book);
    for (uint32_t i = 0; i < book->read_outs.count; i++)
        plan_rows(book, GK_UNDERLYING(book, GK_INDICES(book->read_outs)[i])->live, true);
    book->stale_underlyings.count = book->read_outs.count = 0;
}

bool gk_book_seal(gk_book *book) {
    if (book->is_spent) return false;
    for (int list = 0; list < GK_LIST_COUNT; list++) book->lists[list].count = 0;
    gk_book_heed_clock(book);
    gk_book_send_accounts(book);
    gk_book_hold_back(book);

    for (int which = 0; which < GK_CARRY_COUNT; which++)
        send_curve(book, &book->curves[which], &book->market.curves[which]);
    send_contracts(book);
    for (uint32_t i = 0; i < book->stale_underlyings.count; i++)
        send_underlying(book, GK_INDICES(book->stale_underlyings)[i]);
    plan(book);
    gk_book_bring_back(book);

    gk_batch *batch = book->open;
    batch->market = book->market;
    uint32_t parities = book->market.has_implied ? book->slices.count : 0;
    batch->sizes = (gk_sizes){book->contracts.count,
                              book->underlyings.count,
                              book->slices.count,
                              book->members.end,
                              book->points.end,
                              parities,
                              parities * GK_PARITY_STRIKES,
                              book->lots.end ? book->contracts.count : 0,
                              book->lots.end};
    return !book->is_spent && gk_book_check(book, gk_batch_pack(batch, book->memory, book->lists));
}
