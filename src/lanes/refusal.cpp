#include "lanes/refusal.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace assay::lanes {

namespace {

/// What an error says is lacking, if that is something of a GPU's.
std::optional<std::string> lack_in(const std::string& message) {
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
      return name;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> refusal_in(const std::string& compiler_output) {
  static const RE2 error_line(R"((?m)^(.*?:\d+)(?::\d+)?: (?:fatal )?error: (.*)$)");
  std::string place;
  std::string message;
  // An unknown type may first show as another error.
  for (re2::StringPiece rest(compiler_output);
       RE2::FindAndConsume(&rest, error_line, &place, &message);) {
    if (const auto name = lack_in(message)) {
      return fmt::format("{}: refused: the lane model does not model {}", place, *name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> refusal_of_headers(const std::string& text) {
  static const RE2 entered(R"re((?m)^# 1 "/[^"\n]*/include/((?:hip|rocprim)/[^"\n]*)" 1 3)re");
  std::string header;
  return RE2::PartialMatch(text, entered, &header)
             ? std::optional("refused: the lane model does not model " + header)
             : std::nullopt;
}

}  // namespace assay::lanes
