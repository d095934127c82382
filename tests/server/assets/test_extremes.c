// Scenes whose numbers are drawn from the ends of their ranges. Give a count of scenes as an argument for a longer run.
#include <string.h>

#include "core/random.h"
#include "games/games.h"
#include "match/match.h"
#include "scene_fixture.h"

constexpr int TICKS = 90;
static uint64_t scene_count = 150;

typedef struct {
    tw_random random;
    char text[8000];
} scene_generator;

static bool draw_one_in(scene_generator *generator, uint32_t odds)
{
    return tw_random_below(&generator->random, odds) == 0;
}

// Appends `form`, with one of the choices in each <a|b|c>.
static void append_template(scene_generator *generator, const char *form)
{
    char *out = generator->text + strlen(generator->text);
    for (const char *c = form; *c; c++) {
        if (*c != '<') {
            *out++ = *c;
            continue;
        }
        uint32_t count = 1;
        const char *end = strchr(c, '>');
        for (const char *at = c; at < end; at++)
            count += *at == '|';
        for (uint32_t skipped = tw_random_below(&generator->random, count); skipped--;)
            c = strchr(c + 1, '|');
        out = mempcpy(out, c + 1, strcspn(c + 1, "|>"));
        c = end;
    }
    *out = 0;
}

static void append_random_templates(scene_generator *generator, const char *const *forms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (draw_one_in(generator, 3))
            append_template(generator, forms[i]);
}

#define SIZE "<0.002|0.002|0.05|1|1|3|100|10000>"
#define SPEED "<0|0|1|-170|170>"
#define ANGLE "<0|0|45|90|-1e9|13>"
#define NEAR "<0|0|0.001|0.5|-2>"

static void write_water(scene_generator *generator)
{
    static const char *const waves[] = {
        "",
        "  waves: [{length: <0.02|1|60|100000>, amplitude: <0|0.003|0.15|9|100>, steepness: <0|1|1>}]\n",
        "  sea: {height: <0|0.001|2|100>, period: <0.5|7|40>, waves: <1|8|32>, spread: <0|180>, peakedness: <1|20>}\n",
        "  sea: {wind: <0|0.01|10|60>}\n",
        "  cartoon: {height: <0|0.5|25>, size: <0|0.1|10>, speed: <0|2|-100>}\n",
    };
    static const char *const rest[] = {
        "  basin: {size: [<0.1|30|2e6>, <0.1|20>], depth: <0.01|2|10000>}\n",
        "clock: <-1e10|1e10|31536000>\n",
        "pull: {towards: [<0|1e6>, 0], acceleration: <-100|0.5|100>}\n",
        "splashes: [{time: 0.1, radius: <0.001|1|2.5>, depth: <-3|3>}]\n",
        "weather: [{seconds: 0, scale: <0|10>}]\n",
        "schools: [{count: 5, position: [0, <0|99>, 0], radius: <0.5|1e4>, length: <0.02|10>, speed: <0.01|20>}]\n",
    };
    append_template(generator, "water:\n  density: <1|1000|1000|100000>\n");
    append_template(
        generator,
        "  ripples: <false|false|true|{cell: 10, speed: 30, decay: 0.1}|{cell: 0.02, speed: 0.05, decay: 0.1}>\n");
    append_template(generator, waves[tw_random_below(&generator->random, TW_COUNT(waves))]);
    append_random_templates(generator, rest, TW_COUNT(rest));
}

