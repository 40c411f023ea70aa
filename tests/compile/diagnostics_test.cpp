#include "compile/diagnostics.hpp"
#include "base/text.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace assay::compile {
namespace {

using testing::ElementsAre;

TEST(Diagnostics, AreReadFromEachTool) {
  const std::vector<std::pair<std::string, Diagnostic>> printed{
      {"b.cu:1:10: fatal error: no.h: No such file or directory",
       {"b.cu", 1, "no.h: No such file or directory"}},
      {"my (1).cu:3: warning: unused [-Wall]",
       {"my (1).cu", 3, "unused [-Wall]", Severity::warning}},
      {"./a.hip:2:1: remark:     VGPRs: 4", {"./a.hip", 2, "    VGPRs: 4", Severity::remark}},
      {"a.cu(2): error: identifier \"f\" is undefined",
       {"a.cu", 2, "identifier \"f\" is undefined"}},
      {"a.cu(7): warning #177-D: unused", {"a.cu", 7, "unused", Severity::warning}},
      {"ptxas fatal   : Unresolved extern function 'f'", {"", 0, "Unresolved extern function 'f'"}},
      {"ptxas /tmp/a.ptx, line 26; error   : Unknown", {"", 0, "Unknown"}},
      {"ptxas info    : Used 8 registers", {"", 0, "Used 8 registers", Severity::note}},
      {"g++: error: unrecognized option", {"", 0, "unrecognized option"}},
      {"error: local memory exceeds limit", {"", 0, "local memory exceeds limit"}},
      {"ld.lld: error: undefined hidden symbol: f()", {"", 0, "undefined hidden symbol: f()"}},
      {"d.cpp:(.text+0x10): undefined reference to `g()'", {"", 0, "undefined reference to `g()'"}},
      {"/usr/bin/ld: cannot find -lx: No such file", {"", 0, "cannot find -lx: No such file"}},
  };
  for (const auto& [line, diagnostic] : printed) {
    EXPECT_THAT(diagnostics_in(line), ElementsAre(diagnostic)) << line;
  }
}

TEST(Diagnostics, ReadBackFromAmongOtherLines) {
  test::expect_property([] {
    const auto text_of = [](const std::vector<std::string>& pieces) {
      return join(*rc::gen::resize(
                      6, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))),
                  "");
    };
    std::vector<Diagnostic> all;
    std::vector<Diagnostic> errors;
    std::string output;
    for (int count = *rc::gen::inRange(0, 6); count > 0; --count) {
      const Diagnostic made{
          .file = "a" + text_of({"/", " b", "(1)", "-", "\xE9", "error"}) + ".cu",
          .line = *rc::gen::resize(100, rc::gen::inRange(1U, 999'999'999U)),
          .text = text_of({"x", " ", "b.h:2: ", "error: ", "note: ", ": cannot find y", "\xFF"}),
          .severity = *rc::gen::element(Severity::note, Severity::remark, Severity::warning,
                                        Severity::error)};
      const auto place =
          *rc::gen::element(fmt::format(":{}", made.line), fmt::format(":{}:17", made.line),
                            fmt::format("({})", made.line));
      output += fmt::format("{}{}: {}: {}\n", made.file, place, name_of(made.severity), made.text);
      output += *rc::gen::element<std::string>(
          "", "In file included from a.cu:1:\n", "    3 | puts(\"a.cu:1: error: no\");\n",
          "a.cu: In function 'int main()':\n", "1 error generated.\n");
      all.push_back(made);
      if (made.severity == Severity::error) {
        errors.push_back(made);
      }
    }
    RC_ASSERT(diagnostics_in(output) == all);
    RC_ASSERT(errors_in(output) == errors);
  });
}

TEST(Diagnostics, AnyTextIsRead) {
  test::expect_property([] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "error", ": ", ":", "(", ")", "99999999999", "7", "ptxas ", "fatal ", " ", "\n", "\xFF"));
    for (const Diagnostic& found : diagnostics_in(join(pieces, ""))) {
      RC_ASSERT(!found.file.empty() || found.line == 0U);
      RC_ASSERT(!contains(found.file + found.text, "\n"));
    }
  });
}

}  // namespace
}  // namespace assay::compile
