#pragma once

#include "base/shared_library.hpp"

#include <cupti.h>

namespace assay::cuda {

/// CUPTI, loaded from the machine. Throws if it is absent.
class CuptiLibrary : public SharedLibrary {
 public:
  CuptiLibrary() : SharedLibrary(fmt::format("libcupti.so.{}", CUDA_VERSION / 1000)) {}

  void require(CUptiResult status) const {
    if (status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
      throw missing("a profiler is attached, and CUPTI takes one client");
    }
    if (status != CUPTI_SUCCESS) {
      const char* name = "an unknown error";
      function<decltype(cuptiGetResultString)>("cuptiGetResultString")(status, &name);
      throw missing("CUPTI reports {}", name);
    }
  }
};

}  // namespace assay::cuda

/// One of CUPTI's functions, from the CuptiLibrary named `library`.
#define ASSAY_CUPTI_FUNCTION(name) library.function<decltype(name)>(#name)
