/* The host's side of the book: what it takes to turn input, in its order, into batches. It holds no
 * option quote and no result. The writer thread alone uses it.
 *
 * book.c takes input, and accounts.c positions; seal.c turns what that left stale into a batch,
 * but for what backlog.c holds back. */
#ifndef GK_BOOK_BOOK_H
#define GK_BOOK_BOOK_H

#include "gpu/book/batch.h"
#include "gpu/book/segments.h"
#include "gpu/book/tape.h"

/* What a quote needs of its contract, kept small and apart because quotes come in no order. */
typedef struct {
    uint32_t underlying, slice;
    uint32_t quote_at; /* gk_book.quotes_before + its last quote's place in that batch */
} gk_route;

typedef struct {
    gk_contract contract;
    uint64_t serial;       /* orders contracts of one strike, since indices depend on batch cuts */
    uint32_t member_at;    /* its place in its slice */
    uint32_t older, newer; /* among its underlying's contracts, or GK_NONE */
    uint32_t holders;      /* accounts, as of the last time that they were put in order */
    bool is_stale, is_new, is_changed;
} gk_book_contract;

typedef struct {
    gk_slice slice;
    int64_t expiry;
    gk_vector members; /* of uint32_t */
    bool is_normal;    /* Bachelier */
    bool is_unsorted;
} gk_book_slice;

typedef struct {
    gk_vector points; /* of gk_point; empty if none was given */
    gk_range segment;
    bool is_stale;
} gk_book_curve;

/* What is stale about an underlying. */
enum {
    GK_STALE_SOME = 1,     /* the slices marked in gk_book.stale_slices */
    GK_STALE_MARKS = 2,    /* every row may have changed */
    GK_STALE_IVS = 4,      /* every quote is inverted again */
    GK_STALE_SLICES = 8,   /* a slice was settled */
    GK_STALE_MEMBERS = 16, /* contracts came, went or moved */
};

typedef struct {
    gk_underlying underlying;
    uint32_t stale;
    bool has_ticked; /* since it was last held back */
    int64_t stamp;   /* of the batch that first held it back */
    uint32_t contract_count;
    uint32_t lots;       /* in its contracts, counted as their holders are */
    uint32_t newest;     /* of its contracts, or GK_NONE */
    int64_t next_expiry; /* no unsettled slice expires earlier */
    gk_vector slices;    /* of uint32_t, by expiry */
    gk_vector removed;   /* of uint32_t: contracts removed in the open batch */
    gk_range segment;    /* in the backend's `members`: those removed, and then each slice's */
    gk_range live;       /* the slices' part of it */
    gk_book_curve curves[GK_CARRY_COUNT];
} gk_book_underlying;

typedef struct {
    gk_lot lot;
    uint64_t serial; /* its contract's */
    uint32_t turn;   /* among the account's lots when it came */
} gk_book_lot;

/* The lots that are summed by one thread. It is part of the order of summation. */
#define GK_BUNDLE_LOTS 32

typedef struct {
    gk_vector lots;   /* of gk_book_lot: those in order, and then any that have come since */
    uint32_t ordered; /* they are one to a contract, and counted among its holders */
    gk_range segment; /* in the backend's `lots` */
    bool is_stale;
} gk_book_account;

/* Set `memory`, `part_rows` and `columns`, zero the rest, and open a batch. */
typedef struct {
    gk_host_memory *memory;
    uint32_t part_rows, columns;
    bool is_spent; /* memory ran out */

    gk_vector routes, contracts, underlyings, slices, accounts;
    gk_vector stale_slices; /* of bool, one for each slice */
    gk_vector spare_contracts, spare_slices;
    gk_segments members, points, lots;
    gk_market market;
    gk_book_curve curves[GK_CARRY_COUNT];
    uint64_t serial;
    gk_tape tape;

    gk_batch *open;
    uint32_t quotes_before; /* in earlier batches; it wraps */
    uint32_t ration;        /* as given to gk_engine_ration; 0 is none */
    int64_t stamp;
    gk_vector backlog; /* of uint32_t: the stale underlyings that the last batch held back */
    bool clock_moved;
    gk_vector stale_contracts, stale_underlyings, read_outs; /* of uint32_t */
    gk_vector stale_accounts;                                /* of uint32_t */
    gk_vector reports[GK_REPORT_COUNT]; /* of uint32_t: the accounts or slices asked for */
    gk_vector lists[GK_LIST_COUNT];     /* where a batch is put together */
} gk_book;

#define GK_CONTRACT(book, index) (&GK_ITEMS((book)->contracts, gk_book_contract)[index])
#define GK_UNDERLYING(book, index) (&GK_ITEMS((book)->underlyings, gk_book_underlying)[index])
#define GK_SLICE(book, index) (&GK_ITEMS((book)->slices, gk_book_slice)[index])
#define GK_ACCOUNT(book, index) (&GK_ITEMS((book)->accounts, gk_book_account)[index])
#define GK_INDICES(vector) GK_ITEMS(vector, uint32_t)

/* Notes a failure to get memory. */
static inline bool gk_book_check(gk_book *book, bool ok) {
    if (!ok) book->is_spent = true;
    return ok;
}

/* Makes `batch`, which is new or has been read, the open one. The contracts that it removed are
 * then free for reuse. */
void gk_book_open(gk_book *book, gk_batch *batch);

/* Adds `stale` to what is stale about an underlying. */
void gk_book_stale(gk_book *book, uint32_t underlying, uint32_t stale);

/* The same for all underlyings, if the clock has moved. */
void gk_book_heed_clock(gk_book *book);

/* Has the backend told whether a contract is held, with no more change than that. */
void gk_book_stale_holding(gk_book *book, uint32_t contract);

/* Puts the lots of the stale accounts in order, and adds them to the batch's lists. */
void gk_book_send_accounts(gk_book *book);

/* The first takes the underlyings that the ration has no room for out of the stale ones. The second
 * puts them back once the batch is planned. */
void gk_book_hold_back(gk_book *book);
void gk_book_bring_back(gk_book *book);

/* The curve that an underlying follows: its own, or the default. */
const gk_vector *gk_book_curve_of(const gk_book *book, uint32_t underlying, gk_carry which);

/* The most that a batch of ticks can take, so that only a growing book allocates. */
size_t gk_book_tick_bytes(const gk_book *book);

/* Completes the open batch. False if the book is spent. */
bool gk_book_seal(gk_book *book);

void gk_book_free(gk_book *book);

#endif
