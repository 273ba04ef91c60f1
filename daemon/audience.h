/* The connections of the publish socket, and which of them hold its messages up. ZeroMQ does not
 * tell how long a subscriber's queue is, so this asks the kernel who takes no more. For the
 * publisher. */
#ifndef GK_DAEMON_AUDIENCE_H
#define GK_DAEMON_AUDIENCE_H

#include "daemon/daemon.h"
#include "daemon/log.h"

/* Zeroed, it is closed. */
typedef struct {
    gk_daemon *daemon;
    void *socket, *monitor;
    gk_buffer members;
    gk_buffer polls;       /* of struct pollfd, one for each member */
    gk_buffer early_ends;  /* of int: connections whose end was reported before their start */
    int64_t calm_until_ns; /* by when the last one dropped has given back its memory */
    gk_throttle log;
} gk_audience;

/* What one look saw. A connection is full if the kernel would take no more for it. */
typedef struct {
    bool has_anyone;
    bool laggard_is_full, laggard_moves; /* of those marked; the second if full, but not still */
    bool other_is_full;
} gk_sight;

/* Call before `socket` is bound. Close it even if this fails, and before the socket. */
bool gk_audience_open(gk_audience *audience, gk_daemon *daemon, void *socket, gk_error *error);
void gk_audience_close(gk_audience *audience);

/* Takes in who has come and gone. */
void gk_audience_update(gk_audience *audience);

/* Looks at every connection, and gives this look `weight`, from 0 to 1, in the record of each. */
gk_sight gk_audience_look(gk_audience *audience, double weight);

/* Marks those that were full at the last look as laggards, for some seconds. */
void gk_audience_mark_laggards(gk_audience *audience);

/* Clears every record, as nobody is behind. */
void gk_audience_forgive(gk_audience *audience);

/* Disconnects those with the worst record, if it is bad enough and they were full at the last look.
 * It does nothing while the memory of others that it dropped is still on its way back. */
void gk_audience_drop_worst(gk_audience *audience);

#endif
