/* Every smile refitted, from asking for the expiries to fits and their flags on the host. */
#include <math.h>
#include <stdlib.h>

#include "tests/bench/figure.h"
#include "tests/bench/risk.h"

#define LEAST_SHARE_INSIDE 0.98

/* The peer fits one expiry in so many. */
enum { PEER_STRIDE = 17 };

typedef struct {
    gk_sweeper *sweeper;
    gk_analyzer *analyzer;
    gk_reports reports;
    size_t count;
    gk_fit *fits;
    bool *has_calendar;
} trial;

typedef struct {
    size_t by_status[GK_FIT_FAILED + 1];
    size_t quotes, inside;
} score;

static const gk_expiry *expiries_of(const gk_reports *reports) {
    return GK_ARRAY(reports->items[GK_REPORT_EXPIRY], gk_expiry);
}

static const gk_band *bands_of(const gk_reports *reports) {
    return GK_ARRAY(reports->items[GK_REPORT_BAND], gk_band);
}

static gk_analyzer *make_analyzer(gk_options options) {
    gk_fault fault;
    gk_analyzer *analyzer = gk_analyzer_create(&options, &fault);
    gk_require(analyzer, "%s", fault.message);
    return analyzer;
}

static double fit_ms(void *context) {
    trial *t = context;
    gk_fault fault;
    int64_t start_ns = gk_steady_ns();
    gk_require(gk_analyzer_fit(t->analyzer, expiries_of(&t->reports), t->count,
                               bands_of(&t->reports), t->fits, &fault),
               "%s", fault.message);
    return gk_ms_since(start_ns);
}

static double fetch_ms(void *context) {
    trial *t = context;
    int64_t start_ns = gk_steady_ns();
    t->count = gk_reports_fetch_expiries(&t->reports, t->sweeper);
    return gk_ms_since(start_ns);
}

static double flag_ms(void *context) {
    trial *t = context;
    const gk_sim_market *market = t->sweeper->market;
    int64_t start_ns = gk_steady_ns();
    for (size_t i = 0, end = 0, bands = 0; i < market->underlying_count; i++) {
        size_t first = end;
        while (bands < market->underlyings[i].first + market->underlyings[i].count)
            bands += expiries_of(&t->reports)[end++].bands;
        gk_fits_find_calendar(t->fits + first, end - first, t->has_calendar + first);
    }
    return gk_ms_since(start_ns);
}

static double refit_ms(void *context) {
    double ms = fetch_ms(context);
    ms += fit_ms(context);
    return ms + flag_ms(context);
}

/* Gatheral's raw SVI, on libm. */
static double fitted_vol(const gk_smile *s, const gk_expiry *expiry, double strike) {
    double x = log(strike / expiry->forward) - s->m;
    return sqrt((s->a + s->b * (s->rho * x + hypot(x, s->sigma))) / expiry->years);
}

static void score_smile(score *sum, const gk_smile *smile, const gk_expiry *expiry,
                        const gk_band *bands) {
    for (const gk_band *band = bands; band < bands + expiry->bands; band++) {
        if (isnan(band->bid) || (band->right == GK_PUT) != (band->strike < expiry->forward))
            continue;
        double vol = fitted_vol(smile, expiry, band->strike);
        sum->quotes++;
        sum->inside += band->bid <= vol && vol <= band->ask;
    }
}

static score check(const trial *t) {
    const gk_band *bands = bands_of(&t->reports);
    score sum = {0};
    for (size_t i = 0; i < t->count; i++) {
        const gk_expiry *expiry = &expiries_of(&t->reports)[i];
        const gk_smile *smile = &t->fits[i].smile;
        sum.by_status[smile->status]++;
        if (smile->status == GK_FIT_OK) score_smile(&sum, smile, expiry, bands);
        bands += expiry->bands;
    }
    gk_require(sum.by_status[GK_FIT_FAILED] == 0, "%zu fits failed", sum.by_status[GK_FIT_FAILED]);
    gk_require(3 * sum.by_status[GK_FIT_OK] >= t->count, "only %zu smiles of %zu were fitted",
               sum.by_status[GK_FIT_OK], t->count);
    gk_require((double)sum.inside >= LEAST_SHARE_INSIDE * (double)sum.quotes,
               "the smiles are inside only %zu bands of %zu", sum.inside, sum.quotes);
    return sum;
}

/* The same fit on one CPU core. It overwrites the fits. */
static double scaled_peer_ms(const gk_bench *bench, const trial *whole) {
    trial t = {.analyzer = make_analyzer((gk_options){.backend = GK_BACKEND_CPU, .threads = 1}),
               .fits = whole->fits};
    const gk_band *bands = bands_of(&whole->reports);
    for (size_t i = 0; i < whole->count; i++) {
        const gk_expiry *expiry = &expiries_of(&whole->reports)[i];
        if (i % PEER_STRIDE == 0) {
            gk_reports_take(&t.reports, &(gk_result){.report = GK_REPORT_EXPIRY,
                                                     .items = expiry,
                                                     .item_bytes = sizeof *expiry});
            gk_reports_take(&t.reports, &(gk_result){.report = GK_REPORT_BAND,
                                                     .items = bands,
                                                     .item_bytes = expiry->bands * sizeof *bands});
            t.count++;
        }
        bands += expiry->bands;
    }
    double ms = gk_bench_median_of(bench, fit_ms, &t);
    gk_reports_free(&t.reports);
    gk_analyzer_destroy(t.analyzer);
    return ms * (double)whole->count / (double)t.count;
}

void gk_measure_smiles(const gk_bench *bench, gk_sweeper *sweeper) {
    trial t = {sweeper, make_analyzer((gk_options){.backend = bench->backend})};
    fetch_ms(&t);
    t.fits = gk_bench_alloc(t.count, sizeof *t.fits);
    t.has_calendar = gk_bench_alloc(t.count, sizeof *t.has_calendar);
    fit_ms(&t);
    score sum = check(&t);
    double ms = gk_bench_median_of(bench, refit_ms, &t);
    double bands_ms = gk_bench_median_of(bench, fetch_ms, &t);
    double calendar_ms = gk_bench_median_of(bench, flag_ms, &t);
    double peer_ms = scaled_peer_ms(bench, &t);

    printf(
        "\nEvery smile, from asking for the expiries to fits in host memory. Of %zu expiries, %zu "
        "are fitted and %zu have too few quotes. The fits lie between bid and ask for %.1f%% of "
        "their %zu two-sided quotes out of the money.\n",
        t.count, sum.by_status[GK_FIT_OK], sum.by_status[GK_FIT_TOO_FEW],
        100.0 * (double)sum.inside / (double)sum.quotes, sum.quotes);
    gk_bench_table("smiles | ms | over greekd");
    printf("| greekd | %.1f | |\n", ms);
    printf("| of which the report of expiries and bands | %.2f | |\n", bands_ms);
    printf("| of which the flags of calendar arbitrage | %.2f | |\n", calendar_ms);
    printf("| the fits on one CPU core: 1 expiry in %d, scaled | %.1f | %.2f× |\n", PEER_STRIDE,
           peer_ms, peer_ms / ms);
    gk_figure(bench, ms, "smiles.ms");
    gk_figure(bench, peer_ms, "smiles.one_core_ms");
    free(t.fits);
    free(t.has_calendar);
    gk_reports_free(&t.reports);
    gk_analyzer_destroy(t.analyzer);
}
