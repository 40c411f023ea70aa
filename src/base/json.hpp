#pragma once

#include "base/enum_names.hpp"
#include "base/error.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

namespace assay {

using Json = nlohmann::ordered_json;

/// Names and messages come from users' code and need not be UTF-8; bad bytes are replaced.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class T>
Json to_field(const T& value) {
  if constexpr (NamedEnum<T>) {
    return std::string(name_of(value));
  } else {
    return value;
  }
}

template <NamedEnum E>
Json to_field(const std::vector<E>& values) {
  Json names = Json::array();
  for (const E value : values) {
    names.push_back(to_field(value));
  }
  return names;
}

template <class T>
Json to_field(const std::optional<T>& value) {
  return value ? to_field(*value) : Json();
}

template <class T>
void from_field(const Json& json, T& value) {
  if constexpr (NamedEnum<T>) {
    const auto parsed = enum_named<T>(json.get<std::string>());
    if (!parsed) {
      throw bad_input("{} is not a value that this version of Assay knows", to_text(json));
    }
    value = *parsed;
  } else {
    json.get_to(value);
  }
}

template <NamedEnum E>
void from_field(const Json& json, std::vector<E>& values) {
  values.clear();
  for (const Json& name : json) {
    from_field(name, values.emplace_back());
  }
}

template <class T>
void from_field(const Json& json, std::optional<T>& value) {
  value.reset();
  if (!json.is_null()) {
    T present{};
    from_field(json, present);
    value = std::move(present);
  }
}

}  // namespace assay

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and members.
#define ASSAY_JSON_WRITE(field) json[#field] = ::assay::to_field(object.field);
#define ASSAY_JSON_READ(field)                                     \
  if (const auto found = json.find(#field); found != json.end()) { \
    ::assay::from_field(*found, object.field);                     \
  }

#define ASSAY_DECLARE_JSON(Type)                         \
  void to_json(::assay::Json& json, const Type& object); \
  void from_json(const ::assay::Json& json, Type& object)

/// Maps members to fields of the same names. An absent field keeps the member's default, so a
/// later release may add fields and still read earlier documents.
#define ASSAY_DEFINE_JSON(Type, ...)                                         \
  void to_json(::assay::Json& json, const Type& object) {                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(ASSAY_JSON_WRITE, __VA_ARGS__)) \
  }                                                                          \
  void from_json(const ::assay::Json& json, Type& object) {                  \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(ASSAY_JSON_READ, __VA_ARGS__))  \
  }                                                                          \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
