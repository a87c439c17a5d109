set(simd_steps cpu/simd_dense.cpp cpu/simd_drawing.cpp cpu/simd_image.cpp cpu/simd_objects.cpp
  cpu/simd_points.cpp)
flowtrack_module(kernels_cpu points/anchored/patch.cpp cpu/scalar.cpp cpu/simd.cpp ${simd_steps}
  USES PkgConfig::Highway)
# Only a fused multiply-add gives the GPU's bits, and lanes need vectors of a known size. Under
# -march=native a newer target would displace these.
target_compile_definitions(flowtrack_kernels_cpu PRIVATE
  "FT_SIMD_TARGETS=(HWY_AVX3|HWY_AVX2|HWY_NEON)"
  "HWY_DISABLED_TARGETS=(~(FT_SIMD_TARGETS|HWY_EMU128|HWY_SCALAR))")
# The vector kernels must be inlined, even in a debug build: simd_steps-inl.hpp says why.
set_source_files_properties(cpu/simd.cpp ${simd_steps} PROPERTIES
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Release>>:-O3>;-finline")
# Fully sanitized, the flattened steps take many minutes to compile, so only their heap
# accesses are checked. The scalar reference has the same text, and gets every check.
if(FLOWTRACK_SANITIZE)
  set_property(SOURCE ${simd_steps} APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-stack=0)
endif()

if(FLOWTRACK_HAS_CUDA)
  flowtrack_module(kernels_cuda
    cuda/corners.cu cuda/dense.cu cuda/drawing.cu cuda/image.cu cuda/objects.cu cuda/points.cu
    cuda/pyramid.cu
    USES CUDA::cudart_static)
endif()
