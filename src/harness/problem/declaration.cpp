#include "harness/problem/declaration.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/elements.hpp"
#include "harness/problem/candidates.hpp"
#include "harness/problem/npy.hpp"
#include "harness/problem/precisions.hpp"
#include "harness/problem/validate.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace assay {
namespace {

using detail::Role;

std::optional<std::size_t> product_of(std::span<const std::size_t> factors) {
  std::size_t product = 1;
  for (const std::size_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) {
      return std::nullopt;
    }
  }
  return product;
}

bool are_alike(detail::ElementSpec one, detail::ElementSpec other) {
  return one.type == other.type && one.bytes == other.bytes;
}

}  // namespace

Declaration::Declaration(std::string problem, const std::vector<Body>& bodies, Shape shape,
                         const DeviceInfo& device)
    : problem_(std::move(problem)), requested_(std::move(shape)) {
  traits_ = {.is_gpu = device.is_gpu(),
             .architecture = texts_.emplace_back(device.architecture).c_str(),
             .cuda_capability = device.is_nvidia() ? std::stoi(device.architecture.substr(3)) : 0,
             .multiprocessors = device.multiprocessors};
  try {
    if (!product_of(requested_)) {
      throw bad_input("the sizes multiply to more than 64 bits hold; use a smaller shape");
    }
    for (; body_index_ < bodies.size(); ++body_index_) {
      if (bodies[body_index_].revision != body_.revision) {
        matched_buffers_ = 0;
      }
      body_ = bodies[body_index_];
      if (body_.revision.empty()) {
        body_.declare(*this);
      } else {
        declare_earlier();
      }
    }
    configure_by_default(*this);
    validate(*this);
  } catch (const std::exception& error) {
    throw bad_input("{}{}: {}", problem_, requested_.empty() ? "" : " " + shape_text(requested_),
                    error.what());
  }
  for (DeclaredBuffer& buffer : buffers_) {
    // The host's reference is quicker there, and owes nothing to the model.
    if (detail::ExpectationSpec& spec = buffer.spec.expectation;
        device.kind == DeviceKind::lanes && (spec.by_element || spec.on_host)) {
      spec.on_gpu = {};
    }
  }
  const DefaultPrecision by_default = default_precision(buffers_);
  for (DeclaredVariant& variant : variants_) {
    if (variant.spec.has_precision) {
      variant.bounded_precision = variant.spec.precision;
    } else {
      variant.spec.precision = by_default.named;
      variant.bounded_precision = by_default.bounded;
    }
  }
}

void Declaration::declare_earlier() {
  const std::deque<DeclaredBuffer> present = buffers_;
  const std::tuple kept(work_, standard_shapes_, all_shapes_, left_out_);
  body_.declare(*this);
  std::ranges::copy(present, buffers_.begin());
  std::tie(work_, standard_shapes_, all_shapes_, left_out_) = kept;
  for (DeclaredVariant& variant : variants_) {
    variant.spec.is_baseline &= !variant.is_earlier;
  }
}

detail::BufferSpec& Declaration::present_buffer(Role role, detail::ElementSpec element,
                                                std::size_t size) {
  while (matched_buffers_ < buffers_.size() &&
         buffers_[matched_buffers_].spec.role == Role::scratch) {
    ++matched_buffers_;
  }
  detail::BufferSpec* const spec =
      matched_buffers_ < buffers_.size() ? &buffers_[matched_buffers_++].spec : nullptr;
  if (spec == nullptr || spec->role != role || !are_alike(spec->element, element) ||
      spec->size != size) {
    throw bad_input(
        "its buffers were different at {}, so the two cannot share inputs; run each, and use assay "
        "compare",
        body_.revision);
  }
  return *spec;
}

const DeclaredVariant* Declaration::earlier_self_of(const DeclaredVariant& variant) const {
  const DeclaredVariant* const found =
      body_.revision.empty() ? nullptr : find_variant(variant.spec.name + ("@" + body_.revision));
  return found != nullptr && can_run(*found) ? found : nullptr;
}

Shape Declaration::shape() const {
  Shape values;
  for (const DeclaredDim& dim : dims_) {
    values.push_back(dim.value);
  }
  return values;
}

