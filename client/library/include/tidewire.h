// libtidewire: a client of a Tidewire server. It joins, sends input, and rebuilds the server's bodies and water.
//
//     tidewire_client *client = tidewire_connect(&(tidewire_options){.address = invite, .background = true}, &error);
//     while (tidewire_get_status(client).state != TIDEWIRE_CLOSED) {
//         tidewire_set_input(client, input);
//         if (tidewire_advance(client, tidewire_now()))
//             draw(tidewire_get_scene(client), tidewire_get_bodies(client), ...);
//     }
//     tidewire_close(client);
//
// A client has two halves. The connection must be serviced every 20 ms or so, however slow the frames are: set
// `background`, or call tidewire_service yourself. Its functions may be called from any thread. The view is the world
// as shown at one instant, a little behind the server. Its functions belong to one thread at a time, and the pointers
// that they return are valid until it next advances.
//
// Units are metres, seconds and radians. y is up, still water is y = 0, headings run from +x towards +z, and whatever
// has a front faces +x. Colours are sRGB. Strings are valid UTF-8 with no control characters, except for newlines in
// help.
#ifndef TIDEWIRE_H
#define TIDEWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define TIDEWIRE_TICKS_PER_SECOND 60
#define TIDEWIRE_NONE UINT32_MAX // no body, or no player
#define TIDEWIRE_GRAVITY 9.81    // m/s^2

enum {
    TIDEWIRE_SNAPSHOT_TICKS = 3, // ticks between snapshots
    TIDEWIRE_INPUT_TICKS = 2,    // ticks between input messages
    TIDEWIRE_MAX_PLAYERS = 3800, // on one server
};

#ifndef TIDEWIRE_GEOMETRY_TYPES // shared with tidewire_game.h
#define TIDEWIRE_GEOMETRY_TYPES
typedef struct {
    float x, y, z;
} tidewire_vec3;

// A float has 8 mm steps at 100 km, so subtract a nearby point before you narrow one of these.
typedef struct {
    double x, y, z;
} tidewire_point;

typedef struct {
    float x, y, z, w;
} tidewire_quat;
#endif

typedef struct {
    char text[512];
} tidewire_error;

typedef struct tidewire_client tidewire_client;

const char *tidewire_version(void);

// Seconds on the monotonic clock. Without `background`, any clock that never runs backwards will do for `now`.
double tidewire_now(void);

// ---- The connection ----

// A seeded network simulator between this client and the server, for tests. Each field applies in both directions. All
// zero disables it.
typedef struct {
    uint64_t seed;
    double loss;      // fraction of datagrams
    double burst;     // mean length of a loss burst
    double delay;     // seconds, one way
    double jitter;    // seconds either way
    double reorder;   // fraction delayed out of order
    double duplicate; // fraction sent twice
    double rate;      // bit/s
} tidewire_bad_link;

// 5% loss, 75 ms of delay and 20 ms of jitter.
tidewire_bad_link tidewire_get_typical_bad_link(void);

// Zero means the default.
typedef struct {
    const char *address;  // HOST:PORT, or an invite
    const char *key_file; // the server's secret, if the address carries none
    const char *token;    // or a matchmaker's token
    const char *name;
    double join_timeout; // seconds; 10
    bool background;     // a thread of the library's services the connection, on tidewire_now()'s clock
    bool light;          // checks and acknowledges what arrives, and keeps no view: for thousands in one process
    bool witness;        // asks for samples of the server's world and checks the view against them
    tidewire_bad_link bad_link;
} tidewire_options;

// Starts to join. NULL if the address, key file or token is unusable. Looking up a host name can block.
tidewire_client *tidewire_connect(const tidewire_options *options, tidewire_error *error);
// Disconnects and frees the client, which may be NULL.
void tidewire_close(tidewire_client *client);

// Receives, acknowledges and sends input. Never blocks.
void tidewire_service(tidewire_client *client, double now);
// A descriptor to wait on for reading between services.
int tidewire_socket(const tidewire_client *client);

typedef enum {
    TIDEWIRE_CONNECTING,
    TIDEWIRE_LOADING, // admitted, and waiting for the scene and the water's history
    TIDEWIRE_PLAYING,
    TIDEWIRE_RECONNECTING, // the view is frozen
    TIDEWIRE_CLOSED,
} tidewire_state;

