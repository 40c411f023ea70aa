#pragma once

#include <functional>
#include <iterator>
#include <vector>

namespace assay {

/// What `function` gives for each of `items`, as elements of type T.
template <class T, class Items, class Function>
std::vector<T> collect(const Items& items, const Function& function) {
  std::vector<T> results;
  results.reserve(std::size(items));
  for (const auto& item : items) {
    results.emplace_back(std::invoke(function, item));
  }
  return results;
}

}  // namespace assay
