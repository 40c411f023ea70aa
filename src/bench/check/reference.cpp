#include "bench/check/reference.hpp"

#include "base/parallel.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace assay {
namespace {

// A softmax or a scan has as many outputs as inputs, yet sums many terms for each. Allowing for
// this many keeps the bound some sixty times below half precision.
constexpr double terms_that_may_hide = 1024;

double inferred_terms(const Declaration& declaration, std::size_t output_size) {
  double largest_input = 1;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    largest_input =
        std::max(largest_input, buffer.is_read() ? static_cast<double>(buffer.spec.size) : 0);
  }
  const double work = std::max(largest_input, declaration.total_work().flops / 2);
  return std::max(work / static_cast<double>(output_size),
                  std::min(largest_input, terms_that_may_hide));
}

/// Lets host() read the inputs while it lives.
class HostView {
 public:
  HostView(Device& device, Declaration& declaration) : declaration_(declaration) {
    for (DeclaredBuffer& buffer : declaration.buffers()) {
      if (!buffer.is_read()) {
        continue;
      }
      buffer.spec.host = buffer.spec.data;
      if (device.info().is_gpu()) {
        auto& copy =
            copies_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(buffer.bytes()));
        device.download(copy.get(), {buffer.spec.data, buffer.bytes()});
        buffer.spec.host = copy.get();
      }
    }
  }
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView() {
    for (DeclaredBuffer& buffer : declaration_.buffers()) {
      buffer.spec.host = nullptr;
    }
  }

 private:
  Declaration& declaration_;
  std::vector<std::unique_ptr<std::byte[]>> copies_;
};

void evaluate(const Expected& expected, void* values) {
  const detail::ExpectationSpec& spec = expected.output->expectation;
  if (spec.on_host) {
    std::memset(values, 0, expected.output->size * wide_bytes);
    spec.on_host({.values = values});
    return;
  }
  constexpr double terms_per_thread = 1 << 16;
  const auto grain = static_cast<std::size_t>(std::ceil(terms_per_thread / expected.terms));
  parallel_for(expected.output->size, grain, [&](std::size_t begin, std::size_t end) {
    spec.by_element({.values = values, .begin = begin, .end = end});
  });
}

}  // namespace

ReferenceKind reference_kind(const detail::BufferSpec& output, bool on_gpu) {
  const detail::ExpectationSpec& spec = output.expectation;
  if (on_gpu && spec.on_gpu) {
    return ReferenceKind::gpu;
  }
  return spec.by_element || spec.on_host ? ReferenceKind::host : ReferenceKind::baseline;
}

double Expected::root_mean_square() const {
  return std::sqrt(profile.squares / static_cast<double>(output->size)) / unit;
}

Reference::Reference(Device& device, Declaration& declaration)
    : device_(device), declaration_(declaration) {
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    if (buffer.is_checked()) {
      const double stated = buffer.spec.expectation.terms;
      outputs_.push_back(
          {.output = &buffer.spec,
           .kind = reference_kind(buffer.spec, device.info().is_gpu()),
           .terms = stated > 0 ? stated : inferred_terms(declaration, buffer.spec.size),
           .values = device.allocate(buffer.spec.size * wide_bytes)});
    }
  }
}

bool Reference::uses(ReferenceKind kind) const {
  return std::ranges::find(outputs_, kind, &Expected::kind) != outputs_.end();
}

void Reference::compute_on_host() {
  const HostView view(device_, declaration_);
  for (const Expected& expected : outputs_) {
    if (expected.kind != ReferenceKind::host) {
      continue;
    }
    if (device_.info().is_gpu()) {
      const std::size_t bytes = expected.output->size * wide_bytes;
      const auto staging = std::make_unique_for_overwrite<std::byte[]>(bytes);
      evaluate(expected, staging.get());
      device_.upload({expected.values.get(), bytes}, staging.get());
    } else {
      evaluate(expected, expected.values.get());
    }
  }
}

void Reference::compute(const Launch& run_baseline) {
  if (uses(ReferenceKind::host)) {
    compute_on_host();
  }
  for (const Expected& expected : outputs_) {
    if (expected.kind == ReferenceKind::gpu) {
      device_.set({expected.values.get(), expected.output->size * wide_bytes}, 0);
      expected.output->expectation.on_gpu(
          {.stream = device_.stream(), .values = expected.values.get()});
    }
  }
  device_.synchronize();
  if (uses(ReferenceKind::baseline)) {  // Last, because it overwrites the inouts.
    run_baseline();
  }
  for (Expected& expected : outputs_) {
    if (expected.kind == ReferenceKind::baseline) {
      device_.widen(expected.array(), expected.values.get());
    }
    measure(expected);
  }
}

void Reference::measure(Expected& expected) {
  const Array values{expected.values.get(), expected.output->type, expected.output->size};
  expected.unit = 1;
  expected.profile = device_.profile(values, expected.unit);
  const double largest = expected.profile.largest;
  if (largest > 1e100 || (largest < 1e-100 && largest > 0)) {  // Squares would leave the range.
    expected.unit = 1 / std::max(largest, DBL_MIN);
    expected.profile = device_.profile(values, expected.unit);
  }
  expected.typical_size = expected.root_mean_square();
}

}  // namespace assay
