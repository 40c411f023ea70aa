#include "lanes/rewrite/rewrite.hpp"

#include "base/collect.hpp"
#include "lanes/rewrite/syntax.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

#include <assay/float16.hpp>
#include <assay/lanes/model/abi.hpp>

#include <cmath>

namespace assay::test {
namespace {

using compile::Token;
using compile::tokenize;
using compile::TokenList;
using testing::ElementsAre;

std::vector<std::string> spellings_of(std::string_view source) {
  return collect<std::string>(tokenize(source), &Token::text);
}

std::vector<std::string> names_in(std::string_view declaration) {
  const TokenList tokens(tokenize(declaration));
  return collect<std::string>(lanes::declared_names(tokens, 0, tokens.size()),
                              [&](std::size_t index) { return tokens[index].text; });
}

/// Pieces of GPU source in any order, with some chance of pairing their brackets.
std::string scrambled_source() {
  const std::vector<std::string> pieces{"__global__",
                                        "__device__",
                                        "__host__",
                                        "__shared__",
                                        "extern",
                                        "static",
                                        "void",
                                        "x",
                                        "if",
                                        "else",
                                        "for",
                                        "do",
                                        "while",
                                        "case",
                                        "asm",
                                        "try",
                                        "return",
                                        "operator",
                                        "<<<",
                                        ">>>",
                                        "<",
                                        ";",
                                        ":",
                                        ",",
                                        "=",
                                        "?",
                                        "&",
                                        "*",
                                        "__shfl",
                                        "\"a\"",
                                        "1e-3",
                                        "\n",
                                        "\n#pragma a\n",
                                        "__launch_bounds__",
                                        "cudaLaunchKernel",
                                        "__attribute__((ext_vector_type(4)))"};
  std::string source;
  std::string closers;
  for (const int choice :
       *rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 50)))) {
    if (const auto index = static_cast<std::size_t>(choice); index < pieces.size()) {
      source += pieces[index] + " ";
    } else if (choice < 44) {
      source += "({["[choice % 3];
      closers.insert(0, 1, ")}]"[choice % 3]);
    } else {
      source += closers.substr(0, 1);
      closers.erase(0, 1);
    }
  }
  return source + closers;
}

TEST(Tokens, LiteralsStayWhole) {
  EXPECT_THAT(spellings_of(R"--(a<<<1'000,.5e-3f>>>("\"<<<",'"',R"x()")x")::b)--"),
              ElementsAre("a", "<", "<", "<", "1'000", ",", ".5e-3f", ">", ">", ">", "(",
                          R"("\"<<<")", ",", "'\"'", ",", R"--(R"x()")x")--", ")", "::", "b"));
}

TEST(Tokens, PrintingKeepsEveryTokenAtItsFileAndLine) {
  expect_property([] {
    const std::string source =
        "# 7 \"a.cu\"\n" + scrambled_source() + "\n# 2 \"b.h\" 1 3\n" + scrambled_source();
    const auto places = [](const std::string& text) {
      return collect<std::string>(tokenize(text), [](const Token& token) {
        return fmt::format("{} {}:{} {}", token.text, token.file, token.line, token.is_from_system);
      });
    };
    RC_ASSERT(places(TokenList(tokenize(source)).print()) == places(source));
  });
}

TEST(Tokens, AnEditKeepsOperatorsWhole) {
  TokenList tokens(tokenize("--a; b++"));
  tokens.prepend(0, "f();");
  tokens.append(tokens.size() - 1, ";");
  EXPECT_THAT(tokens.print(), testing::HasSubstr("f(); --a; b++ ;"));
}

TEST(Tokens, NestingPastTheLimitIsRefused) {
  const std::string deep = std::string(100'000, '(') + std::string(100'000, ')');
  EXPECT_THAT([&] { TokenList{tokenize(deep)}; }, refuses_with("nests past the limit"));
  std::string chain = "__device__ void f() {";
  for (int count = 0; count < 100'000; ++count) {
    chain += "if (x) ";
  }
  chain += "; }";
  EXPECT_THAT([&] { lanes::rewrite(chain, chain); }, refuses_with("nest past the limit"));
}

TEST(Rewrite, FindsTheNamesOfAnyDeclarator) {
  EXPECT_THAT(names_in("__shared__ float a[N][M + 1], *b, c"), ElementsAre("a", "b", "c"));
  EXPECT_THAT(names_in("typename Reduce<T, (N > 2), F<G>>::Storage temp __attribute__((unused))"),
              ElementsAre("temp"));
  EXPECT_THAT(names_in("__device__ int (*table[2])(int, int) = {f, g}, n = f(1, 2)"),
              ElementsAre("table", "n"));
  EXPECT_THAT(names_in("struct { int x, y; } point"), ElementsAre("point"));
}

TEST(Rewrite, AnySourceEndsInTextOrAMessage) {
  expect_property([] {
    const std::string device = scrambled_source();
    const std::string host = *rc::gen::arbitrary<bool>() ? device : scrambled_source();
    try {
      RC_ASSERT(!lanes::rewrite(device, host).empty());
    } catch (const Error& error) {
      RC_ASSERT(error.verdict() == Verdict::bad_input);
    }
  });
}

TEST(LaneArithmetic, SixteenBitFormatsAgreeWithTheHarnesss) {
  using namespace lanes::abi;
  for (std::uint32_t word = 0; word < 0xFFFF0000U; word += 0x1000) {
    for (const std::uint32_t bits : {word, word + 1}) {
      const auto value = std::bit_cast<float>(bits);
      if (!std::isnan(value)) {
        ASSERT_EQ(narrow(value, 10, Rounding::rn), Half(value).bits) << value;
        ASSERT_EQ(narrow(value, 7, Rounding::rn), BFloat16(value).bits) << value;
        ASSERT_EQ(widen(Half(value).bits, 10), static_cast<float>(Half(value))) << value;
        ASSERT_LE(widen(narrow(value, 7, Rounding::rd), 7), value);
        ASSERT_GE(widen(narrow(value, 10, Rounding::ru), 10), value);
      }
    }
  }
}

}  // namespace
}  // namespace assay::test