static void write_body(scene_generator *generator)
{
    static const char *const shapes[] = {
        "size: [" SIZE ", " SIZE ", " SIZE "]",
        "radius: " SIZE,
        "radius: " SIZE ", length: <0|1|10000>",
        "mesh: <wedge|pair>, scale: [<0.002|1|1|3000>, <0.002|1|1|3000>, <0.002|1|1|3000>]",
    };
    static const char *const keys[] = {
        ", rotation: [" ANGLE ", " ANGLE ", " ANGLE "]",
        ", velocity: [" SPEED ", " SPEED ", " SPEED "]",
        ", spin: [<0|1900>, <0|-1900>, <0|1900>]",
        ", centre_of_mass: [<0|0.002>, <0.002|-0.002|-0.5>, 0]",
        ", drag: <0|1|1000>",
        ", added_mass: <0|100>",
        ", friction: <0|100>, restitution: <0|1>",
        ", linear_damping: <0|1000>, angular_damping: <0|1000>",
        ", probes: [<1|2|16>, <1|3>], probes_per_tick: 1",
        ", fit: <centre|span|corners>, push: <0|1|100>",
        ", top_speed: <0.001|100>, turn_rate: <0|720>",
        ", fixed: <true|false>",
        ", grid: {count: [2, 2], pitch: <0.002|1>}",
    };
    append_template(generator, "  - {");
    append_template(generator, shapes[tw_random_below(&generator->random, TW_COUNT(shapes))]);
    append_template(generator, ", density: <0.1|500|1000|1e6>, float: <volume|volume|probes|probes|plane|point>");
    append_template(generator, draw_one_in(generator, 8) ? ", position: [<0|999990>, <-1e6|1e6|0>, <0|-999990>]"
                                                         : ", position: [" NEAR ", " NEAR ", " NEAR "]");
    append_random_templates(generator, keys, TW_COUNT(keys));
    append_template(generator, "}\n");
}

static void check_world(const tw_world *world, const char *text)
{
    double sum = tw_world_sample_water(world, (tw_point){}).height;
    for (uint32_t id = 0; id < world->bodies.count; id++) {
        tw_pose pose = tw_world_get_body_pose(world, id);
        tw_body_state state = tw_bodies_get_state(&world->bodies, id);
        sum += pose.position.x + pose.position.y + pose.position.z + pose.rotation.x + pose.rotation.y +
               pose.rotation.z + pose.rotation.w + tw_length(state.velocity) + tw_length(state.angular_velocity);
    }
    // Only a body that leaves the world may be reset.
    TW_EACH (id, world->reset_bodies) {
        tw_point at = tw_bodies_get_position(&world->bodies, *id);
        if (*id < world->scene->bodies.count)
            at = tw_scene_get_body_state(world->scene, *id).pose.position;
        sum += TW_MAX(fabs(at.y), TW_MAX(fabs(at.x), fabs(at.z))) < 0.9 * TW_MAX_COORDINATE ? NAN : 0;
    }
    if (!isfinite(sum))
        fail_msg("at tick %d, with %u bodies reset, in:\n%s", (int)world->tick, world->reset_bodies.count, text);
}

TEST(no_accepted_scene_gives_a_nan)
{
    uint64_t accepted_count = 0;
    for (uint64_t seed = 0; seed < scene_count; seed++) {
        scene_generator generator = {.random = {seed}};
        write_water(&generator);
        append_template(&generator, "meshes:\n  wedge: [{points: [[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, -1, 0]]}]\n"
                                    "  pair: [{position: [0, 0, 1], mirror: z}]\nbodies:\n");
        for (uint32_t count = 1 + tw_random_below(&generator.random, 3); count--;)
            write_body(&generator);
        tw_scene *scene = tw_scene_parse(generator.text, nullptr);
        if (!scene)
            continue;
        accepted_count++;
        tw_match *match = tw_match_create(tw_built_in_games, scene, (tw_world_options){tw_simd_get_best(), 1}, nullptr);
        for (int tick = 0; tick < TICKS; tick++) {
            tw_match_step(match, nullptr, 0);
            check_world(tw_match_get_world(match), generator.text);
        }
        tw_match_destroy(match);
        tw_scene_destroy(scene);
    }
    assert_at_least(accepted_count, (double)scene_count / 2);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        scene_count = strtoull(argv[1], nullptr, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_accepted_scene_gives_a_nan)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
