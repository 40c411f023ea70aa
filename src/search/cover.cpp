#include "search/cover.hpp"

#include <algorithm>
#include <cmath>

namespace assay::search {
namespace {

using Losses = std::vector<std::vector<double>>;
using Choice = std::vector<std::size_t>;

constexpr double most_sets = 1e6;

/// Each shape's loss with the chosen configuration that suits it best.
std::vector<double> losses_with(const Losses& losses, const Choice& choice) {
  std::vector<double> least(losses.front().size(), HUGE_VAL);
  for (const std::size_t configuration : choice) {
    for (std::size_t shape = 0; shape < least.size(); ++shape) {
      least[shape] = std::min(least[shape], losses[configuration][shape]);
    }
  }
  return least;
}

Choice greedy_cover(const Losses& losses, double most_loss) {
  Choice choice;
  const auto covered_with = [&](std::size_t further) {
    Choice wider = choice;
    wider.push_back(further);
    return std::ranges::count_if(losses_with(losses, wider),
                                 [&](double loss) { return loss <= most_loss; });
  };
  while (std::ranges::max(losses_with(losses, choice)) > most_loss &&
         choice.size() < losses.size()) {
    std::size_t best = 0;
    for (std::size_t configuration = 1; configuration < losses.size(); ++configuration) {
      best = covered_with(configuration) > covered_with(best) ? configuration : best;
    }
    choice.push_back(best);
  }
  return choice;
}

/// Empty if no set of this size covers every shape.
Choice best_cover_of_size(const Losses& losses, std::size_t size, double most_loss) {
  std::vector<int> is_chosen(losses.size());
  std::fill_n(is_chosen.begin(), size, 1);
  Choice best;
  double best_loss = HUGE_VAL;
  do {
    Choice choice;
    for (std::size_t configuration = 0; configuration < losses.size(); ++configuration) {
      if (is_chosen[configuration] != 0) {
        choice.push_back(configuration);
      }
    }
    const double worst = std::ranges::max(losses_with(losses, choice));
    if (worst <= most_loss && worst < best_loss) {
      best = std::move(choice);
      best_loss = worst;
    }
  } while (std::ranges::prev_permutation(is_chosen).found);
  return best;
}

}  // namespace

std::vector<std::size_t> fewest_that_cover(const Losses& losses, double most_loss) {
  double sets = 1;
  for (std::size_t size = 1; size <= losses.size(); ++size) {
    sets *= static_cast<double>(losses.size() - size + 1) / static_cast<double>(size);
    if (sets > most_sets) {
      break;
    }
    if (Choice choice = best_cover_of_size(losses, size, most_loss); !choice.empty()) {
      return choice;
    }
  }
  return greedy_cover(losses, most_loss);
}

}  // namespace assay::search
