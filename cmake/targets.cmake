# What a kernel file needs: the public headers.
add_library(assay_headers INTERFACE)
add_library(assay::headers ALIAS assay_headers)
target_include_directories(assay_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(assay_headers INTERFACE cxx_std_17)

# How Assay's own code is compiled.
add_library(assay_options INTERFACE)
target_link_libraries(assay_options INTERFACE assay_headers)
# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  list(APPEND warnings -Wno-restrict) # It fires inside std::string: GCC bug 105329.
endif()
target_compile_options(assay_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${ASSAY_CUDA_FLAGS};-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${ASSAY_WERROR}>>:-Werror=all-warnings>")

# All that the binary loads. They are no dependency of it, so that they are built side by side.
add_custom_target(assay_modules ALL)

# A library in lib/assay that the worker loads on demand.
function(assay_add_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE assay_options ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  add_dependencies(assay_modules ${name})
  set_property(GLOBAL APPEND PROPERTY ASSAY_MODULES ${name})
endfunction()

# Compiles each folder of a target as one unit. Most of a file's time goes to the same few headers.
# Names that are private to a file must therefore differ within its folder.
function(assay_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    cmake_path(GET name PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
