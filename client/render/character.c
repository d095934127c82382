// A procedural gait cycle, with an action clip layered over the upper body. A character faces +x, with its right at
// +z. Each joint is given in its parent's frame:
//
//     body -> hips -> chest -> head
//               |       +----> upper arm -> forearm -> rod
//               +----> thigh -> shin
#include "render/character.h"

constexpr float CROSS_FADE_SECONDS = 0.2f;
constexpr float SMOOTHING_RATE = 8;       // per second, of the speed and the dive angle
constexpr float FULL_STRIDE_SPEED = 3.5f; // m/s
constexpr float ROD_METRES = 2.1f;
constexpr int ROD_SEGMENTS = 6;
constexpr int LINE_SEGMENTS = 14;
constexpr float MIN_PART_PIXELS = 0.3f;  // radius below which a part is culled
constexpr float CLOTHES_METRES = 0.014f; // added to the radius of a clothed limb

static const tw_srgb skins[] = {{232, 178, 142}, {196, 138, 98}, {134, 88, 60}, {240, 196, 166}, {170, 114, 78}};
static const tw_srgb navy = {44, 50, 66}, leather = {96, 64, 40}, white = {240, 240, 236};
static const tw_srgb cork = {186, 142, 92}, steel = {150, 156, 164};

typedef enum { LEFT, RIGHT } body_side;
typedef enum { ATTACH_NONE, ATTACH_HELD_BODY, ATTACH_ROD } attachment_type; // to the right hand

// Angles are in radians. Pitch is forwards, and twist is about the spine.
typedef struct {
    float hip_height; // metres above the rest pose
    float hip_pitch, hip_twist, chest_pitch, chest_twist;
    float head_pitch; // relative to the hips, so the gaze does not follow the chest
    float toe_point;  // from 0 to 1
} torso_pose;

typedef struct {
    torso_pose torso;
    tw_vec3 arms[2][2]; // by side: the directions of the upper arm and the forearm
    tw_vec3 legs[2][2]; // by side: the directions of the thigh and the shin
    tw_vec3 rod;        // its direction in the body's frame
    attachment_type attachment;
    float line_tension; // from 0 to 1
} skeleton_pose;

// A clip has one weight w, a function of the time t since the action began and of the arms' phase:
//     w = base + sway sin(arm_phase) + amplitude sin(rate t + phase) + the sum of step smoothstep(start, end, t)
typedef struct {
    float base, sway, amplitude, rate, phase;
    struct {
        float step, start, end;
    } ramps[2];
} weight_curve;

// A joint angle: base + gain w + negative_gain min(w, 0) + sine sin(cycle_rate t) + cosine cos(cycle_rate t)
typedef struct {
    float base, gain, negative_gain, sine, cosine;
} channel;
#define ANGLE(...) {.base = __VA_ARGS__}

// Joints without a channel keep the gait's pose.
typedef struct {
    const channel *chest_pitch, *chest_twist, *rod_swing;
    const channel *arms[2]; // by side: the arguments of set_arm
    float tread_lift;       // metres added to the hips while treading water
} key_pose;

typedef struct {
    const key_pose *pose;
    attachment_type attachment;
    weight_curve weight;
    float cycle_rate, line_tension;
} action_clip;

// The weight runs from -1, the follow-through, to 1, the wind-up.
static const channel overarm[4] = {ANGLE(2.3f, 0.8f), ANGLE(0.55f, 0.35f), ANGLE(2.4f, 1.15f), ANGLE(0.05f)};
static const key_pose overarm_pose = {&(const channel){.negative_gain = -0.3f}, &(const channel){.gain = -0.5f},
                                      .arms[RIGHT] = overarm};

static const channel forward_arm[4] = {ANGLE(1), ANGLE(0.15f), ANGLE(1.65f), ANGLE(-0.05f)};
static const key_pose arms_forward_pose = {.arms = {forward_arm, forward_arm}};

static const channel raised_arms[2][4] = {{ANGLE(2.8f), ANGLE(0.85f, -0.12f), ANGLE(2.9f), ANGLE(0.45f)},
                                          {ANGLE(2.8f), ANGLE(0.85f, 0.12f), ANGLE(2.9f), ANGLE(0.45f)}};
