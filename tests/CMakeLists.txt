find_package(GTest REQUIRED)
include(GoogleTest)

add_library(flowtrack_test_support STATIC
  support/backends.cpp support/object_scenes.cpp support/scenes.cpp support/shell.cpp)
target_include_directories(flowtrack_test_support PUBLIC .)
target_compile_definitions(flowtrack_test_support PUBLIC FLOWTRACK_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(flowtrack_test_support PUBLIC
  flowtrack_tracking GTest::gmock GTest::gtest_main)
find_library(OPENCV_geometry_LIBRARY opencv_geometry)  # part of imgproc before OpenCV 5
if(OPENCV_geometry_LIBRARY)
  target_link_libraries(flowtrack_test_support PUBLIC ${OPENCV_geometry_LIBRARY})
endif()

# One program for each group, so that a sanitizer or a GPU can be given just the ones that suit it.
function(flowtrack_tests name library)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE flowtrack_test_support ${library})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${name})
endfunction()

flowtrack_tests(library flowtrack_bench
  bench/score_test.cpp core/secrets_test.cpp core/option_sources_test.cpp
  formats/points_file_test.cpp formats/writers_test.cpp
  media/arrival_clock_test.cpp media/camera_test.cpp media/clip_test.cpp media/image_order_test.cpp
  media/fallback_test.cpp media/levels_test.cpp media/muxer_test.cpp media/timeline_test.cpp
  media/track_clock_test.cpp
  objects/joiner_test.cpp objects/object_tracker_test.cpp render/overlay_test.cpp
  tracking/accuracy_test.cpp tracking/api_test.cpp tracking/channel_test.cpp
  tracking/dense_flow_test.cpp tracking/real_world_test.cpp
  tracking/detection_test.cpp tracking/requests_test.cpp tracking/tracks_test.cpp
  tracking/measures_test.cpp tracking/verdict_test.cpp)
# The native half of scripts/test-aarch64.
add_executable(transcript aarch64/transcript.cpp)
target_link_libraries(transcript PRIVATE flowtrack_tracking)

flowtrack_tests(pipeline flowtrack_batch
  batch/workers_test.cpp core/ordered_work_test.cpp core/queue_test.cpp
  pipeline/marks_test.cpp pipeline/pipeline_test.cpp pipeline/run_test.cpp)
flowtrack_tests(program flowtrack_cli
  cli/batch_test.cpp cli/commands_test.cpp cli/flow_test.cpp cli/inputs_test.cpp cli/live_test.cpp
  cli/nvdec_test.cpp cli/objects_test.cpp cli/outcomes_test.cpp cli/servers_test.cpp cli/tiff_test.cpp
  cli/nvenc_test.cpp cli/video_output_test.cpp cli/webcam_test.cpp cmake/cuda_choice_test.cpp)
add_dependencies(program_tests flowtrack_program)
add_subdirectory(stand_ins)
if(TARGET flowtrack-mpi)
  add_dependencies(program_tests flowtrack-mpi)
endif()
flowtrack_tests(kernel "OpenCV::video;flowtrack_objects"
  kernels/lucas_kanade_test.cpp kernels/objects_test.cpp kernels/picture_kernels_test.cpp kernels/same_bytes_test.cpp)
