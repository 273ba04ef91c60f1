#include "tests/risk/expected.h"

#include <stdio.h>

#include "tests/risk/ledger.h"

/* The daemon and the pricer share their methods, so only rounding may part them. An error counts as
 * a part of the sum of its terms' sizes, where a change of price has that of both prices. */
#define TOLERANCE 1e-12

static const char *const columns[] = {
    "value",   "delta",   "cash_delta", "gamma",          "cash_gamma", "vega",
    "theta",   "decay",   "rho",        "adjusted_delta", "vega_1w",    "vega_1m",
    "vega_3m", "vega_6m", "vega_1y",    "vega_2y",        "vega_long"};
enum { VALUE, DELTA, CASH_DELTA, GAMMA, CASH_GAMMA, VEGA, THETA, DECAY, RHO, ADJUSTED, BUCKETS };
enum { CELLS = GK_COUNT(columns), WIDTH = CELLS + 231 };

/* The columns of risk/, and then the cells of the grid. */
typedef struct {
    double sums[WIDTH], sizes[WIDTH];
    int64_t positions, unpriced, expired;
} figures;

static bool is_priced(const gk_sample_item *item) {
    return item->stock && item->stock->spot != 0 && (!item->right || item->vol > 0);
}

static bool is_live_option(const gk_sample_item *item) {
    return is_priced(item) && item->right && item->expiry_day > 0;
}

static double intrinsic(const gk_sample_item *item, double spot) {
    return fmax(0, strcmp(item->right, "call") == 0 ? spot - item->strike : item->strike - spot);
}

/* As it is now, in a day, and in each cell. */
static void ask_prices(const gk_sample_item *item, const gk_expected_grid *grid) {
    const gk_sample_stock *stock = item->stock;
    gk_sheet_option now = {
        item->right,    item->style,  item->model, stock->spot,      item->strike,  item->vol,
        GK_SAMPLE_RATE, stock->yield, 0,           item->expiry_day, stock->payouts};
    gk_sheet_option other = now;
    other.today = item->expiry_day > 1;
    gk_sheet_add(&now);
    gk_sheet_add(&other);
    for (size_t cell = 0; cell < grid->spot_count * grid->vol_count; cell++) {
        other = now;
        other.spot *= 1 + grid->spots[cell / grid->vol_count];
        other.vol = fmax(now.vol + grid->vols[cell % grid->vol_count], 1e-4);
        gk_sheet_add(&other);
    }
}

static void put_change(figures *f, size_t at, double from, double to) {
    f->sums[at] = to - from;
    f->sizes[at] = fabs(from) + fabs(to);
}

static void put(figures *f, size_t at, double value) {
    put_change(f, at, 0, value);
}

static void put_option(figures *f, const gk_sample_item *item, const gk_sheet_value *v,
                       size_t cells) {
    static const double edges[] = {7, 31, 92, 184, 366, 731, INFINITY};
    double spot = item->stock->spot;
    size_t bucket = 0;
    while (item->expiry_day > edges[bucket]) bucket++;
    put(f, VALUE, v->price);
    put(f, DELTA, v->delta);
    put(f, CASH_DELTA, v->delta * spot);
    put(f, GAMMA, v->gamma);
    put(f, CASH_GAMMA, v->gamma * spot * spot / 100);
    put(f, VEGA, v->vega);
    put(f, BUCKETS + bucket, v->vega);
    put(f, THETA, v->theta);
    put(f, RHO, v->rho);
    put_change(f, ADJUSTED, item->is_in_coin ? v->price / spot : 0, v->delta);
    put_change(f, DECAY, v->price, item->expiry_day > 1 ? v[1].price : intrinsic(item, spot));
    for (size_t cell = 0; cell < cells; cell++)
        put_change(f, CELLS + cell, v->price, v[2 + cell].price);
}

static void put_shares(figures *f, double spot, const gk_expected_grid *grid) {
    put(f, VALUE, spot);
    put(f, DELTA, 1);
    put(f, ADJUSTED, 1);
    put(f, CASH_DELTA, spot);
    for (size_t cell = 0; cell < grid->spot_count * grid->vol_count; cell++)
        put(f, CELLS + cell, spot * grid->spots[cell / grid->vol_count]);
}

/* Of one unit of each item. */
static void value_items(figures *units, const gk_sample_item *items, const gk_expected_grid *grid) {
    size_t cells = grid->spot_count * grid->vol_count;
    for (size_t i = 0; i < GK_SAMPLE_ITEMS; i++)
        if (is_live_option(&items[i])) ask_prices(&items[i], grid);
    const gk_sheet_value *values = gk_sheet_price();
    for (size_t i = 0; i < GK_SAMPLE_ITEMS; i++) {
        const gk_sample_item *item = &items[i];
        units[i] = (figures){.unpriced = !is_priced(item), .expired = item->expiry_day < 0};
        if (is_live_option(item)) {
            put_option(&units[i], item, values, cells);
            values += 2 + cells;
        } else if (is_priced(item) && item->right) {
            put(&units[i], VALUE, intrinsic(item, GK_SAMPLE_SETTLEMENT * item->stock->spot));
        } else if (is_priced(item)) {
            put_shares(&units[i], item->stock->spot, grid);
        }
    }
}

