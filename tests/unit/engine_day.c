/* Random days: against the model, against other cuts into batches, and against other targets. */
#include <stdlib.h>

#include "tests/unit/replay.h"
#include "tests/unit/tolerance.h"

typedef struct {
    gk_worst worst;
    size_t cells, different;
    size_t statuses[GK_STATUS_REMOVED + 1], sources[GK_VOL_SMILE + 1];
} tally;

/* GK_OUT_COUNT for a column that is copied from the input. */
static gk_price_output judged_as(gk_col column) {
    switch (column) {
#define X(NAME, name) \
    case GK_COL_##NAME: return GK_OUT_##NAME;
        GK_GREEKS(X)
#undef X
    case GK_COL_VOL:
    case GK_COL_IV:
    case GK_COL_IV_BID:
    case GK_COL_IV_ASK:
    case GK_COL_RATE:
    case GK_COL_FORWARD: return GK_OUT_IV;
    default: return GK_OUT_COUNT;
    }
}

/* On an American day, a smile carries the lattice's error to contracts of every kind. */
static void compare_row(tally *t, const gk_day *day, const gk_line *got, const gk_line *expected) {
    const gk_terms *terms = &day->close.contracts[expected->key.contract].terms;
    gk_kind kind = day->is_american ? GK_KIND_DIVIDENDS : GK_KIND_CLOSED_FORM;
    gk_case option = gk_model_case(&day->close, terms, expected->spot, expected->ts);
    option.vol = expected->vol;
    assert_memory_equal(&got->key, &expected->key, sizeof got->key);
    t->statuses[got->key.status]++;
    t->sources[got->key.vol_source]++;
    for (int column = 0; column < GK_COL_COUNT; column++, t->cells++) {
        gk_cell a = got->cells[column];
        gk_cell b = expected->cells[column];
        if (a.time == b.time || (!gk_col_is_time[column] && isnan(a.real) && isnan(b.real)))
            continue;
        t->different++;
        if (judged_as(column) == GK_OUT_COUNT)
            fail_msg("contract %u has another %s", got->key.contract, gk_col_names[column]);
        gk_tolerance_check(&t->worst, kind, &option, judged_as(column), a.real, b.real);
    }
}

static void compare(tally *t, const gk_day *day, gk_cutting cutting, const gk_line *expected) {
    gk_line *rows = gk_replay(day, cutting);
    for (uint32_t name = 0; name < day->close.count; name++)
        compare_row(t, day, &rows[name], &expected[name]);
    free(rows);
}

static void report(const tally *t) {
    for (int i = 0; i <= GK_STATUS_REMOVED; i++) assert_true(t->statuses[i] > 0);
    for (int i = 0; i <= GK_VOL_SMILE; i++) assert_true(t->sources[i] > 0);
    print_message("%zu of %zu cells differ at all; ", t->different, t->cells);
    gk_worst_print(&t->worst);
}

static gk_cutting cut(uint32_t batch_events, uint32_t part_rows, int threads) {
    gk_cutting cutting = {gk_target_options(), batch_events};
    cutting.options.part_rows = part_rows;
    cutting.options.threads = threads;
    return cutting;
}

static gk_cutting rationed(gk_cutting cutting) {
    cutting.ration = 1;
    return cutting;
}

/* From days that end before every underlying has a price to days of thousands of events. */
static gk_day day_number(uint32_t seed) {
    uint32_t listed = seed % 5 * 30;
    return gk_day_of(seed, listed, listed + (20U << seed / 5 % 8));
}

static void days_follow_the_model(void **state) {
    (void)state;
    tally t = {0};
    for (uint32_t seed = 0; seed < 40; seed++) {
        gk_day day = day_number(seed);
        gk_line *expected = gk_model_rows(&day.close);
        compare(&t, &day, cut(1 + day.count / 50, 1000, 1), expected);
        free(expected);
        gk_day_free(&day);
    }
    report(&t);
}

static void check_cuts(gk_day day, const gk_cutting *cuttings, int count) {
    gk_line *in_one_batch = gk_replay(&day, cut(0, 0, 1));
    for (int i = 0; i < count; i++) gk_replay_expect(&day, cuttings[i], in_one_batch);
    free(in_one_batch);
    gk_day_free(&day);
}