typedef struct {
    tidewire_state state;
    bool has_played;    // so a closed client was dropped rather than refused
    const char *reason; // why it is closed or reconnecting, for programs: "full", "wrong_key"... Otherwise "none"
    char text[512];     // the same for people: "cannot join 127.0.0.1:7654: the server is full (64 of 64 players)"
    uint32_t player, body;
    bool is_host;            // may raise and lower the waves
    tidewire_point position; // of its body in the newest snapshot
} tidewire_status;

tidewire_status tidewire_get_status(const tidewire_client *client);

enum {
    TIDEWIRE_JUMP = 1 << 0,
    TIDEWIRE_DIVE = 1 << 1,
    TIDEWIRE_SPRINT = 1 << 2,
    TIDEWIRE_PRIMARY = 1 << 3,
    TIDEWIRE_SECONDARY = 1 << 4,
    TIDEWIRE_USE = 1 << 5,
    TIDEWIRE_SPAWN = 1 << 6,
    TIDEWIRE_WAVES_UP = 1 << 7, // this and the next are for the host
    TIDEWIRE_WAVES_DOWN = 1 << 8,
};

typedef struct {
    float forward, right; // -1 to 1, along the ground, relative to `yaw`
    float yaw, pitch;     // where the player looks: a heading, and the angle above the horizon
    unsigned buttons;     // those that are held
} tidewire_input;

// Applies until the next call. A button that is released before the next tick still counts for one tick.
void tidewire_set_input(tidewire_client *client, tidewire_input input);

// False if it is not connected. The server limits the rate, and cuts text past 159 bytes.
bool tidewire_chat(tidewire_client *client, const char *text);

// Centres the ripple window and the bodies that are sent on a point, such as a free camera. NULL follows the player.
void tidewire_set_point_of_view(tidewire_client *client, const tidewire_point *point);

// Counts are totals since tidewire_connect, and times are the latest, in seconds.
typedef struct {
    uint64_t bytes_sent, bytes_received; // with IP and UDP headers
    uint64_t datagrams_received, datagrams_lost;
    uint64_t snapshots, reconnections;
    double round_trip;
    double loss;             // the recent fraction of snapshot packets lost
    double snapshot_age;     // since the newest one left the server, assuming half the round trip
    double display_delay;    // how far the view is behind the server
    uint64_t newest_tick;    // of any snapshot
    double server_tick_time; // the server's longest tick of the last few

    // Inputs are numbered by the tick that they are for. They go in 30 messages a second, and `input_messages` counts
    // those acknowledged. `input_delay` is the newest one's, from when it was due to be sent until it was acknowledged.
    uint64_t sent_input, acknowledged_input, input_messages;
    double input_delay;

    // The prediction error at each snapshot, in metres.
    uint64_t corrections, corrections_over_2cm;
    double correction;

    // A witness's checks. A mismatch is a water error above 1 mm, or a coasting body that differs in any bit.
    uint64_t witness_checks, witness_mismatches;
    double witness_water_error, witness_body_error; // the worst, in metres
} tidewire_stats;

tidewire_stats tidewire_get_stats(const tidewire_client *client);

// For a matchmaker that has the server's key file: a token that admits one player, once, within `seconds`. `player`
// is the matchmaker's own number for them, which bans go by, or 0.
enum { TIDEWIRE_TOKEN_BYTES = 96 };
bool tidewire_mint_token(const char *key_file, uint64_t player, uint32_t seconds, bool is_host,
                         char token[TIDEWIRE_TOKEN_BYTES], tidewire_error *error);

// Writes a new random server key, as the contents of a key file.
void tidewire_generate_key(char text[TIDEWIRE_TOKEN_BYTES]);

typedef struct {
    uint16_t port;
    bool is_loopback;
    bool is_wildcard; // every interface, as in 0.0.0.0
} tidewire_address_info;

// Parses HOST:PORT. Resolving a host name can block.
bool tidewire_resolve_address(const char *address, tidewire_address_info *info, tidewire_error *error);

// Resolves the host name of `address`, which is HOST:PORT or an invite, and reads `key_file` unless it is NULL. Writes
// an invite that many connections can use without blocking or reading the file again.
enum { TIDEWIRE_INVITE_BYTES = 384 };
bool tidewire_resolve_invite(const char *address, const char *key_file, char invite[TIDEWIRE_INVITE_BYTES],
                             tidewire_error *error);

// ---- Recordings ----

