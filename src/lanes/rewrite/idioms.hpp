// The ways of using atomics and flags that a race checker must tell apart, and that do not show in
// a trace of accesses.
#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// Those of one function's body.
class Idioms {
 public:
  Idioms(const TokenList& tokens, std::size_t body);

  /// `atomicAdd(&sum, x);`. A thread that drops the old value learns nothing from it.
  [[nodiscard]] bool is_lone_atomic(std::size_t statement) const;

  /// Whether a compare-and-swap is called within [begin, end).
  [[nodiscard]] bool has_swap(std::size_t begin, std::size_t end) const;

  /// Whether a loop may be waiting for another thread, and is not just counting through data.
  [[nodiscard]] bool is_open_ended(std::size_t keyword) const;

 private:
  /// `++i`, `i += step` or the like, for a variable that the condition names.
  [[nodiscard]] bool steps_condition(std::size_t body, std::size_t end,
                                     std::size_t condition) const;

  const TokenList& tokens_;

  // Where these stand in the body, in order.
  std::vector<std::size_t> atomics_;
  std::vector<std::size_t> swaps_;
  std::vector<std::size_t> breaks_;
};

}  // namespace assay::lanes
