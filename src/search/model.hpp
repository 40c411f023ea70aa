// A Gaussian process over a space, which says where a better time is likeliest to lie.
#pragma once

#include "record/space.hpp"

#include <random>
#include <span>
#include <vector>

namespace assay::search {

struct Observation {
  Point point = 0;
  std::optional<double> time;  ///< Absent: it failed.
};

class Model {
 public:
  Model(const Space& space, std::uint64_t seed);

  /// Learns how much each parameter matters. It goes on from what it learnt before.
  void learn(std::span<const Observation> observations);

  /// The `count` candidates with the greatest expected improvement. Each is chosen as if those
  /// before it had turned out as predicted, so that they do not crowd together.
  [[nodiscard]] std::vector<Point> most_promising(std::span<const Observation> observations,
                                                  std::span<const Point> candidates,
                                                  std::size_t count) const;

  /// Where a value lies on its axis, in the ways that may make two values alike.
  struct Traits {
    double place = 0;      ///< From 0 to 1, in order of size.
    double alignment = 0;  ///< 1 for a power of two, and else 0.
  };

 private:
  const Space& space_;
  std::vector<std::vector<Traits>> traits_;  ///< By axis, and then by value.
  std::vector<double> log_weights_;
  std::mt19937_64 random_;
};

}  // namespace assay::search
