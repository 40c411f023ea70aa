// What assay tune found. docs/record.md describes every field.
#pragma once

#include "base/json.hpp"
#include "record/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay {

/// One axis of a variant's space.
struct Parameter {
  std::string name;
  std::vector<Json> values;  ///< Numbers, booleans, texts or nulls.
  bool is_macro = false;     ///< Each of its values needs a compilation.
};

/// An object with a value for each parameter.
using Configuration = Json;

std::string value_text(const Json& value);

/// "block=256,tile=4".
std::string configuration_text(const Configuration& config);

/// A variant that was tuned.
struct TunedSpace {
  std::string problem;
  std::string variant;
  std::vector<Parameter> parameters;
  double points = 0;  ///< Before any constraint.
};

/// One configuration at one shape, as the search first met it.
struct Evaluation {
  std::string problem;
  std::string variant;
  Shape dims;
  Configuration config;
  std::optional<double> median_ns;  ///< Of a few samples, after a quick check.
  std::optional<Failure> failure;
  bool is_earlier = false;  ///< An earlier run measured it.
};

/// A configuration that the winner could not be told from.
struct Tie {
  Configuration config;
  double median_ns = 0;
  std::optional<stats::Speedup> speedup;  ///< Over the winner.
};

/// The winner at one shape. Its row is among the record's results.
struct Winner {
  std::string problem;
  std::string variant;
  Shape dims;
  Configuration config;
  double median_ns = 0;
  std::vector<Tie> ties;
  std::optional<std::size_t> allowed_points;  ///< Absent: too many to count.
};

/// One of the fewest configurations that serve every shape within the stated loss.
struct CoveringConfiguration {
  std::string problem;
  std::string variant;
  Configuration config;
  std::vector<Shape> shapes;
  double loss_percent = 0;  ///< The most by which it is slower than a winner there.
};

/// For any two of a space, an evaluation, a winner, a covering configuration and a row.
template <class One, class Other>
bool are_of_same_variant(const One& one, const Other& other) {
  return one.problem == other.problem && one.variant == other.variant;
}

}  // namespace assay
