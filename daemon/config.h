/* The daemon's settings. One table defines them; docs/configuration.md describes them. */
#ifndef GK_DAEMON_CONFIG_H
#define GK_DAEMON_CONFIG_H

#include <stdint.h>
#include <stdio.h>

#include "gpu/indicators.h"
#include "proto/error.h"
#include "proto/message.h"

#define GK_MAX_FEEDS 64
#define GK_MAX_BAR_SIZES 16

#define GK_DEFAULT_INDICATORS "sma:20 ema:20 rsi:14 macd:12:26:9 bbands:20:2 atr:14 vwap rvol:20"

/* Words, each from malloc. */
typedef struct {
    char **items;
    size_t count;
    bool is_default;
} gk_words;

typedef char *gk_setting_TEXT; /* empty only if its default is */
typedef gk_words gk_setting_LIST;
typedef int64_t gk_setting_WHOLE;
typedef double gk_setting_REAL; /* NaN if its default is empty */
typedef int gk_setting_CHOICE;

#define GK_BETWEEN(low, high) .least = (low), .most = (high)
#define GK_ONE_OF(names) .words = (names)
#define GK_ANY .words = NULL

/* A FIXED setting needs a restart, and the others are reloaded. A RULE decides what input does, so
 * the journal records it, and input is replayed under the rules that it met. */
typedef enum { GK_SCOPE_FIXED, GK_SCOPE_LIVE, GK_SCOPE_RULE } gk_scope;

/* section, key, scope, kind, default, what it may be */
#define GK_SETTINGS(X)                                                                 \
    X(sockets, ingest, FIXED, TEXT, GK_DEFAULT_INGEST, GK_ANY)                         \
    X(sockets, publish, FIXED, TEXT, GK_DEFAULT_PUBLISH, GK_ANY)                       \
    X(sockets, control, FIXED, TEXT, GK_DEFAULT_CONTROL, GK_ANY)                       \
    X(sockets, feeds, FIXED, LIST, "", GK_ANY)                                         \
    X(security, key_file, FIXED, TEXT, "", GK_ANY)                                     \
    X(security, senders, LIVE, LIST, "", GK_ANY)                                       \
    X(security, readers, LIVE, LIST, "", GK_ANY)                                       \
    X(security, feed_keys, FIXED, LIST, "", GK_ANY)                                    \
    X(security, allow_plain, FIXED, CHOICE, "off", GK_ONE_OF(switch_names))            \
    X(state, dir, FIXED, TEXT, "", GK_ANY)                                             \
    X(state, sync_ms, LIVE, WHOLE, "1000", GK_BETWEEN(0, 36e5))                        \
    X(state, checkpoint_bytes, LIVE, WHOLE, "402653184", GK_BETWEEN(1024, 1e15))       \
    X(state, checkpoint_s, LIVE, WHOLE, "600", GK_BETWEEN(1, 1e9))                     \
    X(state, max_bytes, LIVE, WHOLE, "8589934592", GK_BETWEEN(4096, 1e15))             \
    X(cluster, servers, FIXED, LIST, "", GK_ANY)                                       \
    X(cluster, role, FIXED, CHOICE, "worker", GK_ONE_OF(role_names))                   \
    X(cluster, name, FIXED, TEXT, "greekd", GK_ANY)                                    \
    X(cluster, partitions, FIXED, WHOLE, "2", GK_BETWEEN(1, GK_MAX_PARTITIONS))        \
    X(cluster, replicas, FIXED, WHOLE, "3", GK_BETWEEN(1, 5))                          \
    X(cluster, max_bytes, FIXED, WHOLE, "4294967296", GK_BETWEEN(16777216, 1e15))      \
    X(cluster, lease_ms, FIXED, WHOLE, "3000", GK_BETWEEN(400, 6e5))                   \
    X(cluster, topics, FIXED, LIST, "", GK_ANY)                                        \
    X(cluster, credentials_file, FIXED, TEXT, "", GK_ANY)                              \
    X(cluster, user, FIXED, TEXT, "", GK_ANY)                                          \
    X(cluster, password_file, FIXED, TEXT, "", GK_ANY)                                 \
    X(cluster, tls, FIXED, CHOICE, "off", GK_ONE_OF(switch_names))                     \
    X(cluster, ca_file, FIXED, TEXT, "", GK_ANY)                                       \
    X(cluster, cert_file, FIXED, TEXT, "", GK_ANY)                                     \
    X(cluster, key_file, FIXED, TEXT, "", GK_ANY)                                      \
    X(metrics, listen, FIXED, TEXT, "", GK_ANY)                                        \
    X(engine, backend, FIXED, CHOICE, "auto", GK_ONE_OF(gk_backend_names))             \
    X(engine, gpu, FIXED, WHOLE, "0", GK_BETWEEN(0, 255))                              \
    X(engine, threads, FIXED, WHOLE, "0", GK_BETWEEN(0, 1024))                         \
    X(engine, vector, FIXED, CHOICE, "auto", GK_ONE_OF(gk_vector_names))               \
    X(engine, spin_us, LIVE, WHOLE, "0", GK_BETWEEN(0, 1e6))                           \
    X(batch, max_records, LIVE, WHOLE, "16777216", GK_BETWEEN(1, 1e12))                \
    X(batch, step_rows, LIVE, WHOLE, "131072", GK_BETWEEN(0, 1e9))                     \
    X(market, rate, RULE, REAL, "", GK_BETWEEN(-100, 100))                             \
    X(market, clock_ms, LIVE, WHOLE, "0", GK_BETWEEN(0, 864e5))                        \
    X(occ, symbols, RULE, CHOICE, "on", GK_ONE_OF(switch_names))                       \
    X(occ, roots, RULE, LIST, "", GK_ANY)                                              \
    X(indicators, bars, FIXED, LIST, "1m", GK_ANY)                                     \
    X(indicators, compute, FIXED, LIST, GK_DEFAULT_INDICATORS, GK_ANY)                 \
    X(indicators, vwap_reset, FIXED, TEXT, "00:00", GK_ANY)                            \
    X(indicators, keep, FIXED, WHOLE, "400", GK_BETWEEN(0, 1e6))                       \
    X(indicators, max_symbols, RULE, WHOLE, "100000", GK_BETWEEN(1, 1e7))              \
    X(scenario, spot_shifts, FIXED, LIST, "-0.2:0.2:21", GK_ANY)                       \
    X(scenario, vol_shifts, FIXED, LIST, "-0.1:0.1:11", GK_ANY)                        \
    X(scenario, interval_ms, LIVE, WHOLE, "1000", GK_BETWEEN(0, 864e5))                \
    X(surface, interval_ms, LIVE, WHOLE, "1000", GK_BETWEEN(0, 864e5))                 \
    X(input, feed_topics, FIXED, LIST, "", GK_ANY)                                     \
    X(input, queue_messages, FIXED, WHOLE, "1000", GK_BETWEEN(1, 1e8))                 \
    X(input, stale_ms, LIVE, WHOLE, "10000", GK_BETWEEN(0, 864e5))                     \
    X(publish, columns, FIXED, LIST, "", GK_ANY)                                       \
    X(publish, queue_messages, FIXED, WHOLE, "4194304", GK_BETWEEN(1, 1e8))            \
    X(publish, queue_bytes, LIVE, WHOLE, "536870912", GK_BETWEEN(1048576, 1e15))       \
    X(publish, patience_ms, LIVE, WHOLE, "20", GK_BETWEEN(0, 1000))                    \
    X(publish, io_threads, FIXED, WHOLE, "1", GK_BETWEEN(1, 32))                       \
    X(limits, max_symbol_bytes, RULE, WHOLE, "64", GK_BETWEEN(1, 4096))                \
    X(limits, max_message_bytes, FIXED, WHOLE, "67108864", GK_BETWEEN(64, 2147483647)) \
    X(limits, max_request_rows, LIVE, WHOLE, "16777216", GK_BETWEEN(1, 4e9))           \
    X(limits, max_rate, RULE, REAL, "0.5", GK_BETWEEN(0, 100))                         \
    X(limits, max_ahead_s, RULE, WHOLE, "86400", GK_BETWEEN(0, 4e9))                   \
    X(limits, max_contracts, RULE, WHOLE, "16777216", GK_BETWEEN(1, 1e9))              \
    X(limits, max_underlyings, RULE, WHOLE, "4194304", GK_BETWEEN(1, 1e9))             \
    X(limits, max_books, RULE, WHOLE, "65536", GK_BETWEEN(1, 1e9))                     \
    X(limits, max_positions, RULE, WHOLE, "16777216", GK_BETWEEN(1, 1e9))

