// One table of names for each enum serves JSON, the command line and the terminal.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace assay {

/// An enum for which `enum_names(E{})` returns the enumerators' names, in order.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires { enum_names(E{}); };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return enum_names(E{}).at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
std::vector<std::string> names_of() {
  const auto names = enum_names(E{});
  return {names.begin(), names.end()};
}

template <NamedEnum E>
constexpr std::optional<E> enum_named(std::string_view name) {
  const auto names = enum_names(E{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == names[index]) {
      return static_cast<E>(index);
    }
  }
  return std::nullopt;
}

}  // namespace assay
