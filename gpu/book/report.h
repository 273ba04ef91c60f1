/* The items of gpu/risk.h, for any backend. They follow the batch's marks and appraisals. */
#ifndef GK_BOOK_REPORT_H
#define GK_BOOK_REPORT_H

#include "gpu/book/revalue.h"

GK_INLINE int gk_vega_bucket(double years) {
    int bucket = 0;
#define X(name, days) bucket += years > (days) / 365.0;
    GK_VEGA_BUCKETS(X)
#undef X
    return bucket;
}

GK_INLINE void gk_add_lot(gk_totals *totals, const gk_state *state, gk_lot lot) {
    const gk_row *row = &state->rows[lot.contract];
    const gk_terms *terms = &row->contract.terms;
    gk_worth worth = state->worths[lot.contract];
    bool is_expired = row->mark.status == GK_STATUS_EXPIRED;
    totals->census.ts = gk_later(totals->census.ts, row->mark.ts);
    totals->census.positions++;
    totals->census.expired += is_expired;
    totals->census.unpriced += isnan(worth.price) != 0;
    if (isnan(worth.price)) return;

    double *sums = totals->sums;
    double weight = lot.quantity * terms->multiplier;
    double spot = row->mark.spot.price;
    sums[GK_SUM_VALUE] += weight * worth.price;
    if (is_expired) return;
    sums[GK_SUM_DELTA] += weight * worth.delta;
    sums[GK_SUM_CASH_DELTA] += weight * worth.delta * spot;
    sums[GK_SUM_GAMMA] += weight * worth.gamma;
    sums[GK_SUM_CASH_GAMMA] += weight * worth.gamma * spot * spot / 100;
    sums[GK_SUM_VEGA] += weight * worth.vega;
    sums[GK_SUM_THETA] += weight * worth.theta;
    sums[GK_SUM_DECAY] += weight * worth.decay;
    sums[GK_SUM_RHO] += weight * worth.rho;
    sums[GK_SUM_ADJUSTED_DELTA] +=
        weight * (terms->premium_in_underlying ? worth.delta - worth.price / spot : worth.delta);
    sums[GK_SUM_VEGA_1w + gk_vega_bucket(gk_years_to(terms->expiry, row->mark.ts))] +=
        weight * worth.vega;
}

GK_INLINE gk_totals gk_totals_at(const gk_state *state, gk_range lots) {
    gk_totals totals = {{0, 0, 0, 0}, {0}};
    for (uint32_t i = 0; i < lots.count; i++)
        gk_add_lot(&totals, state, state->lots[lots.first + i]);
    return totals;
}

GK_INLINE gk_standing gk_standing_at(const gk_state *state, gk_lot lot) {
    gk_standing standing = {lot.quantity, state->worths[lot.contract].price, lot.contract,
                            state->rows[lot.contract].mark.status == GK_STATUS_EXPIRED};
    return standing;
}

GK_INLINE gk_leg gk_leg_at(const gk_state *state, gk_lot lot) {
    const gk_row *row = &state->rows[lot.contract];
    const gk_terms *terms = &row->contract.terms;
    const gk_mark *mark = &row->mark;
    gk_carried carried = {mark->rate, mark->yield, mark->shifts};
    double years = gk_years_to(terms->expiry, mark->ts);
    gk_dividend_list list = gk_dividends_at(state, terms, mark->ts);
    gk_range dividends = {0, list.count};
    if (list.count > 0)
        dividends.first = (uint32_t)(list.points - state->points) -
                          gk_curve_of(state, terms, GK_CARRY_DIVIDENDS).first;
    gk_leg leg = {mark->spot.price * gk_shift_of(carried, years),
                  terms->strike,
                  years,
                  carried.rate,
                  gk_yield_in_use(carried),
                  mark->vol,
                  lot.quantity * terms->multiplier,
                  mark->ts,
                  dividends,
                  terms->right,
                  terms->style,
                  terms->model,
                  !isnan(state->worths[lot.contract].price),
                  mark->status == GK_STATUS_EXPIRED,
                  {0},
                  carried.shifts ? mark->spot.price : 0};
    return leg;
}

GK_INLINE double gk_forward_at(const gk_state *state, const gk_row *row) {
    gk_marked m;
    gk_schedule schedule;
    for (int lane = 0; lane < GK_LANES; lane++) {
        gk_set_marked(&m, lane, row);
        schedule.lists[lane] = gk_dividends_at(state, &row->contract.terms, row->mark.ts);
    }
    gk_setup s = gk_setup_of(&m.option);
    return GK_LANE(gk_forward_of(&m.option, &s, &schedule), 0);
}

/* As the slice's latest row has it. */
GK_INLINE gk_expiry gk_expiry_at(const gk_state *state, uint32_t slice) {
    gk_range members = state->slices[slice].members;
    const gk_row *row = &state->rows[state->members[members.first]];
    for (uint32_t at = 1; at < members.count; at++) {
        const gk_row *other = &state->rows[state->members[members.first + at]];
        if (other->mark.ts > row->mark.ts) row = other;
    }
    const gk_terms *terms = &row->contract.terms;
    const gk_mark *mark = &row->mark;
    gk_expiry expiry = {terms->expiry, mark->ts, NAN, mark->spot.price, NAN, members.count, 0,
                        mark->status,  0,        NAN};
    if (mark->ts) expiry.years = gk_years_to(terms->expiry, mark->ts);
    if (mark->status == GK_STATUS_EXPIRED || mark->status == GK_STATUS_NO_UNDERLYING) return expiry;
    expiry.forward = gk_forward_at(state, row);
    expiry.status = expiry.forward > 0 ? GK_STATUS_OK : GK_STATUS_INVALID;
    if (!gk_is_implied(state, terms)) return expiry;
    expiry.parity_strikes = state->parities[slice].strikes;
    expiry.forward_error = state->parities[slice].error * mark->spot.price;
    return expiry;
}

GK_INLINE gk_band gk_band_at(const gk_row *row) {
    bool is_sound = gk_is_sound(&row->ivs);
    gk_band band = {row->contract.terms.strike, is_sound ? row->ivs.bid : NAN,
                    is_sound ? row->ivs.ask : NAN, row->contract.terms.right,
                    row->ivs.status != GK_STATUS_NO_QUOTE};
    return band;
}

/* Writes item `at` of a report, for the thing at `index` that its selection has there. */
GK_INLINE void gk_report_item(const gk_state *state, const gk_range *bundles, gk_report report,
                              uint32_t index, void *items, uint32_t at) {
    switch (report) {
    case GK_REPORT_TOTALS: ((gk_totals *)items)[at] = gk_totals_at(state, bundles[index]); break;
    case GK_REPORT_STANDING:
        ((gk_standing *)items)[at] = gk_standing_at(state, state->lots[index]);
        break;
    case GK_REPORT_LEG: ((gk_leg *)items)[at] = gk_leg_at(state, state->lots[index]); break;
    case GK_REPORT_EXPIRY: ((gk_expiry *)items)[at] = gk_expiry_at(state, index); break;
    default: ((gk_band *)items)[at] = gk_band_at(&state->rows[state->members[index]]);
    }
}

#endif
