// The vertices, faces and diffuse colours of Wavefront OBJ and MTL text. Other statements are skipped.
#pragma once

#include "assets/intern_table.h"
#include "assets/surface.h"
#include "core/error.h"

constexpr uint32_t TW_MAX_OBJ_FACE_VERTICES = 4096; // triangulation takes quadratic time
constexpr uint32_t TW_MAX_OBJ_LIBRARIES = 256;

typedef struct {
    uint32_t first, count; // in `indices`
    uint32_t material;
} tw_obj_face;

// Zeroed, it is empty.
typedef struct {
    TW_ARRAY(tw_vec3) vertices;
    tw_id_array indices;
    TW_ARRAY(tw_obj_face) faces;
    tw_intern_table material_names;
    tw_id_array material_colours; // by material, as a tw_face's
    TW_ARRAY(char *) libraries;   // the distinct `mtllib` arguments, which point into the OBJ text
} tw_obj_model;

// Both modify `text`. Clear the model whatever the result.
[[nodiscard]] bool tw_obj_parse(tw_obj_model *model, char *text, tw_error *error);
void tw_obj_parse_materials(tw_obj_model *model, char *text);

// Appends the faces of a model that parsed without error, as unwelded triangles.
void tw_obj_triangulate(const tw_obj_model *model, tw_surface *triangles);
void tw_obj_clear(tw_obj_model *model);
