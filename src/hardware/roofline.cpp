#include "hardware/roofline.hpp"

#include "base/units.hpp"
#include "hardware/peaks.hpp"

#include <fmt/core.h>

namespace assay::hardware {
namespace {

// Decides which peak binds where DRAM's ridge point is unknown or, in the cache, beside the point.
constexpr double nominal_ridge_flops_per_byte = 4;

bool fits_cache(const Work& work, const DeviceInfo& device) {
  return work.working_set_bytes <= static_cast<double>(device.cache_bytes);
}

}  // namespace

Rate rate_of(const Work& work, double time_ns, Precision precision, const DeviceInfo& device) {
  const double seconds = time_ns * 1e-9;
  Rate rate{.gbs = work.bytes / time_ns, .fits_cache = fits_cache(work, device)};
  if (work.flops > 0) {
    rate.tflops = work.flops / seconds / 1e12;
  }
  if (work.items > 0) {
    rate.items_per_second = work.items / seconds;
  }

  const Peak memory = memory_peak(device);
  const Peak compute = compute_peak(device, precision);
  const double ridge = memory.per_second && compute.per_second && !rate.fits_cache
                           ? *compute.per_second / *memory.per_second
                           : nominal_ridge_flops_per_byte;
  rate.compute_bound = work.flops > ridge * work.bytes;
  if (!rate.compute_bound && rate.fits_cache) {
    rate.peak =
        fmt::format("the working set of {} fits the {} cache, so this is not DRAM bandwidth",
                    format_bytes(work.working_set_bytes),
                    format_bytes(static_cast<double>(device.cache_bytes)));
    return rate;
  }
  const Peak& peak = rate.compute_bound ? compute : memory;
  rate.peak = peak.derivation;
  if (peak.per_second) {
    const double amount = rate.compute_bound ? work.flops : work.bytes;
    rate.percent_of_peak = 100 * amount / seconds / *peak.per_second;
  }
  return rate;
}

std::optional<std::string> ceiling_violation(const Work& work, double time_ns, Precision precision,
                                             const DeviceInfo& device) {
  constexpr std::string_view causes = "work was skipped, cached or not timed, or it is overstated";
  const double seconds = time_ns * 1e-9;
  if (const auto ceiling = compute_ceiling(device, precision);
      ceiling && work.flops / seconds > *ceiling) {
    return fmt::format("{} TFLOP/s is above the device's {} ceiling of {}: {}",
                       format_figure(work.flops / seconds / 1e12), name_of(precision),
                       format_figure(*ceiling / 1e12), causes);
  }
  // A cacheful of reads may hit, and a cacheful of writes may still be there at the end.
  const double through_dram = work.bytes - 2 * static_cast<double>(device.cache_bytes);
  if (const auto ceiling = memory_peak(device).per_second;
      ceiling && !fits_cache(work, device) && through_dram / seconds > *ceiling) {
    return fmt::format("{} GB/s is above the device's DRAM ceiling of {}: {}",
                       format_figure(work.bytes / time_ns), format_figure(*ceiling / 1e9), causes);
  }
  return std::nullopt;
}

}  // namespace assay::hardware
