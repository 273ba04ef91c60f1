#include "tests/fuzz/replica.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "daemon/risk/scenarios.h"
#include "daemon/state/checkpoint.h"

static gk_replica *running;
static int saved_fd;

static void take_row(gk_replica *r, const gk_result *part, uint32_t row) {
    gk_row_key key = part->keys[row];
    gk_text symbol = gk_name_text(gk_name_at(&r->daemon->directory.contracts, key.contract));
    uint64_t hash = XXH64(symbol.data, symbol.size, key.status << 8 | key.vol_source);
    for (int column = 0; column < GK_COL_COUNT; column++)
        if (part->columns[column]) hash = XXH64(&part->columns[column][row], sizeof(gk_cell), hash);
    double iv = part->columns[GK_COL_IV][row].real;
    require(key.status <= GK_STATUS_REMOVED && key.vol_source <= GK_VOL_SMILE);
    require(key.status != GK_STATUS_OK || (iv > 0 && isfinite(iv)));
    require(gk_buffer_pad(&r->rows, (key.contract + 1) * sizeof hash));
    ((uint64_t *)r->rows.data)[key.contract] = key.status == GK_STATUS_REMOVED ? 0 : hash | 1;
}

static void take_bars(gk_replica *r, const gk_bar_result *part) {
    const gk_bar_columns *bars = &part->bars;
    for (uint32_t row = 0; row < part->rows; row++) {
        require(bars->low[row] <= fmin(bars->open[row], bars->close[row]));
        require(bars->high[row] >= fmax(bars->open[row], bars->close[row]));
        uint64_t hash = XXH64(&bars->close[row], sizeof(double), (uint64_t)bars->ts[row]);
        for (size_t column = 0; column < gk_indicator_set_columns(r->daemon->indicators); column++)
            hash = XXH64(&part->values[column * part->rows + row], sizeof(double), hash);
        r->bars += hash;
    }
}

/* Stands in for the analyst. */
static void take_round(gk_replica *r, gk_agenda *agenda, const gk_result *part) {
    static gk_analyzer *analyzer;
    gk_round *round = agenda->round;
    gk_fault fault;
    gk_buffer_append(&round->reports[part->report], part->items, part->item_bytes);
    if (!part->is_last) return;
    if (!analyzer)
        analyzer = gk_analyzer_create(&(gk_options){GK_BACKEND_CPU, .threads = 1}, &fault);
    r->cells.width = gk_shift_cells(&r->daemon->grid);
    require(gk_scenarios_run(&r->cells, analyzer, &r->daemon->grid, round, &fault));
    require(gk_surfaces_run(&r->surfaces, analyzer, round, &fault));
    for (size_t i = 0; i < GK_LENGTH(round->letters, gk_letter); i++) {
        const gk_letter *letter = GK_ARRAY(round->letters, gk_letter) + i;
        if (letter->is_frame) r->frames += XXH64(letter->table.data, letter->table.size, 0);
    }
    gk_round_free(round);
    agenda->round = NULL;
    atomic_fetch_sub(&r->daemon->rounds, 1);
}

/* Stands in for the publisher. */
static void drain(gk_replica *r) {
    gk_result part;
    gk_fault fault;
    for (gk_next next; (next = gk_engine_next(r->daemon->engine, &part, &fault)) != GK_NEXT_IDLE;) {
        require(next == GK_NEXT_READY);
        for (uint32_t row = 0; row < part.rows; row++) take_row(r, &part, row);
        if (part.bars) take_bars(r, part.bars);
        gk_agenda *agenda = gk_agenda_of(r->daemon, part.batch);
        require(gk_chronicle_take(&r->chronicle, agenda, &part));
        require(gk_bookkeeper_take(&r->bookkeeper, &r->outlet, agenda, &part));
        if (agenda->round) take_round(r, agenda, &part);
        gk_engine_release(r->daemon->engine);
    }
}

/* ---- The linker sends the daemon's calls here ---- */

void __wrap_gk_bell_wait(gk_bell *bell, void *const *sockets, int64_t deadline_ns);
void __wrap_gk_names_free(gk_names *names);
gk_engine *__wrap_gk_engine_create(const gk_options *options, uint32_t columns, gk_fault *fault);
gk_engine *__real_gk_engine_create(const gk_options *options, uint32_t columns, gk_fault *fault);
int __wrap_gk_store_create(const gk_store *store, const gk_file_head *head, gk_draft *draft);
int __wrap_gk_store_publish(const gk_store *store, const gk_draft *draft);
void __wrap_gk_store_finish(const gk_store *store, gk_draft *draft);

