// Colours the contact graph so that no two manifolds of one colour share a movable body, and packs each colour into
// batches. The result is the same for every SIMD width.
#pragma once

#include "world/dynamics/narrow_phase.h"

constexpr int TW_BATCH_SIZE = TW_MAX_LANES;
constexpr int TW_MAX_COLOURS = 32;

typedef struct {
    uint32_t a[TW_BATCH_SIZE], b[TW_BATCH_SIZE]; // in `motions`
    tw_manifold *manifolds[TW_BATCH_SIZE];       // null in an unused lane
} tw_manifold_batch;

// Mass splitting (Tonge and others, 2012): a body with too many contacts to colour, such as a loaded ship, is solved as
// equal sub-bodies whose motions are averaged after each pass. Its own motion is the first sub-body's.
typedef struct {
    uint32_t row, count;
    uint32_t first_copy; // in `motions`
} tw_split_body;

typedef struct {
    uint32_t colour_mask;
    uint32_t contact_count;
    uint32_t split_plus_one; // in `split_bodies`, or 0
    uint32_t contact_sides;  // whether it has contacts above it and below it
} tw_graph_node;

typedef struct {
    uint32_t a, b;   // in `motions`
    uint32_t bucket; // twice its colour, plus one unless it is in a stack
} tw_graph_edge;

// A range of batches. Those with stack contacts come first, since they need many more passes.
typedef struct {
    uint32_t first, stack_end, end;
} tw_graph_colour;

// Zeroed, it is empty.
typedef struct {
    TW_ARRAY(tw_manifold_batch) batches;
    tw_graph_colour colours[TW_MAX_COLOURS];
    uint32_t colour_count, stack_batch_count;
    TW_ARRAY(tw_solver_motion) motions; // each solver body's, then copies
    TW_ARRAY(tw_split_body) split_bodies;
    TW_ARRAY(tw_graph_node) nodes; // by motion
    TW_ARRAY(tw_graph_edge) edges; // by manifold
} tw_contact_graph;

void tw_contact_graph_clear(tw_contact_graph *graph);
// Also scales the inverse inertia of the solver bodies that it splits.
void tw_contact_graph_build(tw_contact_graph *graph, tw_narrow_phase *narrow);
void tw_contact_graph_average_split_bodies(const tw_contact_graph *graph, tw_solver_motion *motions);
