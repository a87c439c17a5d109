# How every part of flowtrack is compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FLOWTRACK_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(flowtrack_flags INTERFACE)
target_include_directories(flowtrack_flags INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
# The same bits on every device: neither compiler may fuse a multiply and an add unasked.
# Not setting errno or trapping changes no result, and lets loops with sqrt vectorise.
target_compile_options(flowtrack_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-fast-math;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-lineinfo>")
# A parent project that names no build type still wants a real-time tracker.
target_compile_options(flowtrack_flags INTERFACE $<$<CONFIG:>:-O3>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies in `"text" + std::string`, where there are none.
  target_compile_options(flowtrack_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()
if(FLOWTRACK_SANITIZE)
  target_compile_options(flowtrack_flags INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${FLOWTRACK_SANITIZE};-fno-sanitize-recover=all;-g1>")
  # Instrumented code makes GCC see unset values inside std::regex.
  target_compile_options(flowtrack_flags INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
  target_link_options(flowtrack_flags INTERFACE -fsanitize=${FLOWTRACK_SANITIZE})
endif()

# flowtrack_module(<name> <source>... [USES <library>...]) makes the static library flowtrack_<name>.
function(flowtrack_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" USES)
  add_library(flowtrack_${name} STATIC EXCLUDE_FROM_ALL ${module_UNPARSED_ARGUMENTS})
  target_link_libraries(flowtrack_${name} PUBLIC flowtrack_flags ${module_USES})
endfunction()
