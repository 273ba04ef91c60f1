/* The last stages of a batch, for any backend: find the rows that changed, and value them. */
#ifndef GK_BOOK_REVALUE_H
#define GK_BOOK_REVALUE_H

#include "gpu/book/smile.h"
#include "gpu/book/update.h"

GK_INLINE int64_t gk_later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

GK_INLINE uint64_t gk_hash_of(gk_dividend_list list) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        uint64_t words[2];
        memcpy(words, &list.points[i], sizeof words);
        for (int word = 0; word < 2; word++) {
            hash = (hash ^ words[word]) * 0x9e3779b97f4a7c15U;
            hash ^= hash >> 29;
        }
    }
    return hash;
}

GK_INLINE gk_mark gk_mark_of(const gk_state *state, const gk_row *row) {
    const gk_contract *contract = &row->contract;
    gk_mark mark = {gk_later(row->quote.ts, contract->given_ts),
                    {NAN, 0},
                    NAN,
                    NAN,
                    NAN,
                    0,
                    GK_STATUS_REMOVED,
                    GK_VOL_NONE,
                    false};
    if (contract->slice == GK_NONE) return mark;

    const gk_underlying *underlying = &state->underlyings[contract->terms.underlying];
    const gk_slice *slice = &state->slices[contract->slice];
    mark.spot = slice->is_settled ? slice->settlement : underlying->spot;
    mark.ts = gk_later(mark.ts, gk_later(mark.spot.ts, state->market.clock));
    if (slice->is_settled || mark.ts >= contract->terms.expiry) {
        mark.ts = contract->terms.expiry;
        mark.status = GK_STATUS_EXPIRED;
        return mark;
    }

    double years = gk_years_to(contract->terms.expiry, mark.ts);
    gk_carried carried = gk_carried_at(state, contract, years);
    mark.rate = carried.rate;
    mark.yield = carried.yield;
    mark.shifts = carried.shifts;
    mark.dividends = gk_hash_of(gk_dividends_at(state, &contract->terms, mark.ts));
    mark.vol_source = (uint8_t)gk_choose_vol(state, row, &mark.vol);
    mark.status = isnan(mark.spot.price) ? GK_STATUS_NO_UNDERLYING : row->ivs.status;
    return mark;
}

/* Brings a row's mark up to date, and tells whether the row is to be published. */
GK_INLINE bool gk_mark_row(const gk_state *state, uint32_t contract) {
    gk_row *row = &state->rows[contract];
    gk_mark mark = gk_mark_of(state, row);
    const gk_mark *old = &row->mark;
    if (!row->touched && mark.ts == old->ts && mark.spot.ts == old->spot.ts &&
        mark.dividends == old->dividends && mark.status == old->status &&
        mark.vol_source == old->vol_source && gk_same(mark.spot.price, old->spot.price) &&
        gk_same(mark.vol, old->vol) && gk_same(mark.rate, old->rate) &&
        gk_same(mark.yield, old->yield) && mark.shifts == old->shifts)
        return false;
    row->mark = mark;
    row->touched = row->is_appraised = row->has_greeks = false;
    return true;
}

GK_INLINE gk_cell *gk_output_cell(const gk_output *out, gk_col column, uint32_t at) {
    return out->cells + out->places[column] * out->pitch + at;
}

GK_INLINE void gk_put_reals(const gk_output *out, gk_col column, uint32_t at, real value,
                            int count) {
    if (out->places[column]) gk_store(&gk_output_cell(out, column, at)->real, value, count);
}

GK_INLINE void gk_put_real(const gk_output *out, gk_col column, uint32_t at, double value) {
    if (out->places[column]) gk_output_cell(out, column, at)->real = value;
}

GK_INLINE void gk_put_time(const gk_output *out, gk_col column, uint32_t at, int64_t value) {
    if (out->places[column]) gk_output_cell(out, column, at)->time = value;
}

