#pragma once

#include <assay/detail/abi.hpp>

namespace assay {

/// Adjusts how one output is checked. Integer outputs are exact unless a tolerance is stated.
class Expectation {
 public:
  explicit Expectation(detail::ExpectationSpec& spec) : spec_(&spec) {}

  /// How many rounded terms add up to one element; the bound grows with its square root.
  template <class Count>
  Expectation terms(Count count) {
    spec_->terms = static_cast<double>(count);
    return *this;
  }

  /// The size of a typical element. One that cancels to less is judged at this size.
  Expectation scale(double typical) {
    spec_->scale = typical;
    return *this;
  }

  /// Replaces Assay's bound with |got - expected| <= absolute + relative * |expected|.
  Expectation tolerance(double relative, double absolute = 0) {
    spec_->has_tolerance = true;
    spec_->relative = relative;
    spec_->absolute = absolute;
    return *this;
  }

  Expectation exact() { return tolerance(0); }

 private:
  detail::ExpectationSpec* spec_;
};

}  // namespace assay
