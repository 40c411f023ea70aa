#include "record/space.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

void require_usable(const Parameter& parameter) {
  if (parameter.values.empty()) {
    throw bad_input("the parameter '{}' has no values, so the space is empty; give it one",
                    parameter.name);
  }
  if (parameter.values.size() > max_values) {
    throw bad_input("the parameter '{}' has more than the limit of {} values; name fewer",
                    parameter.name, max_values);
  }
  std::set<std::string> seen;
  for (const Json& value : parameter.values) {
    if (!seen.insert(to_text(value)).second) {
      throw bad_input("the parameter '{}' has the value {} twice; name it once", parameter.name,
                      to_text(value));
    }
  }
}

}  // namespace

Space::Space(std::vector<Parameter> parameters)
    : parameters_(std::move(parameters)), strides_(parameters_.size()) {
  if (parameters_.empty() || parameters_.size() > max_parameters) {
    throw bad_input("a space takes 1 to {} parameters, and this one has {}", max_parameters,
                    parameters_.size());
  }
  double points = 1;
  for (std::size_t axis = axes(); axis-- > 0;) {
    const Parameter& parameter = parameters_[axis];
    require_usable(parameter);
    if (std::ranges::count(parameters_, parameter.name, &Parameter::name) > 1) {
      throw bad_input("the parameter '{}' is named twice; name it once", parameter.name);
    }
    points *= static_cast<double>(extent(axis));
    if (points > max_points) {
      throw bad_input("the space has more than the limit of {:g} points; name fewer values",
                      max_points);
    }
    strides_[axis] = size_;
    size_ *= extent(axis);
  }
}

Configuration Space::configuration(Point point) const {
  Configuration config;
  json_tree::set_object(config, axes());
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    write_field(config, parameters_[axis].name, parameters_[axis].values[index(point, axis)]);
  }
  return config;
}

std::optional<Point> Space::point_of(const Configuration& config) const {
  Point point = 0;
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    const std::vector<Json>& values = parameters_[axis].values;
    const Json* const value = json_tree::find_field(config, parameters_[axis].name);
    const auto found = value != nullptr ? std::ranges::find(values, *value) : values.end();
    if (found == values.end()) {
      return std::nullopt;
    }
    point += static_cast<Point>(found - values.begin()) * strides_[axis];
  }
  return point;
}

}  // namespace assay
