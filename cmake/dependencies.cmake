# Third-party code is linked statically or copied beside the binary: GPU nodes may lack it.
set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(ASSAY_BOOST_HEADERS boost/math/distributions/students_t.hpp REQUIRED)
include_directories(SYSTEM ${ASSAY_BOOST_HEADERS})

find_path(ASSAY_RAPIDJSON_HEADERS rapidjson/reader.h REQUIRED)
include_directories(SYSTEM ${ASSAY_RAPIDJSON_HEADERS})

find_library(ASSAY_CSV NAMES libcsv.a csv REQUIRED)
find_library(ASSAY_SQLITE NAMES libsqlite3.a sqlite3 REQUIRED)
find_library(ASSAY_ZLIB NAMES libz.a z REQUIRED)

# From 2023 on RE2 needs Abseil, and only its shared library brings that along.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_library(ASSAY_RE2_ARCHIVE libre2.a HINTS ${RE2_LIBRARY_DIRS})
add_library(assay_re2 INTERFACE)
if(ASSAY_RE2_ARCHIVE AND NOT RE2_STATIC_LIBRARIES MATCHES absl)
  target_link_libraries(assay_re2 INTERFACE ${ASSAY_RE2_ARCHIVE})
else()
  target_link_libraries(assay_re2 INTERFACE PkgConfig::RE2)
endif()

get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL SHARED_LIBRARY)
  get_target_property(fmt_file fmt::fmt LOCATION)
  string(REGEX MATCH "^[0-9]+" fmt_major ${fmt_VERSION})
  configure_file(${fmt_file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libfmt.so.${fmt_major} COPYONLY)
endif()

find_program(ASSAY_CCACHE ccache)
if(ASSAY_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${ASSAY_CCACHE})
endif()
