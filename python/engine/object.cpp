#include "object.hpp"

#include "harness/check/rig.hpp"
#include "harness/problem/python_host.hpp"
#include "record/json.hpp"

namespace assay::python {
namespace {

[[noreturn]] void throw_if_interrupt_or_else(const char* message) {
  const bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) != 0;
  PyErr_Clear();
  if (is_interrupt) {
    throw PythonInterrupt();  // NOLINT(bugprone-std-exception-baseclass)
  }
  throw std::logic_error(message);
}

[[noreturn]] void throw_pending_exception() {
  if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) != 0) {
    throw_if_interrupt_or_else("");
  }
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) {
    PyException_SetTraceback(value, traceback);
  }
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  const Object exception = Object::owning(value);
  PyObject* const described =
      PyObject_CallMethod(host_module().get(), "describe_exception", "O", exception.get());
  if (described == nullptr) {
    throw_if_interrupt_or_else("a Python exception could not be described");
  }
  const std::vector<Object> parts = Object::owning(described).items();
  Failure failure{enum_named<Cause>(parts.at(0).text()).value(), parts.at(1).text()};
  if (parts.at(2).is_true()) {
    failure.traceback = parts.at(2).text();
  }
  throw VariantFailure(std::move(failure));
}

}  // namespace

Object Object::owning(PyObject* result) {
  if (result == nullptr) {
    throw_pending_exception();
  }
  Object object;
  object.pointer_ = result;
  return object;
}

Object Object::sharing(PyObject* borrowed) {
  Py_XINCREF(borrowed);
  return owning(borrowed);
}

std::string Object::text() const {
  const Object bytes = owning(PyUnicode_AsEncodedString(pointer_, "utf-8", "backslashreplace"));
  return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
}

bool Object::is_true() const { return PyObject_IsTrue(pointer_) == 1; }

std::vector<Object> Object::items() const {
  const Object all = owning(PySequence_Tuple(pointer_));
  std::vector<Object> items;
  for (Py_ssize_t index = 0; index < PyTuple_Size(all.get()); ++index) {
    items.push_back(sharing(PyTuple_GetItem(all.get(), index)));
  }
  return items;
}

Object Object::call(const char* method, const std::vector<Object>& arguments) const {
  const Object function = owning(PyObject_GetAttrString(pointer_, method));
  return owning(PyObject_CallObject(function.get(), tuple(arguments).get()));
}

Object none() { return Object::sharing(Py_None); }

Object boolean(bool value) { return Object::owning(PyBool_FromLong(value ? 1 : 0)); }

Object integer(std::uint64_t value) { return Object::owning(PyLong_FromUnsignedLongLong(value)); }

Object address(const void* pointer) { return integer(reinterpret_cast<std::uintptr_t>(pointer)); }

Object string(const std::string& text) {
  return Object::owning(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

Object tuple(const std::vector<Object>& items) {
  Object all = Object::owning(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t index = 0; index < std::ssize(items); ++index) {
    PyTuple_SetItem(all.get(), index, Object(items[index]).release());
  }
  return all;
}

Object host_module() {
  PyObject* const module = PyImport_ImportModule("assay._host");
  if (module == nullptr) {
    throw_if_interrupt_or_else("assay._host could not be imported");
  }
  return Object::owning(module);
}

}  // namespace assay::python
