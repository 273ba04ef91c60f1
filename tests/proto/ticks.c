/* Seeded ticks, good and bad and in every spelling, decode alike by the short ways and the general
 * one. */
#include <stdlib.h>

#include "clients/greekctl/random.h"
#include "proto/tick.h"
#include "tests/proto/capture.h"
#include "tests/proto/twin.h"

enum { RECORDS = 30000, ARRAYS = 100, TABLES = 200 };

static uint64_t random_state = 1;

#define ANY_OF(array) (array)[gk_random_below(&random_state, GK_COUNT(array))]

static bool one_in(uint32_t count) {
    return gk_random_one_in(&random_state, count);
}

/* Each has its keys and values in turn. */
static const char *const usual_ticks[] = {
    "'type', 'quote', 'id', 70000, 'ts', 1700000000000000001, 'bid', 1.5, 'ask', 2",
    "'symbol', 'U     240119C00100000', 'ask', 0.25, 'type', 'quote', 'source', 'A', 'seq', 300",
    "'type', 'trade', 'symbol', 'é', 'price', 99.5, 'size', 7, 'venue', 'X'",
    "'id', 3, 'price', 100, 'ts', '#d7ff000000146553f100', 'type', 'trade'",
};

static const char *const keys[] = {
    "'type'", "'symbol'", "'id'",      "'ts'",     "'bid'", "'ask'", "'price'",       "'size'",
    "'seq'",  "'source'", "'columns'", "'strike'", "'vol'", "''",    "'#d903626964'", "7",
};

static const char *const values[] = {
    "null, true, 0, 1, 127, 128, 65535, 4294967295, 4294967296, -1, -200, -70000, 0.0, -0.0, 2.0",
    "-2.5, 1e300, '#ca3fc00000', '#ca7fc00001', '#cbfff8000000000001', '#ca7f800000'",
    "'#d005', '#d10100', '#d200010000', '#d317979cfe362a0000', '#cfffffffffffffffff'",
    "'#d3ffffffffffffffff', 1700000000000, 1.7e18, 1700086400000000000, 1700086400000000001",
    "126230400000000000, 126230399999999999, '#d6ff6553f100', '#d7ffffffffff6553f100'",
    "'#d701000000146553f100', '', 'quote', 'trade', 'vol', 'header', '#a2c328', '#a3410042'",
    "'#d90141', '#da000141', '#c40141', [], [1], {}, {'id': 1}",
    "'0123456789012345678901234567890123456789012345678901234567890123'",
    "'01234567890123456789012345678901234567890123456789012345678901234'",
};

/* Values that are already packed. */
typedef struct {
    gk_buffer bytes;
    gk_text items[80];
    size_t count;
} list;

static list usual[GK_COUNT(usual_ticks)], odd_keys, odd_values;

static void add_items(list *to, const char *notation) {
    static gk_unpacker unpacker;
    size_t start = to->bytes.size;
    size_t count;
    assert_true(start > 0 || gk_buffer_reserve(&to->bytes, 4096)); /* so that it never moves */
    gk_notation_pack(&to->bytes, "[%s]", notation);
    gk_text rest = {to->bytes.data + start, to->bytes.size - start};
    assert_true(gk_unpack_array_header(&rest, &count) && to->count + count <= GK_COUNT(to->items));
    for (; count > 0; count--) {
        const char *first = rest.data;
        assert_true(gk_unpack_next(&unpacker, &rest, &(msgpack_object){0}, &(gk_error){0}));
        to->items[to->count++] = (gk_text){first, (size_t)(rest.data - first)};
    }
}

static int pack_lists(void **state) {
    (void)state;
    for (size_t i = 0; i < GK_COUNT(usual); i++) add_items(&usual[i], usual_ticks[i]);
    for (size_t i = 0; i < GK_COUNT(keys); i++) add_items(&odd_keys, keys[i]);
    for (size_t i = 0; i < GK_COUNT(values); i++) add_items(&odd_values, values[i]);
    return 0;
}

static gk_text any_item(const list *of) {
    return of->items[gk_random_below(&random_state, of->count)];
}

/* A usual tick, with one in `rarity` of its keys and values odd, and at times a pair more or less.
 */
static void pack_tick(gk_buffer *out, const list *tick, uint32_t rarity) {
    size_t pairs = tick->count / 2 + one_in(rarity) - one_in(rarity);
    gk_pack_map(out, pairs);
    for (size_t i = 0; i < 2 * pairs; i++) {
        bool is_odd = i >= tick->count || one_in(rarity);
        gk_text item = is_odd ? any_item(i % 2 ? &odd_values : &odd_keys) : tick->items[i];
        gk_buffer_append(out, item.data, item.size);
    }
}

