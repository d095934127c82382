#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <jansson.h>
#include <string.h>

#include "assets/asset_file.h"
#include "assets/mesh_pipeline.h"
#include "assets/obj_parser.h"
#include "core/assert.h"
#include "core/text.h"
#include "scene/names.h"

constexpr int MAX_NODE_DEPTH = 256;

typedef enum { FORMAT_OBJ, FORMAT_GLTF, FORMAT_GLB, FORMAT_STL, FORMAT_COUNT } mesh_format;

static const char *const FORMAT_EXTENSIONS[FORMAT_COUNT] = {".obj", ".gltf", ".glb", ".stl"};

typedef struct {
    struct aiFileIO callbacks; // first, so that assimp's pointer converts back
    const tw_asset_scope *scope;
    const char *path;
    mesh_format format;
    tw_bytes contents;
    bool has_failed; // a file that the mesh names is invalid or out of scope. Assimp might continue without it
    tw_surface *triangles;
    tw_error *error;
} mesh_importer;

static const char *get_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// `name` is relative to the mesh file. A missing file is not an error here. Returns false, with nothing to free, unless
// the file was read.
static bool read_dependency(mesh_importer *importer, const char *name, bool is_text, tw_bytes *contents)
{
    char *path TW_AUTO_FREE = tw_join_asset_path(importer->path, name);
    tw_error cause;
    tw_asset_status status =
        importer->has_failed ? TW_ASSET_NOT_FOUND : tw_read_asset(importer->scope, path, is_text, contents, &cause);
    if (status == TW_ASSET_INVALID) {
        importer->has_failed = true;
        tw_fail(importer->error, "it needs %s, and %s", tw_quote_text(get_file_name(path)).text, cause.text);
        free(contents->items);
        *contents = (tw_bytes){};
    }
    return status == TW_ASSET_OK;
}

// ---- OBJ ----

static bool load_material_library(mesh_importer *importer, tw_obj_model *model, const char *name)
{
    tw_bytes text = {};
    bool is_found = read_dependency(importer, name, true, &text);
    if (is_found) {
        tw_obj_parse_materials(model, (char *)text.items);
        free(text.items);
    }
    return is_found;
}

// The format separates the arguments of `mtllib` with spaces, but exporters also write one name that contains spaces.
static bool load_material_libraries(mesh_importer *importer, tw_obj_model *model, char *names)
{
    for (char *separator = names; (separator = strchr(separator, '\\'));)
        *separator = '/';
    if (load_material_library(importer, model, names))
        return true;
    bool is_found = false;
    for (uint32_t i = 0; i < TW_MAX_OBJ_LIBRARIES && *names; i++) {
        char *name = names;
        names += strcspn(names, " ");
        while (*names == ' ')
            *names++ = 0;
        is_found |= load_material_library(importer, model, name);
    }
    return is_found;
}

static bool import_obj(mesh_importer *importer)
{
    tw_obj_model model TW_CLEANUP(tw_obj_clear) = {};
    if (!tw_obj_parse(&model, (char *)importer->contents.items, importer->error))
        return false;
    bool is_missing = false;
    TW_EACH (names, model.libraries)
        is_missing |= !load_material_libraries(importer, &model, *names);
    if (is_missing) { // a renamed OBJ and MTL pair still names the old MTL file
        const char *name = get_file_name(importer->path);
        tw_bytes renamed TW_AUTO_FREE = {};
        tw_bytes_append_format(&renamed, "%.*s.mtl", (int)(strrchr(name, '.') - name), name);
        load_material_library(importer, &model, (const char *)renamed.items);
    }
    tw_obj_triangulate(&model, importer->triangles);
    return true;
}

// ---- glTF and STL, through assimp, which opens files only by these callbacks ----

typedef struct {
    struct aiFile callbacks; // first, so that assimp's pointer converts back
    tw_bytes contents;
    size_t offset;
} memory_file;

static size_t get_file_offset(struct aiFile *file)
{
    return ((memory_file *)file)->offset;
}

static size_t get_file_size(struct aiFile *file)
{
    return ((memory_file *)file)->contents.count;
}

static size_t read_file_items(struct aiFile *handle, char *items, size_t size, size_t count)
{
    memory_file *file = (memory_file *)handle;
    count = size ? TW_MIN(count, (file->contents.count - file->offset) / size) : 0;
    if (count)
        memcpy(items, file->contents.items + file->offset, count * size);
    file->offset += count * size;
    return count;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    offset += origin == aiOrigin_CUR ? get_file_offset(file) : origin == aiOrigin_END ? get_file_size(file) : 0;
    if (offset > get_file_size(file))
        return aiReturn_FAILURE;
    ((memory_file *)file)->offset = offset;
    return aiReturn_SUCCESS;
}

// Assimp gets the mesh's file name without its directory, so any other `uri` is as the mesh wrote it. Some exporters do
// not percent-encode, so the literal name is the fallback.
static struct aiFile *open_file(struct aiFileIO *callbacks, const char *uri, [[maybe_unused]] const char *mode)
{
    mesh_importer *importer = (mesh_importer *)callbacks;
    memory_file file = {.callbacks = {.ReadProc = read_file_items,
                                      .TellProc = get_file_offset,
                                      .FileSizeProc = get_file_size,
                                      .SeekProc = seek_file}};
    char *name TW_AUTO_FREE = tw_decode_uri(uri);
    if (strcmp(uri, get_file_name(importer->path)) == 0)
        file.contents = importer->contents;
    else if (!read_dependency(importer, name, false, &file.contents) &&
             !read_dependency(importer, uri, false, &file.contents))
        return nullptr;
    return tw_duplicate(&file, 1, sizeof file);
}

