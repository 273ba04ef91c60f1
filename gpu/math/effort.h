/* Classes of rows that take like paths through a method. A vector or a warp takes as long as its
 * slowest lane at every turn, so queues are sorted by class. Higher ones tend to cost more, and go
 * first. No result depends on a class, and any input has one. */
#ifndef GK_MATH_EFFORT_H
#define GK_MATH_EFFORT_H

#include "gpu/math/queue.h"
#include "gpu/math/schedule.h"

typedef struct {
    bool is_put;
    double spot, strike, years;
    gk_dividend_list dividends;
    double rate; /* needed only with those */
} gk_sketch;

/* Which of `count` equal steps from `low` to `high` holds x, or is nearest. */
GK_INLINE uint32_t gk_step_holding(double x, double low, double high, uint32_t count) {
    double step = (x - low) * (count / (high - low));
    return step >= 1 ? (uint32_t)(step < count ? step : count - 1) : 0;
}

/* Within 0.09, for a positive x. */
GK_INLINE double gk_rough_log2(double x) {
    int64_t word;
    memcpy(&word, &x, sizeof word);
    return (double)word * 0x1p-52 - 1023;
}

/* A lattice has a stretch for each dividend. These make 8 classes. */
GK_INLINE uint32_t gk_effort_of_count(const gk_sketch *s) {
    return s->dividends.count < 8 ? s->dividends.count - 1 : 7;
}

/* The earlier the first dividend, the more steps lead back to it. */
GK_INLINE uint32_t gk_effort_of_first(const gk_sketch *s, uint32_t classes) {
    const gk_dividend_list *list = &s->dividends;
    double second = list->count > 1 ? gk_dividend_years(list, 1) : s->years;
    return gk_step_holding(1 - gk_dividend_years(list, 0) / second, 0, 1, classes);
}

/* Whether exercise may come before the first dividend, so that the last stretch takes steps too. */
GK_INLINE bool gk_steps_to_today(const gk_sketch *s) {
    double interest = s->strike * s->rate * gk_dividend_years(&s->dividends, 0);
    return s->is_put && s->dividends.points[0].y < 1.03 * interest;
}

GK_INLINE double gk_gain_of(const gk_sketch *s) {
    return s->is_put ? s->strike - s->spot : s->spot - s->strike;
}

/* For valuing at a vol: by its dividends, and by how many deviations it is in the money. */
GK_INLINE uint32_t gk_effort_at_vol(const gk_sketch *s, double vol) {
    double deviation = vol * sqrt(s->years);
    double depth = 2 * gk_gain_of(s) / ((s->spot + s->strike) * deviation);
    if (s->dividends.count) {
        uint32_t exposure = gk_steps_to_today(s) ? 1 + gk_step_holding(depth, -2.5, 2, 7) : 0;
        return 32 * (8 * gk_effort_of_count(s) + exposure) + gk_effort_of_first(s, 32);
    }
    uint32_t width = gk_step_holding(gk_rough_log2(deviation), -7, 1, 16);
    return 64 * (16 * s->is_put + width) + gk_step_holding(depth, -8, 8, 64);
}

/* For inverting a quote: by how many of its premiums are over the exercise value, and by how much
 * early exercise weighs against the least of those. An absent side is NaN. */
GK_INLINE uint32_t gk_effort_at_quote(const gk_sketch *s, double bid, double ask) {
    double gain = gk_gain_of(s);
    double least = fmax(gain, 0.0) + 1e-9 * s->strike;
    double mid = 0.5 * (bid + ask);
    uint32_t premiums = (bid > least) + (mid > least) + (ask > least);
    double time_value = (bid > least ? bid : mid > least ? mid : ask) - fmax(gain, 0.0);
    if (s->dividends.count) {
        uint32_t kind = 4 * (2 * gk_effort_of_count(s) + gk_steps_to_today(s)) + premiums;
        uint32_t depth =
            gain > 0 ? 1 + gk_step_holding(gk_rough_log2(gain / time_value), -1, 8, 3) : 0;
        return 8 * (4 * kind + depth) + gk_effort_of_first(s, 8);
    }
    double stake = s->strike * s->years / (gain > 0 ? time_value : 3 * time_value - gain);
    uint32_t weight = gk_step_holding(gk_rough_log2(stake), -5, 11, 32);
    uint32_t spread = gk_step_holding(gk_rough_log2((ask - bid) / time_value), -7, 1, 8);
    return 8 * (32 * (2 * premiums + s->is_put) + weight) + spread;
}

#endif
