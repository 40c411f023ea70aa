// Python's stable C interface, with references that own their objects and errors that are thrown.
// nanobind would do this, but its stable builds need Python 3.12 or a second package at run time.
#pragma once

#include <Python.h>

#include "base/json.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace assay::python {

/// The engine never lets go of the interpreter's lock, so any code may hold and call these. A
/// thread that a variant has left running therefore cannot work between the launch and its check.
class Object {
 public:
  Object() = default;
  Object(const Object& other) : pointer_(other.pointer_) { Py_XINCREF(pointer_); }
  Object(Object&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Object& operator=(Object other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Object() { Py_XDECREF(pointer_); }

  /// Takes over what a function of Python's returned. For null it throws the pending exception, as
  /// PythonInterrupt or VariantFailure.
  static Object owning(PyObject* result);
  static Object sharing(PyObject* borrowed);

  [[nodiscard]] PyObject* get() const { return pointer_; }
  PyObject* release() { return std::exchange(pointer_, nullptr); }

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] std::vector<Object> items() const;

  /// Of a string that holds JSON.
  template <class T>
  [[nodiscard]] T parsed() const {
    return value_of<T>(json_from_text(text()));
  }

  Object operator()() const { return owning(PyObject_CallNoArgs(pointer_)); }

  // NOLINTNEXTLINE(modernize-use-nodiscard): many methods return None.
  Object call(const char* method, const std::vector<Object>& arguments = {}) const;

 private:
  PyObject* pointer_ = nullptr;
};

Object none();
Object boolean(bool value);
Object integer(std::uint64_t value);
Object address(const void* pointer);
Object string(const std::string& text);
Object tuple(const std::vector<Object>& items);

/// assay._host, which is the engine's one way into the package.
Object host_module();

}  // namespace assay::python