static const key_pose arms_raised_pose = {.arms = {raised_arms[0], raised_arms[1]}, .tread_lift = 0.22f};

// The weight is the rod's elevation, and the cycle turns the left hand.
static const channel rod_arms[2][4] = {
    {ANGLE(0.45f, .sine = 0.15f), ANGLE(-0.1f), ANGLE(1.4f, .cosine = 0.25f), ANGLE(-0.75f)},
    {ANGLE(0.1f, 0.75f), ANGLE(0.1f), ANGLE(1.2f, 0.8f), ANGLE(-0.35f)}};
static const key_pose rod_pose = {.chest_pitch = &(const channel)ANGLE(0.15f, -0.18f),
                                  .rod_swing = &(const channel)ANGLE(TW_PI_F / 2, 1),
                                  .arms = {rod_arms[0], rod_arms[1]}};

static const action_clip action_clips[TIDEWIRE_ACTION_COUNT] = {
    [TIDEWIRE_ACTION_HOLD] = {&overarm_pose, ATTACH_HELD_BODY, .weight = {0.55f, .sway = 0.05f}},
    [TIDEWIRE_ACTION_CARRY] = {.pose = &arms_forward_pose},
    [TIDEWIRE_ACTION_PUMP_FAKE] = {&overarm_pose, ATTACH_HELD_BODY,
                                   .weight = {0.5f, .amplitude = 0.5f, .rate = 2.5f * TW_TAU_F, .phase = TW_PI_F / 2}},
    [TIDEWIRE_ACTION_THROW] = {&overarm_pose, .weight = {0.9f, .ramps = {{-2.1f, 0, 0.25f}}}},
    [TIDEWIRE_ACTION_BLOCK] = {&arms_raised_pose, .weight.sway = 1},
    [TIDEWIRE_ACTION_ROD] = {&rod_pose, ATTACH_ROD, .weight = {0.55f, .sway = 0.02f}},
    [TIDEWIRE_ACTION_CAST] = {&rod_pose, ATTACH_ROD,
                              .weight = {0.55f, .ramps = {{1.6f, 0, 0.15f}, {-1.9f, 0.2f, 0.4f}}}},
    [TIDEWIRE_ACTION_REEL] = {&rod_pose, ATTACH_ROD, .weight = {0.95f, .amplitude = 0.08f, .rate = 7},
                              .cycle_rate = 3 * TW_TAU_F, .line_tension = 1},
};

// Cycles per second at rest, and added for each m/s.
static const struct {
    float arms, arms_per_speed, legs, legs_per_speed;
} gait_rates[TIDEWIRE_GAIT_COUNT] = {
    [TIDEWIRE_GAIT_NONE] = {0.25f, 0, 0.1f, 0},       [TIDEWIRE_GAIT_STAND] = {0.25f, 0, 0.1f, 0},
    [TIDEWIRE_GAIT_WALK] = {0.25f, 0, 0.6f, 0.28f},   [TIDEWIRE_GAIT_FALL] = {1.3f, 0, 1, 0},
    [TIDEWIRE_GAIT_TREAD] = {0.55f, 0, 1.1f, 0},      [TIDEWIRE_GAIT_SWIM] = {0.35f, 0.2f, 1.2f, 0.5f},
    [TIDEWIRE_GAIT_DIVE] = {0.3f, 0.12f, 0.8f, 0.4f}, [TIDEWIRE_GAIT_CLIMB] = {1.2f, 0, 1.6f, 0},
};

// Straight down, rotated forwards by `swing`, then outwards by `spread`.
static tw_vec3 get_limb_direction(int side, float swing, float spread)
{
    return (tw_vec3){sinf(swing) * cosf(spread), -cosf(swing) * cosf(spread), sinf(spread) * (side ? 1.0f : -1.0f)};
}

static void set_arm(skeleton_pose *pose, int side, float swing, float spread, float fore_swing, float fore_spread)
{
    pose->arms[side][0] = get_limb_direction(side, swing, spread);
    pose->arms[side][1] = get_limb_direction(side, fore_swing, fore_spread);
}

static void set_leg(skeleton_pose *pose, int side, float swing, float spread, float knee_bend)
{
    pose->legs[side][0] = get_limb_direction(side, swing, spread);
    pose->legs[side][1] = get_limb_direction(side, swing - knee_bend, 0.5f * spread);
}

