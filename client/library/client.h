// The state behind tidewire.h.
#pragma once

#include <stdatomic.h>

#include "client/playback.h"
#include "net/client.h"
#include "platform/thread.h"

struct tidewire_client {
    tw_mutex mutex;         // guards the fields up to and including `view_stats`
    tw_net_client *network; // null for a recording
    tw_server_connection connection;
    double now; // the latest time from any caller
    char address[272];
    bool has_joined, is_reconnecting, is_playing, is_closed, has_played;
    tw_reason reason;
    char reason_text[TW_NET_MAX_TEXT_LENGTH + 1];
    tw_bytes send_buffer;
    tidewire_stats view_stats; // a copy of view->stats

    tw_thread thread;
    atomic_bool is_stopping;

    tw_view *view;         // null for a light client
    tw_playback *playback; // null unless it plays a recording
};
