# Each folder is a library, and uses only those above it.

foreach(preset accurate classic)
  set(file ${PROJECT_SOURCE_DIR}/config/${preset}.toml)
  file(READ ${file} ${preset}_preset)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(core/presets.hpp.in generated/core/presets.hpp @ONLY)

flowtrack_module(core
  core/layout.cpp core/log.cpp core/option_sources.cpp core/option_table.cpp core/option_values.cpp
  core/output_file.cpp core/output_folder.cpp core/renames.cpp core/scratch_file.cpp core/secrets.cpp
  core/text_file.cpp core/thread_pool.cpp
  USES spdlog::spdlog Threads::Threads)
target_include_directories(flowtrack_core SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/generated ${TOML_INCLUDE_DIR})

flowtrack_module(device
  device/arena.cpp device/cpu_device.cpp device/device.cpp device/memory.cpp device/picture.cpp
  USES flowtrack_core flowtrack_kernels_cpu)
if(FLOWTRACK_HAS_CUDA)
  target_sources(flowtrack_device PRIVATE device/cuda_device.cpp)
  target_link_libraries(flowtrack_device PRIVATE flowtrack_kernels_cuda)
else()
  target_sources(flowtrack_device PRIVATE device/no_cuda.cpp)
endif()

flowtrack_module(render
  render/colour.cpp render/covers.cpp render/figure.cpp render/flow_painter.cpp
  render/highlights.cpp render/legend.cpp render/plot.cpp render/renderer.cpp render/sticker.cpp
  render/text.cpp render/trail_history.cpp
  USES flowtrack_device OpenCV::imgproc)

flowtrack_module(tracking
  tracking/channel_mixer.cpp tracking/dense_flow.cpp tracking/flow_engine.cpp
  tracking/flow_estimator.cpp tracking/frame_clock.cpp
  tracking/frame_ring.cpp tracking/guide_engine.cpp tracking/plan.cpp tracking/point_engine.cpp
  tracking/point_table.cpp tracking/point_tracker.cpp tracking/request_queue.cpp tracking/tracker.cpp
  tracking/measurer.cpp tracking/tracks.cpp
  USES flowtrack_render)

flowtrack_module(objects
  objects/box_follower.cpp objects/joiner.cpp objects/layers.cpp objects/object_tracker.cpp
  objects/quad_follower.cpp objects/reference.cpp objects/silhouette.cpp
  USES flowtrack_tracking)

flowtrack_module(demo demo/artwork.cpp demo/scene.cpp USES OpenCV::imgproc)

flowtrack_module(media
  media/camera.cpp media/clip.cpp media/codecs.cpp media/compat.cpp media/damage.cpp media/ffmpeg.cpp
  media/filter_graph.cpp media/finisher.cpp media/frame_cache.cpp media/image_order.cpp media/input.cpp
  media/level_range.cpp media/levels.cpp media/location.cpp media/normaliser.cpp
  media/orientation.cpp media/still.cpp media/timeline.cpp media/track_clock.cpp
  media/mask_levels.cpp media/video_reader.cpp
  media/sources/arrival_clock.cpp media/sources/feed.cpp media/sources/playlist.cpp
  media/sources/container.cpp media/sources/decoder_choice.cpp media/sources/demuxer.cpp
  media/sources/ending.cpp media/sources/packet_clock.cpp media/sources/pipe_reader.cpp
  media/sources/fallback.cpp media/sources/packet_decoder.cpp media/sources/software_source.cpp
  media/sources/source.cpp media/sources/still_sources.cpp media/sources/stream_source.cpp
  media/tiff/stack_layout.cpp media/tiff/tiff_file.cpp media/tiff/tiff_frames.cpp
  media/nvdec/frame_store.cpp media/nvdec/nvdec_source.cpp media/nvdec/splitter.cpp
  media/output/audio_writer.cpp media/output/muxer.cpp media/output/video_encoder.cpp
  media/output/video_writer.cpp
  USES flowtrack_device flowtrack_demo PkgConfig::FFmpeg PkgConfig::Tiff)
if(NvCodec_FOUND)
  target_sources(flowtrack_media PRIVATE media/output/cuda_context.cpp)
  target_link_libraries(flowtrack_media PRIVATE PkgConfig::NvCodec ${CMAKE_DL_LIBS})
else()
  target_sources(flowtrack_media PRIVATE media/output/no_cuda_context.cpp)
