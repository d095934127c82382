#include "collision/static_world.h"

#include "core/assert.h"
#include "core/units.h"

constexpr uint32_t MAX_HITS_PER_SHAPE = 6;
constexpr float BOUNDS_MARGIN = 0.01f;    // metres: covers rounding in the shape queries
constexpr float CORNER_TOLERANCE = 1e-3f; // metres
constexpr uint32_t WALL_COUNT = 4;
static const tw_vec3 wall_normals[WALL_COUNT] = {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}};

// The ground.

bool tw_static_world_is_enclosed(const tw_static_world *world)
{
    return world->basin.size_x > 0;
}

tw_bounds tw_static_world_get_water_bounds(const tw_static_world *world)
{
    constexpr float limit = (float)TW_MAX_COORDINATE;
    if (!tw_static_world_is_enclosed(world))
        return (tw_bounds){{-limit, TW_SEA_FLOOR_HEIGHT, -limit}, {limit, 0, limit}};
    float x = world->basin.size_x / 2, z = world->basin.size_z / 2;
    return (tw_bounds){{-x, -world->basin.depth, -z}, {x, 0, z}};
}

static float get_floor_height(const tw_static_world *world)
{
    return tw_static_world_get_water_bounds(world).min.y;
}

// Positive on the water's side.
static double get_wall_distance(const tw_basin *basin, uint32_t wall, tw_point point)
{
    double coordinate = wall < 2 ? point.x : point.z;
    return (wall < 2 ? basin->size_x : basin->size_z) / 2 + (wall % 2 ? coordinate : -coordinate);
}

static double get_distance_inland(const tw_basin *basin, tw_point point)
{
    return TW_MAX(fabs(point.x) - basin->size_x / 2, fabs(point.z) - basin->size_z / 2);
}

// A point under the land counts as in the basin if a wall is nearer than the surface.
static bool is_in_basin(const tw_basin *basin, tw_point point)
{
    return get_distance_inland(basin, point) <= TW_MAX(TW_GROUND_HEIGHT - point.y, 0);
}

bool tw_static_world_is_over_water(const tw_static_world *world, tw_point point)
{
    return !tw_static_world_is_enclosed(world) || get_distance_inland(&world->basin, point) <= 0;
}

float tw_static_world_get_ground_height(const tw_static_world *world, tw_point point)
{
    return tw_static_world_is_over_water(world, point) ? get_floor_height(world) : TW_GROUND_HEIGHT;
}

tw_point tw_static_world_clamp_to_water(const tw_static_world *world, tw_point point, float margin)
{
    if (!tw_static_world_is_enclosed(world))
        return point;
    double x = TW_MAX(world->basin.size_x / 2 - margin, 0), z = TW_MAX(world->basin.size_z / 2 - margin, 0);
    return (tw_point){TW_MAX(TW_MIN(point.x, x), -x), point.y, TW_MAX(TW_MIN(point.z, z), -z)};
}

// The land behind one wall is the intersection of two half-spaces: beyond the wall, and below TW_GROUND_HEIGHT.
static tw_hit get_land_hit(tw_point point, tw_vec3 wall_normal, float wall_distance)
{
    float height = (float)point.y - TW_GROUND_HEIGHT;
    tw_hit hit = {TW_MAX(wall_distance, height), wall_distance > height ? wall_normal : TW_UP, point};
    if (wall_distance > 0 && height > 0) {
        tw_vec3 from_edge = tw_add_scaled(tw_scale(wall_normal, wall_distance), TW_UP, height);
        hit = (tw_hit){tw_length(from_edge), tw_normalize(from_edge), point};
    }
    hit.point = tw_translate(point, tw_scale(hit.normal, -hit.distance));
    return hit;
}

static void collide_ground(const tw_static_world *world, tw_point centre, float radius, float max_distance,
                           tw_static_hit_callback *callback, void *context)
{
    for (uint32_t wall = 0; tw_static_world_is_enclosed(world) && wall < WALL_COUNT; wall++) {
        float wall_distance = (float)get_wall_distance(&world->basin, wall, centre);
        if (wall_distance > radius + max_distance)
            continue;
        tw_static_hit land = {.hit = get_land_hit(centre, wall_normals[wall], wall_distance)};
        land.hit.distance -= radius;
        if (land.hit.distance <= max_distance)
            callback(context, &land);
    }
    float floor_height = get_floor_height(world), distance = (float)centre.y - floor_height - radius;
    if (distance <= max_distance)
        callback(context, &(tw_static_hit){.hit = {distance, TW_UP, {centre.x, floor_height, centre.z}}});
}