// A client whose view plays a file that tidewire-server --record wrote. It has no connection and no body of its own,
// and it shows every body. If the file proves to be damaged further on, the client closes and its status says where.
tidewire_client *tidewire_open_recording(const char *path, tidewire_error *error);

typedef struct {
    double seconds, length; // through all of its scenes
    double speed;
    bool has_ended; // it holds the last frame
} tidewire_playback;

// These three belong to the view's thread. A live client returns zeros, and ignores the other two.
tidewire_playback tidewire_get_playback(const tidewire_client *client);
// From 0, which pauses, to 64. It begins at 1.
void tidewire_set_speed(tidewire_client *client, double speed);
// The next advance shows the nearest tick, and changes the scene's `serial`.
void tidewire_seek(tidewire_client *client, double seconds);

// ---- The view: time ----

// Advances the view to the moment due at `now`. False until the scene has loaded. Until then, and in a light client,
// the functions below return NULL, zeros or nothing.
bool tidewire_advance(tidewire_client *client, double now);

// Advances the view to the next whole tick and returns true, or returns false if that tick is not due at `now`. To
// process every tick, call it in a loop before tidewire_advance.
bool tidewire_advance_tick(tidewire_client *client, double now);

typedef struct {
    uint64_t tick;
    float fraction;               // of a tick after `tick`
    tidewire_point point_of_view; // the ripples are right for TIDEWIRE_RIPPLE_REACH each way from it
} tidewire_moment;

#define TIDEWIRE_RIPPLE_REACH 32.0

// Within one scene it never runs backwards.
tidewire_moment tidewire_get_moment(const tidewire_client *client);

// ---- The view: the scene ----

typedef enum { TIDEWIRE_BOX, TIDEWIRE_SPHERE, TIDEWIRE_CAPSULE, TIDEWIRE_MESH } tidewire_shape;
typedef enum { TIDEWIRE_VOLUME, TIDEWIRE_PROBES, TIDEWIRE_PLANE, TIDEWIRE_POINT } tidewire_floating;
typedef enum { TIDEWIRE_FREE, TIDEWIRE_FIXED, TIDEWIRE_SWIMMER, TIDEWIRE_FISH } tidewire_mover;

typedef enum {
    TIDEWIRE_TEXTURE_PLAIN,
    TIDEWIRE_TEXTURE_CRATE,
    TIDEWIRE_TEXTURE_PLANKS,
    TIDEWIRE_TEXTURE_TILES,
    TIDEWIRE_TEXTURE_STONE,
    TIDEWIRE_TEXTURE_ICE,
    TIDEWIRE_TEXTURE_GRASS,
    TIDEWIRE_TEXTURE_BALL,
    TIDEWIRE_TEXTURE_NET,
    TIDEWIRE_TEXTURE_LEAF,
    TIDEWIRE_TEXTURE_CLOTH,
    TIDEWIRE_TEXTURE_KOI,
    TIDEWIRE_TEXTURE_COUNT
} tidewire_texture;

typedef struct {
    const tidewire_vec3 *vertices;
    const uint32_t *indices; // three for each triangle, anticlockwise seen from outside
    uint32_t vertex_count, triangle_count;
} tidewire_triangles;

typedef struct {
    tidewire_triangles drawn;
    const uint8_t *colours;  // three bytes for each drawn triangle, or NULL for the kind's colour
    tidewire_triangles hull; // closed: the shape that displaces water
} tidewire_mesh;

enum { TIDEWIRE_CAVITY_SIZE = 128 };

// The volume that an open hull keeps dry, as a grid of vertical spans in the mesh's axes.
typedef struct {
    float centre_x, centre_z, half_x, half_z; // the grid's extent
    // For each cell, x fastest: the heights of the underside and of the spill level. Outside the mesh, low > high.
    float spans[TIDEWIRE_CAVITY_SIZE * TIDEWIRE_CAVITY_SIZE][2];
} tidewire_cavity;

// Uses the algorithm with which the server finds a hull's displacement. False if `triangles` enclose no cavity,
// and then only the extent is set.
bool tidewire_compute_cavity(const tidewire_triangles *triangles, tidewire_cavity *cavity);

