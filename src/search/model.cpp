#include "search/model.hpp"

#include "base/collect.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace assay::search {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Two values of a parameter are apart in three ways: by differing at all, by their places and by
// their alignments. Each way has a weight for each axis, and the last weight is the noise.
constexpr std::size_t weights_per_axis = 3;
constexpr std::array<double, weights_per_axis> usual_weights{0.1, 0.5, 0.2};
constexpr double usual_noise = 0.01;
constexpr std::size_t steps_for_each_weight = 2;

double usual_log_weight(std::size_t index, std::size_t count) {
  return std::log(index + 1 == count ? usual_noise : usual_weights.at(index % weights_per_axis));
}

std::vector<Model::Traits> traits_of(const Parameter& parameter) {
  const std::vector<Json>& values = parameter.values;
  std::vector<Model::Traits> traits(values.size());
  if (values.size() < 3 || !std::ranges::all_of(values, &Json::is_number)) {
    return traits;
  }
  std::vector<double> numbers;
  std::ranges::transform(values, std::back_inserter(numbers), json_tree::real_of);
  const auto [least, most] = std::ranges::minmax(numbers);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double number = numbers[index];
    // Sizes matter by their ratios. With a zero among them, they are choices in some order.
    const auto smaller =
        std::ranges::count_if(numbers, [&](double other) { return other < number; });
    traits[index].place =
        least > 0 && most > least
            ? std::log(number / least) / std::log(most / least)
            : static_cast<double>(smaller) / static_cast<double>(values.size() - 1);
    const bool is_count = number >= 1 && number < 0x1p53 && number == std::floor(number);
    traits[index].alignment =
        is_count && std::has_single_bit(static_cast<std::uint64_t>(number)) ? 1 : 0;
  }
  return traits;
}

std::array<double, weights_per_axis> distances(const std::vector<Model::Traits>& traits,
                                               std::size_t one, std::size_t other) {
  const double apart = traits[one].place - traits[other].place;
  return {one != other ? 1.0 : 0.0, apart * apart,
          std::abs(traits[one].alignment - traits[other].alignment)};
}

/// Many points, as their values' indices by axis.
using Indices = std::vector<std::vector<std::uint16_t>>;

Indices indices_of(const Space& space, std::span<const Point> points) {
  Indices indices(space.axes());
  for (std::size_t axis = 0; axis < space.axes(); ++axis) {
    for (const Point point : points) {
      indices[axis].push_back(static_cast<std::uint16_t>(space.index(point, axis)));
    }
  }
  return indices;
}

VectorXd weighted_distances(const Space& space,
                            const std::vector<std::vector<Model::Traits>>& traits,
                            const std::vector<double>& log_weights, Point point,
                            const Indices& others) {
  VectorXd totals = VectorXd::Zero(std::ssize(others.front()));
  for (std::size_t axis = 0; axis < space.axes(); ++axis) {
    std::vector<double> by_value(space.extent(axis));
    for (std::size_t way = 0; way < weights_per_axis; ++way) {
      const double weight = std::exp(log_weights[weights_per_axis * axis + way]);
      for (std::size_t value = 0; value < by_value.size(); ++value) {
        by_value[value] +=
            weight * distances(traits[axis], space.index(point, axis), value).at(way);
      }
    }
    for (Index other = 0; other < totals.size(); ++other) {
      totals[other] += by_value[others[axis][other]];
    }
  }
  return totals;
}

/// Speeds, with a mean of 0 and a deviation of 1. Times would let the slowest points dominate.
VectorXd scores_of(std::span<const Observation> observations) {
  VectorXd scores(std::ssize(observations));
  for (Index row = 0; row < scores.size(); ++row) {
    const std::optional<double>& time = observations[row].time;
    scores[row] = time ? 1 / *time : 0;
  }
  scores.array() -= scores.mean();
  const double deviation = std::sqrt(scores.squaredNorm() / static_cast<double>(scores.size()));
  return deviation > 0 ? VectorXd(scores / deviation) : scores;
}

struct Fit {
  Eigen::LLT<MatrixXd> factor;
  VectorXd whitened;  ///< The scores less their mean, through the inverse of the factor.
  double mean = 0;
  double variance = 1;
  double log_likelihood = 0;
};

/// The process's mean and variance take their likeliest values.
Fit fit_of(const MatrixXd& total_distances, double noise, const VectorXd& scores) {
  const auto count = static_cast<double>(scores.size());
  MatrixXd covariances = (-total_distances).array().exp();
  covariances.diagonal().array() += noise + 1e-8;
  Fit fit{Eigen::LLT<MatrixXd>(covariances)};
  const VectorXd ones = fit.factor.matrixL().solve(VectorXd::Ones(scores.size()));
  fit.whitened = fit.factor.matrixL().solve(scores);
  fit.mean = ones.dot(fit.whitened) / ones.squaredNorm();
  fit.whitened -= fit.mean * ones;
  fit.variance = std::max(fit.whitened.squaredNorm() / count, 1e-12);
  fit.log_likelihood =
      -count / 2 * std::log(fit.variance) - fit.factor.matrixLLT().diagonal().array().log().sum();
  return fit;
}

