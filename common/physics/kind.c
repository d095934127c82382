#include "physics/kind.h"

#include "core/assert.h"

tw_kind_desc tw_kind_desc_default(void)
{
    return (tw_kind_desc){.size = {1, 1, 1},
                          .radius = 0.5f,
                          .length = 1,
                          .density = 500,
                          .friction = 0.5f,
                          .drag = TW_SHAPE_DEFAULT,
                          .added_mass = TW_SHAPE_DEFAULT,
                          .probes_x = 2,
                          .probes_z = 2,
                          .fit = TW_FIT_SPAN,
                          .colour = {176, 128, 76}};
}

static tw_shape make_shape(const tw_kind_desc *desc)
{
    if (desc->shape == TW_SHAPE_BOX)
        return tw_shape_make_box(desc->size);
    if (desc->shape == TW_SHAPE_MESH)
        return tw_shape_make_mesh(desc->mesh);
    tw_shape shape = tw_shape_make_capsule(desc->radius, desc->shape == TW_SHAPE_CAPSULE ? desc->length : 0);
    shape.type = desc->shape;
    return shape;
}

// Of a solid of uniform density.
typedef struct {
    float volume;
    tw_vec3 centroid;
    tw_mat3 inertia; // about the centroid, per kilogram
} mass_properties;

static tw_mat3 make_diagonal(float x, float y, float z)
{
    return (tw_mat3){{x, 0, 0}, {0, y, 0}, {0, 0, z}};
}

static mass_properties get_mass_properties(const tw_shape *shape)
{
    if (shape->type == TW_SHAPE_MESH)
        return (mass_properties){shape->mesh->volume, shape->mesh->centroid, shape->mesh->inertia};
    if (shape->type == TW_SHAPE_BOX) {
        tw_vec3 size = tw_scale(shape->half_extents, 2);
        float x = size.x * size.x / 12, y = size.y * size.y / 12, z = size.z * size.z / 12;
        return (mass_properties){size.x * size.y * size.z, {}, make_diagonal(y + z, x + z, x + y)};
    }
    float r = shape->radius, r2 = r * r, length = shape->length;
    float tube = TW_PI_F * r2 * length, caps = 4 * TW_PI_F / 3 * r2 * r, volume = tube + caps;
    float axial = (tube * r2 / 2 + caps * 0.4f * r2) / volume;
    float transverse =
        tube * (r2 / 4 + length * length / 12) + caps * (0.4f * r2 + length * length / 4 + 0.375f * length * r);
    return (mass_properties){volume, {}, make_diagonal(transverse / volume, axial, transverse / volume)};
}

static tw_mat3 invert_symmetric(tw_mat3 m)
{
    float scale = 1 / (m.x.x + m.y.y + m.z.z); // keeps the determinant within a float's range
    m = tw_mat3_scale(m, scale);
    tw_mat3 cofactors = {tw_cross(m.y, m.z), tw_cross(m.z, m.x), tw_cross(m.x, m.y)};
    return tw_mat3_scale(cofactors, scale / tw_dot(m.x, cofactors.x));
}

// Raises a slender body's axial moment slightly. Otherwise rounding in the world's axes exceeds it, and makes the
// inverse negative.
static tw_mat3 regularise_inertia(tw_mat3 m)
{
    constexpr float min_fraction = 2e-5f; // of the trace
    float trace = m.x.x + m.y.y + m.z.z;
    tw_mat3 unit = tw_mat3_scale(m, 1 / trace);
    // The two transverse moments are half of the trace each, so the determinant is a quarter of the axial one.
    float added = trace * TW_MAX(0, min_fraction - 4 * tw_dot(unit.x, tw_cross(unit.y, unit.z)));
    m.x.x += added;
    m.y.y += added;
    m.z.z += added;
    return m;
}

tw_kind tw_kind_derive(const tw_kind_desc *desc)
{
    TW_ASSERT(desc->shape != TW_SHAPE_MESH || desc->mesh);
    tw_kind kind = {.desc = *desc, .shape = make_shape(desc)};
    mass_properties uniform = get_mass_properties(&kind.shape);
    kind.volume = uniform.volume;
    kind.mass = desc->mass > 0 ? desc->mass : desc->density * uniform.volume;
    // Moving the centre of mass keeps the shape's inertia, since the mass distribution is unknown.
    kind.centre_of_mass = desc->has_centre_of_mass ? desc->centre_of_mass : uniform.centroid;
    kind.inertia = tw_mat3_scale(regularise_inertia(uniform.inertia), kind.mass);
    kind.inverse_inertia = invert_symmetric(kind.inertia);
    return kind;
}

