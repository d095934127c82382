// The viewer's main loop, event dispatch and menus.
#pragma once

#include "viewer/options.h"

// `target` is a scene, an address or a file, depending on `mode`. Returns the exit status.
int tw_app_run(const tw_viewer_options *options, tw_viewer_mode mode, const char *target);
