// The stages from a mesh file to a tw_mesh: import, repair and cooking. Each is in the source file that is named here.
#pragma once

#include "assets/asset_file.h"
#include "assets/surface.h"

typedef enum {
    TW_SHELL_CONVEX, // by construction
    TW_SHELL_SOLID,
    TW_SHELL_OPEN_BOAT, // a skin whose top is missing: it displaces as if decked, and only the skin collides
    TW_SHELL_SHEET,     // encloses nothing, as a sail or a deck on its own
    TW_SHELL_VOID,      // a sealed, empty space inside a solid
} tw_shell_type;

typedef struct {
    tw_surface surface; // with caps over its holes
    tw_shell_type type;
    bool floats, collides, is_visible;
} tw_shell;

typedef TW_ARRAY(tw_shell) tw_shell_array;

static inline bool tw_shell_is_skin(const tw_shell *shell)
{
    return shell->type == TW_SHELL_OPEN_BOAT || shell->type == TW_SHELL_SHEET;
}

// mesh_import.c: fills an empty surface with the unwelded triangles of an OBJ, glTF or STL file. Their coordinates are
// exact as floats. Clear the surface whatever the result.
[[nodiscard]] bool tw_import_mesh(const tw_asset_scope *scope, const char *path, tw_surface *triangles,
                                  tw_error *error);

// mesh_repair.c: adds closed, outward-facing shells that float, collide and are visible. The triangles may be as
// modelling tools export them: unwelded, duplicated, inverted or with holes.
void tw_extract_shells(tw_shell_array *shells, const tw_surface *triangles);
void tw_shells_clear(tw_shell_array *shells);

// mesh_cooking.c: computes the drawn triangles, mass properties, displacement hull and convex parts, with the functions
// below. Clear the mesh whatever the result.
[[nodiscard]] bool tw_cook_mesh(tw_mesh *mesh, const tw_shell_array *shells, const uint8_t body_colour[3],
                                tw_error *error);

// mesh_simplification.c: reduces a closed surface to `max_faces`. It stays closed, and keeps its volume and centroid.
void tw_simplify_surface(tw_surface *surface, uint32_t max_faces);

// convex_decomposition.c: sets the mesh's convex parts from the shells that collide.
void tw_decompose_mesh(tw_mesh *mesh, const tw_shell_array *shells);

// convex_hull.c: the hull of the points, or of the `max_vertices` (at least 4) most significant ones. Coplanar points
// give a thin plate, and collinear ones an empty surface.
tw_surface tw_build_convex_hull(const tw_point *points, uint32_t count, uint32_t max_vertices);
