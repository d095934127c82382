cmake_minimum_required(VERSION 3.22)
project(swim LANGUAGES C)

find_package(Tidewire 0.1 REQUIRED)
add_executable(swim swim.c)
target_link_libraries(swim PRIVATE Tidewire::tidewire)
