#include "harness/plan/planner.hpp"

#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "harness/check/footprint.hpp"
#include "harness/plan/rows.hpp"
#include "harness/plan/shapes.hpp"
#include "harness/problem/shrinking.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace assay {
namespace {

// racecheck makes a kernel some seventy times slower.
constexpr SizeLimit sanitizer_limit{1 << 18, 1 << 25};

/// All the targets that name one problem, taken together.
struct Demand {
  Subject subject;
  bool wants_built_in_variants = false;
  std::vector<Sweep> dims;
};

std::vector<Subject> subjects_of(const ProblemChoice& target, const std::vector<Demand>& earlier,
                                 Library& library) {
  if (target.module) {
    return library.subjects_of(*target.module, collect<Subject>(earlier, &Demand::subject));
  }
  if (target.name.empty()) {
    return library.default_subjects();
  }
  return {library.built_in(lower_case(target.name))};
}

std::vector<Demand> merge_targets(const Selection& selection, Library& library) {
  std::vector<Demand> demands;
  for (const ProblemChoice& target : selection.targets) {
    for (const Subject& subject : subjects_of(target, demands, library)) {
      if (selection.problem && subject.problem != *selection.problem) {
        continue;
      }
      auto demand = std::ranges::find(demands, subject.problem,
                                      [](const Demand& other) { return other.subject.problem; });
      if (demand == demands.end()) {
        demand = demands.insert(demand, {subject});
      }
      std::vector<UserModule>& modules = demand->subject.modules;
      if (demand->subject.is_built_in != subject.is_built_in ||
          (!subject.is_built_in && modules.front() != subject.modules.front())) {
        throw bad_input("two problems are named '{}'; rename one or run them apart",
                        subject.problem);
      }
      for (const UserModule& module : subject.modules) {
        if (std::ranges::count(modules, module) == 0) {
          modules.push_back(module);
        }
      }
      demand->wants_built_in_variants |= !target.module;
      demand->dims.insert(demand->dims.end(), target.dims.begin(), target.dims.end());
    }
  }
  return demands;
}

bool matches(const std::string& pattern, const char* name) {
  return pattern == name || fnmatch(pattern.c_str(), name, 0) == 0;
}

/// Some problems do not shrink with their dims. Past these limits the model would take minutes.
std::optional<std::string> excess_for_lanes(const Work& work) {
  constexpr double max_bytes = 64 << 20;
  constexpr double max_operations = 4e8;
  if (std::max(work.working_set_bytes, work.bytes) <= max_bytes &&
      std::max(work.flops, work.items) <= max_operations) {
    return std::nullopt;
  }
  return "it has no shape that is small enough for the lane model";
}

class Planner {
 public:
  Planner(const Selection& selection, Library& library, const OpenedDevice& opened)
      : selection_(selection),
        library_(library),
        device_(opened.device->info()),
        free_bytes_(opened.device->free_bytes()),
        no_gpu_reason_(opened.no_gpu_reason ? "no GPU was found" : "it needs a GPU") {}

  Plan plan() {
    Plan plan;
    const std::vector<Demand> demands = merge_targets(selection_, library_);
    if (demands.empty() && selection_.problem && !is_for_lanes()) {
      throw bad_input("--problem {} matches nothing; --list shows the problems",
                      *selection_.problem);
    }
    for (const Demand& demand : demands) {
      if (SubjectPlan subject = plan_subject(demand); !subject.cases.empty()) {
        plan.subjects.push_back(std::move(subject));
      }
    }
    plan.data_files = data_files_;
    if (!is_for_lanes()) {  // There the names come from the CPU's plan, and a wave size may lack
                            // some.
      refuse_unknown_names();
    }
    if (!can_run_wanted_) {
      plan.nothing_to_run = first_skip_reason_.value_or("it has only host variants");
    }
    return plan;
  }

 private:
  [[nodiscard]] bool is_for_lanes() const { return device_.kind == DeviceKind::lanes; }

  /// The shape itself if the problem is not defined at a smaller one like it.
  [[nodiscard]] Shape small_shape(const Demand& demand, const Declaration& first,
                                  const Shape& shape) const {
    try {
      return Declaration(demand.subject.problem, library_.bodies_of(demand.subject),
                         shrunk(first, shape), device_)
          .shape();
    } catch (const Error&) {
      return shape;
    }
  }

