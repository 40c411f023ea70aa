#include "harness/check/footprint.hpp"

#include "device/elements.hpp"
#include "harness/check/reference.hpp"

#include <set>

namespace assay {

std::vector<bool> needed_buffers(const Declaration& declaration, const std::vector<Result>& rows) {
  std::set<std::size_t> bodies{0};
  const auto include = [&](const DeclaredVariant* variant) {
    if (variant != nullptr) {
      bodies.insert(variant->body);
    }
  };
  for (const Result& row : rows) {
    include(row.skip_reason.empty() ? declaration.find_variant(row.variant) : nullptr);
  }
  include(declaration.primary_baseline());  // It may serve as the reference.
  std::vector<bool> needed;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    needed.push_back(bodies.contains(buffer.body));
  }
  return needed;
}

Footprint footprint_of(const Declaration& declaration, const std::vector<bool>& needed) {
  Footprint footprint;
  double input_bytes = 0;
  double host_reference_bytes = 0;
  for (std::size_t index = 0; index < needed.size(); ++index) {
    const DeclaredBuffer& buffer = declaration.buffers()[index];
    if (!needed[index]) {
      continue;
    }
    const auto bytes = static_cast<double>(buffer.span_bytes());
    const auto expected = static_cast<double>(
        buffer.is_checked() ? buffer.spec.size * buffer.parts().size() * wide_bytes : 0);
    const double pristine = buffer.spec.role == detail::Role::inout ? bytes : 0;
    const double gaps = buffer.is_checked() && buffer.is_strided() ? bytes : 0;
    footprint.device_bytes += bytes + pristine + gaps + expected + 2 * guard_bytes;
    footprint.host_bytes +=
        buffer.is_supplied() && !buffer.given ? bytes * (buffer.is_seeded() ? 3 : 1) : 0;
    // An FP64 copy of each argument and result. Its other temporaries are not known.
    footprint.reference_bytes +=
        declaration.python() ? static_cast<double>(buffer.spec.size * wide_bytes) : 0;
    input_bytes += buffer.is_read() ? bytes : 0;
    if (declaration.is_for_gpu() && reference_kind(buffer, true) == ReferenceKind::host) {
      host_reference_bytes = std::max(host_reference_bytes, expected);
    }
  }
  footprint.host_bytes += host_reference_bytes > 0 ? host_reference_bytes + input_bytes : 0;
  return footprint;
}

}  // namespace assay
