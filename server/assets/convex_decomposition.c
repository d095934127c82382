// Approximate convex decomposition. A piece's concavity estimates the empty volume inside its convex hull. The most
// concave piece is cut by the plane that leaves the least, until every piece is nearly convex. The candidate planes are
// those of its deepest faces, which separate a deck from its bulwarks exactly, and three through its centre.

#include "assets/mesh_pipeline.h"

constexpr int MAX_CUTS = 31;
// Of all pieces together, about 160 MB. Each cut clips large triangles into more, so their count can grow
// exponentially.
constexpr uint32_t MAX_PIECE_TRIANGLES = 2000000;
constexpr uint32_t MAX_FRAGMENTS_PER_CUT = 3; // of one triangle
constexpr int MAX_SAMPLES = 256;
constexpr int MAX_FACE_PLANES = 4;
constexpr double CONCAVITY_TOLERANCE = 1e-3; // of area x diagonal, which for a cube is 1% of its volume

constexpr double EXTERIOR_FACE_DEPTH = 0.1; // of the diagonal, charged for a hull face outside the mesh
// Of a piece's area. A cut along a curved face would remove a thin slice, whose hull could span a hole.
constexpr double MIN_COPLANAR_FRACTION = 0.03;

constexpr double PLANE_TOLERANCE = 1e-5;      // of the diagonal
constexpr double MIN_SLOPE = 1e-3;            // a hull face with less is parallel to a triangle's normal
constexpr double SUFFICIENT_CUT_RATIO = 1e-4; // of a piece's concavity: a cut that leaves less ends the search
constexpr int GRID_SIZE = 40;
constexpr int VOXEL_COUNT = GRID_SIZE * GRID_SIZE * GRID_SIZE;
constexpr double SAMPLES_PER_VOXEL = 2;
constexpr double GRID_PADDING = 1e-2; // of the diagonal, so that a flat mesh has a grid with volume

typedef struct {
    tw_point corner[3];
    float weight; // the multiple of its own area that a sample represents
    bool is_skin; // empty space on both sides
} triangle;

typedef TW_ARRAY(triangle) triangle_array;

static tw_point_bounds get_bounds(const triangle_array *triangles)
{
    tw_point_bounds bounds = triangles->count ? tw_get_point_bounds(triangles->items->corner, 1) : (tw_point_bounds){};
    TW_EACH (t, *triangles)
        bounds = tw_get_point_bounds((tw_point[]){bounds.min, bounds.max, t->corner[0], t->corner[1], t->corner[2]}, 5);
    return bounds;
}

typedef enum : uint8_t { VOXEL_INTERIOR, VOXEL_SURFACE, VOXEL_EXTERIOR } voxel_state;

// A coarse map of the empty space that connects to the outside of a mesh.
typedef struct {
    tw_point min, per_metre;
    voxel_state state[VOXEL_COUNT];
} voxel_grid;

static tw_point convert_to_grid(const voxel_grid *voxels, tw_point point)
{
    tw_point p = tw_point_sub(point, voxels->min);
    return (tw_point){p.x * voxels->per_metre.x, p.y * voxels->per_metre.y, p.z * voxels->per_metre.z};
}

static int get_voxel_index(tw_point p)
{
    return (int)tw_clamp((float)p.x, 0, GRID_SIZE - 1) +
           GRID_SIZE *
               ((int)tw_clamp((float)p.y, 0, GRID_SIZE - 1) + GRID_SIZE * (int)tw_clamp((float)p.z, 0, GRID_SIZE - 1));
}

