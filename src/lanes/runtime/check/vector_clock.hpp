#pragma once

#include <cstdint>
#include <memory>

namespace assay::lanes {

/// A time for each of many keys, such as threads or streams. It is a persistent Patricia tree, so a
/// copy is free and a join costs only as much as the two differ. A counter that a million blocks
/// pass through would otherwise take quadratic time.
class VectorClock {
 public:
  /// Keys have 63 bits. An absent key has the time zero.
  [[nodiscard]] std::uint64_t at(std::uint64_t key) const;
  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }

  /// Whether no time of the other's is later.
  [[nodiscard]] bool includes(const VectorClock& other) const;

  void raise(std::uint64_t key, std::uint64_t time);

  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) {
      root_ = merge(other.root_, root_);
    }
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  /// Returns `second` itself if `first` adds nothing to it.
  static Tree merge(const Tree& first, const Tree& second);
  static Tree with_children(const Tree& branch, Tree low, Tree high);

  Tree root_;
};

}  // namespace assay::lanes
