#include "harness/problem/precisions.hpp"

#include "device/formats.hpp"

#include <algorithm>

namespace assay {
namespace {

Precision precision_of(ElementType type) {
  switch (type) {
    case ElementType::e2m1: return Precision::fp4;
    case ElementType::e4m3:
    case ElementType::e4m3_fnuz: return Precision::fp8_e4m3;
    case ElementType::e5m2:
    case ElementType::e5m2_fnuz: return Precision::fp8_e5m2;
    case ElementType::f16: return Precision::fp16;
    case ElementType::bf16: return Precision::bf16;
    case ElementType::f32: return Precision::fp32;
    case ElementType::f64: return Precision::fp64;
    default: return Precision::integer;
  }
}

ElementType narrowest_of(const std::vector<ElementType>& types) {
  return std::ranges::max(types, {}, [](ElementType type) { return format_of(type).roundoff; });
}

}  // namespace

DefaultPrecision default_precision(const std::deque<DeclaredBuffer>& buffers) {
  std::vector<ElementType> quantised;
  std::vector<ElementType> wider;
  std::size_t quantised_inputs = 0;
  for (const DeclaredBuffer& buffer : buffers) {
    if (!buffer.is_read() && !buffer.is_checked()) {
      continue;
    }
    for (const Part& part : buffer.parts()) {
      if (is_quantised_float(part.type)) {
        quantised.push_back(part.type);
        quantised_inputs += buffer.is_read() ? 1 : 0;
      } else if (is_floating(part.type)) {
        wider.push_back(part.type);
      }
    }
  }
  if (wider.empty()) {
    return quantised.empty()
               ? DefaultPrecision{Precision::integer, Precision::integer}
               : DefaultPrecision{precision_of(narrowest_of(quantised)), Precision::fp16};
  }
  const Precision wide = precision_of(narrowest_of(wider));
  // With one such input, as in quantised weights, the arithmetic is in the wider type.
  if (quantised_inputs < 2) {
    return {wide, wide};
  }
  // Matrix units add FP8 products with fewer bits than FP32 has.
  return {precision_of(narrowest_of(quantised)), wide == Precision::bf16 ? wide : Precision::fp16};
}

}  // namespace assay
