#include "daemon/greeks.h"

#include "daemon/map.h"
#include "proto/record.h"
#include "proto/table.h"

enum { PREFETCHED_ROWS = 128 };

/* MessagePack's shortest form of a string, whose one byte of header holds the size. */
enum { SHORT_STRING = 0xa0, SHORT_STRING_BYTES = 31 };

/* A short symbol is copied with all of its field, as a fixed size takes no call and no branch. */
static void pack_symbols(gk_buffer *out, const gk_row_key *keys, uint32_t count,
                         const gk_names *contracts) {
    gk_column_pack_texts(out, "symbol", count);
    for (uint32_t i = 0; i < count; i++) {
        const gk_name *name = gk_name_at(contracts, keys[i].contract);
        size_t size = name->size;
        if (size > SHORT_STRING_BYTES || out->capacity - out->size <= 1 + sizeof name->bytes) {
            gk_pack_text(out, gk_name_text(name));
            continue;
        }
        char *place = out->data + out->size;
        out->size += 1 + size;
        *place = (char)(SHORT_STRING | size);
        memcpy(place + 1, name->bytes, sizeof name->bytes);
    }
}

/* The processor does not foresee so many short runs of memory, and each would be a wait. */
GK_PREFETCHER void prefetch_columns(const gk_result *result, uint32_t first, uint32_t count,
                                    uint32_t columns) {
    for (int column = 0; column < GK_COL_COUNT; column++)
        for (uint32_t i = 0; columns >> column & 1 && i < count && i < PREFETCHED_ROWS; i += 8)
            __builtin_prefetch(result->columns[column] + first + i);
}

void gk_greeks_pack(gk_buffer *out, const gk_envelope *envelope, const gk_result *result,
                    uint32_t first, uint32_t count, uint32_t columns, const gk_names *contracts) {
    const gk_row_key *keys = result->keys + first;
    size_t column_count = 3 + (size_t)__builtin_popcount(columns);
    prefetch_columns(result, first, count, columns);
    gk_buffer_reserve(out, 1024 + (size_t)count * (8 * column_count + 4));
    gk_envelope_pack(out, envelope, GK_TABLE_KEYS);
    gk_table_pack(out, count, column_count);

    pack_symbols(out, keys, count, contracts);
    for (int column = 0; column < GK_COL_COUNT; column++)
        if (columns >> column & 1)
            gk_column_pack(out, gk_col_names[column],
                           gk_col_is_time[column] ? GK_COLUMN_I8 : GK_COLUMN_F8,
                           result->columns[column] + first, count);
    if (columns & GK_COLS_RIGHT)
        gk_column_pack_enum(out, "right", &keys->right, sizeof *keys, count,
                            gk_field_words(GK_FIELD_RIGHT));
    gk_column_pack_enum(out, "status", &keys->status, sizeof *keys, count, gk_status_names);
    gk_column_pack_enum(out, "vol_source", &keys->vol_source, sizeof *keys, count,
                        gk_vol_source_names);
}
