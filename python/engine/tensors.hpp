// Assay's buffers as tensors of a Python library, through DLPack.
#pragma once

#include "device/elements.hpp"
#include "object.hpp"

#include <memory>

namespace assay::python {

/// Keeps the allocation for as long as Python holds the result.
Object owner_of(std::shared_ptr<void> allocation);

struct TensorView {
  void* data = nullptr;
  int device_type = 0;  ///< DLPack's.
  int device_number = 0;
  ElementType type = ElementType::f32;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
};

/// A DLPack capsule, whose tensor keeps the allocation of `owner` too.
Object export_view(const Object& owner, TensorView view);

/// By the name that NumPy, PyTorch, CuPy and JAX all use. Nothing if Assay has no such type.
std::optional<ElementType> element_type_named(std::string_view name);

}  // namespace assay::python
