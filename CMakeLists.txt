cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.1.0 LANGUAGES CXX)

option(ASSAY_CUDA "Build the CUDA back end and kernels if a toolkit is found" ON)
option(ASSAY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ASSAY_FUZZ "Build the fuzzer, as scripts/fuzz does" OFF)
option(ASSAY_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, and finds its parts relative to the binary.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/assay)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(RELATIVE_PATH headers_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/include)
file(CREATE_LINK ${headers_from_build} ${PROJECT_BINARY_DIR}/include SYMBOLIC)

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
add_subdirectory(kernels)

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
