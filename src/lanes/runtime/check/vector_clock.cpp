#include "lanes/runtime/check/vector_clock.hpp"

#include <bit>

namespace assay::lanes {

struct VectorClock::Node {
  std::uint64_t prefix = 0;  ///< A leaf's key, or the bits above `bit` that a branch's keys share.
  std::uint64_t bit = 0;     ///< The one that parts a branch's keys. Zero for a leaf.
  std::uint64_t time = 0;
  Tree low;
  Tree high;

  [[nodiscard]] bool encloses(const Node& other) const {
    return bit > other.bit && (other.prefix & ~(2 * bit - 1)) == prefix;
  }
};

std::uint64_t VectorClock::at(std::uint64_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) {
    node = (key & node->bit) != 0 ? node->high.get() : node->low.get();
  }
  return node != nullptr && node->prefix == key ? node->time : 0;
}

bool VectorClock::includes(const VectorClock& other) const {
  return merge(other.root_, root_) == root_;
}

void VectorClock::raise(std::uint64_t key, std::uint64_t time) {
  if (at(key) < time) {
    root_ = merge(std::make_shared<Node>(Node{.prefix = key, .time = time}), root_);
  }
}

VectorClock::Tree VectorClock::with_children(const Tree& branch, Tree low, Tree high) {
  if (low == branch->low && high == branch->high) {
    return branch;
  }
  return std::make_shared<Node>(
      Node{branch->prefix, branch->bit, 0, std::move(low), std::move(high)});
}

// NOLINTNEXTLINE(misc-no-recursion): once for each bit of a key.
VectorClock::Tree VectorClock::merge(const Tree& first, const Tree& second) {
  if (first == nullptr || first == second) {
    return second;
  }
  if (second == nullptr) {
    return first;
  }
  if (first->bit == second->bit && first->prefix == second->prefix) {
    if (first->bit == 0) {
      return first->time > second->time ? first : second;
    }
    Tree low = merge(first->low, second->low);
    Tree high = merge(first->high, second->high);
    const bool is_second = low == second->low && high == second->high;
    return with_children(is_second ? second : first, std::move(low), std::move(high));
  }
  if (second->encloses(*first)) {
    return (first->prefix & second->bit) != 0
               ? with_children(second, second->low, merge(first, second->high))
               : with_children(second, merge(first, second->low), second->high);
  }
  if (first->encloses(*second)) {
    return (second->prefix & first->bit) != 0
               ? with_children(first, first->low, merge(first->high, second))
               : with_children(first, merge(first->low, second), first->high);
  }
  const std::uint64_t bit = std::bit_floor(first->prefix ^ second->prefix);
  const bool is_first_high = (first->prefix & bit) != 0;
  return std::make_shared<Node>(Node{first->prefix & ~(2 * bit - 1), bit, 0,
                                     is_first_high ? second : first,
                                     is_first_high ? first : second});
}

}  // namespace assay::lanes
