#pragma once

#include <optional>
#include <span>

namespace assay::stats {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Linear interpolation between order statistics. `values` must not be empty.
double quantile(std::span<const double> values, double fraction);
double median(std::span<const double> values);

/// The interquartile range over the median.
double relative_spread(std::span<const double> values);

/// Covers the population's median with probability 1 - alpha or more, whatever its distribution,
/// ties included. Nothing if there are too few values for that.
std::optional<Interval> median_interval(std::span<const double> values, double alpha);

/// Student's interval for the mean, which assumes normal values. Nothing for fewer than two.
std::optional<Interval> mean_interval(std::span<const double> values, double alpha);

}  // namespace assay::stats