/* The columns that are stored rather than computed. */
GK_INLINE void gk_put_stored(const gk_output *out, uint32_t at, uint32_t contract,
                             const gk_row *row, bool in_domain) {
    const gk_terms *terms = &row->contract.terms;
    gk_status status = row->mark.status;
    bool is_live = status != GK_STATUS_EXPIRED && status != GK_STATUS_REMOVED;
    if (is_live && status != GK_STATUS_NO_UNDERLYING && !in_domain) status = GK_STATUS_INVALID;
    gk_row_key key = {contract, (uint8_t)status, row->mark.vol_source, terms->right, 0};
    ((gk_row_key *)out->cells)[at] = key;

    gk_put_time(out, GK_COL_TS, at, row->mark.ts);
    gk_put_real(out, GK_COL_SPOT, at, row->mark.spot.price);
    gk_put_real(out, GK_COL_IV, at, status == GK_STATUS_OK ? row->ivs.mid : NAN);
    gk_put_real(out, GK_COL_IV_BID, at, is_live ? row->ivs.bid : NAN);
    gk_put_real(out, GK_COL_IV_ASK, at, is_live ? row->ivs.ask : NAN);
    gk_put_time(out, GK_COL_EXPIRY, at, terms->expiry);
    gk_put_real(out, GK_COL_MULTIPLIER, at, terms->multiplier);
    gk_put_real(out, GK_COL_BID, at, row->quote.bid);
    gk_put_real(out, GK_COL_ASK, at, row->quote.ask);
    gk_put_time(out, GK_COL_QUOTE_TS, at, row->quote.ts);
    gk_put_time(out, GK_COL_SPOT_TS, at, row->mark.spot.ts);
}

/* Rows as their marks have them. */
typedef struct {
    gk_option option;
    real vol, shift;
    real spot; /* before the shift */
} gk_marked;

GK_INLINE void gk_set_marked(gk_marked *marked, int lane, const gk_row *row) {
    const gk_mark *mark = &row->mark;
    gk_carried carried = {mark->rate, mark->yield, mark->shifts};
    double years =
        mark->status == GK_STATUS_REMOVED ? NAN : gk_years_to(row->contract.terms.expiry, mark->ts);
    gk_set_terms(&marked->option, lane, &row->contract.terms);
    GK_LANE(marked->shift, lane) =
        gk_set_market(&marked->option, lane, mark->spot.price, years, carried);
    GK_LANE(marked->vol, lane) = mark->vol;
    GK_LANE(marked->spot, lane) = mark->spot.price;
}

/* Takes Greeks by a shifted spot to those by the real one. */
GK_INLINE gk_greeks gk_unshifted(gk_greeks g, const gk_marked *m) {
    if (!gk_any(m->shift != 1.0)) return g;
    gk_option unshifted = m->option;
    unshifted.spot = m->spot;
    g.delta *= m->shift;
    g.gamma *= m->shift * m->shift;
    g.vanna *= m->shift;
    g.charm *= m->shift;
    gk_exercise(&g, &unshifted, g.price < gk_floor_under_shift(&m->option, m->spot));
    return g;
}

GK_INLINE gk_method gk_mark_method(const gk_state *state, uint32_t contract) {
    const gk_row *row = &state->rows[contract];
    if (!state->market.has_queues || isnan(row->mark.vol) || isnan(row->mark.spot.price))
        return GK_METHOD_CLOSED;
    return gk_method_at(state, &row->contract, row->mark.ts);
}

GK_INLINE gk_queued gk_queued_mark(const gk_state *state, uint32_t contract, uint32_t at) {
    const gk_row *row = &state->rows[contract];
    gk_sketch sketch =
        gk_sketch_at(state, &row->contract.terms, row->mark.spot.price, row->mark.ts);
    gk_queued item = {contract, at, gk_effort_at_vol(&sketch, row->mark.vol)};
    return item;
}

GK_INLINE gk_worth gk_worth_of(const gk_greeks *g, int lane) {
    gk_worth worth = {GK_LANE(g->price, lane),
                      GK_LANE(g->delta, lane),
                      GK_LANE(g->gamma, lane),
                      GK_LANE(g->vega, lane),
                      GK_LANE(g->theta, lane),
                      GK_LANE(g->rho, lane),
                      NAN};
    (void)lane;
    return worth;
}

GK_INLINE bool gk_needs_appraisal(const gk_state *state, uint32_t contract) {
    return state->rows[contract].is_held && !state->rows[contract].is_appraised;
}

/* Replaces the price and Greeks that gk_value_rows gave, for up to GK_LANES contracts whose method
 * is not the closed form. They are dear, so those of a held contract are kept for its appraisal. */
