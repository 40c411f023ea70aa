#include "lanes/refusal.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace assay::lanes {

namespace {

constexpr std::string_view vendors_header_start =
    "(?:cu(?:da|b|blas|rand|fft|sparse|solver|dnn|tlass|te|Complex)|nv|npp|nccl|hip|roc|thrust|"
    "cooperative_groups|sm_|texture|surface)";

/// What an error says is lacking, if that is something of a GPU's.
std::optional<std::string> lack_in(const std::string& message) {
  constexpr std::string_view vendors_name =
      R"(((?:cuda|hip|cu|CU|CUDA|tex|surf|__|nv|roc|atomic)(?:[A-Z_\d]|[a-z]+[A-Z_\d])\w*|__\w+|texture|surface|cub|thrust))";
  static const std::array<RE2, 6> patterns{
      RE2("the lane model does not model (.*)"),
      RE2(fmt::format(R"(^({}\S*): No such file)", vendors_header_start)),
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
  // A vendor's headers may lie among the system's, where the compiler finds them unasked.
  static const RE2 entered(R"re((?m)^# 1 "(/[^"\n]*/include)/([^"\n]*)" 1 3)re");
  static const RE2 amds_header("(?:hip|rocprim)/.*");
  static const RE2 vendors_header(fmt::format(R"({}\S*)", vendors_header_start));
  std::string folder;
  std::string header;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, entered, &folder, &header);) {
    const bool is_cudas =
        RE2::FullMatch(header, vendors_header) && fs::exists(fs::path(folder) / "driver_types.h");
    if (is_cudas || RE2::FullMatch(header, amds_header)) {
      return "refused: the lane model does not model " + header;
    }
  }
  return std::nullopt;
}

}  // namespace assay::lanes
