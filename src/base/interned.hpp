#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace assay {

/// Numbers distinct values, so that a million events can share a few names. Zero is T{}.
template <class T>
class Interned {
 public:
  Interned() { id_of(T{}); }
  Interned(Interned&&) noexcept = default;
  Interned& operator=(Interned&&) noexcept = default;
  ~Interned() = default;

  template <class Key>
  std::uint32_t id_of(const Key& key) {
    auto found = ids_.find(key);
    if (found == ids_.end()) {
      found = ids_.emplace(T(key), size()).first;
      values_.push_back(&found->first);
    }
    return found->second;
  }

  const T& operator[](std::uint32_t id) const { return *values_[id]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(values_.size()); }

 private:
  std::map<T, std::uint32_t, std::less<>> ids_;
  std::vector<const T*> values_;
};

}  // namespace assay