  [[nodiscard]] bool is_wanted(const DeclaredVariant& variant, const Demand& demand) const {
    if (selection_.variants.empty()) {
      return variant.is_from_user || demand.wants_built_in_variants;
    }
    return std::ranges::any_of(selection_.variants, [&](const std::string& pattern) {
      return matches(pattern, variant.spec.name) ||
             (variant.spec.on_gpu && pattern == variant.spec.name + std::string("-gpu"));
    });
  }

  [[nodiscard]] std::optional<std::string> memory_shortfall(const Declaration& declaration,
                                                            const std::vector<Result>& rows) const {
    const Footprint needed = footprint_of(declaration, needed_buffers(declaration, rows));
    const auto shortfall = [&](double bytes, std::uint64_t free, std::string_view where) {
      return bytes <= static_cast<double>(free)
                 ? std::nullopt
                 : std::optional(fmt::format("it needs {} with its reference, and {} has {} free",
                                             format_bytes(bytes), where,
                                             format_bytes(static_cast<double>(free))));
    };
    const auto on_device = shortfall(
        needed.device_bytes + needed.reference_bytes + (device_.is_gpu() ? 0 : needed.host_bytes),
        free_bytes_, device_.id);
    return on_device ? on_device : shortfall(needed.host_bytes, host_free_bytes_, "the host");
  }

  /// A shape that the user typed must fit in memory; one of the problem's own is skipped if not.
  Case plan_case(const Demand& demand, const std::vector<Body>& bodies, const Shape& shape,
                 bool was_typed) {
    const Declaration declaration(demand.subject.problem, bodies, shape, device_);
    Case planned{demand.subject, declaration.shape()};
    for (std::size_t axis = 0; axis < planned.dims.size(); ++axis) {
      if (declaration.dims()[axis].kind == detail::DimKind::size && !declaration.python()) {
        planned.size_axes.push_back(axis);
      }
    }
    if (selection_.needs_sanitizer_shapes) {
      planned.sanitizer_dims = affordable_shape(declaration, bodies, device_, sanitizer_limit);
    }
    add_rows(planned, declaration,
             {[&](const auto& variant) { return is_wanted(variant, demand); }, selection_.baseline,
              device_.id, no_gpu_reason_});
    const auto shortfall = is_for_lanes() ? excess_for_lanes(declaration.total_work())
                                          : memory_shortfall(declaration, planned.rows);
    for (Result& row : planned.rows) {
      if (shortfall && is_pending(row)) {
        if (was_typed && !is_for_lanes()) {
          throw bad_input("{} {} does not fit in memory: {}; use a smaller shape", row.problem,
                          shape_text(shape), *shortfall);
        }
        row.flags.clear();
        row.skip(*shortfall);
      }
    }
    note_data_files(demand.subject, declaration);
    for (const DeclaredVariant& variant : declaration.variants()) {
      known_names_.insert(variant.spec.name);
    }
    for (const auto& [name, variant] : planned.gpu_variants) {
      known_names_.insert(name);
    }
    return planned;
  }

  [[nodiscard]] std::vector<std::pair<Shape, bool>> shapes_of(const Demand& demand,
                                                              const Declaration& first) const {
    std::vector<std::pair<Shape, bool>> shapes;
    std::set<Shape> seen;
    const auto add = [&](const std::vector<Shape>& more, bool was_typed) {
      for (const Shape& shape : more) {
        if (seen.insert(shape).second) {
          shapes.emplace_back(shape, was_typed);
        }
      }
      if (shapes.size() > max_shapes) {
        throw bad_input("{} is given more than the limit of {} shapes", first.problem(),
                        max_shapes);
      }
    };
    if (demand.dims.empty() || selection_.all_shapes) {
      add(listed_shapes(first, selection_.all_shapes), false);
    }
    for (const Sweep& argument : demand.dims) {
      const std::vector<Shape> typed = shapes_for(first, argument);
      add(is_for_lanes() ? std::vector<Shape>{small_shape(demand, first, typed.front())} : typed,
          true);
    }
    if (selection_.needs_both_shapes) {
      add(lacking_shapes(demand, first,
                         collect<Shape>(shapes, [](const auto& entry) { return entry.first; })),
          false);
    }
    return shapes;
  }

