#include "daemon/batcher.h"

#include "daemon/state/scribe.h"
#include "proto/clock.h"
#include "proto/topic.h"

/* A batch carries about this many rows of a snapshot, so that live ticks pass between its steps. */
#define SNAPSHOT_STEP_ROWS (1U << 17)

/* Bars are never conflated, so a batch that holds this many is full. */
#define MOST_BARS (1U << 20)

/* Closing a batch can cost as much as its underlyings are large. Under a flood, reading gets this
 * many times as long. */
#define READING_SHARE 4

static gk_agenda *open_agenda(const gk_batcher *batcher) {
    return gk_agenda_of(batcher->daemon, batcher->batch);
}

void gk_batcher_admit(gk_batcher *batcher, size_t count, int64_t now_ns) {
    if (batcher->records == 0) batcher->first_ns = now_ns;
    if (!open_agenda(batcher)->arrival_ns) open_agenda(batcher)->arrival_ns = now_ns;
    batcher->records += (int64_t)count;
}

int64_t gk_batcher_room(gk_batcher *batcher) {
    int64_t most = gk_settings(batcher->daemon)->batch_max_records;
    if (batcher->records >= most || gk_engine_open_bars(batcher->daemon->engine) >= MOST_BARS)
        gk_batcher_cut(batcher);
    return most - batcher->records;
}

void gk_batcher_post(gk_batcher *batcher, gk_notice notice, size_t pairs, gk_text bytes) {
    gk_buffer *notices = &open_agenda(batcher)->notices;
    gk_notice_head head = {notice, pairs, bytes.size};
    open_agenda(batcher)->has_barrier |= notice == GK_NOTICE_BARRIER;
    if (!gk_buffer_reserve(notices, sizeof head + bytes.size)) return;
    gk_buffer_append(notices, &head, sizeof head);
    gk_buffer_append(notices, bytes.data, bytes.size);
}

void gk_batcher_pass(gk_batcher *batcher, int64_t ordinal, size_t pairs, gk_text bytes) {
    gk_batcher_post(batcher, GK_NOTICE_BARRIER, pairs, bytes);
    open_agenda(batcher)->ordinal = ordinal;
    gk_batcher_cut(batcher);
}

/* The one that has had a step goes on to its end. NULL if none is asked for. */
static gk_snapshot *asked_snapshot(const gk_batcher *batcher) {
    if (batcher->snapshot) return batcher->snapshot;
    /* The slow lane goes first, since the quick one may never be empty. */
    for (int lane = GK_LANE_COUNT - 1; lane >= 0; lane--)
        if (atomic_load(&batcher->daemon->snapshots[lane].stage) == GK_SNAPSHOT_ASKED)
            return &batcher->daemon->snapshots[lane];
    return NULL;
}

static bool is_in_snapshot(gk_batcher *batcher, uint32_t underlying) {
    if (!batcher->desk->listed.data[underlying]) return false;
    gk_buffer_clear(&batcher->topic);
    gk_daemon_topic(batcher->daemon, GK_BRANCH_GREEKS, underlying, &batcher->topic);
    return gk_text_starts_with(gk_buffer_text(&batcher->topic), batcher->snapshot->prefix);
}

/* Adds charts to a step that has `rows` already. True if none is left for the next. */
static bool plan_charts(gk_batcher *batcher, uint64_t rows) {
    const gk_daemon *daemon = batcher->daemon;
    if (!gk_texts_overlap(gk_text_of(GK_TOPIC_INDICATORS), batcher->snapshot->prefix)) return true;
    for (; batcher->chart_at < batcher->desk->charter.charts; batcher->chart_at++) {
        uint32_t chart = batcher->chart_at;
        if (rows >= SNAPSHOT_STEP_ROWS) return false;
        gk_buffer_clear(&batcher->topic);
        gk_topic_of_indicators(&batcher->topic, gk_name_text(gk_name_at(&daemon->charts, chart)));
        if (!gk_texts_overlap(gk_buffer_text(&batcher->topic), batcher->snapshot->prefix)) continue;
        gk_buffer_append(&open_agenda(batcher)->charts, &chart, sizeof chart);
        rows += (uint64_t)(daemon->config->indicators_keep + 1) * daemon->bar_sizes.count;
    }
    return true;
}

/* True if it is the last. */
static bool plan_snapshot_step(gk_batcher *batcher) {
    gk_agenda *agenda = open_agenda(batcher);
    uint64_t rows = 0;
    for (; batcher->snapshot_at < batcher->desk->listed.size; batcher->snapshot_at++) {
        uint32_t underlying = batcher->snapshot_at;
        if (rows >= SNAPSHOT_STEP_ROWS) return false;
        if (!is_in_snapshot(batcher, underlying)) continue;
        gk_read_out read_out = {underlying,
                                gk_engine_read_out(batcher->daemon->engine, underlying)};
        gk_buffer_append(&agenda->read_outs, &read_out, sizeof read_out);
        rows += read_out.rows;
    }
    return plan_charts(batcher, rows);
}

