/* From a symbol or an id to what it stands for: a contract, or a ticker, which is any other symbol.
 * The ingest thread alone changes it. Zeroed, it is empty. */
#ifndef GK_DAEMON_DIRECTORY_H
#define GK_DAEMON_DIRECTORY_H

#include "daemon/map.h"
#include "daemon/names.h"
#include "gpu/engine.h"
#include "proto/record.h"

/* A contract's index in the engine, a ticker's index + GK_TICKER, or GK_NONE. */
typedef uint32_t gk_ref;

#define GK_TICKER (1U << 31)

static inline bool gk_is_contract(gk_ref ref) {
    return ref < GK_TICKER;
}

typedef struct {
    gk_names contracts, tickers;
    gk_map contract_symbols, ticker_symbols;
    uint32_t *small_ids; /* ref + 1, for the ids that most feeds use */
    gk_map large_ids;
    uint64_t editions[GK_NAMES_PAGES]; /* each rises as its page of contracts changes */
} gk_directory;

static inline gk_name *gk_directory_name(const gk_directory *directory, gk_ref ref) {
    return gk_name_at(gk_is_contract(ref) ? &directory->contracts : &directory->tickers,
                      ref & ~GK_TICKER);
}

/* Call on changing an entry. */
static inline void gk_directory_touch(gk_directory *directory, gk_ref ref) {
    if (gk_is_contract(ref)) directory->editions[ref / GK_NAMES_PAGE]++;
}

/* A symbol's key in a gk_map. */
uint32_t gk_symbol_hash(gk_text symbol);

/* The value under `key` whose entry in `names` is `symbol`, or GK_NONE. GK_TICKER is no part of an
 * entry's index. */
uint32_t gk_symbol_find(const gk_map *map, uint32_t key, const gk_names *names, gk_text symbol);

/* A contract hides a ticker of the same symbol. */
gk_ref gk_directory_find(const gk_directory *directory, gk_text symbol);

/* What a record's symbol, or else its id, stands for. */
gk_ref gk_directory_resolve(const gk_directory *directory, const gk_record *record);

/* The same for up to GK_DECODE_BLOCK records that each have one, with their cache misses
 * overlapped. */
void gk_directory_resolve_all(const gk_directory *directory, const gk_record *records, size_t count,
                              gk_ref *refs);

/* Gives what each id stands for. False, and with no more looked up, at one that is no contract. */
bool gk_directory_find_contracts(const gk_directory *directory, const uint32_t *ids, size_t count,
                                 gk_ref *refs);

/* These two are false or NULL if memory ran out. */
gk_name *gk_directory_add(gk_directory *directory, gk_ref ref, gk_text symbol);

/* Takes `id` from whatever had it, and gives it to `ref` in place of any other. */
bool gk_directory_bind(gk_directory *directory, gk_ref ref, uint32_t id);

void gk_directory_unbind(gk_directory *directory, gk_ref ref);

/* Forgets the symbol and the id. The name stays readable until `ref` is added again. */
void gk_directory_remove(gk_directory *directory, gk_ref ref);

void gk_directory_free(gk_directory *directory);

#endif
