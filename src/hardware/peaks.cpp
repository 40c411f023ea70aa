#include "hardware/peaks.hpp"

#include "base/text.hpp"
#include "hardware/architectures.hpp"
#include "hardware/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::hardware {
namespace {

// In the order of PeakKind.
constexpr std::array<Engine, 14> all_engines{{
    {PeakKind::fp64, "FP64", "fp64", Unit::vector},
    {PeakKind::fp32, "FP32", "fp32", Unit::vector},
    {PeakKind::fp32_packed, "FP32 packed", "fp32", Unit::packed},
    {PeakKind::fp16, "FP16", "fp16", Unit::vector},
    {PeakKind::fp64_matrix, "FP64 matrix", "fp64", Unit::matrix},
    {PeakKind::fp32_matrix, "FP32 matrix", "fp32", Unit::matrix},
    {PeakKind::tf32_matrix, "TF32 matrix", "tf32", Unit::matrix},
    {PeakKind::fp16_matrix, "FP16 matrix", "fp16", Unit::matrix},
    {PeakKind::bf16_matrix, "BF16 matrix", "bf16", Unit::matrix},
    {PeakKind::fp8_matrix, "FP8 matrix", "fp8", Unit::matrix},
    {PeakKind::int8_matrix, "INT8 matrix", "int8", Unit::matrix},
    {PeakKind::fp4_matrix, "FP4 matrix", "fp4", Unit::matrix},
    {PeakKind::fp6_matrix, "FP6 matrix", "fp6", Unit::matrix},
    {PeakKind::int4_matrix, "INT4 matrix", "int4", Unit::matrix},
}};

/// Architectures that do two FP32 operations a lane, by packing or dual issue, and the multiples of
/// the catalogue's FP32 figure that ordinary and paired code reach.
struct Pairing {
  std::string_view architecture;
  std::string_view target;  ///< How the names of its targets begin.
  double ordinary;
  double paired;
};
constexpr std::array<Pairing, 6> pairings{{{"cdna2", "gfx90a", 1, 2},
                                           {"cdna3", "gfx94", 0.5, 1},
                                           {"cdna4", "gfx95", 0.5, 1},
                                           {"rdna3", "gfx110", 0.5, 1},
                                           {"rdna3.5", "gfx115", 0.5, 1},
                                           {"rdna4", "gfx120", 0.5, 1}}};

/// What the part's figure for this engine is multiplied by; 0 if it has no such engine.
double share_of(const Part& part, const Engine& engine) {
  const auto* pairing = std::ranges::find_if(pairings, [&](const Pairing& one) {
    return lower_case(part.text("arch")) == one.architecture ||
           lower_case(part.text("target")).starts_with(one.target);
  });
  if (engine.precision != "fp32" || engine.unit == Unit::matrix || pairing == pairings.end()) {
    return engine.unit == Unit::packed ? 0 : 1;
  }
  return engine.unit == Unit::packed ? pairing->paired : pairing->ordinary;
}

Peak with_value(Peak peak, double value, Basis basis, const std::string& how) {
  peak.value = value;
  peak.basis = basis;
  peak.derivation = fmt::format("{} = {:.1f} {}", how, value, peak.unit);
  return peak;
}

Peak without_value(Peak peak, std::string reason) {
  peak.derivation = std::move(reason);
  peak.unverified.clear();
  return peak;
}

class Deriver {
 public:
  Deriver(const DeviceInfo& device, const Part* part, bool is_real)
      : device_(device),
        part_(part),
        architecture_(architecture_of(device.architecture)),
        is_real_(is_real),
        is_whole_(part != nullptr &&
                  (!is_real || part->number("cu") == device.multiprocessors * part->dies())) {}