typedef struct {
#define X(section, key, scope, kind, ...) gk_setting_##kind section##_##key;
    GK_SETTINGS(X)
#undef X
} gk_config;

static inline bool gk_config_is_gateway(const gk_config *config) {
    return config->cluster_role == 1;
}

/* Fills in the defaults. Free it whatever follows. */
void gk_config_init(gk_config *config);
void gk_config_free(gk_config *config);

/* Sets SECTION.KEY. With `appends`, a list keeps the words that it has, unless they are its
 * default. */
bool gk_config_set(gk_config *config, gk_text name, const char *value, bool appends,
                   gk_error *error);

/* Reads an INI file. An error starts with the file's name and the line. */
bool gk_config_load(gk_config *config, const char *path, gk_error *error);

/* Checks what depends on several settings. */
bool gk_config_check(const gk_config *config, gk_error *error);

/* Writes every setting as an INI file. */
void gk_config_print(const gk_config *config, FILE *out);

/* Whether any of the settings that are FIXED, or else any of the others, differ. `names` lists
 * them. */
bool gk_config_compare(const gk_config *a, const gk_config *b, bool fixed, gk_error *names);

bool gk_config_copy_fixed(gk_config *to, const gk_config *from, gk_error *error);

/* The RULE settings as a map from name to text. One that a map lacks keeps its value. */
void gk_config_pack_rules(gk_buffer *out, const gk_config *config);
bool gk_config_read_rules(gk_config *config, const msgpack_object *map, gk_error *error);

/* In the order of indicators.bars, which has their names. */
typedef struct {
    uint32_t count;
    int64_t ns[GK_MAX_BAR_SIZES];
} gk_bar_sizes;

bool gk_config_bar_sizes(const gk_config *config, gk_bar_sizes *sizes, gk_error *error);

/* The set that indicators.compute names, which the caller frees. NULL on failure. */
gk_indicator_set *gk_config_indicators(const gk_config *config, gk_error *error);

/* The `right` column, beside the engine's bits. */
#define GK_COLS_RIGHT (1U << 31)

/* The columns of the greeks/ stream. */
uint32_t gk_config_columns(const gk_config *config);

#endif
