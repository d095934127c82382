# The same world must end on the golden hash with every compiler, SIMD path, thread count and architecture.
add_executable(golden_world golden_world.c)
target_link_libraries(golden_world PRIVATE tw_world)
add_test(NAME determinism/native COMMAND golden_world)

find_program(CROSS_CLANG clang-22)
find_program(QEMU_AARCH64 qemu-aarch64)
if(CROSS_CLANG AND QEMU_AARCH64 AND NOT TIDEWIRE_SANITIZE)
    set(core ${CMAKE_CURRENT_BINARY_DIR}/aarch64)
    add_test(NAME determinism/aarch64 COMMAND ${CMAKE_CTEST_COMMAND}
        --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/core ${core} --build-generator ${CMAKE_GENERATOR} --build-noclean
        --build-options -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=${CROSS_CLANG}
            -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu -DCMAKE_LINKER_TYPE=LLD
        --test-command ${QEMU_AARCH64} ${core}/bin/golden_world)
endif()