void tw_kind_add_scenery(tw_static_world *world, const tw_kind_desc *desc, tw_pose pose, uint32_t body)
{
    if (desc->mover != TW_MOVER_FIXED || desc->is_ghost)
        return;
    tw_shape shape = make_shape(desc);
    tw_static_world_add_scenery(world, &shape, pose, body);
}

static bool validate_range(const char *name, float value, float min, float max, tw_error *error)
{
    return (value >= min && value <= max) ||
           tw_fail(error, "%s is %g, but must be from %g to %g", name, value, min, max);
}

static bool validate_size(const char *name, float value, tw_error *error)
{
    return validate_range(name, value, TW_MIN_SHAPE_SIZE, TW_MAX_SHAPE_SIZE, error);
}

static bool validate_shape(const tw_kind_desc *desc, tw_error *error)
{
    if (desc->shape == TW_SHAPE_MESH)
        return tw_mesh_is_valid(desc->mesh) || tw_fail(error, "the mesh is not a solid that can be simulated");
    if (desc->shape == TW_SHAPE_BOX)
        return validate_size("size", desc->size.x, error) && validate_size("size", desc->size.y, error) &&
               validate_size("size", desc->size.z, error);
    return validate_size("radius", desc->radius, error) &&
           (desc->shape == TW_SHAPE_SPHERE || validate_range("length", desc->length, 0, TW_MAX_SHAPE_SIZE, error));
}

bool tw_kind_desc_validate(const tw_kind_desc *desc, tw_error *error)
{
    if ((unsigned)desc->mover >= TW_MOVER_COUNT || (unsigned)desc->floating >= TW_FLOAT_COUNT ||
        (unsigned)desc->fit >= TW_FIT_COUNT || (unsigned)desc->texture >= TW_TEXTURE_COUNT ||
        (unsigned)desc->shape >= TW_SHAPE_COUNT)
        return tw_fail(error, "the kind has an unknown shape, mover, float mode, fit or texture");
    if (!validate_shape(desc, error))
        return false;
    const struct {
        const char *name;
        float value, min, max;
    } numbers[] = {
        {"friction", desc->friction, 0, 100},
        {"restitution", desc->restitution, 0, 1},
        {"linear damping", desc->linear_damping, 0, TW_MAX_DRAG},
        {"angular damping", desc->angular_damping, 0, TW_MAX_DRAG},
        {"drag", desc->drag == TW_SHAPE_DEFAULT ? 0 : desc->drag, 0, TW_MAX_DRAG},
        {"added mass", desc->added_mass == TW_SHAPE_DEFAULT ? 0 : desc->added_mass, 0, TW_MAX_ADDED_MASS},
        {"probes", (float)desc->probes_x, 1, TW_MAX_PROBES_PER_SIDE},
        {"probes", (float)desc->probes_z, 1, TW_MAX_PROBES_PER_SIDE},
        {"probes per tick", (float)desc->probes_per_tick, 0, (float)desc->probes_x * (float)desc->probes_z},
        {"push", desc->push, 0, 100},
        {"top speed", desc->top_speed, 0, 100},
        {"turn rate", desc->turn_rate, 0, 100},
    };
    for (size_t i = 0; i < TW_COUNT(numbers); i++)
        if (!validate_range(numbers[i].name, numbers[i].value, numbers[i].min, numbers[i].max, error))
            return false;
    tw_kind kind = tw_kind_derive(desc);
    float max_offset = 4 * kind.shape.bounding_radius;
    if (!(tw_length(kind.centre_of_mass) <= max_offset))
        return tw_fail(error, "the centre of mass must be within %g m of the body's centre", max_offset);
    if (desc->mass > 0)
        return validate_range("the density that this mass gives", kind.mass / kind.volume, TW_MIN_DENSITY,
                              TW_MAX_DENSITY, error);
    return validate_range("density", desc->density, TW_MIN_DENSITY, TW_MAX_DENSITY, error);
}
