#include "harness/faulty_inputs.hpp"

#include "base/text.hpp"
#include "harness/problem/shrinking.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

// Each costs a new worker, and a hang its time limit.
constexpr int max_losses = 2;

bool is_loss(Cause cause) { return cause == Cause::crash || cause == Cause::timeout; }

/// A fault that depends on earlier calls, or on nothing in the inputs, has no input to save.
bool is_explained_by_input(const Result& row) {
  const FaultyInput* const input = row.faulty_input();
  if (input == nullptr || !row.failure) {
    return input != nullptr;
  }
  switch (row.failure->cause) {
    case Cause::wrong_values:
    case Cause::not_finite:
    case Cause::low_precision:
    case Cause::missing_terms: return true;
    case Cause::stale_result:
    case Cause::inconsistent:
    case Cause::timeout: return false;
    default:
      return input->set != InputSet::random && input->set != InputSet::new_random &&
             input->set != InputSet::given;
  }
}

/// assay check could not run it.
bool is_of_earlier_revision(const Result& row, const Case& planned) {
  return std::ranges::any_of(planned.subject.modules, [&](const UserModule& module) {
    return !module.revision.empty() && row.variant.ends_with("@" + module.revision);
  });
}

std::optional<Cause> cause_in(const Result& row) {
  return row.failure ? std::optional(row.failure->cause) : std::nullopt;
}

/// Runs one variant on one set, at shapes of its choosing.
class Repeater {
 public:
  Repeater(const Result& row, Case planned, Settings settings, const FaultyInputs::RunCase& run)
      : row_(row), case_(std::move(planned)), settings_(std::move(settings)), run_(run) {
    std::erase_if(case_.rows, [&](const Result& other) { return other.variant != row.variant; });
    case_.scrutiny = Scrutiny::repeat;
    settings_.input_set = row.faulty_input()->set;
  }

  /// Halves each size while the fault shows: by long strides first, since large shapes are slow.
  Shape smallest_shape() {
    constexpr int longest_stride = 4;
    Shape shape = row_.faulty_input()->dims;
    for (const std::size_t axis : case_.size_axes) {
      for (int stride = longest_stride; stride > 0 && shape[axis] > 1 && losses_ < max_losses;) {
        Shape smaller = shape;
        for (int halving = 0; halving < stride; ++halving) {
          smaller[axis] = halved(smaller[axis]);
        }
        if (shows_fault_at(smaller)) {
          shape = smaller;
        } else {
          stride /= 2;
        }
      }
    }
    return shape;
  }

  /// Whether the fault showed.
  bool save_inputs(const Shape& shape, const fs::path& folder) {
    case_.save_inputs_to = folder;
    return shows_fault_at(shape);
  }

 private:
  bool shows_fault_at(const Shape& shape) {
    case_.dims = case_.rows.front().dims = shape;
    const Result outcome = run_(case_, settings_).front();
    losses_ += outcome.failure && is_loss(outcome.failure->cause) ? 1 : 0;
    const FaultyInput* const input = outcome.faulty_input();
    return input != nullptr && input->set == settings_.input_set &&
           cause_in(outcome) == cause_in(row_);
  }

  const Result& row_;
  Case case_;
  Settings settings_;
  const FaultyInputs::RunCase& run_;
  int losses_ = 0;
};

std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void attach(const FaultyInput& saved, std::optional<FaultyInput>& input, std::string& message) {
  input = saved;
  if (!saved.files.empty()) {
    message += fmt::format(". The smallest such input{} is saved as {}",
                           saved.dims.empty() ? "" : ", at " + shape_text(saved.dims) + ",",
                           join(saved.files, ", "));
  }
}

}  // namespace

fs::path FaultyInputs::unused_folder(const Result& row, InputSet set) const {
  const std::string name =
      as_file_name(fmt::format("{}-{}-{}", row.problem, row.variant, name_of(set)));
  fs::path folder = folder_ / name;
  for (int number = 2; fs::exists(folder); ++number) {
    folder = folder_ / fmt::format("{}-{}", name, number);
  }
  return folder;
}

Command FaultyInputs::command_for(const Result& row, const Case& planned, const FaultyInput& input,
                                  const fs::path& folder, const Command& device_options) const {
  Command command{"assay", "check"};
  for (const UserModule& module : planned.subject.modules) {
    command.push_back(module.source);
  }
  extend(command, planned.subject.modules.empty() ? Command{row.problem}
                                                  : Command{"--problem", row.problem});
  command.push_back("--variant=" + row.variant);
  if (!input.dims.empty()) {
    extend(command, {"--dims", shape_text(input.dims)});
  }
  extend(command, {"--input-set", std::string(name_of(input.set))});
  if (!input.files.empty()) {
    extend(command, {"--inputs", folder});
  }
  extend(command, {"--seed", std::to_string(settings_.seed)});
  extend(command, device_options);
  if (compile_.project_build && !planned.subject.modules.empty()) {
    extend(command, {"-p", *compile_.project_build});
  }
  if (!compile_.flags.empty() && !planned.subject.modules.empty()) {
    command.emplace_back("--");
    extend(command, compile_.flags);
  }
  return command;
}

FaultyInput FaultyInputs::save(const Result& row, const Case& planned,
                               const Command& device_options, const RunCase& run) {
  FaultyInput input = *row.faulty_input();
  Repeater repeater(row, planned, settings_, run);
  const Shape smallest = repeater.smallest_shape();
  const fs::path folder = unused_folder(row, input.set);
  make_folder(folder, "name another with --out");
  if (!repeater.save_inputs(smallest, fs::absolute(folder))) {
    fs::remove_all(folder);  // The fault comes and goes, so no input can be said to show it.
    return input;
  }
  input.dims = smallest;
  input.files = files_in(folder);
  if (gives_commands_) {
    input.command = shell_text(command_for(row, planned, input, folder, device_options));
    write_file_atomically(folder / "repeat.sh", *input.command + "\n");
  }
  return input;
}

void FaultyInputs::save_for(Result& row, const Case& planned, const Command& device_options,
                            const RunCase& run) {
  if (folder_.empty() || !is_explained_by_input(row) || settings_.inputs ||
      is_of_earlier_revision(row, planned)) {
    return;
  }
  const std::tuple key(row.kernel_name(), row.faulty_input()->set, device_options);
  if (!saved_.contains(key)) {
    saved_[key] = save(row, planned, device_options, run);
  }
  const FaultyInput& saved = saved_.at(key);
  if (!saved.command && saved.files.empty()) {
    return;
  }
  if (row.failure) {
    attach(saved, row.failure->input, row.failure->message);
  }
  for (Flag& flag : row.flags) {
    if (flag.input) {
      attach(saved, flag.input, flag.message);
    }
  }
}

}  // namespace assay
