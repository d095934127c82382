// Loads the scenes that docs/scenes.md describes.
#pragma once

#include "assets/asset_file.h"
#include "scene/scene.h"

// Each of these returns null on failure, with "name:line:column: cause" in `error`. Release with tw_scene_destroy.

// `source` is a built-in name, or else a path. Write ./sea for a file that has a built-in's name. The files that the
// scene names must be under its own directory or one of `directories`.
[[nodiscard]] tw_scene *tw_scene_load_with_assets(const char *source, tw_asset_directories directories,
                                                  tw_error *error);
// The same, with no other directories.
[[nodiscard]] tw_scene *tw_scene_load(const char *source, tw_error *error);
// Zero-terminated YAML, called "scene" in messages. Its directory is the working directory.
[[nodiscard]] tw_scene *tw_scene_parse(const char *text, tw_error *error);
// Loads a scene again from a copy of its `packed`. Opens no file.
[[nodiscard]] tw_scene *tw_scene_unpack(const uint8_t *bytes, size_t size, tw_error *error);

// Copies the name of a built-in scene, or returns false past the last.
bool tw_scene_get_built_in_name(uint32_t index, char name[TW_MAX_SCENE_NAME_LENGTH + 1]);
// Null if no built-in scene has that name.
const char *tw_scene_get_built_in_text(const char *name);