typedef struct {
    tidewire_shape shape;
    tidewire_vec3 size;   // box: whole edge lengths
    float radius, length; // sphere and capsule; `length` is along y, caps excluded
    uint32_t mesh;        // in the scene's `meshes`, or TIDEWIRE_NONE
    tidewire_mover mover;
    tidewire_floating floating;
    bool is_ghost; // collides with nothing
    float mass;
    float top_speed;                        // of a ship or a fish
    tidewire_vec3 box_centre, half_extents; // the bounding box, in its own axes
    float bounding_radius;                  // about its origin
    uint8_t colour[3];
    tidewire_texture texture;
    const tidewire_vec3 *probes; // where it samples the water, in its own axes
    uint32_t probe_count;
} tidewire_kind;

typedef struct {
    double x, z;
} tidewire_spot;

// The name of the `count` consecutive body ids, or kinds, from `first`.
typedef struct {
    char name[48];
    uint32_t first, count;
} tidewire_label;

// A named point of the scene. Names can repeat.
typedef struct {
    char name[48];
    uint32_t body; // whose frame `position` is in, or TIDEWIRE_NONE for world space
    tidewire_vec3 position;
} tidewire_waypoint;

#define TIDEWIRE_BASIN_RIM_HEIGHT 0.3f // of the ground around a basin

typedef struct {
    uint32_t serial; // changes with the scene and on reconnecting, which invalidates everything read before
    const char *game, *help;
    bool has_basin;
    float basin_x, basin_z, basin_depth; // whole lengths, centred on the origin
    bool has_ripples;
    double ripple_cell, ripple_speed, ripple_decay;
    bool is_cartoon;
    tidewire_spot spawn;
    float spawn_radius;
    tidewire_vec3 sun; // a unit vector towards it
    uint8_t water_colour[3];
    float clarity; // metres that one can see through the water
    float haze;    // 0 is clear air and 1 is thick mist
    const tidewire_spot *gauges;
    const tidewire_mesh *meshes;
    const tidewire_kind *kinds; // a game may add more as it goes
    uint32_t gauge_count, mesh_count, kind_count;
    tidewire_texture basin_material;
    float water_half_x, water_half_z;              // the water's extent from the origin; infinite in open water
    const tidewire_label *body_names, *kind_names; // these three are empty in a version 1 recording
    const tidewire_waypoint *waypoints;
    uint32_t body_name_count, kind_name_count, waypoint_count;
} tidewire_scene;

const tidewire_scene *tidewire_get_scene(const tidewire_client *client);

// The index in `kinds` of the kind with that name, or TIDEWIRE_NONE. Identical kinds share an index.
uint32_t tidewire_find_kind(const tidewire_client *client, const char *name);

// ---- The view: bodies ----

// What a figure's legs do, and what its arms do.
typedef enum {
    TIDEWIRE_GAIT_NONE,
    TIDEWIRE_GAIT_STAND,
    TIDEWIRE_GAIT_WALK,
    TIDEWIRE_GAIT_FALL,
    TIDEWIRE_GAIT_TREAD,
    TIDEWIRE_GAIT_SWIM,
    TIDEWIRE_GAIT_DIVE,
    TIDEWIRE_GAIT_CLIMB,
    TIDEWIRE_GAIT_COUNT
} tidewire_gait;

typedef enum {
    TIDEWIRE_ACTION_NONE,
    TIDEWIRE_ACTION_HOLD,  // `held` is in its right hand
    TIDEWIRE_ACTION_CARRY, // both arms forward
    TIDEWIRE_ACTION_PUMP_FAKE,
    TIDEWIRE_ACTION_THROW,
    TIDEWIRE_ACTION_BLOCK,
    TIDEWIRE_ACTION_ROD, // this and the next two show a rod
    TIDEWIRE_ACTION_CAST,
    TIDEWIRE_ACTION_REEL,
    TIDEWIRE_ACTION_COUNT
} tidewire_action;

typedef struct {
    uint32_t id, kind;
    tidewire_point position; // the centre of the shape, or a mesh's own origin
    tidewire_quat rotation;
    tidewire_vec3 velocity; // in the world
    uint32_t player;        // whose body it is, or TIDEWIRE_NONE
    uint32_t deck;          // the body that it rides, or TIDEWIRE_NONE
    uint32_t held;          // a body that it holds, or TIDEWIRE_NONE
    uint32_t line_end;      // a body at the end of its fishing line, or TIDEWIRE_NONE
    float age;              // seconds since its last update; 0 if it is coasting or at rest
    uint8_t generation;     // changes when the id is given to another body
    uint8_t gait, action;   // tidewire_gait and tidewire_action
    uint8_t tint[3];        // of clothes or markings. Black means the kind's colour
    bool is_coasting;       // this client simulates it, bit for bit
} tidewire_body;

