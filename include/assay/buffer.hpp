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

  /// The memory on the device under test, aligned to 256 bytes unless it is declared `unaligned`.
  /// Ask at every launch: it may move.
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

  /// How many elements apart two neighbours on this axis lie in memory.
  [[nodiscard]] std::size_t stride(std::size_t axis) const {
    if (axis < spec_->stride_count) {
      return spec_->strides[axis];
    }
    std::size_t dense = 1;
    for (std::size_t inner = axis + 1; inner < spec_->rank; ++inner) {
      dense *= spec_->extents[inner];
    }
    return dense;
  }

  /// An input's value before any variant ran, as double or a 64-bit integer. For references.
  /// The index is row-major, whatever the strides.
  [[nodiscard]] detail::Wide<T> host(std::size_t index) const {
    if (spec_->host == nullptr) {
      throw std::logic_error("host() reads an input, and only inside a host reference");
    }
    if (index >= spec_->size) {
      throw std::out_of_range("host() was asked for an element past the end of its buffer");
    }
    return detail::load<T>(spec_->host, index);
  }

  /// Like host, for what a variant left in an output. For predicates.
  [[nodiscard]] detail::Wide<T> result(std::size_t index) const {
    if (spec_->result == nullptr) {
      throw std::logic_error("result() reads an output, and only inside expect_that");
    }
    if (index >= spec_->size) {
      throw std::out_of_range("result() was asked for an element past the end of its buffer");
    }
    return detail::load<T>(spec_->result, index);
  }

  /// Makes it a view with one stride an axis, in elements. Variants must leave the gaps alone.
  template <class... Sizes>
  Buffer strides(Sizes... elements) {
    static_assert(sizeof...(Sizes) <= detail::max_rank, "a buffer has at most eight axes");
    spec_->stride_count = 0;
    ((spec_->strides[spec_->stride_count++] = static_cast<std::size_t>(elements)), ...);
    return *this;
  }

  /// Says that callers may pass a pointer that is aligned only as T is, and has that checked.
  Buffer unaligned() {
    spec_->may_be_unaligned = true;
    return *this;
  }

  /// Names the members of a struct that hold values: numbers, or arrays of numbers. Each is drawn
  /// and checked as its own type is, and the rest of the struct is ignored.
  template <class... Members>
  Buffer fields(Members... members) {
    const T sample{};
    spec_->field_count = 0;
    (add_field(sample, sample.*members), ...);
    return *this;
  }

  /// Draws an input from [low, high). No check leaves that range, unless `domain` is wider.
  Buffer uniform(double low, double high) {
    spec_->fill.has_range = true;
    spec_->fill.low = low;
    spec_->fill.high = high;
    return *this;
  }

  /// Draws an input from a normal distribution.
  Buffer normal(double mean = 0, double deviation = 1) {
    spec_->fill.is_normal = true;
    spec_->fill.mean = mean;
    spec_->fill.deviation = deviation;
    return *this;
  }

  /// All the values that callers may pass; an end may be infinite. No check leaves it, and a wrong
  /// answer anywhere in it is a failure.
  Buffer domain(double low, double high) {
    spec_->fill.has_domain = true;
    spec_->fill.domain_low = low;
    spec_->fill.domain_high = high;
    return *this;
  }

  /// Values that callers mix in with the others, such as NAN, -INFINITY or a padding index.
  template <class... Values>
  Buffer may_hold(Values... values) {
    static_assert(sizeof...(Values) <= detail::max_special_values, "name at most eight values");
    spec_->fill.special_count = 0;
    ((spec_->fill.specials[spec_->fill.special_count++] = static_cast<double>(values)), ...);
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
      for (std::size_t index = call.begin; index < call.end; ++index) {
        if constexpr (std::is_invocable_v<Function&, std::size_t, Random&>) {
          detail::store<T>(call.values, index, next(index, random));
        } else {
          detail::store<T>(call.values, index, next(index));
        }
      }
    });
    return *this;
  }

 private:
  friend class Problem;

  template <class Member>
  void add_field(const T& sample, const Member& member) {
    if constexpr (std::is_array_v<Member>) {
      for (const auto& element : member) {
        add_field(sample, element);
      }
    } else {
      static_assert(!detail::is_structure<Member> && !detail::is_packed<Member>,
                    "a field is a number or an array of numbers");
      if (spec_->field_count == detail::max_fields) {
        throw std::length_error("a struct has at most 32 fields; declare its scalars instead");
      }
      const auto offset =
          reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&sample);
      spec_->fields[spec_->field_count++] = {detail::element_type_of<Member>,
                                             static_cast<std::size_t>(offset)};
    }
  }

  detail::Declarations* owner_;
  detail::BufferSpec* spec_;
};

}  // namespace assay
