#include "daemon/intake.h"

#include <inttypes.h>

#include "daemon/duty.h"
#include "daemon/state/scribe.h"
#include "proto/clock.h"
#include "proto/tick.h"

/* However short a message is, it takes as long to replay as this much of a table. */
#define LEAST_REPLAY_BYTES 256

_Static_assert(GK_MOST_ARRIVALS <= GK_DECODE_BLOCK, "they are looked up as one block");

static void count_records(gk_intake *intake, size_t count) {
    gk_count(&intake->daemon->counters, GK_COUNTER_RECORDS, (int64_t)count);
    if (intake->source) intake->source->records += (int64_t)count;
}

/* A count that is nil if it is negative. */
static void pack_count(gk_buffer *out, const char *key, int64_t count) {
    gk_pack_string(out, key);
    if (count < 0) gk_pack_nil(out);
    else gk_pack_int(out, count);
}

static gk_buffer *start_notice(gk_intake *intake) {
    gk_buffer *pairs = &intake->pairs;
    gk_buffer_clear(pairs);
    gk_pack_string(pairs, "source");
    if (intake->source) gk_pack_text(pairs, gk_source_name(intake->source));
    else gk_pack_nil(pairs);
    return pairs;
}

static void post_notice(gk_intake *intake, gk_notice notice, size_t pairs) {
    if (intake->pairs.failed) gk_daemon_fail(intake->daemon, "out of memory for a notice");
    else gk_batcher_post(&intake->batcher, notice, pairs, gk_buffer_text(&intake->pairs));
}

static void report(gk_intake *intake, const gk_reject *reject) {
    gk_counters *counters = &intake->daemon->counters;
    const char *reason = gk_reason_names[reject->reason];
    uint64_t suppressed;
    gk_count(counters, GK_COUNTER_REJECTED, 1);
    gk_count(counters, GK_COUNTER_BY_REASON + reject->reason, 1);
    if (intake->source) intake->source->rejected++;
    if (intake->is_replaying) return;
    gk_log_throttled(&intake->reject_logs[reject->reason], "rejected (%s): %s", reason,
                     reject->detail.message);
    if (!gk_throttle_pass(&intake->reject_posts[reject->reason], 100, GK_SECOND / 10, &suppressed))
        return;
    gk_buffer *pairs = start_notice(intake);
    pack_count(pairs, "source_seq", intake->source_seq);
    gk_pack_key_string(pairs, "reason", reason);
    gk_pack_key_string(pairs, "detail", reject->detail.message);
    gk_pack_key_int(pairs, "position", reject->position);
    gk_pack_key_int(pairs, "suppressed", (int64_t)suppressed);
    post_notice(intake, GK_NOTICE_REJECT, 6);
}

static void take_reject(void *user, const gk_reject *reject) {
    count_records(user, 1);
    report(user, reject);
}

static void take_source(void *user, gk_text name, int64_t seq) {
    gk_intake *intake = user;
    intake->source = gk_sources_hear(&intake->sources, name, seq, &intake->daemon->counters);
    intake->source_seq = seq;
}

/* A gateway's, for live input; or NULL. */
static gk_duty *router_of(const gk_intake *intake) {
    return intake->desk.only_routes && !intake->is_replaying ? intake->daemon->duty : NULL;
}

static void take_barrier(gk_intake *intake, const gk_record *barrier) {
    gk_buffer *pairs = start_notice(intake);
    gk_pack_string(pairs, "tag");
    gk_pack_object(pairs, &barrier->tag);
    pack_count(pairs, "records", intake->source ? intake->source->records : -1);
    pack_count(pairs, "rejected", intake->source ? intake->source->rejected : -1);
    count_records(intake, 1);
    gk_count(&intake->daemon->counters, GK_COUNTER_APPLIED, 1);
    if (intake->is_replaying) return;
    gk_duty *router = router_of(intake);
    if (router && !pairs->failed) {
        router->defer(router, gk_buffer_text(pairs));
        return;
    }
    post_notice(intake, GK_NOTICE_BARRIER, GK_BARRIER_PAIRS);
    gk_batcher_cut(&intake->batcher);
}

