#include "workflows/bench/odd_shapes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

void note_odd_outcome(const Result& odd, Result& asked, bool is_python) {
  if (odd.status == Status::pass && asked.check) {
    asked.check->other_shapes.push_back(odd.dims);
  } else if (odd.failure && odd.failure->cause != Cause::no_reference) {
    asked.flags.push_back(
        {FlagKind::shape_dependent,
         fmt::format("it is right at its own shape but fails at {}: {}. If that shape is "
                     "out of scope, {}",
                     shape_text(odd.dims), odd.failure->message,
                     is_python ? "have the inputs function raise ValueError for it"
                               : "say so with require or skip_if")});
  }
}

}  // namespace

void check_odd_case(Case odd, std::span<Result> asked_rows,
                    const std::function<std::vector<Result>(const Case&)>& run) {
  const auto is_open = [](const Result& asked, const Result& odd_row) {
    return asked.variant == odd_row.variant && asked.status == Status::pass &&
           !asked.has_flag(FlagKind::shape_dependent);
  };
  std::erase_if(odd.rows, [&](const Result& row) {
    return std::ranges::none_of(asked_rows,
                                [&](const Result& asked) { return is_open(asked, row); });
  });
  for (const Result& row : run(odd)) {
    for (Result& asked : asked_rows) {
      if (is_open(asked, row)) {
        note_odd_outcome(row, asked, odd.subject.is_python());
      }
    }
  }
}

}  // namespace assay
