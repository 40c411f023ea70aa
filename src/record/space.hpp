#pragma once

#include "record/tuning.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace assay {

/// A configuration, as a number whose digits are the indices of its values. The last parameter
/// changes fastest.
using Point = std::uint64_t;

constexpr std::size_t max_parameters = 64;
constexpr std::size_t max_values = 4096;
constexpr double max_points = 1e15;

/// Every combination of some parameters' values. It is never listed.
class Space {
 public:
  /// Throws if it is empty or past a limit, or if a name or a value is repeated.
  explicit Space(std::vector<Parameter> parameters);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] std::size_t axes() const { return parameters_.size(); }
  [[nodiscard]] std::size_t extent(std::size_t axis) const {
    return parameters_[axis].values.size();
  }
  [[nodiscard]] Point size() const { return size_; }

  [[nodiscard]] std::size_t index(Point point, std::size_t axis) const {
    return point / strides_[axis] % extent(axis);
  }
  [[nodiscard]] Point with_index(Point point, std::size_t axis, std::size_t new_index) const {
    return point - index(point, axis) * strides_[axis] + new_index * strides_[axis];
  }

  [[nodiscard]] Configuration configuration(Point point) const;

  /// Nothing unless it has one of each parameter's values. Other fields are passed over.
  [[nodiscard]] std::optional<Point> point_of(const Configuration& config) const;

 private:
  std::vector<Parameter> parameters_;
  std::vector<Point> strides_;
  Point size_ = 1;
};

}  // namespace assay
