#include "assets/surface.h"

#include "core/assert.h"
#include "scene/scene.h"

bool tw_check_triangle_count(uint64_t count, tw_error *error)
{
    return count <= TW_MAX_MESH_TRIANGLES ||
           tw_fail(error, "it has more than the limit of %d triangles: simplify it", TW_MAX_MESH_TRIANGLES);
}

void tw_surface_clear(tw_surface *surface)
{
    free(surface->points.items);
    free(surface->faces.items);
    *surface = (tw_surface){};
}

void tw_surface_append(tw_surface *surface, const tw_surface *other)
{
    uint32_t first = surface->points.count;
    TW_EACH (point, other->points)
        TW_PUSH(surface->points, *point);
    TW_EACH (face, other->faces)
        TW_PUSH(surface->faces,
                (tw_face){{face->corner[0] + first, face->corner[1] + first, face->corner[2] + first}, face->colour});
}

void tw_surface_add_triangle(tw_surface *surface, tw_point a, tw_point b, tw_point c, uint32_t colour)
{
    uint32_t first = surface->points.count;
    TW_PUSH(surface->points, a);
    TW_PUSH(surface->points, b);
    TW_PUSH(surface->points, c);
    TW_PUSH(surface->faces, (tw_face){{first, first + 1, first + 2}, colour});
}

static bool is_ear(const tw_point *outline, uint32_t count, uint32_t index, tw_point normal)
{
    tw_point a = outline[(index + count - 1) % count], b = outline[index], c = outline[(index + 1) % count];
    if (tw_point_dot(tw_get_area_vector(a, b, c), normal) <= 0)
        return false;
    for (uint32_t i = 2; i + 1 < count; i++) {
        tw_point p = outline[(index + i) % count];
        if (tw_point_dot(tw_get_area_vector(a, b, p), normal) > 0 &&
            tw_point_dot(tw_get_area_vector(b, c, p), normal) > 0 &&
            tw_point_dot(tw_get_area_vector(c, a, p), normal) >= 0)
            return false;
    }
    return true;
}

// Ear clipping.
void tw_surface_add_polygon(tw_surface *surface, tw_point *outline, uint32_t count, uint32_t colour)
{
    TW_ASSERT(count >= 3);
    tw_point normal = {};
    for (uint32_t i = 2; i < count; i++)
        normal = tw_point_add(normal, tw_get_area_vector(outline[0], outline[i - 1], outline[i]));
    for (; count >= 3; count--) {
        uint32_t index = 0;
        while (index + 1 < count && !is_ear(outline, count, index, normal))
            index++;
        tw_surface_add_triangle(surface, outline[(index + count - 1) % count], outline[index],
                                outline[(index + 1) % count], colour);
        for (; index + 1 < count; index++)
            outline[index] = outline[index + 1];
    }
}

void tw_surface_reverse_winding(tw_surface *surface)
{
    TW_EACH (face, surface->faces)
        *face = tw_face_reverse(*face);
}

tw_surface tw_surface_copy_faces(const tw_surface *surface, const uint32_t *faces, uint32_t count, uint32_t *scratch)
{
    tw_surface part = {};
    tw_id_array originals TW_AUTO_FREE = {};
    for (uint32_t i = 0; i < count; i++) {
        tw_face face = surface->faces.items[faces ? faces[i] : i];
        for (uint32_t *corner = face.corner; corner < face.corner + 3; corner++) {
            if (scratch[*corner] >= originals.count || originals.items[scratch[*corner]] != *corner) {
                scratch[*corner] = originals.count;
                TW_PUSH(originals, *corner);
                TW_PUSH(part.points, surface->points.items[*corner]);
            }
            *corner = scratch[*corner];
        }
        TW_PUSH(part.faces, face);
    }
    return part;
}

void tw_surface_drop_unused_points(tw_surface *surface)
{
    uint32_t *scratch TW_AUTO_FREE = TW_NEW(uint32_t, surface->points.count);
    tw_surface kept = tw_surface_copy_faces(surface, nullptr, surface->faces.count, scratch);
    tw_surface_clear(surface);
    *surface = kept;
}

tw_triangles tw_surface_export(const tw_surface *surface)
{
    tw_triangles triangles = {TW_NEW(tw_vec3, surface->points.count), TW_NEW(uint32_t, 3 * surface->faces.count),
                              surface->points.count, surface->faces.count};
    for (uint32_t i = 0; i < surface->points.count; i++)
        triangles.vertices[i] = tw_point_to_vec3(surface->points.items[i]);
    for (uint32_t i = 0; i < 3 * surface->faces.count; i++)
        triangles.indices[i] = surface->faces.items[i / 3].corner[i % 3];
    return triangles;
}