// Poses the torso and the limbs of one side. `arm` and `leg` alternate between the sides; the phases themselves do not.
static void apply_gait(skeleton_pose *pose, const tw_animator *animator, uint8_t gait, int side)
{
    float both_arms = animator->arm_phase, both_legs = animator->leg_phase, offset = side ? TW_PI_F : 0;
    float arm = both_arms + offset, leg = both_legs + offset;
    float pace = fminf(animator->speed / FULL_STRIDE_SPEED, 1.2f), stride = 0.25f + 0.45f * pace;
    pose->torso = (torso_pose){.hip_twist = 0.03f * sinf(both_legs), .chest_pitch = 0.02f * sinf(both_arms)};
    switch (gait) {
    case TIDEWIRE_GAIT_WALK:
        pose->torso = (torso_pose){-0.04f * pace * (0.6f - cosf(2 * both_legs)), .hip_pitch = 0.12f * pace,
                                   .chest_twist = -0.2f * pace * sinf(both_legs), .head_pitch = -0.1f * pace};
        set_arm(pose, side, -stride * sinf(leg), 0.14f, stride * (1.4f - sinf(leg)), 0);
        set_leg(pose, side, 0.2f + stride * sinf(leg), 0.03f, stride * (0.9f + 0.9f * cosf(leg + 0.5f)));
        break;
    case TIDEWIRE_GAIT_FALL:
        set_arm(pose, side, 2.3f + 0.3f * sinf(arm), 0.9f, 2.6f + 0.3f * sinf(arm - 1), 0.5f);
        set_leg(pose, side, 0.55f + 0.3f * sinf(leg), 0.12f, 1);
        break;
    case TIDEWIRE_GAIT_TREAD: // sculling hands and an eggbeater kick
        pose->torso = (torso_pose){0.04f + 0.02f * sinf(2 * both_arms), 0.15f, .head_pitch = -0.15f, .toe_point = 0.5f};
        set_arm(pose, side, 0.75f, 0.75f + 0.15f * sinf(both_arms), 1.5f, 0.35f + 0.6f * sinf(both_arms - 0.7f));
        set_leg(pose, side, 0.9f + 0.25f * sinf(leg), 0.4f + 0.15f * cosf(leg), 1.2f + 0.5f * cosf(leg));
        break;
    case TIDEWIRE_GAIT_SWIM: // front crawl, with a high elbow during the recovery
        float roll = 0.25f * cosf(both_arms);
        pose->torso = (torso_pose){0.27f, 1.32f, roll, -0.1f, roll, .head_pitch = -0.75f, .toe_point = 1};
        float recovery = fmaxf(sinf(arm), 0);
        set_arm(pose, side, -arm, 0.18f + 0.45f * recovery, -arm - 1.3f * recovery, 0.1f + 0.3f * recovery);
        set_leg(pose, side, 0.24f * sinf(leg), 0.04f, 0.25f + 0.25f * cosf(leg));
        break;
    case TIDEWIRE_GAIT_DIVE: // a breaststroke pull and a dolphin kick
        pose->torso = (torso_pose){0, 1.45f + animator->dive_angle + 0.06f * sinf(both_legs),
                                   .chest_pitch = -0.1f * sinf(both_legs), .head_pitch = -0.7f, .toe_point = 1};
        float pull = 0.5f + 0.5f * sinf(both_arms);
        set_arm(pose, side, 2.9f - 1.2f * pull, 0.1f + pull, 3 - 0.9f * pull, 0.5f * pull * cosf(both_arms));
        set_leg(pose, side, 0.22f * sinf(both_legs), 0.02f, 0.3f + 0.3f * cosf(both_legs));
        break;
    case TIDEWIRE_GAIT_CLIMB:
        pose->torso = (torso_pose){.hip_pitch = 0.2f, .chest_pitch = 0.2f, .head_pitch = -0.6f};
        set_arm(pose, side, 2 + 0.6f * sinf(arm), 0.3f, 2.6f + 0.3f * sinf(arm), 0);
        set_leg(pose, side, 0.9f + 0.6f * sinf(leg), 0.15f, 1.1f + 0.6f * sinf(leg));
        break;
    default:
        set_arm(pose, side, 0.03f * sinf(both_arms), 0.15f, 0.25f, 0.06f);
        set_leg(pose, side, 0.03f, 0.06f, 0.06f);
    }
}

