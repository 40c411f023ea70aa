// What passes between a compiled kernel file and the harness. Private to one release.
// No standard-library type crosses: a user's flags may change their layout.
#pragma once

#include <assay/detail/element.hpp>
#include <assay/precision.hpp>

#include <cstddef>
#include <cstdint>

namespace assay {

/// The device that a problem is being declared for.
struct DeviceTraits {
  bool is_gpu = false;
  const char* architecture = "";  ///< "sm_90", "x86_64", ...
  int cuda_capability = 0;        ///< 90 for sm_90; 0 on any other vendor's device.
  int multiprocessors = 1;
};

namespace detail {

constexpr int abi_version = 4;
constexpr std::size_t max_rank = 8;
constexpr std::size_t max_fields = 32;
constexpr std::size_t max_special_values = 8;

/// A parameter's value in one configuration.
struct Setting {
  const char* name = "";
  int value = 0;
};

struct Call {
  void* stream = nullptr;
  void* values = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint64_t seed = 0;
  const Setting* settings = nullptr;
  std::size_t setting_count = 0;
};

struct Callback {
  void* state = nullptr;
  void (*function)(void*, const Call&) = nullptr;

  explicit operator bool() const { return function != nullptr; }
  void operator()(const Call& call) const { function(state, call); }
};

enum class Role : std::uint8_t { input, output, inout, scratch };

struct FillSpec {
  bool has_range = false;
  double low = 0;
  double high = 0;
  bool is_normal = false;
  double mean = 0;
  double deviation = 0;
  bool has_domain = false;
  double domain_low = 0;
  double domain_high = 0;
  std::size_t special_count = 0;
  double specials[max_special_values] = {};
  Callback callback;
  bool callback_is_seeded = false;
  const char* npy_path = nullptr;
};

/// Asks for the score of `choice` as the value of element `index`.
struct ScoreQuery {
  std::size_t index = 0;
  std::size_t choice = 0;
  double score = 0;
};

struct ExpectationSpec {
  Callback by_element;
  Callback on_host;
  Callback on_gpu;
  bool by_baseline = false;
  double terms = 0;  ///< 0: inferred.
  double scale = 0;  ///< 0: measured from the reference.
  bool has_tolerance = false;
  double relative = 0;
  double absolute = 0;

  // These two store a byte for each element, which is 1 where they hold.
  Callback predicate;
  Callback is_required;
  bool predicate_is_whole = false;  ///< It stores one byte for the whole output.

  bool is_unordered = false;
  Callback score;         ///< Answers the ScoreQuery at `values`.
  std::size_t group = 0;  ///< How many elements may change places, or must be distinct winners.
};

struct FieldSpec {
  ElementType type = ElementType::f32;
  std::size_t offset_bytes = 0;
};

/// What the harness must know of a buffer's C++ type.
struct ElementSpec {
  ElementType type = ElementType::f32;
  std::size_t bytes = 0;
  std::size_t alignment = 0;
};

struct BufferSpec {
  const char* name = "";
  Role role = Role::input;
  ElementSpec element;
  std::size_t size = 0;
  std::size_t rank = 0;
  std::size_t extents[max_rank] = {};
  std::size_t stride_count = 0;  ///< 0: dense and row-major.
  std::size_t strides[max_rank] = {};
  bool may_be_unaligned = false;
  std::size_t field_count = 0;
  FieldSpec fields[max_fields] = {};
  FillSpec fill;
  ExpectationSpec expectation;
  void* data = nullptr;  ///< Set while the buffer exists; changes when buffers rotate.