tw_point_bounds tw_get_point_bounds(const tw_point *points, size_t count)
{
    tw_point min = count ? points[0] : (tw_point){}, max = min;
    for (size_t i = 1; i < count; i++) {
        tw_point p = points[i];
        min = (tw_point){TW_MIN(min.x, p.x), TW_MIN(min.y, p.y), TW_MIN(min.z, p.z)};
        max = (tw_point){TW_MAX(max.x, p.x), TW_MAX(max.y, p.y), TW_MAX(max.z, p.z)};
    }
    return (tw_point_bounds){min, max};
}

// Each face makes a tetrahedron with the origin, and their signed integrals add up to the solid's.
void tw_moments_add(tw_moments *moments, const tw_surface *surface, tw_point origin, double sign)
{
    TW_EACH (face, surface->faces) {
        tw_point a = tw_point_sub(tw_face_get_point(surface, face, 0), origin);
        tw_point b = tw_point_sub(tw_face_get_point(surface, face, 1), origin);
        tw_point c = tw_point_sub(tw_face_get_point(surface, face, 2), origin),
                 sum = tw_point_add(a, tw_point_add(b, c));
        double volume = sign * tw_point_dot(a, tw_point_cross(b, c)) / 6;
        double p[3][4] = {{a.x, b.x, c.x, sum.x}, {a.y, b.y, c.y, sum.y}, {a.z, b.z, c.z, sum.z}};
        moments->volume += volume;
        for (int i = 0; i < 3; i++) {
            moments->first[i] += volume * p[i][3] / 4;
            for (int j = 0; j < 3; j++)
                moments->second[i][j] +=
                    volume / 20 * (p[i][0] * p[j][0] + p[i][1] * p[j][1] + p[i][2] * p[j][2] + p[i][3] * p[j][3]);
        }
    }
}

typedef struct {
    double volume;
    tw_point centroid;
} volume_properties;

static volume_properties get_volume_properties(const tw_surface *surface)
{
    tw_point origin = surface->points.count ? surface->points.items[0] : (tw_point){}, moment = {};
    double six_volumes = 0;
    TW_EACH (face, surface->faces) {
        tw_point a = tw_point_sub(tw_face_get_point(surface, face, 0), origin);
        tw_point b = tw_point_sub(tw_face_get_point(surface, face, 1), origin);
        tw_point c = tw_point_sub(tw_face_get_point(surface, face, 2), origin);
        double determinant = tw_point_dot(a, tw_point_cross(b, c));
        six_volumes += determinant;
        moment = tw_point_add_scaled(moment, tw_point_add(a, tw_point_add(b, c)), determinant);
    }
    return (volume_properties){six_volumes / 6,
                               six_volumes != 0 ? tw_point_add_scaled(origin, moment, 0.25 / six_volumes) : origin};
}

double tw_surface_get_volume(const tw_surface *surface)
{
    return get_volume_properties(surface).volume;
}

tw_point tw_surface_get_centroid(const tw_surface *surface)
{
    return get_volume_properties(surface).centroid;
}

void tw_surface_fit(tw_surface *surface, double volume, tw_point centroid)
{
    volume_properties current = get_volume_properties(surface);
    if (!(current.volume > 0 && volume > 0))
        return;
    double factor = tw_pow(volume / current.volume, 1.0 / 3);
    TW_EACH (point, surface->points)
        *point = tw_point_add(centroid, tw_point_scale(tw_point_sub(*point, current.centroid), factor));
}

// Newton's method, with every point moving the same distance along the gradient of the volume.
void tw_surface_shrink(tw_surface *surface, double volume)
{
    constexpr int ITERATION_COUNT = 4;
    for (int step = 0; step < ITERATION_COUNT; step++) {
        tw_point *gradient TW_AUTO_FREE = TW_NEW(tw_point, surface->points.count);
        TW_EACH (face, surface->faces)
            for (const uint32_t *corner = face->corner; corner < face->corner + 3; corner++)
                gradient[*corner] =
                    tw_point_add_scaled(gradient[*corner], tw_face_get_area_vector(surface, face), 1.0 / 3);
        double rate = 0;
        for (uint32_t i = 0; i < surface->points.count; i++)
            rate += tw_point_length(gradient[i]);
        double depth = rate > 0 ? (tw_surface_get_volume(surface) - volume) / rate : 0;
        for (uint32_t i = 0; i < surface->points.count; i++)
            surface->points.items[i] =
                tw_point_add_scaled(surface->points.items[i], tw_point_normalize(gradient[i]), -depth);
    }
}

tw_buckets tw_sort_into_buckets(const uint32_t *keys, uint32_t count, uint32_t key_count)
{
    tw_buckets buckets = {TW_NEW(uint32_t, key_count + 1), TW_NEW(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        TW_ASSERT(keys[i] < key_count);
        buckets.first[keys[i]]++;
    }
    for (uint32_t key = 0; key < key_count; key++)
        buckets.first[key + 1] += buckets.first[key];
    for (uint32_t i = count; i--;)
        buckets.items[--buckets.first[keys[i]]] = i;
    return buckets;
}

void tw_buckets_clear(tw_buckets *buckets)
{
    free(buckets->first);
    free(buckets->items);
    *buckets = (tw_buckets){};
}
