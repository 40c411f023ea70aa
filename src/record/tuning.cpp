#include "record/tuning.hpp"

#include "base/text.hpp"

namespace assay {

std::string value_text(const Json& value) {
  return value.is_string() ? json_tree::text_of(value) : to_text(value);
}

std::string configuration_text(const Configuration& config) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : json_tree::fields_of(config)) {
    if (!value.is_null()) {
      settings.push_back(name + "=" + value_text(value));
    }
  }
  return join(settings, ",");
}

}  // namespace assay