/* Looks up ticks, and starts to fetch what applying them will touch. */
static void look_ahead(const gk_intake *intake, const gk_record *ticks, size_t count,
                       gk_ref *refs) {
    const gk_directory *directory = &intake->daemon->directory;
    gk_directory_resolve_all(directory, ticks, count, refs);
    if (!router_of(intake)) {
        gk_engine_prefetch(intake->daemon->engine, refs, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (gk_is_contract(refs[i]))
            __builtin_prefetch(&gk_directory_name(directory, refs[i])->ticker);
}

/* Applies records of one type, which all fit in the batch. */
static void apply(gk_intake *intake, const gk_record *records, size_t count) {
    const gk_directory *directory = &intake->daemon->directory;
    gk_duty *router = router_of(intake);
    gk_ref refs[GK_DECODE_BLOCK];
    /* Ticks make a symbol known at most, so those already known can be looked up ahead. */
    bool are_ticks = records->type == GK_RECORD_QUOTE || records->type == GK_RECORD_TRADE;
    size_t resolved = are_ticks && count > 1 ? count : 0;
    if (resolved) look_ahead(intake, records, resolved, refs);

    gk_counters *counters = &intake->daemon->counters;
    int64_t conflated = gk_counted(counters, GK_COUNTER_CONFLATED);
    int64_t applied = 0;
    for (size_t i = 0; i < count; i++) {
        gk_reject reject;
        gk_ref ref = i < resolved ? refs[i] : GK_NONE;
        if (ref == GK_NONE) ref = gk_directory_resolve(directory, &records[i]);
        if (router ? router->route(router, &records[i], ref, &reject)
                   : gk_desk_apply(&intake->desk, &records[i], ref, &reject)) {
            applied++;
            continue;
        }
        reject.position = records[i].position;
        gk_reject_blame(&reject, &records[i]);
        report(intake, &reject);
        if (atomic_load(&intake->daemon->has_failed)) return;
    }
    /* A quote that replaces another takes that one's place among the applied. */
    conflated = gk_counted(counters, GK_COUNTER_CONFLATED) - conflated;
    gk_count(counters, GK_COUNTER_APPLIED, applied - conflated);
}

static void take_records(void *user, const gk_record *records, size_t count) {
    gk_intake *intake = user;
    for (size_t at = 0; records->type == GK_RECORD_BARRIER && at < count; at++)
        take_barrier(intake, &records[at]);
    for (size_t at = 0; records->type != GK_RECORD_BARRIER && at < count;) {
        size_t room = (size_t)gk_batcher_room(&intake->batcher);
        size_t taken = count - at < room ? count - at : room;
        if (atomic_load(&intake->daemon->has_failed)) return;
        gk_batcher_admit(&intake->batcher, taken, intake->arrival_ns);
        count_records(intake, taken);
        apply(intake, records + at, taken);
        at += taken;
    }
}

/* What take_records would do, if they are all of contracts and all fit in the batch. */
static bool take_quotes(void *user, const gk_quotes *quotes) {
    gk_intake *intake = user;
    gk_daemon *daemon = intake->daemon;
    size_t count = quotes->count;
    gk_ref refs[GK_QUOTE_BLOCK];
    if (intake->desk.only_routes ||
        !gk_directory_find_contracts(&daemon->directory, quotes->ids, count, refs) ||
        gk_batcher_room(&intake->batcher) < (int64_t)count || atomic_load(&daemon->has_failed))
        return false;
    gk_batcher_admit(&intake->batcher, count, intake->arrival_ns);
    count_records(intake, count);
    gk_engine_prefetch(daemon->engine, refs, count);
    int64_t conflated = 0;
    for (size_t i = 0; i < count; i++)
        conflated += gk_engine_quote(daemon->engine, refs[i], quotes->bids[i], quotes->asks[i],
                                     quotes->ts[i]);
    gk_count(&daemon->counters, GK_COUNTER_CONFLATED, conflated);
    gk_count(&daemon->counters, GK_COUNTER_APPLIED, (int64_t)count - conflated);
    return true;
}

void gk_intake_adopt(gk_intake *intake, const gk_config *rules) {
    intake->decoder.limits =
        (gk_limits){(size_t)rules->limits_max_symbol_bytes, rules->limits_max_rate,
                    rules->limits_max_ahead_s * GK_SECOND};
    gk_desk_adopt(&intake->desk, rules);
}

void gk_intake_refresh(gk_intake *intake) {
    const gk_config *settings = gk_settings(intake->daemon);
    /* A worker follows its gateway's, which come in the log. */
    if (settings == intake->desk.rules || gk_role_of(intake->daemon) == GK_ROLE_WORKER) return;
    gk_intake_adopt(intake, settings);
    if (intake->daemon->scribe) gk_scribe_add_rules(intake->daemon->scribe, settings);
    atomic_store(&intake->daemon->wants_probe, true); /* a new rate changes rows */
}

static void note(gk_intake *intake, gk_text body, int64_t wall_ns) {
    intake->replay_bytes +=
        body.size > LEAST_REPLAY_BYTES ? (int64_t)body.size : LEAST_REPLAY_BYTES;
    if (intake->daemon->scribe) gk_scribe_add_message(intake->daemon->scribe, body, wall_ns);
}

static void start_message(gk_intake *intake, int64_t now_ns, bool is_replaying) {
    intake->arrival_ns = now_ns;
    intake->source = NULL;
    intake->source_seq = -1;
    intake->is_replaying = is_replaying;
}

void gk_intake_replay(gk_intake *intake, gk_text body, int64_t wall_ns) {
    start_message(intake, 0, true);
    note(intake, body, wall_ns);
    gk_decode(&intake->decoder, body, wall_ns);
}

static void start_live_message(gk_intake *intake, gk_text body, int64_t now_ns) {
    start_message(intake, now_ns, false);
    gk_count(&intake->daemon->counters, GK_COUNTER_MESSAGES, 1);
    gk_count(&intake->daemon->counters, GK_COUNTER_BYTES, (int64_t)body.size);
}

void gk_intake_relay(gk_intake *intake, gk_text body, int64_t wall_ns, int64_t now_ns) {
    start_live_message(intake, body, now_ns);
    gk_decode(&intake->decoder, body, wall_ns);
}

static bool is_readable(const gk_intake *intake, const gk_arrival *arrival) {
    return arrival->frames <= 2 &&
           (int64_t)arrival->body.size <= intake->daemon->config->limits_max_message_bytes;
}

static void refuse_message(gk_intake *intake, const gk_arrival *arrival) {
    gk_reject reject = {0};
    if (arrival->frames > 2)
        gk_refuse(&reject, GK_REASON_MALFORMED,
                  "the message has %zu frames; send [body] or [topic, body]", arrival->frames);
    else
        gk_refuse(&reject, GK_REASON_TOO_LARGE,
                  "the message has %zu bytes; limits.max_message_bytes is %" PRId64,
                  arrival->body.size, intake->daemon->config->limits_max_message_bytes);
    take_reject(intake, &reject);
}

static void take_message(gk_intake *intake, const gk_arrival *arrival, int64_t wall_ns,
                         int64_t now_ns) {
    start_live_message(intake, arrival->body, now_ns);
    if (!is_readable(intake, arrival)) {
        refuse_message(intake, arrival);
        return;
    }
    note(intake, arrival->body, wall_ns);
    gk_decode(&intake->decoder, arrival->body, wall_ns);
}

/* Takes the leading messages that are each one tick, as take_message would, and counts them. */
static size_t take_ticks(gk_intake *intake, const gk_arrival *arrivals, size_t most,
                         int64_t wall_ns, int64_t now_ns) {
    gk_record ticks[GK_MOST_ARRIVALS];
    gk_origin origins[GK_MOST_ARRIVALS];
    gk_ref refs[GK_MOST_ARRIVALS];
    size_t count = 0;
    for (; count < most && is_readable(intake, &arrivals[count]); count++) {
        gk_text rest = arrivals[count].body;
        if (!gk_tick_read(&intake->decoder.limits, &rest, wall_ns, &ticks[count],
                          &origins[count]) ||
            rest.size > 0)
            break;
    }
    if (count > 1) look_ahead(intake, ticks, count, refs);
    for (size_t i = 0; i < count; i++) {
        start_live_message(intake, arrivals[i].body, now_ns);
        note(intake, arrivals[i].body, wall_ns);
        if (origins[i].source.data) take_source(intake, origins[i].source, origins[i].seq);
        take_records(intake, &ticks[i], 1);
    }
    return count;
}

void gk_intake_messages(gk_intake *intake, const gk_arrival *arrivals, size_t count,
                        int64_t now_ns) {
    gk_intake_refresh(intake);
    int64_t wall_ns = gk_wall_ns();
    for (size_t at = 0; at < count; at++) {
        at += take_ticks(intake, arrivals + at, count - at, wall_ns, now_ns);
        if (at < count) take_message(intake, &arrivals[at], wall_ns, now_ns);
    }
}

void gk_intake_clock(gk_intake *intake, int64_t now_ns) {
    gk_record clock = {GK_RECORD_CLOCK, GK_HAS(TS), .ts = gk_wall_ns()};
    if (intake->desk.only_routes) {
        intake->daemon->duty->route(intake->daemon->duty, &clock, GK_NONE, &(gk_reject){0});
        return;
    }
    gk_buffer_clear(&intake->pairs);
    gk_record_pack(&intake->pairs, &clock);
    note(intake, gk_buffer_text(&intake->pairs), clock.ts);
    gk_batcher_room(&intake->batcher);
    gk_batcher_admit(&intake->batcher, 1, now_ns);
    gk_desk_clock(&intake->desk, clock.ts);
}

void gk_intake_start(gk_intake *intake, gk_daemon *daemon) {
    intake->daemon = intake->batcher.daemon = daemon;
    intake->desk.daemon = intake->desk.charter.daemon = daemon;
    intake->batcher.desk = intake->batcher.planner.desk = &intake->desk;
    intake->desk.only_routes = gk_role_of(daemon) == GK_ROLE_GATEWAY;
    daemon->books = &intake->desk.holdings.books;
    intake->decoder.sink = (gk_sink){intake, take_source, take_records, take_reject, take_quotes};
    gk_intake_adopt(intake, daemon->config);
}

void gk_intake_free(gk_intake *intake) {
    gk_decoder_free(&intake->decoder);
    gk_desk_free(&intake->desk);
    gk_batcher_free(&intake->batcher);
    gk_buffer_free(&intake->pairs);
}