static float evaluate_weight(const weight_curve *curve, float seconds, float arm_phase)
{
    float weight =
        curve->base + curve->sway * sinf(arm_phase) + curve->amplitude * sinf(curve->rate * seconds + curve->phase);
    for (size_t i = 0; i < TW_COUNT(curve->ramps) && curve->ramps[i].step != 0; i++)
        weight += curve->ramps[i].step * glm_smoothstep(curve->ramps[i].start, curve->ramps[i].end, seconds);
    return weight;
}

static float evaluate_channel(const channel *angle, float weight, float cycle)
{
    return angle->base + angle->gain * weight + angle->negative_gain * fminf(weight, 0) + angle->sine * sinf(cycle) +
           angle->cosine * cosf(cycle);
}

static void apply_clip(skeleton_pose *pose, const action_clip *clip, tw_animation_state state, float arm_phase)
{
    const key_pose *key = clip->pose;
    float weight = evaluate_weight(&clip->weight, state.action_seconds, arm_phase);
    float cycle = clip->cycle_rate * state.action_seconds;
    pose->attachment = clip->attachment;
    pose->line_tension = clip->line_tension;
    pose->torso.hip_height += state.gait == TIDEWIRE_GAIT_TREAD ? key->tread_lift : 0;
    if (key->chest_pitch)
        pose->torso.chest_pitch = evaluate_channel(key->chest_pitch, weight, cycle);
    if (key->chest_twist)
        pose->torso.chest_twist = evaluate_channel(key->chest_twist, weight, cycle);
    if (key->rod_swing)
        pose->rod = get_limb_direction(RIGHT, evaluate_channel(key->rod_swing, weight, cycle), -0.05f);
    for (int side = LEFT; side <= RIGHT; side++) {
        const channel *arm = key->arms[side];
        if (arm)
            set_arm(pose, side, evaluate_channel(&arm[0], weight, cycle), evaluate_channel(&arm[1], weight, cycle),
                    evaluate_channel(&arm[2], weight, cycle), evaluate_channel(&arm[3], weight, cycle));
    }
}

static skeleton_pose evaluate_pose(const tw_animator *animator, tw_animation_state state)
{
    // A clip takes over the arms, so a swimmer treads water while it plays.
    const action_clip *clip = &action_clips[state.action];
    if (clip->pose && state.gait == TIDEWIRE_GAIT_SWIM)
        state.gait = TIDEWIRE_GAIT_TREAD;
    skeleton_pose pose = {.rod = TW_UP};
    for (int side = LEFT; side <= RIGHT; side++)
        apply_gait(&pose, animator, state.gait, side);
    if (clip->pose)
        apply_clip(&pose, clip, state, animator->arm_phase);
    return pose;
}

static tw_vec3 nlerp_direction(tw_vec3 from, tw_vec3 to, float t)
{
    return tw_normalize(tw_add_scaled(from, tw_sub(to, from), t));
}

// The attachment and the line's tension stay those of `pose`.
static void blend_pose(skeleton_pose *pose, skeleton_pose target, float t)
{
    pose->torso.hip_height = tw_lerp(pose->torso.hip_height, target.torso.hip_height, t);
    pose->torso.hip_pitch = tw_lerp(pose->torso.hip_pitch, target.torso.hip_pitch, t);
    pose->torso.hip_twist = tw_lerp(pose->torso.hip_twist, target.torso.hip_twist, t);
    pose->torso.chest_pitch = tw_lerp(pose->torso.chest_pitch, target.torso.chest_pitch, t);
    pose->torso.chest_twist = tw_lerp(pose->torso.chest_twist, target.torso.chest_twist, t);
    pose->torso.head_pitch = tw_lerp(pose->torso.head_pitch, target.torso.head_pitch, t);
    pose->torso.toe_point = tw_lerp(pose->torso.toe_point, target.torso.toe_point, t);
    pose->rod = nlerp_direction(pose->rod, target.rod, t);
    for (int side = LEFT; side <= RIGHT; side++)
        for (int bone = 0; bone < 2; bone++) {
            pose->arms[side][bone] = nlerp_direction(pose->arms[side][bone], target.arms[side][bone], t);
            pose->legs[side][bone] = nlerp_direction(pose->legs[side][bone], target.legs[side][bone], t);
        }
}