endif()
if(NvCodec_FOUND AND FLOWTRACK_HAS_CUDA)
  target_sources(flowtrack_media PRIVATE media/nvdec/decoder.cpp)
else()
  target_sources(flowtrack_media PRIVATE media/nvdec/no_decoder.cpp)
endif()

flowtrack_module(formats
  formats/csv_reader.cpp formats/csv_writers.cpp formats/file_names.cpp formats/flow_files.cpp
  formats/headings.cpp formats/npz_writer.cpp formats/points_file.cpp formats/position_table.cpp
  formats/marks.cpp formats/truth_file.cpp
  USES flowtrack_tracking ZLIB::ZLIB)

flowtrack_module(pipeline
  pipeline/backward_pass.cpp pipeline/flow_parts.cpp pipeline/lost_objects.cpp
  pipeline/lost_points.cpp pipeline/needs.cpp pipeline/object_parts.cpp pipeline/output_set.cpp
  pipeline/overlay_parts.cpp pipeline/pipeline.cpp pipeline/point_parts.cpp
  pipeline/report_json.cpp pipeline/run.cpp pipeline/table_parts.cpp pipeline/uploader.cpp
  pipeline/video_sink.cpp
  USES flowtrack_formats flowtrack_media flowtrack_objects nlohmann_json::nlohmann_json)

# The library that others link: the public API, and none of the symbols behind it.
add_library(flowtrack SHARED ${PROJECT_SOURCE_DIR}/include/flowtrack/flowtrack.hpp)
add_library(flowtrack::flowtrack ALIAS flowtrack)
target_link_libraries(flowtrack PRIVATE flowtrack_pipeline)
set_target_properties(flowtrack PROPERTIES LINKER_LANGUAGE CXX LINK_LIBRARY_OVERRIDE
  "WHOLE_ARCHIVE,flowtrack_core,flowtrack_tracking,flowtrack_media,flowtrack_formats,flowtrack_pipeline")
target_link_options(flowtrack PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_compile_features(flowtrack PUBLIC cxx_std_20)
target_include_directories(flowtrack PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(flowtrack PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(NOT FLOWTRACK_PROGRAMS)
  return()
endif()

flowtrack_module(bench
  bench/box_bench.cpp bench/loop.cpp bench/end_to_end_bench.cpp bench/flow_bench.cpp bench/measurement.cpp
  bench/opencv_bench.cpp bench/opencv_tracker.cpp bench/score.cpp bench/suite.cpp
  bench/tracker_bench.cpp bench/truth_bench.cpp bench/workload.cpp
  USES flowtrack_pipeline OpenCV::video)

flowtrack_module(batch
  batch/workers.cpp batch/work_queue.cpp batch/plan.cpp batch/receipt.cpp batch/recipe.cpp
  batch/search.cpp batch/allocation.cpp
  USES flowtrack_pipeline)
set_source_files_properties(batch/receipt.cpp PROPERTIES COMPILE_DEFINITIONS
  "FLOWTRACK_VERSION=\"${PROJECT_VERSION}\"")

flowtrack_module(cli
  cli/batch_command.cpp cli/bench_command.cpp cli/devices_command.cpp cli/flags.cpp
  cli/flow_command.cpp cli/single_run.cpp cli/progress.cpp cli/screen.cpp cli/option_flags.cpp
  cli/signals.cpp cli/track_command.cpp cli/viewer.cpp cli/window.cpp
  USES flowtrack_batch flowtrack_bench CLI11::CLI11 PkgConfig::SDL)
set_source_files_properties(cli/flags.cpp PROPERTIES COMPILE_DEFINITIONS
  "FLOWTRACK_VERSION=\"${PROJECT_VERSION}\";FLOWTRACK_BUILD_NOTE=\"$<$<NOT:$<BOOL:${FLOWTRACK_HAS_CUDA}>>: (built without CUDA)>\"")

add_executable(flowtrack_program cli/main.cpp)
target_link_libraries(flowtrack_program PRIVATE flowtrack_cli)
set_target_properties(flowtrack_program PROPERTIES OUTPUT_NAME flowtrack)

if(MPI_CXX_FOUND)
  add_executable(flowtrack-mpi mpi/main.cpp mpi/ranks.cpp mpi/world.cpp)
  target_link_libraries(flowtrack-mpi PRIVATE flowtrack_cli MPI::MPI_CXX)
endif()
