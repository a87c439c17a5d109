find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(FFmpeg REQUIRED IMPORTED_TARGET
  libavformat>=59.27 libavcodec libavdevice libavfilter libavutil)
pkg_check_modules(Tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# By module, because OpenCV's own CMake package wants all of its modules installed.
find_library(OPENCV_core_LIBRARY opencv_core REQUIRED)
# The headers beside that library, where a machine has two OpenCVs.
cmake_path(GET OPENCV_core_LIBRARY PARENT_PATH opencv_lib)
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp
  HINTS ${opencv_lib}/../include PATH_SUFFIXES opencv5 opencv4 REQUIRED)
foreach(module core imgproc video)
  find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
  add_library(OpenCV::${module} UNKNOWN IMPORTED)
  set_target_properties(OpenCV::${module} PROPERTIES
    IMPORTED_LOCATION ${OPENCV_${module}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
endforeach()
target_link_libraries(OpenCV::imgproc INTERFACE OpenCV::core)
target_link_libraries(OpenCV::video INTERFACE OpenCV::imgproc)

pkg_check_modules(NvCodec IMPORTED_TARGET ffnvcodec>=11)
if(FLOWTRACK_HAS_CUDA AND NOT NvCodec_FOUND)
  message(STATUS "flowtrack: building WITHOUT NVDEC (it needs the ffnvcodec headers)")
endif()

if(FLOWTRACK_PROGRAMS)
  find_package(CLI11 2.1 REQUIRED)
  pkg_check_modules(SDL REQUIRED IMPORTED_TARGET sdl2>=2.0.16)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Only the C interface is used")
  find_package(MPI COMPONENTS CXX)
endif()