double expected_improvement(double lead, double deviation) {
  const double z = lead / deviation;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

Model::Model(const Space& space, std::uint64_t seed)
    : space_(space), log_weights_(weights_per_axis * space.axes() + 1), random_(seed) {
  std::ranges::transform(space.parameters(), std::back_inserter(traits_), traits_of);
  for (std::size_t index = 0; index < log_weights_.size(); ++index) {
    log_weights_[index] = usual_log_weight(index, log_weights_.size());
  }
}

// The weights take a few steps of a Markov chain, and are not optimised: so few observations leave
// them uncertain, and the search should feel that.
void Model::learn(std::span<const Observation> observations) {
  const Index count = std::ssize(observations);
  std::vector<MatrixXd> ways(log_weights_.size() - 1, MatrixXd(count, count));
  MatrixXd total = MatrixXd::Zero(count, count);
  for (std::size_t axis = 0; axis < space_.axes(); ++axis) {
    for (Index row = 0; row < count; ++row) {
      for (Index column = 0; column < count; ++column) {
        const auto apart = distances(traits_[axis], space_.index(observations[row].point, axis),
                                     space_.index(observations[column].point, axis));
        for (std::size_t way = 0; way < weights_per_axis; ++way) {
          ways[weights_per_axis * axis + way](row, column) = apart.at(way);
        }
      }
    }
  }
  for (std::size_t index = 0; index < ways.size(); ++index) {
    total += std::exp(log_weights_[index]) * ways[index];
  }

  const VectorXd scores = scores_of(observations);
  double log_likelihood = fit_of(total, std::exp(log_weights_.back()), scores).log_likelihood;
  std::normal_distribution<double> step;
  std::exponential_distribution<double> leeway;
  for (std::size_t turn = 0; turn < steps_for_each_weight * log_weights_.size(); ++turn) {
    const std::size_t index = turn % log_weights_.size();
    const bool is_noise = index == ways.size();
    if (!is_noise && ways[index].isZero()) {
      continue;
    }
    const double before = log_weights_[index];
    const double after = before + step(random_);
    const MatrixXd moved =
        is_noise ? total : MatrixXd(total + (std::exp(after) - std::exp(before)) * ways[index]);
    const double its_likelihood =
        fit_of(moved, std::exp(is_noise ? after : log_weights_.back()), scores).log_likelihood;
    const auto log_prior = [&](double log_weight) {
      return -std::pow(log_weight - usual_log_weight(index, log_weights_.size()), 2) / 2;
    };
    if (its_likelihood + log_prior(after) + leeway(random_) > log_likelihood + log_prior(before)) {
      log_weights_[index] = after;
      log_likelihood = its_likelihood;
      total = moved;
    }
  }
}

std::vector<Point> Model::most_promising(std::span<const Observation> observations,
                                         std::span<const Point> candidates,
                                         std::size_t count) const {
  const auto distances_from = [&](Point point, const Indices& others) {
    return weighted_distances(space_, traits_, log_weights_, point, others);
  };
  const Indices observed = indices_of(space_, collect<Point>(observations, &Observation::point));
  const Indices waiting = indices_of(space_, candidates);
  MatrixXd among_observed(observations.size(), observations.size());
  MatrixXd whitened(candidates.size(), observations.size());
  for (Index column = 0; column < std::ssize(observations); ++column) {
    among_observed.col(column) = distances_from(observations[column].point, observed);
    whitened.col(column) = (-distances_from(observations[column].point, waiting)).array().exp();
  }
  const VectorXd scores = scores_of(observations);
  const double noise = std::exp(log_weights_.back());
  const Fit fit = fit_of(among_observed, noise, scores);
  fit.factor.matrixU().solveInPlace<Eigen::OnTheRight>(whitened);
  const VectorXd means = (whitened * fit.whitened).array() + fit.mean;
  VectorXd variances = 1 - whitened.rowwise().squaredNorm().array();

  std::vector<Point> chosen;
  std::vector<bool> is_chosen(candidates.size());
  double best_score = scores.maxCoeff();
  while (chosen.size() < std::min(count, candidates.size())) {
    Index pick = 0;
    double most = -1;
    for (Index index = 0; index < means.size(); ++index) {
      const double deviation = std::sqrt(fit.variance * std::max(variances[index], 1e-12));
      const double promise =
          is_chosen[index] ? -1 : expected_improvement(means[index] - best_score, deviation);
      if (promise > most) {
        most = promise;
        pick = index;
      }
    }
    chosen.push_back(candidates[pick]);
    is_chosen[pick] = true;
    if (chosen.size() == count) {
      break;
    }
    best_score = std::max(best_score, means[pick]);
    const VectorXd prior = (-distances_from(candidates[pick], waiting)).array().exp();
    const VectorXd explained = (prior - whitened * whitened.row(pick).transpose()) /
                               std::sqrt(std::max(variances[pick], 0.0) + noise);
    variances -= explained.cwiseAbs2();
    whitened.conservativeResize(Eigen::NoChange, whitened.cols() + 1);
    whitened.rightCols(1) = explained;
  }
  return chosen;
}

}  // namespace assay::search
