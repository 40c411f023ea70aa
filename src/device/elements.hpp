// Element types at run time. This and its neighbours compile for the host and for GPUs.
#pragma once

#include <assay/detail/element.hpp>

#include <cstddef>
#include <cstdint>

namespace assay {

using detail::ElementType;

/// Calls `function(T{})` with the C++ type of `type`.
template <class Function>
auto visit_type(ElementType type, const Function& function) {
  switch (type) {
    case ElementType::i8: return function(std::int8_t{});
    case ElementType::u8: return function(std::uint8_t{});
    case ElementType::i16: return function(std::int16_t{});
    case ElementType::u16: return function(std::uint16_t{});
    case ElementType::i32: return function(std::int32_t{});
    case ElementType::u32: return function(std::uint32_t{});
    case ElementType::i64: return function(std::int64_t{});
    case ElementType::u64: return function(std::uint64_t{});
    case ElementType::f16: return function(Half{});
    case ElementType::bf16: return function(BFloat16{});
    case ElementType::f32: return function(float{});
    case ElementType::f64: break;
  }
  return function(double{});
}

inline std::size_t size_of(ElementType type) {
  return visit_type(type, [](auto element) { return sizeof(element); });
}

constexpr bool is_floating(ElementType type) { return type >= ElementType::f16; }

/// A reference holds each element in this many bytes; see detail::Wide.
constexpr std::size_t wide_bytes = 8;

/// Typed memory on a device.
struct Array {
  void* data = nullptr;
  ElementType type = ElementType::f32;
  std::size_t size = 0;
};

struct Region {
  void* data = nullptr;
  std::size_t bytes = 0;
};

}  // namespace assay