  [[nodiscard]] DeviceReport report() const {
    DeviceReport report{
        device_, part_ != nullptr ? std::optional(part_->name) : std::nullopt, {bandwidth()}};
    const std::optional<double> gbs = report.peaks.front().value;
    for (const Engine& engine : all_engines) {
      Peak& peak = report.peaks.emplace_back(rate(engine));
      if (peak.value && gbs) {
        peak.ridge_ops_per_byte = 1000 * *peak.value / *gbs;
      }
    }
    report.peaks.insert(report.peaks.end(), {shared_memory(), host_link(), peer_link()});
    return report;
  }

 private:
  /// Reads a cell, and notes in the peak if it has no source.
  static std::optional<double> cell(const Part& part, const std::string& column, Peak& peak) {
    if (part.unverified.contains(column)) {
      peak.unverified.push_back(column);
    }
    return part.number(column);
  }

  static Peak from_clock(const Peak& peak, double factor, double mhz, double bits,
                         const char* origin) {
    return with_value(peak, factor * mhz * bits / 8000, Basis::derived,
                      fmt::format("{}{:g} x {:g} MHz x {:g} bits / 8", origin, factor, mhz, bits));
  }

  [[nodiscard]] Peak catalogue_bandwidth(const Peak& blank) const {
    const char* origin = is_real_ ? "from the catalogue, " : "";
    const double dies = part_->dies();
    if (Peak peak = blank; const auto bits = cell(*part_, "bus_bits", peak)) {
      Peak by_pins = peak;
      const auto factor = clock_factor(peak);
      if (const auto mhz = cell(*part_, "api_mem_clock_mhz", peak); factor && mhz) {
        return from_clock(peak, *factor, *mhz, *bits / dies, origin);
      }
      if (const auto gbps = cell(*part_, "pin_gbps", by_pins)) {
        return with_value(by_pins, *gbps * *bits / dies / 8, Basis::derived,
                          fmt::format("{}{:g} Gb/s x {:g} bits / 8", origin, *gbps, *bits / dies));
      }
    }
    Peak peak = blank;
    const auto quoted = cell(*part_, "bw_gbs", peak);
    return quoted ? with_value(peak, *quoted / dies, Basis::quoted, "the vendor's figure")
                  : without_value(peak, "the catalogue has no memory figures");
  }

  /// Transfers for each cycle of the memory clock that the driver reports. No driver call gives it.
  [[nodiscard]] std::optional<double> clock_factor(Peak& peak) const {
    const auto of_part = part_ != nullptr ? part_->number("api_clock_factor") : std::nullopt;
    if (of_part && !device_.is_nvidia()) {
      return cell(*part_, "api_clock_factor", peak);
    }
    if (of_part) {
      return of_part;
    }
    if (architecture_ != nullptr) {
      return architecture_->memory_clock_factor;
    }
    // It has been 2 for every memory type of NVIDIA's separate cards.
    const bool is_nvidias_card = device_.is_nvidia() && device_.is_integrated != true;
    return is_nvidias_card ? std::optional(2.0) : std::nullopt;
  }

  [[nodiscard]] Peak bandwidth() const {
    Peak peak{PeakKind::dram, "DRAM", "GB/s"};
    if (is_real_ && device_.memory_bus_bits && !device_.memory_clock_mhz) {
      return without_value(peak, "the driver reports no memory clock");
    }
    if (is_real_ && device_.memory_bus_bits && device_.memory_clock_mhz) {
      if (const auto factor = clock_factor(peak)) {
        return from_clock(peak, *factor, *device_.memory_clock_mhz, *device_.memory_bus_bits, "");
      }
      if (part_ == nullptr) {
        return without_value(peak,
                             "the memory clock of such a part need not tell its transfer rate; add "
                             "the part in $ASSAY_DEVICES");
      }
    }
    if (is_whole_) {
      return catalogue_bandwidth({peak.kind, peak.label, peak.unit});
    }
    return without_value(
        peak, part_ != nullptr ? "the device is a partition of its part" : unknown_part());
  }

  [[nodiscard]] std::string unknown_part() const {
    return device_.is_gpu() ? "the part is not in the catalogue" : "no peak is derived for a CPU";
  }

