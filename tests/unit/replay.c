#include "tests/unit/replay.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/greekctl/random.h"

typedef struct {
    gk_engine *engine;
    bool has_reader;
    uint32_t *indices; /* by name */
    atomic_bool is_over;

    /* The reader's. */
    uint32_t names;
    gk_line *streamed, *read_out; /* by name */
    uint32_t strays; /* rows of no contract, rows after a last one, read-outs of an old state */
} player;

/* cmocka cannot fail a test from another thread, and a broken engine can go no further. */
static void give_up(const gk_fault *fault) {
    fprintf(stderr, "the engine failed: %s\n", fault->message);
    abort();
}

static int first_difference(const gk_line *a, const gk_line *b) {
    for (int column = 0; column < GK_COL_COUNT; column++)
        if (a->cells[column].time != b->cells[column].time) return column;
    return -1;
}

static void take(player *p, gk_line line, bool is_read_out) {
    if (!(line.multiplier >= 1 && line.multiplier < p->names + 1)) {
        p->strays++;
        return;
    }
    uint32_t name = line.key.contract = (uint32_t)line.multiplier - 1;
    p->strays += p->streamed[name].key.status == GK_STATUS_REMOVED;
    p->strays += is_read_out && first_difference(&line, &p->streamed[name]) >= 0;
    (is_read_out ? p->read_out : p->streamed)[name] = line;
}

static bool read_part(player *p) {
    gk_result part;
    gk_fault fault;
    gk_next next = gk_engine_next(p->engine, &part, &fault);
    if (next == GK_NEXT_FAILED) give_up(&fault);
    if (next == GK_NEXT_IDLE) return false;
    for (uint32_t row = 0; row < part.rows; row++)
        take(p, gk_line_of(&part, row), part.is_read_out);
    gk_engine_release(p->engine);
    return true;
}

static void *read_to_the_end(void *argument) {
    player *p = argument;
    for (bool is_over = false; !is_over; sched_yield()) {
        is_over = atomic_load(&p->is_over);
        while (read_part(p)) continue;
    }
    return NULL;
}

/* Reads no more than it must, so that batches stay in flight. */
static void submit(player *p) {
    gk_fault fault;
    while (!gk_engine_can_submit(p->engine))
        if (p->has_reader) sched_yield();
        else read_part(p);
    if (!gk_engine_submit(p->engine, &fault)) give_up(&fault);
}

static void reset(gk_engine *engine, uint32_t underlying) {
    for (uint32_t contract; (contract = gk_engine_any_contract(engine, underlying)) != GK_NONE;)
        gk_engine_remove(engine, contract);
    gk_engine_reset_underlying(engine, underlying);
}

static void send(player *p, const gk_event *e) {
    gk_engine *engine = p->engine;
    uint32_t contract = p->indices[e->name];
    switch (e->kind) {
    case GK_EVENT_ADD: p->indices[e->name] = gk_engine_add_contract(engine, &e->terms); break;
    case GK_EVENT_REDEFINE: gk_engine_redefine(engine, contract, &e->terms); break;
    case GK_EVENT_REMOVE: gk_engine_remove(engine, contract); break;
    case GK_EVENT_QUOTE: gk_engine_quote(engine, contract, e->bid, e->ask, e->ts); break;
    case GK_EVENT_VOL: gk_engine_vol(engine, contract, e->value, e->ts); break;
    case GK_EVENT_SPOT: gk_engine_spot(engine, e->underlying, e->value, e->ts); break;
    case GK_EVENT_CARRY:
        gk_engine_carry(engine, e->underlying, e->which, e->curve.points, e->curve.count);
        break;
    case GK_EVENT_DIVIDENDS:
        gk_engine_dividends(engine, e->underlying, e->schedule.dividends, e->schedule.count);
        break;
    case GK_EVENT_RESET: reset(engine, e->underlying); break;
    case GK_EVENT_CLOCK: gk_engine_clock(engine, e->ts); break;
    }
}

static void write_day(player *p, const gk_day *day, uint32_t batch_events, uint32_t ration) {
    uint64_t dice = batch_events;
    for (int i = 0; i < GK_MODEL_UNDERLYINGS; i++) gk_engine_add_underlying(p->engine);
    for (uint32_t i = 0; i < day->count; i++) {
        send(p, &day->events[i]);
        if (batch_events == 0 || !gk_random_one_in(&dice, batch_events)) continue;
        if (gk_random_one_in(&dice, 8))
            gk_engine_read_out(p->engine, gk_random_below(&dice, GK_MODEL_UNDERLYINGS));
        gk_engine_ration(p->engine, ration, i);
        submit(p);
    }
    for (int i = 0; i < GK_MODEL_UNDERLYINGS; i++) gk_engine_read_out(p->engine, i);
    submit(p);
    atomic_store(&p->is_over, true);
}

static void expect_same(const gk_line *got, const gk_line *expected) {
    int column = first_difference(got, expected);
    if (column >= 0)
        fail_msg("contract %u has %s %a, not %a", expected->key.contract, gk_col_names[column],
                 got->cells[column].real, expected->cells[column].real);
    assert_memory_equal(&got->key, &expected->key, sizeof got->key);
}

gk_line *gk_replay(const gk_day *day, gk_cutting cutting) {
    gk_fault fault;
    uint32_t names = day->close.count;
    player p = {.engine = gk_engine_create(&cutting.options, GK_COLS_ALL, &fault),
                .has_reader = cutting.has_reader,
                .indices = gk_zeroed(names, sizeof(uint32_t)),
                .names = names,
                .streamed = gk_zeroed(names, sizeof(gk_line)),
                .read_out = gk_zeroed(names, sizeof(gk_line))};
    if (!p.engine) give_up(&fault);
    pthread_t reader;
    if (cutting.has_reader && pthread_create(&reader, NULL, read_to_the_end, &p) != 0) abort();
    write_day(&p, day, cutting.batch_events, cutting.ration);
    if (cutting.has_reader) pthread_join(reader, NULL);
    else read_to_the_end(&p);
    gk_engine_destroy(p.engine);

    assert_int_equal(p.strays, 0);
    for (uint32_t name = 0; name < names; name++) {
        bool is_removed = day->close.contracts[name].is_removed;
        assert_int_equal(p.streamed[name].key.status == GK_STATUS_REMOVED, is_removed);
        assert_true(p.streamed[name].multiplier >= 1);
        if (!is_removed) expect_same(&p.read_out[name], &p.streamed[name]);
    }
    free(p.indices);
    free(p.read_out);
    return p.streamed;
}

void gk_replay_expect(const gk_day *day, gk_cutting cutting, const gk_line *expected) {
    gk_line *rows = gk_replay(day, cutting);
    for (uint32_t name = 0; name < day->close.count; name++)
        expect_same(&rows[name], &expected[name]);
    free(rows);
}
