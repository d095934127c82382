#include "world/dynamics/solver_bodies.h"

#include <string.h>

constexpr uint32_t ROWS_PER_TASK = 512;

void tw_solver_bodies_clear(tw_solver_bodies *solver_bodies)
{
    free(solver_bodies->rows.items);
    free(solver_bodies->tags.items);
    free(solver_bodies->row_by_body);
    *solver_bodies = (tw_solver_bodies){};
}

void tw_solver_bodies_reset(tw_solver_bodies *solver_bodies, uint32_t body_capacity, uint32_t max_count)
{
    for (uint32_t row = TW_GROUND_SOLVER_BODY + 1; row < solver_bodies->tags.count; row++)
        solver_bodies->row_by_body[solver_bodies->tags.items[row].index] = 0;
    if (body_capacity > solver_bodies->body_capacity) {
        solver_bodies->row_by_body = tw_resize(solver_bodies->row_by_body, 0, body_capacity, sizeof(uint32_t));
        solver_bodies->body_capacity = body_capacity;
    }
    TW_RESERVE(solver_bodies->tags, TW_MIN(max_count, body_capacity) + 1);
    solver_bodies->tags.items[TW_GROUND_SOLVER_BODY] = (tw_solver_body_tag){.index = TW_NO_BODY};
    solver_bodies->tags.count = 1;
}

// I_world^-1 = R I_body^-1 R^T
static void rotate_inverse_inertia(float result[6], tw_mat3 inverse_inertia, tw_mat3 axes, float scale)
{
    tw_vec3 x = {axes.x.x, axes.y.x, axes.z.x}, y = {axes.x.y, axes.y.y, axes.z.y}, z = {axes.x.z, axes.y.z, axes.z.z};
    tw_vec3 column_x = tw_transform(inverse_inertia, x), column_y = tw_transform(inverse_inertia, y);
    result[0] = tw_dot(x, column_x) * scale;
    result[1] = tw_dot(y, column_y) * scale;
    result[2] = tw_dot(z, tw_transform(inverse_inertia, z)) * scale;
    result[3] = tw_dot(y, column_x) * scale;
    result[4] = tw_dot(z, column_x) * scale;
    result[5] = tw_dot(z, column_y) * scale;
}

static void load_row(tw_solver_body *row, tw_solver_body_tag *tag, const tw_bodies *bodies)
{
    const tw_kind *kind = tw_bodies_get_kind(bodies, tag->index);
    tw_body_state state = tw_bodies_get_state(bodies, tag->index);
    tw_shape_type shape = kind->desc.shape;
    tw_mat3 axes = tw_quat_to_mat3(state.pose.rotation);
    tw_point centre = tw_translate(state.pose.position, tw_transform(axes, kind->shape.box_centre));
    float scale = bodies->flags[tag->index] & TW_BODY_DYNAMIC ? bodies->inverse_mass_scale[tag->index] : 0;
    *tag = (tw_solver_body_tag){.index = tag->index, .shape = (uint16_t)shape};
    row->x_high = (float)centre.x;
    row->x_low = (float)(centre.x - row->x_high);
    row->z_high = (float)centre.z;
    row->z_low = (float)(centre.z - row->z_high);
    row->mass_offset = tw_transform(axes, tw_sub(kind->centre_of_mass, kind->shape.box_centre));
    row->rotation = state.pose.rotation;
    row->half_extents = kind->shape.half_extents;
    row->radius = shape == TW_SHAPE_SPHERE || shape == TW_SHAPE_CAPSULE ? kind->desc.radius : 0;
    rotate_inverse_inertia(row->inverse_inertia, kind->inverse_inertia, axes, scale);
    row->sqrt_friction = sqrtf(kind->desc.friction);
    row->restitution = kind->desc.restitution;
    row->motion = (tw_solver_motion){state.velocity, state.angular_velocity, scale / kind->mass, 0};
    // One comparison detects a NaN or a huge value in any of these.
    float magnitude = tw_dot(state.velocity, state.velocity) + tw_dot(state.angular_velocity, state.angular_velocity) +
                      tw_dot(axes.x, axes.x) + tw_dot(axes.y, axes.y) + fabsf(row->x_low) + fabsf(row->z_low) + scale;
    row->y = magnitude < 1e12f ? (float)centre.y : NAN;
}

// Keeps only the horizontal velocity and the yaw, which are all that a contact may change, and those only for a `plane`
// body. With horizontal normals and no friction every impulse is horizontal, so the inverse mass stays a scalar.
static void make_row_planar(tw_solver_body *row, const tw_kind *kind)
{
    bool is_movable = tw_kind_is_planar(kind);
    memset(row->inverse_inertia, 0, sizeof row->inverse_inertia);
    row->inverse_inertia[1] = is_movable ? kind->inverse_inertia.y.y : 0;
    row->sqrt_friction = row->restitution = 0;
    row->motion = (tw_solver_motion){.velocity = {row->motion.velocity.x, 0, row->motion.velocity.z},
                                     .angular_velocity.y = row->motion.angular_velocity.y,
                                     .inverse_mass = is_movable ? 1 / kind->mass : 0};
}

// The reverse: restores the heave and tilt that the waves prescribe. The yaw is applied about the body's own vertical
// axis, which keeps it on its plane.
static tw_solver_motion add_prescribed_motion(const tw_bodies *bodies, uint32_t index, tw_solver_motion planar)
{
    tw_body_state state = tw_bodies_get_state(bodies, index);
    tw_vec3 up = tw_rotate(state.pose.rotation, TW_UP);
    float yaw_change = (planar.angular_velocity.y - state.angular_velocity.y) / TW_MAX(up.y, 0.5f);
    return (tw_solver_motion){.velocity = {planar.velocity.x, state.velocity.y, planar.velocity.z},
                              .angular_velocity = tw_add_scaled(state.angular_velocity, up, yaw_change)};
}