  /// Vendors quote some matrix rates at a lower clock than the highest.
  [[nodiscard]] std::optional<double> clock_for(const Engine& engine, Peak& peak) const {
    const bool is_rated = part_ != nullptr && device_.clock_mhz == part_->number("boost_mhz");
    const bool has_own_clock =
        engine.unit == Unit::matrix && engine.precision != "fp64" && is_rated;
    return has_own_clock ? cell(*part_, "matrix_clock_mhz", peak) : device_.clock_mhz;
  }

  [[nodiscard]] Peak from_operations(const Peak& peak, double per_clock, double mhz) const {
    return with_value(peak, per_clock * device_.multiprocessors * mhz / 1e6, Basis::derived,
                      fmt::format("{} {} x {:g} x {:g} MHz", device_.multiprocessors,
                                  device_.is_nvidia() ? "SMs" : "CUs", per_clock, mhz));
  }

  [[nodiscard]] std::optional<Peak> rate_of_part(const Engine& engine, const Peak& blank) const {
    const double share = part_ != nullptr ? share_of(*part_, engine) : 0;
    if (share == 0) {
      return std::nullopt;
    }
    Peak peak = blank;
    const auto operations = cell(*part_, "opc_" + engine.column(), peak);
    if (const auto mhz = clock_for(engine, peak);
        operations && mhz && device_.multiprocessors > 0) {
      return from_operations(peak, *operations * share, *mhz);
    }
    peak = blank;
    if (const auto quoted = cell(*part_, engine.column(), peak); quoted && is_whole_) {
      return with_value(peak, *quoted * share / part_->dies(), Basis::quoted,
                        "the vendor's figure");
    }
    return std::nullopt;
  }

  /// Products of one architecture differ in every rate but FP32's.
  [[nodiscard]] std::optional<Peak> rate_of_architecture(const Engine& engine,
                                                         const Peak& blank) const {
    if (architecture_ == nullptr || !device_.clock_mhz || device_.multiprocessors == 0) {
      return std::nullopt;
    }
    if (engine.peak == PeakKind::fp32) {
      return from_operations(blank, architecture_->fp32_per_clock, *device_.clock_mhz);
    }
    if (engine.peak == PeakKind::fp32_packed && architecture_->can_pair_fp32) {
      return from_operations(blank, 2 * architecture_->fp32_per_clock, *device_.clock_mhz);
    }
    return std::nullopt;
  }

  [[nodiscard]] Peak rate(const Engine& engine) const {
    const Peak blank{engine.peak, std::string(engine.label),
                     engine.is_integer() ? "TOP/s" : "TFLOP/s"};
    if (is_real_ && !device_.clock_mhz && (part_ != nullptr || architecture_ != nullptr)) {
      return without_value(blank, "the driver reports no clock");
    }
    if (const auto peak = rate_of_part(engine, blank)) {
      return *peak;
    }
    if (const auto peak = rate_of_architecture(engine, blank)) {
      return *peak;
    }
    return without_value(
        blank, part_ != nullptr ? "the catalogue has no such rate for this part" : unknown_part());
  }

  [[nodiscard]] Peak shared_memory() const {
    Peak peak{PeakKind::shared_memory, "Shared memory", "GB/s"};
    // 32 banks of four bytes a clock; Turing is the exception.
    if (!device_.is_nvidia() || device_.architecture == "sm_75" || !device_.clock_mhz ||
        device_.multiprocessors == 0) {
      return without_value(peak, "its width or clock is not known");
    }
    if (!is_real_ && part_ != nullptr && part_->unverified.contains("boost_mhz")) {
      peak.unverified.emplace_back("boost_mhz");
    }
    return with_value(
        peak, device_.multiprocessors * 128 * *device_.clock_mhz / 1000, Basis::derived,
        fmt::format("{} SMs x 128 bytes x {:g} MHz", device_.multiprocessors, *device_.clock_mhz));
  }

