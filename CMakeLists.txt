cmake_minimum_required(VERSION 3.25)
project(flowtrack VERSION 0.1.0 DESCRIPTION "Real-time optical-flow tracker for video" LANGUAGES CXX)

option(FLOWTRACK_CUDA "Build the CUDA backend, if nvcc is found" ON)
option(FLOWTRACK_PROGRAMS "Build the command-line programs" ${PROJECT_IS_TOP_LEVEL})
option(FLOWTRACK_TESTS "Build the tests" OFF)
option(FLOWTRACK_WERROR "Treat compiler warnings as errors" OFF)
set(FLOWTRACK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
if(FLOWTRACK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
