// What the device, ceilings and spec commands report. docs/record.md describes every field.
#pragma once

#include "record/environment.hpp"
#include "record/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay {

enum class Basis : std::uint8_t { unavailable, derived, quoted, predicted };
constexpr auto enum_names(Basis) {
  return std::array{"unavailable", "derived", "quoted", "predicted"};
}

struct Peak {
  std::string key;  ///< Such as "fp32_tflops".
  std::string label;
  std::string unit;
  std::optional<double> value;
  Basis basis = Basis::unavailable;
  std::string derivation;               ///< The arithmetic, or why there is no value.
  std::vector<std::string> unverified;  ///< Catalogue cells behind it that have no source.
  std::optional<double> ridge_ops_per_byte;
};

struct DeviceReport {
  DeviceInfo info;
  std::optional<std::string> part;
  std::vector<Peak> peaks;

  /// `key` must be one that every report has.
  [[nodiscard]] const Peak& peak(std::string_view key) const {
    return *std::ranges::find(peaks, key, &Peak::key);
  }
};

struct Link {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string type;  ///< As the vendor's tool writes it: NV18, XGMI, PHB, ...
  std::optional<bool> peer_access;
  bool through_host = false;
  std::optional<double> one_way_peak_gbs;
  std::optional<double> one_way_gbs;
  std::optional<double> percent_of_peak;
  std::optional<double> two_way_gbs;  ///< Both directions at once, added.
};

struct Topology {
  std::size_t gpu_count = 0;
  std::vector<Link> links;  ///< One for each ordered pair.
  std::optional<double> all_pairs_gbs;
};

struct DeviceRecord {
  std::vector<std::string> notices;
  std::vector<DeviceReport> devices;
  std::optional<Topology> topology;
};

enum class Health : std::uint8_t { healthy, low, above_peak };
constexpr auto enum_names(Health) { return std::array{"healthy", "low", "above-peak"}; }

struct Ceiling {
  std::string name;
  std::optional<double> value;
  std::string unit;
  std::optional<double> percent_of_peak;
  std::optional<Health> health;
  std::optional<double> healthy_from_percent;
  std::string peak;    ///< The peak's arithmetic, or why there is none.
  std::string kernel;  ///< The row of `results` that reached it.
  std::string unavailable;
};

/// One line of a roofline: DRAM's bandwidth, or the rate of one precision.
struct Roof {
  std::optional<Precision> precision;  ///< Absent for DRAM.
  std::optional<double> measured;      ///< In GB/s or TFLOP/s.
  std::optional<double> derived;
};

struct RankedDevice {
  std::optional<std::string> node;
  std::string device;
  std::string name;
  std::optional<std::string> pci_bus_id;
  std::optional<double> percent_of_peers;  ///< Its worst ceiling, against the median of its model.
  std::vector<std::string> slow;           ///< The ceilings that flag it.
  std::vector<Ceiling> ceilings;
};

struct CeilingsRecord {
  bool complete = false;
  Environment environment;
  Settings settings;
  std::vector<std::string> notices;
  std::vector<Ceiling> ceilings;
  std::vector<Result> results;
  std::vector<Roof> roofs;
  std::vector<RankedDevice> ranking;  ///< Of several devices. `ceilings` are then the first's.
  std::vector<MissingShard> missing;
};

enum class Trap : std::uint8_t { precision, engine, sparsity, scope, direction, peak };
constexpr auto enum_names(Trap) {
  return std::array{"precision", "engine", "sparsity", "scope", "direction", "peak"};
}

struct Figure {
  double value = 0;
  std::string unit;
  Basis basis = Basis::derived;
  std::string meaning;
};

/// One way to arrive at a claimed number.
struct Reading {
  std::string device;
  std::string subject;  ///< Such as "FP8 matrix" or "all 7 links".
  bool is_sparse = false;
  std::string scope;
  std::optional<double> clock_mhz;
  double value = 0;  ///< In the claim's unit.
  std::vector<Trap> traps;
  Figure usable;
  std::vector<std::string> unverified;
};

struct Audit {
  std::string claim;
  double value = 0;
  std::string unit;
  std::vector<Reading> readings;   ///< None if nothing reproduces the number.
  std::optional<Reading> nearest;  ///< Only then.
  std::vector<Trap> traps;         ///< Of all the readings.
  std::optional<Figure> usable;    ///< The lowest of the readings'.
};

struct EqualTerms {
  std::string terms;
  std::string unit;
  std::vector<double> values;
  double ratio = 0;  ///< The first over the second.
  double claimed_ratio = 0;
};

struct SpecRecord {
  std::vector<Audit> claims;
  std::optional<EqualTerms> comparison;
};

}  // namespace assay
