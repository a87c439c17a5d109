# Sets FLOWTRACK_HAS_CUDA, and enables the language if it can work here.

include(${CMAKE_CURRENT_LIST_DIR}/CudaChoice.cmake)

set(FLOWTRACK_HAS_CUDA OFF)
# For scripts/run, which shows it and configures again for as long as it is there.
set(unused_gpu_note ${PROJECT_BINARY_DIR}/unused-gpu.txt)
file(REMOVE ${unused_gpu_note})
if(NOT FLOWTRACK_CUDA)
  message(STATUS "flowtrack: building WITHOUT CUDA, because FLOWTRACK_CUDA is off")
  return()
endif()

# Nothing is cached until it works, so that a toolkit or driver that is installed later is found.
set(flowtrack_nvcc "${CMAKE_CUDA_COMPILER}")
if(NOT flowtrack_nvcc)
  unset(flowtrack_nvcc)
  find_program(flowtrack_nvcc nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}")
endif()
flowtrack_choose_cuda("${flowtrack_nvcc}" "${CMAKE_CUDA_ARCHITECTURES}")

if(obstacle)
  set(note "flowtrack: building WITHOUT CUDA, because ${obstacle}")
  message(STATUS "${note}")
  if(driver)
    file(WRITE ${unused_gpu_note} "${note}\n")
  endif()
  return()
endif()

set(CMAKE_CUDA_COMPILER ${flowtrack_nvcc} CACHE FILEPATH "nvcc")
set(CMAKE_CUDA_ARCHITECTURES "${architectures}")
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake 3.25.1 does not know how nvcc spells C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(FLOWTRACK_HAS_CUDA ON)
message(STATUS "flowtrack: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
