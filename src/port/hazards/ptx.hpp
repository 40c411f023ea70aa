// Translates straight-line PTX to C++, one instruction at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace assay::port {

/// An operand of an asm statement, such as `"=r"(result)`.
struct AsmOperand {
  /// The kind of register: h, r and l for 16, 32 and 64 bits, f for float, d for double, and n for
  /// an immediate. An output has = or + in front.
  std::string constraint;
  std::string expression;
};

/// A template is translated whole or not at all.
struct PtxTranslation {
  std::vector<std::string> statements;     ///< C++, each with its semicolon.
  std::optional<std::string> unsupported;  ///< The first instruction that has no translation.
};

/// `text` is an asm statement's template, without its quotes and escapes. `operands` are %0, %1...
PtxTranslation translate_ptx(const std::string& text, const std::vector<AsmOperand>& operands);

}  // namespace assay::port
