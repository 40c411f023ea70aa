#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/hazards/ptx.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

struct AsmStatement {
  std::string text;
  std::vector<AsmOperand> operands;
  bool is_plain = true;  ///< No macro stands within its template.
};

std::string unquoted(std::string_view literal) {
  std::string text(literal.substr(literal.find('"') + 1));
  text.pop_back();
  RE2::GlobalReplace(&text, literal.starts_with('R') ? R"(^\w*\(|\)\w*$)" : R"(\\[nrt\n])", " ");
  return text;
}

AsmStatement read_asm(const SourceText& source, std::size_t open) {
  AsmStatement statement;
  const std::size_t close = source.partner(open);
  std::size_t index = open + 1;
  for (; index < close && !source[index].is_any({":", "::"}); ++index) {
    const bool is_string = source[index].text.size() > 1 && source[index].text.ends_with('"');
    statement.is_plain &= is_string;
    statement.text += is_string ? unquoted(source[index].text) : "";
  }
  for (; index < close; ++index) {
    if (source[index].text.starts_with('"') && source[index + 1].is("(")) {
      const std::size_t end = source.partner(index + 1);
      statement.operands.push_back({unquoted(source[index].text), source.spell({index + 2, end})});
      index = end;
    }
  }
  return statement;
}

/// The host's own assembly has no dotted opcodes.
bool is_ptx(const std::string& text) {
  return RE2::PartialMatch(text, R"(\b[a-z]\w+\.(\w|L[12])+\b|^\s*(trap|exit|brkpt);)") &&
         !RE2::PartialMatch(text, R"(\b[sv]_[a-z]\w+)");
}

Hazard ptx_hazard(const SourceText& source, TokenRange range, const AsmStatement& statement) {
  Hazard hazard{.place = place_of(source, range.begin),
                .kind = HazardKind::inline_ptx,
                .cause = "AMD's assembler rejects PTX."};
  const PtxTranslation translation =
      statement.is_plain ? translate_ptx(statement.text, statement.operands)
                         : PtxTranslation{.unsupported = "a template that macros put together"};
  if (translation.unsupported) {
    hazard.repair =
        fmt::format("Write it in C++ or with a builtin. There is no translation for: {}",
                    *translation.unsupported);
    return hazard;
  }
  // The statement's own semicolon stays, so it must end whatever stands here.
  std::string code = join(translation.statements, " ");
  code = translation.statements.size() == 1 && !code.starts_with("if")
             ? code.substr(0, code.size() - 1)
             : fmt::format("do {{ {} }} while (0)", code);
  hazard.repair = fmt::format("Write it in C++: {}", code);
  hazard.edits = {source.replace(range, code)};
  if (contains(code, "ptx::")) {
    hazard.edits.push_back(include_support(source, "ptx.h"));
  }
  if (contains(code, "warp32::")) {
    hazard.edits.push_back(include_support(source, "warp32.h"));
    hazard.remedy = Remedy::logical_warps;
  }
  hazard.baseline_edits = hazard.edits;
  return hazard;
}

}  // namespace

void find_inline_ptx(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const std::size_t open = index + (source[index + 1].is("(") ? 1 : 2);
    if (!source[index].is_any({"asm", "__asm", "__asm__"}) || !source[open].is("(") ||
        source.partner(open) == source.size()) {
      return;
    }
    if (const AsmStatement statement = read_asm(source, open); is_ptx(statement.text)) {
      hazards.push_back(ptx_hazard(source, {index, source.partner(open) + 1}, statement));
    }
  });
}

}  // namespace assay::port
