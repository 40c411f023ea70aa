// A declared buffer, and where its values lie in memory.
#pragma once

#include "device/elements.hpp"
#include "record/terms.hpp"

#include <assay/detail/abi.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct Part;

/// The values of a tensor that a Python caller passed. Both functions store on the device, in the
/// buffer's own layout.
struct GivenValues {
  std::function<void(Region)> store;
  std::function<void(Region, std::uint64_t seed)> make;  ///< If set, it gives every other set.
  bool is_fixed = false;                                 ///< Every set has the given values.
};

struct DeclaredBuffer {
  detail::BufferSpec spec;
  std::size_t body = 0;

  // Only a problem in Python has these.
  std::optional<GivenValues> given;
  std::optional<ReferenceKind> reference;
  std::size_t shift_bytes = 0;  ///< Past an aligned address, as the caller's tensor is.
  bool is_unchecked = false;    ///< A variant may write it, but it holds no result.

  /// What `spec.data` points into. A view that the user's code keeps must keep this too.
  std::weak_ptr<void> allocation;

  [[nodiscard]] bool is_read() const {
    return spec.role == detail::Role::input || spec.role == detail::Role::inout;
  }
  [[nodiscard]] bool is_checked() const {
    return (spec.role == detail::Role::output || spec.role == detail::Role::inout) && !is_unchecked;
  }
  /// Whether a function, a file or the caller gives its values in every set.
  [[nodiscard]] bool is_supplied() const {
    return spec.fill.callback || spec.fill.npy_path != nullptr ||
           (given && (given->make || given->is_fixed));
  }

  /// Whether another seed gives other values.
  [[nodiscard]] bool is_seeded() const {
    if (given) {
      return !given->is_fixed;
    }
    return is_read() && spec.fill.npy_path == nullptr &&
           (!spec.fill.callback || spec.fill.callback_is_seeded);
  }
  [[nodiscard]] bool is_strided() const { return spec.stride_count > 0; }
  [[nodiscard]] bool is_structure() const { return spec.element.type == ElementType::structure; }

  /// Of its elements, without the gaps of a strided view.
  [[nodiscard]] std::size_t bytes() const;

  /// From its first element to the end of its last.
  [[nodiscard]] std::size_t span_bytes() const;

  /// One for a buffer of numbers, and one for each field of a struct.
  [[nodiscard]] std::vector<Part> parts() const;

  /// The bytes of its elements, without the gaps, if the buffer starts at `memory`.
  [[nodiscard]] Array element_bytes_in(void* memory) const;

  /// Copy between the declared layout and a dense one, on the host.
  void gather(const std::byte* span, std::byte* dense) const;
  void scatter(const std::byte* dense, std::byte* span) const;
};

/// The values of one type in a buffer: all of it, or one field of its struct.
struct Part {
  const DeclaredBuffer* buffer = nullptr;
  ElementType type = ElementType::f32;
  std::size_t offset_bytes = 0;
  std::string name;  ///< "x", or "x.field2".

  [[nodiscard]] const detail::BufferSpec& spec() const { return buffer->spec; }

  /// Its values, if the buffer starts at `memory`.
  [[nodiscard]] Array in(void* memory) const;
  [[nodiscard]] Array in_dense(void* memory) const;
};

/// The same memory as single bytes.
Array as_bytes(const Array& array, std::size_t element_bytes);

}  // namespace assay
