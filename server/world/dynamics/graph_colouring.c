#include "world/dynamics/graph_colouring.h"

#include <string.h>

// With at most this many contacts on each of its bodies, a manifold always finds a free colour.
constexpr uint32_t MAX_UNSPLIT_CONTACTS = TW_MAX_COLOURS / 2;
constexpr uint32_t CONTACTS_PER_SUB_BODY = 8;
constexpr uint32_t BUCKET_COUNT = 2 * TW_MAX_COLOURS;
constexpr float MIN_STACK_NORMAL_Y = 0.9f;
enum : uint32_t { CONTACT_ABOVE = 1, CONTACT_BELOW = 2, CONTACT_BOTH_SIDES = 3 };

void tw_contact_graph_clear(tw_contact_graph *graph)
{
    free(graph->batches.items);
    free(graph->motions.items);
    free(graph->split_bodies.items);
    free(graph->nodes.items);
    free(graph->edges.items);
    *graph = (tw_contact_graph){};
}

static uint32_t add_motion(tw_contact_graph *graph, tw_solver_motion motion)
{
    TW_PUSH(graph->motions, motion);
    TW_PUSH(graph->nodes, (tw_graph_node){});
    return graph->motions.count - 1;
}

static void split_body(tw_contact_graph *graph, tw_solver_body *body, uint32_t row)
{
    uint32_t count = (graph->nodes.items[row].contact_count + CONTACTS_PER_SUB_BODY - 1) / CONTACTS_PER_SUB_BODY;
    TW_PUSH(graph->split_bodies, (tw_split_body){row, count, graph->motions.count});
    graph->nodes.items[row].split_plus_one = graph->split_bodies.count;
    for (size_t i = 0; i < TW_COUNT(body->inverse_inertia); i++)
        body->inverse_inertia[i] *= (float)count;
    graph->motions.items[row].inverse_mass *= (float)count;
    for (uint32_t i = 1; i < count; i++)
        add_motion(graph, graph->motions.items[row]);
}

static void build_nodes(tw_contact_graph *graph, tw_narrow_phase *narrow)
{
    tw_solver_body *rows = narrow->solver_bodies.rows.items;
    uint32_t count = narrow->solver_bodies.rows.count;
    TW_RESERVE(graph->motions, count);
    TW_RESERVE(graph->nodes, count);
    graph->motions.count = graph->nodes.count = count;
    graph->split_bodies.count = 0;
    memset(graph->nodes.items, 0, count * sizeof *graph->nodes.items);
    TW_EACH (task, narrow->tasks) {
        TW_EACH (manifold, task->manifolds) {
            tw_graph_node *a = &graph->nodes.items[manifold->a], *b = &graph->nodes.items[manifold->b];
            uint32_t is_up = manifold->normal.y > MIN_STACK_NORMAL_Y,
                     is_down = manifold->normal.y < -MIN_STACK_NORMAL_Y;
            a->contact_count++;
            b->contact_count++;
            a->contact_sides |= is_up * CONTACT_ABOVE | is_down * CONTACT_BELOW;
            b->contact_sides |= is_up * CONTACT_BELOW | is_down * CONTACT_ABOVE;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_movable = rows[i].motion.inverse_mass > 0;
        graph->motions.items[i] = rows[i].motion;
        graph->nodes.items[i].contact_sides *= is_movable;
        if (graph->nodes.items[i].contact_count > MAX_UNSPLIT_CONTACTS && is_movable)
            split_body(graph, &rows[i], i);
    }
}

// An immovable body gets a copy for each manifold, so that lanes and threads never write to the same motion.
static inline uint32_t assign_motion(tw_contact_graph *graph, uint32_t row)
{
    tw_graph_node *node = &graph->nodes.items[row];
    if (node->split_plus_one) {
        const tw_split_body *split = &graph->split_bodies.items[node->split_plus_one - 1];
        uint32_t sub_body = node->contact_count-- % split->count;
        return sub_body ? split->first_copy + sub_body - 1 : row;
    }
    const tw_solver_motion *motion = &graph->motions.items[row];
    return motion->inverse_mass > 0 ? row : add_motion(graph, *motion);
}

static bool is_in_stack(const tw_graph_node *nodes, const tw_manifold *manifold)
{
    return ((nodes[manifold->a].contact_sides == CONTACT_BOTH_SIDES) |
            (nodes[manifold->b].contact_sides == CONTACT_BOTH_SIDES)) &&
           fabsf(manifold->normal.y) > MIN_STACK_NORMAL_Y;
}

static void colour_edges(tw_contact_graph *graph, const tw_narrow_phase *narrow, uint32_t sizes[BUCKET_COUNT])
{
    TW_RESERVE(graph->edges, narrow->manifold_count);
    tw_graph_edge *edge = graph->edges.items;
    TW_EACH (task, narrow->tasks) {
        TW_EACH (manifold, task->manifolds) {
            uint32_t a = assign_motion(graph, manifold->a), b = assign_motion(graph, manifold->b);
            tw_graph_node *nodes = graph->nodes.items;
            uint32_t colour = (uint32_t)__builtin_ctz(~(nodes[a].colour_mask | nodes[b].colour_mask));
            nodes[a].colour_mask |= 1u << colour;
            nodes[b].colour_mask |= 1u << colour;
            *edge = (tw_graph_edge){a, b, 2 * colour + !is_in_stack(nodes, manifold)};
            sizes[edge++->bucket]++;
        }
    }
}

static uint32_t get_batch_count(uint32_t manifold_count)
{
    return (manifold_count + TW_BATCH_SIZE - 1) / TW_BATCH_SIZE;
}

static void allocate_batches(tw_contact_graph *graph, const uint32_t sizes[BUCKET_COUNT],
                             uint32_t first_lanes[BUCKET_COUNT])
{
    uint32_t first = 0;
    graph->colour_count = graph->stack_batch_count = 0;
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT && sizes[bucket] + sizes[bucket + 1] > 0; bucket += 2) {
        uint32_t end = first + get_batch_count(sizes[bucket] + sizes[bucket + 1]);
        graph->colours[graph->colour_count++] = (tw_graph_colour){first, first + get_batch_count(sizes[bucket]), end};
        graph->stack_batch_count += get_batch_count(sizes[bucket]);
        first_lanes[bucket] = first * TW_BATCH_SIZE;
        first_lanes[bucket + 1] = first * TW_BATCH_SIZE + sizes[bucket];
        first = end;
    }
    TW_RESERVE(graph->batches, first);
    graph->batches.count = first;
}

