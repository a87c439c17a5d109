# A project of its own, against an installed flowtrack:
#
#   cmake -S samples -B build-samples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-samples

cmake_minimum_required(VERSION 3.25)
project(flowtrack_samples LANGUAGES CXX)

find_package(flowtrack 0.1 REQUIRED)

foreach(sample overlay_video track_file)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE flowtrack::flowtrack)
endforeach()

find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4)
find_library(OPENCV_CORE_LIBRARY opencv_core)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE_LIBRARY)
  add_executable(from_opencv from_opencv.cpp)
  target_include_directories(from_opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(from_opencv PRIVATE flowtrack::flowtrack ${OPENCV_CORE_LIBRARY})
endif()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(gpu_frames gpu_frames.cpp)
  target_link_libraries(gpu_frames PRIVATE flowtrack::flowtrack CUDA::cudart_static)
endif()
