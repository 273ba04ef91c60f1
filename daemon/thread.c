#include "daemon/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/log.h"
#include "proto/clock.h"

static _Thread_local bool is_pinned;

pthread_t gk_thread_start(void *(*run)(void *), void *argument, const char *name) {
    pthread_t thread;
    pthread_attr_t attributes;
    cpu_set_t cores;
    pthread_attr_init(&attributes);
    if (is_pinned && sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    int cause = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (cause != 0) {
        gk_log(GK_LOG_ERROR, "cannot start the thread %s: %s", name, strerror(cause));
        _Exit(1);
    }
    pthread_setname_np(thread, name);
    return thread;
}

void gk_thread_pin(int64_t core, const char *setting) {
    cpu_set_t cores;
    if (core < 0) return;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    is_pinned = sched_setaffinity(0, sizeof cores, &cores) == 0;
    if (!is_pinned)
        gk_log(GK_LOG_WARNING, "%s is not followed: %s", setting,
               errno == EINVAL ? "the process may use no such core" : strerror(errno));
}

void gk_steady_cond_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void gk_cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns) {
    pthread_cond_timedwait(condition, lock,
                           &(struct timespec){deadline_ns / GK_SECOND, deadline_ns % GK_SECOND});
}

void gk_nap(void) {
    nanosleep(&(struct timespec){0, GK_MILLISECOND}, NULL);
}