void tw_animator_advance(tw_animator *animator, const tidewire_body *body, tw_vec3 velocity, float seconds, bool is_new)
{
    uint8_t gait = body->gait % TIDEWIRE_GAIT_COUNT, action = body->action % TIDEWIRE_ACTION_COUNT;
    tw_animation_state *current = &animator->current;
    if (is_new)
        *animator = (tw_animator){{gait, action, 0}, .arm_phase = (float)tw_get_body_seed(body)};
    if (gait != current->gait || action != current->action) {
        animator->previous = *current;
        animator->fade_seconds = CROSS_FADE_SECONDS;
        *current = (tw_animation_state){gait, action, action == current->action ? current->action_seconds : 0};
    }
    float smoothing = is_new ? 1 : TW_MIN(SMOOTHING_RATE * seconds, 1), radians = TW_TAU_F * seconds;
    float speed = animator->speed = tw_lerp(animator->speed, hypotf(velocity.x, velocity.z), smoothing);
    animator->dive_angle = tw_lerp(animator->dive_angle, atan2f(-velocity.y, speed + 0.5f), smoothing);
    auto rates = gait_rates[gait];
    animator->arm_phase = tw_wrap_angle(animator->arm_phase + radians * (rates.arms + rates.arms_per_speed * speed));
    animator->leg_phase = tw_wrap_angle(animator->leg_phase + radians * (rates.legs + rates.legs_per_speed * speed));
    current->action_seconds += seconds;
    animator->fade_seconds -= seconds;
}

typedef struct {
    tw_vec3 origin;
    tw_quat rotation;
} joint;

static tw_vec3 transform_point(joint parent, float x, float y, float z)
{
    return tw_add(parent.origin, tw_rotate(parent.rotation, (tw_vec3){x, y, z}));
}

// `height` is along the parent's y. The joint pitches forwards, then twists about its own y.
static joint make_child_joint(joint parent, float height, float pitch, float twist)
{
    tw_quat pitched = tw_quat_multiply(parent.rotation, (tw_quat){0, 0, -sinf(pitch / 2), cosf(pitch / 2)});
    return (joint){transform_point(parent, 0, height, 0),
                   tw_quat_multiply(pitched, (tw_quat){0, sinf(twist / 2), 0, cosf(twist / 2)})};
}

static void add_part(const tw_character_model *model, tw_cull_class cull_class, const tw_instance *part)
{
    float radius_pixels = fmaxf(part->scale.x, part->scale.z) / model->pixel_size;
    if (radius_pixels > MIN_PART_PIXELS)
        tw_instancing_add(model->instancing, cull_class, tw_select_capsule_lod(radius_pixels), part);
}

static void add_bone(const tw_character_model *model, tw_vec3 from, tw_vec3 to, float from_radius, float to_radius,
                     tw_srgb colour)
{
    tw_instance bone = tw_make_capsule_instance(from, to, from_radius, to_radius, colour);
    add_part(model, model->cull_class, &bone);
}

// Has a matt material, because a specular highlight aliases on geometry that is one pixel wide.
static void add_thin_segment(const tw_character_model *model, tw_vec3 from, tw_vec3 to, float radius, tw_srgb colour)
{
    tw_instance segment = tw_make_capsule_instance(from, to, radius, radius, colour);
    segment.material = TIDEWIRE_TEXTURE_CLOTH;
    add_part(model, model->cull_class, &segment);
}

// A part of the head or the torso. `stretch` and `taper` are a capsule's parameters.
static void add_ellipsoid(const tw_character_model *model, joint parent, tw_vec3 centre, tw_vec3 radii, float stretch,
                          float taper, tw_srgb colour)
{
    add_part(model, model->is_first_person ? TW_CULL_SHADOW_ONLY : model->cull_class,
             &(tw_instance){.origin = transform_point(parent, centre.x, centre.y, centre.z),
                            .rotation = parent.rotation,
                            .scale = radii,
                            .colour = colour,
                            .parameters = {{stretch, taper}}});
}

