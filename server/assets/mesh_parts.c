#include "assets/mesh_parts.h"

typedef enum { PART_BOX, PART_SPHERE, PART_CYLINDER, PART_CONVEX, PART_LOFT, PART_SHAPE_COUNT } part_shape;
static const char *const PART_SHAPE_NAMES[PART_SHAPE_COUNT] = {"box", "sphere", "cylinder", "convex", "loft"};

constexpr int MAX_PARTS = 4096;
constexpr int MAX_SIDES = 48;
constexpr int MAX_POINTS = 1024;
constexpr int MAX_SECTIONS = 256;
constexpr int MAX_SECTION_POINTS = 128;
constexpr float MIN_PART_SIZE = 1e-4f;  // m
constexpr double QUAD_TOLERANCE = 1e-6; // relative to its diagonal

typedef TW_ARRAY(tw_point) point_array;

static tw_point read_local_point(tw_value value)
{
    return tw_vec3_to_point(tw_get_vec3(value, (tw_vec3){}, -TW_MAX_SHAPE_SIZE, TW_MAX_SHAPE_SIZE));
}

static void read_points(point_array *points, tw_value list, uint32_t max)
{
    uint32_t count = tw_get_list_length(tw_require_value(list), max);
    if (count < 3)
        tw_reject(list, "%s needs at least three points, each [x, y, z]", list.name);
    for (uint32_t i = 0; i < count; i++)
        TW_PUSH(*points, read_local_point(tw_get_entry(list, i, "a point")));
}

static void add_ring(point_array *points, tw_point centre, tw_point axis_u, tw_point axis_v, uint32_t sides)
{
    for (uint32_t i = 0; i < sides; i++) {
        double turns = (double)i / sides;
        tw_point offset =
            tw_point_add(tw_point_scale(axis_u, tw_cos_turns(turns)), tw_point_scale(axis_v, tw_sin_turns(turns)));
        TW_PUSH(*points, tw_point_add(centre, offset));
    }
}

static void read_box(point_array *points, tw_fields *fields)
{
    tw_vec3 size = tw_get_vec3(tw_get_field(fields, "size"), (tw_vec3){1, 1, 1}, MIN_PART_SIZE, TW_MAX_SHAPE_SIZE);
    for (int i = 0; i < 8; i++)
        TW_PUSH(*points, (tw_point){size.x * (i & 1 ? 0.5 : -0.5), size.y * (i & 2 ? 0.5 : -0.5),
                                    size.z * (i & 4 ? 0.5 : -0.5)});
}

static void read_sphere(point_array *points, tw_fields *fields)
{
    tw_value sizes[] = {tw_get_field(fields, "radius"), tw_get_field(fields, "size")};
    float radius = tw_get_float(sizes[0], 0.5f, MIN_PART_SIZE, TW_MAX_SHAPE_SIZE);
    tw_vec3 half = {radius, radius, radius};
    if (tw_select_exclusive(sizes, 2) == 1)
        half = tw_scale(tw_get_vec3(sizes[1], half, MIN_PART_SIZE, TW_MAX_SHAPE_SIZE), 0.5f);
    uint32_t sides = tw_get_count(tw_get_field(fields, "sides"), 12, 3, MAX_SIDES), bands = (sides + 1) / 2;
    for (uint32_t band = 0; band <= bands; band++) {
        double turns = 0.5 * band / bands, width = tw_sin_turns(turns);
        add_ring(points, (tw_point){0, half.y * tw_cos_turns(turns), 0}, (tw_point){half.x * width, 0, 0},
                 (tw_point){0, 0, half.z * width}, band % bands ? sides : 1);
    }
}

static void read_cylinder(point_array *points, tw_fields *fields)
{
    tw_value from = tw_get_field(fields, "from"), to = tw_get_field(fields, "to"),
             length = tw_get_field(fields, "length");
    double half = tw_get_float(length, 1, MIN_PART_SIZE, TW_MAX_SHAPE_SIZE) / 2, radius[2];
    tw_point end[2] = {{0, -half, 0}, {0, half, 0}};
    if (tw_select_exclusive((tw_value[]){length, tw_is_given(from) ? from : to}, 2) == 1) {
        end[0] = read_local_point(tw_require_value(from));
        end[1] = read_local_point(tw_require_value(to));
    }
    radius[0] = tw_get_float(tw_get_field(fields, "radius"), 0.5f, 0, TW_MAX_SHAPE_SIZE);
    radius[1] = tw_get_float(tw_get_field(fields, "top_radius"), (float)radius[0], 0, TW_MAX_SHAPE_SIZE);
    uint32_t sides = tw_get_count(tw_get_field(fields, "sides"), 12, 3, MAX_SIDES);
    tw_point axis = tw_point_normalize(tw_point_sub(end[1], end[0]));
    tw_point axis_u =
        tw_point_normalize(tw_point_cross(axis, fabs(axis.z) < 0.9 ? (tw_point){0, 0, 1} : (tw_point){0, 1, 0}));
    for (int i = 0; i < 2; i++)
        add_ring(points, end[i], tw_point_scale(axis_u, radius[i]),
                 tw_point_scale(tw_point_cross(axis_u, axis), radius[i]), sides);
}