static void close_file(struct aiFileIO *callbacks, struct aiFile *handle)
{
    memory_file *file = (memory_file *)handle;
    if (file->contents.items != ((mesh_importer *)callbacks)->contents.items)
        free(file->contents.items);
    free(file);
}

static uint32_t encode_srgb(float linear)
{
    double level = tw_clamp(linear, 0, 1);
    return (uint32_t)rint(255 * (level <= 0.0031308 ? 12.92 * level : 1.055 * tw_pow(level, 1 / 2.4) - 0.055));
}

// glTF's base colour is a factor on a texture, which is not read. Its default, white, leaves the body's colour.
static uint32_t get_gltf_colour(const struct aiMaterial *material)
{
    struct aiColor4D factor;
    if (aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &factor) != aiReturn_SUCCESS ||
        (factor.r == 1 && factor.g == 1 && factor.b == 1))
        return TW_BODY_COLOUR;
    return encode_srgb(factor.r) << 16 | encode_srgb(factor.g) << 8 | encode_srgb(factor.b);
}

// Not left to assimp, whose build might fuse the multiplications and so differ between machines.
static tw_point transform_vertex(const struct aiNode *node, struct aiVector3D vertex)
{
    tw_vec3 position = {vertex.x, vertex.y, vertex.z};
    for (; node; node = node->mParent) {
        const struct aiMatrix4x4 *m = &node->mTransformation;
        tw_mat3 axes = {{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}};
        position = tw_add(tw_transform(axes, position), (tw_vec3){m->a4, m->b4, m->c4});
    }
    return tw_vec3_to_point(position);
}

static bool add_node(const mesh_importer *importer, const struct aiScene *model, const struct aiNode *node, int depth)
{
    if (depth > MAX_NODE_DEPTH)
        return tw_fail(importer->error, "its nodes nest deeper than the limit of %d", MAX_NODE_DEPTH);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = model->mMeshes[node->mMeshes[i]];
        uint32_t colour =
            importer->format == FORMAT_STL ? TW_BODY_COLOUR : get_gltf_colour(model->mMaterials[mesh->mMaterialIndex]);
        for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
            if (face->mNumIndices != 3)
                continue;
            if (!tw_check_triangle_count(importer->triangles->faces.count + 1, importer->error))
                return false;
            tw_point corners[3];
            for (int corner = 0; corner < 3; corner++)
                corners[corner] = transform_vertex(node, mesh->mVertices[face->mIndices[corner]]);
            tw_surface_add_triangle(importer->triangles, corners[0], corners[1], corners[2], colour);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!add_node(importer, model, node->mChildren[i], depth + 1))
            return false;
    return true;
}

// Assimp's message has no line number, and for a file that it does not recognize, no cause.
static bool report_assimp_failure(const mesh_importer *importer)
{
    char cause[200];
    if (importer->format == FORMAT_GLTF) {
        json_error_t syntax_error;
        json_t *json = json_loads((const char *)importer->contents.items, 0, &syntax_error);
        if (!json)
            return tw_fail(importer->error, "line %d is not valid JSON: %s", syntax_error.line,
                           tw_escape_text(syntax_error.text, cause, sizeof cause));
        json_decref(json);
    }
    return tw_fail(importer->error, "it is not a valid %s file with faces%s (assimp: %s)",
                   FORMAT_EXTENSIONS[importer->format],
                   importer->format == FORMAT_STL ? ", in binary or as text that is not UTF-16" : "",
                   tw_escape_text(aiGetErrorString(), cause, sizeof cause));
}

static bool import_with_assimp(mesh_importer *importer)
{
    const struct aiScene *model = aiImportFileEx(
        get_file_name(importer->path), aiProcess_Triangulate | aiProcess_ValidateDataStructure, &importer->callbacks);
    if (!model)
        return !importer->has_failed && report_assimp_failure(importer);
    bool ok = !model->mRootNode || add_node(importer, model, model->mRootNode, 0);
    aiReleaseImport(model);
    return ok;
}

bool tw_import_mesh(const tw_asset_scope *scope, const char *path, tw_surface *triangles, tw_error *error)
{
    TW_ASSERT(triangles->faces.count == 0);
    const char *extension = strrchr(path, '.');
    mesh_format format = (mesh_format)tw_find_name(extension ? extension : "", FORMAT_EXTENSIONS, FORMAT_COUNT);
    if (format == FORMAT_COUNT)
        return tw_fail(error, "it is not a name under meshes, and a file's name must end in .obj, .gltf, .glb or .stl");
    mesh_importer importer = {{open_file, close_file, nullptr}, scope,         path, format,
                              .triangles = triangles,           .error = error};
    bool is_text = format == FORMAT_OBJ || format == FORMAT_GLTF;
    bool ok = tw_read_asset(scope, path, is_text, &importer.contents, error) == TW_ASSET_OK &&
              (format == FORMAT_OBJ ? import_obj(&importer) : import_with_assimp(&importer)) && !importer.has_failed;
    free(importer.contents.items);
    return ok && (triangles->faces.count || tw_fail(error, "it has no faces"));
}
