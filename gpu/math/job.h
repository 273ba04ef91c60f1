/* The pricer's work for up to GK_LANES rows of a job. */
#ifndef GK_MATH_JOB_H
#define GK_MATH_JOB_H

#include "gpu/math/effort.h"
#include "gpu/math/method.h"

/* `count` rows: those that `queued` names, or if that is NULL, the ones from `first` on. */
typedef struct {
    const gk_queued *queued;
    size_t first;
    int count;
} gk_job_lanes;

GK_INLINE size_t gk_job_row(gk_job_lanes lanes, int lane) {
    int which = gk_row_of_lane(lane, lanes.count);
    return lanes.queued ? lanes.queued[which].row : lanes.first + which;
}

GK_INLINE real gk_job_input(const gk_price_job *job, gk_price_input input, gk_job_lanes lanes) {
    real value = gk_splat(job->constants[input]);
    if (!job->inputs[input]) return value;
    if (!lanes.queued) return gk_load(job->inputs[input] + lanes.first, lanes.count);
    for (int lane = 0; lane < GK_LANES; lane++)
        GK_LANE(value, lane) = job->inputs[input][gk_job_row(lanes, lane)];
    return value;
}

GK_INLINE void gk_job_output(double *to, real value, gk_job_lanes lanes) {
    if (to && !lanes.queued) gk_store(to + lanes.first, value, lanes.count);
    for (int lane = 0; to && lanes.queued && lane < lanes.count; lane++)
        to[gk_job_row(lanes, lane)] = GK_LANE(value, lane);
}

GK_INLINE real gk_job_codes(const uint8_t *codes, gk_job_lanes lanes) {
    real value = gk_splat(0.0);
    if (!codes) return value;
    GK_UNROLL
    for (int lane = 0; lane < GK_LANES; lane++)
        GK_LANE(value, lane) = codes[gk_job_row(lanes, lane)];
    return value;
}

/* A row that is not understood gets NaN years, so that it is invalid even past its expiry. */
GK_INLINE gk_option gk_job_option(const gk_price_job *job, gk_job_lanes lanes) {
    gk_option o;
    o.sign = gk_fma(-2.0, gk_job_codes(job->right, lanes), 1.0);
    o.model = gk_job_codes(job->model, lanes);
    o.style = gk_job_codes(job->style, lanes);
    o.spot = gk_job_input(job, GK_IN_SPOT, lanes);
    o.strike = gk_job_input(job, GK_IN_STRIKE, lanes);
    o.years = gk_job_input(job, GK_IN_YEARS, lanes);
    o.rate = gk_job_input(job, GK_IN_RATE, lanes);
    o.yield = gk_job_input(job, GK_IN_YIELD, lanes);
    mask lognormal = o.model != (double)GK_BACHELIER;
    mask understood = (o.sign >= -1.0) & (o.model <= (double)GK_BACHELIER) &
                      (o.style <= gk_pick(lognormal, (double)GK_AMERICAN, (double)GK_EUROPEAN)) &
                      gk_level_is_valid(o.spot, lognormal) &
                      gk_level_is_valid(o.strike, lognormal) & (o.years >= -DBL_MAX);
    o.years = gk_pick(understood, o.years, (double)NAN);
    return o;
}

GK_INLINE double gk_job_number(const gk_price_job *job, gk_price_input input, size_t row) {
    return job->inputs[input] ? job->inputs[input][row] : job->constants[input];
}

GK_INLINE gk_dividend_list gk_job_dividends(const gk_price_job *job, size_t row) {
    gk_dividend_list list = {NULL, 0, 0};
    if (!job->dividend_starts || (job->model && job->model[row] != GK_BSM)) return list;
    list.points = job->dividends + job->dividend_starts[row];
    list.count = job->dividend_starts[row + 1] - job->dividend_starts[row];
    return gk_dividends_within(list, gk_job_number(job, GK_IN_YEARS, row));
}

