// A validation layer for undefined behaviour that llvmpipe tolerates and other drivers do not.
#pragma once

// Afterwards, uninitialised textures and buffers hold NaN. A draw or a dispatch reports an error to the debug output if
// it samples its own render target, has a uniform block whose buffer is too small, or exceeds the limits that
// OpenGL 4.3 guarantees.
void gl_validation_install(void);
