find_package(GTest REQUIRED)

add_library(flowtrack_test_support STATIC support/backends.cpp support/scenes.cpp support/shell.cpp)
target_include_directories(flowtrack_test_support PUBLIC .)
target_link_libraries(flowtrack_test_support PUBLIC flowtrack_bench GTest::gmock GTest::gtest_main)

# One program for each group, so that a sanitizer or a GPU can be given just the ones that suit it.
function(flowtrack_tests name)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE flowtrack_test_support)
  add_dependencies(${name}_tests flowtrack_program)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

flowtrack_tests(kernel
  kernels/lucas_kanade_test.cpp kernels/picture_kernels_test.cpp kernels/same_bytes_test.cpp)
