if(ASSAY_FUZZ)
  add_executable(assay_fuzz fuzz/readers.cpp)
  target_link_libraries(assay_fuzz PRIVATE assay_core)
  target_link_options(assay_fuzz PRIVATE -fsanitize=fuzzer)
endif()

find_package(GTest QUIET)
find_path(ASSAY_RAPIDCHECK_HEADERS rapidcheck.h)
find_library(ASSAY_RAPIDCHECK rapidcheck)
if(NOT TARGET GTest::gmock_main OR NOT ASSAY_RAPIDCHECK_HEADERS OR NOT ASSAY_RAPIDCHECK)
  message(WARNING "The tests need GoogleTest, GoogleMock and RapidCheck, and will not be built")
  return()
endif()
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT ASSAY_HAS_CUDA)
  list(FILTER test_sources EXCLUDE REGEX "_cuda_test\\.cpp$")
endif()
add_executable(assay_tests ${test_sources} support/command.cpp)
assay_compile_by_folder(assay_tests ${test_sources})
target_include_directories(assay_tests PRIVATE .)
target_include_directories(assay_tests SYSTEM PRIVATE ${ASSAY_RAPIDCHECK_HEADERS})
target_compile_definitions(assay_tests PRIVATE ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising the tests' own code would double the build for nothing.
target_compile_options(assay_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_libraries(assay_tests PRIVATE assay_core GTest::gmock_main ${ASSAY_RAPIDCHECK} ${ASSAY_SQLITE})
if(ASSAY_HAS_CUDA)
  target_link_libraries(assay_tests PRIVATE assay::sgemm)
  # Its references are long loops.
  set_source_files_properties(kernels/sgemm_cuda_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
add_dependencies(assay_tests assay sgemm_benchmark)

# ./assay builds only the product, so CTest first builds the tests.
add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target assay_tests)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)

gtest_add_tests(TARGET assay_tests SOURCES ${test_sources} TEST_LIST tests)
set_tests_properties(${tests} PROPERTIES
  FIXTURES_REQUIRED built TIMEOUT 300 SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
list(FILTER tests INCLUDE REGEX "^Gpu")
set_tests_properties(${tests} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
