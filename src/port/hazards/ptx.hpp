#pragma once

#include <optional>
#include <string>
#include <vector>

namespace assay::port {

struct AsmOperand {
  std::string constraint;  ///< Such as "=r".
  std::string expression;
};

struct PtxTranslation {
  std::vector<std::string> statements;     ///< Of C++, each with its semicolon.
  std::optional<std::string> unsupported;  ///< The first instruction that has no translation.
};

/// `text` is an asm statement's template, without its quotes and escapes.
PtxTranslation translate_ptx(const std::string& text, const std::vector<AsmOperand>& operands);

}  // namespace assay::port
