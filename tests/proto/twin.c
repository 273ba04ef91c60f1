#include "tests/proto/twin.h"

/* What a sink was given. Columns of quotes have no `forms`. */
typedef struct {
    gk_decoder decoder;
    gk_buffer values, forms;
} transcript;

static void note_source(void *user, gk_text source, int64_t seq) {
    gk_buffer *out = &((transcript *)user)->values;
    gk_pack_key_text(out, "source", source);
    gk_pack_int(out, seq);
}

static void note_tick(gk_buffer *out, uint32_t id, int64_t ts, double bid, double ask) {
    gk_pack_key_int(out, "id", id);
    gk_pack_int(out, ts);
    gk_pack_real(out, bid);
    gk_pack_real(out, ask);
}

static void note_records(void *user, const gk_record *records, size_t count) {
    transcript *t = user;
    for (const gk_record *r = records; r < records + count; r++) {
        if (r->type != GK_RECORD_QUOTE) gk_pack_int(&t->values, r->type);
        if (r->present & GK_HAS(SYMBOL)) gk_pack_text(&t->values, r->symbol);
        note_tick(&t->values, r->present & GK_HAS(ID) ? r->id : 0, r->ts, r->bid, r->ask);
        gk_record_pack(&t->forms, r);
        gk_pack_int(&t->forms, r->position);
        gk_pack_real(&t->forms, r->size);
    }
}

static void note_reject(void *user, const gk_reject *reject) {
    gk_buffer *out = &((transcript *)user)->values;
    gk_pack_key_int(out, gk_reason_names[reject->reason], reject->position);
    gk_pack_string(out, reject->detail.message);
}

static bool note_quotes(void *user, const gk_quotes *quotes) {
    for (size_t i = 0; i < quotes->count; i++)
        note_tick(&((transcript *)user)->values, quotes->ids[i], quotes->ts[i], quotes->bids[i],
                  quotes->asks[i]);
    return true;
}

static void transcribe(transcript *t, gk_text body, gk_limits limits, int64_t now_ns,
                       bool takes_quotes) {
    gk_buffer_clear(&t->values);
    gk_buffer_clear(&t->forms);
    t->decoder.limits = limits;
    t->decoder.sink =
        (gk_sink){t, note_source, note_records, note_reject, takes_quotes ? note_quotes : NULL};
    gk_decode(&t->decoder, body, now_ns);
}

static bool are_equal(const gk_buffer *a, const gk_buffer *b) {
    return gk_text_equal(gk_buffer_text(a), gk_buffer_text(b));
}

void gk_twin_pack(gk_buffer *out, gk_text body) {
    size_t is_small_map = body.size > 0 && (body.data[0] & 0xf0) == 0x80;
    if (is_small_map) gk_buffer_append(out, (uint8_t[]){0xde, 0, body.data[0] & 0xf}, 3);
    if (body.size > 0) gk_buffer_append(out, body.data + is_small_map, body.size - is_small_map);
}

bool gk_twins_agree(gk_text body, gk_text twin, gk_limits limits, int64_t now_ns) {
    static transcript general;
    static transcript quick;
    transcribe(&general, twin, limits, now_ns, false);
    transcribe(&quick, body, limits, now_ns, false);
    if (!are_equal(&quick.values, &general.values) || !are_equal(&quick.forms, &general.forms))
        return false;
    transcribe(&quick, body, limits, now_ns, true);
    return are_equal(&quick.values, &general.values);
}
