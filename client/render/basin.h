// The basin's geometry. The rest of the renderer sees only the water's bounds and some box instances.
#pragma once

#include "render/instancing.h"

tw_water_bounds tw_basin_get_bounds(const tidewire_scene *scene);

// Adds the floor, the walls and the ground up to the horizon, if the scene has a basin.
void tw_basin_add_instances(const tw_frame_context *context, tw_instancing *instancing);
