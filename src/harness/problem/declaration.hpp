#pragma once

#include "base/files.hpp"
#include "harness/problem/buffers.hpp"
#include "record/environment.hpp"
#include "record/result.hpp"
#include "record/space.hpp"

#include <assay/detail/abi.hpp>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace assay {

// Far past any memory, and low enough that sums of sizes in bytes cannot overflow.
constexpr std::size_t max_elements = std::size_t{1} << 48U;

class Declaration;

/// The body of one ASSAY_PROBLEM or ASSAY_EXTEND, or its like in a Python file.
struct Body {
  std::function<void(Declaration&)> declare;
  bool is_from_user = false;
  fs::path source;  ///< Its .npy files are looked for beside it first.

  /// Set for the same file at an earlier revision. It shares the present one's dims and buffers,
  /// and adds only its variants, as NAME@REVISION.
  std::string revision;
};

struct DeclaredDim {
  std::string name;
  detail::DimKind kind = detail::DimKind::size;
  std::vector<std::size_t> defaults;
  std::size_t value = 0;
};

/// What a Python variant needs around its launch. They are Assay's own work, and leave its scope
/// as it is.
struct PythonSteps {
  std::function<void()> compile;      ///< Its first call at a shape, under the limit for compiling.
  std::function<void()> call_fenced;  ///< Its second, with guard zones round what it allocates.
  std::function<void()> call_plainly;  ///< Under a sanitizer, in place of all the others.
  std::function<void()> stage;         ///< Before each launch: makes tensors of the bound buffers.
  std::function<void()> wait;          ///< Timed with the launch, but not as the host's time.
  std::function<void()> collect;       ///< After each launch: puts its results in the outputs.
  bool has_own_streams = false;        ///< Its library cannot launch on a stream of our choosing.
};

struct VariantCode : detail::VariantSpec {
  std::optional<PythonSteps> python;
};

/// The reference of a problem in Python: one call gives every output.
struct PythonReference {
  /// Reads the bound inputs, and stores each checked buffer's wide values, in their order.
  std::function<void(ReferenceKind, std::span<void* const> values)> compute;

  /// It may assert on the device, which ends the process's use of it, if an input leaves the range
  /// of the given values.
  bool needs_given_ranges = false;

  /// Compiles the kernels of the declaration's candidates side by side, as far as it can.
  std::function<void()> compile_candidates;
};

/// The configurations of a variant that can be tuned.
struct DeclaredSpace {
  std::string source;  ///< Of a kernel file.
  std::vector<Parameter> parameters;
  std::optional<std::vector<Point>> listed;  ///< If they were given one by one.
  std::map<std::string, int> compiled_macros;

  std::function<bool(const Configuration&)> allows;
  /// The variant's code with these values bound.
  std::function<VariantCode(const Configuration&)> configured;
};

struct DeclaredVariant {
  VariantCode spec;
  std::size_t body = 0;
  bool is_from_user = false;
  bool is_earlier = false;
  Precision bounded_precision = Precision::fp32;  ///< The class whose bound it is held to.
  std::optional<DeclaredSpace> space;
  bool lacks_default = false;  ///< It is skipped only because no first configuration was found.

  [[nodiscard]] Scope scope() const {
    return spec.prepare || spec.finish ? Scope::compute_only : Scope::end_to_end;
  }
};

/// What a problem's bodies declare for one shape on one device. It owns their closures.
class Declaration final : public detail::Declarations {
 public:
  /// Runs the bodies, the definition first. Dims past the end of `shape` take their first default.
  Declaration(std::string problem, const std::vector<Body>& bodies, Shape shape,
              const DeviceInfo& device);

  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] const std::vector<DeclaredDim>& dims() const { return dims_; }
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] const std::vector<Shape>& listed_shapes(detail::ShapeList list) const {
    return list == detail::ShapeList::all ? all_shapes_ : standard_shapes_;
  }
  [[nodiscard]] std::deque<DeclaredBuffer>& buffers() { return buffers_; }
  [[nodiscard]] const std::deque<DeclaredBuffer>& buffers() const { return buffers_; }
  [[nodiscard]] const std::deque<DeclaredVariant>& variants() const { return variants_; }
  [[nodiscard]] std::deque<DeclaredVariant>& variants() { return variants_; }
  [[nodiscard]] const std::optional<PythonReference>& python() const { return python_; }
  void set_python(PythonReference reference) { python_ = std::move(reference); }
  [[nodiscard]] bool is_for_gpu() const { return traits_.is_gpu; }
  [[nodiscard]] bool can_run(const DeclaredVariant& variant) const {
    return variant.spec.on_gpu == traits_.is_gpu && variant.spec.skip_reason == nullptr;
  }

  /// The variant of this name for this kind of device, or null.
  [[nodiscard]] const DeclaredVariant* find_variant(std::string_view name) const;

  /// The same variant at the earlier revision, or null.
  [[nodiscard]] const DeclaredVariant* earlier_self_of(const DeclaredVariant& variant) const;

  /// The first baseline that can run, else the first such variant, else null.
  [[nodiscard]] const DeclaredVariant* primary_baseline() const;

  [[nodiscard]] Work total_work() const;

  /// The input sets that the problem refuses, each with its reason.
  [[nodiscard]] const std::map<InputSet, std::string>& left_out() const { return left_out_; }

  /// What a part's .npy file is called. No two inputs get the same name.
  [[nodiscard]] std::string file_name_of(const Part& part) const;

  const DeviceTraits& device() override { return traits_; }
  std::size_t dim(const char* name, detail::DimKind kind, const std::size_t* defaults,
                  std::size_t count) override;
  void add_shape(detail::ShapeList list, const std::size_t* dims, std::size_t count) override;
  void reject_shape(const char* reason) override;
  detail::BufferSpec& add_buffer(const char* name, detail::Role role, detail::ElementSpec element,
                                 const std::size_t* extents, std::size_t rank) override;
  detail::BufferSpec& add_npy_buffer(const char* name, detail::Role role,
                                     detail::ElementSpec element, const char* path) override;
  detail::BufferSpec& find_buffer(const char* name, detail::ElementSpec element) override;
  void leave_out(const char* input_set, const char* reason) override;
  detail::VariantSpec& add_variant(const char* name, bool on_gpu) override;
  void add_parameter(detail::VariantSpec& variant, detail::ParameterSpec parameter) override;
  void add_parameter_value(detail::VariantSpec& variant, int value) override;
  detail::WorkSpec& work() override { return work_; }
  const char* keep_text(const char* text) override { return texts_.emplace_back(text).c_str(); }
  void keep_object(void* object, void (*destroy)(void*)) override {
    objects_.emplace_back(object, destroy);
  }

 private:
  void declare_earlier();
  DeclaredSpace& space_of(const detail::VariantSpec& variant);
  detail::BufferSpec& present_buffer(detail::Role role, detail::ElementSpec element,
                                     std::size_t size);

  std::string problem_;
  Shape requested_;
  DeviceTraits traits_;
  std::size_t body_index_ = 0;
  Body body_;
  std::size_t matched_buffers_ = 0;  ///< By the earlier revision.

  std::vector<DeclaredDim> dims_;
  std::vector<Shape> standard_shapes_;
  std::vector<Shape> all_shapes_;
  detail::WorkSpec work_;
  std::optional<PythonReference> python_;
  std::map<InputSet, std::string> left_out_;
  // Deques, because the bodies hold pointers to the elements.
  std::deque<DeclaredBuffer> buffers_;
  std::deque<DeclaredVariant> variants_;
  std::deque<std::string> texts_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> objects_;
};

}  // namespace assay