typedef struct {
    const tidewire_body *items; // in order of id
    uint32_t count;
} tidewire_bodies;

// All scenery, and the other bodies near the point of view. The player's own is predicted, so it responds to input
// immediately. They are computed at the first call after an advance.
tidewire_bodies tidewire_get_bodies(tidewire_client *client);
// NULL if the view does not hold it.
const tidewire_body *tidewire_find_body(tidewire_client *client, uint32_t id);
const tidewire_body *tidewire_own_body(tidewire_client *client);
// The id of the scene's first body with that name, or TIDEWIRE_NONE. A scene's ids are never reused, but the body may
// be out of range or removed, and then tidewire_find_body returns NULL.
uint32_t tidewire_find_body_id(const tidewire_client *client, const char *name);

// For a camera: how far a sphere can go along a unit vector, up to `distance`, before it meets the basin, scenery, a
// ship or another body that is at least 2 m across.
float tidewire_cast(tidewire_client *client, tidewire_point from, tidewire_vec3 direction, float distance,
                    float radius);

// ---- The view: water ----

typedef struct {
    float height; // waves plus ripples
    tidewire_vec3 normal;
    tidewire_vec3 velocity; // of the water at the surface
    float ripple;           // the ripples' contribution to `height`
    bool is_exact;          // false outside the ripple window, where it is the waves alone
} tidewire_water;

// The surface above (x, z), on the CPU. The ripples are stepped only for a client that uses them.
tidewire_water tidewire_water_at(tidewire_client *client, double x, double z);
// The same for many points, which costs a fraction as much for each.
void tidewire_water_at_spots(tidewire_client *client, const tidewire_spot *spots, size_t count, tidewire_water *water);
// The waves alone, which never steps the ripples.
tidewire_water tidewire_waves_at(const tidewire_client *client, double x, double z);

// With theta = 2 pi (phase + kx dx + kz dz), the water whose rest position is (dx, dz) from the anchor is at height
// `amplitude` cos theta, moved sideways by -(reach_x, reach_z) sin theta. It is laid out as waves.glsl's TwWave.
typedef struct {
    float kx, kz; // turns per metre
    float phase;  // turns, from -0.5 to 0.5
    float amplitude;
    float reach_x, reach_z;
    float wavelength;
    float wavenumber; // rad/m
} tidewire_wave;

enum { TIDEWIRE_MOST_WAVES = 256 };

typedef struct {
    float highest;   // the waves are never further than this from y = 0
    float steepness; // the sum of reach x wavenumber

    // The cartoon wave replaces the others. Its height is `height` 2.1231^(sin|u| + sin(u.y + 1)), where
    // u = (u_x, u_y) + `size` (dx, dz). The phases, in turns, are those of |u| and of u.y + 1 at the anchor.
    bool is_cartoon;
    struct {
        float height, size, speed;
        float u_x, u_y, u_length;
        float ring_phase, band_phase;
    } cartoon;

    uint32_t count;
    tidewire_wave waves[TIDEWIRE_MOST_WAVES];
} tidewire_waves;

// The waves for a GPU that works in float offsets from an anchor near its camera.
void tidewire_get_waves(const tidewire_client *client, double anchor_x, double anchor_z, tidewire_waves *waves);

typedef enum {
    TIDEWIRE_SPLASH_SCRIPTED,
    TIDEWIRE_SPLASH_IMPACT,
    TIDEWIRE_SPLASH_STROKE,
    TIDEWIRE_SPLASH_WAKE
} tidewire_splash_cause;

typedef struct {
    uint64_t tick;
    double x, z;
    float radius, depth;
    tidewire_vec3 velocity; // of what struck the water
    tidewire_splash_cause cause;
} tidewire_splash;

#define TIDEWIRE_MAX_SPLASH_DEPTH 3.0 // metres, of either sign

// Pops the next splash that the view has passed, for spray and audio. Splashes expire after a second.
bool tidewire_next_splash(tidewire_client *client, tidewire_splash *splash);

// ---- The view: ripples on a GPU ----

// A GPU keeps its own copy of the ripples in numbered slots, each a square tile of two grids: `now` and `before`. The
// library says which tiles it needs and what to add to them. The installed ripple_*.comp shaders do the rest, and
// ripples.glsl reads the result.
typedef struct tidewire_ripples tidewire_ripples;

