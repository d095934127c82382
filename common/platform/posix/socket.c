#include "platform/socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/filter.h>
#include <net/if.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "platform/posix/timespec.h"

constexpr uint32_t UDP_HEADER_SIZE = 8;
constexpr unsigned MAX_SEND_BATCH = 64;
constexpr size_t MAX_POLL_EVENTS = 4096;
constexpr int LOCAL_BACKLOG = 16;

static_assert(TW_LOCAL_SOCKET_MAX_PATH_LENGTH < sizeof((struct sockaddr_un){}.sun_path));

static struct sockaddr_in encode_address(tw_address address)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.host)}};
}

static tw_address decode_address(const void *encoded)
{
    const struct sockaddr_in *address = encoded;
    return (tw_address){ntohl(address->sin_addr.s_addr), ntohs(address->sin_port)};
}

const char *tw_host_resolve(const char *name, uint32_t *host)
{
    // getaddrinfo() would also accept "7654" and "010.0.0.1" as numeric addresses, which a user does not intend.
    if (name[strspn(name, "0123456789.")] == '\0' && inet_pton(AF_INET, name, &(struct in_addr){}) != 1)
        return "it is not an IPv4 address: write HOST:PORT, such as 127.0.0.1:7654";
    struct addrinfo *results, hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    int status = getaddrinfo(name, nullptr, &hints, &results);
    if (status != 0)
        return gai_strerror(status);
    *host = decode_address(results->ai_addr).host;
    freeaddrinfo(results);
    return nullptr;
}

uint32_t tw_get_external_host(void)
{
    uint32_t host = TW_LOOPBACK;
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return host;
    for (const struct ifaddrs *entry = interfaces; entry && host == TW_LOOPBACK; entry = entry->ifa_next)
        if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET &&
            (entry->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING)
            host = decode_address(entry->ifa_addr).host;
    freeifaddrs(interfaces);
    return host;
}

void tw_socket_close(tw_socket socket)
{
    close(socket);
}

// Ends the set-up of a new socket: returns 0, or closes it and returns errno.
static int close_on_failure(tw_socket socket, bool has_succeeded)
{
    int status = has_succeeded ? 0 : errno;
    if (!has_succeeded && socket >= 0)
        close(socket);
    return status;
}

size_t tw_socket_set_buffer_size(tw_socket socket, size_t size)
{
    int requested = (int)size, granted = 0;
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &requested, sizeof requested);
    setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &requested, sizeof requested);
    getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &granted, &(socklen_t){sizeof granted});
    return (size_t)granted / 2; // Linux doubles the value to cover its bookkeeping
}

bool tw_socket_wait_readable(tw_socket socket, double timeout)
{
    struct timespec duration = tw_to_timespec(timeout);
    return ppoll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, &duration, nullptr) > 0;
}

static bool bind_address(tw_socket socket, tw_address *address)
{
    struct sockaddr_in bound = encode_address(*address);
    if (bind(socket, (struct sockaddr *)&bound, sizeof bound) != 0 ||
        getsockname(socket, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) != 0)
        return false;
    *address = decode_address(&bound);
    return true;
}

int tw_udp_open(tw_address *address, tw_socket *opened)
{
    *opened = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return close_on_failure(*opened, *opened >= 0 && bind_address(*opened, address));
}

int tw_tcp_listen(tw_address *address, tw_socket *opened)
{
    *opened = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    // SO_REUSEADDR lets a restarted server bind while its old connections are in TIME_WAIT.
    return close_on_failure(*opened, *opened >= 0 &&
                                         setsockopt(*opened, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                                         bind_address(*opened, address) && listen(*opened, SOMAXCONN) == 0);
}

int tw_udp_bind(tw_socket socket, tw_address *address)
{
    return fcntl(socket, F_SETFD, FD_CLOEXEC) == 0 && bind_address(socket, address) ? 0 : errno;
}

void tw_udp_filter_by_size(tw_socket socket, uint32_t min_size, uint32_t max_size)
{
    struct sock_filter instructions[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, UDP_HEADER_SIZE + min_size, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER_SIZE + max_size, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
        BPF_STMT(BPF_RET | BPF_K, 0),
    };
    struct sock_fprog program = {.len = sizeof instructions / sizeof *instructions, .filter = instructions};
    setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program);
}

void tw_udp_send(tw_socket socket, tw_udp_packet packet)
{
    struct sockaddr_in address = encode_address(packet.address);
    sendto(socket, packet.data, packet.size, 0, (const struct sockaddr *)&address, sizeof address);
}

void tw_udp_send_batch(tw_socket socket, const tw_udp_packet *packets, size_t count)
{
    struct sockaddr_in addresses[MAX_SEND_BATCH];
    struct iovec buffers[MAX_SEND_BATCH];
    struct mmsghdr messages[MAX_SEND_BATCH];
    for (size_t first = 0; first < count;) {
        unsigned batch_count = count - first < MAX_SEND_BATCH ? (unsigned)(count - first) : MAX_SEND_BATCH;
        for (unsigned i = 0; i < batch_count; i++) {
            addresses[i] = encode_address(packets[first + i].address);
            buffers[i] = (struct iovec){(void *)packets[first + i].data, packets[first + i].size};
            messages[i].msg_hdr = (struct msghdr){
                .msg_name = &addresses[i], .msg_namelen = sizeof *addresses, .msg_iov = &buffers[i], .msg_iovlen = 1};
        }
        int sent_count = sendmmsg(socket, messages, batch_count, 0);
        first += sent_count > 0 ? (size_t)sent_count : 1; // skip a datagram that fails
    }
}

