#include "base/json.hpp"
#include "base/text.hpp"
#include "compile/compile_database.hpp"
#include "compile/depfile.hpp"
#include "compile/recipe.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace assay::test {
namespace {

using namespace compile;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;

class CompileDatabase : public testing::Test {
 protected:
  Command flags_for(const char* source, const std::string& database) {
    folder.write("compile_commands.json", database);
    return flags_from_database(folder.path(), folder.path() / source).flags;
  }

  TempFolder folder;
};

constexpr const char* database = R"([
  {"directory": ".", "file": "host/a.cpp", "command": "ccache g++ -isystem 'my lib' -DTEXT=\\\"a\\\" -Wall -MD -MT a.o -MF a.d -o a.o -c host/a.cpp"},
  {"directory": ".", "file": "host/deep/b.cpp", "arguments": ["g++", "-DDEEP", "-c", "host/deep/b.cpp"]}
])";

TEST_F(CompileDatabase, AFileTakesItsOwnEntryOrTheNearest) {
  EXPECT_THAT(flags_for("host/a.cpp", database),
              ElementsAre("-isystem", "my lib", "-DTEXT=\"a\"", "-Wall"));
  EXPECT_THAT(flags_for("host/deep/new.cpp", database), ElementsAre("-DDEEP"));
}

TEST_F(CompileDatabase, AnotherLanguageGivesOnlyPathsAndMacros) {
  EXPECT_THAT(flags_for("host/k.cu", database), ElementsAre("-isystem", "my lib", "-DTEXT=\"a\""));
}

TEST_F(CompileDatabase, AFileSavedOnWindowsReadsTheSame) {
  EXPECT_EQ(flags_for("host/a.cpp", "\xEF\xBB\xBF" + replace_all(database, "\n", "\r\n")),
            flags_for("host/a.cpp", database));
}

TEST_F(CompileDatabase, ABadOneNamesItsCauseAndRunsNothing) {
  const auto reading = [&](const std::string& text) {
    return [=, this] { flags_for("a.cpp", text); };
  };
  EXPECT_THAT(reading("[]"), refuses_with("lists no compile command"));
  EXPECT_THAT(reading("[{"), refuses_with("is not a compilation database"));
  EXPECT_THAT(reading(std::string(100'000, '[')), refuses_with("nests deeper"));
  EXPECT_THAT(reading(R"x([{"directory": ".", "file": "a.cpp", "command": "c++ -D$(true)"}])x"),
              refuses_with("not one plain command"));
  EXPECT_THAT([&] { flags_from_database(folder.path() / "none", "a.cpp"); },
              refuses_with("CMAKE_EXPORT_COMPILE_COMMANDS"));
}

TEST_F(CompileDatabase, AQuotedCommandGivesBackItsWords) {
  expect_property([&] {
    const std::string macro =
        "-D" + *rc::gen::container<std::string>(rc::gen::inRange<char>(' ', 127));
    const Json entry{
        {"directory", "."}, {"file", "a.cpp"}, {"command", shell_text({"c++", macro, "a.cpp"})}};
    RC_ASSERT(flags_for("a.cpp", to_text(Json::array({entry}))) == Command{macro});
  });
}

TEST(Depfile, EscapedNamesReadBack) {
  expect_property([] {
    const auto name = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab/. #$:"))));
    const auto files = *rc::gen::resize(10, rc::gen::container<std::vector<std::string>>(name));
    std::string rule = *rc::gen::element<std::string>("my\\ module.o:", "module.o :");
    for (const std::string& file : files) {
      rule +=
          " \\\n " + replace_all(replace_all(replace_all(file, " ", "\\ "), "#", "\\#"), "$", "$$");
    }
    RC_ASSERT(parse_depfile(rule + "\n") == files);
  });
}

TEST(Recipe, DefaultsYieldToTheUsersFlags) {
  EXPECT_THAT(make_recipe(Language::cuda, {}, "sm_80").flags,
              testing::IsSupersetOf({"-O3", "-std=c++20", "-arch=sm_80"}));
  const Recipe recipe = make_recipe(
      Language::cuda, {"-O2", "-arch=sm_86", "-std=c++14", "-lineinfo", "-lcublas", "/x/y.a", "-G"},
      "sm_80");
  EXPECT_THAT(recipe.flags,
              Not(Contains(testing::AnyOf("-O3", "-arch=sm_80", "-std=c++20", "-std=c++14"))));
  EXPECT_THAT(recipe.flags, Contains("-lineinfo"));
  EXPECT_THAT(recipe.link_inputs, ElementsAre("-lcublas", "/x/y.a"));
  EXPECT_TRUE(recipe.is_unoptimised);
}

TEST(Recipe, RelativePathsAreAnchored) {
  EXPECT_THAT(with_absolute_paths({"-Ia", "-I", "b", "-I/c", "-DX"}, "/here"),
              ElementsAre("-I/here/a", "-I", "/here/b", "-I/c", "-DX"));
}

}  // namespace
}  // namespace assay::test
