#include "net/network_simulator.h"

#include "core/array.h"
#include "core/assert.h"
#include "core/random.h"
#include "net/datagram.h"

#include <math.h>
#include <string.h>

constexpr int MAX_ROUTES = 4096;
constexpr int MAX_DELAYED_PACKETS = 1 << 16;
constexpr int MAX_READS_PER_UPDATE = 8192; // from each socket
constexpr int MAX_UDP_SIZE = 65536;
constexpr size_t SOCKET_BUFFER_SIZE = 1 << 20;
constexpr double REORDER_DELAY_SECONDS = 0.05;
constexpr double MAX_QUEUE_SECONDS = 0.25;

// One direction of one client's traffic. Each has its own generator, so flows do not affect each other's losses.
typedef struct {
    tw_random random;
    bool is_in_burst;
    double busy_until; // under a rate limit
} flow_state;

typedef struct {
    tw_address client;
    tw_socket server_socket;
    flow_state to_server, to_client;
} client_route;

typedef struct {
    double delivery_time;
    uint32_t route;
    bool to_server;
    uint8_t *data;
    size_t size;
} delayed_packet;

struct tw_network_simulator {
    tw_network_conditions conditions;
    tw_address server, address;
    tw_socket client_socket;
    tw_poll_set server_sockets; // tagged with route indices
    TW_ARRAY(client_route) routes;
    TW_ARRAY(delayed_packet) packets; // sorted by delivery time
    double now, stalled_until;
    tw_network_tap *tap;
    void *tap_context;
    tw_network_simulator_stats stats;
};

bool tw_network_conditions_are_ideal(const tw_network_conditions *conditions)
{
    return conditions->loss == 0 && conditions->delay == 0 && conditions->jitter == 0 && conditions->reorder == 0 &&
           conditions->duplicate == 0 && conditions->rate == 0;
}

static bool open_server_socket(const tw_network_simulator *simulator, uint32_t route, tw_socket *socket)
{
    tw_address address = tw_address_get_bind_address(simulator->server);
    if (tw_udp_open(&address, socket) != 0)
        return false;
    tw_socket_set_buffer_size(*socket, SOCKET_BUFFER_SIZE);
    if (tw_poll_set_add(simulator->server_sockets, *socket, route) == 0)
        return true;
    tw_socket_close(*socket);
    return false;
}

tw_network_simulator *tw_network_simulator_create(tw_address server, const tw_network_conditions *conditions,
                                                  tw_error *error)
{
    TW_ASSERT(server.port != 0);
    tw_network_simulator simulator = {.conditions = *conditions, .server = server, .address.host = TW_LOOPBACK};
    int status = tw_poll_set_create(&simulator.server_sockets);
    if (status == 0)
        status = tw_udp_open(&simulator.address, &simulator.client_socket);
    if (status != 0) {
        tw_poll_set_destroy(simulator.server_sockets);
        tw_fail(error, "cannot open a UDP socket for the network simulator: %s", strerror(status));
        return nullptr;
    }
    tw_socket_set_buffer_size(simulator.client_socket, SOCKET_BUFFER_SIZE);
    return tw_duplicate(&simulator, 1, sizeof simulator);
}

// With bursts, this is the Gilbert model: two states, whose transition probabilities give the mean loss and burst
// length.
static bool sample_loss(const tw_network_conditions *conditions, flow_state *flow)
{
    double loss = conditions->loss, probability = loss;
    if (conditions->burst > 1 && loss > 0 && loss < 1) {
        double burst = fmax(conditions->burst, loss / (1 - loss));
        probability = flow->is_in_burst ? 1 - 1 / burst : loss / (1 - loss) / burst;
    }
    flow->is_in_burst = tw_random_unit(&flow->random) < probability;
    return flow->is_in_burst;
}

// False if the queue of the rate limit is full.
static bool schedule_packet(tw_network_simulator *simulator, flow_state *flow, delayed_packet packet)
{
    const tw_network_conditions *conditions = &simulator->conditions;
    double time = simulator->now;
    if (conditions->rate > 0) {
        if (flow->busy_until - time > MAX_QUEUE_SECONDS)
            return false;
        double bit_count = 8 * (double)(packet.size + TW_IP_UDP_HEADER_SIZE);
        time = flow->busy_until = fmax(flow->busy_until, time) + bit_count / conditions->rate;
    }
    time += fmax(0, conditions->delay + conditions->jitter * (2 * tw_random_unit(&flow->random) - 1));
    if (tw_random_unit(&flow->random) < conditions->reorder)
        time += REORDER_DELAY_SECONDS;

    packet.delivery_time = time;
    packet.data = tw_duplicate(packet.data, packet.size, 1);
    TW_PUSH(simulator->packets, packet);
    delayed_packet *entry = &simulator->packets.items[simulator->packets.count - 1];
    for (; entry > simulator->packets.items && entry[-1].delivery_time > time; entry--)
        *entry = entry[-1];
    *entry = packet;
    return true;
}

