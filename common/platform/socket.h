// IPv4 sockets, polling, name resolution and local stream sockets. No child process inherits a socket.
// A function that returns int returns 0 or an errno value.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int tw_socket;

typedef struct {
    uint32_t host; // 127.0.0.1 is 0x7f000001
    uint16_t port;
} tw_address;

constexpr uint32_t TW_ANY_HOST = 0;
constexpr uint32_t TW_LOOPBACK = 0x7f000001;

// `name` is a host name, which can block, or a dotted-decimal address. Returns nullptr, or the resolver's error
// message.
[[nodiscard]] const char *tw_host_resolve(const char *name, uint32_t *host);
// The address of the first running interface that is not loopback, or TW_LOOPBACK if there is none.
uint32_t tw_get_external_host(void);

void tw_socket_close(tw_socket socket);
// Requests `size` bytes for each direction, and returns the size of the receive buffer that was granted.
size_t tw_socket_set_buffer_size(tw_socket socket, size_t size);
// Returns false after `timeout` seconds, or on a signal.
bool tw_socket_wait_readable(tw_socket socket, double timeout);

// Each binds to `address`, and replaces a port of 0 with the assigned one. The socket is non-blocking.
[[nodiscard]] int tw_udp_open(tw_address *address, tw_socket *opened);
[[nodiscard]] int tw_tcp_listen(tw_address *address, tw_socket *opened);
// The same, for a UDP socket that a library has created.
[[nodiscard]] int tw_udp_bind(tw_socket socket, tw_address *address);

// Asks the kernel to drop datagrams outside this range of sizes. It may decline, so the receiver must check too.
void tw_udp_filter_by_size(tw_socket socket, uint32_t min_size, uint32_t max_size);

typedef struct {
    tw_address address;
    const void *data;
    size_t size;
} tw_udp_packet;

// A datagram that cannot be sent is dropped, and does not affect the rest of its batch.
void tw_udp_send(tw_socket socket, tw_udp_packet packet);
void tw_udp_send_batch(tw_socket socket, const tw_udp_packet *packets, size_t count);
// Reads one datagram into `buffer`. False if none is queued.
[[nodiscard]] bool tw_udp_receive(tw_socket socket, void *buffer, size_t capacity, tw_udp_packet *packet);

// A set of sockets, each with a tag of the caller's choice. Closing a socket removes it from the set.
typedef struct {
    intptr_t handle;
} tw_poll_set;

[[nodiscard]] int tw_poll_set_create(tw_poll_set *set);
void tw_poll_set_destroy(tw_poll_set set);
[[nodiscard]] int tw_poll_set_add(tw_poll_set set, tw_socket socket, uint32_t tag);
// Writes the tags of up to `capacity` readable sockets, and returns how many. Never blocks.
size_t tw_poll_set_get_readable(tw_poll_set set, uint32_t *tags, size_t capacity);

// Local stream sockets are blocking, and are named by a path.
constexpr size_t TW_LOCAL_SOCKET_MAX_PATH_LENGTH = 107;

// Writes the path of a temporary directory for this user's sockets, and creates it if it is missing. The path does
// not depend on the environment. Fails with EPERM if it exists but is not a directory that only this user can access.
[[nodiscard]] int tw_local_socket_create_directory(const char *prefix, char *path, size_t capacity);

// Only the owner can connect. Replaces a socket file that has no listener, such as a killed process leaves.
[[nodiscard]] int tw_local_socket_listen(const char *path, tw_socket *listener);
// Removes the file, unless `path` is nullptr, and makes every current and later accept fail. The caller still closes
// `listener`.
void tw_local_socket_stop_listening(tw_socket listener, const char *path);

// `timeout` is in seconds, and limits each later read and write.
[[nodiscard]] int tw_local_socket_accept(tw_socket listener, double timeout, tw_socket *accepted);
[[nodiscard]] int tw_local_socket_connect(const char *path, double timeout, tw_socket *opened);

// Whether the peer runs as this process's user or as the superuser.
bool tw_local_socket_is_peer_trusted(tw_socket socket);

// Returns false on a timeout or an error, and then the peer sees a truncated message.
bool tw_stream_write(tw_socket socket, const void *data, size_t size);
// The peer reads the end of the stream.
void tw_stream_close_output(tw_socket socket);
// Every later write by the peer of a local socket fails. What it has already written can still be read.
void tw_stream_close_input(tw_socket socket);
// Reads until `buffer` is full, the stream ends, or there is a timeout or an error. Returns the number of bytes read.
size_t tw_stream_read(tw_socket socket, void *buffer, size_t capacity);