/* With one thread, the batcher would wait for ever. */
void __wrap_gk_bell_wait(gk_bell *bell, void *const *sockets, int64_t deadline_ns) {
    (void)bell, (void)sockets, (void)deadline_ns;
    drain(running);
}

/* Walking whole pages would take most of a run. */
void __wrap_gk_names_free(gk_names *names) {
    for (uint32_t i = 0; names->pages[0] && i < GK_REPLICA_INPUT_BYTES; i++)
        if (gk_name_at(names, i)->size > sizeof names->pages[0]->bytes)
            free(gk_name_at(names, i)->far);
    free(names->pages[0]);
}

/* Small parts are quick to allocate, and a few rows reach their edges. */
gk_engine *__wrap_gk_engine_create(const gk_options *options, uint32_t columns, gk_fault *fault) {
    gk_options small = *options;
    small.part_rows = 4;
    return __real_gk_engine_create(&small, columns, fault);
}

/* A checkpoint goes to memory. */
int __wrap_gk_store_create(const gk_store *store, const gk_file_head *head, gk_draft *draft) {
    (void)store;
    char bytes[GK_FILE_HEAD_BYTES];
    gk_file_head_pack(bytes, head);
    *draft = (gk_draft){*head, memfd_create("checkpoint", MFD_CLOEXEC), sizeof bytes};
    require(write(draft->fd, bytes, sizeof bytes) == sizeof bytes);
    return 0;
}

int __wrap_gk_store_publish(const gk_store *store, const gk_draft *draft) {
    (void)store, (void)draft;
    return 0;
}

void __wrap_gk_store_finish(const gk_store *store, gk_draft *draft) {
    (void)store;
    saved_fd = draft->fd;
}

/* ---- A run ---- */

/* The directory's table of ids is slow to come from the sanitizer's heap, so it borrows this. */
static uint32_t *blank_ids(void) {
    const size_t bytes = sizeof(uint32_t) << 24;
    static void *ids;
    if (ids) munmap(ids, bytes);
    ids = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
               0);
    require(ids != MAP_FAILED);
    return ids;
}

static const gk_config *settings(void) {
    static const char *const pairs[][2] = {
        {"engine.backend", "cpu"},       {"engine.threads", "1"},
        {"indicators.bars", "tick 1s"},  {"indicators.compute", "sma:2 rsi:2 bbands:2:2 vwap"},
        {"limits.max_contracts", "6"},   {"limits.max_underlyings", "6"},
        {"indicators.max_symbols", "3"}, {"indicators.keep", "2"},
        {"limits.max_books", "2"},       {"limits.max_positions", "3"},
        {"scenario.spot_shifts", "0.1"}, {"scenario.vol_shifts", "-0.1"},
    };
    static gk_config config;
    gk_error error;
    if (config.engine_threads) return &config;
    gk_config_init(&config);
    for (size_t i = 0; i < GK_COUNT(pairs); i++)
        require(gk_config_set(&config, gk_text_of(pairs[i][0]), pairs[i][1], false, &error));
    return &config;
}

static void check_counts(const gk_counters *counters, int64_t contracts) {
    int64_t rejected = 0;
    for (int reason = 0; reason < GK_REASON_COUNT; reason++)
        rejected += gk_counted(counters, GK_COUNTER_BY_REASON + reason);
    require(gk_counted(counters, GK_COUNTER_REJECTED) == rejected);
    require(gk_counted(counters, GK_COUNTER_RECORDS) ==
            gk_counted(counters, GK_COUNTER_APPLIED) + gk_counted(counters, GK_COUNTER_CONFLATED) +
                rejected);
    require(gk_counted(counters, GK_COUNTER_CONTRACTS) == contracts);
    for (int counter = 0; counter < GK_COUNTER_COUNT; counter++)
        require(gk_counted(counters, (gk_counter)counter) >= 0);
}

