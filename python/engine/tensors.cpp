#include "tensors.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <array>

namespace assay::python {
namespace {

constexpr const char* owner_capsule = "assay.allocation";
constexpr const char* unused_tensor_capsule = "dltensor";  // Whoever takes the tensor renames it.

struct NamedType {
  std::string_view name;
  ElementType type;
  std::uint8_t dlpack_code;
};

// The codes from 6 on are those of DLPack 1.1, which distributions' headers may not have yet.
constexpr std::array<NamedType, 17> named_types{{
    {"bool", ElementType::boolean, 6},
    {"int8", ElementType::i8, kDLInt},
    {"int16", ElementType::i16, kDLInt},
    {"int32", ElementType::i32, kDLInt},
    {"int64", ElementType::i64, kDLInt},
    {"uint8", ElementType::u8, kDLUInt},
    {"uint16", ElementType::u16, kDLUInt},
    {"uint32", ElementType::u32, kDLUInt},
    {"uint64", ElementType::u64, kDLUInt},
    {"float8_e4m3fn", ElementType::e4m3, 10},
    {"float8_e4m3fnuz", ElementType::e4m3_fnuz, 11},
    {"float8_e5m2", ElementType::e5m2, 12},
    {"float8_e5m2fnuz", ElementType::e5m2_fnuz, 13},
    {"float16", ElementType::f16, kDLFloat},
    {"bfloat16", ElementType::bf16, kDLBfloat},
    {"float32", ElementType::f32, kDLFloat},
    {"float64", ElementType::f64, kDLFloat},
}};

/// It holds nothing of Python's, since a library may drop its tensor on any thread.
struct Exported {
  DLManagedTensor managed{};
  TensorView view;
  std::shared_ptr<void> allocation;
};

std::shared_ptr<void>* allocation_in(PyObject* owner) {
  return static_cast<std::shared_ptr<void>*>(PyCapsule_GetPointer(owner, owner_capsule));
}

void drop_if_unused(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, unused_tensor_capsule) != 0) {
    auto* const managed =
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, unused_tensor_capsule));
    managed->deleter(managed);
  }
}

}  // namespace

std::optional<ElementType> element_type_named(std::string_view name) {
  const auto* const found = std::ranges::find(named_types, name, &NamedType::name);
  return found != named_types.end() ? std::optional(found->type) : std::nullopt;
}

Object owner_of(std::shared_ptr<void> allocation) {
  return Object::owning(PyCapsule_New(new std::shared_ptr<void>(std::move(allocation)),
                                      owner_capsule,
                                      [](PyObject* owner) { delete allocation_in(owner); }));
}

Object export_view(const Object& owner, TensorView view) {
  if (PyCapsule_IsValid(owner.get(), owner_capsule) == 0) {
    throw std::logic_error("a view was asked of memory that is not Assay's");
  }
  auto* const exported =
      new Exported{.view = std::move(view), .allocation = *allocation_in(owner.get())};
  TensorView& kept = exported->view;
  const std::uint8_t code =
      std::ranges::find(named_types, kept.type, &NamedType::type)->dlpack_code;
  exported->managed = {
      .dl_tensor = {.data = kept.data,
                    .device = {static_cast<DLDeviceType>(kept.device_type), kept.device_number},
                    .ndim = static_cast<int>(kept.shape.size()),
                    .dtype = {code, static_cast<std::uint8_t>(8 * size_of(kept.type)), 1},
                    .shape = kept.shape.data(),
                    .strides = kept.strides.data()},
      .manager_ctx = exported,
      .deleter = [](DLManagedTensor* managed) {
        delete static_cast<Exported*>(managed->manager_ctx);
      }};
  return Object::owning(PyCapsule_New(&exported->managed, unused_tensor_capsule, drop_if_unused));
}

}  // namespace assay::python
