/* Chooses the underlyings whose rows wait for a later batch. They simply stay stale. */
#include "gpu/pipeline.h"

/* Rows that each quote adds to a ration. A batch that is slow to invert then also values more, so a
 * flood of quotes cannot starve the rows. */
enum { ROWS_FOR_A_QUOTE = 4 };

void gk_engine_ration(gk_engine *engine, uint32_t rows, int64_t stamp) {
    engine->book.ration = rows;
    engine->book.stamp = stamp;
}

bool gk_engine_has_backlog(const gk_engine *engine, int64_t *stamp) {
    const gk_book *book = &engine->book;
    if (book->backlog.count == 0) return false;
    if (stamp) *stamp = GK_UNDERLYING(book, GK_INDICES(book->backlog)[0])->stamp;
    return true;
}

/* Totals are all of one moment, so an underlying with positions never waits. */
static bool may_wait(const gk_book_underlying *u) {
    return (u->stale & ~GK_STALE_SOME) == GK_STALE_MARKS && u->lots == 0;
}

static void add(gk_book *book, gk_vector *list, uint32_t underlying) {
    gk_book_check(book, GK_PUSH(*list, uint32_t, underlying));
}

static bool all_fit(const gk_book *book, int64_t room) {
    for (uint32_t i = 0; i < book->stale_underlyings.count && room >= 0; i++)
        room -= GK_UNDERLYING(book, GK_INDICES(book->stale_underlyings)[i])->contract_count;
    return room >= 0;
}

/* Up to half the room goes to those that have ticked since the last batch, from the back of the
 * queue. It puts GK_NONE in their places, and returns the room that is left. */
static int64_t take_recent(gk_book *book, gk_vector *queue, int64_t room) {
    int64_t kept = (room + 1) / 2;
    for (uint32_t i = queue->count; i-- > 0;) {
        uint32_t *underlying = GK_INDICES(*queue) + i;
        const gk_book_underlying *u = GK_UNDERLYING(book, *underlying);
        if (!may_wait(u) || !u->has_ticked || room - u->contract_count < kept) continue;
        room -= u->contract_count;
        add(book, &book->stale_underlyings, *underlying);
        *underlying = GK_NONE;
    }
    return room;
}

void gk_book_hold_back(gk_book *book) {
    int64_t room = book->ration + (int64_t)ROWS_FOR_A_QUOTE * book->open->counts[GK_LIST_QUOTES];
    bool takes_all =
        book->ration == 0 || book->read_outs.count || book->reports[GK_REPORT_EXPIRY].count;
    uint32_t old = book->backlog.count; /* they lead the list */
    book->ration = book->backlog.count = 0;
    if (takes_all || (old == 0 && all_fit(book, room))) return;

    gk_vector queue = book->stale_underlyings;
    book->stale_underlyings = book->backlog;
    room = take_recent(book, &queue, room);
    uint32_t left = 0;
    for (uint32_t i = 0; i < queue.count; i++) {
        uint32_t underlying = GK_INDICES(queue)[i];
        if (underlying == GK_NONE) continue;
        gk_book_underlying *u = GK_UNDERLYING(book, underlying);
        if (room <= 0 && may_wait(u)) {
            if (i >= old) u->stamp = book->stamp;
            u->has_ticked = false;
            GK_INDICES(queue)[left++] = underlying;
            continue;
        }
        if (may_wait(u)) room -= u->contract_count;
        add(book, &book->stale_underlyings, underlying);
    }
    queue.count = left;
    book->backlog = queue;
}

void gk_book_bring_back(gk_book *book) {
    for (uint32_t i = 0; i < book->backlog.count; i++)
        add(book, &book->stale_underlyings, GK_INDICES(book->backlog)[i]);
}
