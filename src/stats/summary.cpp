#include "stats/summary.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace assay::stats {
namespace {

std::vector<double> sorted(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy;
}

/// The largest k for which fewer than k heads in `tosses` has probability `tail` or less.
std::size_t binomial_cutoff(std::size_t tosses, double tail) {
  const auto n = static_cast<double>(tosses);
  double log_probability = -n * std::numbers::ln2;
  double total = 0;
  for (std::size_t heads = 0;; ++heads) {
    total += std::exp(log_probability);
    if (total > tail) {
      return heads;
    }
    const auto k = static_cast<double>(heads);
    log_probability += std::log((n - k) / (k + 1));
  }
}

}  // namespace

double quantile(std::span<const double> values, double fraction) {
  const std::vector<double> order = sorted(values);
  const double position = fraction * static_cast<double>(order.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, order.size() - 1);
  return std::lerp(order[below], order[above], position - static_cast<double>(below));
}

double median(std::span<const double> values) { return quantile(values, 0.5); }

double relative_spread(std::span<const double> values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / median(values);
}

std::optional<Interval> median_interval(std::span<const double> values, double alpha) {
  const std::size_t rank = binomial_cutoff(values.size(), alpha / 2);
  if (rank == 0) {
    return std::nullopt;
  }
  const std::vector<double> order = sorted(values);
  return Interval{order[rank - 1], order[order.size() - rank]};
}

std::optional<Interval> mean_interval(std::span<const double> values, double alpha) {
  if (values.size() < 2) {
    return std::nullopt;
  }
  const auto n = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / n;
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  const double t = quantile(complement(boost::math::students_t(n - 1), alpha / 2));
  const double half_width = t * std::sqrt(squares / (n - 1) / n);
  return Interval{mean - half_width, mean + half_width};
}

}  // namespace assay::stats
