#pragma once

#include <assay/detail/abi.hpp>
#include <assay/random.hpp>

#include <cstddef>
#include <stdexcept>
#include <type_traits>

namespace assay {

/// A handle to memory that Assay owns. Capture it by value; it converts to T* at launch.
template <class T>
class Buffer {
 public:
  Buffer(detail::Declarations& owner, detail::BufferSpec& spec) : owner_(&owner), spec_(&spec) {}

  /// The memory on the device under test, aligned to 256 bytes. Ask at every launch: it may move.
  [[nodiscard]] T* data() const {
    if (spec_->data == nullptr) {
      throw std::logic_error(
          "a buffer has no memory while the problem is declared; capture the buffer itself and "
          "take its pointer inside the variant");
    }
    return static_cast<T*>(spec_->data);
  }
  operator T*() const { return data(); }

  [[nodiscard]] std::size_t size() const { return spec_->size; }
  [[nodiscard]] std::size_t extent(std::size_t axis) const {
    return axis < spec_->rank ? spec_->extents[axis] : 1;
  }

  /// An input's value before any variant ran, as double or a 64-bit integer. For references.
  [[nodiscard]] detail::Wide<T> host(std::size_t index) const {
    if (spec_->host == nullptr) {
      throw std::logic_error("host() reads an input, and only inside a host reference");
    }
    if (index >= spec_->size) {
      throw std::out_of_range("host() was asked for an element past the end of its buffer");
    }
    return detail::widen(static_cast<const detail::Stored<T>*>(spec_->host)[index]);
  }

  /// Draws an input from [low, high).
  Buffer uniform(double low, double high) {
    spec_->fill.has_range = true;
    spec_->fill.low = low;
    spec_->fill.high = high;
    return *this;
  }

  /// Fills an input with `value(index)` or `value(index, random)`, in order, on one thread.
  /// Only the second form gives new values for each check, which is what exposes a cached answer.
  template <class Function>
  Buffer fill(Function value) {
    constexpr bool seeded = std::is_invocable_v<Function&, std::size_t, Random&>;
    spec_->fill.callback_is_seeded = seeded;
    spec_->fill.callback = detail::make_callback(*owner_, [value](const detail::Call& call) {
      Function next = value;  // A closure with state starts afresh for each fill.
      [[maybe_unused]] Random random(call.seed);
      auto* values = static_cast<detail::Stored<T>*>(call.values);
      for (std::size_t index = call.begin; index < call.end; ++index) {
        if constexpr (std::is_invocable_v<Function&, std::size_t, Random&>) {
          values[index] = detail::narrow<T>(next(index, random));
        } else {
          values[index] = detail::narrow<T>(next(index));
        }
      }
    });
    return *this;
  }

 private:
  friend class Problem;

  detail::Declarations* owner_;
  detail::BufferSpec* spec_;
};

}  // namespace assay