// The choice of diagonal must not depend on the order of the corners, or a symmetric hull would float tilted.
static void add_quad(tw_surface *surface, const tw_point p[4])
{
    double first_length = tw_point_length(tw_point_sub(p[2], p[0])),
           second_length = tw_point_length(tw_point_sub(p[3], p[1]));
    double twist = fabs(tw_point_dot(tw_get_area_vector(p[0], p[1], p[2]), tw_point_sub(p[3], p[0])));
    if (fabs(first_length - second_length) < QUAD_TOLERANCE * first_length &&
        twist > QUAD_TOLERANCE * first_length * first_length * first_length) {
        tw_point centre = tw_point_lerp(tw_point_lerp(p[0], p[2], 0.5), tw_point_lerp(p[1], p[3], 0.5), 0.5);
        for (int i = 0; i < 4; i++)
            tw_surface_add_triangle(surface, p[i], p[(i + 1) % 4], centre, TW_BODY_COLOUR);
        return;
    }
    int i = second_length < first_length;
    tw_surface_add_triangle(surface, p[i], p[i + 1], p[i + 2], TW_BODY_COLOUR);
    tw_surface_add_triangle(surface, p[i], p[i + 2], p[(i + 3) % 4], TW_BODY_COLOUR);
}

// Unwelded triangles that join `count` outlines of `size` points each, and close the first and the last. It overwrites
// `points`.
static tw_surface build_loft(tw_point *points, uint32_t count, uint32_t size)
{
    tw_surface surface = {};
    tw_point *last = points + (count - 1) * size;
    for (const tw_point *ring = points; ring < last; ring += size)
        for (uint32_t i = 0; i < size; i++) {
            uint32_t next = (i + 1) % size;
            add_quad(&surface, (tw_point[]){ring[i], ring[next], ring[size + next], ring[size + i]});
        }
    tw_point reversed[MAX_SECTION_POINTS];
    for (uint32_t i = 0; i < size; i++)
        reversed[i] = points[size - 1 - i];
    tw_surface_add_polygon(&surface, reversed, size, TW_BODY_COLOUR);
    tw_surface_add_polygon(&surface, last, size, TW_BODY_COLOUR);
    return surface;
}

static void read_loft(tw_shell_array *shells, tw_value sections)
{
    point_array points TW_AUTO_FREE = {};
    uint32_t count = tw_get_list_length(tw_require_value(sections), MAX_SECTIONS), size = 0;
    if (count < 2)
        tw_reject(sections, "a loft needs at least two sections");
    for (uint32_t i = 0; i < count; i++) {
        tw_value section = tw_get_entry(sections, i, "a section");
        read_points(&points, section, MAX_SECTION_POINTS);
        size = i ? size : points.count;
        if (points.count != (i + 1) * size)
            tw_reject(section, "this section has %u points, but the first has %u", points.count - i * size, size);
    }
    if (tw_is_given(sections)) {
        tw_surface triangles TW_CLEANUP(tw_surface_clear) = build_loft(points.items, count, size);
        tw_extract_shells(shells, &triangles);
    }
}

static void read_part_shape(tw_shell_array *shells, tw_fields *fields)
{
    part_shape implied = tw_fields_find(fields, "sections") < fields->count ? PART_LOFT
                         : tw_fields_find(fields, "points") < fields->count ? PART_CONVEX
                                                                            : PART_BOX;
    tw_value shape = tw_get_field(fields, "shape");
    part_shape type = (part_shape)tw_get_enum(shape, implied, PART_SHAPE_NAMES, PART_SHAPE_COUNT);
    if (shape.reader->has_failed)
        fields->count = 0; // with the shape unknown, its keys would be reported instead of the real error
    if (type == PART_LOFT) {
        read_loft(shells, tw_get_field(fields, "sections"));
        return;
    }
    point_array points TW_AUTO_FREE = {};
    if (type == PART_CONVEX)
        read_points(&points, tw_get_field(fields, "points"), MAX_POINTS);
    else
        (type == PART_BOX ? read_box : type == PART_SPHERE ? read_sphere : read_cylinder)(&points, fields);
    if (tw_is_given(fields->mapping_value)) {
        TW_PUSH(*shells, (tw_shell){tw_build_convex_hull(points.items, points.count, UINT32_MAX), TW_SHELL_CONVEX, true,
                                    true, true});
        if (!shells->items[0].surface.faces.count)
            tw_reject(fields->mapping_value,
                      "this part has no width: it must be at least 1/10,000 as wide as it is long");
    }
}

