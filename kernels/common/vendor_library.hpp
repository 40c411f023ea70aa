#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace assay::kernels {

/// A vendor's library, loaded on first use: it is optional, and cuBLAS is slow to load.
class VendorLibrary {
 public:
  explicit VendorLibrary(std::string file) : file_(std::move(file)) {}

  bool is_installed() {
    if (!std::exchange(was_tried_, true)) {
      handle_ = dlopen(file_.c_str(), RTLD_LAZY | RTLD_LOCAL);
    }
    return handle_ != nullptr;
  }

  template <class Function>
  Function* function(const char* name) {
    void* address = is_installed() ? dlsym(handle_, name) : nullptr;
    if (address == nullptr) {
      throw std::runtime_error(file_ + " has no " + name);
    }
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string file_;
  void* handle_ = nullptr;
  bool was_tried_ = false;
};

}  // namespace assay::kernels
