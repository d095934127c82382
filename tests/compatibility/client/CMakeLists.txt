# A user's project, as it was written against release 0.1.
cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES C)

find_package(Tidewire 0.1 REQUIRED)
add_executable(client client.c)
set_target_properties(client PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_link_libraries(client PRIVATE Tidewire::tidewire)