// A capsule's sweep against one half-space.
typedef struct {
    tw_vec3 normal;
    float support;      // from the capsule's centre to its lowest point along `normal`
    float gap, closing; // at the start, and its decrease for each metre travelled
    float entry;        // the distance travelled when the gap closes: 0 if it has, and infinite if it never decreases
} plane_sweep;

static plane_sweep sweep_plane(tw_capsule capsule, tw_vec3 direction, tw_vec3 normal, double centre_distance)
{
    float support = capsule.radius + fabsf(tw_dot(capsule.half_axis, normal));
    float gap = (float)centre_distance - support, closing = -tw_dot(direction, normal);
    return (plane_sweep){normal, support, gap, closing, closing > 0 ? TW_MAX(gap / closing, 0.0f) : INFINITY};
}

// The sweep enters the land when it has entered both half-spaces, unless it has left one by then.
static plane_sweep sweep_land(plane_sweep wall, plane_sweep top)
{
    if (wall.gap <= 0 && top.gap <= 0)
        return wall.gap > top.gap ? wall : top;
    plane_sweep last = top.gap <= 0 || (wall.gap > 0 && wall.entry > top.entry) ? wall : top;
    if (!(wall.gap - last.entry * wall.closing < CORNER_TOLERANCE &&
          top.gap - last.entry * top.closing < CORNER_TOLERANCE))
        last.entry = INFINITY;
    return last;
}

bool tw_static_world_cast_ground(const tw_static_world *world, tw_capsule capsule, tw_vec3 direction,
                                 float max_distance, tw_hit *hit)
{
    plane_sweep first = sweep_plane(capsule, direction, TW_UP, capsule.centre.y - get_floor_height(world));
    plane_sweep top = sweep_plane(capsule, direction, TW_UP, capsule.centre.y - TW_GROUND_HEIGHT);
    for (uint32_t wall = 0; tw_static_world_is_enclosed(world) && wall < WALL_COUNT; wall++) {
        double distance = get_wall_distance(&world->basin, wall, capsule.centre);
        plane_sweep land = sweep_land(sweep_plane(capsule, direction, wall_normals[wall], distance), top);
        first = land.entry < first.entry ? land : first;
    }
    if (!(first.entry <= max_distance && first.entry < INFINITY))
        return false;
    tw_vec3 offset = tw_add_scaled(tw_scale(direction, first.entry), first.normal, -first.support);
    *hit = (tw_hit){first.entry, first.normal, tw_translate(capsule.centre, offset)};
    return true;
}

bool tw_static_world_overlaps_ground(const tw_static_world *world, tw_vec3 centre, tw_vec3 half_extents)
{
    const tw_basin *basin = &world->basin;
    return tw_static_world_is_enclosed(world) &&
           (fabsf(centre.x) + half_extents.x > basin->size_x / 2 ||
            fabsf(centre.z) + half_extents.z > basin->size_z / 2 || centre.y - half_extents.y < -basin->depth);
}

uint32_t tw_static_world_get_planes(const tw_static_world *world, tw_point point,
                                    tw_ground_plane planes[static TW_MAX_GROUND_PLANES])
{
    if (!tw_static_world_is_enclosed(world))
        return 0;
    if (!is_in_basin(&world->basin, point)) {
        planes[0] = (tw_ground_plane){TW_UP, point.y - TW_GROUND_HEIGHT, 0};
        return 1;
    }
    planes[0] = (tw_ground_plane){TW_UP, point.y + world->basin.depth, 1};
    for (uint32_t i = 0; i < WALL_COUNT; i++) // the walls at -x, +x, -z and +z
        planes[1 + i] = (tw_ground_plane){wall_normals[i ^ 1], get_wall_distance(&world->basin, i ^ 1, point), 2 + i};
    return 1 + WALL_COUNT;
}

static float clamp_speed(float speed, double position, double min, double max)
{
    return tw_clamp(speed, (float)TW_MIN(min - position, 0) * TW_TICKS_PER_SECOND,
                    (float)TW_MAX(max - position, 0) * TW_TICKS_PER_SECOND);
}

