#include "harness/check/reference.hpp"

#include "base/collect.hpp"
#include "base/parallel.hpp"
#include "harness/check/equivalents.hpp"
#include "harness/check/host_view.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace assay {
namespace {

// A softmax or a scan has as many outputs as inputs, yet sums many terms for each. Allowing for
// this many keeps the bound some sixty times below half precision.
constexpr double terms_that_may_hide = 1024;

/// The longest axis of an input that the output lacks. Python callers seldom state their work.
double longest_reduced_axis(const Declaration& declaration, const detail::BufferSpec& output) {
  std::size_t longest = 1;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    for (const std::size_t extent : std::span(buffer.spec.extents, buffer.spec.rank)) {
      const bool is_kept = std::ranges::count(std::span(output.extents, output.rank), extent) > 0;
      // An output that is as large as the input may be the same elements in another shape.
      if (buffer.given && !is_kept && buffer.spec.size > output.size) {
        longest = std::max(longest, extent);
      }
    }
  }
  return static_cast<double>(longest);
}

double inferred_terms(const Declaration& declaration, const detail::BufferSpec& output) {
  double largest_input = 1;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    largest_input =
        std::max(largest_input, buffer.is_read() ? static_cast<double>(buffer.spec.size) : 0);
  }
  const double work = std::max(largest_input, declaration.total_work().flops / 2);
  return std::max({work / static_cast<double>(output.size),
                   std::min(largest_input, terms_that_may_hide),
                   longest_reduced_axis(declaration, output)});
}

void evaluate_on_host(const Expected& expected, Region values) {
  const detail::ExpectationSpec& spec = expected.stated();
  if (spec.on_host) {
    std::memset(values.data, 0, values.bytes);
    spec.on_host({.values = values.data});
    return;
  }
  constexpr double terms_per_thread = 1 << 16;
  const auto grain = static_cast<std::size_t>(std::ceil(terms_per_thread / expected.terms));
  parallel_for(expected.size(), grain, [&](std::size_t begin, std::size_t end) {
    spec.by_element({.values = values.data, .begin = begin, .end = end});
  });
}

}  // namespace

ReferenceKind reference_kind(const DeclaredBuffer& output, bool on_gpu) {
  const detail::ExpectationSpec& spec = output.spec.expectation;
  if (output.reference) {
    return *output.reference;
  }
  if (on_gpu && spec.on_gpu) {
    return ReferenceKind::gpu;
  }
  if (spec.by_element || spec.on_host) {
    return ReferenceKind::host;
  }
  return spec.predicate && !spec.by_baseline ? ReferenceKind::predicate : ReferenceKind::baseline;
}

double Expected::root_mean_square() const {
  return std::sqrt(profile.squares / std::max(1.0, static_cast<double>(required_count))) / unit;
}

double Expected::leading_size() const {
  return profile.squares > 0 ? std::sqrt(profile.fourth_powers / profile.squares) / unit : 0;
}

Reference::Reference(CheckingDevice& device, Declaration& declaration,
                     std::optional<ReferenceKind> kind)
    : device_(device), declaration_(declaration) {
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    const ReferenceKind its_kind = kind.value_or(reference_kind(buffer, device.info().is_gpu()));
    if (!buffer.is_checked() || its_kind == ReferenceKind::predicate) {
      continue;
    }
    const double stated = buffer.spec.expectation.terms;
    for (const Part& part : buffer.parts()) {
      outputs_.push_back({.part = part,
                          .kind = its_kind,
                          .terms = stated > 0 ? stated : inferred_terms(declaration, buffer.spec),
                          .values = device.allocate(buffer.spec.size * wide_bytes),
                          .required_count = buffer.spec.size});
    }
  }
}

bool Reference::uses(ReferenceKind kind) const {
  return std::ranges::find(outputs_, kind, &Expected::kind) != outputs_.end();
}

std::span<Expected> Reference::parts_of(const DeclaredBuffer& buffer) {
  const auto is_of_buffer = [&](const Expected& expected) {
    return expected.part.buffer == &buffer;
  };
  const auto first = std::ranges::find_if(outputs_, is_of_buffer);
  return {first, std::find_if_not(first, outputs_.end(), is_of_buffer)};
}

void Reference::evaluate_into(const Expected& expected, Region values) {
  if (expected.kind == ReferenceKind::gpu) {
    device_.set(values, 0);
    expected.stated().on_gpu({.stream = device_.stream(), .values = values.data});
  } else if (device_.info().is_gpu()) {
    const Allocation staging = allocate_on_host(values.bytes);
    evaluate_on_host(expected, {staging.get(), values.bytes});
    device_.upload(values, staging.get());
  } else {
    evaluate_on_host(expected, values);
  }
}

void Reference::evaluate(const DeclaredBuffer& buffer, std::span<Expected> parts) {
  if (!buffer.is_structure()) {
    evaluate_into(parts.front(), {parts.front().values.get(), buffer.spec.size * wide_bytes});
    return;
  }
  const Allocation structs = device_.allocate(buffer.bytes());
  evaluate_into(parts.front(), {structs.get(), buffer.bytes()});
  for (const Expected& field : parts) {
    device_.widen(field.part.in_dense(structs.get()), field.values.get());
  }
  device_.synchronize();
}

void Reference::compute(const Workspace& workspace, const Launch& run_baseline) {
  if (const auto& python = declaration_.python()) {
    python->compute(outputs_.front().kind, collect<void*>(outputs_, [](const Expected& expected) {
                      return expected.values.get();
                    }));
  } else {
    evaluate_declared(workspace, run_baseline);
  }
  for (Expected& expected : outputs_) {
    measure(expected);
  }
}

void Reference::evaluate_declared(const Workspace& workspace, const Launch& run_baseline) {
  std::optional<HostView> view;
  if (uses(ReferenceKind::host) ||
      std::ranges::any_of(outputs_, has_equivalents, &Expected::stated)) {
    view.emplace(device_, declaration_, workspace);
  }
  for (const DeclaredBuffer& buffer : declaration_.buffers()) {
    if (const auto parts = parts_of(buffer);
        !parts.empty() && parts.front().kind != ReferenceKind::baseline) {
      evaluate(buffer, parts);
    }
  }
  device_.synchronize();
  if (uses(ReferenceKind::baseline)) {  // Last, because it overwrites the inouts.
    run_baseline();
  }
  for (const Expected& expected : outputs_) {
    if (expected.kind == ReferenceKind::baseline) {
      device_.widen(expected.part.in(expected.part.spec().data), expected.values.get());
    }
  }
  for (const DeclaredBuffer& buffer : declaration_.buffers()) {
    if (const auto parts = parts_of(buffer);
        !parts.empty() && has_equivalents(buffer.spec.expectation)) {
      make_reference_canonical(device_, parts);
    }
  }
}

void Reference::measure(Expected& expected) {
  expected.sensitivity.reset();
  expected.sensitivity_among_ties.reset();
  expected.unit = 1;
  expected.profile = device_.profile(expected.wide_array(), expected.unit);
  const double largest = expected.profile.largest();
  if (largest > 1e60 || (largest < 1e-60 && largest > 0)) {  // Fourth powers would leave the range.
    expected.unit = 1 / std::max(largest, DBL_MIN);
    expected.profile = device_.profile(expected.wide_array(), expected.unit);
  }
}

}  // namespace assay
