set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
    COMMAND ${GLAD} --quiet --reproducible --api gl:core=4.3 --extensions=GL_EXT_texture_filter_anisotropic
        --out-path ${glad} c
    COMMENT "Generating the OpenGL loader")
add_library(tw_glad STATIC ${glad}/src/gl.c)
target_include_directories(tw_glad SYSTEM PUBLIC ${glad}/include)
target_compile_options(tw_glad PRIVATE -w)

tw_add_module(render EXPORTS tw_client_api tw_glad PkgConfig::CGLM USES PkgConfig::STB)

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*/*)
tw_embed(tw_render tw_shader_files ${shaders})