const DeclaredVariant* Declaration::find_variant(std::string_view name) const {
  const auto found = std::ranges::find_if(variants_, [&](const DeclaredVariant& variant) {
    return variant.spec.name == name && variant.spec.on_gpu == traits_.is_gpu;
  });
  return found != variants_.end() ? &*found : nullptr;
}

const DeclaredVariant* Declaration::primary_baseline() const {
  const DeclaredVariant* chosen = nullptr;
  for (const DeclaredVariant& variant : variants_) {
    if (can_run(variant) &&
        (chosen == nullptr || (variant.spec.is_baseline && !chosen->spec.is_baseline))) {
      chosen = &variant;
    }
  }
  return chosen;
}

Work Declaration::total_work() const {
  Work work{.flops = work_.flops, .items = work_.items, .item_name = work_.item_name};
  for (const DeclaredBuffer& buffer : buffers_) {
    const auto bytes = static_cast<double>(buffer.bytes());
    work.bytes += (buffer.is_read() ? bytes : 0) + (buffer.is_checked() ? bytes : 0);
    work.working_set_bytes += buffer.spec.role != Role::scratch ? bytes : 0;
  }
  if (work_.bytes > 0) {
    work.bytes = work_.bytes;
  }
  return work;
}

std::string Declaration::file_name_of(const Part& part) const {
  const auto is_namesake = [&](const DeclaredBuffer& other) {
    return other.is_read() && as_file_name(other.spec.name) == as_file_name(part.spec().name);
  };
  const auto own = std::ranges::find_if(
      buffers_, [&](const DeclaredBuffer& other) { return &other == part.buffer; });
  const auto earlier = std::count_if(buffers_.begin(), own, is_namesake);
  return fmt::format("{}{}.npy", as_file_name(part.name),
                     earlier > 0 ? fmt::format("-{}", earlier + 1) : "");
}

void Declaration::leave_out(const char* input_set, const char* reason) {
  const std::optional<InputSet> set = input_set_named(input_set);
  constexpr std::array always_checked{InputSet::given, InputSet::random, InputSet::new_random,
                                      InputSet::last_random};
  if (!set || std::ranges::count(always_checked, *set) > 0) {
    throw bad_input(
        "leave_out takes the name of a structured input set, such as zero-rows, and not '{}'",
        input_set);
  }
  left_out_[*set] = reason;
}

std::size_t Declaration::dim(const char* name, detail::DimKind kind, const std::size_t* defaults,
                             std::size_t count) {
  if (const auto known = std::ranges::find(dims_, name, &DeclaredDim::name); known != dims_.end()) {
    return known->value;
  }
  if (body_index_ > 0) {
    throw bad_input("the problem has no dim '{}'; --list shows those it has", name);
  }
  const std::size_t axis = dims_.size();
  DeclaredDim dim{.name = name, .kind = kind, .defaults = {defaults, defaults + count}};
  if (count == 0 && !standard_shapes_.empty() && axis < standard_shapes_.front().size()) {
    dim.defaults = {standard_shapes_.front()[axis]};
  }
  if (dim.defaults.empty() || std::ranges::count(dim.defaults, 0) > 0) {
    throw bad_input("dim '{0}' needs defaults of 1 or more, as in dim(\"{0}\", {{1024}})", name);
  }
  dim.value = axis < requested_.size() ? requested_[axis] : dim.defaults.front();
  return dims_.emplace_back(std::move(dim)).value;
}

void Declaration::add_shape(detail::ShapeList list, const std::size_t* dims, std::size_t count) {
  (list == detail::ShapeList::all ? all_shapes_ : standard_shapes_)
      .emplace_back(dims, dims + count);
}

void Declaration::reject_shape(const char* reason) { throw bad_input("{}", reason); }

