/* The first stages of a batch, for any backend: store its updates, and invert quotes. */
#ifndef GK_BOOK_UPDATE_H
#define GK_BOOK_UPDATE_H

#include "gpu/book/lookup.h"
#include "gpu/math/effort.h"
#include "gpu/math/method.h"

GK_INLINE void gk_store_contract(const gk_state *state, const gk_contract_update *update) {
    gk_row *row = &state->rows[update->at];
    if (update->is_new) {
        gk_quote no_quote = {NAN, NAN, 0, NAN};
        gk_ivs no_ivs = {NAN, NAN, NAN, GK_STATUS_NO_QUOTE};
        gk_mark no_mark = {0};
        row->quote = no_quote;
        row->ivs = no_ivs;
        row->mark = no_mark;
    }
    row->contract = update->contract;
    row->touched = update->is_changed || row->touched;
    row->is_held = update->is_held;
    row->is_appraised = row->has_greeks = false;
}

/* Stores item `i` of each list that has one, but for quotes. */
GK_INLINE void gk_store_updates(const gk_state *state, const gk_updates *u, uint32_t i) {
    if (i < u->counts[GK_LIST_CONTRACTS]) gk_store_contract(state, &u->contracts[i]);
    if (i < u->counts[GK_LIST_UNDERLYINGS])
        state->underlyings[u->underlyings[i].at] = u->underlyings[i].underlying;
    if (i < u->counts[GK_LIST_SLICES]) state->slices[u->slices[i].at] = u->slices[i].slice;
    if (i < u->counts[GK_LIST_MEMBERS]) state->members[u->members[i].at] = u->members[i].contract;
    if (i < u->counts[GK_LIST_LOTS]) state->lots[u->lots[i].at] = u->lots[i].lot;
    if (i < u->counts[GK_LIST_POINTS]) state->points[u->points[i].at] = u->points[i].point;
}

GK_INLINE uint32_t gk_store_quote(const gk_state *state, const gk_quote_update *update) {
    gk_row *row = &state->rows[update->at];
    row->quote = update->quote;
    row->touched = true;
    return update->at;
}

/* Whether a quote is inverted as it is stored. One whose forward is implied waits for that. */
GK_INLINE bool gk_inverts_at_once(const gk_state *state, uint32_t contract) {
    const gk_contract *c = &state->rows[contract].contract;
    return !gk_is_implied(state, &c->terms) || c->slice == GK_NONE;
}

/* Whether a row that the batch selects to be inverted again has need of it. */
GK_INLINE bool gk_inverts_later(const gk_state *state, uint32_t contract) {
    const gk_row *row = &state->rows[contract];
    return gk_inverts_at_once(state, contract) || row->touched ||
           state->parities[row->contract.slice].has_moved;
}

/* Returns what it has multiplied spot by. */
GK_INLINE double gk_set_market(gk_option *o, int lane, double spot, double years,
                               gk_carried carried) {
    double shift = gk_shift_of(carried, years);
    GK_LANE(o->spot, lane) = spot * shift;
    GK_LANE(o->years, lane) = years;
    GK_LANE(o->rate, lane) = carried.rate;
    GK_LANE(o->yield, lane) = gk_yield_in_use(carried);
    (void)lane;
    return shift;
}

GK_INLINE void gk_set_terms(gk_option *o, int lane, const gk_terms *terms) {
    GK_LANE(o->sign, lane) = terms->right == GK_PUT ? -1 : 1;
    GK_LANE(o->model, lane) = terms->model;
    GK_LANE(o->style, lane) = terms->style;
    GK_LANE(o->strike, lane) = terms->strike;
    (void)lane;
}

/* The method that values a contract at the time `ts`. */
GK_INLINE gk_method gk_method_at(const gk_state *state, const gk_contract *contract, int64_t ts) {
    const gk_terms *terms = &contract->terms;
    bool has_dividends = gk_dividends_at(state, terms, ts).count > 0;
    if (terms->style != GK_AMERICAN && !has_dividends) return GK_METHOD_CLOSED;
    double years = gk_years_to(terms->expiry, ts);
    gk_carried carried = gk_carried_at(state, contract, years);
    return gk_method_of(terms->style == GK_AMERICAN, terms->right == GK_PUT, terms->model,
                        carried.rate, gk_yield_in_use(carried), years, has_dividends);
}

GK_INLINE gk_method gk_quote_method(const gk_state *state, uint32_t contract) {
    const gk_row *row = &state->rows[contract];
    if (!state->market.has_queues || row->quote.ts == 0) return GK_METHOD_CLOSED;
    return gk_method_at(state, &row->contract, row->quote.ts);
}

/* Quotes as they stood when they arrived. */
typedef struct {
    gk_option option;
    real bid, ask;
    real spot;          /* before any shift */
    real in_underlying; /* 1 or 0 */
} gk_quoted;

GK_INLINE double gk_quoted_spot(const gk_state *state, const gk_row *row) {
    return isnan(row->quote.spot) ? state->underlyings[row->contract.terms.underlying].first_price
                                  : row->quote.spot;
}

