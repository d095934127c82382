#include "check.h"
#include "yaml_world.h"

#define BALL "shape: sphere, radius: 0.1106, mass: 0.425"

typedef struct {
    int skips; // times that it left the water with over half its level speed
    double range, min_y;
} throw_result;

static throw_result throw_body(const char *water, const char *body, double speed, double degrees, double height)
{
    double angle = degrees * TW_RADIANS_PER_DEGREE, horizontal_speed = speed * cos(angle);
    tw_world *world = create_world("{water: {%s}, bodies: [{%s, position: [0, %g, 0], velocity: [%g, %g, 0]}]}", water,
                                   body, height, horizontal_speed, -speed * sin(angle));
    throw_result result = {};
    for (int tick = 0; tick < 600; tick++) {
        tw_vec3 before = tw_bodies_get_state(&world->bodies, 0).velocity;
        tw_world_step(world);
        tw_vec3 after = tw_bodies_get_state(&world->bodies, 0).velocity;
        bool is_skip = before.y < 0 && after.y > 0 && after.x > before.x / 2 && after.x > 3 && world->bodies.y[0] > 0;
        if (is_skip)
            assert_at_most(tw_length(after), tw_length(before));
        result.skips += is_skip;
        result.min_y = fmin(result.min_y, world->bodies.y[0]);
    }
    result.range = world->bodies.x[0];
    destroy_world(world);
    return result;
}

TEST(a_fast_ball_skips_at_ten_degrees_and_not_at_sixty)
{
    for (int i = 0; i < 12; i++) { // wherever in a tick it meets the water, and with ripples or without
        const char *water = i % 2 ? "ripples: false" : "";
        throw_result flat = throw_body(water, BALL, 20, 10, 0.1106 + 0.013 * i),
                     steep = throw_body(water, BALL, 20, 60, 0.1106 + 0.03 * i);
        assert_at_least(flat.skips, 2);
        assert_at_least(flat.range, 15);
        assert_int_equal(steep.skips, 0);
        assert_at_most(steep.min_y, -0.03);
        assert_at_most(steep.range, 5);
    }
}

TEST(a_slow_ball_does_not_skip_at_any_angle)
{
    assert_int_equal(throw_body("", BALL, 4, 10, 0.12).skips, 0);
}

// Birkhoff's law gives a steel ball 18 / sqrt(7.8) = 6.4 degrees.
TEST(a_dense_ball_needs_a_flatter_shot)
{
    assert_at_least(throw_body("", "shape: sphere, radius: 0.05, density: 7800", 80, 5.5, 0.1).skips, 1);
    assert_int_equal(throw_body("", "shape: sphere, radius: 0.05, density: 7800", 80, 7.5, 0.1).skips, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_ball_skips_at_ten_degrees_and_not_at_sixty),
        cmocka_unit_test(a_slow_ball_does_not_skip_at_any_angle),
        cmocka_unit_test(a_dense_ball_needs_a_flatter_shot),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