typedef struct {
    tw_vec3 scale;
    tw_quat rotation;
    tw_point translation;
} part_transform;

static void apply_transform(tw_surface *surface, part_transform transform)
{
    tw_mat3 m = tw_quat_to_mat3(transform.rotation);
    TW_EACH (p, surface->points) {
        double x = p->x * transform.scale.x, y = p->y * transform.scale.y, z = p->z * transform.scale.z;
        *p = tw_point_add(transform.translation,
                          (tw_point){m.x.x * x + m.y.x * y + m.z.x * z, m.x.y * x + m.y.y * y + m.z.y * z,
                                     m.x.z * x + m.y.z * y + m.z.z * z});
    }
    if (transform.scale.x * transform.scale.y * transform.scale.z < 0)
        tw_surface_reverse_winding(surface);
}

typedef struct {
    uint32_t count;
    part_transform step;
    size_t mirror; // the axis, or 3 for none
} repetition;

static repetition read_repetition(tw_fields *part)
{
    static const char *const axes[] = {"x", "y", "z"};
    repetition result = {.step.scale = {1, 1, 1}, .mirror = tw_get_enum(tw_get_field(part, "mirror"), 3, axes, 3)};
    tw_fields fields = tw_fields_open(tw_get_field(part, "repeat"));
    result.count = tw_get_count(tw_get_field(&fields, "count"), 1, 1, MAX_PARTS);
    result.step.translation = read_local_point(tw_get_field(&fields, "step"));
    result.step.rotation = tw_get_rotation(tw_get_field(&fields, "turn"));
    tw_fields_close(&fields);
    return result;
}

static void add_copies(tw_shell_array *shells, tw_shell *shell, repetition copies, tw_vec3 scale)
{
    for (uint32_t i = 0; i < copies.count; i++) {
        for (int is_mirrored = 0; is_mirrored <= (copies.mirror < 3); is_mirrored++) {
            float factors[3] = {scale.x, scale.y, scale.z};
            if (is_mirrored)
                factors[copies.mirror] *= -1;
            tw_shell copy = *shell;
            copy.surface = (tw_surface){};
            tw_surface_append(&copy.surface, &shell->surface);
            apply_transform(&copy.surface,
                            (part_transform){{factors[0], factors[1], factors[2]}, TW_QUAT_IDENTITY, {0, 0, 0}});
            TW_PUSH(*shells, copy);
        }
        apply_transform(&shell->surface, copies.step);
    }
}

static uint32_t read_part_colour(tw_value value)
{
    uint8_t colour[3] = {};
    tw_get_colour(value, colour);
    return tw_is_given(value) ? (uint32_t)(colour[0] << 16 | colour[1] << 8 | colour[2]) : TW_BODY_COLOUR;
}

static void read_part(tw_shell_array *shells, tw_value entry, tw_vec3 scale, uint64_t *triangles)
{
    tw_fields fields = tw_fields_open(entry);
    tw_shell_array part_shells TW_CLEANUP(tw_shells_clear) = {};
    read_part_shape(&part_shells, &fields);
    part_transform transform;
    transform.scale = tw_get_scale(tw_get_field(&fields, "scale"));
    transform.rotation = tw_get_rotation(tw_get_field(&fields, "rotation"));
    transform.translation = read_local_point(tw_get_field(&fields, "position"));
    uint32_t colour = read_part_colour(tw_get_field(&fields, "colour"));
    bool floats = tw_get_bool(tw_get_field(&fields, "floats"), true);
    bool collides = tw_get_bool(tw_get_field(&fields, "collides"), true);
    bool is_visible = tw_get_bool(tw_get_field(&fields, "visible"), true);
    repetition copies = read_repetition(&fields);
    tw_fields_close(&fields);

    TW_EACH (shell, part_shells) {
        *triangles += (uint64_t)shell->surface.faces.count * copies.count * (copies.mirror < 3 ? 2 : 1);
        if (*triangles > TW_MAX_MESH_TRIANGLES)
            tw_reject(entry, "the mesh has more than the limit of %d triangles", TW_MAX_MESH_TRIANGLES);
        if (!tw_is_given(entry))
            break;
        *shell = (tw_shell){shell->surface, shell->type, floats, collides, is_visible};
        TW_EACH (face, shell->surface.faces)
            face->colour = face->colour == TW_CAP_COLOUR ? face->colour : colour;
        apply_transform(&shell->surface, transform);
        add_copies(shells, shell, copies, scale);
    }
}

void tw_read_mesh_parts(tw_shell_array *shells, tw_value list, tw_vec3 scale)
{
    uint64_t triangles = 0;
    uint32_t count = tw_get_list_length(tw_require_value(list), MAX_PARTS);
    for (uint32_t i = 0; i < count && tw_is_given(list); i++)
        read_part(shells, tw_get_entry(list, i, "a part"), scale, &triangles);
}
