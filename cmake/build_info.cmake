# Run at every build. It rewrites build_info.cpp only when a fact has changed.
execute_process(COMMAND git rev-parse --show-prefix HEAD WORKING_DIRECTORY ${SOURCE_DIR}
                OUTPUT_VARIABLE head RESULT_VARIABLE git_status ERROR_QUIET)
set(COMMIT "")
set(DIRTY false)
# With a prefix, the repository is one that merely contains this folder.
if(git_status EQUAL 0 AND head MATCHES "^\n([0-9a-f]+)")
  set(COMMIT ${CMAKE_MATCH_1})
  execute_process(COMMAND git --no-optional-locks status --porcelain --untracked-files=no
                  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE changes)
  if(changes)
    set(DIRTY true)
  endif()
endif()

file(GLOB_RECURSE files RELATIVE ${SOURCE_DIR} ${SOURCE_DIR}/kernels/* ${SOURCE_DIR}/include/*)
list(FILTER files EXCLUDE REGEX "^include/assay/api/") # No kernel includes those.
set(listing "")
foreach(name IN LISTS files)
  file(SHA256 ${SOURCE_DIR}/${name} hash)
  string(APPEND listing "${hash}  ${name}\n")
endforeach()
string(SHA256 KERNELS_HASH "${listing}")

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY ESCAPE_QUOTES CONTENT [[
#include "base/build_info.hpp"

namespace assay::build_info {
const char* const version = "@VERSION@";
const char* const git_commit = "@COMMIT@";
const bool git_dirty = @DIRTY@;
const char* const kernels_sha256 = "@KERNELS_HASH@";
const char* const host_compiler = "@HOST_COMPILER@";
const char* const host_flags = "@HOST_FLAGS@";
const char* const cuda_compiler = "@CUDA_COMPILER@";
const char* const cuda_flags = "@CUDA_FLAGS@";
const char* const hip_compiler = "@HIP_COMPILER@";
const char* const hip_flags = "@HIP_FLAGS@";
}
]])
