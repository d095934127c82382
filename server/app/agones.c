// Ready, health, the `players` counter, allocations, and shutdown.
#include "app/monitoring.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

constexpr double HEALTH_SECONDS = 2;
constexpr double POLL_SECONDS = 0.25;
constexpr long REQUEST_TIMEOUT_MS = 1500;
constexpr double RESERVATION_SECONDS = 10;
constexpr size_t MAX_RESPONSE_SIZE = 1 << 20; // Kubernetes limits an object's annotations to 256 KiB
static const char COUNTER_PATH[] = "/v1beta1/counters/players";

typedef struct {
    CURL *curl;
    int port;
    const char *failed_path; // the path whose failure has been logged, so that an outage is one line
    TW_ARRAY(char) response;

    bool is_ready, is_allocated;
    char allocation_timestamp[64];             // of the last allocation that was handled
    int64_t reported_count, reported_capacity; // the counter, as the sidecar last had it
    int64_t player_count, reserved_count;      // reserved: allocated by a matchmaker, and not yet joined
    double next_health_time, next_count_time;
} agones_client;

static size_t append_response(const char *data, size_t, size_t size, void *argument)
{
    agones_client *client = argument;
    if (size > MAX_RESPONSE_SIZE - client->response.count)
        return 0;
    for (size_t i = 0; i < size; i++)
        TW_PUSH(client->response, data[i]);
    return size;
}

// `body` is nullptr for GET.
static bool send_request(agones_client *client, const char *method, const char *path, const char *body)
{
    char url[128];
    snprintf(url, sizeof url, "http://localhost:%d%s", client->port, path);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    if (body)
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body);
    else
        curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    client->response.count = 0;
    CURLcode result = curl_easy_perform(client->curl);
    if (result != CURLE_OK && !client->failed_path) {
        tw_log(TW_LOG_WARNING, "agones", "%s %s failed, and will be retried: %s", method, url,
               curl_easy_strerror(result));
        client->failed_path = path;
    } else if (result == CURLE_OK && client->failed_path == path) {
        tw_log(TW_LOG_INFO, "agones", "the sidecar is reachable again");
        client->failed_path = nullptr;
    }
    return result == CURLE_OK;
}

static void report_health(agones_client *client, const tw_health *health, double now)
{
    // Sent once, even if the sidecar restarts: a second Ready would return an allocated server to the fleet.
    if (!client->is_ready) {
        client->is_ready = send_request(client, "POST", "/ready", "{}");
        if (!client->is_ready)
            return;
        tw_log(TW_LOG_INFO, "agones", "reported ready");
    }
    if (now >= client->next_health_time && tw_health_is_ok(health, now) &&
        send_request(client, "POST", "/health", "{}"))
        client->next_health_time = now + HEALTH_SECONDS - POLL_SECONDS / 2;
    // A player may join without an allocation, and scaling down must not remove their server.
    if (health->game.players && !client->is_allocated)
        client->is_allocated = send_request(client, "POST", "/allocate", "{}");
}

// Returns nullptr if the request fails or the response is not JSON.
static json_t *fetch_json(agones_client *client, const char *path)
{
    if (!send_request(client, "GET", path, nullptr))
        return nullptr;
    return json_loadb(client->response.items, client->response.count, 0, nullptr);
}

// An allocation increments the counter, so its excess over `reported_count` is new reservations. The counter's own
// endpoint includes the updates that the sidecar has queued, which /gameserver does not.
static void read_reservations(agones_client *client)
{
    json_t *counter = fetch_json(client, COUNTER_PATH);
    const char *text = json_string_value(json_object_get(counter, "count"));
    int64_t count;
    tw_error error;
    if (text && tw_parse_integer(text, 0, INT32_MAX, &count, &error)) {
        client->reserved_count += TW_MAX(count - client->reported_count, 0);
        client->reported_count = count;
    } else {
        client->reported_capacity = -1; // the count is unknown, so overwrite it
    }
    json_decref(counter);
}

