#include "harness/problem/validate.hpp"

#include "base/error.hpp"
#include "device/formats.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace assay {
namespace {

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

/// Whether the values of [low, high) fit the type.
bool holds_range(ElementType type, double low, double high) {
  if (is_floating(type)) {
    return std::isfinite(high - low);
  }
  const Format& format = format_of(type == ElementType::boolean ? ElementType::u8 : type);
  return low >= format.lowest && high <= format.highest + 1;
}

bool holds_value(ElementType type, double value) {
  const Format& format = format_of(type);
  if (std::isnan(value)) {
    return format.nan_byte.has_value();
  }
  if (std::isinf(value)) {
    return type == ElementType::e5m2 || (is_floating(type) && !is_quantised_float(type));
  }
  return value >= format.lowest && value <= format.highest &&
         (is_floating(type) || value == std::floor(value));
}

void validate_values(const Part& part) {
  const detail::FillSpec& fill = part.spec().fill;
  if (fill.has_range && (fill.low >= fill.high || !holds_range(part.type, fill.low, fill.high))) {
    throw bad_input("uniform({}, {}) of '{}' is empty or outside its type; give low < high",
                    fill.low, fill.high, part.name);
  }
  if (fill.is_normal &&
      (!std::isfinite(fill.mean) || !is_amount(fill.deviation) || fill.deviation == 0)) {
    throw bad_input("normal({}, {}) of '{}' needs a finite mean and a positive deviation",
                    fill.mean, fill.deviation, part.name);
  }
  const Format& format = format_of(part.type);
  const bool is_ordered = fill.domain_low < fill.domain_high;  // Not if either is NaN.
  const bool is_outside_type =
      fill.domain_low >= format.highest || fill.domain_high <= format.lowest;
  if (fill.has_domain && (!is_ordered || is_outside_type)) {
    throw bad_input("domain({}, {}) of '{}' is empty or outside its type; give low < high",
                    fill.domain_low, fill.domain_high, part.name);
  }
  const bool leaves_domain =
      fill.has_range
          ? fill.low < fill.domain_low || fill.high > fill.domain_high
          : fill.is_normal && (fill.mean < fill.domain_low || fill.mean > fill.domain_high);
  if (fill.has_domain && leaves_domain) {
    throw bad_input("'{}' is drawn from outside its domain; widen the domain", part.name);
  }
  for (const double value : std::span(fill.specials, fill.special_count)) {
    if (!holds_value(part.type, value)) {
      throw bad_input("the type of '{}' cannot hold {}; take it out of may_hold", part.name, value);
    }
  }
}

void validate_fill(const DeclaredBuffer& buffer) {
  const detail::FillSpec& fill = buffer.spec.fill;
  const bool describes_draws = fill.is_normal || fill.has_domain || fill.special_count > 0;
  if (!buffer.is_read() && (fill.has_range || describes_draws || buffer.is_supplied())) {
    throw bad_input("'{}' is given values, but is not an input; declare it with input or inout",
                    buffer.spec.name);
  }
  if (describes_draws && buffer.is_supplied()) {
    throw bad_input(
        "'{}' takes its values from a function or a file, so normal, domain and may_hold would "
        "have no effect; remove one or the other",
        buffer.spec.name);
  }
  if (fill.is_normal && fill.has_range) {
    throw bad_input("'{}' is both uniform and normal; keep one, and limit it with domain",
                    buffer.spec.name);
  }
  std::ranges::for_each(buffer.parts(), validate_values);
}

void validate_structure(const DeclaredBuffer& buffer) {
  const detail::BufferSpec& spec = buffer.spec;
  if (spec.fill.npy_path != nullptr) {
    throw bad_input("'{}' holds structs, which a .npy file cannot give; use fill", spec.name);
  }
  const bool needs_fields = buffer.is_checked() || (buffer.is_read() && !buffer.is_supplied());
  if (needs_fields && spec.field_count == 0) {
    throw bad_input("'{}' holds structs; name their members, as in fields(&Point::x, &Point::y)",
                    spec.name);
  }
  for (const Part& part : buffer.parts()) {
    if (part.offset_bytes % size_of(part.type) != 0 ||
        spec.element.alignment < size_of(part.type)) {
      throw bad_input("'{}' is not aligned for its type; declare a packed struct as bytes",
                      part.name);
    }
  }
}

void validate_strides(const DeclaredBuffer& buffer) {
  const detail::BufferSpec& spec = buffer.spec;
  if (spec.stride_count != spec.rank || is_packed(spec.element.type)) {
    throw bad_input("'{}' needs one stride for each of its {} axes, and values that are not packed",
                    spec.name, spec.rank);
  }
  std::vector<std::size_t> axes(spec.rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](std::size_t axis) { return spec.strides[axis]; });
  double reach = 1;
  for (const std::size_t axis : axes) {
    const auto stride = static_cast<double>(spec.strides[axis]);
    if (spec.extents[axis] > 1 && stride < reach) {
      throw bad_input(
          "the strides of '{}' make elements overlap; for a broadcast, declare the smaller buffer",
          spec.name);
    }
    reach += stride * (static_cast<double>(spec.extents[axis]) - 1);
  }
  if (reach > static_cast<double>(max_elements)) {
    throw bad_input("the strides of '{}' are negative, or reach past any memory", spec.name);
  }
}

void validate_freedom(const DeclaredBuffer& buffer) {
  const detail::BufferSpec& output = buffer.spec;
  const detail::ExpectationSpec& spec = output.expectation;
  if (spec.group > 0 && output.size % spec.group != 0) {
    throw bad_input("the {} elements of '{}' do not divide into groups of {}", output.size,
                    output.name, spec.group);
  }
  if (spec.score && (is_floating(output.element.type) || buffer.is_structure())) {
    throw bad_input("any_winner is for an output of indices, and '{}' holds none", output.name);
  }
  if ((spec.score || spec.is_unordered) && is_packed(output.element.type)) {
    throw bad_input("the packed values of '{}' cannot change places; use expect_that", output.name);
  }
}

void validate_expectation(const DeclaredBuffer& buffer, const Declaration& declaration) {
  const detail::ExpectationSpec& spec = buffer.spec.expectation;
  const bool serves_host =
      spec.by_element || spec.on_host || spec.by_baseline || spec.predicate || buffer.reference;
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
  validate_freedom(buffer);
}

}  // namespace

void validate(const Declaration& declaration) {
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    if (buffer.is_structure()) {
      validate_structure(buffer);
    }
    if (buffer.is_strided()) {
      validate_strides(buffer);
    }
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
