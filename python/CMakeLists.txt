# The package assay, in lib/python. Its one extension serves every Python from 3.10 on.
if(SKBUILD)
  set(needed REQUIRED)
endif()
find_package(Python 3.10 QUIET ${needed} COMPONENTS Interpreter Development.Module)
find_path(ASSAY_DLPACK_HEADERS dlpack/dlpack.h ${needed})
if(NOT Python_FOUND OR NOT ASSAY_DLPACK_HEADERS)
  message(STATUS "No headers of Python 3.10 or later and DLPack: Python files cannot be run")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/lib/python/assay)
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
assay_join(unit python_engine.cpp ${engine_sources})
add_library(python_engine MODULE ${unit})
target_compile_definitions(python_engine PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(python_engine PRIVATE ${ASSAY_COLD_FLAGS})
target_include_directories(python_engine SYSTEM PRIVATE ${Python_INCLUDE_DIRS} ${ASSAY_DLPACK_HEADERS})
target_link_libraries(python_engine PRIVATE assay_core)
add_dependencies(assay_modules python_engine)

# In a wheel the installation lies within the package, as _native.
if(SKBUILD)
  set(libraries $ORIGIN/_native/lib)
  set(destination ${SKBUILD_PLATLIB_DIR}/assay)
else()
  set(libraries $ORIGIN/../..)
  set(destination lib/python/assay)
  install(DIRECTORY assay/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
endif()
set_target_properties(python_engine PROPERTIES PREFIX "" OUTPUT_NAME _engine SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "${libraries};${libraries}/assay")
# With an old-style run path the interpreter's own path counts too. Under conda, the system's C++ library
# would otherwise be loaded, and PyTorch could not be imported after Assay.
target_link_options(python_engine PRIVATE LINKER:--disable-new-dtags)
install(TARGETS python_engine DESTINATION ${destination})

file(GLOB_RECURSE modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/assay CONFIGURE_DEPENDS assay/*.py)
list(TRANSFORM modules PREPEND ${package}/ OUTPUT_VARIABLE copies)
foreach(module IN LISTS modules)
  add_custom_command(OUTPUT ${package}/${module} DEPENDS assay/${module} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/assay/${module} ${package}/${module})
endforeach()
add_custom_target(python_package DEPENDS ${copies})
add_dependencies(assay_modules python_package)
