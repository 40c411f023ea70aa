// JSON, and the mapping of structs to it. nlohmann's own conversions instantiate much code for each
// type, so the templates here only walk a value, and leave the tree to functions in json.cpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/enum_names.hpp"
#include "base/error.hpp"

namespace assay {

using Json = nlohmann::ordered_json;

/// Names and messages come from users' code and need not be UTF-8; bad bytes are replaced.
std::string to_text(const Json& json, int indent = -1);

/// For text that Assay wrote itself. It has no limit of depth, and throws Json::exception.
Json json_from_text(std::string_view text);

/// Each that reads throws Json::exception if the value is of another type.
namespace json_tree {

void set_null(Json& json);
void set_boolean(Json& json, bool value);
void set_signed(Json& json, std::int64_t value);
void set_unsigned(Json& json, std::uint64_t value);
void set_real(Json& json, double value);
void set_text(Json& json, std::string_view value);
void set_array(Json& json, std::size_t expected_size);
void set_object(Json& json, std::size_t expected_size);
Json& add_element(Json& array);
/// The object must not have a field of this name yet.
Json& add_field(Json& object, std::string_view name);

bool boolean_of(const Json& json);
std::int64_t signed_of(const Json& json);
std::uint64_t unsigned_of(const Json& json);
double real_of(const Json& json);
const std::string& text_of(const Json& json);
const Json::array_t& elements_of(const Json& json);
const Json& element_at(const Json& json, std::size_t index);
const Json::object_t& fields_of(const Json& json);
/// Null if `json` is no object, or lacks the field.
const Json* find_field(const Json& json, std::string_view name);
[[noreturn]] void refuse_unknown_name(const Json& json);

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept Set = requires { typename T::key_type; };
template <class T>
concept Growable = requires(T values) { values.emplace_back(); };
template <class T>
concept Sized = requires(T values) { values.size(); };

}  // namespace json_tree

template <class T>
void write_json(Json& json, const T& value) {
  using namespace json_tree;
  if constexpr (NamedEnum<T>) {
    set_text(json, name_of(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    set_boolean(json, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    set_real(json, value);
  } else if constexpr (std::is_unsigned_v<T>) {
    set_unsigned(json, value);
  } else if constexpr (std::is_signed_v<T>) {
    set_signed(json, value);
  } else if constexpr (std::is_same_v<T, Json>) {
    json = value;
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    set_text(json, value.native());
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    set_text(json, value);
  } else if constexpr (Optional<T>) {
    if (value) {
      write_json(json, *value);
    } else {
      set_null(json);
    }
  } else if constexpr (Map<T>) {
    set_object(json, value.size());
    for (const auto& [name, item] : value) {
      write_json(add_field(json, name), item);
    }
  } else if constexpr (Sized<T>) {
    set_array(json, value.size());
    for (const auto& item : value) {
      write_json(add_element(json), item);
    }
  } else {
    to_json(json, value);
  }
}

template <NamedEnum E>
E enum_in_json(const Json& json) {
  using namespace json_tree;
  const std::optional<E> named = enum_named<E>(text_of(json));
  if (!named) {
    refuse_unknown_name(json);
  }
  return *named;
}

template <class T>
void read_json(const Json& json, T& value) {
  using namespace json_tree;
  if constexpr (NamedEnum<T>) {
    value = enum_in_json<T>(json);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = boolean_of(json);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = static_cast<T>(real_of(json));
  } else if constexpr (std::is_unsigned_v<T>) {
    value = static_cast<T>(unsigned_of(json));
  } else if constexpr (std::is_signed_v<T>) {
    value = static_cast<T>(signed_of(json));
  } else if constexpr (std::is_same_v<T, Json>) {
    value = json;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
    value = text_of(json);
  } else if constexpr (Optional<T>) {
    value.reset();
    if (!json.is_null()) {
      read_json(json, value.emplace());
    }
  } else if constexpr (Map<T>) {
    value.clear();
    for (const auto& [name, item] : fields_of(json)) {
      read_json(item, value[name]);
    }
  } else if constexpr (Set<T>) {
    value.clear();
    for (const Json& element : elements_of(json)) {
      typename T::key_type item{};
      read_json(element, item);
      value.insert(std::move(item));
    }
  } else if constexpr (Growable<T>) {
    const Json::array_t& elements = elements_of(json);
    value = T(elements.size());
    for (std::size_t index = 0; index < elements.size(); ++index) {
      read_json(elements[index], value[index]);
    }
  } else if constexpr (Sized<T>) {
    for (std::size_t index = 0; index < value.size(); ++index) {
      read_json(element_at(json, index), value[index]);
    }
  } else {
    from_json(json, value);
  }
}

template <class T>
Json json_of(const T& value) {
  Json json;
  write_json(json, value);
  return json;
}

template <class T>
T value_of(const Json& json) {
  T value{};
  read_json(json, value);
  return value;
}

/// Adds a field that `object` does not have yet.
template <class T>
void write_field(Json& object, std::string_view name, const T& value) {
  write_json(json_tree::add_field(object, name), value);
}

/// Leaves `value` alone if `object` lacks the field.
template <class T>
void read_field(const Json& object, std::string_view name, T& value) {
  if (const Json* const field = json_tree::find_field(object, name)) {
    read_json(*field, value);
  }
}

}  // namespace assay

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and members.
#define ASSAY_JSON_COUNT(field) +1
#define ASSAY_JSON_WRITE(field) ::assay::write_field(json, #field, object.field);
#define ASSAY_JSON_READ(field) ::assay::read_field(json, #field, object.field);
#define ASSAY_JSON_EACH(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(__VA_ARGS__))

#define ASSAY_DECLARE_JSON(Type)                         \
  void to_json(::assay::Json& json, const Type& object); \
  void from_json(const ::assay::Json& json, Type& object)

/// Maps members to fields of the same names. An absent field keeps the member's default, so a
/// later release may add fields and still read earlier documents.
#define ASSAY_DEFINE_JSON(Type, ...)                                                        \
  void to_json(::assay::Json& json, const Type& object) {                                   \
    ::assay::json_tree::set_object(json, 0 ASSAY_JSON_EACH(ASSAY_JSON_COUNT, __VA_ARGS__)); \
    ASSAY_JSON_EACH(ASSAY_JSON_WRITE, __VA_ARGS__)                                          \
  }                                                                                         \
  void from_json(const ::assay::Json& json, Type& object) {                                 \
    ASSAY_JSON_EACH(ASSAY_JSON_READ, __VA_ARGS__)                                           \
  }                                                                                         \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