GK_INLINE void gk_value_queued(const gk_state *state, gk_method method, const gk_queued *rows,
                               int count, const gk_output *out) {
    gk_marked m;
    gk_schedule schedule;
    gk_needs needs = {out->places[GK_COL_VEGA] || out->places[GK_COL_VANNA],
                      out->places[GK_COL_VOLGA] != 0, out->places[GK_COL_RHO] != 0, false};
    for (int lane = 0; lane < GK_LANES; lane++) {
        const gk_row *row = &state->rows[rows[gk_row_of_lane(lane, count)].row];
        needs.vega |= row->is_held;
        needs.rho |= row->is_held;
        gk_set_marked(&m, lane, row);
        schedule.lists[lane] = gk_dividends_at(state, &row->contract.terms, row->mark.ts);
    }
    gk_setup s = gk_setup_of(&m.option);
    gk_greeks g = gk_unshifted(gk_value_by(method, &m.option, &s, &schedule, m.vol, needs), &m);
    for (int lane = 0; lane < count; lane++) {
#define X(NAME, name) gk_put_real(out, GK_COL_##NAME, rows[lane].at, GK_LANE(g.name, lane));
        GK_GREEKS(X)
#undef X
        if (!gk_needs_appraisal(state, rows[lane].row)) continue;
        state->worths[rows[lane].row] = gk_worth_of(&g, lane);
        state->rows[rows[lane].row].has_greeks = true;
    }
}

/* The forward is lower by each dividend, grown to expiry. */
GK_INLINE real gk_forward_of(const gk_option *o, const gk_setup *s, const gk_schedule *schedule) {
    gk_owed owed = gk_owed_of(o, schedule);
    real kept = gk_pick(owed.index >= 0.0, gk_max(1.0 - owed.sum, 0.0), 1.0);
    return gk_pick(s->valid, o->spot * (s->carry / s->discount) * kept, (double)NAN);
}

GK_INLINE void gk_put_forwards(const gk_output *out, const gk_state *state,
                               const uint32_t *contracts, int count, const gk_option *o,
                               const gk_setup *s, uint32_t at) {
    gk_schedule schedule;
    for (int lane = 0; lane < GK_LANES; lane++) {
        const gk_row *row = &state->rows[contracts[gk_row_of_lane(lane, count)]];
        schedule.lists[lane] = gk_dividends_at(state, &row->contract.terms, row->mark.ts);
    }
    gk_put_reals(out, GK_COL_FORWARD, at, gk_forward_of(o, s, &schedule), count);
}

/* Values up to GK_LANES contracts at their marks in closed form, as the output's rows from `at` on.
 * The result is for gk_method_left. */
GK_INLINE real gk_value_rows(const gk_state *state, const uint32_t *contracts, int count,
                             const gk_output *out, uint32_t at) {
    gk_marked m;
    for (int lane = 0; lane < GK_LANES; lane++)
        gk_set_marked(&m, lane, &state->rows[contracts[gk_row_of_lane(lane, count)]]);
    gk_option o = m.option;
    real vol = m.vol;
    gk_setup s = gk_setup_of(&o);
    gk_greeks g = gk_unshifted(gk_value(&o, &s, vol), &m);

#define X(NAME, name) gk_put_reals(out, GK_COL_##NAME, at, g.name, count);
    GK_GREEKS(X)
#undef X
    gk_put_reals(out, GK_COL_VOL, at, vol, count);
    gk_put_reals(out, GK_COL_STRIKE, at, o.strike, count);
    gk_put_reals(out, GK_COL_RATE, at, o.rate, count);
    if (out->places[GK_COL_FORWARD]) gk_put_forwards(out, state, contracts, count, &o, &s, at);
    real in_domain = gk_pick(gk_vol_is_valid(&s, gk_pick(gk_is_number(vol), vol, 1.0)), 1.0, 0.0);
    for (int lane = 0; lane < count; lane++)
        gk_put_stored(out, at + lane, contracts[lane], &state->rows[contracts[lane]],
                      GK_LANE(in_domain, lane) > 0);
    if (!state->market.has_queues) return gk_splat(0.0);
    return gk_verdict_on_vol(&o, &s, vol);
}

#endif
