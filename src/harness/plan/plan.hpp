// What the user asked for, and the cases that it comes to.
#pragma once

#include "harness/check/loss.hpp"
#include "harness/plan/dims.hpp"
#include "harness/problem/library.hpp"
#include "record/result.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace assay {

/// A problem's name or a kernel file, with the --dims that followed it.
struct ProblemChoice {
  std::string name;  ///< Empty: every built-in problem.
  std::optional<UserModule> module;
  std::vector<Sweep> dims;
};

struct Selection {
  std::vector<ProblemChoice> targets;
  bool all_shapes = false;
  std::vector<std::string> variants;  ///< Shell-style patterns; none means all.
  std::optional<std::string> baseline;
  std::optional<std::string> problem;  ///< Leaves out a file's other problems.
  bool needs_both_shapes = false;  ///< Adds a canonical or an irregular shape, if one is lacking.
  bool needs_sanitizer_shapes = false;
};

/// How hard a case's variants are looked at.
enum class Scrutiny : std::uint8_t {
  glance,   ///< One set of random inputs, and no timing.
  repeat,   ///< One set that has shown a fault, and no timing.
  one_set,  ///< One set of random inputs, on which every timed launch is checked too.
  plain,    ///< No structured sets or changing inputs: for Assay's measurements of the machine.
  full,
};
constexpr auto enum_names(Scrutiny) {
  return std::array{"glance", "repeat", "one-set", "plain", "full"};
}

namespace detail {
constexpr auto enum_names(Duty) { return std::array{"none", "ceiling", "twin", "slowdown"}; }
}  // namespace detail

/// A variant of a case that can be tuned.
struct Tunable {
  Result row;  ///< What each of its candidates' rows starts as.
  std::string source;
  std::vector<Parameter> parameters;
  std::optional<std::vector<Point>> listed;
};

/// One problem at one shape: the variants that are checked and sampled together.
struct Case {
  Subject subject;
  Shape dims;
  std::vector<Result> rows;
  Scrutiny scrutiny = Scrutiny::full;

  /// On the CPU, the rows that stand for GPU variants: the variant's own name, by the row's.
  std::map<std::string, std::string> gpu_variants;

  /// By the row's name, for those of this device's variants that have one.
  std::map<std::string, detail::Duty> duties;

  std::vector<std::size_t> size_axes;  ///< The dims that may shrink.
  std::optional<Shape> sanitizer_dims;
  std::vector<Tunable> tunables;
  bool is_winner_chosen = false;  ///< Before any of its samples, so it needs no confirming.
  std::vector<Loss> losses;
  std::optional<std::string> save_inputs_to;

  [[nodiscard]] detail::Duty duty_of(const Result& row) const {
    const auto found = duties.find(row.variant);
    return found != duties.end() ? found->second : detail::Duty::none;
  }

  /// Its shape is Assay's choice, so the problem or a variant may refuse it.
  [[nodiscard]] bool is_unasked() const {
    return scrutiny == Scrutiny::glance || scrutiny == Scrutiny::repeat;
  }
};

struct SubjectPlan {
  std::vector<Case> cases;
  std::vector<Case> odd_cases;  ///< Checked, not timed.
};

struct Plan {
  std::vector<SubjectPlan> subjects;

  /// Set if none of the variants that the user asked for can run on the device.
  std::optional<std::string> nothing_to_run;
  /// The .npy files that the problems read, by the kernel file that names them.
  std::map<std::string, std::set<std::string>> data_files;
  std::map<std::string, PythonCode> python_code;  ///< By the path of each Python module.

  [[nodiscard]] std::size_t case_count() const {
    std::size_t count = 0;
    for (const SubjectPlan& subject : subjects) {
      count += subject.cases.size();
    }
    return count;
  }
};

inline bool is_pending(const Result& row) { return row.status == Status::pending; }

}  // namespace assay