  /// Of each kind that is lacking, the nearest to the first shape that the problem takes.
  [[nodiscard]] std::vector<Shape> lacking_shapes(const Demand& demand, const Declaration& first,
                                                  const std::vector<Shape>& shapes) const {
    std::vector<Shape> added;
    for (const bool is_wanted_canonical : {true, false}) {
      const auto is_of_kind = [&](const Shape& shape) {
        return is_canonical(shape) == is_wanted_canonical;
      };
      for (const Shape& shape : std::ranges::any_of(shapes, is_of_kind)
                                    ? std::vector<Shape>()
                                    : neighbours_of(first, shapes.front())) {
        if (is_of_kind(shape) && is_defined_at(demand, shape)) {
          added.push_back(shape);
          break;
        }
      }
    }
    return added;
  }

  [[nodiscard]] bool is_defined_at(const Demand& demand, const Shape& shape) const {
    try {
      return Declaration(demand.subject.problem, library_.bodies_of(demand.subject), shape, device_)
                 .shape() == shape;
    } catch (const Error&) {
      return false;
    }
  }

  SubjectPlan plan_subject(const Demand& demand) {
    const std::vector<Body> bodies = library_.bodies_of(demand.subject);
    const Declaration first(demand.subject.problem, bodies, {}, device_);
    SubjectPlan plan;
    std::vector<Shape> timed;
    for (const auto& [shape, was_typed] : shapes_of(demand, first)) {
      timed.push_back(shape);
      if (Case planned = plan_case(demand, bodies, shape, was_typed); !planned.rows.empty()) {
        note_rows(planned.rows);
        plan.cases.push_back(std::move(planned));
      }
    }
    for (const Shape& shape : odd_shapes(first, timed)) {
      try {
        plan.odd_cases.emplace_back(plan_case(demand, bodies, shape, false)).scrutiny =
            Scrutiny::glance;
      } catch (const Error&) {
        continue;  // The problem is not defined at this shape, and nobody asked for it.
      }
    }
    return plan;
  }

  void note_data_files(const Subject& subject, const Declaration& declaration) {
    for (const DeclaredBuffer& buffer : declaration.buffers()) {
      if (buffer.spec.fill.npy_path != nullptr && !subject.modules.empty()) {
        data_files_[subject.modules.front().source].insert(buffer.spec.fill.npy_path);
      }
    }
  }

  void note_rows(const std::vector<Result>& rows) {
    for (const Result& row : rows) {
      can_run_wanted_ |= is_pending(row);
      found_baseline_ |= is_pending(row) && row.baseline == selection_.baseline;
      if (!is_pending(row) && !first_skip_reason_) {
        first_skip_reason_ = row.skip_reason;
      }
    }
  }

  void refuse_unknown_names() const {
    const std::string choices = join({known_names_.begin(), known_names_.end()}, ", ");
    for (const std::string& pattern : selection_.variants) {
      if (std::ranges::none_of(known_names_, [&](const std::string& name) {
            return matches(pattern, name.c_str());
          })) {
        throw bad_input("--variant {} matches nothing; choose from {}", pattern, choices);
      }
    }
    if (selection_.baseline && !known_names_.contains(*selection_.baseline)) {
      throw bad_input("--baseline {} is not a variant; choose from {}", *selection_.baseline,
                      choices);
    }
    if (selection_.baseline && can_run_wanted_ && !found_baseline_) {
      throw missing("--baseline {} cannot run on {}; --list shows what can", *selection_.baseline,
                    device_.id);
    }
  }

  const Selection& selection_;
  Library& library_;
  const DeviceInfo& device_;
  std::uint64_t free_bytes_;
  std::uint64_t host_free_bytes_ = host::available_memory_bytes();
  std::string no_gpu_reason_;

  std::set<std::string> known_names_;
  std::map<std::string, std::set<std::string>> data_files_;
  std::optional<std::string> first_skip_reason_;
  bool can_run_wanted_ = false;
  bool found_baseline_ = false;
};

}  // namespace

Plan make_plan(const Selection& selection, Library& library, const OpenedDevice& opened) {
  return Planner(selection, library, opened).plan();
}

}  // namespace assay
