// Intrinsics that HIP has under CUDA's name, and that give another result or type. The table in
// tests/fixtures/port/intrinsics.cu holds each to both vendors' compilers.
#include "base/regex.hpp"
#include "port/hazards/rules.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

struct DifferingIntrinsic {
  RE2 names;
  const char* difference;
  const char* header = "intrinsics.h";  ///< Which has its repair.
};

const DifferingIntrinsic* differing_intrinsic_named(std::string_view name) {
  static const std::array<DifferingIntrinsic, 16> intrinsics{{
      {"__saturatef", "lets NaN through, where CUDA's gives 0"},
      {"__fdividef", "divides by a number over 2^126, where CUDA's gives 0"},
      {"__powf", "takes a negative base, where CUDA's gives NaN"},
      {"__(float|double)2(u?int|u?ll)_r[nzud]",
       "is undefined for NaN and on overflow, where CUDA's saturates"},
      {"__(u?int2float|double2float)_r[zud]", "ignores its rounding mode in ROCm 5"},
      {"__u?r?hadd", "overflows in ROCm 5"},
      {"__(popc|popcll|ffs|ffsll)", "is unsigned in some releases, where CUDA's is an int"},
      {"__umul24", "is an int, where CUDA's is unsigned"},
      {"__sad", "is undefined where the difference overflows an int"},
      {"__half2u?int_r[nzud]", "truncates whatever its rounding mode, and does not saturate",
       "halves.h"},
      {"__u?(int|short)2half_r[zud]", "ignores its rounding mode", "halves.h"},
      {"__float2half_r[zud]", "ignores its rounding mode in ROCm 5", "halves.h"},
      {"__hisinf", "gives 1 for minus infinity, where CUDA's gives -1", "halves.h"},
      {"__hne2?|__hbne2", "holds for NaN, where CUDA's does not", "halves.h"},
      {"__hb(eq|ne|lt|le|gt|ge)u2", "is wrong for NaN, or holds if either half does", "halves.h"},
      {"__hgt2", "always holds for the high half of a bfloat16 pair in ROCm 7", "halves.h"},
  }};
  if (!name.starts_with("__")) {
    return nullptr;
  }
  const auto* const found = std::ranges::find_if(
      intrinsics,
      [&](const DifferingIntrinsic& intrinsic) { return full_match(name, intrinsic.names); });
  return found != intrinsics.end() ? found : nullptr;
}

Hazard intrinsic_hazard(const SourceText& source, std::size_t index, std::string_view difference,
                        std::string_view header) {
  const std::string_view name = source[index].text;
  const std::string replacement =
      fmt::format("port_{}", name.substr(name.starts_with("__") ? 2 : 0));
  return {.place = place_of(source, index),
          .kind = HazardKind::intrinsic_difference,
          .certainty = Certainty::possible,
          .cause = fmt::format("HIP's {} {}.", name, difference),
          .repair = fmt::format("Call {}, which does what CUDA's does.", replacement),
          .edits = {source.replace(index, replacement), include_support(source, header)}};
}

/// Whether the result's sign matters: the other bits are the same whichever type it has. Storing
/// it, or using it as an index or a shift, is the usual case and needs no change.
bool is_in_signed_arithmetic(const SourceText& source, std::size_t index) {
  const Token& before = source[index - 1];
  const Token& after = source[source.partner(index + 1) + 1];
  return before.is_any({"-", "<", ">", "<=", ">=", "/", "%", "*", "+"}) ||
         after.is_any({"-", "<", ">", "<=", ">=", "/", "%", "*", "+", ">>"});
}

bool is_signed_integer(std::string_view type) {
  return full_match(type, "(const )?(int|long|long long)");
}
bool is_unsigned_integer(std::string_view type) {
  return full_match(type, "(const )?unsigned (int|long|long long)");
}

/// `min(int, unsigned)`. CUDA converts both to unsigned, and HIP to double.
void find_mixed_extremes(const Study& study, Hazards& hazards) {
  const auto may_be_negative = [&](const Node& node) {
    return is_signed_integer(node.type) && study.code.constant_of(node).value_or(-1) < 0;
  };
  const auto is_mixed = [&](const Node& node) {
    const bool is_extreme = node.is(NodeKind::call, "min") || node.is(NodeKind::call, "max");
    return is_extreme && node.children.size() == 2 && !node.is_from_macro() &&
           study.code.callees_of(node).empty() &&
           ((may_be_negative(node.left()) && is_unsigned_integer(node.right().type)) ||
            (may_be_negative(node.right()) && is_unsigned_integer(node.left().type)));
  };
  for (const Node* function : study.code.functions()) {
    const SourceText* const source = study.source_at(function->place);
    if (source == nullptr || !(function->is_kernel || function->is_device)) {
      continue;
    }
    for (const Node* call : find_all(*function, is_mixed)) {
      // One that begins with another token is qualified, as std::min is.
      if (const std::size_t index = source->token_at(call->begin);
          (*source)[index].is(call->name)) {
        hazards.push_back(intrinsic_hazard(*source, index,
                                           "compares a signed and an unsigned integer as doubles, "
                                           "where CUDA's makes both unsigned",
                                           "intrinsics.h"));
      }
    }
  }
}

}  // namespace

void find_differing_intrinsics(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::string_view name = source[index].text;
    const DifferingIntrinsic* const intrinsic = differing_intrinsic_named(name);
    if (intrinsic == nullptr || !source[index + 1].is("(") || is_declared_at(source, index) ||
        source[index - 1].is("::")) {
      return;
    }
    const bool counts_bits = name.starts_with("__popc") || name.starts_with("__ffs");
    if (!counts_bits || is_in_signed_arithmetic(source, index)) {
      hazards.push_back(intrinsic_hazard(source, index, intrinsic->difference, intrinsic->header));
    }
  });
  find_mixed_extremes(study, hazards);
}

}  // namespace assay::port
