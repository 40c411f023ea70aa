#pragma once

#include "base/error.hpp"

#include <dlfcn.h>

#include <string>

namespace assay {

/// A library loaded on demand. It is never unloaded: GPU runtimes do not survive that.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name)
      : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
      throw missing("{}", dlerror());
    }
  }

  [[nodiscard]] bool has(const char* name) const { return dlsym(handle_, name) != nullptr; }

  template <class Function>
  Function* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) {
      throw missing("{}", dlerror());
    }
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace assay
