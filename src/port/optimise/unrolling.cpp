// Puts `#pragma unroll 8` above each innermost loop of the form `for (...; i < n; ...)`, where n is
// not a constant. A compiler unrolls a loop of known length by itself.
#include "port/optimise/rules.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

Nodes loops_within(const Node& root) {
  return find_all(root, [](const Node& node) { return node.kind == NodeKind::loop; });
}

bool can_take_unroll_pragma(const Node& loop, const SourceText& source) {
  const std::size_t keyword = source.token_at(loop.begin);
  // A pragma needs a line of its own.
  const bool starts_line = source[keyword].starts_line;
  // The directive above may be the author's own `#pragma unroll`.
  const bool follows_directive = source.directive_of(keyword - 1) != nullptr;
  return source[keyword].is("for") && starts_line && !follows_directive;
}

bool counts_up_to_unknown_bound(const Node& loop) {
  const Node* const condition = condition_of(loop);
  if (condition == nullptr || !condition->name.starts_with('<')) {
    return false;
  }
  const Node& bound = (*condition)[1];
  return !bound.value.has_value();
}

}  // namespace

void add_unrolling(const Site& site, Tunings& tunings) {
  const SourceText& source = site.source;
  Tuning tuning{.kind = TuningKind::unroll, .description = "#pragma unroll 8 on its inner loops"};
  for (const Node* loop : loops_within(site.body())) {
    const bool is_innermost = loops_within(*loop).size() == 1;  // The search finds the loop itself.
    if (is_innermost && can_take_unroll_pragma(*loop, source) &&
        counts_up_to_unknown_bound(*loop)) {
      const std::string pragma =
          fmt::format("#pragma unroll 8{}{}", source.line_end(), source.indent_at(loop->begin));
      tuning.edits.push_back(source.insert(loop->begin, pragma));
    }
  }
  if (!tuning.edits.empty()) {
    tunings.push_back(std::move(tuning));
  }
}

}  // namespace assay::port