static void apply_conditions(tw_network_simulator *simulator, delayed_packet packet)
{
    client_route *route = &simulator->routes.items[packet.route];
    flow_state *flow = packet.to_server ? &route->to_server : &route->to_client;
    tw_network_flow_stats *stats = packet.to_server ? &simulator->stats.to_server : &simulator->stats.to_clients;
    if (simulator->tap)
        simulator->tap(simulator->tap_context, packet.to_server, packet.data, packet.size);
    stats->datagrams++;
    stats->bytes += packet.size + TW_IP_UDP_HEADER_SIZE;

    if (sample_loss(&simulator->conditions, flow) || simulator->packets.count >= MAX_DELAYED_PACKETS ||
        !schedule_packet(simulator, flow, packet)) {
        stats->dropped++;
        stats->last_drop_time = simulator->now;
    } else if (tw_random_unit(&flow->random) < simulator->conditions.duplicate) {
        schedule_packet(simulator, flow, packet);
    }
}

static bool find_or_add_route(tw_network_simulator *simulator, tw_address client, uint32_t *index)
{
    for (*index = 0; *index < simulator->routes.count; ++*index)
        if (tw_address_is_equal(simulator->routes.items[*index].client, client))
            return true;
    client_route route = {.client = client};
    if (*index == MAX_ROUTES || !open_server_socket(simulator, *index, &route.server_socket))
        return false;
    tw_random seeds = {simulator->conditions.seed};
    seeds.state = tw_random_bits(&seeds) + *index;
    route.to_server.random.state = tw_random_bits(&seeds);
    route.to_client.random.state = tw_random_bits(&seeds);
    TW_PUSH(simulator->routes, route);
    return true;
}

static void read_socket(tw_network_simulator *simulator, tw_socket socket, delayed_packet packet)
{
    uint8_t data[MAX_UDP_SIZE];
    tw_udp_packet received;
    for (int i = 0; i < MAX_READS_PER_UPDATE && tw_udp_receive(socket, data, sizeof data, &received); i++) {
        packet.data = data;
        packet.size = received.size;
        if (!packet.to_server || find_or_add_route(simulator, received.address, &packet.route))
            apply_conditions(simulator, packet);
    }
}

static int compare_indices(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static void receive_packets(tw_network_simulator *simulator)
{
    read_socket(simulator, simulator->client_socket, (delayed_packet){.to_server = true});
    uint32_t routes[MAX_ROUTES];
    size_t count = tw_poll_set_get_readable(simulator->server_sockets, routes, MAX_ROUTES);
    qsort(routes, count, sizeof *routes, compare_indices); // the poll order is not deterministic
    for (size_t i = 0; i < count; i++)
        read_socket(simulator, simulator->routes.items[routes[i]].server_socket, (delayed_packet){.route = routes[i]});
}

static void forward_packets(tw_network_simulator *simulator, double time)
{
    delayed_packet *packets = simulator->packets.items;
    uint32_t count = 0;
    for (; count < simulator->packets.count && packets[count].delivery_time <= time; count++) {
        const delayed_packet *packet = &packets[count];
        const client_route *route = &simulator->routes.items[packet->route];
        tw_udp_send(packet->to_server ? route->server_socket : simulator->client_socket,
                    (tw_udp_packet){packet->to_server ? simulator->server : route->client, packet->data, packet->size});
        free(packet->data);
    }
    simulator->packets.count -= count;
    if (count > 0)
        memmove(packets, packets + count, simulator->packets.count * sizeof *packets);
}

void tw_network_simulator_update(tw_network_simulator *simulator, double now)
{
    simulator->now = now;
    receive_packets(simulator);
    if (now >= simulator->stalled_until)
        forward_packets(simulator, now);
}

void tw_network_simulator_destroy(tw_network_simulator *simulator)
{
    if (!simulator)
        return;
    simulator->tap = nullptr;
    receive_packets(simulator);
    forward_packets(simulator, INFINITY);
    TW_EACH (route, simulator->routes)
        tw_socket_close(route->server_socket);
    tw_socket_close(simulator->client_socket);
    tw_poll_set_destroy(simulator->server_sockets);
    free(simulator->routes.items);
    free(simulator->packets.items);
    free(simulator);
}

tw_address tw_network_simulator_get_address(const tw_network_simulator *simulator)
{
    return simulator->address;
}

void tw_network_simulator_set_conditions(tw_network_simulator *simulator, const tw_network_conditions *conditions)
{
    uint64_t seed = simulator->conditions.seed;
    simulator->conditions = *conditions;
    simulator->conditions.seed = seed;
}

void tw_network_simulator_stall(tw_network_simulator *simulator, double end_time)
{
    simulator->stalled_until = end_time;
}

void tw_network_simulator_change_address(tw_network_simulator *simulator)
{
    for (uint32_t i = 0; i < simulator->routes.count; i++) {
        tw_socket replacement; // opened before the old socket is closed, so that its port differs
        if (!open_server_socket(simulator, i, &replacement))
            continue;
        tw_socket_close(simulator->routes.items[i].server_socket);
        simulator->routes.items[i].server_socket = replacement;
    }
}

void tw_network_simulator_set_tap(tw_network_simulator *simulator, tw_network_tap *tap, void *context)
{
    simulator->tap = tap;
    simulator->tap_context = context;
}

tw_network_simulator_stats tw_network_simulator_get_stats(const tw_network_simulator *simulator)
{
    return simulator->stats;
}