static const char *row_of(const gk_sample_item *item) {
    if (!item->stock) return "";
    return item->stock->group ? item->stock->group : item->stock->symbol;
}

static figures sum_row(const figures *units, const gk_sample_item *items, size_t book,
                       const char *name) {
    figures total = {0};
    for (size_t i = 0; i < GK_SAMPLE_ITEMS; i++) {
        const gk_sample_item *item = &items[i];
        double weight = item->quantities[book];
        if (weight == 0 || (*name && strcmp(name, row_of(item)) != 0)) continue;
        if (item->stock) weight *= item->right ? item->multiplier : item->stock->multiplier;
        for (size_t at = 0; at < WIDTH; at++) {
            total.sums[at] += weight * units[i].sums[at];
            total.sizes[at] += fabs(weight) * units[i].sizes[at];
        }
        total.positions++;
        total.unpriced += units[i].unpriced;
        total.expired += units[i].expired;
    }
    return total;
}

/* Returns the error. */
static double check_number(const json_t *row, const char *column, const figures *f, size_t at) {
    double got = gk_get_real(row, column);
    double error = got == f->sums[at] ? 0 : fabs(got - f->sums[at]) / f->sizes[at];
    if (!(error <= TOLERANCE))
        fail_msg("\"%s\": %s is %.17g, not %.17g: an error of %.2g", gk_ledger_key(row), column,
                 got, f->sums[at], error);
    return error;
}

static void check_census(const json_t *row, const figures *f) {
    assert_key_int(row, "ts", T0);
    assert_key_int(row, "positions", f->positions);
    assert_key_int(row, "unpriced", f->unpriced);
}

static double check_totals(const json_t *row, const figures *f) {
    double worst = 0;
    bool is_whole = !*gk_get_text(row, "underlying");
    assert_int_equal(json_object_size(row), 5 + CELLS);
    check_census(row, f);
    assert_key_int(row, "expired", f->expired);
    for (size_t at = 0; at < CELLS; at++) {
        if (is_whole && (at == DELTA || at == GAMMA || at == ADJUSTED))
            assert_key_nan(row, columns[at]);
        else worst = fmax(worst, check_number(row, columns[at], f, at));
    }
    return worst;
}

static double check_cells(const json_t *rows, const char *name, const figures *f,
                          const gk_expected_grid *grid) {
    double worst = 0;
    for (size_t cell = 0; cell < grid->spot_count * grid->vol_count; cell++) {
        double spot = grid->spots[cell / grid->vol_count];
        double vol = grid->vols[cell % grid->vol_count];
        char key[64];
        snprintf(key, sizeof key, "%s %g %g", name, spot, vol);
        const json_t *row = gk_get(rows, key);
        assert_key_real(row, "spot_shift", spot);
        assert_key_real(row, "vol_shift", vol);
        check_census(row, f);
        if (spot == 0 && vol == 0) assert_key_real(row, "pnl", 0);
        worst = fmax(worst, check_number(row, "pnl", f, CELLS + cell));
    }
    return worst;
}

static const json_t *rows_of(const json_t *ledger, const char *branch, size_t book) {
    char topic[64];
    snprintf(topic, sizeof topic, "%s/%s", branch, gk_sample_topics[book]);
    return gk_get(ledger, topic);
}

void assert_sample_valued(const json_t *ledger, const gk_expected_grid *grid) {
    static const char *const names[] = {"EURO", "AMER", "CASH", "OIL", "SPREAD", "BTC", "DARK", ""};
    static figures units[GK_SAMPLE_ITEMS];
    const gk_sample_item *items = gk_sample_items();
    double worst_total = 0, worst_cell = 0;
    value_items(units, items, grid);
    for (size_t book = 0; book < GK_SAMPLE_BOOKS; book++) {
        const json_t *totals = rows_of(ledger, "risk", book);
        const json_t *cells = rows_of(ledger, "scenario", book);
        size_t rows = 0;
        for (size_t i = 0; i < GK_COUNT(names); i++) {
            figures f = sum_row(units, items, book, names[i]);
            if (f.positions == 0) continue;
            rows++;
            worst_total = fmax(worst_total, check_totals(gk_get(totals, names[i]), &f));
            worst_cell = fmax(worst_cell, check_cells(cells, names[i], &f, grid));
        }
        assert_int_equal(json_object_size(totals), rows);
        assert_int_equal(json_object_size(cells), rows * grid->spot_count * grid->vol_count);
    }
    print_message("worst relative error: %.2g in totals, %.2g in scenarios\n", worst_total,
                  worst_cell);
}
