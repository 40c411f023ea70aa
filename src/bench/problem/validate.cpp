#include "bench/problem/validate.hpp"

#include "base/error.hpp"
#include "device/elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay {
namespace {

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

void validate_fill(const DeclaredBuffer& buffer) {
  const detail::FillSpec& fill = buffer.spec.fill;
  if (!buffer.is_read() && (fill.has_range || fill.callback || fill.npy_path != nullptr)) {
    throw bad_input("'{}' is given values, but is not an input; declare it with input or inout",
                    buffer.spec.name);
  }
  const bool type_holds_range = visit_type(buffer.spec.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return fill.low >= static_cast<double>(std::numeric_limits<T>::min()) &&
             fill.high <= static_cast<double>(std::numeric_limits<T>::max()) + 1;
    } else {
      return std::isfinite(fill.high - fill.low);
    }
  });
  if (fill.has_range && (fill.low >= fill.high || !type_holds_range)) {
    throw bad_input("uniform({}, {}) of '{}' is empty or outside its type; give low < high",
                    fill.low, fill.high, buffer.spec.name);
  }
}

void validate_expectation(const DeclaredBuffer& buffer, const Declaration& declaration) {
  const detail::ExpectationSpec& spec = buffer.spec.expectation;
  const bool serves_host = spec.by_element || spec.on_host || spec.by_baseline;
  if (!buffer.is_checked()) {
    if (serves_host || spec.on_gpu) {
      throw bad_input("'{}' has a reference, but is not an output; declare it with output or inout",
                      buffer.spec.name);
    }
    return;
  }
  const bool is_unused_here = declaration.primary_baseline() == nullptr;
  if (!serves_host && !(spec.on_gpu && (declaration.is_for_gpu() || is_unused_here))) {
    throw bad_input(
        "output '{}' has no reference on this device, so it cannot be checked; call "
        "expect or expect_baseline",
        buffer.spec.name);
  }
  if (!std::ranges::all_of(std::array{spec.terms, spec.scale, spec.relative, spec.absolute},
                           is_amount)) {
    throw bad_input("the tolerance, terms and scale of '{}' must be finite and not negative",
                    buffer.spec.name);
  }
}

}  // namespace

void validate(const Declaration& declaration) {
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    validate_fill(buffer);
    validate_expectation(buffer, declaration);
  }
  if (std::ranges::none_of(declaration.buffers(), &DeclaredBuffer::is_checked)) {
    throw bad_input("the problem has nothing to check; declare an output or an inout");
  }
  if (declaration.variants().empty()) {
    throw bad_input("the problem has nothing to run; declare a baseline or a variant");
  }
  const Work work = declaration.total_work();
  if (!std::ranges::all_of(std::array{work.flops, work.bytes, work.items}, is_amount)) {
    throw bad_input("flops, bytes and items must be finite and not negative");
  }
  for (const auto list : {detail::ShapeList::standard, detail::ShapeList::all}) {
    for (const Shape& shape : declaration.listed_shapes(list)) {
      if (shape.size() != declaration.dims().size() || std::ranges::count(shape, 0) > 0) {
        throw bad_input("the listed shape {} needs a value of 1 or more for each of the {} dims",
                        shape_text(shape), declaration.dims().size());
      }
    }
  }
}

}  // namespace assay
