// The words of a record. Scripts rely on them: add names, never change one.
#pragma once

#include "base/enum_names.hpp"

#include <assay/precision.hpp>

#include <array>
#include <cstdint>

namespace assay {

constexpr auto enum_names(Precision) {
  return std::array{"fp64", "fp64-approximate", "fp32", "fp32-emulated", "tf32", "fp16",
                    "bf16", "integer"};
}

enum class Status : std::uint8_t { pass, fail, skipped };
constexpr auto enum_names(Status) { return std::array{"pass", "fail", "skipped"}; }

enum class Scope : std::uint8_t { end_to_end, compute_only };
constexpr auto enum_names(Scope) { return std::array{"end-to-end", "compute-only"}; }

enum class Timer : std::uint8_t { dispatch, events, plain_events, graph, wall };
constexpr auto enum_names(Timer) {
  return std::array{"dispatch", "events", "plain-events", "graph", "wall"};
}

enum class CacheState : std::uint8_t { cold, hot };
constexpr auto enum_names(CacheState) { return std::array{"cold", "hot"}; }

enum class Load : std::uint8_t { burst, sustained };
constexpr auto enum_names(Load) { return std::array{"burst", "sustained"}; }

enum class ReferenceKind : std::uint8_t { host, gpu, baseline };
constexpr auto enum_names(ReferenceKind) { return std::array{"host", "gpu", "baseline"}; }

/// Why a row failed.
enum class Cause : std::uint8_t {
  wrong_values,
  unwritten_output,
  not_finite,
  low_precision,
  missing_terms,
  stale_result,
  inconsistent,
  modified_input,
  out_of_bounds,
  other_stream,
  vacuous_bound,
  launch_error,
  crash,
  timeout,
  no_reference,
  divergent_barrier,
  bad_mask,
  deadlock,
};
constexpr auto enum_names(Cause) {
  return std::array{"wrong-values",  "unwritten-output", "not-finite",    "low-precision",
                    "missing-terms", "stale-result",     "inconsistent",  "modified-input",
                    "out-of-bounds", "other-stream",     "vacuous-bound", "launch-error",
                    "crash",         "timeout",          "no-reference",  "divergent-barrier",
                    "bad-mask",      "deadlock"};
}

/// Why a row that passed should still be read with care.
enum class FlagKind : std::uint8_t {
  above_ceiling,
  other_stream,
  shape_dependent,
  weak_check,
  throttled,
  shared_device,
  not_confirmed,
  unlike_baseline,
};
constexpr auto enum_names(FlagKind) {
  return std::array{"above-ceiling", "other-stream",  "shape-dependent", "weak-check",
                    "throttled",     "shared-device", "not-confirmed",   "unlike-baseline"};
}

enum class DeviceKind : std::uint8_t { cpu, cuda, hip, lanes };
constexpr auto enum_names(DeviceKind) { return std::array{"cpu", "cuda", "hip", "lanes"}; }

}  // namespace assay
