// A thread that encrypts and sends a busy server's datagrams while the tick thread builds the next ones.
#pragma once

#include "net/datagram.h"

typedef struct tw_send_thread tw_send_thread;

// Returns nullptr if the thread cannot be started.
[[nodiscard]] tw_send_thread *tw_send_thread_create(tw_socket socket);
void tw_send_thread_destroy(tw_send_thread *sender);

// Copies the message, and consumes the session's next counter.
void tw_send_thread_enqueue(tw_send_thread *sender, tw_net_session *session, tw_address destination,
                            const void *message, size_t size);
// Sends on the calling thread every batch that the send thread has not started, so a tick never waits for it.
void tw_send_thread_flush(tw_send_thread *sender);
