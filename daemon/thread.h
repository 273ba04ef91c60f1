/* Starting threads, and waiting by the steady clock. */
#ifndef GK_DAEMON_THREAD_H
#define GK_DAEMON_THREAD_H

#include <pthread.h>
#include <stdint.h>

/* If that cannot be done, it logs why and ends the process. */
pthread_t gk_thread_start(void *(*run)(void *), void *argument, const char *name);

/* A condition for gk_cond_wait_until. */
void gk_steady_cond_init(pthread_cond_t *condition);
void gk_cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);

/* For the waits of starting and of background work, which need no better. */
void gk_nap(void);

#endif
