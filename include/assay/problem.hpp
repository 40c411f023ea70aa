#pragma once

#include <assay/buffer.hpp>
#include <assay/detail/abi.hpp>
#include <assay/expectation.hpp>
#include <assay/text.hpp>
#include <assay/variant.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>

namespace assay {

/// A NumPy file that gives an input its shape and values.
struct Npy {
  Text path;
};
inline Npy npy(Text path) { return {path}; }

/// A buffer's element count, its row-major extents such as {rows, columns}, or a NumPy file.
class Extents {
 public:
  template <class... Sizes, std::enable_if_t<(std::is_integral_v<Sizes> && ...), int> = 0>
  Extents(Sizes... sizes) : values_{static_cast<std::size_t>(sizes)...}, rank_(sizeof...(Sizes)) {}
  Extents(Npy file) : npy_path_(file.path.c_str()) {}

 private:
  friend class Problem;

  std::size_t values_[detail::max_rank] = {};
  std::size_t rank_ = 0;
  const char* npy_path_ = nullptr;
};

/// Declares the work, the buffers, the right answer and the variants of one problem at one shape.
class Problem {
 public:
  using Values = std::initializer_list<std::size_t>;

  explicit Problem(detail::Declarations& owner) : owner_(&owner) {}

  [[nodiscard]] const DeviceTraits& device() const { return owner_->device(); }

  /// A size that --dims sets, in order of declaration. Defaults of several sizes combine in
  /// every way. For a name declared before, this returns its value.
  std::size_t dim(Text name, Values defaults = {}) {
    return owner_->dim(name.c_str(), detail::DimKind::size, defaults.begin(), defaults.size());
  }

  /// Like dim, for a setting such as a depth: --dims may omit it, and odd-shape checks keep it.
  std::size_t parameter(Text name, Values defaults = {}) {
    return owner_->dim(name.c_str(), detail::DimKind::parameter, defaults.begin(), defaults.size());
  }

  /// The default shapes, in place of combined defaults. Call it before dim.
  void shapes(std::initializer_list<Values> list) { add_shapes(detail::ShapeList::standard, list); }

  /// The shapes that -a runs.
  void all_shapes(std::initializer_list<Values> list) { add_shapes(detail::ShapeList::all, list); }

  /// Refuses a shape that the problem is not defined for.
  void require(bool condition, Text reason) {
    if (!condition) {
      owner_->reject_shape(reason.c_str());
    }
  }

  /// Leaves out an input set that callers never pass, such as "zero-rows". Reports name it.
  void leave_out(Text input_set, Text reason) {
    owner_->leave_out(input_set.c_str(), reason.c_str());
  }

  /// Read by variants, which must leave it as it is.
  template <class T>
  Buffer<T> input(Text name, const Extents& extents) {
    return add<T>(name, detail::Role::input, extents);
  }
  template <class T>
  Buffer<T> input(const Extents& extents) {
    return input<T>("", extents);
  }

  /// Poisoned before every launch, so a variant must write all of it.
  template <class T>
  Buffer<T> output(Text name, const Extents& extents) {
    return add<T>(name, detail::Role::output, extents);
  }
  template <class T>
  Buffer<T> output(const Extents& extents) {
    return output<T>("", extents);
  }

  /// Updated in place, and restored before every launch.
  template <class T>
  Buffer<T> inout(Text name, const Extents& extents) {
    return add<T>(name, detail::Role::inout, extents);
  }
  template <class T>
  Buffer<T> inout(const Extents& extents) {
    return inout<T>("", extents);
  }

  /// Working memory: zero at first, kept between launches, guarded but never checked.
  template <class T>
  Buffer<T> scratch(Text name, const Extents& extents) {
    return add<T>(name, detail::Role::scratch, extents);
  }
  template <class T>
  Buffer<T> scratch(const Extents& extents) {
    return scratch<T>("", extents);
  }

  /// A buffer that the problem's definition named.
  template <class T>
  Buffer<T> buffer(Text name) {
    return {*owner_, owner_->find_buffer(name.c_str(), detail::element_spec_of<T>())};
  }

  template <class Count>
  void flops(Count count) {
    owner_->work().flops = static_cast<double>(count);
  }

  /// The least traffic that the work needs. By default, each input and output moves once.
  template <class Count>
  void bytes(Count count) {
    owner_->work().bytes = static_cast<double>(count);
  }

