#include "tests/bench/pulse.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#define PERIOD_NS GK_MILLISECOND

enum { WARM_UP_TICKS = 200, SMALL_WARM_UP_TICKS = 5 };

/* Waits for the reply to more ticks, and gives how many have now been answered. */
typedef size_t await_reply(gk_pulse *pulse, size_t answered, int64_t *arrival_ns);

static gk_tick make_tick(gk_pulse *pulse, int64_t ts) {
    gk_record record;
    gk_buffer buffer = {0};
    gk_sim_move(pulse->rig->sim, 0, 1, ts, &record);
    gk_record_pack(&buffer, &record);
    gk_require(!buffer.failed && buffer.size <= GK_MAX_TICK_BYTES, "cannot encode a tick");
    gk_tick result = {.size = buffer.size};
    memcpy(result.bytes, buffer.data, buffer.size);
    gk_buffer_free(&buffer);
    return result;
}

static void send_tick(gk_pulse *pulse, const gk_tick *next) {
    gk_wire_send(pulse->wire, (gk_text){next->bytes, next->size});
}

static int64_t receive_data(gk_wire *wire) {
    do gk_wire_receive(wire);
    while (gk_wire_has_heartbeat(wire));
    return gk_steady_ns();
}

static void require_whole_chain(const gk_pulse *pulse, size_t rows) {
    uint32_t contracts = pulse->rig->market->contract_count;
    gk_require(rows == contracts, "a tick gave %zu rows of %u", rows, contracts);
}

/* Also learns the sizes that the relay is to match. */
static void check_one_tick(gk_pulse *pulse) {
    gk_tick first = make_tick(pulse, gk_wall_ns());
    send_tick(pulse, &first);
    receive_data(pulse->wire);
    gk_table table = gk_wire_read(pulse->wire).table;
    require_whole_chain(pulse, table.rows);
    for (size_t i = 0; i < table.rows; i++) {
        gk_market_row row = gk_published_row(pulse->rig->market, 0, &table, i);
        gk_require(gk_audit_bounds(&row), "%s has no price", row.contract->symbol);
        gk_verdicts verdicts = {0};
        gk_audit_greeks(&row, &verdicts);
        gk_require(verdicts.refuted == 0, "%s is priced wrongly", row.contract->symbol);
    }
    gk_text_show(gk_frame_text(&pulse->wire->topic), pulse->topic, sizeof pulse->topic);
    pulse->reply_bytes = zmq_msg_size(&pulse->wire->body);
}

/* Rows of a later tick also answer those that it replaced. In a large batch, the end of a part
 * may cut the chain in two. */
static size_t await_daemon(gk_pulse *pulse, size_t answered, int64_t *arrival_ns) {
    gk_table table;
    size_t rows = 0;
    do {
        *arrival_ns = receive_data(pulse->wire);
        table = gk_wire_read(pulse->wire).table;
        rows += table.rows;
    } while (rows < pulse->rig->market->contract_count);
    require_whole_chain(pulse, rows);
    gk_column times = gk_column_named(&table, "ts");
    size_t index = (size_t)((gk_column_int(&times, 0) - pulse->first_ts) / PERIOD_NS);
    gk_require(index >= answered && index < pulse->count, "rows came for no tick that was due");
    return index + 1;
}

static size_t await_relay(gk_pulse *pulse, size_t answered, int64_t *arrival_ns) {
    *arrival_ns = receive_data(pulse->wire);
    return answered + 1;
}

static int64_t due_ns(const gk_pulse *pulse, size_t index) {
    return pulse->start_ns + (int64_t)index * PERIOD_NS;
}

static void *send_on_schedule(void *context) {
    gk_pulse *pulse = context;
    for (size_t i = 0; i < pulse->count; i++) {
        gk_wait_until(due_ns(pulse, i));
        send_tick(pulse, &pulse->ticks[i]);
    }
    return NULL;
}

static gk_delays measure(gk_pulse *pulse, await_reply *await) {
    pulse->start_ns = gk_steady_ns() + 10 * PERIOD_NS;
    pthread_t sender = gk_bench_thread(send_on_schedule, pulse);
    for (size_t i = 0; i < pulse->count;) {
        int64_t arrival_ns;
        for (size_t answered = await(pulse, i, &arrival_ns); i < answered; i++)
            pulse->delays_us[i] = (double)(arrival_ns - due_ns(pulse, i)) / 1e3;
    }
    pthread_join(sender, NULL);
    gk_period timed = gk_pulse_timed(pulse);
    return gk_pulse_within(pulse, &timed, 1);
}

void gk_pulse_open(gk_pulse *pulse, const gk_bench *bench, gk_rig *rig, gk_wire *wire) {
    *pulse = (gk_pulse){rig, .warm_ups = bench->is_small ? SMALL_WARM_UP_TICKS : WARM_UP_TICKS,
                        .wire = wire};
    pulse->count = pulse->warm_ups + (size_t)ceil(bench->seconds * GK_SECOND / PERIOD_NS);
    pulse->ticks = gk_bench_alloc(pulse->count, sizeof *pulse->ticks);
    pulse->delays_us = gk_bench_alloc(pulse->count, sizeof *pulse->delays_us);
    check_one_tick(pulse);
}

void gk_pulse_close(gk_pulse *pulse) {
    free(pulse->ticks);
    free(pulse->delays_us);
}

gk_delays gk_pulse_run(gk_pulse *pulse) {
    pulse->first_ts = gk_wall_ns();
    for (size_t i = 0; i < pulse->count; i++)
        pulse->ticks[i] = make_tick(pulse, pulse->first_ts + (int64_t)i * PERIOD_NS);
    return measure(pulse, await_daemon);
}

gk_delays gk_pulse_relay(gk_pulse *pulse, gk_wire *wire) {
    pulse->wire = wire;
    return measure(pulse, await_relay);
}

gk_period gk_pulse_timed(const gk_pulse *pulse) {
    return (gk_period){due_ns(pulse, pulse->warm_ups), due_ns(pulse, pulse->count)};
}

static bool is_within(int64_t ns, const gk_period *periods, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (periods[i].start_ns <= ns && ns < periods[i].end_ns) return true;
    return false;
}

gk_delays gk_pulse_within(const gk_pulse *pulse, const gk_period *periods, size_t count) {
    double *delays_us = gk_bench_alloc(pulse->count, sizeof *delays_us);
    gk_delays result = {0};
    for (size_t i = pulse->warm_ups; i < pulse->count; i++)
        if (is_within(due_ns(pulse, i), periods, count))
            delays_us[result.ticks++] = pulse->delays_us[i];
    result.p50 = gk_quantile(delays_us, result.ticks, 0.5);
    result.p99 = gk_quantile(delays_us, result.ticks, 0.99);
    result.max = gk_quantile(delays_us, result.ticks, 1);
    free(delays_us);
    return result;
}
