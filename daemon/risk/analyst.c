#include "daemon/risk/analyst.h"

#include <assert.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/risk/scenarios.h"
#include "daemon/risk/surfaces.h"
#include "daemon/thread.h"
#include "proto/clock.h"

/* A timed round waits for all others, a barrier's holds up the publisher, and slow requests go
 * singly.
 */
enum { MOST_ROUNDS = 4 };

enum { NICER = 5 };

/* A round of many underlyings is tens of megabytes, and ticks would queue behind it if it went at
 * once. So it goes at 125 MB a second. It makes up for the time that the publisher has just spent
 * on a part, lest heavy ticks starve it, but for no more than this much of a sleep. */
#define NS_A_BYTE 8
#define LONGEST_SLEEP_NS GK_MILLISECOND

struct gk_analyst {
    gk_daemon *daemon;
    gk_round *rounds[MOST_ROUNDS]; /* a ring */
    uint64_t given, delivered;
    uint64_t subscribed; /* how many had been given with the last that a barrier waits for */
    int64_t paced_ns;    /* when the bytes sent so far are paid for */
    /* The memory of past reports. Fresh pages would hold up ticks many times as long as the copy.
     */
    gk_buffer spares[GK_REPORT_COUNT];
    atomic_ullong done, steps;
    sem_t summons; /* for a round, or to end */
    pthread_t thread;
    atomic_bool is_ending;

    _Atomic(gk_analyzer *) analyzer; /* the thread's, like the rest */
    gk_register cells;
    gk_surfaces surfaces;
};

/* ---- The thread ---- */

/* On a CPU, it and its workers take half of the cores and give way to ticks. They are not merely
 * idle tasks, since a barrier that waited for those on a busy host would stop everything. A thread
 * that feeds a GPU keeps its priority, as it holds the driver's locks now and then. */
static gk_analyzer *make_analyzer(const gk_daemon *daemon, gk_fault *fault) {
    gk_options options = gk_daemon_engine_options(daemon->config);
    gk_cpu_info cpu;
    options.backend = gk_engine_info(daemon->engine)->backend;
    if (options.backend == GK_BACKEND_CPU) {
        gk_cpu_describe(&cpu);
        options.threads = ((options.threads ? options.threads : cpu.cores) + 1) / 2;
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICER); /* this thread's */
    }
    return gk_analyzer_create(&options, fault);
}

static void time_stage(gk_analyst *analyst, gk_timed_stage stage, bool had_work,
                       int64_t *since_ns) {
    int64_t now_ns = gk_steady_ns();
    if (had_work) gk_histogram_add(&analyst->daemon->counters.stages[stage], now_ns - *since_ns);
    *since_ns = now_ns;
}

static bool work(gk_analyst *analyst, gk_round *round, gk_fault *fault) {
    gk_analyzer *analyzer = atomic_load(&analyst->analyzer);
    int64_t since_ns = gk_steady_ns();
    if (!gk_scenarios_run(&analyst->cells, analyzer, &analyst->daemon->grid, round, fault))
        return false;
    time_stage(analyst, GK_TIMED_SCENARIO, round->accounts.entries.size > 0, &since_ns);
    if (!gk_surfaces_run(&analyst->surfaces, analyzer, round, fault)) return false;
    time_stage(analyst, GK_TIMED_SURFACE, round->surfaces.size > 0, &since_ns);
    return true;
}

static void *run(void *argument) {
    gk_analyst *analyst = argument;
    gk_fault fault;
    atomic_store(&analyst->analyzer, make_analyzer(analyst->daemon, &fault));
    for (bool ok = atomic_load(&analyst->analyzer) != NULL; ok;) {
        if (sem_wait(&analyst->summons) != 0) continue;
        if (atomic_load(&analyst->is_ending)) return NULL;
        fault = (gk_fault){"out of memory for scenarios or smiles"};
        ok = work(analyst, analyst->rounds[atomic_load(&analyst->done) % MOST_ROUNDS], &fault);
        atomic_fetch_add(&analyst->done, ok);
        gk_bell_ring(&analyst->daemon->publisher_bell);
    }
    if (!atomic_load(&analyst->is_ending)) gk_daemon_fail(analyst->daemon, fault.message);
    return NULL;
}

/* ---- The publisher's side ---- */

gk_analyst *gk_analyst_create(gk_daemon *daemon) {
    gk_analyst *analyst = calloc(1, sizeof *analyst);
    if (!analyst) return NULL;
    analyst->daemon = daemon;
    analyst->cells.width = gk_shift_cells(&daemon->grid);
    sem_init(&analyst->summons, 0, 0);
    return analyst;
}

