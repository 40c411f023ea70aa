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

# Compiles a file into the binary, as the text `variable` that `header` declares.
function(assay_embed file header variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND embedded "#include \"${header}\"\nconst char* const assay::${variable} = R\"embedded(${text})embedded\";\n")
  set(embedded "${embedded}" PARENT_SCOPE)
endfunction()
set(embedded "")
assay_embed(${PROJECT_SOURCE_DIR}/data/devices.tsv hardware/catalogue.hpp hardware::built_in_catalogue)
assay_embed(${PROJECT_SOURCE_DIR}/data/hip_names.txt port/translate/names.hpp port::built_in_hip_names)
assay_embed(${CMAKE_CURRENT_SOURCE_DIR}/report/page/page.css report/page/html.hpp report::page_style)
assay_embed(${CMAKE_CURRENT_SOURCE_DIR}/report/page/page.js report/page/html.hpp report::page_script)
set(embedded_file ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
file(CONFIGURE OUTPUT ${embedded_file} CONTENT "@embedded@" @ONLY)
set_source_files_properties(${embedded_file} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# Everything but the command line and the GPU back ends. It needs no GPU toolkit.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  base/*.cpp stats/*.cpp record/*.cpp hardware/*.cpp toolchain/*.cpp device/cpu/*.cpp
  lanes/*.cpp trace/*.cpp bench/*.cpp diagnose/*.cpp port/*.cpp report/*.cpp evidence/*.cpp
  cluster/*.cpp doctor/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(capture/injection|lanes/runtime|syntax/libclang)/[^/]*$")
add_library(assay_core STATIC ${core_sources} device/open.cpp ${build_info}
  ${embedded_file})
add_dependencies(assay_core assay_build_info)
assay_compile_by_folder(assay_core ${core_sources})
target_include_directories(assay_core PUBLIC .)
target_link_libraries(assay_core
  PUBLIC assay_options fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE OpenSSL::Crypto ${ASSAY_CSV} assay_re2 ${ASSAY_ARCHIVE} ${ASSAY_SQLITE} ${ASSAY_ZLIB})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/(sgemm_benchmark|compile_lane_module).cpp$")
add_executable(assay ${cli_sources})
assay_compile_by_folder(assay ${cli_sources})
target_link_libraries(assay PRIVATE assay_core CLI11::CLI11)
add_executable(assay::assay ALIAS assay)
add_custom_command(TARGET assay POST_BUILD BYPRODUCTS ${PROJECT_BINARY_DIR}/assay.1
  COMMAND assay __manual > ${PROJECT_BINARY_DIR}/assay.1)

add_executable(sgemm_benchmark cli/sgemm_benchmark.cpp)
target_link_libraries(sgemm_benchmark PRIVATE assay_options)

# What programs and kernel files link to when they are compiled for the lane model.
file(GLOB lanes_sources CONFIGURE_DEPENDS lanes/runtime/*.cpp)
add_library(lanes SHARED ${lanes_sources} journal/writer.cpp)
assay_compile_by_folder(lanes ${lanes_sources})
target_include_directories(lanes PRIVATE .)
target_link_libraries(lanes PRIVATE assay_options fmt::fmt Threads::Threads ${ASSAY_BOOST_CONTEXT})
target_compile_options(lanes PRIVATE -ftls-model=initial-exec -fno-semantic-interposition)
target_link_options(lanes PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(lanes PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(assay_modules lanes)

# From version 19 on, libclang tells where a macro's text is spelled.
set(llvm_folders /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20 /usr/lib/llvm-19)
find_path(ASSAY_LIBCLANG_HEADERS clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(ASSAY_LIBCLANG clang HINTS ${llvm_folders} PATH_SUFFIXES lib)
if(ASSAY_LIBCLANG AND ASSAY_LIBCLANG_HEADERS)
  assay_add_module(syntax-clang port/syntax/libclang/parser.cpp)
  target_include_directories(syntax-clang PRIVATE .)
  target_include_directories(syntax-clang SYSTEM PRIVATE ${ASSAY_LIBCLANG_HEADERS})
  target_link_libraries(syntax-clang PRIVATE ${ASSAY_LIBCLANG})
  # An old-style run path also serves the libraries that libclang needs.
  set_property(TARGET syntax-clang APPEND PROPERTY INSTALL_RPATH $ORIGIN/llvm/lib)
  target_link_options(syntax-clang PRIVATE LINKER:--disable-new-dtags)
else()
  message(STATUS "No libclang of version 19 or later: assay port will only resume")
endif()

# What a program is linked with when assay port verifies it.
foreach(runtime IN ITEMS cuda hip)
  add_library(journal_${runtime} OBJECT journal/gpu_calls.cpp)
  target_compile_definitions(journal_${runtime} PRIVATE ASSAY_RUNTIME=${runtime})
  target_include_directories(journal_${runtime} PRIVATE .)
  target_link_libraries(journal_${runtime} PRIVATE assay_options)
endforeach()
add_library(journal STATIC journal/clocks.cpp journal/writer.cpp)
target_include_directories(journal PRIVATE .)
target_link_libraries(journal PRIVATE assay_options journal_cuda journal_hip)
set_target_properties(journal PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(assay_modules journal)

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
