#include "daemon/directory.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "proto/decode.h"

/* Their array is 64 MiB of address space, of which only the pages in use are backed. */
#define SMALL_IDS (1U << 24)

uint32_t gk_symbol_hash(gk_text symbol) {
    return (uint32_t)XXH3_64bits(symbol.data, symbol.size);
}

uint32_t gk_symbol_find(const gk_map *map, uint32_t key, const gk_names *names, gk_text symbol) {
    for (uint32_t probe = 0;;) {
        uint32_t found = gk_map_next(map, key, &probe);
        if (found == GK_NONE ||
            gk_text_equal(gk_name_text(gk_name_at(names, found & ~GK_TICKER)), symbol))
            return found;
    }
}

static gk_ref find_hashed(const gk_directory *directory, gk_text symbol, uint32_t hash) {
    gk_ref ref = gk_symbol_find(&directory->contract_symbols, hash, &directory->contracts, symbol);
    if (ref != GK_NONE) return ref;
    return gk_symbol_find(&directory->ticker_symbols, hash, &directory->tickers, symbol);
}

gk_ref gk_directory_find(const gk_directory *directory, gk_text symbol) {
    return find_hashed(directory, symbol, gk_symbol_hash(symbol));
}

static inline gk_ref find_id(const gk_directory *directory, uint32_t id) {
    if (id >= SMALL_IDS) return gk_map_next(&directory->large_ids, id, &(uint32_t){0});
    return directory->small_ids ? directory->small_ids[id] - 1 : GK_NONE;
}

GK_PREFETCHER void prefetch_id(const gk_directory *directory, uint32_t id) {
    if (id >= SMALL_IDS) gk_map_prefetch(&directory->large_ids, id);
    else if (directory->small_ids) __builtin_prefetch(&directory->small_ids[id]);
}

gk_ref gk_directory_resolve(const gk_directory *directory, const gk_record *record) {
    if (record->present & GK_HAS(SYMBOL)) return gk_directory_find(directory, record->symbol);
    return record->present & GK_HAS(ID) ? find_id(directory, record->id) : GK_NONE;
}

void gk_directory_resolve_all(const gk_directory *directory, const gk_record *records, size_t count,
                              gk_ref *refs) {
    uint32_t hashes[GK_DECODE_BLOCK] = {0};
    const gk_map *symbols = &directory->contract_symbols;
    for (size_t i = 0; i < count; i++) {
        if (!(records[i].present & GK_HAS(SYMBOL))) {
            prefetch_id(directory, records[i].id);
            continue;
        }
        hashes[i] = gk_symbol_hash(records[i].symbol);
        gk_map_prefetch(symbols, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!(records[i].present & GK_HAS(SYMBOL))) {
            refs[i] = find_id(directory, records[i].id);
            continue;
        }
        gk_ref likely = gk_map_next(symbols, hashes[i], &(uint32_t){0});
        if (likely != GK_NONE) __builtin_prefetch(gk_directory_name(directory, likely));
    }
    for (size_t i = 0; i < count; i++)
        if (records[i].present & GK_HAS(SYMBOL))
            refs[i] = find_hashed(directory, records[i].symbol, hashes[i]);
}

bool gk_directory_find_contracts(const gk_directory *directory, const uint32_t *ids, size_t count,
                                 gk_ref *refs) {
    for (size_t i = 0; i < count; i++) prefetch_id(directory, ids[i]);
    for (size_t i = 0; i < count; i++) {
        refs[i] = find_id(directory, ids[i]);
        if (!gk_is_contract(refs[i])) return false;
    }
    return true;
}

static gk_map *symbols_of(gk_directory *directory, gk_ref ref) {
    return gk_is_contract(ref) ? &directory->contract_symbols : &directory->ticker_symbols;
}

gk_name *gk_directory_add(gk_directory *directory, gk_ref ref, gk_text symbol) {
    gk_names *names = gk_is_contract(ref) ? &directory->contracts : &directory->tickers;
    gk_directory_touch(directory, ref);
    gk_name *name = gk_names_put(names, ref & ~GK_TICKER, symbol);
    return name && gk_map_add(symbols_of(directory, ref), gk_symbol_hash(symbol), ref) ? name
                                                                                       : NULL;
}

void gk_directory_unbind(gk_directory *directory, gk_ref ref) {
    gk_name *name = gk_directory_name(directory, ref);
    if (!name->has_id) return;
    if (name->id < SMALL_IDS) directory->small_ids[name->id] = 0;
    else gk_map_remove(&directory->large_ids, name->id, ref);
    name->has_id = false;
    gk_directory_touch(directory, ref);
}

bool gk_directory_bind(gk_directory *directory, gk_ref ref, uint32_t id) {
    gk_ref holder = find_id(directory, id);
    if (holder == ref) return true;
    if (holder != GK_NONE) gk_directory_unbind(directory, holder);
    gk_directory_unbind(directory, ref);
    if (!directory->small_ids) directory->small_ids = calloc(SMALL_IDS, sizeof(uint32_t));
    if (!directory->small_ids) return false;
    if (id < SMALL_IDS) directory->small_ids[id] = ref + 1;
    else if (!gk_map_add(&directory->large_ids, id, ref)) return false;
    gk_name *name = gk_directory_name(directory, ref);
    name->id = id;
    name->has_id = true;
    gk_directory_touch(directory, ref);
    return true;
}

void gk_directory_remove(gk_directory *directory, gk_ref ref) {
    gk_directory_unbind(directory, ref);
    gk_map_remove(symbols_of(directory, ref),
                  gk_symbol_hash(gk_name_text(gk_directory_name(directory, ref))), ref);
}

void gk_directory_free(gk_directory *directory) {
    gk_names_free(&directory->contracts);
    gk_names_free(&directory->tickers);
    gk_map_free(&directory->contract_symbols);
    gk_map_free(&directory->ticker_symbols);
    gk_map_free(&directory->large_ids);
    free(directory->small_ids);
}
