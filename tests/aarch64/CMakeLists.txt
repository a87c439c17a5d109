# Builds the tracking library for 64-bit Arm with a cross compiler and no Arm packages. What it uses
# of other libraries is in their headers, which are the same for every processor.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
project(aarch64 VERSION 0 LANGUAGES CXX)

cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../..)
set(TOML_INCLUDE_DIR /usr/include/toml++)
include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_package(Threads REQUIRED)
foreach(library spdlog::spdlog nlohmann_json::nlohmann_json OpenCV::imgproc ZLIB::ZLIB
    PkgConfig::FFmpeg PkgConfig::Highway PkgConfig::Tiff)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
target_compile_definitions(spdlog::spdlog INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
target_include_directories(OpenCV::imgproc INTERFACE /usr/include/opencv4)
# So that the linker drops the functions that write text with OpenCV.
add_compile_options(-ffunction-sections -Wno-psabi)

add_subdirectory(${PROJECT_SOURCE_DIR}/kernels kernels EXCLUDE_FROM_ALL)
add_subdirectory(${PROJECT_SOURCE_DIR}/src src EXCLUDE_FROM_ALL)

add_executable(transcript transcript.cpp highway.cpp)
target_link_libraries(transcript PRIVATE flowtrack_tracking)
target_link_options(transcript PRIVATE -static LINKER:--gc-sections)
