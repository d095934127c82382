#include "assets/intern_table.h"
#include "assets/mesh_pipeline.h"
#include "core/random.h"

constexpr double WELD_TOLERANCE = 2e-6;         // of the diagonal
constexpr double OPPOSITE_NORMAL_DOT = -0.95;   // faces whose normals have a lower dot product lie back to back
constexpr double MIN_SOLID_THICKNESS = 0.02;    // of the width of its faces
constexpr double MIN_VOLUME_RATIO = 1e-6;       // of area to the power of 3/2: a shell with less is a sheet
constexpr double SHEET_CAP_RATIO = 0.88;        // of the skin's area: a shell with larger caps is a sheet
constexpr double OPENING_CAP_RATIO = 0.05;      // of the skin's area: larger upward caps close a boat's open top
constexpr int MAX_VOID_SEARCH_STEPS = 20000000; // faces and shells visited, far more than any real model needs

// Union-find over the indices below `count`. Release with free().
static uint32_t *create_disjoint_sets(uint32_t count)
{
    uint32_t *parent = TW_NEW(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        parent[i] = i;
    return parent;
}

static uint32_t find_set(uint32_t *parent, uint32_t member)
{
    while (parent[member] != member)
        member = parent[member] = parent[parent[member]];
    return member;
}

static void unite_sets(uint32_t *parent, uint32_t a, uint32_t b)
{
    uint32_t root = find_set(parent, a);
    parent[find_set(parent, b)] = root;
}

// ---- Connectivity ----

// A half-edge is one face's use of an edge. Its index is 3 x face + the corner that it starts from.
constexpr uint32_t NO_HALF_EDGE = UINT32_MAX;

typedef struct {
    uint32_t min, max; // its points
    uint32_t use_count;
    int32_t balance; // uses from `min` to `max`, minus those in the other direction
} mesh_edge;

typedef struct {
    TW_ARRAY(mesh_edge) list;
    uint32_t *edge_indices;
    uint32_t *twins; // the half-edges of an edge are paired in face order. An odd one has NO_HALF_EDGE
} edge_table;

static bool have_same_direction(const tw_surface *surface, uint32_t half_edge, uint32_t other)
{
    return surface->faces.items[half_edge / 3].corner[half_edge % 3] ==
           surface->faces.items[other / 3].corner[other % 3];
}

static mesh_edge get_edge(const tw_surface *surface, uint32_t half_edge)
{
    const uint32_t *corner = surface->faces.items[half_edge / 3].corner;
    uint32_t from = corner[half_edge % 3], to = corner[(half_edge + 1) % 3];
    return (mesh_edge){TW_MIN(from, to), TW_MAX(from, to), 1, from < to ? 1 : -1};
}

// By the lower point index, then the higher, then the face.
static uint32_t *sort_half_edges(const tw_surface *surface)
{
    uint32_t count = 3 * surface->faces.count, *keys = TW_NEW(uint32_t, count);
    for (uint32_t half_edge = 0; half_edge < count; half_edge++)
        keys[half_edge] = get_edge(surface, half_edge).max;
    tw_buckets by_max TW_CLEANUP(tw_buckets_clear) = tw_sort_into_buckets(keys, count, surface->points.count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = get_edge(surface, by_max.items[i]).min;
    tw_buckets by_min TW_CLEANUP(tw_buckets_clear) = tw_sort_into_buckets(keys, count, surface->points.count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = by_max.items[by_min.items[i]];
    return keys;
}

static edge_table build_edge_table(const tw_surface *surface)
{
    uint32_t count = 3 * surface->faces.count, *half_edges TW_AUTO_FREE = sort_half_edges(surface);
    edge_table edges = {.edge_indices = TW_NEW(uint32_t, count), .twins = TW_NEW(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        mesh_edge use = get_edge(surface, half_edges[i]), *last = i ? &edges.list.items[edges.list.count - 1] : nullptr;
        edges.twins[half_edges[i]] = NO_HALF_EDGE;
        if (!last || last->min != use.min || last->max != use.max) {
            TW_PUSH(edges.list, use);
        } else {
            last->balance += use.balance;
            if (++last->use_count % 2 == 0) {
                edges.twins[half_edges[i]] = half_edges[i - 1];
                edges.twins[half_edges[i - 1]] = half_edges[i];
            }
        }
        edges.edge_indices[half_edges[i]] = edges.list.count - 1;
    }
    return edges;
}

static void clear_edge_table(edge_table *edges)
{
    free(edges->list.items);
    free(edges->edge_indices);
    free(edges->twins);
}

// Lists in `patch` the faces that `seed` reaches from twin to twin, over edges with at most `max_uses`. Their `winding`
// must be 0, and becomes -1 for those that are wound against most of the patch's area, and 1 for the others.
static void find_patch(const tw_surface *surface, const edge_table *edges, uint32_t seed, uint32_t max_uses,
                       int8_t *winding, tw_id_array *patch)
{
    double signed_area = 0;
    patch->count = 0;
    TW_PUSH(*patch, seed);
    winding[seed] = 1;
    for (uint32_t next = 0; next < patch->count; next++) {
        uint32_t face = patch->items[next];
        signed_area += winding[face] * tw_point_length(tw_face_get_area_vector(surface, &surface->faces.items[face]));
        for (uint32_t half_edge = 3 * face; half_edge < 3 * face + 3; half_edge++) {
            uint32_t other = edges->twins[half_edge];
            if (other == NO_HALF_EDGE || winding[other / 3] ||
                edges->list.items[edges->edge_indices[half_edge]].use_count > max_uses)
                continue;
            winding[other / 3] =
                (int8_t)(have_same_direction(surface, half_edge, other) ? -winding[face] : winding[face]);
            TW_PUSH(*patch, other / 3);
        }
    }
    TW_EACH (face, *patch)
        winding[*face] = (int8_t)(signed_area < 0 ? -winding[*face] : winding[*face]);
}

// ---- Grouping ----

// The faces of a welded surface are sorted into groups, each of which becomes a shell. A face's group is the index of
// one representative face, or one of these.
constexpr int UNGROUPED = -1;
constexpr int DUPLICATE = -2;

// The faces that have no group yet, over the surface's own points.
typedef struct {
    tw_surface surface;
    tw_id_array indices; // of its faces in the whole surface
} ungrouped_faces;

static ungrouped_faces collect_ungrouped(const tw_surface *surface, const int32_t *group)
{
    ungrouped_faces ungrouped = {.surface.points = surface->points};
    for (uint32_t face = 0; face < surface->faces.count; face++)
        if (group[face] == UNGROUPED) {
            TW_PUSH(ungrouped.surface.faces, surface->faces.items[face]);
            TW_PUSH(ungrouped.indices, face);
        }
    return ungrouped;
}

static void clear_ungrouped(ungrouped_faces *ungrouped)
{
    free(ungrouped->surface.faces.items);
    free(ungrouped->indices.items);
}

// Returns whether no face with the same corners, in any order, was in `seen`.
static bool insert_face(tw_intern_table *seen, const tw_face *face)
{
    uint32_t a = face->corner[0], b = face->corner[1], c = face->corner[2];
    uint32_t key[3] = {TW_MIN(a, TW_MIN(b, c)), TW_MAX(a, TW_MAX(b, c)), a + b + c};
    return tw_intern_table_insert(seen, key, sizeof key);
}

// The two sides of a two-sided sheet are closed too, and enclose a small volume wherever a twisted quad is cut both
// ways. `winding` may be null for faces as they are wound.
static bool is_thick(const tw_surface *surface, const tw_id_array *faces, const int8_t *winding)
{
    tw_point origin = tw_face_get_point(surface, &surface->faces.items[faces->items[0]], 0);
    double volume = 0, area = 0;
    TW_EACH (index, *faces) {
        const tw_face *face = &surface->faces.items[*index];
        tw_point vector = tw_face_get_area_vector(surface, face);
        volume += (winding ? winding[*index] : 1) *
                  tw_point_dot(vector, tw_point_sub(tw_face_get_point(surface, face, 0), origin)) / 3;
        area += tw_point_length(vector);
    }
    return fabs(volume) > MIN_SOLID_THICKNESS * area * sqrt(2 * area / faces->count);
}

static bool is_closed_range(const tw_surface *surface, const edge_table *edges, const tw_id_array *patch,
                            const int8_t *winding)
{
    TW_EACH (face, *patch) {
        if (*face - patch->items[0] >= patch->count)
            return false;
        for (uint32_t half_edge = 3 * *face; half_edge < 3 * *face + 3; half_edge++) {
            uint32_t other = edges->twins[half_edge];
            if (other == NO_HALF_EDGE ||
                have_same_direction(surface, half_edge, other) == (winding[*face] == winding[other / 3]))
                return false;
        }
    }
    return true;
}

// Whether the patch has exactly two faces at each edge. `visit_marks` is as for hash_points().
static bool is_manifold(const edge_table *edges, const tw_id_array *patch, uint32_t *visit_marks)
{
    uint32_t distinct = 0;
    TW_EACH (face, *patch)
        for (uint32_t half_edge = 3 * *face; half_edge < 3 * *face + 3; half_edge++) {
            distinct += visit_marks[edges->edge_indices[half_edge]] != patch->items[0] + 1;
            visit_marks[edges->edge_indices[half_edge]] = patch->items[0] + 1;
        }
    return 2 * distinct == 3 * patch->count;
}

static bool has_fold(const tw_surface *surface, const edge_table *edges, const tw_id_array *patch,
                     const int8_t *winding)
{
    TW_EACH (face, *patch) {
        tw_point normal = tw_point_normalize(tw_face_get_area_vector(surface, &surface->faces.items[*face]));
        for (uint32_t half_edge = 3 * *face; half_edge < 3 * *face + 3; half_edge++) {
            uint32_t other = edges->twins[half_edge] / 3;
            tw_point other_normal = tw_point_normalize(tw_face_get_area_vector(surface, &surface->faces.items[other]));
            if (winding[*face] * winding[other] * tw_point_dot(normal, other_normal) < OPPOSITE_NORMAL_DOT)
                return true;
        }
    }
    return false;
}

// Hashes the set of points, however the faces connect them. `visit_marks` starts zeroed, and holds a seed plus one.
static uint64_t hash_points(const tw_surface *surface, const tw_id_array *patch, uint32_t *visit_marks)
{
    uint64_t sum = 0;
    TW_EACH (face, *patch)
        for (int i = 0; i < 3; i++) {
            uint32_t point = surface->faces.items[*face].corner[i];
            sum += visit_marks[point] == patch->items[0] + 1 ? 0 : tw_random_bits(&(tw_random){point});
            visit_marks[point] = patch->items[0] + 1;
        }
    return sum;
}

// Exporters write one solid after another, so where solids share an edge, each one's two half-edges become twins.
static void group_contiguous_solids(tw_surface *surface, int32_t *group)
{
    edge_table edges TW_CLEANUP(clear_edge_table) = build_edge_table(surface);
    int8_t *winding TW_AUTO_FREE = TW_NEW(int8_t, surface->faces.count);
    uint32_t *point_marks TW_AUTO_FREE = TW_NEW(uint32_t, surface->points.count);
    uint32_t *edge_marks TW_AUTO_FREE = TW_NEW(uint32_t, edges.list.count);
    tw_intern_table solids TW_CLEANUP(tw_intern_table_clear) = {};
    tw_id_array patch TW_AUTO_FREE = {};
    for (uint32_t seed = 0; seed < surface->faces.count; seed++) {
        if (winding[seed])
            continue;
        find_patch(surface, &edges, seed, UINT32_MAX, winding, &patch);
        if (!is_closed_range(surface, &edges, &patch, winding) || !is_manifold(&edges, &patch, edge_marks) ||
            (!is_thick(surface, &patch, winding) && has_fold(surface, &edges, &patch, winding)))
            continue;
        uint64_t hash = hash_points(surface, &patch, point_marks);
        bool is_copy = !tw_intern_table_insert(&solids, &hash, sizeof hash);
        TW_EACH (face, patch) {
            group[*face] = is_copy ? DUPLICATE : (int32_t)seed;
            if (winding[*face] < 0)
                surface->faces.items[*face] = tw_face_reverse(surface->faces.items[*face]);
        }
    }
}

static bool is_balanced(const edge_table *edges, const tw_id_array *faces)
{
    TW_EACH (face, *faces)
        for (uint32_t half_edge = 3 * *face; half_edge < 3 * *face + 3; half_edge++)
            if (edges->list.items[edges->edge_indices[half_edge]].balance)
                return false;
    return true;
}

static bool is_duplicated(const tw_surface *surface, const tw_id_array *faces)
{
    tw_intern_table distinct TW_CLEANUP(tw_intern_table_clear) = {};
    TW_EACH (face, *faces)
        insert_face(&distinct, &surface->faces.items[*face]);
    return 2 * distinct.ends.count <= faces->count;
}

static tw_buckets sort_faces_by_cluster(const tw_surface *surface, const edge_table *edges)
{
    uint32_t *parent TW_AUTO_FREE = create_disjoint_sets(edges->list.count),
                     *cluster TW_AUTO_FREE = TW_NEW(uint32_t, surface->faces.count);
    for (uint32_t half_edge = 0; half_edge < 3 * surface->faces.count; half_edge++)
        unite_sets(parent, edges->edge_indices[half_edge - half_edge % 3], edges->edge_indices[half_edge]);
    for (uint32_t face = 0; face < surface->faces.count; face++)
        cluster[face] = find_set(parent, edges->edge_indices[3 * face]);
    tw_buckets clusters = tw_sort_into_buckets(cluster, surface->faces.count, edges->list.count);
    return clusters;
}

// Solids whose faces are interleaved cannot be separated. With their given winding, they still bound their union.
static void group_clusters(const tw_surface *surface, int32_t *group)
{
    ungrouped_faces ungrouped TW_CLEANUP(clear_ungrouped) = collect_ungrouped(surface, group);
    edge_table edges TW_CLEANUP(clear_edge_table) = build_edge_table(&ungrouped.surface);
    tw_buckets clusters TW_CLEANUP(tw_buckets_clear) = sort_faces_by_cluster(&ungrouped.surface, &edges);
    for (uint32_t i = 0; i < edges.list.count; i++) {
        tw_id_array faces = {clusters.items + clusters.first[i], clusters.first[i + 1] - clusters.first[i], 0};
        if (!faces.count || !is_balanced(&edges, &faces) || !is_thick(&ungrouped.surface, &faces, nullptr) ||
            is_duplicated(&ungrouped.surface, &faces))
            continue;
        TW_EACH (face, faces)
            group[ungrouped.indices.items[*face]] = (int32_t)ungrouped.indices.items[faces.items[0]];
    }
}

static void drop_repeated_faces(const tw_surface *surface, int32_t *group)
{
    ungrouped_faces ungrouped TW_CLEANUP(clear_ungrouped) = collect_ungrouped(surface, group);
    tw_intern_table seen TW_CLEANUP(tw_intern_table_clear) = {};
    for (uint32_t face = 0; ungrouped.indices.count && face < surface->faces.count; face++)
        if (group[face] != UNGROUPED)
            insert_face(&seen, &surface->faces.items[face]);
    TW_EACH (face, ungrouped.indices)
        if (!insert_face(&seen, &surface->faces.items[*face]))
            group[*face] = DUPLICATE;
}

// A two-sided model has a back for every face, which is not a duplicate if the back of a quad has the other diagonal.
static void drop_back_faces(const tw_surface *surface, int32_t *group)
{
    ungrouped_faces ungrouped TW_CLEANUP(clear_ungrouped) = collect_ungrouped(surface, group);
    edge_table edges TW_CLEANUP(clear_edge_table) = build_edge_table(&ungrouped.surface);
    struct {
        tw_point normals[4];
        int count;
    } *kept TW_AUTO_FREE = tw_allocate(edges.list.count, sizeof *kept); // the faces kept at each edge that has four
    for (uint32_t face = 0; face < ungrouped.indices.count; face++) {
        tw_point normal = tw_point_normalize(tw_face_get_area_vector(surface, &ungrouped.surface.faces.items[face]));
        const uint32_t *face_edges = edges.edge_indices + 3 * face;
        bool is_back = false;
        for (int i = 0; i < 3; i++)
            for (int other = 0; other < kept[face_edges[i]].count; other++)
                is_back = is_back || tw_point_dot(kept[face_edges[i]].normals[other], normal) < OPPOSITE_NORMAL_DOT;
        if (is_back)
            group[ungrouped.indices.items[face]] = DUPLICATE;
        for (int i = 0; i < 3 && !is_back; i++)
            if (edges.list.items[face_edges[i]].use_count == 4)
                kept[face_edges[i]].normals[kept[face_edges[i]].count++] = normal;
    }
}

// `parity` is zero for every edge, and is left so.
static bool is_closed(const edge_table *edges, const tw_id_array *patch, uint8_t *parity)
{
    TW_EACH (face, *patch)
        for (uint32_t i = 0; i < 3; i++)
            parity[edges->edge_indices[3 * *face + i]] ^= 1;
    bool closed = true;
    TW_EACH (face, *patch)
        for (uint32_t i = 0; i < 3; i++) {
            closed = closed && !parity[edges->edge_indices[3 * *face + i]];
            parity[edges->edge_indices[3 * *face + i]] = 0;
        }
    return closed;
}

static void group_open_faces(const tw_surface *surface, int32_t *group)
{
    ungrouped_faces ungrouped TW_CLEANUP(clear_ungrouped) = collect_ungrouped(surface, group);
    uint32_t *parent TW_AUTO_FREE = create_disjoint_sets(surface->points.count),
                     *face_at TW_AUTO_FREE = TW_NEW(uint32_t, surface->points.count);
    TW_EACH (face, ungrouped.surface.faces)
        for (int i = 1; i < 3; i++)
            unite_sets(parent, face->corner[0], face->corner[i]);
    TW_EACH (face, ungrouped.indices)
        face_at[find_set(parent, surface->faces.items[*face].corner[0])] = *face;
    TW_EACH (face, ungrouped.indices)
        group[*face] = (int32_t)face_at[find_set(parent, surface->faces.items[*face].corner[0])];
}

// Gives each patch a consistent winding, and groups those that are closed.
static void orient_patches(tw_surface *surface, int32_t *group)
{
    ungrouped_faces ungrouped TW_CLEANUP(clear_ungrouped) = collect_ungrouped(surface, group);
    edge_table edges TW_CLEANUP(clear_edge_table) = build_edge_table(&ungrouped.surface);
    int8_t *winding TW_AUTO_FREE = TW_NEW(int8_t, ungrouped.indices.count);
    uint8_t *parity TW_AUTO_FREE = TW_NEW(uint8_t, edges.list.count);
    tw_id_array patch TW_AUTO_FREE = {};
    for (uint32_t seed = 0; seed < ungrouped.indices.count; seed++) {
        if (winding[seed])
            continue;
        find_patch(&ungrouped.surface, &edges, seed, 2, winding, &patch);
        bool closed = is_closed(&edges, &patch, parity);
        TW_EACH (face, patch) {
            uint32_t index = ungrouped.indices.items[*face];
            group[index] = closed ? (int32_t)ungrouped.indices.items[seed] : UNGROUPED;
            if (winding[*face] < 0)
                surface->faces.items[index] = tw_face_reverse(surface->faces.items[index]);
        }
    }
}

// ---- Shells ----

// Merges coincident points, and drops the faces that collapse.
static tw_surface weld_vertices(const tw_surface *unwelded)
{
    tw_point_bounds bounds = tw_surface_get_bounds(unwelded);
    double cells_per_metre = 1 / (WELD_TOLERANCE * TW_MAX(tw_get_bounds_diagonal(bounds), 1e-9));
    tw_surface welded = {};
    tw_intern_table cells TW_CLEANUP(tw_intern_table_clear) = {};
    TW_EACH (old, unwelded->faces) {
        tw_face face = *old;
        for (uint32_t i = 0; i < 3; i++) {
            tw_point point = tw_face_get_point(unwelded, old, i),
                     p = tw_point_scale(tw_point_sub(point, bounds.min), cells_per_metre);
            int32_t cell[3] = {(int32_t)rint(p.x), (int32_t)rint(p.y), (int32_t)rint(p.z)};
            face.corner[i] = tw_intern(&cells, cell, sizeof cell);
            if (face.corner[i] == welded.points.count)
                TW_PUSH(welded.points, point);
        }
        if (!tw_face_is_collapsed(&face))
            TW_PUSH(welded.faces, face);
    }
    return welded;
}

static void add_shell_for_each_group(tw_shell_array *shells, const tw_surface *welded, const int32_t *group)
{
    uint32_t count = welded->faces.count, *keys TW_AUTO_FREE = TW_NEW(uint32_t, count);
    for (uint32_t face = 0; face < count; face++)
        keys[face] = group[face] == DUPLICATE ? count : (uint32_t)group[face];
    tw_buckets groups TW_CLEANUP(tw_buckets_clear) = tw_sort_into_buckets(keys, count, count + 1);
    uint32_t *scratch TW_AUTO_FREE = TW_NEW(uint32_t, welded->points.count);
    for (const uint32_t *first = groups.first; first < groups.first + count; first++)
        if (first[1] > first[0])
            TW_PUSH(*shells,
                    (tw_shell){tw_surface_copy_faces(welded, groups.items + first[0], first[1] - first[0], scratch),
                               .floats = true, .collides = true, .is_visible = true});
}

// Closes each hole with a triangle fan from the centroid of its boundary.
static void cap_holes(tw_surface *surface)
{
    edge_table edges TW_CLEANUP(clear_edge_table) = build_edge_table(surface);
    uint32_t count = surface->points.count, *parent TW_AUTO_FREE = create_disjoint_sets(count),
             *fan_centres TW_AUTO_FREE = TW_NEW(uint32_t, count);
    double *boundary_lengths TW_AUTO_FREE = TW_NEW(double, count);
    TW_EACH (edge, edges.list)
        if (edge->balance)
            unite_sets(parent, edge->min, edge->max);
    TW_EACH (edge, edges.list) {
        if (!edge->balance)
            continue;
        uint32_t boundary = find_set(parent, edge->min);
        if (!fan_centres[boundary]) {
            fan_centres[boundary] = surface->points.count;
            TW_PUSH(surface->points, (tw_point){});
        }
        tw_point *points = surface->points.items;
        double length = tw_point_length(tw_point_sub(points[edge->min], points[edge->max]));
        boundary_lengths[boundary] += length;
        points[fan_centres[boundary]] =
            tw_point_lerp(points[fan_centres[boundary]], tw_point_lerp(points[edge->min], points[edge->max], 0.5),
                          length / boundary_lengths[boundary]);
        tw_face cap = {{edge->max, edge->min, fan_centres[boundary]}, TW_CAP_COLOUR};
        for (int32_t i = 0; i < abs(edge->balance); i++)
            TW_PUSH(surface->faces, edge->balance > 0 ? cap : tw_face_reverse(cap));
    }
}

static tw_shell_type classify_shell(const tw_surface *surface, double volume)
{
    double skin = 0, caps = 0, upward = 0;
    TW_EACH (face, surface->faces) {
        tw_point area = tw_face_get_area_vector(surface, face);
        *(face->colour == TW_CAP_COLOUR ? &caps : &skin) += tw_point_length(area);
        upward += face->colour == TW_CAP_COLOUR ? area.y : 0;
    }
    if (caps > SHEET_CAP_RATIO * skin || volume <= MIN_VOLUME_RATIO * skin * sqrt(skin))
        return TW_SHELL_SHEET;
    return upward > OPENING_CAP_RATIO * skin ? TW_SHELL_OPEN_BOAT : TW_SHELL_SOLID;
}

// By the winding number: the solid angle that the faces subtend (Van Oosterom and Strackee, 1983).
static bool contains_point(const tw_surface *surface, tw_point point)
{
    double half_angle = 0;
    TW_EACH (face, surface->faces) {
        tw_point a = tw_point_normalize(tw_point_sub(tw_face_get_point(surface, face, 0), point));
        tw_point b = tw_point_normalize(tw_point_sub(tw_face_get_point(surface, face, 1), point));
        tw_point c = tw_point_normalize(tw_point_sub(tw_face_get_point(surface, face, 2), point));
        half_angle += tw_atan2(tw_point_dot(a, tw_point_cross(b, c)),
                               1 + tw_point_dot(a, b) + tw_point_dot(b, c) + tw_point_dot(c, a));
    }
    return fabs(half_angle) > TW_PI;
}

static bool is_inside_bounds(tw_point_bounds inner, tw_point_bounds outer)
{
    return inner.min.x > outer.min.x && inner.min.y > outer.min.y && inner.min.z > outer.min.z &&
           inner.max.x < outer.max.x && inner.max.y < outer.max.y && inner.max.z < outer.max.z;
}

typedef struct {
    double volume; // negative if it was imported facing inwards
    tw_point_bounds bounds;
} shell_measure;

// A solid is a void if it is wound against the largest shell, and lies inside one that is wound with it. Any other
// inward-facing solid is an export error.
static void find_voids(tw_shell *shells, const shell_measure *measures, uint32_t count)
{
    double largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = fabs(measures[i].volume) > fabs(largest) ? measures[i].volume : largest;
    uint32_t step_count = 0;
    for (uint32_t inner = 0; inner < count; inner++) {
        if (measures[inner].volume * largest >= 0)
            continue;
        for (uint32_t outer = 0;
             outer < count && shells[inner].type == TW_SHELL_SOLID && step_count++ < MAX_VOID_SEARCH_STEPS; outer++) {
            if (shells[outer].type != TW_SHELL_SOLID || measures[outer].volume * largest < 0 ||
                !is_inside_bounds(measures[inner].bounds, measures[outer].bounds))
                continue;
            step_count += shells[outer].surface.faces.count;
            if (contains_point(&shells[outer].surface, shells[inner].surface.points.items[0]))
                shells[inner].type = TW_SHELL_VOID;
        }
    }
}

static void finish_shells(tw_shell *shells, uint32_t count)
{
    shell_measure *measures TW_AUTO_FREE = TW_NEW(shell_measure, count);
    for (uint32_t i = 0; i < count; i++) {
        tw_surface *surface = &shells[i].surface;
        cap_holes(surface);
        measures[i] = (shell_measure){tw_surface_get_volume(surface), tw_surface_get_bounds(surface)};
        if (measures[i].volume < 0)
            tw_surface_reverse_winding(surface);
        shells[i].type = classify_shell(surface, fabs(measures[i].volume));
    }
    find_voids(shells, measures, count);
}

void tw_extract_shells(tw_shell_array *shells, const tw_surface *triangles)
{
    tw_surface welded TW_CLEANUP(tw_surface_clear) = weld_vertices(triangles);
    int32_t *group TW_AUTO_FREE = TW_NEW(int32_t, welded.faces.count);
    for (uint32_t face = 0; face < welded.faces.count; face++)
        group[face] = UNGROUPED;
    // Intact solids go first: a repair would take a face that two share for a duplicate, and leave a hole in both.
    group_contiguous_solids(&welded, group);
    group_clusters(&welded, group);
    drop_repeated_faces(&welded, group);
    drop_back_faces(&welded, group);
    orient_patches(&welded, group);
    group_open_faces(&welded, group);
    uint32_t first = shells->count;
    add_shell_for_each_group(shells, &welded, group);
    if (shells->count > first)
        finish_shells(shells->items + first, shells->count - first);
}

void tw_shells_clear(tw_shell_array *shells)
{
    TW_EACH (shell, *shells)
        tw_surface_clear(&shell->surface);
    free(shells->items);
    *shells = (tw_shell_array){};
}
