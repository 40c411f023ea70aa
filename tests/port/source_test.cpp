#include "base/collect.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "port/source/project.hpp"
#include "port/verify/command.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace assay::port {
namespace {

using test::refuses_with;
using test::TempFolder;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> files_in(const Program& program) {
  return collect<std::string>(program.units, &Unit::file);
}

TEST(SourceText, LeavesOutCommentsAndJoinsSplicedLines) {
  const SourceText source(
      "a.cu",
      "\uFEFF#define A \\\r\n  (1) // x \\\n y\nint /* \n # */ b = A;\n#include <c/d.h> // e\n");
  ASSERT_EQ(source.directives().size(), 2);
  EXPECT_EQ(source.spell(source.directives()[0]), "#define A \\\r\n  (1)");
  EXPECT_EQ(source[source.directives()[0].end + 1].text, "b");
  EXPECT_EQ(source[source.directives()[0].end + 1].line, 5);
  EXPECT_EQ(source.includes().at(0).name, "c/d.h");
}

TEST(SourceText, ReadsAnyTextWithItsTokensInPlace) {
  test::expect_property([] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("#", "include", "a", "\"", "'", "/*", "*/", "//", "\\", "\n",
                                      "\r\n", "(", ")", "{", "<", ">", ",", " ", "R\"(", "1e"));
    const SourceText source("a.cu", join(pieces, ""));
    for (std::size_t index = 0; index < source.size(); ++index) {
      RC_ASSERT(source.token_at(source.offset_of(index)) == index);
      RC_ASSERT(source.line_at(source.offset_of(index)) == source[index].line);
      for (const TokenRange item : source.items(index)) {
        RC_ASSERT(item.end <= source.size());
      }
    }
    RC_ASSERT(source.includes().size() <= source.directives().size());
    RC_ASSERT(contains(
        apply_edits({{"a.cu", source.text()}}, {source.add_directive("#x")}).at("a.cu"), "#x"));
  });
}

TEST(Edits, RepeatsApplyOnceAndInnerOnesGiveWay) {
  EXPECT_EQ(apply_edits({{"a", "one two three"}}, {{"a", 8, 13, "3"},
                                                   {"a", 4, 5, "T"},
                                                   {"a", 4, 7, "2"},
                                                   {"a", 0, 0, ">"},
                                                   {"a", 0, 0, ">"}})
                .at("a"),
            ">one 2 3");
}

TEST(Edits, EveryUntouchedLineIsTracedBack) {
  test::expect_property([] {
    std::string text;
    std::vector<Edit> edits;
    for (int line = 1; line <= 12; ++line) {
      const std::size_t start = text.size();
      text += fmt::format("{}\n", line);
      if (const int kind = *rc::gen::inRange(0, 5); kind < 3) {
        edits.push_back({"a", start, kind == 0 ? text.size() : start, kind == 1 ? "0\n0\n" : ""});
      }
    }
    const SourceText source("a", text);
    unsigned line = 0;
    for (const std::string& number : split(apply_edits({{"a", text}}, edits).at("a"), "\n")) {
      ++line;
      RC_ASSERT(number == "0" || number == std::to_string(line_before_edits(source, edits, line)));
    }
  });
}

TEST(Project, AFileBringsItsHeadersAndTheDataThatItNames) {
  const TempFolder folder;
  folder.write("common/helper.h", "#include \"deep/more.h\"\n");
  folder.write("common/deep/more.h", "");
  folder.write("app/unrelated.cu", "");
  folder.write("app/input.txt", "");
  const fs::path file =
      folder.write("app/main.cu", "#include <helper.h>\nint main() { open(\"input.txt\"); }");
  const ProjectInput input = find_project({{file}, {"-I", folder.path() / "common"}});
  EXPECT_THAT(input.project.sources,
              ElementsAre("app/main.cu", "common/deep/more.h", "common/helper.h"));
  EXPECT_THAT(input.other_files, ElementsAre("app/input.txt"));
  EXPECT_EQ(input.project.folder, "app");
  EXPECT_THAT(input.project.programs.at(0).units.at(0).flags, ElementsAre("-I", "common"));
}

TEST(Project, AFolderHasAProgramForEachMain) {
  const TempFolder folder;
  folder.write("one.cu", "#include \"kernels.cu\"\n#include \"shapes.h\"\nint main() {}");
  folder.write("two.cpp", "int main(int, char**) {}");
  folder.write("kernels.cu", "");
  folder.write("include/shapes.h", "");
  folder.write("timer.c", "int main();");
  folder.write("build/CMakeCache.txt", "");
  folder.write("build/probe.cu", "int main() {}");
  const Project project = find_project({{folder.path()}}).project;
  ASSERT_EQ(project.programs.size(), 2);
  EXPECT_THAT(files_in(project.programs[0]), ElementsAre("one.cu", "timer.c"));
  EXPECT_THAT(project.programs[0].units[0].flags, ElementsAre("-I", "include"));
  EXPECT_FALSE(project.programs[1].units[0].has_device_code);
}