detail::BufferSpec& Declaration::add_buffer(const char* name, Role role,
                                            detail::ElementSpec element, const std::size_t* extents,
                                            std::size_t rank) {
  constexpr std::array role_names{"input", "output", "inout", "scratch"};
  const auto earlier = std::ranges::count(
      buffers_, role, [](const DeclaredBuffer& other) { return other.spec.role; });
  const std::string label =
      *name != '\0' ? name
                    : fmt::format("{}{}", role_names.at(static_cast<int>(role)), earlier + 1);
  if (!body_.revision.empty() && role != Role::scratch) {
    return present_buffer(role, element, product_of({extents, rank}).value_or(0));
  }
  if (body_index_ > 0 && role != Role::scratch) {
    throw bad_input(
        "ASSAY_EXTEND may add only scratch buffers; get the problem's own with buffer()");
  }
  const auto size = product_of({extents, rank});
  if (!size || *size > max_elements / element.bytes) {
    throw bad_input("buffer '{}' would not fit in any memory; use a smaller shape", label);
  }
  if (*size == 0 && role != Role::scratch) {
    throw bad_input("buffer '{}' would be empty; use a larger shape", label);
  }
  detail::BufferSpec spec{.name = keep_text(label.c_str()),
                          .role = role,
                          .element = element,
                          .size = *size,
                          .rank = rank};
  std::copy_n(extents, rank, spec.extents);
  buffers_.push_back({spec, body_index_});
  return buffers_.back().spec;
}

detail::BufferSpec& Declaration::add_npy_buffer(const char* name, Role role,
                                                detail::ElementSpec element, const char* path) {
  const fs::path beside = body_.source.parent_path() / path;
  const fs::path file = fs::exists(beside) || !fs::exists(path) ? beside : fs::absolute(path);
  const Shape extents = read_npy_header(file).shape;
  if (extents.size() > detail::max_rank) {
    throw bad_input("{} has more than {} axes; reshape it", file.string(), detail::max_rank);
  }
  detail::BufferSpec& spec = add_buffer(name, role, element, extents.data(), extents.size());
  spec.fill.npy_path = keep_text(file.c_str());
  return spec;
}

detail::BufferSpec& Declaration::find_buffer(const char* name, detail::ElementSpec element) {
  const auto found = std::ranges::find_if(buffers_, [&](const DeclaredBuffer& buffer) {
    return std::string_view(buffer.spec.name) == name;
  });
  if (found == buffers_.end() || !are_alike(found->spec.element, element)) {
    throw bad_input("the problem has no buffer '{}' of that type; see its definition", name);
  }
  return found->spec;
}

DeclaredSpace& Declaration::space_of(const detail::VariantSpec& variant) {
  const auto declared = std::ranges::find_if(
      variants_, [&](const DeclaredVariant& other) { return &other.spec == &variant; });
  return declared->space ? *declared->space : declared->space.emplace(DeclaredSpace{body_.source});
}

void Declaration::add_parameter(detail::VariantSpec& variant, detail::ParameterSpec parameter) {
  DeclaredSpace& space = space_of(variant);
  space.parameters.push_back({.name = parameter.name, .is_macro = parameter.is_macro});
  if (parameter.is_macro) {
    space.compiled_macros[parameter.name] = parameter.compiled_value;
  }
}

void Declaration::add_parameter_value(detail::VariantSpec& variant, int value) {
  Parameter& parameter = space_of(variant).parameters.back();
  if (parameter.values.size() == max_values) {  // The range may be endless.
    throw bad_input("the parameter '{}' has more than the limit of {} values; name fewer",
                    parameter.name, max_values);
  }
  parameter.values.push_back(json_of(value));
}

detail::VariantSpec& Declaration::add_variant(const char* name, bool on_gpu) {
  const bool is_earlier = !body_.revision.empty();
  const std::string label = is_earlier ? name + ("@" + body_.revision) : name;
  const bool is_taken = std::ranges::any_of(variants_, [&](const DeclaredVariant& variant) {
    return variant.spec.name == label && variant.spec.on_gpu == on_gpu;
  });
  if (is_taken || *name == '\0') {
    throw bad_input("the variant name '{}' is empty or taken; choose another", name);
  }
  const detail::VariantSpec spec{.name = keep_text(label.c_str()), .on_gpu = on_gpu};
  variants_.push_back({{spec}, body_index_, body_.is_from_user, is_earlier});
  return variants_.back().spec;
}

}  // namespace assay
