string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
list(JOIN ASSAY_CUDA_FLAGS " " cuda_flags)
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(assay_build_info BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
    -DVERSION=${PROJECT_VERSION}
    "-DHOST_COMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "-DHOST_FLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} -std=c++20"
    "-DCUDA_COMPILER=${ASSAY_CUDA_COMPILER}"
    "-DCUDA_FLAGS=${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}} -std=c++20 ${cuda_flags}"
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
list(FILTER cli_sources EXCLUDE REGEX /sgemm_benchmark.cpp$)
add_executable(assay ${cli_sources})
assay_compile_by_folder(assay ${cli_sources})
target_link_libraries(assay PRIVATE assay_core CLI11::CLI11)

add_executable(sgemm_benchmark cli/sgemm_benchmark.cpp)
target_link_libraries(sgemm_benchmark PRIVATE assay_core)
add_dependencies(sgemm_benchmark assay)

# What programs and kernel files link to when they are compiled for the lane model.
file(GLOB lanes_sources CONFIGURE_DEPENDS lanes/runtime/*.cpp)
add_library(lanes SHARED ${lanes_sources})
assay_compile_by_folder(lanes ${lanes_sources})
target_include_directories(lanes PRIVATE .)
target_link_libraries(lanes PRIVATE assay_options fmt::fmt Threads::Threads ${ASSAY_BOOST_CONTEXT})
target_compile_options(lanes PRIVATE -ftls-model=initial-exec -fno-semantic-interposition)
target_link_options(lanes PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(lanes PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(assay lanes)

if(ASSAY_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS device/cuda/*.cpp device/cuda/*.cu)
  assay_add_module(device-cuda ${cuda_sources})
  target_link_libraries(device-cuda PRIVATE CUDA::cudart_static)
  assay_add_module(capture-cuda
    trace/capture/injection/injection.cpp trace/capture/injection/recorder.cpp base/descriptor.cpp)
  target_link_libraries(capture-cuda PRIVATE Threads::Threads)
  foreach(module IN ITEMS device-cuda capture-cuda)
    target_include_directories(${module} PRIVATE .)
    target_include_directories(${module} SYSTEM PRIVATE
      ${ASSAY_CUPTI_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(${module} PRIVATE fmt::fmt)
    # CUPTI is loaded by name; this finds it where the toolkit is not on the library path.
    set_property(TARGET ${module} APPEND PROPERTY BUILD_RPATH
      ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64)
  endforeach()
else()
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/device-cuda.so
              ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/capture-cuda.so)
endif()
