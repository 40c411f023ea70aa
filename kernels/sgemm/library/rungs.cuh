// The library's rungs and their tilings.
#pragma once

#include "sgemm/library/gemm.cuh"
#include "sgemm/library/launch.cuh"

#include <assay/sgemm.hpp>

#include <climits>
#include <vector>

namespace assay::kernels {

struct PackedPair;

/// How a tiling cuts up one piece of a product.
struct Blocking {
  unsigned rows;
  unsigned columns;
  unsigned steps;                ///< Of k, in one turn of the main loop.
  unsigned resident;             ///< Blocks on a multiprocessor.
  unsigned stacked = 1;          ///< Blocks that go together, one above the other.
  std::size_t shared_bytes = 0;  ///< Where it could rule out a GPU, or limit `resident`.
};

/// A kernel with its parameters fixed.
struct Tiling {
  const char* name;
  SgemmRung rung;
  Blocking (*blocking)(const Gemm&);
  void (*run)(const Gemm&, const LaunchSite&);

  /// Of an FP16 rung: `run` on operands that are packed already.
  void (*run_packed)(const PackedPair&, const Gemm&, const LaunchSite&) = nullptr;

  unsigned widest = UINT_MAX;  ///< It is no use if both m and n are larger.
  bool is_for_vectors = false;

  /// Null if it can compute any product.
  bool (*can_take)(const Gemm&) = nullptr;

  /// If set, this alone decides whether it is chosen for a product that it can take. It then has no
  /// costs of its own, and those of the tiling `costed_as` stand in.
  bool (*is_fastest)(const Gemm&, const Gpu&) = nullptr;
  const char* costed_as = nullptr;
};

using Tilings = std::vector<Tiling>;

void add_pipelined(Tilings& tilings);
void add_shallow(Tilings& tilings);
void add_widened(Tilings& tilings);
void add_wmma(Tilings& tilings);

// These add nothing in the lane model.
void add_wgmma(Tilings& tilings);
void add_split_tf32(Tilings& tilings);
void add_emulated(Tilings& tilings);
void add_vector(Tilings& tilings);

/// Kernels for skinny products stream one operand, x, past the other, y. x is b if a is skinny.
inline bool streams_b(const Output& c) { return c.rows < c.columns && c.rows <= 128; }

/// The tiles in which `emulated` leaves work to `pipelined`.
constexpr unsigned fallback_rows = 64;
constexpr unsigned fallback_columns = 128;

/// Computes the tiles whose flag is set, by piece, then down, then across.
void run_pipelined_where(const bool* flags, const Gemm& g, const LaunchSite& site);

/// The most steps in a part that `emulated` takes: a cluster holds its lines in registers.
constexpr unsigned longest_split_line = 8192;

/// Its first int is non-zero if any tile was left to `pipelined`.
std::size_t emulated_workspace_bytes(const Gemm& g);

/// Adds up the parts' sums into c, in FP64 and in a fixed order.
void add_up_parts(const Gemm& g, bool are_doubles, const LaunchSite& site);

}  // namespace assay::kernels