  [[nodiscard]] Peak host_link() const {
    Peak peak{PeakKind::host_link, "PCIe, one way", "GB/s"};
    if (device_.is_integrated == true || (part_ != nullptr && part_->text("scope") == "apu")) {
      return without_value(peak, "it shares the host's memory");
    }
    if (const auto gbs = part_ != nullptr ? cell(*part_, "host_link_gbs", peak) : std::nullopt) {
      const double both_ways = *gbs / part_->dies();
      peak.label = "To the host, one way";
      return with_value(
          peak, both_ways / 2, Basis::quoted,
          fmt::format("{}, {:g} GB/s both ways / 2", part_->text("host_link"), both_ways));
    }
    if (!device_.pcie_generation || !device_.pcie_lanes || *device_.pcie_generation < 3 ||
        *device_.pcie_generation > 5) {
      return without_value(peak, "the driver reports no PCIe link of generation 3 to 5");
    }
    const double transfers = std::exp2(*device_.pcie_generation);
    return with_value(
        peak, transfers * *device_.pcie_lanes * 128 / 130 / 8, Basis::derived,
        fmt::format("{:g} GT/s x {} lanes x 128/130 / 8", transfers, *device_.pcie_lanes));
  }

  [[nodiscard]] Peak peer_link() const {
    Peak peak{PeakKind::peer_link, "To one peer, one way", "GB/s"};
    const auto gbs = is_whole_ ? link_one_way_gbs(*part_) : std::nullopt;
    if (!gbs) {
      return without_value(peak, "the catalogue has no link for this part");
    }
    cell(*part_, "link_gbs_each", peak);
    cell(*part_, "link_gbs_total", peak);
    return with_value(peak, *gbs, Basis::quoted,
                      fmt::format("{}, {:g} GB/s both ways / 2", part_->text("link"), 2 * *gbs));
  }

  const DeviceInfo& device_;
  const Part* part_;
  const Architecture* architecture_;
  bool is_real_;
  bool is_whole_;  ///< Not a partition, so the part's totals hold.
};

}  // namespace

std::string Engine::column() const {
  return std::string(precision) + (unit == Unit::matrix ? "_mat" : "_vec");
}

const Peak& reachable_peak(const DeviceReport& device, PeakKind kind) {
  const Peak& paired = device.peak(PeakKind::fp32_packed);
  return kind == PeakKind::fp32 && paired.value ? paired : device.peak(kind);
}

std::span<const Engine> engines() { return all_engines; }

std::optional<double> link_one_way_gbs(const Part& part, std::optional<int> links) {
  const auto each = part.number("link_gbs_each");
  // From twelve links on, NVIDIA's go through a switch and can all reach one peer; so can a bridge.
  const bool all_reach_one = !each || (part.is_nvidia() && part.number("links") >= 12.0);
  const auto both_ways =
      all_reach_one && !(links && each) ? part.number("link_gbs_total") : *each * links.value_or(1);
  return both_ways ? std::optional(*both_ways / 2) : std::nullopt;
}

DeviceReport derive_peaks(const Catalogue& catalogue, const DeviceInfo& device) {
  return Deriver(device, device.is_gpu() ? identify(catalogue, device) : nullptr, true).report();
}

DeviceReport derive_peaks(const Part& part) {
  const auto whole = [&](const char* column, int divisor) {
    const auto value = part.number(column);
    return value ? std::optional(static_cast<int>(*value / divisor)) : std::nullopt;
  };
  const DeviceInfo device{.kind = part.is_nvidia() ? DeviceKind::cuda : DeviceKind::hip,
                          .name = part.name,
                          .architecture = part.text("target"),
                          .multiprocessors = whole("cu", part.dies()).value_or(0),
                          .memory_bytes = static_cast<std::uint64_t>(
                              part.number("mem_gb").value_or(0) * 0x1p30 / part.dies()),
                          .clock_mhz = part.number("boost_mhz"),
                          .memory_clock_mhz = part.number("api_mem_clock_mhz"),
                          .memory_bus_bits = whole("bus_bits", part.dies()),
                          .wave_size = whole("wave", 1)};
  return Deriver(device, &part, false).report();
}

}  // namespace assay::hardware