static void cuts_change_no_bit(void **state) {
    (void)state;
    const gk_cutting cuttings[] = {cut(1, 256, 1), cut(5, 61, 2), cut(60, 7, 1), cut(0, 1, 1),
                                   rationed(cut(3, 256, 1))};
    for (uint32_t seed = 0; seed < 8; seed++)
        check_cuts(gk_day_of(seed * 5, 20 * seed, 100 + 150 * seed), cuttings, 5);
}

static void cuts_change_no_bit_of_a_large_book(void **state) {
    (void)state;
    gk_cutting cuttings[] = {cut(200, 0, 3), cut(3000, 2500, 2), cut(0, 1025, 8), cut(900, 333, 1)};
    cuttings[1].options.one_stream = true;
    check_cuts(gk_day_of(27, 6000, 24000), cuttings, 4);
}

/* The reference is the CPU's widest path. Every path with a fused multiply-add has its bits. */
static void check_against_the_cpu(bool must_be_identical) {
    tally t = {0};
    for (uint32_t seed = 0; seed <= 40; seed += 2) {
        gk_day day = seed < 40 ? day_number(seed) : gk_day_of(27, 6000, 24000);
        gk_line *expected = gk_replay(&day, (gk_cutting){{GK_BACKEND_CPU}});
        compare(&t, &day, cut(1 + day.count / 10, 0, 1), expected);
        free(expected);
        gk_day_free(&day);
    }
    report(&t);
    if (must_be_identical) assert_int_equal(t.different, 0);
}

static void the_gpu_agrees_with_the_cpu(void **state) {
    (void)state;
    if (gk_suite_backend() != GK_BACKEND_CUDA) skip();
    check_against_the_cpu(false);
}

static void vector_paths_agree(void **state) {
    (void)state;
    gk_cpu_info cpu;
    gk_cpu_describe(&cpu);
    gk_vector_path path = gk_target_options().vector;
    if (gk_suite_backend() != GK_BACKEND_CPU || path == cpu.vector) skip();
    check_against_the_cpu(path != GK_VECTOR_PORTABLE);
}

static gk_day american_day(uint32_t seed) {
    return gk_day_american(40 + seed, 40, 44 + 6 * seed * seed);
}

static void american_days_follow_the_model(void **state) {
    (void)state;
    tally t = {0};
    for (uint32_t seed = 0; seed < 10; seed++) {
        gk_day day = american_day(seed);
        gk_line *expected = gk_model_rows(&day.close);
        compare(&t, &day, cut(day.count / 3, 1000, 1), expected);
        free(expected);
        gk_day_free(&day);
    }
    report(&t);
}

static void cuts_change_no_bit_of_an_american_day(void **state) {
    (void)state;
    const gk_cutting cuttings[] = {cut(1, 256, 1), rationed(cut(9, 61, 2)), cut(60, 7, 3),
                                   cut(0, 1, 1)};
    for (uint32_t seed = 4; seed < 7; seed++) check_cuts(american_day(seed), cuttings, 4);
}

static void american_days_agree_with_the_widest_cpu_path(void **state) {
    (void)state;
    tally t = {0};
    for (uint32_t seed = 0; seed < 10; seed++) {
        gk_day day = american_day(seed);
        gk_line *expected = gk_replay(&day, (gk_cutting){{GK_BACKEND_CPU}});
        compare(&t, &day, cut(day.count / 3, 0, 1), expected);
        free(expected);
        gk_day_free(&day);
    }
    report(&t);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_follow_the_model),
        cmocka_unit_test(cuts_change_no_bit),
        cmocka_unit_test(cuts_change_no_bit_of_a_large_book),
        cmocka_unit_test(the_gpu_agrees_with_the_cpu),
        cmocka_unit_test(vector_paths_agree),
        cmocka_unit_test(american_days_follow_the_model),
        cmocka_unit_test(cuts_change_no_bit_of_an_american_day),
        cmocka_unit_test(american_days_agree_with_the_widest_cpu_path),
    };
    GK_RUN_ON_TARGETS(tests);
}
