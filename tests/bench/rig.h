/* A real greekd that holds one of the simulator's books. */
#ifndef GK_BENCH_RIG_H
#define GK_BENCH_RIG_H

#include "clients/c/feeder.h"
#include "clients/c/requester.h"
#include "tests/bench/audit.h"
#include "tests/support/daemon.h"

typedef struct {
    gk_test_daemon daemon;
    gk_sim *sim;
    const gk_sim_market *market;
    gk_feeder *feeder;
    gk_requester *requester;
} gk_rig;

/* Returns once the whole book, quoted at the present time, has been published. */
void gk_rig_open(gk_rig *rig, const gk_bench *bench);

/* With no book, and so no `sim` or `market`. `flags` is as for gk_test_daemon_start. */
void gk_rig_open_empty(gk_rig *rig, const char *const *flags);
void gk_rig_close(gk_rig *rig);

/* Sends the opening of another book, and returns once it has been published. */
void gk_rig_load(gk_rig *rig, gk_sim *sim);

/* Loads a second book, with ids and symbols apart from the rig's own. The caller destroys it. */
gk_sim *gk_rig_add_book(gk_rig *rig, const gk_bench *bench);

/* Ends the daemon by a signal and starts another. Returns the seconds from its start until it has
 * echoed a barrier. */
double gk_rig_restart(gk_rig *rig, const gk_bench *bench, int signal);

/* Waits until all the input that the daemon has read is published. */
void gk_rig_sync(gk_rig *rig);

/* Waits until the daemon has counted exactly `records`, refused none, and published them. */
void gk_rig_await_records(gk_rig *rig, double records);

/* A number from `stats`, such as "records" of "counters". `group` may be NULL. */
double gk_rig_stat(gk_rig *rig, const char *group, const char *name);

/* A size from the daemon's /proc/PID/status, such as "VmRSS:". */
double gk_rig_memory_mib(const gk_rig *rig, const char *key);

/* The topic `name` of a family such as GK_TOPIC_GREEKS. It lasts until the next request. */
gk_table gk_rig_snapshot(gk_rig *rig, const char *family, const char *name);

/* The column `name`, which must be there. */
gk_column gk_column_named(const gk_table *table, const char *name);

/* A whole topic comes in the simulator's order, so the search starts at the place `likely`. */
const gk_sim_contract *gk_contract_named(const gk_sim_market *market, uint32_t underlying,
                                         gk_text symbol, size_t likely);

/* A published row of one of `underlying`'s contracts. Columns that the table lacks are 0. */
gk_market_row gk_published_row(const gk_sim_market *market, uint32_t underlying,
                               const gk_table *table, size_t row);

#endif
