#include "scene/scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "scene/names.h"

constexpr size_t MAX_REPORTED_PATH_LENGTH = 200;

const char *const tw_texture_names[TW_TEXTURE_COUNT] = {"plain", "crate", "planks", "tiles", "stone", "ice",
                                                        "grass", "ball",  "net",    "leaf",  "cloth", "koi"};

void tw_scene_destroy(tw_scene *scene)
{
    if (!scene)
        return;
    TW_EACH (mesh, scene->meshes) {
        tw_mesh_clear(*mesh);
        free(*mesh);
    }
    tw_static_world_clear(&scene->static_world);
    void *owned[] = {scene->name,          scene->rules.items,      scene->gauges.items,     scene->splashes.items,
                     scene->weather.items, scene->schools.items,    scene->meshes.items,     scene->kinds.items,
                     scene->bodies.items,  scene->body_names.items, scene->kind_names.items, scene->motions.items,
                     scene->packed.items,  scene->waypoints.items};
    for (size_t i = 0; i < TW_COUNT(owned); i++)
        free(owned[i]);
    free(scene);
}

bool tw_scene_fail(const tw_scene *scene, tw_source_location location, tw_error *error, const char *format, ...)
{
    tw_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    // The end of a very long path is enough, and leaves room for the cause.
    size_t length = strlen(scene->name),
           start = length > MAX_REPORTED_PATH_LENGTH ? length - MAX_REPORTED_PATH_LENGTH : 0;
    while (tw_is_utf8_continuation(scene->name[start]))
        start++;
    return tw_fail(error, "%s%s:%u:%u: %s", start ? "..." : "", scene->name + start, TW_MAX(location.line, 1),
                   TW_MAX(location.column, 1), cause.text);
}

uint32_t tw_scene_find_body(const tw_scene *scene, const char *name, uint32_t occurrence)
{
    TW_EACH (label, scene->body_names) {
        if (strcmp(label->name, name) != 0)
            continue;
        if (occurrence < label->count)
            return label->first + occurrence;
        occurrence -= label->count;
    }
    return TW_NO_BODY;
}

uint32_t tw_scene_find_kind(const tw_scene *scene, const char *name)
{
    TW_EACH (label, scene->kind_names)
        if (strcmp(label->name, name) == 0)
            return label->first;
    return TW_NO_BODY;
}

bool tw_scene_find_game(const tw_scene *scene, const char *const *names, size_t count, size_t *index, tw_error *error)
{
    *index = tw_find_name(scene->game, names, count);
    return *index < count ||
           tw_scene_fail(scene, scene->game_location, error, "unknown game %s (%s)", tw_quote_text(scene->game).text,
                         tw_suggest_name(scene->game, names, count).text);
}

static bool reject_unknown_rule(const tw_scene *scene, const tw_scene_rule *rule, const tw_rule_spec *specs,
                                size_t count, tw_error *error)
{
    const char **names = TW_NEW(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = specs[i].name;
    tw_scene_fail(scene, rule->name_location, error, "unknown rule %s for the game %s (%s)",
                  tw_quote_text(rule->name).text, scene->game, tw_suggest_name(rule->name, names, count).text);
    free(names);
    return false;
}

bool tw_scene_read_rules(const tw_scene *scene, const tw_rule_spec *specs, size_t count, double *values,
                         tw_error *error)
{
    for (size_t i = 0; i < count; i++)
        values[i] = specs[i].default_value;
    TW_EACH (rule, scene->rules) {
        size_t i = 0;
        while (i < count && strcmp(specs[i].name, rule->name) != 0)
            i++;
        if (i == count)
            return reject_unknown_rule(scene, rule, specs, count, error);
        if (rule->value < specs[i].min || rule->value > specs[i].max ||
            (specs[i].is_integer && rule->value != floor(rule->value)))
            return tw_scene_fail(scene, rule->value_location, error, "%s is %.10g, but must be %sfrom %.10g to %.10g",
                                 rule->name, rule->value, specs[i].is_integer ? "a whole number " : "", specs[i].min,
                                 specs[i].max);
        values[i] = rule->value;
    }
    return true;
}
