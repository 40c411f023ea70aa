string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
list(JOIN ASSAY_CUDA_FLAGS " " cuda_flags)
list(JOIN ASSAY_HIP_FLAGS " " hip_flags)
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(assay_build_info BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
    -DVERSION=${PROJECT_VERSION}
    "-DHOST_COMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "-DHOST_FLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} -std=c++20"
    "-DCUDA_COMPILER=${ASSAY_CUDA_COMPILER}"
    "-DCUDA_FLAGS=${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}} -std=c++20 ${cuda_flags}"
    "-DHIP_COMPILER=${ASSAY_HIP_COMPILER}" "-DHIP_FLAGS=${hip_flags}"
    -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake)

set(catalogue_file ${PROJECT_SOURCE_DIR}/data/devices.tsv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogue_file})
file(READ ${catalogue_file} catalogue)
file(CONFIGURE OUTPUT catalogue_text.cpp @ONLY CONTENT [[
#include "hardware/catalogue.hpp"
const char* const assay::hardware::built_in_catalogue = R"tsv(@catalogue@)tsv";
]])

# Everything but the command line and the GPU back ends. It needs no GPU toolkit.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  base/*.cpp stats/*.cpp record/*.cpp hardware/*.cpp toolchain/*.cpp device/cpu/*.cpp
  lanes/*.cpp trace/*.cpp bench/*.cpp diagnose/*.cpp report/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(capture/injection|lanes/runtime)/[^/]*$")
add_library(assay_core STATIC ${core_sources} device/open.cpp ${build_info}
  ${CMAKE_CURRENT_BINARY_DIR}/catalogue_text.cpp)
add_dependencies(assay_core assay_build_info)
assay_compile_by_folder(assay_core ${core_sources})
target_include_directories(assay_core PUBLIC .)
target_link_libraries(assay_core
  PUBLIC assay_options fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE OpenSSL::Crypto ${ASSAY_CSV} assay_re2 ${ASSAY_SQLITE} ${ASSAY_ZLIB})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/(sgemm_benchmark|compile_lane_module).cpp$")
add_executable(assay ${cli_sources})
assay_compile_by_folder(assay ${cli_sources})
target_link_libraries(assay PRIVATE assay_core CLI11::CLI11)

add_executable(sgemm_benchmark cli/sgemm_benchmark.cpp)
target_link_libraries(sgemm_benchmark PRIVATE assay_core)

# What programs and kernel files link to when they are compiled for the lane model.
file(GLOB lanes_sources CONFIGURE_DEPENDS lanes/runtime/*.cpp)
add_library(lanes SHARED ${lanes_sources})
assay_compile_by_folder(lanes ${lanes_sources})
target_include_directories(lanes PRIVATE .)
target_link_libraries(lanes PRIVATE assay_options fmt::fmt Threads::Threads ${ASSAY_BOOST_CONTEXT})
target_compile_options(lanes PRIVATE -ftls-model=initial-exec -fno-semantic-interposition)
target_link_options(lanes PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(lanes PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(modules lanes)

add_executable(compile_lane_module cli/compile_lane_module.cpp)
target_link_libraries(compile_lane_module PRIVATE assay_core)
set_target_properties(compile_lane_module PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

# A back end is the shared source, a runtime's query, and a vendor's tracer and monitor.
set(gpu_sources device/gpu/gpu_device.cpp device/gpu/timers.cpp)
set(gpu_kernels device/gpu/check_kernels.cu device/gpu/clock_kernels.cu)
set(nvidia_tools device/cuda/cupti_tracer.cpp device/cuda/nvml.cpp)
if(ASSAY_HAS_CUDA)
  assay_add_cuda_module(device-cuda ${gpu_sources} ${gpu_kernels} device/cuda/query.cpp ${nvidia_tools})
  assay_add_cuda_module(capture-cuda
    trace/capture/injection/injection.cpp trace/capture/injection/recorder.cpp base/descriptor.cpp)
  target_link_libraries(capture-cuda PRIVATE Threads::Threads)
endif()
if(ASSAY_HAS_HIP)
  assay_compile_for_amd(objects ${gpu_kernels})
  assay_add_amd_module(device-hip ${gpu_sources} ${objects} device/hip/query.cpp
    device/hip/roctracer.cpp device/hip/rocm_smi.cpp)
endif()
if(ASSAY_HIP_NVIDIA)
  assay_add_hip_nvidia_module(device-hip-nvidia ${gpu_sources} ${gpu_kernels}
    device/hip/query.cpp ${nvidia_tools})
endif()
foreach(module IN ITEMS device-cuda capture-cuda device-hip device-hip-nvidia)
  if(TARGET ${module})
    target_include_directories(${module} PRIVATE .)
    target_link_libraries(${module} PRIVATE fmt::fmt)
  endif()
endforeach()