// The neck, skull, cap and nose, then the eyes and ears.
static void add_head(const tw_character_model *model, joint head, tw_srgb skin)
{
    add_ellipsoid(model, head, (tw_vec3){0, 0.01f, 0}, (tw_vec3){0.048f, 0.048f, 0.05f}, 0.04f, 0, skin);
    add_ellipsoid(model, head, (tw_vec3){0.015f, 0.145f, 0}, (tw_vec3){0.098f, 0.1f, 0.088f}, 0.015f, 0.1f, skin);
    add_ellipsoid(model, head, (tw_vec3){-0.008f, 0.185f, 0}, (tw_vec3){0.117f, 0.1f, 0.104f}, 0, 0, model->clothes);
    add_ellipsoid(model, head, (tw_vec3){0.117f, 0.125f, 0}, (tw_vec3){0.018f, 0.022f, 0.016f}, 0, 0, skin);
    for (int side = -1; side <= 1; side += 2) {
        float z = (float)side;
        add_ellipsoid(model, head, (tw_vec3){0.103f, 0.157f, 0.038f * z}, (tw_vec3){0.013f, 0.016f, 0.013f}, 0, 0,
                      navy);
        add_ellipsoid(model, head, (tw_vec3){0, 0.145f, 0.096f * z}, (tw_vec3){0.032f, 0.036f, 0.018f}, 0, 0, white);
    }
}

// Returns the hand's position.
static tw_vec3 add_arm(const tw_character_model *model, joint chest, const skeleton_pose *pose, int side, tw_srgb skin)
{
    tw_vec3 upper = tw_rotate(chest.rotation, pose->arms[side][0]),
            fore = tw_rotate(chest.rotation, pose->arms[side][1]);
    tw_vec3 shoulder = transform_point(chest, 0, 0.33f, side ? 0.185f : -0.185f);
    tw_vec3 elbow = tw_add_scaled(shoulder, upper, 0.28f), wrist = tw_add_scaled(elbow, fore, 0.24f);
    tw_vec3 hand = tw_add_scaled(wrist, fore, 0.075f);
    float padding = model->has_long_clothes ? CLOTHES_METRES : 0;
    tw_srgb sleeve = model->has_long_clothes ? model->clothes : skin;
    add_bone(model, shoulder, tw_add_scaled(shoulder, upper, 0.11f), 0.066f, 0.06f, model->clothes);
    add_bone(model, shoulder, elbow, 0.056f + padding, 0.044f + padding, sleeve);
    add_bone(model, elbow, wrist, 0.045f + padding, 0.031f + padding, sleeve);
    add_bone(model, tw_add_scaled(wrist, fore, 0.035f), hand, 0.038f, 0.04f, skin);
    return hand;
}

static void add_leg(const tw_character_model *model, joint hips, const skeleton_pose *pose, int side, tw_srgb skin)
{
    const tw_vec3 *directions = pose->legs[side];
    tw_vec3 thigh = tw_rotate(hips.rotation, directions[0]), shin = tw_rotate(hips.rotation, directions[1]);
    tw_vec3 toes = tw_rotate(hips.rotation, (tw_vec3){-directions[1].y, directions[1].x, 0});
    toes = tw_normalize(tw_add_scaled(toes, shin, 0.1f + 2 * pose->torso.toe_point));
    tw_vec3 hip = transform_point(hips, 0, -0.03f, side ? 0.085f : -0.085f), knee = tw_add_scaled(hip, thigh, 0.4f);
    tw_vec3 ankle = tw_add_scaled(knee, shin, 0.39f);
    float padding = model->has_long_clothes ? CLOTHES_METRES : 0;
    tw_srgb leg = model->has_long_clothes ? navy : skin, foot = model->has_long_clothes ? leather : skin;
    add_bone(model, hip, tw_add_scaled(hip, thigh, 0.24f), 0.092f, 0.078f, navy);
    add_bone(model, hip, knee, 0.08f, 0.057f + padding, leg);
    add_bone(model, knee, ankle, 0.059f + padding, 0.038f + padding, leg);
    add_bone(model, ankle, tw_add_scaled(ankle, toes, 0.13f), 0.044f + padding, 0.034f + padding, foot);
}

