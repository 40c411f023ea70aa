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

# All that bin/assay starts or loads: what bench needs, and what only the other commands need. They are
# no dependency of it, so that they are built side by side, and the second kind when it is first used.
add_custom_target(assay_modules_for_bench)
add_custom_target(assay_modules ALL)
add_dependencies(assay_modules assay_modules_for_bench)

# assay_add_module(NAME [ON_DEMAND] SOURCE...): a library in lib/assay that is loaded by its name.
function(assay_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ON_DEMAND "" "")
  add_library(${name} MODULE ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE assay_options ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  if(arg_ON_DEMAND)
    add_dependencies(assay_modules ${name})
  else()
    add_dependencies(assay_modules_for_bench ${name})
  endif()
  set_property(GLOBAL APPEND PROPERTY ASSAY_MODULES ${name})
endfunction()