// Samples it in rows parallel to its longest edge, closely enough to leave no gap.
static void voxelize_triangle(voxel_grid *voxels, const tw_point *corners)
{
    tw_point p[3];
    double length[3];
    for (int i = 0; i < 3; i++)
        p[i] = convert_to_grid(voxels, corners[i]);
    for (int i = 0; i < 3; i++)
        length[i] = tw_point_length(tw_point_sub(p[(i + 1) % 3], p[(i + 2) % 3]));
    int apex = length[0] >= TW_MAX(length[1], length[2]) ? 0 : length[1] >= length[2] ? 1 : 2;
    double height = 2 * tw_point_length(tw_get_area_vector(p[0], p[1], p[2])) / TW_MAX(length[apex], 1e-9);
    int rows = 1 + (int)(SAMPLES_PER_VOXEL * height);
    for (int row = 0; row <= rows; row++) {
        double fraction = (double)row / rows;
        tw_point from = tw_point_lerp(p[apex], p[(apex + 1) % 3], fraction),
                 to = tw_point_lerp(p[apex], p[(apex + 2) % 3], fraction);
        int steps = 1 + (int)(SAMPLES_PER_VOXEL * fraction * length[apex]);
        for (int step = 0; step <= steps; step++)
            voxels->state[get_voxel_index(tw_point_lerp(from, to, (double)step / steps))] = VOXEL_SURFACE;
    }
}

// The outer layer has no surface voxels, so wrapping from one side of the grid to the other is harmless.
static void flood_fill_exterior(voxel_grid *voxels)
{
    const int steps[] = {1, -1, GRID_SIZE, -GRID_SIZE, GRID_SIZE * GRID_SIZE, -GRID_SIZE * GRID_SIZE};
    int *queue TW_AUTO_FREE = TW_NEW(int, VOXEL_COUNT), count = 1;
    voxels->state[0] = VOXEL_EXTERIOR;
    for (int next = 0; next < count; next++)
        for (size_t i = 0; i < TW_COUNT(steps); i++) {
            int neighbour = queue[next] + steps[i];
            if (neighbour >= 0 && neighbour < VOXEL_COUNT && voxels->state[neighbour] == VOXEL_INTERIOR) {
                voxels->state[neighbour] = VOXEL_EXTERIOR;
                queue[count++] = neighbour;
            }
        }
}

// Release with free().
static voxel_grid *create_voxel_grid(const triangle_array *triangles)
{
    voxel_grid *voxels = TW_NEW(voxel_grid, 1);
    tw_point_bounds bounds = get_bounds(triangles);
    double padding = GRID_PADDING * tw_get_bounds_diagonal(bounds) + 1e-9;
    tw_point size = tw_point_add(tw_point_sub(bounds.max, bounds.min), (tw_point){padding, padding, padding});
    tw_point voxel = tw_point_scale(size, 1.0 / (GRID_SIZE - 3));
    voxels->min = tw_point_sub(bounds.min, tw_point_scale(voxel, 1.5));
    voxels->per_metre = (tw_point){1 / voxel.x, 1 / voxel.y, 1 / voxel.z};
    TW_EACH (t, *triangles)
        voxelize_triangle(voxels, t->corner);
    flood_fill_exterior(voxels);
    return voxels;
}

// Whether a point is clear of every triangle, and not enclosed by them.
static bool is_exterior(const voxel_grid *voxels, tw_point point)
{
    return voxels->state[get_voxel_index(convert_to_grid(voxels, point))] == VOXEL_EXTERIOR;
}

typedef struct {
    tw_point normal;
    double offset;
} plane;

typedef struct {
    triangle_array triangles;
    double concavity; // 0 if it is not to be cut
} piece;

// Constants of the whole mesh.
typedef struct {
    double diagonal;
    double plane_tolerance; // a point nearer than this to a plane is on it
    voxel_grid *voxels;
} decomposition;

static tw_point get_area_vector(const triangle *t)
{
    return tw_get_area_vector(t->corner[0], t->corner[1], t->corner[2]);
}

static plane make_plane(tw_point area, tw_point point)
{
    return (plane){tw_point_normalize(area), tw_point_dot(tw_point_normalize(area), point)};
}

static double get_height(plane p, tw_point point)
{
    return tw_point_dot(p.normal, point) - p.offset;
}

static bool has_corner(const triangle *t, tw_point p)
{
    for (int i = 0; i < 3; i++)
        if (t->corner[i].x == p.x && t->corner[i].y == p.y && t->corner[i].z == p.z)
            return true;
    return false;
}