// A parabola that `tension` flattens, at least one pixel wide.
static void add_line(const tw_character_model *model, tw_vec3 tip, tw_vec3 end, float tension)
{
    tw_vec3 span = tw_sub(end, tip), from = tip;
    float sag = fminf(0.08f * tw_length(span), 0.24f * fabsf(span.y)) * (1 - 0.9f * tension);
    for (int i = 1; i <= LINE_SEGMENTS; i++) {
        float t = (float)i / LINE_SEGMENTS;
        float radius = fmaxf(0.0015f, 0.55f * model->pixel_size * (1 + 0.15f * t * tw_length(span)));
        tw_vec3 to = tw_add_scaled(tw_add_scaled(tip, span, t), TW_UP, -4 * sag * t * (1 - t));
        add_thin_segment(model, from, to, radius, white);
        from = to;
    }
}

// The rod bends towards `line_end`, or downwards without one.
static void add_rod(const tw_character_model *model, const skeleton_pose *pose, tw_vec3 hand, const tw_vec3 *line_end)
{
    tw_vec3 direction = tw_rotate(model->rotation, pose->rod), from = tw_add_scaled(hand, direction, 0.12f);
    tw_vec3 reel = tw_add_scaled(from, TW_UP, -0.06f);
    tw_vec3 right = tw_cross(tw_rotate(model->rotation, (tw_vec3){1, 0, 0}), TW_UP);
    add_bone(model, tw_add_scaled(hand, direction, -0.28f), from, 0.02f, 0.018f, cork);
    add_bone(model, reel, tw_add_scaled(reel, right, -0.03f), 0.04f, 0.04f, steel);
    for (int i = 0; i < ROD_SEGMENTS; i++) {
        float radius = fmaxf(0.012f - 0.0014f * (float)i, 0.6f * model->pixel_size);
        tw_vec3 load = line_end ? tw_normalize(tw_sub(*line_end, from)) : tw_scale(TW_UP, -1);
        direction = tw_normalize(tw_add_scaled(direction, load, (0.012f + 0.1f * pose->line_tension) * (float)i));
        tw_vec3 to = tw_add_scaled(from, direction, ROD_METRES / ROD_SEGMENTS);
        add_thin_segment(model, from, to, radius, navy);
        from = to;
    }
    if (line_end)
        add_line(model, from, *line_end, pose->line_tension);
}

bool tw_character_add_instances(const tw_character_model *model, const tw_animator *animator, const tw_vec3 *line_end,
                                tw_vec3 *hand)
{
    skeleton_pose current = evaluate_pose(animator, animator->current), *pose = &current;
    if (animator->fade_seconds > 0)
        blend_pose(pose, evaluate_pose(animator, animator->previous),
                   glm_smoothstep(0, CROSS_FADE_SECONDS, animator->fade_seconds));
    tw_srgb skin = skins[model->skin_seed % TW_COUNT(skins)];
    joint root = {model->origin, model->rotation};
    joint hips = make_child_joint(root, 0.02f + pose->torso.hip_height, pose->torso.hip_pitch, pose->torso.hip_twist);
    joint chest = make_child_joint(hips, 0.14f, pose->torso.chest_pitch, pose->torso.chest_twist);
    // The neck takes its position from the chest and its rotation from the root.
    joint neck = {transform_point(chest, 0, 0.41f, 0), model->rotation};

    add_ellipsoid(model, hips, (tw_vec3){0, 0.02f, 0}, (tw_vec3){0.112f, 0.11f, 0.165f}, 0.02f, -0.06f, navy);
    add_ellipsoid(model, chest, (tw_vec3){0, 0.13f, 0}, (tw_vec3){0.104f, 0.09f, 0.155f}, 0.16f, 0.22f, model->clothes);
    add_head(model, make_child_joint(neck, 0, pose->torso.hip_pitch + pose->torso.head_pitch, 0), skin);
    add_leg(model, hips, pose, LEFT, skin);
    add_leg(model, hips, pose, RIGHT, skin);
    add_arm(model, chest, pose, LEFT, skin);
    *hand = add_arm(model, chest, pose, RIGHT, skin);
    if (pose->attachment == ATTACH_ROD)
        add_rod(model, pose, *hand, line_end);
    return pose->attachment == ATTACH_HELD_BODY;
}
