/* Legs revalued over a grid, and summed, for any backend. */
#ifndef GK_ANALYSIS_SHIFTED_H
#define GK_ANALYSIS_SHIFTED_H

#include "gpu/analysis/work.h"
#include "gpu/math/any.h"

/* Up to GK_LANES legs. */
typedef struct {
    const gk_queued *which;
    int count;
    gk_option option;
    real spot, real_spot; /* before any of the grid's shifts */
    real vol;
} gk_legs;

GK_INLINE gk_legs gk_legs_of(const gk_stress_work *work, const gk_queued *which, int count,
                             double vol_shift) {
    gk_legs legs;
    legs.which = which;
    legs.count = count;
    for (int lane = 0; lane < GK_LANES; lane++) {
        const gk_leg *leg = &work->legs[which[gk_row_of_lane(lane, count)].row];
        gk_option *o = &legs.option;
        GK_LANE(o->sign, lane) = leg->right == GK_PUT ? -1 : 1;
        GK_LANE(o->model, lane) = leg->model;
        GK_LANE(o->style, lane) = leg->style;
        GK_LANE(o->strike, lane) = leg->strike;
        GK_LANE(o->years, lane) = leg->years;
        GK_LANE(o->rate, lane) = leg->rate;
        GK_LANE(o->yield, lane) = leg->yield;
        GK_LANE(o->spot, lane) = GK_LANE(legs.spot, lane) = leg->spot;
        GK_LANE(legs.real_spot, lane) = leg->real_spot > 0 ? leg->real_spot : leg->spot;
        GK_LANE(legs.vol, lane) = fmax(leg->vol + vol_shift, fmin(leg->vol, GK_LEAST_SHIFTED_VOL));
    }
    return legs;
}

GK_INLINE double *gk_prices_of(const gk_stress_work *work, uint32_t leg) {
    return work->prices + (size_t)leg * (work->cell_count + 1);
}

GK_INLINE void gk_put_prices(const gk_stress_work *work, const gk_legs *legs, uint32_t cell,
                             real price) {
    double factor = cell == work->cell_count ? 1 : 1 + work->grid->spots[cell / work->vol_count];
    price = gk_max(gk_floor_under_shift(&legs->option, legs->real_spot * factor), price);
    for (int lane = 0; lane < legs->count; lane++)
        gk_prices_of(work, legs->which[lane].row)[cell] = GK_LANE(price, lane);
}

GK_INLINE void gk_stress_cell(const gk_stress_work *work, const gk_queued *which, int count,
                              uint32_t cell) {
    const gk_shift_grid *grid = work->grid;
    bool is_base = cell == work->cell_count;
    gk_legs legs = gk_legs_of(work, which, count, is_base ? 0 : grid->vols[cell % work->vol_count]);
    gk_schedule schedule;
    for (int lane = 0; lane < GK_LANES; lane++) {
        const gk_leg *leg = &work->legs[which[gk_row_of_lane(lane, count)].row];
        gk_dividend_list list = {work->dividends + leg->dividends.first, leg->dividends.count,
                                 leg->ts};
        schedule.lists[lane] = list;
    }
    if (!is_base) legs.option.spot *= 1 + grid->spots[cell / work->vol_count];
    gk_put_prices(work, &legs, cell,
                  gk_value_any(&legs.option, &schedule, legs.vol, GK_WISH_PRICE).price);
}

/* Every spot at one vol. The price with no shift takes the same path, so that cell gains exactly 0.
 */
GK_INLINE void gk_stress_vol(const gk_stress_work *work, const gk_queued *which, int count,
                             uint32_t line, bool has_boundary) {
    const gk_shift_grid *grid = work->grid;
    bool is_base = line == work->vol_count;
    gk_legs legs = gk_legs_of(work, which, count, is_base ? 0 : grid->vols[line]);
    gk_option *o = &legs.option;
    gk_setup s = gk_setup_of(o);
    gk_frontier frontier;
    if (has_boundary) {
        gk_put put = gk_put_of(o, &s, legs.vol);
        gk_approach_frontier(&frontier, &put);
        gk_finish_frontier(&frontier);
    }
    GK_ROLLED
    for (uint32_t spot = 0; spot < (is_base ? 1 : grid->spot_count); spot++) {
        if (!is_base) o->spot = legs.spot * (1 + grid->spots[spot]);
        s = gk_setup_of(o);
        real price = gk_european_price(o, &s, legs.vol);
        if (has_boundary) {
            mask is_remote = gk_exercise_is_remote(o, &s, legs.vol);
            price =
                gk_pick(is_remote, price, gk_price_beyond(&frontier, o, price, gk_not(is_remote)));
        }
        gk_put_prices(work, &legs, is_base ? work->cell_count : spot * work->vol_count + line,
                      gk_pick(gk_vol_is_valid(&s, legs.vol), price, (double)NAN));
    }
}

/* One line of up to GK_LANES legs, from `first` among those of a way. */
GK_INLINE void gk_stress_line(const gk_stress_work *work, gk_way way, uint32_t first, int count,
                              uint32_t line) {
    const gk_queued *which = work->order + work->ways[way].first + first;
    if (way == GK_WAY_ANY) gk_stress_cell(work, which, count, line);
    else if (way == GK_WAY_BOUNDARY) gk_stress_vol(work, which, count, line, true);
    else gk_stress_vol(work, which, count, line, false);
}

GK_INLINE void gk_stress_sum(const gk_stress_work *work, uint32_t bundle, uint32_t cell) {
    gk_range legs = work->bundles[bundle];
    double sum = 0;
    for (uint32_t leg = legs.first; leg < legs.first + legs.count; leg++) {
        const double *prices = gk_prices_of(work, leg);
        sum += work->legs[leg].weight * (prices[cell] - prices[work->cell_count]);
    }
    work->sums[(size_t)bundle * work->cell_count + cell] = sum;
}

#endif