static void set_lane(tw_contact_graph *graph, uint32_t lane, tw_manifold *manifold, uint32_t a, uint32_t b)
{
    tw_manifold_batch *batch = &graph->batches.items[lane / TW_BATCH_SIZE];
    batch->a[lane % TW_BATCH_SIZE] = a;
    batch->b[lane % TW_BATCH_SIZE] = b;
    batch->manifolds[lane % TW_BATCH_SIZE] = manifold;
}

void tw_contact_graph_build(tw_contact_graph *graph, tw_narrow_phase *narrow)
{
    uint32_t sizes[BUCKET_COUNT] = {}, next_lanes[BUCKET_COUNT];
    build_nodes(graph, narrow);
    colour_edges(graph, narrow, sizes);
    allocate_batches(graph, sizes, next_lanes);
    const tw_graph_edge *edge = graph->edges.items;
    TW_EACH (task, narrow->tasks) {
        TW_EACH (manifold, task->manifolds) {
            set_lane(graph, next_lanes[edge->bucket]++, manifold, edge->a, edge->b);
            edge++;
        }
    }
    uint32_t dummy = add_motion(graph, (tw_solver_motion){}); // only one batch of each colour has unused lanes
    for (uint32_t colour = 0; colour < graph->colour_count; colour++)
        for (uint32_t lane = next_lanes[2 * colour + 1]; lane % TW_BATCH_SIZE; lane++)
            set_lane(graph, lane, nullptr, dummy, dummy);
}

// Averaging the differences leaves a body that received no impulse exactly unchanged.
void tw_contact_graph_average_split_bodies(const tw_contact_graph *graph, tw_solver_motion *motions)
{
    TW_EACH (split, graph->split_bodies) {
        tw_solver_motion *own = &motions[split->row], *copies = &motions[split->first_copy];
        tw_vec3 velocity = {}, angular_velocity = {};
        for (uint32_t i = 0; i + 1 < split->count; i++) {
            velocity = tw_add(velocity, tw_sub(copies[i].velocity, own->velocity));
            angular_velocity = tw_add(angular_velocity, tw_sub(copies[i].angular_velocity, own->angular_velocity));
        }
        own->velocity = tw_add_scaled(own->velocity, velocity, 1 / (float)split->count);
        own->angular_velocity = tw_add_scaled(own->angular_velocity, angular_velocity, 1 / (float)split->count);
        for (uint32_t i = 0; i + 1 < split->count; i++)
            copies[i] = *own;
    }
}