// Agones never scales down an allocated server, so each allocation restarts the --stop-when-empty timeout.
static void poll_allocation(agones_client *client, tw_monitor *monitor)
{
    json_t *game_server = fetch_json(client, "/gameserver");
    const char *state = "", *timestamp = "";
    json_unpack(game_server, "{s{ss}}", "status", "state", &state);
    json_unpack(game_server, "{s{s{ss}}}", "object_meta", "annotations", "agones.dev/last-allocated", &timestamp);
    bool is_new = monitor->last_allocation_time == 0 ||
                  strncmp(timestamp, client->allocation_timestamp, sizeof client->allocation_timestamp - 1) != 0;
    if (strcmp(state, "Allocated") == 0 && is_new) {
        snprintf(client->allocation_timestamp, sizeof client->allocation_timestamp, "%s", timestamp);
        monitor->last_allocation_time = tw_get_monotonic_time();
        client->is_allocated = true;
        read_reservations(client);
    }
    json_decref(game_server);
}

static void report_counter(agones_client *client, const tw_health *health, const tw_monitor *monitor, double now)
{
    int64_t joined_count = TW_MAX(health->game.players - client->player_count, 0);
    client->player_count = health->game.players;
    client->reserved_count = TW_MAX(client->reserved_count - joined_count, 0);
    if (health->is_draining || now - monitor->last_allocation_time > RESERVATION_SECONDS)
        client->reserved_count = 0;
    // A draining server refuses new players, so it must match no allocation.
    int64_t capacity = health->is_draining ? client->player_count : health->max_players;
    int64_t count = TW_MIN(client->player_count + client->reserved_count, capacity);
    if ((count == client->reported_count && capacity == client->reported_capacity) || now < client->next_count_time)
        return;
    char body[96];
    snprintf(body, sizeof body, "{\"count\":\"%" PRId64 "\",\"capacity\":\"%" PRId64 "\"}", count, capacity);
    if (send_request(client, "PATCH", COUNTER_PATH, body)) {
        client->reported_count = count;
        client->reported_capacity = capacity;
    } else {
        client->next_count_time = now + HEALTH_SECONDS; // a fleet may have no such counter
    }
}

void *tw_report_to_agones(void *monitor)
{
    const char *variable = getenv("AGONES_SDK_HTTP_PORT");
    int64_t port;
    tw_error error;
    if (!variable || !*variable)
        return nullptr;
    if (!tw_parse_integer(variable, 1, 65535, &port, &error)) {
        tw_log(TW_LOG_ERROR, "agones", "AGONES_SDK_HTTP_PORT: %s", error.text);
        return nullptr;
    }
    curl_global_init(CURL_GLOBAL_NOTHING);
    agones_client client = {.curl = curl_easy_init(), .port = (int)port, .reported_capacity = -1};
    struct curl_slist *headers = curl_slist_append(nullptr, "Content-Type: application/json");
    curl_easy_setopt(client.curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client.curl, CURLOPT_PROXY, "");
    curl_easy_setopt(client.curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(client.curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(client.curl, CURLOPT_TIMEOUT_MS, REQUEST_TIMEOUT_MS);
    curl_easy_setopt(client.curl, CURLOPT_WRITEFUNCTION, append_response);
    curl_easy_setopt(client.curl, CURLOPT_WRITEDATA, &client);
    do {
        tw_health health = tw_monitor_read(monitor);
        report_health(&client, &health, tw_get_monotonic_time());
        if (client.is_ready) {
            poll_allocation(&client, monitor);
            report_counter(&client, &health, monitor, tw_get_monotonic_time());
        }
    } while (tw_monitor_wait(monitor, tw_get_monotonic_time() + POLL_SECONDS));
    send_request(&client, "POST", "/shutdown", "{}");
    curl_easy_cleanup(client.curl);
    free(client.response.items);
    curl_slist_free_all(headers);
    curl_global_cleanup();
    return nullptr;
}