void gk_analyst_destroy(gk_analyst *analyst) {
    if (!analyst) return;
    atomic_store(&analyst->is_ending, true);
    if (atomic_load(&analyst->analyzer)) gk_analyzer_cancel(atomic_load(&analyst->analyzer));
    sem_post(&analyst->summons);
    if (analyst->given) pthread_join(analyst->thread, NULL);
    for (; analyst->delivered < analyst->given; analyst->delivered++)
        gk_round_free(analyst->rounds[analyst->delivered % MOST_ROUNDS]);
    gk_analyzer_destroy(atomic_load(&analyst->analyzer));
    for (int report = 0; report < GK_REPORT_COUNT; report++)
        gk_buffer_free(&analyst->spares[report]);
    gk_register_free(&analyst->cells);
    gk_surfaces_free(&analyst->surfaces);
    sem_destroy(&analyst->summons);
    free(analyst);
}

static void keep_larger(gk_buffer *kept, gk_buffer *other) {
    if (other->capacity <= kept->capacity) return;
    gk_buffer smaller = *kept;
    *kept = *other;
    *other = smaller;
    gk_buffer_clear(kept);
}

bool gk_analyst_take(gk_analyst *analyst, gk_agenda *agenda, const gk_result *part) {
    gk_round *round = agenda->round;
    if (!round) return true;
    gk_buffer *items = &round->reports[part->report];
    if (!items->data) keep_larger(items, &analyst->spares[part->report]);
    if (part->report >= GK_REPORT_LEG) gk_buffer_append(items, part->items, part->item_bytes);
    if (items->failed || !part->is_last) return !items->failed;
    agenda->round = NULL;
    agenda->ends_snapshot &= !round->snapshot;
    if (analyst->given - analyst->delivered == MOST_ROUNDS || analyst->subscribed == UINT64_MAX) {
        /* Only a daemon that is stopping passes barriers by, so this round is never to be done. */
        assert(atomic_load(&analyst->daemon->is_stopping));
        analyst->subscribed = UINT64_MAX;
        gk_round_free(round);
        return true;
    }
    if (analyst->given == 0) analyst->thread = gk_thread_start(run, analyst, "gk-analyst");
    analyst->rounds[analyst->given++ % MOST_ROUNDS] = round;
    if (round->is_subscribed) analyst->subscribed = analyst->given;
    sem_post(&analyst->summons);
    return true;
}

bool gk_analyst_owes(const gk_analyst *analyst) {
    return analyst->delivered < analyst->subscribed;
}

static void end_round(gk_analyst *analyst, gk_round *round) {
    gk_daemon *daemon = analyst->daemon;
    if (round->snapshot) gk_daemon_end_snapshot(daemon, round->snapshot);
    for (int report = 0; report < GK_REPORT_COUNT; report++)
        keep_larger(&analyst->spares[report], &round->reports[report]);
    gk_round_free(round);
    analyst->delivered++;
    atomic_fetch_sub(&daemon->rounds, 1);
    gk_bell_ring(&daemon->ingest_bell);
}

static bool send_letter(gk_outlet *outlet, const gk_round *round, const gk_letter *letter) {
    if (!letter->is_frame)
        return gk_outlet_send_table(outlet, letter->branch, letter->index, &letter->table);
    return gk_outlet_add_frame(outlet, round->snapshot, letter->branch, letter->index,
                               &letter->table);
}

int64_t gk_analyst_due_ns(const gk_analyst *analyst) {
    if (analyst->delivered == atomic_load(&analyst->done)) return INT64_MAX;
    return analyst->rounds[analyst->delivered % MOST_ROUNDS]->snapshot ? 0 : analyst->paced_ns;
}

bool gk_analyst_deliver(gk_analyst *analyst, gk_outlet *outlet, bool is_awaited, int64_t turn_ns) {
    if (analyst->delivered == atomic_load(&analyst->done)) return false;
    int64_t now_ns = gk_steady_ns();
    if (gk_analyst_due_ns(analyst) > now_ns && !is_awaited) return false;
    gk_round *round = analyst->rounds[analyst->delivered % MOST_ROUNDS];
    size_t count = GK_LENGTH(round->letters, gk_letter);
    if (round->sent == 0 || analyst->paced_ns > now_ns) analyst->paced_ns = now_ns;
    if (analyst->paced_ns < turn_ns - LONGEST_SLEEP_NS)
        analyst->paced_ns = turn_ns - LONGEST_SLEEP_NS;
    atomic_fetch_add(&analyst->steps, 1);
    for (; round->sent < count && analyst->paced_ns <= now_ns; round->sent++) {
        gk_letter *letter = GK_ARRAY(round->letters, gk_letter) + round->sent;
        if (!send_letter(outlet, round, letter)) {
            gk_daemon_fail(analyst->daemon, "out of memory for a message");
            return false;
        }
        analyst->paced_ns += NS_A_BYTE * (int64_t)letter->table.size;
        gk_buffer_free(&letter->table);
    }
    if (round->sent == count) end_round(analyst, round);
    return true;
}

uint64_t gk_analyst_progress(const gk_analyst *analyst) {
    const gk_analyzer *analyzer = atomic_load(&analyst->analyzer);
    return atomic_load(&analyst->steps) + (analyzer ? gk_analyzer_progress(analyzer) : 0);
}