void gk_replica_start(gk_replica *r) {
    gk_error error;
    *r = (gk_replica){gk_daemon_create(settings(), &error), .loader = {&r->intake, &r->chronicle}};
    require(r->daemon);
    running = r;
    r->daemon->directory.small_ids = blank_ids();
    r->outlet.daemon = r->daemon;
    require(gk_chronicle_start(&r->chronicle, &r->outlet));
    gk_intake_start(&r->intake, r->daemon);
}

void gk_replica_free(gk_replica *r) {
    running = NULL;
    r->daemon->directory.small_ids = NULL;
    gk_loader_free(&r->loader);
    gk_intake_free(&r->intake);
    gk_chronicle_free(&r->chronicle);
    gk_bookkeeper_free(&r->bookkeeper);
    gk_register_free(&r->cells);
    gk_surfaces_free(&r->surfaces);
    gk_outlet_close(&r->outlet);
    gk_daemon_destroy(r->daemon);
    gk_buffer_free(&r->rows);
}

/* The copy is freed at once, so that anything that still borrows from the message shows. */
void gk_replica_take(gk_replica *r, gk_text body) {
    char *copy = gk_fuzz_copy(body);
    gk_intake_messages(&r->intake, &(gk_arrival){{copy, body.size}, 1}, 1, GK_FUZZ_NOW);
    free(copy);
}

void gk_replica_analyze(gk_replica *r) {
    drain(r);
    r->frames = 0;
    r->daemon->snapshots[GK_LANE_SLOW].prefix = gk_text_of("s");
    atomic_store(&r->daemon->snapshots[GK_LANE_SLOW].stage, GK_SNAPSHOT_ASKED);
    gk_batcher_cut(&r->intake.batcher);
}

static uint64_t hash_totals(gk_replica *r) {
    uint64_t hash = 0;
    int64_t positions = 0;
    gk_lines *lines = &r->bookkeeper.lines;
    for (uint32_t book = 0; book < gk_holdings_books(&r->intake.desk.holdings); book++) {
        gk_register_rows(&r->bookkeeper.totals, book, lines);
        const gk_census *whole = &GK_ARRAY(lines->lines, gk_line)[gk_lines_count(lines) - 1].census;
        positions += whole->positions;
        hash = XXH64(whole, sizeof *whole, XXH64(lines->values.data, lines->values.size, hash));
    }
    require(positions == gk_counted(&r->daemon->counters, GK_COUNTER_POSITIONS));
    return hash;
}

uint64_t gk_replica_settle(gk_replica *r) {
    int64_t contracts = 0;
    uint64_t sum = 0;
    gk_batcher_cut(&r->intake.batcher);
    drain(r);
    for (size_t i = 0; i < r->rows.size / sizeof(uint64_t); i++) {
        contracts += ((uint64_t *)r->rows.data)[i] != 0;
        sum += ((uint64_t *)r->rows.data)[i];
    }
    require(!atomic_load(&r->daemon->has_failed));
    check_counts(&r->daemon->counters, contracts);
    return sum + hash_totals(r);
}

/* ---- Checkpoints ---- */

int gk_replica_save(gk_replica *r) {
    gk_checkpoint checkpoint = {0};
    gk_error error;
    gk_checkpoint_freeze(&checkpoint, &r->intake);
    gk_replica_settle(r);
    require(gk_checkpoint_write(&checkpoint, &r->chronicle, NULL, 1, &error));
    gk_checkpoint_free(&checkpoint);
    return saved_fd;
}

void gk_replica_read(int fd, void (*take)(void *user, gk_text table), void *user) {
    gk_journal_reader reader;
    gk_journal_entry entry = {0};
    gk_error error;
    require(gk_journal_open(&reader, fd, &error));
    while (entry.kind != GK_ENTRY_END) {
        require(gk_journal_next(&reader, &entry, &error) == GK_JOURNAL_ENTRY);
        if (entry.kind == GK_ENTRY_TABLE) take(user, entry.body);
    }
    gk_journal_close(&reader);
}

static void must_load(void *loader, gk_text table) {
    gk_error error;
    if (!gk_loader_take(loader, table, &error)) gk_fuzz_fail(__FILE__, __LINE__, error.message);
}

void gk_replica_restart(gk_replica *r) {
    int fd = gk_replica_save(r);
    uint64_t bars = r->bars;
    gk_replica_free(r);
    gk_replica_start(r);
    r->bars = bars;
    gk_replica_read(fd, must_load, &r->loader);
}
