#include "harness/problem/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace assay {
namespace {

Layout dense_layout(const detail::BufferSpec& spec) {
  if (spec.element.type != ElementType::structure) {
    return {};
  }
  return {.axes = 1, .extents = {spec.size}, .stride_bytes = {spec.element.bytes}};
}

Layout declared_layout(const detail::BufferSpec& spec) {
  if (spec.stride_count == 0) {
    return dense_layout(spec);
  }
  Layout layout{.axes = spec.rank};
  for (std::size_t axis = 0; axis < spec.rank; ++axis) {
    layout.extents[spec.rank - 1 - axis] = spec.extents[axis];
    layout.stride_bytes[spec.rank - 1 - axis] = spec.strides[axis] * spec.element.bytes;
  }
  return layout;
}

}  // namespace

std::size_t DeclaredBuffer::bytes() const {
  return is_packed(spec.element.type) ? ceil_div(spec.size, 2) : spec.size * spec.element.bytes;
}

std::size_t DeclaredBuffer::span_bytes() const {
  if (!is_strided() || spec.size == 0) {
    return bytes();
  }
  return declared_layout(spec).offset_bytes(spec.size - 1) + spec.element.bytes;
}

std::vector<Part> DeclaredBuffer::parts() const {
  if (!is_structure()) {
    return {{this, spec.element.type, 0, spec.name}};
  }
  std::vector<Part> fields;
  fields.reserve(spec.field_count);
  for (std::size_t index = 0; index < spec.field_count; ++index) {
    fields.push_back({this, spec.fields[index].type, spec.fields[index].offset_bytes,
                      fmt::format("{}.field{}", spec.name, index + 1)});
  }
  return fields;
}

Array DeclaredBuffer::element_bytes_in(void* memory) const {
  return as_bytes({memory, spec.element.type, spec.size, declared_layout(spec)},
                  spec.element.bytes);
}

void DeclaredBuffer::gather(const std::byte* span, std::byte* dense) const {
  const Layout layout = declared_layout(spec);
  const std::size_t width = spec.element.bytes;
  for (std::size_t index = 0; index < spec.size; ++index) {
    std::memcpy(dense + index * width, span + layout.offset_bytes(index), width);
  }
}

void DeclaredBuffer::scatter(const std::byte* dense, std::byte* span) const {
  const Layout layout = declared_layout(spec);
  const std::size_t width = spec.element.bytes;
  for (std::size_t index = 0; index < spec.size; ++index) {
    std::memcpy(span + layout.offset_bytes(index), dense + index * width, width);
  }
}

Array Part::in(void* memory) const {
  return {static_cast<std::byte*>(memory) + offset_bytes, type, spec().size,
          declared_layout(spec())};
}

Array Part::in_dense(void* memory) const {
  return {static_cast<std::byte*>(memory) + offset_bytes, type, spec().size, dense_layout(spec())};
}

Array as_bytes(const Array& array, std::size_t element_bytes) {
  const std::size_t elements = is_packed(array.type) ? ceil_div(array.size, 2) : array.size;
  Array bytes{array.data, ElementType::u8, elements * element_bytes};
  if (const Layout& outer = array.layout; outer.axes > 0) {
    bytes.layout = {.axes = outer.axes + 1, .extents = {element_bytes}, .stride_bytes = {1}};
    std::copy_n(outer.extents, outer.axes, bytes.layout.extents + 1);
    std::copy_n(outer.stride_bytes, outer.axes, bytes.layout.stride_bytes + 1);
  }
  return bytes;
}

}  // namespace assay