static bool are_equal(tw_vec3 a, tw_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool are_motions_equal(const tw_solver_motion *a, const tw_solver_motion *b)
{
    return are_equal(a->velocity, b->velocity) && are_equal(a->angular_velocity, b->angular_velocity);
}

// Not normalised.
static tw_quat get_tick_rotation(tw_vec3 angular_velocity)
{
    tw_vec3 half_angle = tw_scale(angular_velocity, TW_TICK_SECONDS / 2);
    return (tw_quat){half_angle.x, half_angle.y, half_angle.z, 1};
}

// Returns the body's position at the end of the tick.
static tw_point store_body(tw_bodies *bodies, uint32_t index, const tw_solver_motion *travel,
                           const tw_solver_motion *final)
{
    tw_pose pose = tw_bodies_get_state(bodies, index).pose;
    tw_vec3 velocity = tw_clamp_length(final->velocity, TW_MAX_BODY_SPEED);
    tw_vec3 angular_velocity = tw_clamp_length(final->angular_velocity, TW_MAX_ANGULAR_SPEED);
    if (!are_motions_equal(travel, final)) {
        tw_quat correction =
            tw_quat_multiply(tw_quat_inverse(get_tick_rotation(angular_velocity)),
                             get_tick_rotation(tw_clamp_length(travel->angular_velocity, TW_MAX_ANGULAR_SPEED)));
        tw_quat rotation = tw_quat_normalize(tw_quat_multiply(correction, pose.rotation));
        tw_vec3 shift =
            tw_scale(tw_sub(tw_clamp_length(travel->velocity, TW_MAX_BODY_SPEED), velocity), TW_TICK_SECONDS);
        tw_vec3 centre = tw_bodies_get_kind(bodies, index)->centre_of_mass;
        if (!are_equal(centre, (tw_vec3){}))
            shift = tw_add(shift, tw_sub(tw_rotate(pose.rotation, centre), tw_rotate(rotation, centre)));
        pose = (tw_pose){tw_translate(pose.position, shift), rotation};
    }
    tw_bodies_set_state(bodies, index, (tw_body_state){pose, velocity, angular_velocity});
    return tw_translate(pose.position, tw_scale(velocity, TW_TICK_SECONDS));
}

typedef struct {
    tw_solver_bodies *solver_bodies;
    const tw_dynamics_context *context;
    tw_bodies *target;
    const tw_broad_phase *broad;
    const tw_solver_motion *travel_motions, *final_motions;
} copy_job;

static uint32_t get_first_row(const copy_job *job, uint32_t task)
{
    return TW_MIN(TW_GROUND_SOLVER_BODY + 1 + task * ROWS_PER_TASK, job->solver_bodies->tags.count);
}

static void run_job(copy_job job, tw_task_function *function)
{
    tw_thread_pool_run(job.context->pool, (job.solver_bodies->tags.count - 1 + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                       function, &job);
}

static void load_rows(void *argument, uint32_t task)
{
    const copy_job *job = argument;
    for (uint32_t i = get_first_row(job, task), end = get_first_row(job, task + 1); i < end; i++) {
        tw_solver_body *row = &job->solver_bodies->rows.items[i];
        tw_solver_body_tag *tag = &job->solver_bodies->tags.items[i];
        load_row(row, tag, job->context->bodies);
        if (job->context->group == TW_GROUP_PLANAR)
            make_row_planar(row, tw_bodies_get_kind(job->context->bodies, tag->index));
    }
}

static void store_rows(void *argument, uint32_t task)
{
    const copy_job *job = argument;
    for (uint32_t i = get_first_row(job, task), end = get_first_row(job, task + 1); i < end; i++) {
        const tw_solver_body *row = &job->solver_bodies->rows.items[i];
        const tw_solver_motion *travel = &job->travel_motions[i], *final = &job->final_motions[i];
        tw_solver_body_tag *tag = &job->solver_bodies->tags.items[i];
        if (row->motion.inverse_mass == 0 || isnan(row->y) ||
            (are_motions_equal(&row->motion, travel) && are_motions_equal(&row->motion, final)))
            continue;
        tw_solver_motion full_motions[2];
        if (job->context->group == TW_GROUP_PLANAR) {
            full_motions[0] = add_prescribed_motion(job->target, tag->index, *travel);
            full_motions[1] = add_prescribed_motion(job->target, tag->index, *final);
            travel = &full_motions[0];
            final = &full_motions[1];
        }
        tag->needs_refit =
            !tw_broad_phase_contains(job->broad, tag->index, store_body(job->target, tag->index, travel, final));
    }
}

void tw_solver_bodies_load(tw_solver_bodies *solver_bodies, const tw_dynamics_context *context)
{
    TW_RESERVE(solver_bodies->rows, solver_bodies->tags.count);
    solver_bodies->rows.count = solver_bodies->tags.count;
    solver_bodies->rows.items[TW_GROUND_SOLVER_BODY] = (tw_solver_body){.sqrt_friction = -1};
    run_job((copy_job){.solver_bodies = solver_bodies, .context = context}, load_rows);
}

void tw_solver_bodies_store(tw_solver_bodies *solver_bodies, const tw_solver_motion *travel_motions,
                            const tw_solver_motion *final_motions, tw_bodies *bodies, tw_broad_phase *broad,
                            const tw_dynamics_context *context)
{
    run_job((copy_job){solver_bodies, context, bodies, broad, travel_motions, final_motions}, store_rows);
    TW_EACH (tag, solver_bodies->tags)
        if (tag->needs_refit)
            TW_PUSH(broad->refit_queue, tag->index);
}
