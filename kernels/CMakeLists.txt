flowtrack_module(kernels_cpu points/anchored/patch.cpp cpu/scalar.cpp cpu/simd.cpp USES PkgConfig::Highway)
# Highway's other targets have no kernels, and under -march=native a newer one would displace these.
target_compile_definitions(flowtrack_kernels_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
# The vector kernels must be inlined, even in a debug build: simd.cpp says why.
set_source_files_properties(cpu/simd.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Release>>:-O3>;-finline")
# Fully sanitized, the flattened steps take many minutes to compile, so only their heap
# accesses are checked. The scalar reference has the same text, and gets every check.
if(FLOWTRACK_SANITIZE)
  set_property(SOURCE cpu/simd.cpp APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-stack=0)
endif()

if(FLOWTRACK_HAS_CUDA)
  flowtrack_module(kernels_cuda
    cuda/corners.cu cuda/pyramid.cu cuda/thread_steps.cu cuda/warp_steps.cu
    USES CUDA::cudart_static)
endif()
