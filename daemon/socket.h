/* The daemon's use of ZeroMQ sockets. */
#ifndef GK_DAEMON_SOCKET_H
#define GK_DAEMON_SOCKET_H

#include <stdatomic.h>
#include <zmq.h>

#include "proto/buffer.h"
#include "proto/error.h"
#include "proto/frame.h"

#define GK_ENDPOINT_BYTES 256

/* Why a bind or a connect failed. */
const char *gk_socket_cause(int number);

bool gk_socket_has_input(void *socket);

void gk_socket_set(void *socket, int option, int value);

/* Binds, but never over a live ipc:// socket or a file of another kind, as ZeroMQ would. `role`
 * names the socket in errors, and `bound` gets the endpoint with any * resolved. */
bool gk_socket_bind(void *socket, const char *role, const char *endpoint,
                    char bound[GK_ENDPOINT_BYTES], gk_error *error);

/* Takes the waiting message, if there is one, into `capacity` initialised frames. Returns how many
 * frames it had. Of those that do not fit, each replaces the one before. */
size_t gk_socket_take(void *socket, zmq_msg_t *frames, size_t capacity);

/* Takes a monitor's next report, if there is one. */
bool gk_socket_take_event(void *monitor, gk_socket_event *event);

/* The memory that a buffer takes while it is queued. */
int64_t gk_socket_cost(const gk_buffer *buffer);

/* Sends the buffer's bytes without copying them, and leaves it empty. `unsent` counts its cost for
 * as long as ZeroMQ holds them. */
void gk_socket_give(void *socket, gk_buffer *buffer, int flags, atomic_llong *unsent);

#endif
