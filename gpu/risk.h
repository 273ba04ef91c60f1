/* Positions in an engine's book, and the reports that it makes for risk. docs/risk.md has the
 * rules.
 *
 * The writer makes these calls. A report is as of the end of the open batch, so ask for it after
 * the batch's last input. Its items follow the batch's changed rows, in the order of the calls for
 * that kind, and may run over several parts. They have no padding, so each byte that is copied from
 * the device has been written. */
#ifndef GK_GPU_RISK_H
#define GK_GPU_RISK_H

#include "gpu/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* name, and the most days to expiry */
#define GK_VEGA_BUCKETS(X) \
    X(1w, 7) X(1m, 31) X(3m, 92) X(6m, 184) X(1y, 366) X(2y, 731) X(long, INFINITY)

/* name, key, whether it is in units of the underlying and so means nothing for a whole book */
#define GK_SUMS(X)                   \
    X(VALUE, value, false)           \
    X(DELTA, delta, true)            \
    X(CASH_DELTA, cash_delta, false) \
    X(GAMMA, gamma, true)            \
    X(CASH_GAMMA, cash_gamma, false) \
    X(VEGA, vega, false)             \
    X(THETA, theta, false)           \
    X(DECAY, decay, false)           \
    X(RHO, rho, false)               \
    X(ADJUSTED_DELTA, adjusted_delta, true)

typedef enum {
#define X(NAME, ...) GK_SUM_##NAME,
    GK_SUMS(X)
#undef X
#define X(name, days) GK_SUM_VEGA_##name,
        GK_VEGA_BUCKETS(X)
#undef X
            GK_SUM_COUNT
} gk_sum;

/* Of some positions. Zeroed, it is that of none. */
typedef struct {
    int64_t ts; /* the latest at which one is valued */
    int64_t unpriced, expired, positions;
} gk_census;

typedef struct {
    gk_census census;
    double sums[GK_SUM_COUNT];
} gk_totals;

/* A position, and the price that totals have for it: NaN if it is unpriced. */
typedef struct {
    double quantity, price;
    uint32_t contract;
    bool is_expired;
    uint8_t unused[3];
} gk_standing;

/* A position with all that it is valued from. */
typedef struct {
    double spot, strike, years, rate, yield, vol;
    double weight; /* quantity times multiplier */
    int64_t ts;
    gk_range dividends; /* among those of gk_engine_dividends_in_force */
    uint8_t right, style, model;
    bool is_priced, is_expired;
    uint8_t unused[3];
    double real_spot; /* where `spot` has been shifted to an implied forward; otherwise 0 */
} gk_leg;

/* The contracts of one expiry. Their bands come in the same order. */
typedef struct {
    int64_t expiry, ts;
    double years, spot, forward;
    uint32_t bands;
    uint32_t parity_strikes; /* that the forward is implied from */
    gk_status status;        /* OK, NO_UNDERLYING, EXPIRED or INVALID */
    uint32_t unused;
    double forward_error; /* how far their bids and asks leave it open; NaN with none */
} gk_expiry;

/* A contract's bid and ask as vols: NaN unless its quote is sound. They rise in strike. */
typedef struct {
    double strike, bid, ask;
    uint8_t right;
    bool is_quoted;
    uint8_t unused[6];
} gk_band;

/* An account is a set of positions in contracts, which are summed from the oldest contract to the
 * newest. GK_NONE if the engine is spent. */
uint32_t gk_engine_add_account(gk_engine *engine);

/* The new total. Set it to 0 in every account before the contract is removed. */
void gk_engine_hold(gk_engine *engine, uint32_t account, uint32_t contract, double quantity);

/* The underlyings whose rows the open batch may change, until the next call on the engine. */
size_t gk_engine_stale_underlyings(gk_engine *engine, const uint32_t **underlyings);

/* Each of these returns how many items it asks for. An account's gk_totals are to be added in their
 * order. The expiries leave out contracts under Bachelier, and bring their bands with them. */
uint32_t gk_engine_report_totals(gk_engine *engine, uint32_t account);
uint32_t gk_engine_report_standings(gk_engine *engine, uint32_t account);
uint32_t gk_engine_report_legs(gk_engine *engine, uint32_t account);
uint32_t gk_engine_report_expiries(gk_engine *engine, uint32_t underlying);

/* Until the next call on the engine. Each x holds the bits of an ex-date. */
size_t gk_engine_dividends_in_force(const gk_engine *engine, uint32_t underlying,
                                    const gk_point **points);

/* Of one position of `units` in an underlying itself. A NaN price leaves it unpriced. */
gk_totals gk_totals_of_underlying(double units, double price, int64_t ts);

void gk_census_add(gk_census *census, const gk_census *more);
void gk_totals_add(gk_totals *totals, const gk_totals *more);

#ifdef __cplusplus
}
#endif

#endif
