// HIP's vectors have operators on AMD; CUDA's have none.
#pragma once

#include "vectors.hpp"

#include <type_traits>

namespace assay::lanes {

template <class V, class... Options>
constexpr bool is_among = (std::is_same_v<V, Options> || ...);

#define ASSAY_LANES_SIZES(name) name##1, name##2, name##3, name##4
template <class V>
constexpr bool is_vector =
    is_among<V, ASSAY_LANES_SIZES(char), ASSAY_LANES_SIZES(uchar), ASSAY_LANES_SIZES(short),
             ASSAY_LANES_SIZES(ushort), ASSAY_LANES_SIZES(int), ASSAY_LANES_SIZES(uint),
             ASSAY_LANES_SIZES(long), ASSAY_LANES_SIZES(ulong), ASSAY_LANES_SIZES(longlong),
             ASSAY_LANES_SIZES(ulonglong), ASSAY_LANES_SIZES(float), ASSAY_LANES_SIZES(double)>;
#undef ASSAY_LANES_SIZES

/// The vector type of an operation on two like vectors, or on a vector and a number.
template <class A, class B>
using VectorOf =
    std::enable_if_t<(is_vector<A> && (std::is_same_v<A, B> || std::is_arithmetic_v<B>)) ||
                         (is_vector<B> && std::is_arithmetic_v<A>),
                     std::conditional_t<is_vector<A>, A, B>>;

template <class V>
constexpr unsigned component_count = sizeof(V) / sizeof(V::x);

template <class V, class Operand>
decltype(V::x) component(const Operand& operand, unsigned index) {
  if constexpr (is_vector<Operand>) {
    return (&operand.x)[index];
  } else {
    return operand;
  }
}

}  // namespace assay::lanes

#define ASSAY_LANES_OPERATOR(symbol)                                                             \
  template <class A, class B, class V = assay::lanes::VectorOf<A, B>>                            \
  V operator symbol(const A& a, const B& b) {                                                    \
    V result;                                                                                    \
    for (unsigned i = 0; i < assay::lanes::component_count<V>; ++i) {                            \
      (&result.x)[i] = assay::lanes::component<V>(a, i) symbol assay::lanes::component<V>(b, i); \
    }                                                                                            \
    return result;                                                                               \
  }                                                                                              \
  template <class A, class B, class V = assay::lanes::VectorOf<A, B>>                            \
  V& operator symbol## = (A & a, const B& b) {                                                   \
    return a = a symbol b;                                                                       \
  }
ASSAY_LANES_OPERATOR(+)
ASSAY_LANES_OPERATOR(-)
ASSAY_LANES_OPERATOR(*)
ASSAY_LANES_OPERATOR(/)
ASSAY_LANES_OPERATOR(%)
ASSAY_LANES_OPERATOR(&)
ASSAY_LANES_OPERATOR(|)
ASSAY_LANES_OPERATOR(^)
#undef ASSAY_LANES_OPERATOR

template <class V, class = assay::lanes::VectorOf<V, V>>
V operator-(const V& value) {
  return value * -1;
}

template <class V, class = assay::lanes::VectorOf<V, V>>
bool operator==(const V& a, const V& b) {
  bool is_equal = true;
  for (unsigned i = 0; i < assay::lanes::component_count<V>; ++i) {
    is_equal = is_equal && (&a.x)[i] == (&b.x)[i];
  }
  return is_equal;
}

template <class V, class = assay::lanes::VectorOf<V, V>>
bool operator!=(const V& a, const V& b) {
  return !operator== <V>(a, b);
}
