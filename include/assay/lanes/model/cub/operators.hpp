// CUB's operators and small types.
#pragma once

#include "../libcudacxx.hpp"
#include "../math.hpp"

#include <algorithm>
#include <iterator>

namespace assay::lanes::cub {

struct NullType {};

template <class Key, class Value>
struct KeyValuePair {
  KeyValuePair() = default;
  KeyValuePair(Key its_key, Value its_value) : key(its_key), value(its_value) {}

  Key key;
  Value value;
};

using Sum = std::plus<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
using Equality = std::equal_to<>;
using Inequality = std::not_equal_to<>;

// Of equal values, the one with the lower key wins.
struct ArgMax {
  template <class Pair>
  Pair operator()(const Pair& a, const Pair& b) const {
    return b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};

struct ArgMin {
  template <class Pair>
  Pair operator()(const Pair& a, const Pair& b) const {
    return b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a;
  }
};

/// Storage that runs no constructor, so that it may be shared or stand in a union.
template <class T>
struct Uninitialized {
  T& Alias() { return *reinterpret_cast<T*>(bytes); }

  alignas(T) unsigned char bytes[sizeof(T)];
};

template <class T>
struct DoubleBuffer {
  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}

  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }

  T* d_buffers[2] = {};
  int selector = 0;
};

/// The bits [begin, end) of a number, arranged so that they sort as the number does.
template <class Key>
std::uint64_t radix_of(Key key, int begin, int end) {
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
  std::uint64_t bits = to_word(key);
  if constexpr (!std::is_integral_v<Key>) {
    const bool is_negative = bits > sign;  // The two zeros sort as equal.
    bits = is_negative ? ~bits : bits | sign;
  } else if constexpr (std::is_signed_v<Key>) {
    bits ^= sign;
  }
  return end > begin ? bits << (64 - end) >> (64 - end + begin) : 0;
}

}  // namespace assay::lanes::cub
