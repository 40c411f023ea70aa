#include "record/result.hpp"

#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace assay {
namespace {

void forget_times(Result& row) {
  row.median_ns.reset();
  row.spread.reset();
  row.forget_comparison();
  row.rate.reset();
  row.first_launch_ns.reset();
  row.host_ns.reset();
  row.timers.clear();
  row.samples_ns.clear();
  row.clocks_mhz.clear();
}

}  // namespace

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "-" : fmt::format("{}", fmt::join(shape, "x"));
}

bool is_canonical(const Shape& shape) {
  return std::ranges::any_of(shape, [](std::size_t size) { return size >= 16; }) &&
         std::ranges::all_of(shape, [](std::size_t size) { return size < 16 || size % 16 == 0; });
}

std::optional<InputSet> input_set_named(std::string_view name) {
  const std::string spaced = replace_all(replace_all(lower_case(name), "_", " "), "-", " ");
  const std::optional<InputSet> set = enum_named<InputSet>(spaced);
  return set ? set : enum_named<InputSet>(replace_all(spaced, " ", "-"));
}

const FaultyInput* Result::faulty_input() const {
  if (failure) {
    return failure->input ? &*failure->input : nullptr;
  }
  for (const Flag& flag : flags) {
    if (flag.input) {
      return &*flag.input;
    }
  }
  return nullptr;
}

void Result::note_omitted(std::string_view name, const std::string& reason) {
  if (check && std::ranges::count(check->input_sets, name) == 0 &&
      std::ranges::count(check->not_made, name, &OmittedCheck::name) == 0) {
    check->not_made.push_back({std::string(name), reason});
  }
}

void Result::forget_comparison() {
  baseline_median_ns.reset();
  speedup.reset();
  verdict.reset();
  confirmation.reset();
}

void Result::fail(Failure cause) {
  status = Status::fail;
  failure = std::move(cause);
  std::erase_if(flags, [](const Flag& flag) {
    return flag.kind == FlagKind::value_dependent || flag.kind == FlagKind::host_gaps;
  });
  forget_times(*this);
}

void Result::skip(std::string reason) {
  status = Status::skipped;
  skip_reason = std::move(reason);
  forget_times(*this);
}

}  // namespace assay
