#include "host.hpp"

#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/check/rig.hpp"
#include "record/json.hpp"
#include "tensors.hpp"

#include <cmath>

namespace assay::detail {
constexpr auto enum_names(Role) { return std::array{"input", "output", "inout", "scratch"}; }
}  // namespace assay::detail

namespace assay::python {

// What the package says of a problem, as JSON.

struct DimTerms {
  std::string name;
  bool is_size = false;
  std::vector<std::size_t> defaults;
};

struct ShapeTerms {
  std::vector<DimTerms> dims;
  std::vector<Shape> shapes;
};

struct BufferTerms {
  std::string name;
  detail::Role role = detail::Role::input;
  std::string type;
  Shape extents;
  Shape strides;
  std::size_t shift_bytes = 0;
  bool holds_result = false;
  bool is_fixed = false;
  bool is_made = false;
  bool is_bounded = false;
  std::optional<double> low;  ///< Absent: infinite.
  std::optional<double> high;
};

struct InstanceTerms {
  std::vector<BufferTerms> buffers;
  bool runs_in_fp64 = false;
  bool needs_given_ranges = false;
  double flops = 0;
  double terms = 0;
  std::vector<double> tolerance;  ///< Relative and absolute, if there is one.
  std::vector<std::string> leave_out;
};

struct VariantTerms {
  std::string name;
  std::string note;
  std::optional<std::string> precision;
  bool is_baseline = false;
  bool on_gpu = false;
  bool has_own_streams = false;
  bool has_space = false;
  std::vector<Parameter> parameters;
  std::optional<std::vector<Configuration>> listed;
};

ASSAY_DEFINE_JSON(DimTerms, name, is_size, defaults);
ASSAY_DEFINE_JSON(ShapeTerms, dims, shapes);
ASSAY_DEFINE_JSON(BufferTerms, name, role, type, extents, strides, shift_bytes, holds_result,
                  is_fixed, is_made, is_bounded, low, high);
ASSAY_DEFINE_JSON(InstanceTerms, buffers, runs_in_fp64, needs_given_ranges, flops, terms, tolerance,
                  leave_out);
ASSAY_DEFINE_JSON(VariantTerms, name, note, precision, is_baseline, on_gpu, has_own_streams,
                  has_space, parameters, listed);

namespace {

/// The owner and the address of each of the problem's own buffers, where they now lie.
Object bound_buffers(const Declaration& declaration) {
  std::vector<Object> buffers;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    if (buffer.body == 0) {
      buffers.push_back(tuple({owner_of(buffer.allocation.lock()), address(buffer.spec.data)}));
    }
  }
  return tuple(buffers);
}

Shape declare_shape(const ShapeTerms& terms, Declaration& declaration) {
  for (const Shape& shape : terms.shapes) {
    declaration.add_shape(detail::ShapeList::standard, shape.data(), shape.size());
  }
  return collect<std::size_t>(terms.dims, [&](const DimTerms& dim) {
    return declaration.dim(dim.name.c_str(),
                           dim.is_size ? detail::DimKind::size : detail::DimKind::parameter,
                           dim.defaults.data(), dim.defaults.size());
  });
}

GivenValues given_values(const BufferTerms& terms, const Object& instance, std::size_t index) {
  GivenValues given{.is_fixed = terms.is_fixed};
  given.store = [=](Region to) {
    instance.call("store", {integer(index), address(to.data), none()});
  };
  if (terms.is_made) {
    given.make = [=](Region to, std::uint64_t seed) {
      instance.call("store", {integer(index), address(to.data), integer(seed)});
    };
  }
  return given;
}

void declare_buffer(const BufferTerms& terms, const InstanceTerms& problem, const Object& instance,
                    Declaration& declaration) {
  const ElementType type = element_type_named(terms.type).value();
  detail::BufferSpec& spec =
      declaration.add_buffer(terms.name.c_str(), terms.role, {type, size_of(type), size_of(type)},
                             terms.extents.data(), terms.extents.size());
  spec.stride_count = terms.strides.size();
  std::ranges::copy(terms.strides, spec.strides);
  spec.fill = {.has_domain = terms.is_bounded,
               .domain_low = terms.low.value_or(-HUGE_VAL),
               .domain_high = terms.high.value_or(HUGE_VAL)};

  DeclaredBuffer& buffer = declaration.buffers().back();
  buffer.shift_bytes = terms.shift_bytes;
  buffer.is_unchecked = !terms.holds_result;
  if (buffer.is_read()) {
    buffer.given = given_values(terms, instance, declaration.buffers().size() - 1);
  }
  if (!terms.holds_result) {
    return;
  }
  buffer.reference = problem.runs_in_fp64 ? ReferenceKind::fp64 : ReferenceKind::own_precision;
  spec.expectation.terms = problem.terms;
  // Indices must stay exact beside values that have a tolerance, unless there are only integers.
  const auto is_floating_result = [](const BufferTerms& other) {
    return other.holds_result && is_floating(element_type_named(other.type).value());
  };
  if (!problem.tolerance.empty() && (is_floating(type) || problem.tolerance.at(1) >= 1 ||
                                     std::ranges::none_of(problem.buffers, is_floating_result))) {
    spec.expectation.has_tolerance = true;
    spec.expectation.relative = problem.tolerance.at(0);
    spec.expectation.absolute = problem.tolerance.at(1);
  }
}

Precision precision_named(const std::string& name) {
  const auto precision = enum_named<Precision>(replace_all(lower_case(name), "_", "-"));
  if (!precision) {
    throw bad_input("'{}' is not a precision; choose from {}", name,
                    join(names_of<Precision>(), ", "));
  }
  return *precision;
}

/// Between the clock's readings lies only the user's own call, whose arguments are bound before.
struct Launcher {
  Object runner;
  Object call;
  Object result;
  bool needs_wait = false;
};

PythonSteps steps_of(const std::shared_ptr<Launcher>& launcher, const Declaration& declaration) {
  return {.compile =
              [launcher, &declaration] {
                launcher->needs_wait =
                    launcher->runner.call("compile", {bound_buffers(declaration)}).is_true();
              },
          .call_fenced =
              [launcher, &declaration] {
                launcher->runner.call("call_fenced", {bound_buffers(declaration)});
              },
          .call_plainly =
              [launcher, &declaration] {
                launcher->runner.call("call_plainly", {bound_buffers(declaration)});
              },
          .stage =
              [launcher, &declaration] {
                launcher->result = none();
                launcher->call = launcher->runner.call("stage", {bound_buffers(declaration)});
              },
          .wait =
              [launcher] {
                if (launcher->needs_wait) {
                  launcher->runner.call("wait", {launcher->result});
                }
              },
          .collect = [launcher] { launcher->runner.call("collect", {launcher->result}); }};
}

VariantCode run_by(const Object& runner, VariantCode code, bool has_own_streams,
                   Declaration& declaration) {
  const auto launcher = std::make_shared<Launcher>(Launcher{runner, none(), none()});
  code.launch = detail::make_callback(
      declaration, [launcher](const detail::Call&) { launcher->result = launcher->call(); });
  code.python.emplace(steps_of(launcher, declaration)).has_own_streams = has_own_streams;
  return code;
}

DeclaredSpace space_of(const Object& runner, const VariantTerms& terms, const VariantCode& code,
                       Declaration& declaration) {
  DeclaredSpace declared{.parameters = terms.parameters};
  if (terms.listed) {
    const Space space(terms.parameters);
    declared.listed = collect<Point>(
        *terms.listed, [&](const Configuration& config) { return space.point_of(config).value(); });
  }
  declared.allows = [runner](const Configuration& config) {
    return runner.call("allows", {string(to_text(config))}).is_true();
  };
  declared.configured = [runner, code, &declaration](const Configuration& config) {
    return run_by(runner.call("configured", {string(to_text(config))}), code,
                  code.python.value().has_own_streams, declaration);
  };
  return declared;
}

}  // namespace