static tw_surface build_hull(const triangle_array *triangles)
{
    // Consecutive triangles mostly share corners, which the hull needs only once.
    TW_ARRAY(tw_point) points TW_AUTO_FREE = {};
    TW_EACH (t, *triangles)
        for (int i = 0; i < 3; i++)
            if (t == triangles->items || !has_corner(t - 1, t->corner[i]))
                TW_PUSH(points, t->corner[i]);
    tw_surface hull = tw_build_convex_hull(points.items, points.count, TW_MAX_PART_VERTICES);
    return hull;
}

// From the triangle's centroid to the hull, along its normal. What a hull with few vertices cuts off counts too.
static double get_hull_distance(const triangle *t, const plane *faces, uint32_t count)
{
    tw_point normal = tw_point_normalize(get_area_vector(t));
    tw_point centroid = tw_point_scale(tw_point_add(t->corner[0], tw_point_add(t->corner[1], t->corner[2])), 1.0 / 3);
    double ahead = INFINITY, behind = INFINITY, outside = 0;
    for (uint32_t i = 0; i < count; i++) {
        double depth = -get_height(faces[i], centroid), slope = tw_point_dot(faces[i].normal, normal);
        outside = TW_MAX(outside, -depth);
        if (slope > MIN_SLOPE)
            ahead = TW_MIN(ahead, depth / slope);
        else if (slope < -MIN_SLOPE)
            behind = TW_MIN(behind, -depth / slope);
    }
    if (ahead == INFINITY || behind == INFINITY)
        return 0;
    return TW_MAX(ahead, 0) + (t->is_skin ? TW_MAX(behind, 0) : 0) + outside / 4;
}

// The hull of a thin rim has almost no empty volume, and yet it closes the top of the boat.
static double get_exterior_area(const tw_surface *hull, const voxel_grid *voxels)
{
    double sum = 0;
    TW_EACH (face, hull->faces) {
        tw_point centroid =
            tw_point_lerp(tw_point_lerp(tw_face_get_point(hull, face, 0), tw_face_get_point(hull, face, 1), 0.5),
                          tw_face_get_point(hull, face, 2), 1.0 / 3);
        int exterior_count = is_exterior(voxels, centroid);
        for (uint32_t i = 0; i < 3; i++)
            exterior_count += is_exterior(voxels, tw_point_lerp(centroid, tw_face_get_point(hull, face, i), 0.5));
        sum += tw_point_length(tw_face_get_area_vector(hull, face)) * exterior_count / 4;
    }
    return sum;
}

// `contributions`, if not null, gets each triangle's part of the result.
static double measure_concavity(const decomposition *context, const triangle_array *triangles, double *contributions)
{
    tw_surface hull TW_CLEANUP(tw_surface_clear) = build_hull(triangles);
    plane faces[2 * TW_MAX_PART_VERTICES];
    for (uint32_t i = 0; i < hull.faces.count; i++)
        faces[i] = make_plane(tw_face_get_area_vector(&hull, &hull.faces.items[i]),
                              tw_face_get_point(&hull, &hull.faces.items[i], 0));
    double sum = EXTERIOR_FACE_DEPTH * context->diagonal * get_exterior_area(&hull, context->voxels);
    for (uint32_t i = 0; i < triangles->count; i++) {
        const triangle *t = &triangles->items[i];
        double concavity =
            t->weight * tw_point_length(get_area_vector(t)) * get_hull_distance(t, faces, hull.faces.count);
        sum += concavity;
        if (contributions)
            contributions[i] = concavity;
    }
    return sum;
}

static double get_total_area(const triangle_array *triangles)
{
    double sum = 0;
    TW_EACH (t, *triangles)
        sum += t->weight * tw_point_length(get_area_vector(t));
    return sum;
}

// A representative subset, sampled uniformly by area.
static triangle_array sample_triangles(const triangle_array *triangles)
{
    triangle_array chosen = {};
    double step = triangles->count > MAX_SAMPLES ? get_total_area(triangles) / MAX_SAMPLES : 0, pending_area = step / 2;
    TW_EACH (t, *triangles) {
        double area = tw_point_length(get_area_vector(t));
        pending_area += area < step ? area : 0;
        if (area < step && pending_area < step)
            continue;
        TW_PUSH(chosen, *t);
        if (area < step) {
            chosen.items[chosen.count - 1].weight = (float)(step / area);
            pending_area -= step;
        }
    }
    return chosen;
}

