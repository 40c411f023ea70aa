#include "base/json.hpp"

namespace assay {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_from_text(std::string_view text) { return Json::parse(text); }

namespace json_tree {

void set_null(Json& json) { json = nullptr; }
void set_boolean(Json& json, bool value) { json = value; }
void set_signed(Json& json, std::int64_t value) { json = value; }
void set_unsigned(Json& json, std::uint64_t value) { json = value; }
void set_real(Json& json, double value) { json = value; }
void set_text(Json& json, std::string_view value) { json = std::string(value); }

void set_array(Json& json, std::size_t expected_size) {
  json = Json(Json::value_t::array);
  json.get_ref<Json::array_t&>().reserve(expected_size);
}

// An object that outgrows its room copies every field, with all that it holds.
void set_object(Json& json, std::size_t expected_size) {
  json = Json(Json::value_t::object);
  json.get_ref<Json::object_t&>().reserve(expected_size);
}

Json& add_element(Json& array) { return array.get_ref<Json::array_t&>().emplace_back(); }

Json& add_field(Json& object, std::string_view name) {
  if (object.is_null()) {
    set_object(object, 0);
  }
  return object.get_ref<Json::object_t&>().emplace_back(name, nullptr).second;
}

bool boolean_of(const Json& json) { return json.get<bool>(); }
std::int64_t signed_of(const Json& json) { return json.get<std::int64_t>(); }
std::uint64_t unsigned_of(const Json& json) { return json.get<std::uint64_t>(); }
double real_of(const Json& json) { return json.get<double>(); }
const std::string& text_of(const Json& json) { return json.get_ref<const std::string&>(); }
const Json::array_t& elements_of(const Json& json) { return json.get_ref<const Json::array_t&>(); }
const Json& element_at(const Json& json, std::size_t index) { return json.at(index); }
const Json::object_t& fields_of(const Json& json) { return json.get_ref<const Json::object_t&>(); }

const Json* find_field(const Json& json, std::string_view name) {
  if (!json.is_object()) {
    return nullptr;
  }
  for (const auto& [key, value] : fields_of(json)) {
    if (key == name) {
      return &value;
    }
  }
  return nullptr;
}

void refuse_unknown_name(const Json& json) {
  throw bad_input("{} is not a value that this version of Assay knows", to_text(json));
}

}  // namespace json_tree
}  // namespace assay
