#include "lanes/refusal.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace assay::lanes {

std::optional<std::string> refusal_in(const std::string& compiler_output) {
  static const RE2 error_line(R"((?m)^(.*?:\d+)(?::\d+)?: (?:fatal )?error: (.*)$)");
  std::string place;
  std::string message;
  if (!RE2::PartialMatch(compiler_output, error_line, &place, &message)) {
    return std::nullopt;
  }
  constexpr std::string_view vendors_name =
      R"(((?:cuda|hip|cu|CU|CUDA|tex|surf|__|nv|roc|atomic)(?:[A-Z_\d]|[a-z]+[A-Z_\d])\w*|__\w+|texture|surface|cub|thrust))";
  static const std::array<RE2, 6> patterns{
      RE2("the lane model does not model (.*)"),
      RE2(R"(^((?:cu(?:da|b|blas|rand|fft|sparse|solver|dnn|tlass|te|Complex)|nv|npp|nccl|hip|roc|thrust|cooperative_groups|sm_|texture|surface)\S*): No such file)"),
      RE2(fmt::format("^'{}' (?:was not declared|does not name a type|has not been declared)",
                      vendors_name)),
      RE2(fmt::format("^there are no arguments to '{}'", vendors_name)),
      RE2(R"('(\w+)' (?:is not a member of|in namespace) '(?:cooperative_groups|cg|nvcuda))"),
      RE2(R"(DeviceProp.* has no member named '(\w+)')"),
  };
  for (const RE2& pattern : patterns) {
    if (std::string name; RE2::PartialMatch(message, pattern, &name)) {
      return fmt::format("{}: refused: the lane model does not model {}", place, name);
    }
  }
  return std::nullopt;
}

}  // namespace assay::lanes
