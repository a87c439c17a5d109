# A project that builds flowtrack as a part of itself, with its own build type.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(flowtrack SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}/../..)
FetchContent_MakeAvailable(flowtrack)

add_executable(track_file ${flowtrack_SOURCE_DIR}/samples/track_file.cpp)
target_link_libraries(track_file PRIVATE flowtrack::flowtrack)