TEST(Project, CMakeIsReadWithNoToolkitAndWritesNothing) {
  const TempFolder folder;
  folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
file(WRITE ${CMAKE_SOURCE_DIR}/written "")
add_library(kernels STATIC src/kernels.cu)
target_include_directories(kernels PUBLIC include)
target_compile_definitions(kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:TILE=8>)
add_executable(solver src/main.cpp)
target_link_libraries(solver kernels CUDA::curand))");
  folder.write("src/kernels.cu", "#include <api.h>");
  folder.write("src/main.cpp", "int main() {}");
  folder.write("src/unused.cu", "int main() {}");
  folder.write("include/api.h", "");
  const ProjectInput input = find_project({{folder.path()}});
  EXPECT_THAT(input.notices, ElementsAre());
  ASSERT_EQ(input.project.programs.size(), 1);
  const Program& program = input.project.programs[0];
  EXPECT_EQ(program.name, "solver");
  EXPECT_THAT(files_in(program), ElementsAre("src/main.cpp", "src/kernels.cu"));
  EXPECT_THAT(program.units[1].flags, ElementsAre("-I", "include", "-D", "TILE=8"));
  EXPECT_THAT(program.libraries, Contains("-lcurand"));
  EXPECT_FALSE(fs::exists(folder.path() / "written"));
}

TEST(Project, ADatabaseGivesFlagsAndTargets) {
  const TempFolder folder;
  folder.write("a.cu", "#include <b.h>\nint main() {}");
  folder.write("inc/b.h", "");
  folder.write("build/includes.rsp", "-I\"../inc\"\n");
  const fs::path database =
      folder.write("build/compile_commands.json",
                   to_text(Json::array({{{"directory", folder.path() / "build"},
                                         {"file", "../a.cu"},
                                         {"command",
                                          "nvcc -DN=4 --options-file includes.rsp -arch=sm_80 -c "
                                          "../a.cu -o CMakeFiles/app.dir/a.o"}}})));
  for (const fs::path& path : {database, folder.path()}) {
    const Program program = find_project({{path}}).project.programs.at(0);
    EXPECT_EQ(program.name, "app");
    EXPECT_THAT(program.units.at(0).flags, ElementsAre("-D", "N=4", "-I", "inc"));
  }
}

TEST(Project, BadInputNamesItsCause) {
  const TempFolder folder;
  EXPECT_THAT([&] { find_project({{folder.path() / "absent.cu"}}); },
              refuses_with("there is no file"));
  EXPECT_THAT([&] { find_project({{folder.path()}}); }, refuses_with("holds no .cu"));
  const fs::path wide = folder.write("wide.cu", std::string("i\0n\0", 4));
  EXPECT_THAT([&] { find_project({{wide}}); }, refuses_with("save it as UTF-8"));
  folder.write("good.cu", "int main() {}");
  EXPECT_THAT(find_project({{folder.path()}}).errors, ElementsAre(HasSubstr("wide.cu")));
}

TEST(RunCommand, NamesTheProgramInAnyUsualWay) {
  const TempFolder folder;
  fs::permissions(folder.write("all.sh", "#!/bin/sh"), fs::perms::owner_all);
  folder.write("mesh.txt", "");
  const Project project{.programs = {{.name = "app"}, {.name = "other"}}};
  for (const auto& [typed, expected] :
       std::map<std::string, std::string>{{"", "./app "},
                                          {"./a.out 5", "./app 5"},
                                          {"build/app < mesh.txt", "./app < mesh.txt"},
                                          {"N=2 app -v", "N=2 ./app -v"},
                                          {"time {} 1 && {exe} 2", "time ./app 1 && ./app 2"},
                                          {"-n 4", "./app -n 4"},
                                          {"mesh.txt 4", "./app mesh.txt 4"},
                                          {"./all.sh 1", "./all.sh 1"},
                                          {"sh all.sh", "sh all.sh"},
                                          {"./other 7", "./app"}}) {
    EXPECT_EQ(command_for(typed, "app", folder.path(), project), expected) << typed;
  }
}

TEST(RunCommand, TakesACopyOfTheDataThatItNames) {
  const TempFolder folder;
  folder.write("data/big mesh.txt", "1");
  folder.write("project/in.txt", "2");
  const fs::path out = folder.path() / "out";
  EXPECT_EQ(gather_data("./app --mesh='../data/big mesh.txt' <in.txt .. new.txt",
                        folder.path() / "project", out / "original", out / "data"),
            "./app --mesh=\"$ASSAY_DATA\"/'1/big mesh.txt' <in.txt .. new.txt");
  EXPECT_EQ(read_file(out / "data/1/big mesh.txt"), "1");
  EXPECT_EQ(read_file(out / "original/in.txt"), "2");
}

}  // namespace
}  // namespace assay::port