static void plan_snapshot(gk_batcher *batcher) {
    gk_snapshot *snapshot = open_agenda(batcher)->snapshot = batcher->snapshot =
        asked_snapshot(batcher);
    if (!snapshot || (!snapshot->what_if && !plan_snapshot_step(batcher))) return;
    batcher->snapshot = NULL;
    batcher->snapshot_at = batcher->chart_at = 0;
    open_agenda(batcher)->ends_snapshot = true;
    atomic_store(&snapshot->stage, GK_SNAPSHOT_PLANNED);
}

static bool has_work(const gk_batcher *batcher) {
    return batcher->records > 0 || open_agenda(batcher)->notices.size > 0 ||
           asked_snapshot(batcher) || gk_engine_has_backlog(batcher->daemon->engine, NULL);
}

/* A batch is timed from its own first record. But once the last step of a sweep has gone, the next
 * batch is timed from that sweep's, so that the whole of it counts once. */
static void time_next_batch(gk_batcher *batcher) {
    int64_t oldest_ns = 0;
    gk_engine_has_backlog(batcher->daemon->engine, &oldest_ns);
    bool has_ended = batcher->sweep_ns && oldest_ns != batcher->sweep_ns;
    open_agenda(batcher)->arrival_ns = has_ended ? batcher->sweep_ns : 0;
    if (has_ended) atomic_store(&batcher->daemon->wants_probe, true);
    batcher->sweep_ns = oldest_ns;
}

static void submit(gk_batcher *batcher) {
    gk_daemon *daemon = batcher->daemon;
    gk_fault fault = {"out of memory for a batch"};
    int64_t start_ns = gk_steady_ns();
    gk_count(&daemon->counters, GK_COUNTER_BATCHES, has_work(batcher));
    atomic_store_explicit(&daemon->wants_probe, false, memory_order_relaxed);
    plan_snapshot(batcher);
    gk_agenda *agenda = open_agenda(batcher);
    int64_t arrival_ns = batcher->records ? batcher->first_ns : 0;
    agenda->ticket = daemon->scribe ? gk_scribe_ticket(daemon->scribe) : 0;
    gk_charter_seal(&batcher->desk->charter, agenda);
    if (agenda->notices.failed || agenda->charts.failed || agenda->read_outs.failed ||
        batcher->topic.failed || !gk_planner_seal(&batcher->planner, agenda, start_ns) ||
        !gk_engine_submit(daemon->engine, &fault)) {
        gk_daemon_fail(daemon, fault.message);
        return;
    }
    int64_t end_ns = gk_steady_ns();
    gk_bell_ring(&daemon->publisher_bell);
    if (arrival_ns) {
        gk_histogram_add(&daemon->counters.stages[GK_TIMED_FILL], start_ns - arrival_ns);
        gk_histogram_add(&daemon->counters.stages[GK_TIMED_SEAL], end_ns - start_ns);
    }
    batcher->busy_until_ns = end_ns + READING_SHARE * (end_ns - start_ns);
    gk_planner_end_trial(&batcher->planner);
    batcher->batch++;
    agenda = open_agenda(batcher);
    time_next_batch(batcher);
    agenda->ends_snapshot = agenda->has_barrier = false;
    gk_buffer_clear(&agenda->notices);
    gk_buffer_clear(&agenda->read_outs);
    gk_buffer_clear(&agenda->charts);
}

static bool engine_is_free(gk_daemon *daemon) {
    if (gk_engine_can_submit(daemon->engine)) return true;
    atomic_store(&daemon->awaits_engine, true);
    return gk_engine_can_submit(daemon->engine);
}

bool gk_batcher_step(gk_batcher *batcher, bool input_waits, int64_t now_ns) {
    if (!has_work(batcher) && !atomic_load(&batcher->daemon->wants_probe) &&
        now_ns < gk_planner_due_ns(&batcher->planner))
        return false;
    if ((input_waits && now_ns < batcher->busy_until_ns) || !engine_is_free(batcher->daemon))
        return false;
    gk_engine_ration(batcher->daemon->engine,
                     (uint32_t)gk_settings(batcher->daemon)->batch_step_rows, batcher->first_ns);
    gk_batcher_cut(batcher);
    return true;
}

int64_t gk_batcher_due_ns(gk_batcher *batcher) {
    int64_t due_ns = gk_planner_due_ns(&batcher->planner);
    return due_ns == INT64_MAX || engine_is_free(batcher->daemon) ? due_ns : INT64_MAX;
}

void gk_batcher_cut(gk_batcher *batcher) {
    gk_daemon *daemon = batcher->daemon;
    while (!atomic_load(&daemon->has_failed) && !engine_is_free(daemon))
        gk_bell_wait(&daemon->ingest_bell, (void *[]){NULL}, INT64_MAX);
    if (!atomic_load(&daemon->has_failed)) submit(batcher);
    batcher->records = 0;
}

void gk_batcher_free(gk_batcher *batcher) {
    gk_buffer_free(&batcher->topic);
    gk_planner_free(&batcher->planner);
}