tw_vec3 tw_static_world_clamp_velocity(const tw_static_world *world, tw_point centre, float radius, tw_vec3 velocity)
{
    if (!tw_static_world_is_enclosed(world) || !is_in_basin(&world->basin, centre))
        return velocity;
    double x = world->basin.size_x / 2 - radius, z = world->basin.size_z / 2 - radius;
    return (tw_vec3){clamp_speed(velocity.x, centre.x, -x, x),
                     clamp_speed(velocity.y, centre.y, radius - world->basin.depth, TW_MAX_COORDINATE),
                     clamp_speed(velocity.z, centre.z, -z, z)};
}

// The scenery, in Morton order under a bounding volume hierarchy. The node of the shapes from `first` to `end` is
// followed by the subtree of their first half, and then by that of the second.

typedef struct tw_bvh_node {
    tw_point min, max;
} bvh_node;

static bvh_node make_box(tw_point centre, tw_vec3 half_extents)
{
    return (bvh_node){tw_translate(centre, tw_scale(half_extents, -1)), tw_translate(centre, half_extents)};
}

void tw_static_world_add_scenery(tw_static_world *world, const tw_shape *shape, tw_pose pose, uint32_t body)
{
    TW_ASSERT(fabs(pose.position.x) <= 4 * TW_MAX_COORDINATE && fabs(pose.position.z) <= 4 * TW_MAX_COORDINATE);
    TW_PUSH(world->scenery, (tw_static_shape){*shape, pose, body});
}

// Compares by the axis that has the highest differing bit (Chan, 2002), which equals interleaving the bits.
static int compare_morton_order(const void *first, const void *second)
{
    const tw_static_shape *a = first, *b = second;
    constexpr double origin = -4 * TW_MAX_COORDINATE;
    uint32_t a_x = (uint32_t)(a->pose.position.x - origin), a_z = (uint32_t)(a->pose.position.z - origin);
    uint32_t b_x = (uint32_t)(b->pose.position.x - origin), b_z = (uint32_t)(b->pose.position.z - origin);
    uint32_t x_bits = a_x ^ b_x, z_bits = a_z ^ b_z;
    if (x_bits < z_bits && x_bits < (x_bits ^ z_bits))
        return a_z < b_z ? -1 : 1;
    return x_bits ? (a_x < b_x ? -1 : 1) : (a->body > b->body) - (a->body < b->body);
}

static void build_subtree(bvh_node *node, const tw_static_shape *shapes, size_t count)
{
    if (count == 1) {
        tw_vec3 half = tw_rotate_extents(tw_quat_to_mat3(shapes->pose.rotation), shapes->shape.half_extents);
        *node = make_box(tw_to_world(shapes->pose, shapes->shape.box_centre),
                         tw_add(half, (tw_vec3){BOUNDS_MARGIN, BOUNDS_MARGIN, BOUNDS_MARGIN}));
        return;
    }
    bvh_node *a = node + 1, *b = node + count / 2 * 2;
    build_subtree(a, shapes, count / 2);
    build_subtree(b, shapes + count / 2, count - count / 2);
    *node = (bvh_node){{TW_MIN(a->min.x, b->min.x), TW_MIN(a->min.y, b->min.y), TW_MIN(a->min.z, b->min.z)},
                       {TW_MAX(a->max.x, b->max.x), TW_MAX(a->max.y, b->max.y), TW_MAX(a->max.z, b->max.z)}};
}

void tw_static_world_build_tree(tw_static_world *world)
{
    if (!world->scenery.count)
        return;
    qsort(world->scenery.items, world->scenery.count, sizeof *world->scenery.items, compare_morton_order);
    TW_RESERVE(world->nodes, 2 * world->scenery.count - 1);
    world->nodes.count = 2 * world->scenery.count - 1;
    build_subtree(world->nodes.items, world->scenery.items, world->scenery.count);
}

void tw_static_world_clear(tw_static_world *world)
{
    free(world->scenery.items);
    free(world->nodes.items);
    *world = (tw_static_world){};
}

