# Instruction sets that every *_kernel.c is built for, and their flags.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(TW_SIMD_PATHS baseline avx2 avx512)
else()
    set(TW_SIMD_PATHS baseline)
endif()
set(TW_SIMD_FLAGS_avx2 -mavx2)
set(TW_SIMD_FLAGS_avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mprefer-vector-width=512)

# Checking every pointer into every inlined vector makes a kernel ten times as slow to compile. AddressSanitizer still
# checks what it reads and writes.
if(TIDEWIRE_SANITIZE MATCHES address)
    set(TW_KERNEL_FLAGS -fno-sanitize=alignment,null,pointer-overflow,object-size -fno-sanitize-address-use-after-scope)
endif()

# tw_add_module(NAME [EXPORTS target...] [USES target...] [EXCEPT file...])
#
# Builds the C files in and below the current directory into the static library tw_NAME, whose headers are included as
# "NAME/file.h". A module can include core, the targets that it names, and what those export: nothing else compiles.
# An include/ subdirectory is a public API. It is the target tw_NAME_api, which links the module and hides its other
# headers.
function(tw_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXPORTS;USES;EXCEPT")
    if(NOT name MATCHES "^(platform|core)$")
        list(APPEND arg_EXPORTS tw_core)
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
    list(REMOVE_ITEM sources "" ${arg_EXCEPT})
    set(kernels ${sources})
    list(FILTER kernels INCLUDE REGEX "_kernel\\.c$")
    list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")

    set(include_directories ${CMAKE_BINARY_DIR}/modules/${name})
    file(MAKE_DIRECTORY ${include_directories})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_directories}/${name} SYMBOLIC)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
        list(APPEND include_directories ${CMAKE_CURRENT_SOURCE_DIR}/include)
        add_library(tw_${name}_api INTERFACE)
        target_include_directories(tw_${name}_api INTERFACE include)
        target_link_libraries(tw_${name}_api INTERFACE $<LINK_ONLY:tw_${name}>)
    endif()

    add_library(tw_${name} STATIC ${sources})
    target_include_directories(tw_${name} PUBLIC ${include_directories})
    target_link_libraries(tw_${name} PUBLIC ${arg_EXPORTS} PRIVATE ${arg_USES})
    set_property(GLOBAL APPEND PROPERTY TW_MODULES tw_${name})

    if(kernels)
        foreach(path IN LISTS TW_SIMD_PATHS)
            add_library(tw_${name}_${path} OBJECT ${kernels})
            target_include_directories(tw_${name}_${path} PRIVATE ${include_directories})
            target_link_libraries(tw_${name}_${path} PRIVATE ${arg_EXPORTS} ${arg_USES})
            target_compile_options(tw_${name}_${path} PRIVATE ${TW_SIMD_FLAGS_${path}} -Wno-psabi ${TW_KERNEL_FLAGS})
            target_compile_definitions(tw_${name}_${path} PRIVATE TW_SIMD_PATH=${path})
            target_sources(tw_${name} PRIVATE $<TARGET_OBJECTS:tw_${name}_${path}>)
        endforeach()
    endif()
endfunction()
