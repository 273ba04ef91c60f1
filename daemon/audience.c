#include "daemon/audience.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/clock.h"

#define MONITOR "inproc://audience"

/* ZeroMQ frees a queue soon after it reports the end of its connection. */
#define CALM_NS (10 * GK_MILLISECOND)

/* So a slow subscriber is given the whole of the patience at most this often. */
#define MARK_NS (10 * GK_SECOND)

typedef enum {
    OPEN,  /* it would take more */
    FULL,  /* it is full, but has moved since the last look */
    STILL, /* it is full, and has not */
} flow;

/* A fast reader is often full too, but it is seldom still. */
static const double blame_of[] = {[OPEN] = 0, [FULL] = 0.25, [STILL] = 1};

/* Less than this is a hiccup. */
static const double least_blame_to_drop = 0.125;

/* Those this close to the worst hold the same messages, so dropping it alone would free nothing. */
static const double tie = 0.95;

typedef struct {
    int fd;           /* ZeroMQ's, which may close it at any time */
    int queued_bytes; /* in the kernel at the last look, or -1 if it was open */
    flow flow;
    int64_t marked_until_ns;
    double blame; /* a moving average of blame_of */
    bool is_dropped;
} member;

static size_t count_members(const gk_audience *audience) {
    return audience->members.size / sizeof(member);
}

static member *member_at(const gk_audience *audience, size_t index) {
    return (member *)audience->members.data + index;
}

bool gk_audience_open(gk_audience *audience, gk_daemon *daemon, void *socket, gk_error *error) {
    audience->daemon = daemon;
    audience->socket = socket;
    audience->monitor = gk_daemon_socket(daemon, ZMQ_PAIR, GK_IO_OUTPUT, error);
    if (!audience->monitor) return false;
    gk_socket_set(audience->monitor, ZMQ_RCVHWM, 0); /* a full one would block ZeroMQ's thread */
    return (zmq_socket_monitor(socket, MONITOR, ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED) == 0 &&
            zmq_connect(audience->monitor, MONITOR) == 0) ||
           gk_fail(error, "cannot watch the publish socket: %s", zmq_strerror(errno));
}

void gk_audience_close(gk_audience *audience) {
    if (audience->socket) zmq_socket_monitor(audience->socket, NULL, 0);
    if (audience->monitor) zmq_close(audience->monitor);
    gk_buffer_free(&audience->members);
    gk_buffer_free(&audience->polls);
    gk_buffer_free(&audience->early_ends);
}

static member *find(const gk_audience *audience, int fd) {
    for (size_t i = 0; i < count_members(audience); i++)
        if (member_at(audience, i)->fd == fd) return member_at(audience, i);
    return NULL;
}

/* False if it was no member. */
static bool see_off(gk_audience *audience, int fd) {
    member *leaver = find(audience, fd);
    if (!leaver) return false;
    if (leaver->is_dropped) audience->calm_until_ns = gk_steady_ns() + CALM_NS;
    *leaver = *member_at(audience, count_members(audience) - 1);
    audience->members.size -= sizeof(member);
    return true;
}

/* With several threads, ZeroMQ can serve a connection to its end before it reports its start. */
static bool has_ended_early(gk_audience *audience, int fd) {
    int *ends = GK_ARRAY(audience->early_ends, int);
    for (size_t i = 0; i < GK_LENGTH(audience->early_ends, int); i++) {
        if (ends[i] != fd) continue;
        int last = fd;
        gk_buffer_pop(&audience->early_ends, &last, sizeof last);
        ends[i] = last;
        return true;
    }
    return false;
}

static void welcome(gk_audience *audience, int fd) {
    if (has_ended_early(audience, fd)) return;
    if (gk_buffer_pad(&audience->polls, (count_members(audience) + 1) * sizeof(struct pollfd)))
        gk_buffer_append(&audience->members, &(member){fd, .queued_bytes = -1}, sizeof(member));
    if (audience->polls.failed || audience->members.failed)
        gk_daemon_fail(audience->daemon, "out of memory for a subscriber");
}

void gk_audience_update(gk_audience *audience) {
    for (gk_socket_event event; gk_socket_take_event(audience->monitor, &event);) {
        bool was_member = see_off(audience, event.value);
        if (event.kind == ZMQ_EVENT_ACCEPTED) welcome(audience, event.value);
        else if (!was_member) gk_buffer_append(&audience->early_ends, &event.value, sizeof(int));
    }
    gk_count_set(&audience->daemon->counters, GK_COUNTER_SUBSCRIBERS,
                 (int64_t)count_members(audience));
}