GK_INLINE gk_method gk_job_method(const gk_price_job *job, size_t row) {
    return gk_method_of(job->style && job->style[row] == GK_AMERICAN,
                        job->right && job->right[row] == GK_PUT,
                        job->model ? job->model[row] : (int)GK_BSM,
                        gk_job_number(job, GK_IN_RATE, row), gk_job_number(job, GK_IN_YIELD, row),
                        gk_job_number(job, GK_IN_YEARS, row), gk_job_dividends(job, row).count > 0);
}

GK_INLINE gk_queued gk_job_queued(const gk_price_job *job, uint32_t row) {
    gk_sketch sketch = {job->right && job->right[row] == GK_PUT,
                        gk_job_number(job, GK_IN_SPOT, row),
                        gk_job_number(job, GK_IN_STRIKE, row),
                        gk_job_number(job, GK_IN_YEARS, row),
                        gk_job_dividends(job, row),
                        gk_job_number(job, GK_IN_RATE, row)};
    double premium = gk_job_number(job, GK_IN_PREMIUM, row);
    gk_queued item = {row, 0,
                      isnan(premium) ? gk_effort_at_vol(&sketch, gk_job_number(job, GK_IN_VOL, row))
                                     : gk_effort_at_quote(&sketch, NAN, premium)};
    return item;
}

GK_INLINE gk_needs gk_job_needs(const gk_price_job *job) {
    gk_needs needs = {job->outputs[GK_OUT_VEGA] || job->outputs[GK_OUT_VANNA],
                      job->outputs[GK_OUT_VOLGA] != NULL, job->outputs[GK_OUT_RHO] != NULL, true};
    GK_UNROLL
    for (int output = GK_OUT_DELTA; output < GK_OUT_IV; output++)
        needs.only_price &= job->outputs[output] == NULL;
    return needs;
}

/* Under GK_METHOD_CLOSED, the result is for gk_method_left. */
GK_INLINE real gk_job_rows(const gk_price_job *job, gk_method method, gk_job_lanes lanes) {
    gk_option o = gk_job_option(job, lanes);
    gk_setup s = gk_setup_of(&o);
    gk_schedule schedule;
    for (int lane = 0; method != GK_METHOD_CLOSED && lane < GK_LANES; lane++)
        schedule.lists[lane] = gk_job_dividends(job, gk_job_row(lanes, lane));
    real given = gk_job_input(job, GK_IN_VOL, lanes);
    real premium = gk_job_input(job, GK_IN_PREMIUM, lanes);

    gk_implied implied;
    gk_imply_by(method, &o, &s, &schedule, &premium, 1, &implied);
    real vol = gk_pick(gk_is_number(given), given, implied.vol);
    mask priced = gk_vol_is_valid(&s, vol);
    mask vol_only = priced & gk_not(gk_is_number(premium));
    real status = gk_pick(vol_only, (double)GK_STATUS_OK, implied.status);
    status = gk_pick(gk_is_number(vol) & gk_not(priced), (double)GK_STATUS_INVALID, status);
    status = gk_pick(o.years <= 0.0, (double)GK_STATUS_EXPIRED, status);
    real iv = gk_pick(priced, gk_pick(vol_only, given, implied.vol), (double)NAN);
    gk_greeks g = gk_value_by(method, &o, &s, &schedule, vol, gk_job_needs(job));

#define X(NAME, name) gk_job_output(job->outputs[GK_OUT_##NAME], g.name, lanes);
    GK_GREEKS(X)
#undef X
    gk_job_output(job->outputs[GK_OUT_IV], iv, lanes);
    for (int lane = 0; job->status && lane < lanes.count; lane++)
        job->status[gk_job_row(lanes, lane)] = (uint8_t)GK_LANE(status, lane);
    if (method != GK_METHOD_CLOSED || !job->style) return gk_splat(0.0);
    return gk_min(gk_verdict_on_implied(&o, &s, implied), gk_verdict_on_vol(&o, &s, vol));
}

#endif
