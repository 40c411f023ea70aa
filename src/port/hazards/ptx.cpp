// Straight-line PTX as C++.
#include "port/hazards/ptx.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <map>

namespace assay::port {
namespace {

/// An opcode without its types, and its C++. $0 is the destination; $1 on are the sources, of the
/// type T; @0 on are operands of whatever type they have; D is the destination's type.
struct Instruction {
  const char* pattern;
  const char* code;
};

constexpr std::array<Instruction, 66> instructions{{
    {R"(mov)", "$0 = $1"},
    {R"(add(\.rn)?(\.ftz)?)", "$0 = $1 + $2"},
    {R"(sub(\.rn)?(\.ftz)?)", "$0 = $1 - $2"},
    {R"(mul(\.lo|\.rn)?(\.ftz)?)", "$0 = $1 * $2"},
    {R"(mul\.hi)", "$0 = ptx::high_product<T>(@1, @2)"},
    {R"(mul\.wide)", "$0 = ptx::wide_product<T>(@1, @2)"},
    {R"(mad\.lo)", "$0 = $1 * $2 + $3"},
    {R"(mad\.hi)", "$0 = ptx::high_product<T>(@1, @2) + $3"},
    {R"(mad\.wide)", "$0 = ptx::wide_product<T>(@1, @2) + @3"},
    {R"((fma|mad)\.rn(\.ftz)?)", "$0 = fma($1, $2, $3)"},
    {R"(div(\.rn|\.approx|\.full)?(\.ftz)?)", "$0 = $1 / $2"},
    {R"(rem)", "$0 = $1 % $2"},
    {R"(neg(\.ftz)?)", "$0 = -$1"},
    {R"(abs(\.ftz)?)", "$0 = ptx::magnitude<T>(@1)"},
    {R"(min(\.ftz)?)", "$0 = min($1, $2)"},
    {R"(max(\.ftz)?)", "$0 = max($1, $2)"},
    {R"(sad)", "$0 = ptx::distance<T>(@1, @2) + $3"},
    {R"(and)", "$0 = $1 & $2"},
    {R"(or)", "$0 = $1 | $2"},
    {R"(xor)", "$0 = $1 ^ $2"},
    {R"(not)", "$0 = ptx::complement<T>(@1)"},
    {R"(shl)", "$0 = ptx::shift_left<T>(@1, @2)"},
    {R"(shr)", "$0 = ptx::shift_right<T>(@1, @2)"},
    {R"(shf\.l\.wrap)", "$0 = ptx::funnel(@1, @2, 32 - ($3 & 31))"},
    {R"(shf\.r\.wrap)", "$0 = ptx::funnel(@1, @2, $3 & 31)"},
    {R"(shf\.l\.clamp)", "$0 = ptx::funnel(@1, @2, 32 - min($3, 32u))"},
    {R"(shf\.r\.clamp)", "$0 = ptx::funnel(@1, @2, min($3, 32u))"},
    {R"(popc)", "$0 = __popcll($1)"},
    {R"(clz)", "$0 = __clzll($1) - (64 - 8 * (int)sizeof(T))"},
    {R"(brev)", "$0 = __brevll($1) >> (64 - 8 * sizeof(T))"},
    {R"(bfind)", "$0 = ptx::find_highest_bit<T>(@1)"},
    {R"(bfe)", "$0 = ptx::extract_bits<T>(@1, @2, @3)"},
    {R"(bfi)", "$0 = ptx::insert_bits<T>(@1, @2, @3, @4)"},
    {R"(prmt)", "$0 = ptx::permute_bytes(@1, @2, @3)"},
    {R"(lop3)", "$0 = ptx::logic(@1, @2, @3, @4)"},
    {R"(dp4a)", "$0 = ptx::dot_of_bytes<D, T>(@1, @2) + @3"},
    {R"(vabsdiff4\.add)", "$0 = ptx::distance_of_bytes<T>(@1, @2) + @3"},
    {R"(rcp\.(rn|approx)(\.ftz)?)", "$0 = 1 / $1"},
    {R"(sqrt\.(rn|approx)(\.ftz)?)", "$0 = sqrt($1)"},
    {R"(rsqrt\.approx(\.ftz)?)", "$0 = 1 / sqrt($1)"},
    {R"(ex2\.approx(\.ftz)?)", "$0 = exp2f(@1)"},
    {R"(lg2\.approx(\.ftz)?)", "$0 = log2f(@1)"},
    {R"(sin\.approx(\.ftz)?)", "$0 = __sinf(@1)"},
    {R"(cos\.approx(\.ftz)?)", "$0 = __cosf(@1)"},
    {R"(tanh\.approx)", "$0 = tanhf(@1)"},
    {R"(cvt(\.rn)?)", "$0 = (D)$1"},
    {R"(cvt\.rzi)", "$0 = ptx::saturated<D>(trunc($1))"},
    {R"(cvt\.rni)", "$0 = ptx::saturated<D>(rint($1))"},
    {R"(cvt\.rmi)", "$0 = ptx::saturated<D>(floor($1))"},
    {R"(cvt\.rpi)", "$0 = ptx::saturated<D>(ceil($1))"},
    {R"(setp\.eq)", "$0 = $1 == $2"},
    {R"(setp\.ne)", "$0 = $1 < $2 || $1 > $2"},
    {R"(setp\.(lt|lo))", "$0 = $1 < $2"},
    {R"(setp\.(le|ls))", "$0 = $1 <= $2"},
    {R"(setp\.(gt|hi))", "$0 = $1 > $2"},
    {R"(setp\.(ge|hs))", "$0 = $1 >= $2"},
    {R"(selp)", "$0 = @3 ? $1 : $2"},
    {R"(ld(\.global)?(\.(nc|ca|cs|lu|L[12]::\w+))*)", "$0 = *(const T*)@1"},
    {R"(ld(\.volatile|\.global|\.cg|\.cv)+)", "$0 = *(const volatile T*)@1"},
    {R"(st(\.volatile|\.global|\.wb|\.cg|\.cs|\.wt)*)", "*(volatile T*)@0 = $1"},
    {R"(atom(\.global)?\.add)", "$0 = atomicAdd((T*)@1, $2)"},
    {R"(red(\.global)?\.add)", "atomicAdd((T*)@0, $1)"},
    {R"(membar\.cta|fence\.(sc|acq_rel)\.cta)", "__threadfence_block()"},
    {R"(membar\.gl|fence\.(sc|acq_rel)\.gpu)", "__threadfence()"},
    {R"(membar\.sys|fence\.(sc|acq_rel)\.sys)", "__threadfence_system()"},
    {R"(prefetch(\.global)?\.L[12]|nanosleep)", "(void)0"},
}};

// Whole statements, which have no operand of the C++ side.
const std::map<std::string, std::string, std::less<>> ptx_statements{
    {"bar.sync 0", "__syncthreads()"},
    {"barrier.sync 0", "__syncthreads()"},
    {"trap", "__builtin_trap()"}};

const std::map<std::string, std::string, std::less<>> special_registers{
    {"laneid", "warp32::lane()"},
    {"lanemask_eq", "(1u << warp32::lane())"},
    {"lanemask_lt", "((1u << warp32::lane()) - 1)"},
    {"lanemask_le", "((2u << warp32::lane()) - 1)"},
    {"lanemask_gt", "(~1u << warp32::lane())"},
    {"lanemask_ge", "(~0u << warp32::lane())"},
    {"warpid", "(((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32)"},
    {"clock", "(unsigned)clock64()"},
    {"clock64", "clock64()"}};

const std::map<std::string, std::string, std::less<>> ptx_types{{"pred", "bool"},
                                                                {"b8", "unsigned char"},
                                                                {"u8", "unsigned char"},
                                                                {"s8", "signed char"},
                                                                {"b16", "unsigned short"},
                                                                {"u16", "unsigned short"},
                                                                {"s16", "short"},
                                                                {"b32", "unsigned"},
                                                                {"u32", "unsigned"},
                                                                {"s32", "int"},
                                                                {"b64", "unsigned long long"},
                                                                {"u64", "unsigned long long"},
                                                                {"s64", "long long"},
                                                                {"f32", "float"},
                                                                {"f64", "double"}};

bool is_real(std::string_view type) { return type == "float" || type == "double"; }

class PtxTranslator {
 public:
  explicit PtxTranslator(const std::vector<AsmOperand>& operands) : operands_(operands) {}