static void judge(member *one, bool is_full, double weight) {
    int queued_bytes = is_full ? 0 : -1;
    if (is_full) ioctl(one->fd, TIOCOUTQ, &queued_bytes);
    if (!is_full) one->flow = OPEN;
    else one->flow = queued_bytes == one->queued_bytes ? STILL : FULL;
    one->queued_bytes = queued_bytes;
    one->blame += weight * (blame_of[one->flow] - one->blame);
}

gk_sight gk_audience_look(gk_audience *audience, double weight) {
    gk_audience_update(audience);
    size_t count = count_members(audience);
    struct pollfd *polls = (struct pollfd *)audience->polls.data;
    gk_sight sight = {.has_anyone = count > 0};
    int64_t now_ns = gk_steady_ns();
    for (size_t i = 0; i < count; i++)
        polls[i] = (struct pollfd){member_at(audience, i)->fd, POLLOUT, 0};
    if (count == 0 || poll(polls, count, 0) < 0) return sight;
    for (size_t i = 0; i < count; i++) {
        member *one = member_at(audience, i);
        bool is_laggard = now_ns < one->marked_until_ns;
        judge(one, polls[i].revents == 0, weight);
        sight.laggard_is_full |= is_laggard && one->flow != OPEN;
        sight.laggard_moves |= is_laggard && one->flow == FULL;
        sight.other_is_full |= !is_laggard && one->flow != OPEN;
    }
    return sight;
}

void gk_audience_mark_laggards(gk_audience *audience) {
    int64_t until_ns = gk_steady_ns() + MARK_NS;
    for (size_t i = 0; i < count_members(audience); i++)
        if (member_at(audience, i)->flow != OPEN)
            member_at(audience, i)->marked_until_ns = until_ns;
}

void gk_audience_forgive(gk_audience *audience) {
    for (size_t i = 0; i < count_members(audience); i++) member_at(audience, i)->blame = 0;
}

static void name_peer(int fd, char *name, size_t size) {
    struct sockaddr_storage address = {0};
    socklen_t address_size = sizeof address;
    struct ucred peer = {0};
    char host[INET6_ADDRSTRLEN + 20];
    char port[8];
    if (getpeername(fd, (struct sockaddr *)&address, &address_size) == 0 &&
        address.ss_family != AF_UNIX &&
        getnameinfo((struct sockaddr *)&address, address_size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0) {
        snprintf(name, size, "at %s port %s", host, port);
        return;
    }
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    snprintf(name, size, "in process %d", (int)peer.pid);
}

/* ZeroMQ then meets the end of the connection, and frees its queue. */
static void hang_up(gk_audience *audience, int fd) {
    gk_daemon *daemon = audience->daemon;
    char name[128];
    name_peer(fd, name, sizeof name);
    /* A reset, so that the kernel lets go of its part too. */
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    shutdown(fd, SHUT_RDWR);
    gk_count(&daemon->counters, GK_COUNTER_SUBSCRIBERS_DROPPED, 1);
    gk_log_throttled(&audience->log,
                     "dropped the subscriber %s: it reads too slowly, and unsent messages have "
                     "reached publish.queue_bytes (%lld)",
                     name, (long long)gk_settings(daemon)->publish_queue_bytes);
}

static bool is_to_go(const member *one, double least_blame) {
    return one && !one->is_dropped && one->flow != OPEN && one->blame >= least_blame;
}

/* The number may have passed to another file. But ZeroMQ reports the end of a connection before it
 * closes it, so a copy is of the right one if no such report has come by then. */
static void drop(gk_audience *audience, int fd, double least_blame) {
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    gk_audience_update(audience);
    member *one = find(audience, fd);
    if (is_to_go(one, least_blame)) {
        one->is_dropped = true;
        hang_up(audience, copy >= 0 ? copy : fd); /* out of descriptors, it must still go */
    }
    if (copy >= 0) close(copy);
}

void gk_audience_drop_worst(gk_audience *audience) {
    double least_blame = least_blame_to_drop;
    if (gk_steady_ns() < audience->calm_until_ns) return;
    for (size_t i = 0; i < count_members(audience); i++) {
        const member *one = member_at(audience, i);
        if (one->is_dropped) return;
        if (tie * one->blame > least_blame) least_blame = tie * one->blame;
    }
    for (size_t i = 0; i < count_members(audience); i++)
        if (is_to_go(member_at(audience, i), least_blame))
            drop(audience, member_at(audience, i)->fd, least_blame);
}