static void clip_triangle(triangle_array *kept, const triangle *t, const double height[3], double sign)
{
    tw_point outline[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        double current = sign * height[i], next = sign * height[(i + 1) % 3];
        if (current <= 0)
            outline[count++] = t->corner[i];
        if (current * next < 0)
            outline[count++] = tw_point_lerp(t->corner[i], t->corner[(i + 1) % 3], current / (current - next));
    }
    for (int i = 2; i < count; i++)
        TW_PUSH(*kept, (triangle){{outline[0], outline[i - 1], outline[i]}, t->weight, t->is_skin});
}

static void cut_triangles(const triangle_array *whole, plane cut_plane, double plane_tolerance,
                          triangle_array halves[2])
{
    halves[0].count = halves[1].count = 0;
    TW_EACH (t, *whole) {
        double height[3];
        for (int i = 0; i < 3; i++) {
            height[i] = get_height(cut_plane, t->corner[i]);
            height[i] = fabs(height[i]) < plane_tolerance ? 0 : height[i];
        }
        if (height[0] == 0 && height[1] == 0 && height[2] == 0) {
            // A solid's face goes with the material behind it, and a skin goes away from the space that it encloses.
            bool is_above = (tw_point_dot(get_area_vector(t), cut_plane.normal) > 0) == t->is_skin;
            TW_PUSH(halves[is_above], *t);
        } else {
            clip_triangle(&halves[0], t, height, 1);
            clip_triangle(&halves[1], t, height, -1);
        }
    }
}

static uint32_t propose_planes(const decomposition *context, const triangle_array *samples, plane *planes)
{
    double plane_tolerance = context->plane_tolerance;
    double *concavity TW_AUTO_FREE = TW_NEW(double, samples->count);
    measure_concavity(context, samples, concavity);
    uint32_t count = 0;
    double min_coplanar_area = MIN_COPLANAR_FRACTION * get_total_area(samples);
    for (int attempt = 0; count < MAX_FACE_PLANES && attempt < 3 * MAX_FACE_PLANES; attempt++) {
        uint32_t worst = 0;
        for (uint32_t i = 0; i < samples->count; i++)
            worst = concavity[i] > concavity[worst] ? i : worst;
        if (concavity[worst] <= 0)
            break;
        planes[count] = make_plane(get_area_vector(&samples->items[worst]), samples->items[worst].corner[0]);
        concavity[worst] = 0;
        double coplanar_area = 0;
        for (uint32_t i = 0; i < samples->count; i++) {
            const triangle *t = &samples->items[i];
            if (fabs(get_height(planes[count], t->corner[0])) < plane_tolerance &&
                fabs(get_height(planes[count], t->corner[1])) < plane_tolerance &&
                fabs(get_height(planes[count], t->corner[2])) < plane_tolerance) {
                concavity[i] = 0;
                coplanar_area += t->weight * tw_point_length(get_area_vector(t));
            }
        }
        count += coplanar_area >= min_coplanar_area;
    }
    tw_point_bounds bounds = get_bounds(samples);
    const tw_point axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++)
        planes[count++] = make_plane(axes[i], tw_point_lerp(bounds.min, bounds.max, 0.5));
    return count;
}

static piece make_piece(const decomposition *context, triangle_array triangles)
{
    triangle_array samples TW_AUTO_FREE = sample_triangles(&triangles);
    return (piece){triangles, measure_concavity(context, &samples, nullptr)};
}