  // Dense copies on the host, set while a reference or a predicate runs.
  const void* host = nullptr;
  const void* result = nullptr;
};

/// What a built-in variant does in Assay's measurements of the machine.
enum class Duty : std::uint8_t {
  none,
  ceiling,   ///< It is fast enough to set a ceiling, and has that ceiling's precision.
  twin,      ///< It is the baseline's own code, so any difference in time is noise.
  slowdown,  ///< It is the baseline's code with a known amount of extra work.
};

struct VariantSpec {
  const char* name = "";
  const char* note = "";
  const char* skip_reason = nullptr;
  bool on_gpu = false;
  bool is_baseline = false;
  bool has_precision = false;
  Precision precision = Precision::fp32;
  Duty duty = Duty::none;
  Callback launch;
  Callback prepare;
  Callback finish;
  Callback remark;      ///< Stores a const char* at `values`.
  Callback constraint;  ///< Stores a bool at `values`: whether it allows the settings.
};

struct ParameterSpec {
  const char* name = "";
  bool is_macro = false;
  int compiled_value = 0;  ///< What the macro stands for in this module.
};

struct WorkSpec {
  double flops = 0;
  double bytes = 0;  ///< 0: every input read once and every output written once.
  double items = 0;
  const char* item_name = "";
};

enum class DimKind : std::uint8_t { size, parameter };
enum class ShapeList : std::uint8_t { standard, all };

/// The harness's side of a problem's body. Everything it returns lives as long as it does.
class Declarations {
 public:
  Declarations() = default;
  Declarations(const Declarations&) = delete;
  Declarations& operator=(const Declarations&) = delete;
  virtual ~Declarations() = default;

  virtual const DeviceTraits& device() = 0;
  virtual std::size_t dim(const char* name, DimKind kind, const std::size_t* defaults,
                          std::size_t count) = 0;
  virtual void add_shape(ShapeList list, const std::size_t* dims, std::size_t count) = 0;
  virtual void reject_shape(const char* reason) = 0;
  virtual BufferSpec& add_buffer(const char* name, Role role, ElementSpec element,
                                 const std::size_t* extents, std::size_t rank) = 0;
  virtual BufferSpec& add_npy_buffer(const char* name, Role role, ElementSpec element,
                                     const char* path) = 0;
  virtual BufferSpec& find_buffer(const char* name, ElementSpec element) = 0;
  virtual void leave_out(const char* input_set, const char* reason) = 0;
  virtual VariantSpec& add_variant(const char* name, bool on_gpu) = 0;
  virtual void add_parameter(VariantSpec& variant, ParameterSpec parameter) = 0;
  virtual void add_parameter_value(VariantSpec& variant, int value) = 0;  ///< To its latest.
  virtual WorkSpec& work() = 0;
  virtual const char* keep_text(const char* text) = 0;
  virtual void keep_object(void* object, void (*destroy)(void*)) = 0;
};

/// Moves a closure into the harness's care.
template <class Function>
Callback make_callback(Declarations& owner, Function function) {
  auto* state = new Function(static_cast<Function&&>(function));
  owner.keep_object(state, [](void* object) { delete static_cast<Function*>(object); });
  return {state, [](void* object, const Call& call) { (*static_cast<Function*>(object))(call); }};
}

template <class T>
constexpr ElementSpec element_spec_of() {
  static_assert(!is_structure<T> || (std::is_class_v<T> && std::is_standard_layout_v<T>),
                "a buffer holds integers, floating-point values, packed 4-bit values or plain "
                "structs");
  return {element_type_of<T>, sizeof(Stored<T>), alignof(T)};
}

enum class BlockKind : std::uint8_t {
  extension,
  definition,
  definition_on_request,  ///< Built in and listed, but run only when it is named.
  internal_definition,    ///< Built in for Assay's own measurements, and not listed.
};

/// One ASSAY_PROBLEM or ASSAY_EXTEND.
struct Block {
  int abi = abi_version;
  const char* problem = "";
  BlockKind kind = BlockKind::extension;
  void (*declare)(Declarations&) = nullptr;
  const Block* next = nullptr;

  [[nodiscard]] bool defines() const { return kind != BlockKind::extension; }
};

}  // namespace detail
}  // namespace assay
