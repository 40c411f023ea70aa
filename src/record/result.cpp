#include "record/result.hpp"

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

void Result::forget_comparison() {
  baseline_median_ns.reset();
  speedup.reset();
  verdict.reset();
  confirmation.reset();
}

void Result::fail(Failure cause) {
  status = Status::fail;
  failure = std::move(cause);
  forget_times(*this);
}

void Result::skip(std::string reason) {
  status = Status::skipped;
  skip_reason = std::move(reason);
  forget_times(*this);
}

}  // namespace assay
