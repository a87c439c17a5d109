# Libraries that play the part of hardware, for LD_LIBRARY_PATH and LD_PRELOAD.

function(flowtrack_stand_in name file)
  add_library(stand_in_${name} MODULE ${ARGN})
  set_target_properties(stand_in_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX ""
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
  target_compile_options(stand_in_${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  target_link_options(stand_in_${name} PRIVATE LINKER:-z,nodelete)  # its state outlasts dlclose
  add_dependencies(program_tests stand_in_${name})
endfunction()

flowtrack_stand_in(webcam webcam.so webcam.cpp)
target_link_libraries(stand_in_webcam PRIVATE ${CMAKE_DL_LIBS})

if(NOT NvCodec_FOUND)
  return()
endif()

# FFmpeg wants every function that its loader names. Those that the stand-in leaves out succeed.
file(READ ${NvCodec_INCLUDEDIR}/ffnvcodec/dynlink_loader.h loader)
string(REGEX MATCHALL "\"cu[A-Z][A-Za-z0-9_]+\"" names "${loader}")
list(REMOVE_DUPLICATES names)
string(REGEX REPLACE "\"([^\"]+)\";?" "extern \"C\" [[gnu::weak]] int \\1() { return 0; }\n"
  idle_functions "${names}")
file(CONFIGURE OUTPUT idle_functions.cpp CONTENT "${idle_functions}")
flowtrack_stand_in(cuda libcuda.so.1 cuda_driver.cpp ${CMAKE_CURRENT_BINARY_DIR}/idle_functions.cpp)

flowtrack_stand_in(nvenc libnvidia-encode.so.1 nvenc_driver.cpp)
target_link_libraries(stand_in_nvenc PRIVATE PkgConfig::FFmpeg PkgConfig::NvCodec)