void Host::attach(Device& device) {
  device_ = &device;
  const DeviceInfo& info = device.info();
  host_module().call("attach", {string(info.kind == DeviceKind::lanes ? "cpu" : info.id)});
}

void Host::define(const Object& block, Declaration& declaration) {
  const Shape shape = declare_shape(block.call("shapes").parsed<ShapeTerms>(), declaration);
  auto* const kept = new Object(block.call("instance", {tuple(collect<Object>(shape, integer))}));
  declaration.keep_object(kept, [](void* object) { delete static_cast<Object*>(object); });
  instance_ = kept;

  const Object instance = *kept;
  const auto terms = instance.call("describe").parsed<InstanceTerms>();
  for (const BufferTerms& buffer : terms.buffers) {
    declare_buffer(buffer, terms, instance, declaration);
  }
  declaration.work().flops = terms.flops;
  for (const std::string& set : terms.leave_out) {
    declaration.leave_out(set.c_str(), "it is named in leave_out");
  }
  const auto compute = [instance, &declaration](ReferenceKind kind, std::span<void* const> values) {
    instance.call("compute_reference",
                  {bound_buffers(declaration), boolean(kind == ReferenceKind::fp64),
                   tuple(collect<Object>(values, address))});
  };
  declaration.set_python(
      {compute, terms.needs_given_ranges, [instance] { instance.call("compile_candidates"); }});
}

void Host::add_variants(const Object& block, Declaration& declaration) const {
  for (const Object& runner : block.call("runners", {*instance_}).items()) {
    const auto terms = runner.call("describe").parsed<VariantTerms>();
    detail::VariantSpec& spec = declaration.add_variant(terms.name.c_str(), terms.on_gpu);
    spec.note = declaration.keep_text(terms.note.c_str());
    spec.is_baseline = terms.is_baseline;
    spec.has_precision = terms.precision.has_value();
    if (terms.precision) {
      spec.precision = precision_named(*terms.precision);
    }
    DeclaredVariant& declared = declaration.variants().back();
    declared.spec = run_by(runner, declared.spec, terms.has_own_streams, declaration);
    if (terms.has_space) {
      declared.space = space_of(runner, terms, declared.spec, declaration);
    }
  }
}

std::vector<ProblemBlock> Host::blocks_of(const std::string& path,
                                          const std::optional<std::string>& present_path) try {
  std::vector<ProblemBlock> blocks;
  const Object found = host_module().call(
      "blocks_of", {string(path), present_path ? string(*present_path) : none()});
  for (const Object& block : found.items()) {
    const std::string problem = block.call("problem_name").text();
    const bool defines = !problem.empty();
    const auto declare = [this, block,
                          has_buffers = defines && !present_path](Declaration& declaration) {
      if (has_buffers) {
        define(block, declaration);
      }
      add_variants(block, declaration);
    };
    blocks.push_back(
        {problem, defines ? detail::BlockKind::definition : detail::BlockKind::extension, declare});
  }
  return blocks;
} catch (const VariantFailure& error) {
  const Failure& failure = error.failure();
  throw bad_input("{}: {}{}", path, failure.message,
                  failure.traceback ? "\n" + *failure.traceback : "");
}

PythonCode Host::code_of(const std::string& path) {
  const std::vector<Object> parts = host_module().call("code_of", {string(path)}).items();
  return {parts.at(0).text(), collect<std::string>(parts.at(1).items(), &Object::text)};
}

}  // namespace assay::python