  std::optional<std::string> statement(const std::string& text) {
    static const RE2 declaration(R"(\.reg\s*\.(\w+)\s+([\w\s,%]+))");
    static const RE2 instruction(R"((?:@(!?)(\S+)\s+)?([\w.:]+)\s*(.*))");
    std::string negation;
    std::string guard;
    std::string opcode;
    std::string rest;
    if (RE2::FullMatch(text, declaration, &opcode, &rest) && ptx_types.contains(opcode)) {
      std::vector<std::string> names;
      for (const std::string& name : split(rest, ", %")) {
        names.push_back(registers_[name].expression = "ptx_" + name);
        registers_[name].constraint = is_real(ptx_types.at(opcode)) ? "f" : "r";
      }
      return fmt::format("{} {};", ptx_types.at(opcode), join(names, ", "));
    }
    if (const auto whole = ptx_statements.find(text); whole != ptx_statements.end()) {
      return whole->second + ";";
    }
    if (!RE2::FullMatch(text, instruction, &negation, &guard, &opcode, &rest)) {
      return std::nullopt;
    }
    const auto code = translate(opcode, split(rest, ","));
    const auto condition = guard.empty() ? std::nullopt : operand(guard);
    if (!code || (!guard.empty() && !condition)) {
      return std::nullopt;
    }
    return condition ? fmt::format("if ({}{}) {};", negation, condition->expression, *code)
                     : *code + ";";
  }

