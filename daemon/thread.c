#include "daemon/thread.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/log.h"
#include "proto/clock.h"

pthread_t gk_thread_start(void *(*run)(void *), void *argument, const char *name) {
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run, argument);
    if (cause != 0) {
        gk_log(GK_LOG_ERROR, "cannot start the thread %s: %s", name, strerror(cause));
        _Exit(1);
    }
    pthread_setname_np(thread, name);
    return thread;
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
