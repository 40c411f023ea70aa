# Enables CUDA if there is a toolkit of version 12 or later, and sets ASSAY_HAS_CUDA.
set(ASSAY_HAS_CUDA OFF)

function(assay_add_cuda_module name)
  assay_add_module(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE CUDA::cudart_static)
  target_include_directories(${name} SYSTEM PRIVATE ${ASSAY_CUPTI_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
  # cuBLAS and CUPTI are loaded by name; this finds them where the toolkit is not on the library path.
  set(folders ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64)
  if(SKBUILD) # NVIDIA's own wheels, as PyTorch and JAX install them.
    set(wheels $ORIGIN/../../../../nvidia)
    list(APPEND folders ${wheels}/cu13/lib ${wheels}/cuda_cupti/lib ${wheels}/cublas/lib)
  endif()
  set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH ${folders}
    /usr/local/cuda/lib64 /usr/local/cuda/extras/CUPTI/lib64)
endfunction()

if(NOT ASSAY_CUDA)
  return()
endif()

find_program(ASSAY_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
             PATHS $ENV{CUDA_HOME}/bin /usr/local/cuda/bin)
if(ASSAY_NVCC)
  execute_process(COMMAND ${ASSAY_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "Cuda compilation tools, release ([0-9]+)[^\n]*" ASSAY_CUDA_COMPILER "${nvcc_banner}")
endif()
if(NOT ASSAY_CUDA_COMPILER OR CMAKE_MATCH_1 LESS 12)
  message(STATUS "No CUDA toolkit of version 12 or later: GPU variants will be listed as skipped")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${ASSAY_NVCC})
# Older CMake does not know sm_90a, so architectures are passed as plain flags.
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
find_package(CUDAToolkit REQUIRED)
find_path(ASSAY_CUPTI_HEADERS cupti.h REQUIRED
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
set(ASSAY_HAS_CUDA ON)

set(ASSAY_CUDA_ARCHITECTURES "" CACHE STRING "Such as 80;90. Empty: this machine's GPUs")
set(architectures ${ASSAY_CUDA_ARCHITECTURES})
if(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE query_status ERROR_QUIET)
  if(query_status EQUAL 0)
    string(REPLACE "." "" capabilities "${capabilities}")
    string(REGEX MATCHALL "[0-9]+" architectures "${capabilities}")
    list(REMOVE_DUPLICATES architectures)
  endif()
endif()

set(ASSAY_CUDA_FLAGS "")
if(NOT architectures)
  # Built away from a GPU: Hopper's own code, and PTX that the driver compiles for Ampere onwards.
  set(architectures 90)
  list(APPEND ASSAY_CUDA_FLAGS -gencode=arch=compute_80,code=compute_80)
endif()
list(TRANSFORM architectures REPLACE "^90$" 90a)
foreach(architecture IN LISTS architectures)
  list(APPEND ASSAY_CUDA_FLAGS -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
if(90a IN_LIST architectures)
  list(APPEND ASSAY_CUDA_FLAGS -DASSAY_BUILT_FOR_HOPPER)
endif()

if(ASSAY_CCACHE AND NOT CMAKE_CUDA_COMPILER_LAUNCHER)
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${ASSAY_CCACHE})
endif()