 private:
  [[nodiscard]] std::optional<AsmOperand> operand(const std::string& given) const {
    const std::string text = trim(given);
    std::string name;
    std::string rest;
    std::size_t number = 0;
    if (RE2::FullMatch(text, R"(%(\d+))", &number) && number < operands_.size()) {
      AsmOperand found = operands_[number];
      if (!RE2::FullMatch(found.expression, R"([\w.]+)")) {
        found.expression = "(" + found.expression + ")";
      }
      return found;
    }
    if (RE2::FullMatch(text, R"(\[\s*%(\d+)\s*(?:\+\s*(\d+))?\s*\])", &number, &rest) &&
        number < operands_.size() && operands_[number].constraint == "l") {
      const std::string& address = operands_[number].expression;
      return AsmOperand{"l", rest.empty() ? "(" + address + ")"
                                          : fmt::format("((const char*)({}) + {})", address, rest)};
    }
    if (std::string axis;
        RE2::FullMatch(text, R"(%*(n?)(?:tid|(cta)id)\.([xyz]))", &name, &rest, &axis)) {
      const std::array names{"threadIdx", "blockIdx", "blockDim", "gridDim"};
      return AsmOperand{"r",
                        fmt::format("{}.{}", names.at(2 * name.size() + rest.size() / 3), axis)};
    }
    if (RE2::FullMatch(text, R"(0[fF]([[:xdigit:]]{8}))", &rest)) {
      return AsmOperand{"f", fmt::format("__uint_as_float(0x{}u)", rest)};
    }
    if (RE2::FullMatch(text, R"(-?(0[xX][[:xdigit:]]+|\d+(\.\d*)?)U?)")) {
      return AsmOperand{"n", text};
    }
    name = replace_all(text, "%", "");
    if (registers_.contains(name)) {
      return registers_.at(name);
    }
    return special_registers.contains(name)
               ? std::optional(AsmOperand{"r", special_registers.at(name)})
               : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> translate(const std::string& opcode,
                                                     const std::vector<std::string>& words) const {
    std::vector<std::string> types;
    std::vector<std::string> parts = split(opcode, ".");
    std::erase_if(parts, [&](const std::string& part) {
      return ptx_types.contains(part) && !types.emplace_back(ptx_types.at(part)).empty();
    });
    const auto* const found = std::ranges::find_if(instructions, [&](const Instruction& entry) {
      return RE2::FullMatch(join(parts, "."), entry.pattern);
    });
    if (found == instructions.end()) {
      return std::nullopt;
    }
    types.resize(std::max<std::size_t>(types.size(), 1));
    std::string code = found->code;
    RE2::GlobalReplace(&code, R"(\bD\b)", types.front());
    RE2::GlobalReplace(&code, R"(\bT\b)", types.back());
    return with_operands(code, words, types.front(), types.back());
  }

  /// Nothing if an operand is unknown, missing or left over.
  [[nodiscard]] std::optional<std::string> with_operands(std::string_view code,
                                                         const std::vector<std::string>& words,
                                                         const std::string& result,
                                                         const std::string& type) const {
    std::string text;
    std::size_t used = code == "(void)0" ? words.size() : 0;
    bool moves_bits = false;
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (code[at] != '$' && code[at] != '@') {
        text += code[at];
        continue;
      }
      const bool is_typed = code[at] == '$';
      const auto number = static_cast<std::size_t>(code[++at] - '0');
      const auto value = number < words.size() ? operand(words[number]) : std::nullopt;
      if (!value) {
        return std::nullopt;
      }
      used = std::max(used, number + 1);
      // An instruction on bits may be given a register of the other kind.
      const bool holds_real = value->constraint.find_first_of("fd") != std::string::npos;
      if (!is_typed || number == 0) {
        moves_bits |= is_typed && holds_real && !is_real(result);
        text += value->expression;
      } else if (value->constraint != "n" && holds_real != is_real(type)) {
        text += fmt::format("ptx::bits_as<{}>({})", type, value->expression);
      } else {
        text += fmt::format("({}){}", type, value->expression);
      }
    }
    if (moves_bits) {
      const std::size_t equals = text.find(" = ");
      text = fmt::format("{} = ptx::bits_as<{}>({})", text.substr(0, equals),
                         contains(result, "long") ? "double" : "float", text.substr(equals + 3));
    }
    return used == words.size() ? std::optional(text) : std::nullopt;
  }

  const std::vector<AsmOperand>& operands_;
  std::map<std::string, AsmOperand> registers_;
};

}  // namespace

PtxTranslation translate_ptx(const std::string& text, const std::vector<AsmOperand>& operands) {
  PtxTranslator translator(operands);
  PtxTranslation translation;
  for (std::string statement : split(text, ";")) {
    RE2::GlobalReplace(&statement, R"(\s+)", " ");
    RE2::GlobalReplace(&statement, R"(^[{} ]+| +$)", "");
    if (statement.empty()) {
      continue;
    }
    const auto code = translator.statement(statement);
    if (!code) {
      return {.unsupported = statement};
    }
    translation.statements.push_back(*code);
  }
  return translation;
}

}  // namespace assay::port
