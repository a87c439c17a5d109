# Sets FLOWTRACK_HAS_CUDA, and enables the language if it is there.

set(FLOWTRACK_HAS_CUDA OFF)
if(FLOWTRACK_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    find_package(CUDAToolkit 12 QUIET)
  endif()
endif()

if(NOT FLOWTRACK_CUDA OR NOT CUDAToolkit_FOUND)
  message(STATUS "flowtrack: building WITHOUT CUDA (it needs nvcc 12 or newer, and FLOWTRACK_CUDA=ON)")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    # The driver compiles the PTX for any card from Turing on; Hopper gets code of its own.
    set(architectures 75-virtual 90-real)
  else()
    set(architectures native)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPUs to compile for")
endif()

enable_language(CUDA)
# CMake 3.25.1 does not know how nvcc spells C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(FLOWTRACK_HAS_CUDA ON)
message(STATUS "flowtrack: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
