#include "hardware/peaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace assay::hardware {
namespace {

/// Operations per clock per multiprocessor, an FMA counting two. Zero: absent or unknown.
struct Engines {
  std::string_view architecture;
  int fp64;
  int fp32;
  int fp64_matrix;
  int tf32_matrix;
  int fp16_matrix;
  int bf16_matrix;
};

// Matrix rates of sm_86, sm_89 and sm_120 differ between GeForce and professional boards, so the
// architecture alone does not give them.
constexpr std::array<Engines, 8> engines_by_architecture{{
    {"sm_70", 64, 128, 0, 0, 1024, 0},
    {"sm_75", 4, 128, 0, 0, 0, 0},
    {"sm_80", 64, 128, 128, 1024, 2048, 2048},
    {"sm_86", 4, 256, 0, 0, 0, 0},
    {"sm_89", 4, 256, 0, 0, 0, 0},
    {"sm_90", 128, 256, 256, 2048, 4096, 4096},
    {"sm_100", 128, 256, 128, 4096, 8192, 8192},
    {"sm_120", 0, 256, 0, 0, 0, 0},
}};

struct Engine {
  std::string_view name;
  int Engines::* operations;
};

Engine engine_for(Precision precision) {
  switch (precision) {
    case Precision::fp64:
    case Precision::fp64_approximate: return {"FP64", &Engines::fp64};
    case Precision::fp32: return {"FP32", &Engines::fp32};
    case Precision::tf32: return {"TF32 matrix", &Engines::tf32_matrix};
    case Precision::fp32_emulated:
    case Precision::fp16: return {"FP16 matrix", &Engines::fp16_matrix};
    case Precision::bf16: return {"BF16 matrix", &Engines::bf16_matrix};
    case Precision::integer: break;
  }
  return {"integer", nullptr};
}

Peak peak_of(const DeviceInfo& device, Engine engine) {
  const auto* row =
      std::ranges::find(engines_by_architecture, device.architecture, &Engines::architecture);
  if (row == engines_by_architecture.end() || engine.operations == nullptr ||
      row->*engine.operations == 0) {
    return {std::nullopt,
            fmt::format("no {} rate is known for {}", engine.name, device.architecture)};
  }
  if (!device.clock_mhz) {
    return {std::nullopt, "the driver reports no clock"};
  }
  const int operations = row->*engine.operations;
  const double rate = *device.clock_mhz * 1e6 * device.multiprocessors * operations;
  return {rate, fmt::format("{}, derived: {} SMs x {} x {:g} MHz = {:.1f} TFLOP/s", engine.name,
                            device.multiprocessors, operations, *device.clock_mhz, rate / 1e12)};
}

}  // namespace

Peak memory_peak(const DeviceInfo& device) {
  // The factor 2 holds for every NVIDIA memory type, and not for AMD's.
  if (device.kind != DeviceKind::cuda || !device.memory_clock_mhz || !device.memory_bus_bits) {
    return {std::nullopt, "the device reports no memory clock or bus width"};
  }
  const double rate = 2 * *device.memory_clock_mhz * 1e6 * *device.memory_bus_bits / 8;
  return {rate, fmt::format("DRAM, derived: 2 x {:g} MHz x {} bits / 8 = {:.1f} GB/s",
                            *device.memory_clock_mhz, *device.memory_bus_bits, rate / 1e9)};
}

Peak compute_peak(const DeviceInfo& device, Precision precision) {
  return peak_of(device, engine_for(precision));
}

std::optional<double> compute_ceiling(const DeviceInfo& device, Precision precision) {
  const std::optional<double> usual = compute_peak(device, precision).per_second;
  if (precision != Precision::fp64) {
    return usual;
  }
  return std::max(usual, peak_of(device, {"FP64 matrix", &Engines::fp64_matrix}).per_second);
}

}  // namespace assay::hardware
