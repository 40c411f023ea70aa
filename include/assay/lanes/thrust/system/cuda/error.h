// The category of CUDA's errors, for programs that throw them as Thrust does.
#pragma once

#include <thrust/system_error.h>

namespace thrust {

inline const system::error_category& cuda_category() {
  struct Category : system::error_category {
    [[nodiscard]] const char* name() const override { return "cuda"; }
    [[nodiscard]] std::string message(int error) const override {
      return cudaGetErrorString(static_cast<cudaError_t>(error));
    }
  };
  static const Category category;
  return category;
}

}  // namespace thrust
