#pragma once

#include <assay/detail/abi.hpp>

namespace assay {
namespace detail {

/// A callback that stores, for each index in its range, whether `holds(index)`.
template <class Function>
Callback make_test(Declarations& owner, Function holds) {
  return make_callback(owner, [holds](const Call& call) {
    for (std::size_t index = call.begin; index < call.end; ++index) {
      static_cast<std::uint8_t*>(call.values)[index] = holds(index) ? 1 : 0;
    }
  });
}

}  // namespace detail

/// Adjusts how one output is checked. Integer outputs are exact unless a tolerance is stated.
class Expectation {
 public:
  Expectation(detail::Declarations& owner, detail::ExpectationSpec& spec)
      : owner_(&owner), spec_(&spec) {}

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

  /// Only the elements for which `is_required(index)` holds need be written, and are compared.
  template <class Function>
  Expectation only_where(Function is_required) {
    spec_->is_required = detail::make_test(*owner_, is_required);
    return *this;
  }

  /// The elements may come in any order: all of them, or those within each run of `group`.
  Expectation any_order(std::size_t group = 0) {
    spec_->is_unordered = true;
    spec_->group = group;
    return *this;
  }

  /// For an output of indices: any choice is right whose `score(index, choice)` equals that of the
  /// reference's choice. For a top-k, `group` is k, and the choices of a group must differ.
  template <class Function>
  Expectation any_winner(Function score, std::size_t group = 0) {
    spec_->group = group > 0 ? group : spec_->group;
    spec_->score = detail::make_callback(*owner_, [score](const detail::Call& call) {
      auto& query = *static_cast<detail::ScoreQuery*>(call.values);
      query.score = static_cast<double>(score(query.index, query.choice));
    });
    return *this;
  }

 private:
  detail::Declarations* owner_;
  detail::ExpectationSpec* spec_;
};

}  // namespace assay
