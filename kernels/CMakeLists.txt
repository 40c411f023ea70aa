# Problems and variants appear in the order in which their files are listed here.
assay_add_module(kernels-host
  sgemm/problem.cpp sgemm/host.cpp
  copy/problem.cpp
  triad/problem.cpp
  reduce/problem.cpp
  transpose/problem.cpp
  scatter/problem.cpp
  conv2d/problem.cpp
  sqrt/problem.cpp
  calibration/problem.cpp
  mystery/problem.cpp
  ceilings/arithmetic.cpp ceilings/memory.cpp)
target_link_libraries(kernels-host PRIVATE Threads::Threads)
target_include_directories(kernels-host PRIVATE .)
target_compile_options(kernels-host PRIVATE -fno-math-errno -ffp-contract=fast)

assay_add_module(kernels-unbuilt unbuilt.cpp)

if(NOT ASSAY_HAS_CUDA)
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels-cuda.so)
  return()
endif()

file(GLOB sgemm_sources CONFIGURE_DEPENDS sgemm/library/*.cu)
add_library(assay_sgemm STATIC ${sgemm_sources})
add_library(assay::sgemm ALIAS assay_sgemm)
target_include_directories(assay_sgemm PRIVATE .)
target_link_libraries(assay_sgemm PUBLIC assay_headers CUDA::cudart_static PRIVATE assay_options)

assay_add_module(kernels-cuda
  sgemm/reference.cu sgemm/vendor.cu sgemm/vendor_fp16.cu sgemm/naive.cu sgemm/tiled.cu sgemm/conflict_free.cu
  sgemm/double_buffered.cu sgemm/register_tiled.cu sgemm/library_rungs.cu
  copy/reference.cu copy/vendor.cu copy/scalar.cu copy/vectorised.cu
  triad/reference.cu triad/scalar.cu triad/vectorised.cu
  reduce/reference.cu reduce/vendor.cu reduce/tree.cu reduce/single_pass.cu
  transpose/reference.cu transpose/vendor.cu transpose/naive.cu transpose/tiled.cu
  transpose/padded.cu transpose/tuned.cu
  scatter/reference.cu scatter/atomic.cu scatter/privatised.cu
  conv2d/reference.cu conv2d/naive.cu conv2d/tiled.cu
  sqrt/reference.cu sqrt/plain.cu sqrt/interleaved.cu sqrt/approximate.cu
  calibration/spin.cu calibration/twins.cu
  mystery/reference.cu mystery/memory.cu mystery/execution.cu
  ceilings/arithmetic.cu ceilings/host_link.cu ceilings/matrix.cu ceilings/memory.cu)
target_include_directories(kernels-cuda PRIVATE .)
target_link_libraries(kernels-cuda PRIVATE assay::sgemm)
# cuBLAS is loaded by name; this finds it where the toolkit is not on the library path.
set_property(TARGET kernels-cuda APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