// Replaces `whole` by one half and sets `other`, or returns false if no plane divides it.
static bool split_piece(const decomposition *context, piece *whole, piece *other)
{
    triangle_array samples TW_AUTO_FREE = sample_triangles(&whole->triangles), halves[2] = {};
    plane planes[MAX_FACE_PLANES + 3];
    uint32_t count = propose_planes(context, &samples, planes), best = count;
    double min_concavity = INFINITY;
    for (uint32_t i = 0; i < count && min_concavity > SUFFICIENT_CUT_RATIO * whole->concavity; i++) {
        cut_triangles(&samples, planes[i], context->plane_tolerance, halves);
        if (!halves[0].count || !halves[1].count)
            continue;
        double concavity =
            measure_concavity(context, &halves[0], nullptr) + measure_concavity(context, &halves[1], nullptr);
        best = concavity < min_concavity ? i : best;
        min_concavity = TW_MIN(min_concavity, concavity);
    }
    if (best == count) {
        free(halves[0].items);
        free(halves[1].items);
        whole->concavity = 0;
        return false;
    }
    cut_triangles(&whole->triangles, planes[best], context->plane_tolerance, halves);
    free(whole->triangles.items);
    *whole = make_piece(context, halves[0]);
    *other = make_piece(context, halves[1]);
    return true;
}

static void add_triangles(triangle_array *triangles, const tw_shell *shell)
{
    const tw_surface *s = &shell->surface;
    TW_EACH (face, s->faces)
        if (face->colour != TW_CAP_COLOUR || !tw_shell_is_skin(shell))
            TW_PUSH(*triangles, (triangle){{tw_face_get_point(s, face, 0), tw_face_get_point(s, face, 1),
                                            tw_face_get_point(s, face, 2)},
                                           1,
                                           tw_shell_is_skin(shell)});
}

static bool is_collidable(const tw_shell *shell)
{
    return shell->collides && shell->type != TW_SHELL_VOID;
}

void tw_decompose_mesh(tw_mesh *mesh, const tw_shell_array *shells)
{
    uint32_t shell_count = 0, count = 0;
    bool may_cut = false;
    triangle_array all = {};
    TW_EACH (shell, *shells)
        if (is_collidable(shell)) {
            shell_count++;
            may_cut = may_cut || shell->type != TW_SHELL_CONVEX;
            add_triangles(&all, shell);
        }
    double diagonal = tw_get_bounds_diagonal(get_bounds(&all));
    double tolerance = CONCAVITY_TOLERANCE * get_total_area(&all) * diagonal;
    voxel_grid *voxels TW_AUTO_FREE = may_cut || shell_count > TW_MAX_MESH_PARTS ? create_voxel_grid(&all) : nullptr;
    decomposition context = {diagonal, PLANE_TOLERANCE * diagonal, voxels};

    // Each shell begins as a piece, unless there are too many.
    piece pieces[TW_MAX_MESH_PARTS];
    if (shell_count > TW_MAX_MESH_PARTS) {
        pieces[count++] = make_piece(&context, all);
    } else {
        free(all.items);
        TW_EACH (shell, *shells)
            if (is_collidable(shell)) {
                triangle_array triangles = {};
                add_triangles(&triangles, shell);
                pieces[count++] =
                    shell->type == TW_SHELL_CONVEX ? (piece){triangles, 0} : make_piece(&context, triangles);
            }
    }
    while (count && count < TW_MIN(shell_count + MAX_CUTS, TW_MAX_MESH_PARTS)) {
        piece *worst = pieces;
        uint32_t triangle_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            worst = pieces[i].concavity > worst->concavity ? &pieces[i] : worst;
            triangle_count += pieces[i].triangles.count;
        }
        if (worst->concavity <= tolerance ||
            triangle_count + MAX_FRAGMENTS_PER_CUT * worst->triangles.count > MAX_PIECE_TRIANGLES)
            break;
        count += split_piece(&context, worst, &pieces[count]);
    }

    mesh->parts = TW_NEW(tw_triangles, count);
    for (uint32_t i = 0; i < count; i++) {
        tw_surface hull TW_CLEANUP(tw_surface_clear) = build_hull(&pieces[i].triangles);
        if (hull.faces.count)
            mesh->parts[mesh->part_count++] = tw_surface_export(&hull);
        free(pieces[i].triangles.items);
    }
    tw_mesh_compute_part_bounds(mesh);
}
