#pragma once

#include <assay/detail/abi.hpp>
#include <assay/gpu.hpp>
#include <assay/precision.hpp>
#include <assay/text.hpp>

#include <type_traits>
#include <utility>

namespace assay {

class Variant;

namespace detail {

/// For the built-in kernels only.
inline void assign_duty(Variant variant, Duty duty);

template <class Function>
constexpr bool takes_stream = std::is_invocable_v<Function&, Stream>;

template <class Function>
Callback make_launch(Declarations& owner, Function launch) {
  static_assert(takes_stream<Function> || std::is_invocable_v<Function&>,
                "a GPU variant takes an assay::Stream, and a host variant takes nothing");
  return make_callback(owner,
                       [launch = std::move(launch)]([[maybe_unused]] const Call& call) mutable {
                         if constexpr (takes_stream<Function>) {
                           // Each compiled file has its own copy of the runtime, so only it can see
                           // its launch errors.
                           forget_launch_error();
                           launch(static_cast<Stream>(call.stream));
                           check_launch();
                         } else {
                           launch();
                         }
                       });
}

}  // namespace detail

/// Describes one implementation of a problem.
class Variant {
 public:
  Variant(detail::Declarations& owner, detail::VariantSpec& spec) : owner_(&owner), spec_(&spec) {}

  /// The strategy in a few words, for the table.
  Variant note(Text text) {
    spec_->note = owner_->keep_text(text.c_str());
    return *this;
  }

  /// Adds `text()` to the note, unless it is null. It is called once, after a finished launch on
  /// the timed inputs, so it can say which path the variant took.
  template <class Function>
  Variant remark(Function text) {
    spec_->remark = detail::make_callback(*owner_, [text](const detail::Call& call) {
      *static_cast<const char**>(call.values) = text();
    });
    return *this;
  }

  /// Without this, the narrowest floating-point type among the inputs and outputs decides.
  Variant precision(Precision precision) {
    spec_->has_precision = true;
    spec_->precision = precision;
    return *this;
  }

  /// Untimed work before every launch, such as packing. It makes the scope compute-only.
  template <class Function>
  Variant prepare(Function work) {
    spec_->prepare = detail::make_launch(*owner_, std::move(work));
    return *this;
  }

  /// Untimed work after every launch, such as unpacking. It makes the scope compute-only.
  template <class Function>
  Variant finish(Function work) {
    spec_->finish = detail::make_launch(*owner_, std::move(work));
    return *this;
  }

  /// Lists the variant as skipped, with the reason, when `condition` holds.
  Variant skip_if(bool condition, Text reason) {
    if (condition) {
      spec_->skip_reason = owner_->keep_text(reason.c_str());
    }
    return *this;
  }

 private:
  friend void detail::assign_duty(Variant variant, detail::Duty duty);

  detail::Declarations* owner_;
  detail::VariantSpec* spec_;
};

inline void detail::assign_duty(Variant variant, Duty duty) { variant.spec_->duty = duty; }

}  // namespace assay