  /// Reports the rate in the problem's own unit, such as "roots".
  template <class Count>
  void items(Count count, Text plural_name) {
    owner_->work().items = static_cast<double>(count);
    owner_->work().item_name = owner_->keep_text(plural_name.c_str());
  }

  /// The right answer, an element at a time: `reference(index)`, called from several threads.
  template <class T, class Function>
  Expectation expect(Buffer<T> output, Function reference) {
    using Wide = detail::Wide<T>;
    return set_reference(output.spec_->expectation, &detail::ExpectationSpec::by_element,
                         [reference](const detail::Call& call) {
                           auto* expected = static_cast<Wide*>(call.values);
                           for (std::size_t index = call.begin; index < call.end; ++index) {
                             expected[index] = static_cast<Wide>(reference(index));
                           }
                         });
  }

  /// The right answer, all at once: `reference(expected)` fills a zeroed host array of double,
  /// or of 64-bit integers for an integer output, or of the output's own struct.
  template <class T, class Function>
  Expectation expect_all(Buffer<T> output, Function reference) {
    return set_reference(output.spec_->expectation, &detail::ExpectationSpec::on_host,
                         [reference](const detail::Call& call) {
                           reference(static_cast<detail::Wide<T>*>(call.values));
                         });
  }

  /// Like expect_all, with `reference(stream, expected)` on the GPU. A GPU run prefers it.
  template <class T, class Function>
  Expectation expect_on_gpu(Buffer<T> output, Function reference) {
    return set_reference(output.spec_->expectation, &detail::ExpectationSpec::on_gpu,
                         [reference](const detail::Call& call) {
                           reference(static_cast<Stream>(call.stream),
                                     static_cast<detail::Wide<T>*>(call.values));
                           check_launch();
                         });
  }

  /// Takes the baseline's output as the right answer.
  template <class T>
  Expectation expect_baseline(Buffer<T> output) {
    output.spec_->expectation.by_baseline = true;
    return {*owner_, output.spec_->expectation};
  }

  /// A test of your own, alone or beside a reference: `holds(index)` for each element, or `holds()`
  /// once. It reads outputs with result() and inputs with host().
  template <class T, class Function>
  Expectation expect_that(Buffer<T> output, Function holds) {
    detail::ExpectationSpec& spec = output.spec_->expectation;
    spec.predicate_is_whole = std::is_invocable_v<Function&>;
    if constexpr (std::is_invocable_v<Function&>) {
      spec.predicate = detail::make_test(*owner_, [holds](std::size_t) { return holds(); });
    } else {
      spec.predicate = detail::make_test(*owner_, holds);
    }
    return {*owner_, spec};
  }

  /// `launch(stream)` runs on a GPU; `launch()` runs on the CPU device.
  template <class Function>
  Variant variant(Text name, Function launch) {
    return add_variant(name, std::move(launch), false);
  }

  /// The variant that others of the same precision and scope are compared with.
  template <class Function>
  Variant baseline(Text name, Function launch) {
    return add_variant(name, std::move(launch), true);
  }

 private:
  void add_shapes(detail::ShapeList kind, std::initializer_list<Values> list) {
    for (const Values& shape : list) {
      owner_->add_shape(kind, shape.begin(), shape.size());
    }
  }

  template <class T>
  Buffer<T> add(Text name, detail::Role role, const Extents& extents) {
    constexpr detail::ElementSpec element = detail::element_spec_of<T>();
    if (extents.npy_path_ != nullptr) {
      return {*owner_, owner_->add_npy_buffer(name.c_str(), role, element, extents.npy_path_)};
    }
    return {*owner_,
            owner_->add_buffer(name.c_str(), role, element, extents.values_, extents.rank_)};
  }

  template <class Function>
  Expectation set_reference(detail::ExpectationSpec& spec,
                            detail::Callback detail::ExpectationSpec::* slot, Function reference) {
    spec.*slot = detail::make_callback(*owner_, reference);
    return {*owner_, spec};
  }

  template <class Function>
  Variant add_variant(Text name, Function launch, bool is_baseline) {
    detail::VariantSpec& spec = owner_->add_variant(name.c_str(), detail::takes_stream<Function>);
    spec.is_baseline = is_baseline;
    spec.launch = detail::make_launch(*owner_, std::move(launch));
    return {*owner_, spec};
  }

  detail::Declarations* owner_;
};

}  // namespace assay