/* Frees both. A copy of the exact size lets AddressSanitizer see a read past the end. */
static void assert_twins_agree(gk_buffer *body, gk_buffer *twin) {
    gk_text exact = {body->data = realloc(body->data, body->size), body->size};
    if (!gk_twins_agree(exact, gk_buffer_text(twin), LIMITS, NOW))
        fail_msg("they differ for %s", GK_SHOW(exact));
    gk_buffer_free(body);
    gk_buffer_free(twin);
}

static bool is_plain_tick(gk_text body) {
    return gk_tick_read(&LIMITS, &body, NOW, &(gk_record){0}, &(gk_origin){0});
}

static void records_decode_alike(void **state) {
    (void)state;
    size_t plain = 0;
    for (int round = 0; round < RECORDS; round++) {
        gk_buffer body = {0};
        gk_buffer twin = {0};
        pack_tick(&body, &ANY_OF(usual), 10);
        size_t at = gk_random_below(&random_state, body.size);
        if (one_in(10)) body.data[at] = (char)gk_random_bits(&random_state);
        else if (one_in(20)) body.size = at + 1;
        else if (one_in(20)) gk_pack_nil(&body);
        gk_twin_pack(&twin, gk_buffer_text(&body));
        plain += is_plain_tick(gk_buffer_text(&body));
        assert_false(is_plain_tick(gk_buffer_text(&twin)));
        assert_twins_agree(&body, &twin);
    }
    assert_in_range(plain, RECORDS / 4, RECORDS / 2);
}

static void arrays_decode_alike(void **state) {
    (void)state;
    for (int round = 0; round < ARRAYS; round++) {
        gk_buffer body = {0};
        gk_buffer twin = {0};
        const list *tick = usual;
        size_t count = 1 + gk_random_below(&random_state, 3 * GK_DECODE_BLOCK);
        size_t declared = count + one_in(10) - one_in(10);
        gk_pack_array(&body, declared);
        gk_pack_array(&twin, declared);
        for (size_t i = 0; i < count; i++) {
            size_t start = body.size;
            if (one_in(50)) tick = &ANY_OF(usual);
            pack_tick(&body, tick, round % 2 ? 20 : 2000);
            /* A reject counts the bytes of an item too many. */
            gk_text item = {body.data + start, body.size - start};
            if (i < declared) gk_twin_pack(&twin, item);
            else gk_buffer_append(&twin, item.data, item.size);
        }
        assert_twins_agree(&body, &twin);
    }
}

static void tables_decode_alike(void **state) {
    (void)state;
    static const double sides[] = {0.0, -0.0, NAN, -NAN, -1, 5e-324, INFINITY, -INFINITY};
    static const int64_t times[] = {1461 * GK_DAY, 1461 * GK_DAY - 1, NOW + GK_DAY,
                                    NOW + GK_DAY + 1, INT64_MIN};
    static const uint32_t fields[] = {GK_HAS(ID), GK_HAS(TS), GK_HAS(BID), GK_HAS(ASK)};
    static gk_record rows[3 * GK_QUOTE_BLOCK];
    for (int round = 0; round < TABLES; round++) {
        gk_buffer body = {0};
        gk_buffer twin = {0};
        size_t count = 1 + gk_random_below(&random_state, GK_COUNT(rows));
        uint32_t present = one_in(10) ? GK_HAS(SYMBOL) : 0;
        for (size_t i = 0; i < GK_COUNT(fields); i++) present |= one_in(8) ? 0 : fields[i];
        for (size_t i = 0; i < count; i++)
            rows[i] = (gk_record){GK_RECORD_QUOTE,
                                  present,
                                  .id = (uint32_t)gk_random_bits(&random_state),
                                  .symbol = gk_text_of("C"),
                                  .ts = one_in(500) ? ANY_OF(times) : NOW - (int64_t)i,
                                  .bid = one_in(200) ? ANY_OF(sides) : (double)i,
                                  .ask = one_in(200) ? ANY_OF(sides) : (double)i + 1};
        gk_records_pack_table(&body, rows, count);
        gk_twin_pack(&twin, gk_buffer_text(&body));
        assert_twins_agree(&body, &twin);
    }
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_decode_alike),
        cmocka_unit_test(arrays_decode_alike),
        cmocka_unit_test(tables_decode_alike),
    };
    return cmocka_run_group_tests(tests, pack_lists, NULL);
}