static void query_subtree(const bvh_node *node, const tw_static_shape *shapes, size_t count, const bvh_node *box,
                          tw_static_shape_callback *callback, void *context)
{
    if (!(node->min.x <= box->max.x && box->min.x <= node->max.x && node->min.z <= box->max.z &&
          box->min.z <= node->max.z && node->min.y <= box->max.y && box->min.y <= node->max.y))
        return;
    if (count == 1) {
        callback(context, shapes);
        return;
    }
    query_subtree(node + 1, shapes, count / 2, box, callback, context);
    query_subtree(node + count / 2 * 2, shapes + count / 2, count - count / 2, box, callback, context);
}

void tw_static_world_query_scenery(const tw_static_world *world, tw_point centre, tw_vec3 half_extents,
                                   tw_static_shape_callback *callback, void *context)
{
    if (!world->scenery.count)
        return;
    TW_ASSERT(world->nodes.count == 2 * world->scenery.count - 1); // the tree has been built
    bvh_node box = make_box(centre, half_extents);
    query_subtree(world->nodes.items, world->scenery.items, world->scenery.count, &box, callback, context);
}

// The ground and the scenery together.

typedef struct {
    tw_capsule capsule;
    float max_distance;
    tw_static_hit_callback *callback; // for a distance query
    void *context;
    tw_vec3 direction; // for a sweep
    tw_static_hit *first_hit;
    bool has_hit;
} capsule_query;

// Half the size of a box that holds the capsule, moved by up to `half_translation` either way and grown by `margin`.
static tw_vec3 get_swept_extents(tw_capsule capsule, tw_vec3 half_translation, float margin)
{
    tw_vec3 a = capsule.half_axis, b = half_translation;
    margin += capsule.radius;
    return (tw_vec3){fabsf(a.x) + fabsf(b.x) + margin, fabsf(a.y) + fabsf(b.y) + margin,
                     fabsf(a.z) + fabsf(b.z) + margin};
}

static void collide_scenery(void *context, const tw_static_shape *scenery)
{
    const capsule_query *query = context;
    tw_hit hits[MAX_HITS_PER_SHAPE];
    uint32_t count = tw_shape_collide_capsule(&scenery->shape, scenery->pose, query->capsule, query->max_distance, hits,
                                              MAX_HITS_PER_SHAPE);
    for (uint32_t i = 0; i < count; i++)
        query->callback(query->context, &(tw_static_hit){hits[i], scenery});
}

void tw_static_world_collide_capsule(const tw_static_world *world, tw_capsule capsule, float max_distance,
                                     tw_static_hit_callback *callback, void *context)
{
    TW_ASSERT(!(capsule.half_axis.y < 0));
    collide_ground(world, tw_translate(capsule.centre, tw_scale(capsule.half_axis, -1)), capsule.radius, max_distance,
                   callback, context);
    capsule_query query = {capsule, max_distance, .callback = callback, .context = context};
    tw_vec3 half_extents = get_swept_extents(capsule, (tw_vec3){}, TW_MAX(max_distance, 0));
    tw_static_world_query_scenery(world, capsule.centre, half_extents, collide_scenery, &query);
}

static void cast_scenery(void *context, const tw_static_shape *scenery)
{
    capsule_query *query = context;
    tw_hit hit;
    if (tw_shape_cast_capsule(&scenery->shape, scenery->pose, query->capsule, query->direction, query->max_distance,
                              &hit) &&
        (!query->has_hit || hit.distance < query->first_hit->hit.distance)) {
        *query->first_hit = (tw_static_hit){hit, scenery};
        query->has_hit = true;
    }
}

bool tw_static_world_cast_capsule(const tw_static_world *world, tw_capsule capsule, tw_vec3 direction,
                                  float max_distance, tw_static_hit *hit)
{
    hit->scenery = nullptr;
    capsule_query query = {capsule, max_distance, .direction = direction, .first_hit = hit};
    query.has_hit = tw_static_world_cast_ground(world, capsule, direction, max_distance, &hit->hit);
    float length = query.has_hit ? hit->hit.distance : TW_MIN(max_distance, 8 * (float)TW_MAX_COORDINATE);
    tw_vec3 half_translation = tw_scale(direction, length / 2);
    tw_static_world_query_scenery(world, tw_translate(capsule.centre, half_translation),
                                  get_swept_extents(capsule, half_translation, 0), cast_scenery, &query);
    return query.has_hit;
}
