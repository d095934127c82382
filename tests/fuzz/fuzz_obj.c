// The same text as an OBJ file and as its MTL file. No file is opened.
#include <string.h>

#include "assets/obj_parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *obj_text = strndup((const char *)data, size), *mtl_text = strdup(obj_text);
    tw_obj_model model = {};
    tw_surface triangles = {};
    tw_error error = {""};
    if (tw_obj_parse(&model, obj_text, &error)) {
        tw_obj_parse_materials(&model, mtl_text);
        tw_obj_triangulate(&model, &triangles);
        if (triangles.faces.count != model.indices.count - 2 * model.faces.count)
            abort();
    } else if (!error.text[0]) {
        abort();
    }
    TW_EACH (point, triangles.points)
        if (!isfinite(tw_point_length(*point)))
            abort();
    tw_surface_clear(&triangles);
    tw_obj_clear(&model);
    free(mtl_text);
    free(obj_text);
    return 0;
}
