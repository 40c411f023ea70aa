#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unordered_map>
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
  struct Hash {
    using is_transparent = void;

    template <class Key>
    std::size_t operator()(const Key& key) const {
      if constexpr (std::is_convertible_v<Key, std::string_view>) {
        return std::hash<std::string_view>()(key);
      } else {
        static_assert(std::has_unique_object_representations_v<Key>);
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
      }
    }
  };

  std::unordered_map<T, std::uint32_t, Hash, std::equal_to<>> ids_;
  std::vector<const T*> values_;
};

}  // namespace assay
