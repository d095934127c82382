// Loading scenes in tests.
#pragma once

#include <stdio.h>

#include "assets/scene_loader.h"
#include "check.h"

// Each fails the test if the scene is rejected.
tw_scene *parse_valid_scene(const char *text);
tw_scene *load_valid_scene(const char *path);

// Each fails the test unless the scene is rejected with a message that contains `expected`.
void assert_rejected(const char *text, const char *expected);
void assert_file_rejected(const char *path, const char *expected);

// Hashes what a world takes from the scene.
tw_hash hash_scene(const tw_scene *scene);

// cmocka fixtures that run a group of tests in a new, empty directory.
int enter_temporary_directory(void **state);
int leave_temporary_directory(void **state);
void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void write_utf16(const char *path, const char *ascii);