GK_INLINE gk_sketch gk_sketch_at(const gk_state *state, const gk_terms *terms, double spot,
                                 int64_t ts) {
    gk_sketch sketch = {terms->right == GK_PUT, spot, terms->strike, gk_years_to(terms->expiry, ts),
                        gk_dividends_at(state, terms, ts)};
    if (sketch.dividends.count)
        sketch.rate = gk_carry_at(state, terms, GK_CARRY_RATE, sketch.years);
    return sketch;
}

GK_INLINE gk_queued gk_queued_quote(const gk_state *state, uint32_t contract) {
    const gk_row *row = &state->rows[contract];
    gk_sketch sketch =
        gk_sketch_at(state, &row->contract.terms, gk_quoted_spot(state, row), row->quote.ts);
    gk_queued item = {contract, 0, gk_effort_at_quote(&sketch, row->quote.bid, row->quote.ask)};
    return item;
}

GK_INLINE void gk_set_quoted(gk_quoted *quoted, int lane, const gk_state *state,
                             const gk_row *row) {
    const gk_terms *terms = &row->contract.terms;
    const gk_quote *quote = &row->quote;
    double years = gk_years_to(terms->expiry, quote->ts);
    bool is_crossed = quote->bid > quote->ask;
    gk_option *o = &quoted->option;
    gk_set_terms(o, lane, terms);
    GK_LANE(quoted->spot, lane) = gk_quoted_spot(state, row);
    gk_set_market(o, lane, GK_LANE(quoted->spot, lane), years,
                  gk_carried_at(state, &row->contract, years));
    GK_LANE(quoted->bid, lane) = is_crossed ? NAN : quote->bid;
    GK_LANE(quoted->ask, lane) = is_crossed ? NAN : quote->ask;
    GK_LANE(quoted->in_underlying, lane) = terms->premium_in_underlying;
}

GK_INLINE void gk_store_ivs(gk_row *row, gk_ivs ivs) {
    int sides = !isnan(row->quote.bid) + !isnan(row->quote.ask);
    if (sides == 0) ivs.status = GK_STATUS_NO_QUOTE;
    else if (ivs.status == GK_STATUS_NO_QUOTE)
        ivs.status = sides == 1 ? GK_STATUS_ONE_SIDED : GK_STATUS_CROSSED;
    /* An expired row shows no IVs. */
    if (row->mark.status != GK_STATUS_EXPIRED &&
        !(gk_same(ivs.bid, row->ivs.bid) && gk_same(ivs.ask, row->ivs.ask) &&
          gk_same(ivs.mid, row->ivs.mid)))
        row->touched = true;
    row->ivs = ivs;
}

GK_INLINE void gk_refuse_under_floor(const gk_quoted *quoted, const real *premiums,
                                     gk_implied *found) {
    real floor = gk_floor_under_shift(&quoted->option, quoted->spot);
    for (int i = 0; i < 3; i++) {
        mask is_under = (floor > 0.0) & (premiums[i] - floor <= 4 * DBL_EPSILON * quoted->spot);
        found[i].vol = gk_pick(is_under, (double)NAN, found[i].vol);
        found[i].status = gk_pick(is_under, (double)GK_STATUS_BELOW_INTRINSIC, found[i].status);
    }
}

/* Finds the three IVs of the stored quotes of up to GK_LANES contracts. Under GK_METHOD_CLOSED,
 * `methods` holds each one's own method, and gets the one that is left to do it. */
GK_INLINE void gk_invert_rows(const gk_state *state, gk_method method, const gk_queued *rows,
                              int count, gk_method *methods) {
    gk_quoted quoted;
    gk_schedule schedule;
    for (int lane = 0; lane < GK_LANES; lane++) {
        const gk_row *row = &state->rows[rows[gk_row_of_lane(lane, count)].row];
        gk_set_quoted(&quoted, lane, state, row);
        if (method != GK_METHOD_CLOSED)
            schedule.lists[lane] = gk_dividends_at(state, &row->contract.terms, row->quote.ts);
    }
    const gk_option *o = &quoted.option;
    gk_setup s = gk_setup_of(o);
    real unit = gk_pick(o->model == (double)GK_BLACK76, quoted.spot * s.discount, quoted.spot);
    unit = gk_pick(quoted.in_underlying > 0.0, unit, 1.0);

    real premiums[3] = {unit * (0.5 * (quoted.bid + quoted.ask)), unit * quoted.ask,
                        unit * quoted.bid};
    gk_implied found[3];
    gk_imply_by(method, o, &s, &schedule, premiums, 3, found);
    real verdict = gk_splat((double)GK_VERDICT_STANDS);
    for (int i = 0; method == GK_METHOD_CLOSED && state->market.has_queues && i < 3; i++)
        verdict = gk_min(gk_verdict_on_implied(o, &s, found[i]), verdict);
    if (state->market.has_implied) gk_refuse_under_floor(&quoted, premiums, found);
    for (int lane = 0; lane < count; lane++) {
        if (method == GK_METHOD_CLOSED) {
            methods[lane] = gk_method_left(methods[lane], GK_LANE(verdict, lane));
            if (methods[lane] != GK_METHOD_CLOSED) continue;
        }
        gk_ivs ivs = {GK_LANE(found[2].vol, lane), GK_LANE(found[1].vol, lane),
                      GK_LANE(found[0].vol, lane), (gk_status)(int)GK_LANE(found[0].status, lane)};
        gk_store_ivs(&state->rows[rows[lane].row], ivs);
    }
}

#endif