// NULL if the scene has none. Valid until the scene's serial changes.
tidewire_ripples *tidewire_get_ripples(tidewire_client *client);

enum {
    TIDEWIRE_RIPPLE_TILE = 32, // grid points along a side. Grids run along x first
    TIDEWIRE_RIPPLE_DRY = 5,
    TIDEWIRE_MOST_RIPPLE_SLOTS = 32768,
};

typedef struct {
    int32_t x, z;       // its first grid point is at (x, z) x TIDEWIRE_RIPPLE_TILE x `cell`
    uint32_t slot;      // never 0: that slot stays flat, and stands for every missing tile
    uint32_t is_new;    // flatten the slot, and give it the mask from tidewire_ripple_mask
    uint32_t beside[4]; // the slots towards -x, +x, -z and +z
} tidewire_ripple_tile;

typedef struct {
    uint32_t slot;
    const float *now, *before;
} tidewire_ripple_patch;

// Set up the new tiles, then step all the tiles, then add the patches. A step leaves a dry point at 0, and gives a wet
// one (own + dry neighbours x neighbour) x now + neighbour x (the sum of its four neighbours) - past x before.
typedef struct {
    double cell;
    float own, neighbour, past;
    uint32_t steps;
    uint32_t slot_count; // slots in use are below this
    const tidewire_ripple_tile *tiles;
    const tidewire_ripple_patch *patches;
    uint32_t tile_count, patch_count;
} tidewire_ripple_update;

// The update from the previous call's tick to this moment's, which accounts for any movement of the point of view and
// for late splashes. Pass `is_first` for an empty copy. Valid until the ripples are next used.
tidewire_ripple_update tidewire_update_ripples(tidewire_ripples *ripples, tidewire_moment moment, bool is_first);

// For each of a tile's grid points: how many of its neighbours are dry, or TIDEWIRE_RIPPLE_DRY if it is itself.
void tidewire_ripple_mask(const tidewire_ripples *ripples, const tidewire_ripple_tile *tile,
                          uint8_t mask[TIDEWIRE_RIPPLE_TILE * TIDEWIRE_RIPPLE_TILE]);

// ---- The view: the board ----

typedef enum {
    TIDEWIRE_HUD_NONE,
    TIDEWIRE_HUD_TEXT,   // a line of status
    TIDEWIRE_HUD_BANNER, // large, in the middle of the screen
    TIDEWIRE_HUD_PROMPT, // what a button would do now
    TIDEWIRE_HUD_METER,  // `text`, and a bar that is `value` 255ths full
    TIDEWIRE_HUD_CLOCK,  // `text`, and the time left until `tick`
    TIDEWIRE_HUD_MARKER, // `text`, at `offset` in the frame of `body`, or of the world if that is TIDEWIRE_NONE
} tidewire_hud_type;

typedef struct {
    uint8_t type; // tidewire_hud_type
    uint8_t value;
    uint8_t colour[3]; // black selects the viewer's default
    char text[64];
    uint64_t tick;
    uint32_t body;
    tidewire_vec3 offset;
} tidewire_hud_item;

typedef struct {
    bool is_present;
    uint8_t team; // counted from 1; 0 for none
    char name[32];
    int32_t score;
    uint32_t body;
} tidewire_player;

typedef struct {
    char name[32];
    uint8_t colour[3];
    int32_t score;
} tidewire_team;

typedef struct {
    char name[32]; // empty for a notice from the server
    char text[160];
} tidewire_chat_line;

enum { TIDEWIRE_MOST_TEAMS = 4, TIDEWIRE_HUD_ITEMS = 15, TIDEWIRE_CHAT_HISTORY = 16 };

typedef struct {
    const tidewire_player *players; // by player number
    uint32_t player_count;          // absent ones included
    uint32_t team_count;
    tidewire_team teams[TIDEWIRE_MOST_TEAMS];
    tidewire_hud_item hud[TIDEWIRE_HUD_ITEMS]; // everyone's, then this player's own
    uint32_t chat_count;                       // lines received in total. Line n is at n % TIDEWIRE_CHAT_HISTORY
    tidewire_chat_line chat[TIDEWIRE_CHAT_HISTORY];
    char hud_ids[TIDEWIRE_HUD_ITEMS][24]; // for programs: the game's identifier of each `hud` item, or ""
} tidewire_board;

const tidewire_board *tidewire_get_board(const tidewire_client *client);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
