#include "bench/session.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "bench/ceiling_cache.hpp"
#include "bench/provenance.hpp"
#include "hardware/peaks.hpp"
#include "toolchain/compile_database.hpp"

#include <algorithm>

namespace assay {
namespace {

// A CPU's times seldom settle to 0.5%, so a larger budget would only be spent.
constexpr double cpu_budget_seconds = 0.75;
constexpr double gpu_budget_seconds = 2;
constexpr double sustained_budget_seconds = 15;

double default_budget_seconds(const DeviceInfo& device, Load load) {
  if (load == Load::sustained) {
    return sustained_budget_seconds;
  }
  return device.is_gpu() ? gpu_budget_seconds : cpu_budget_seconds;
}

/// A problem's name is a C++ identifier, so anything else is meant as a file.
bool names_file(const Target& target) {
  return target.name.find_first_of("./") != std::string::npos;
}

toolchain::Language language_of_file(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    throw bad_input("there is no file {}; check the path", file.string());
  }
  const auto language = toolchain::language_of(file);
  if (!language) {
    throw bad_input("{} is not a kernel file; name a .cu or .cpp file", file.string());
  }
  return *language;
}

std::size_t count_comparisons(const Plan& plan) {
  std::size_t comparisons = 0;
  for (const SubjectPlan& subject : plan.subjects) {
    for (const Case& planned : subject.cases) {
      comparisons += std::ranges::count_if(
          planned.rows, [](const Result& row) { return is_pending(row) && !row.is_baseline; });
    }
  }
  return std::max<std::size_t>(comparisons, 1);
}

}  // namespace

Session::Session(SessionOptions options, Observer observer)
    : options_(std::move(options)), observer_(std::move(observer)) {
  std::vector<Target>& targets = options_.selection.targets;
  if ((options_.project_build || !options_.compiler_flags.empty()) &&
      std::ranges::none_of(targets, names_file)) {
    throw bad_input("-p and flags after -- apply to a kernel file, and none was named");
  }
  open(options_.device);
  for (Target& target : targets) {
    if (names_file(target)) {
      compile(target);
    }
  }
  plan_ = worker_->plan(options_.selection);
  if (const auto& reason = worker_->no_gpu_reason()) {
    notify(fmt::format(
        "no GPU was found: {}. Host variants run on the CPU, and GPU variants are skipped",
        *reason));
  } else if (plan_.subjects.empty() && !targets.empty() && !options_.device) {
    notify("there are only host variants to run, so they run on the CPU");
    open("cpu");
    plan_ = worker_->plan(options_.selection);
  }

  device_ = hardware::derive_peaks(hardware::load_catalogue(), worker_->device());
  ceilings_ = load_ceilings(device_.info);
  environment_ = describe_environment(worker_->device(), options_.command);
  environment_.sources.insert(environment_.sources.end(), sources_.begin(), sources_.end());
  options_.settings.comparisons = count_comparisons(plan_);
  options_.settings.budget_seconds = options_.budget_seconds.value_or(
      default_budget_seconds(worker_->device(), options_.settings.load));
}

void Session::open(const std::optional<std::string>& device) {
  worker_.reset();
  worker_ = std::make_unique<Worker>(
      device, options_.settings.time_limit_seconds,
      [this](const std::string& activity) { observer_.progress(label_ + ": " + activity); });
}

void Session::notify(const std::string& notice) {
  notices_.push_back(notice);
  observer_.message(notice);
}

void Session::compile(Target& target) {
  const toolchain::Language language = language_of_file(target.name);
  toolchain::CompileJob job{.source = fs::canonical(target.name), .folder = fs::current_path()};
  Command flags = toolchain::with_absolute_paths(options_.compiler_flags, job.folder);
  if (options_.project_build) {
    const auto project = toolchain::flags_from_database(*options_.project_build, job.source);
    job.folder = project.folder;
    flags.insert(flags.begin(), project.flags.begin(), project.flags.end());
  }
  const DeviceInfo& device = worker_->device();
  job.compiler = toolchain::find_compiler(language);
  job.recipe = toolchain::make_recipe(language, flags, device.is_gpu() ? device.architecture : "");
  if (job.recipe.is_unoptimised) {
    notify(
        fmt::format("{} is compiled without optimisation, so its times say little", target.name));
  }

  const toolchain::CompiledModule module = toolchain::compile_module(
      job, layout::cache_folder(), [&] { observer_.message("compiling " + target.name); });
  if (const std::string warnings = trim(module.warnings); !warnings.empty()) {
    observer_.message(warnings);
  }
  target.module = {module.path, job.source};
  sources_.push_back(describe_source(job, module));
}

std::vector<Result> Session::run(const Case& planned, const Settings& settings,
                                 const std::string& label) {
  label_ = fmt::format("{} {} {}", label, planned.subject.problem, shape_text(planned.dims));
  observer_.progress(label_);
  std::vector<Result> rows = worker_->run(planned, settings);
  const hardware::Roofline roofline(device_, ceilings_);
  for (Result& row : rows) {
    roofline.apply(row);
  }
  return rows;
}

}  // namespace assay