bool tw_udp_receive(tw_socket socket, void *buffer, size_t capacity, tw_udp_packet *packet)
{
    struct sockaddr_in source = {};
    ssize_t size =
        recvfrom(socket, buffer, capacity, MSG_DONTWAIT, (struct sockaddr *)&source, &(socklen_t){sizeof source});
    *packet = (tw_udp_packet){decode_address(&source), buffer, size < 0 ? 0 : (size_t)size};
    return size >= 0;
}

int tw_poll_set_create(tw_poll_set *set)
{
    set->handle = epoll_create1(EPOLL_CLOEXEC);
    return set->handle < 0 ? errno : 0;
}

void tw_poll_set_destroy(tw_poll_set set)
{
    if (set.handle >= 0)
        close((int)set.handle);
}

int tw_poll_set_add(tw_poll_set set, tw_socket socket, uint32_t tag)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u32 = tag};
    return epoll_ctl((int)set.handle, EPOLL_CTL_ADD, socket, &event) == 0 ? 0 : errno;
}

size_t tw_poll_set_get_readable(tw_poll_set set, uint32_t *tags, size_t capacity)
{
    struct epoll_event events[MAX_POLL_EVENTS];
    int count = epoll_wait((int)set.handle, events, (int)(capacity < MAX_POLL_EVENTS ? capacity : MAX_POLL_EVENTS), 0);
    for (int i = 0; i < count; i++)
        tags[i] = events[i].data.u32;
    return count > 0 ? (size_t)count : 0;
}

// Not under XDG_RUNTIME_DIR, which differs between a server started by cron and its administrator's login.
int tw_local_socket_create_directory(const char *prefix, char *path, size_t capacity)
{
    struct stat info;
    if ((size_t)snprintf(path, capacity, "/tmp/%s-%u", prefix, geteuid()) >= capacity)
        return ENAMETOOLONG;
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &info) != 0)
        return errno;
    return S_ISDIR(info.st_mode) && info.st_uid == geteuid() && !(info.st_mode & 077) ? 0 : EPERM;
}

typedef enum { BIND, CONNECT } path_operation;

// On failure it sets errno.
static bool call_with_path(path_operation operation, tw_socket socket, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) > TW_LOCAL_SOCKET_MAX_PATH_LENGTH) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(address.sun_path, path, strlen(path));
    return socket >= 0 &&
           (operation == BIND ? bind : connect)(socket, (const struct sockaddr *)&address, sizeof address) == 0;
}

static void remove_stale_socket(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISSOCK(info.st_mode))
        return;
    tw_socket probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (!call_with_path(CONNECT, probe, path) && errno == ECONNREFUSED)
        unlink(path);
    close(probe);
}

int tw_local_socket_listen(const char *path, tw_socket *listener)
{
    remove_stale_socket(path);
    *listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    // On Linux the file inherits the socket's mode, so other users never have access.
    return close_on_failure(*listener, *listener >= 0 && fchmod(*listener, 0600) == 0 &&
                                           call_with_path(BIND, *listener, path) &&
                                           listen(*listener, LOCAL_BACKLOG) == 0);
}

void tw_local_socket_stop_listening(tw_socket listener, const char *path)
{
    if (path)
        unlink(path);
    shutdown(listener, SHUT_RDWR);
}

static bool set_timeout(tw_socket socket, double timeout)
{
    struct timespec duration = tw_to_timespec(timeout);
    struct timeval value = {duration.tv_sec, duration.tv_nsec / 1000};
    return socket >= 0 && setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &value, sizeof value) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &value, sizeof value) == 0;
}

int tw_local_socket_accept(tw_socket listener, double timeout, tw_socket *accepted)
{
    *accepted = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    return close_on_failure(*accepted, set_timeout(*accepted, timeout));
}

int tw_local_socket_connect(const char *path, double timeout, tw_socket *opened)
{
    *opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return close_on_failure(*opened, set_timeout(*opened, timeout) && call_with_path(CONNECT, *opened, path));
}

bool tw_local_socket_is_peer_trusted(tw_socket socket)
{
    struct ucred peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

bool tw_stream_write(tw_socket socket, const void *data, size_t size)
{
    return send(socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

void tw_stream_close_output(tw_socket socket)
{
    shutdown(socket, SHUT_WR);
}

void tw_stream_close_input(tw_socket socket)
{
    shutdown(socket, SHUT_RD);
}

size_t tw_stream_read(tw_socket socket, void *buffer, size_t capacity)
{
    ssize_t size = recv(socket, buffer, capacity, MSG_WAITALL);
    return size > 0 ? (size_t)size : 0;
}
