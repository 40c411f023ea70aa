// The scripts and the build's choices on machines unlike this one, which stand-in programs
// describe.
#include "base/layout.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OtherMachines : public CommandTest {
 protected:
  /// A PATH with the stand-ins and those real programs alone.
  [[nodiscard]] std::string path_with(const std::vector<std::string>& programs) const {
    fs::create_directories(folder.path() / "bin");
    for (const std::string& name : programs) {
      std::error_code exists;
      fs::create_symlink(find_program(name).value(), folder.path() / "bin" / name, exists);
    }
    return "PATH=" + (folder.path() / "bin").string();
  }

  /// What a script of CMake's prints, which may call the functions that choose architectures.
  [[nodiscard]] std::string cmake_says(const std::string& code) const {
    const fs::path script = folder.write(
        "script.cmake", fmt::format("cmake_minimum_required(VERSION 3.22)\ninclude({})\n{}\n",
                                    source_path("cmake/architectures.cmake"), code));
    const Outcome outcome =
        run({"env", path_with({}), find_program("cmake").value(), "-P", script});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out + outcome.err;
  }

  [[nodiscard]] Json doctors_item(const Command& variables, const std::string& name) const {
    Command command{"env", "-u", "HIPCXX", "-u", "CUDACXX", "-u", "ROCM_PATH"};
    extend(command, variables);
    extend(command, {assay_path(), "doctor", "--json"});
    const Json compilers = run(command).json().at("compilers");
    return *std::ranges::find_if(compilers,
                                 [&](const Json& item) { return item.at("name") == name; });
  }
};

TEST_F(OtherMachines, ACardThatTheToolkitLacksCostsOnlyItsOwnCode) {
  const std::string said = cmake_says(
      "assay_cuda_code_flags(flags WANTED 61 70 90 120 KNOWN 52 61 75 80 90 "
      "89)\nmessage(\"${flags}\")");
  EXPECT_THAT(said, HasSubstr("sm_61 is too old"));
  EXPECT_THAT(said, HasSubstr("sm_70 is too old"));
  EXPECT_THAT(said, HasSubstr("-gencode=arch=compute_90a,code=sm_90a;-DASSAY_BUILT_FOR_HOPPER;"
                              "-gencode=arch=compute_90,code=compute_90\n"));
}

TEST_F(OtherMachines, ALoginNodeBuildsForMoreAndKeepsWhatANodeNeeded) {
  const std::string choose = "assay_choose_architectures(chosen X WITH_NO_GPU 90 ON_A_CLUSTER 75";
  const std::string show = ")\nmessage(\"<${chosen}>\")\n";
  EXPECT_EQ(cmake_says(choose + show), "<90>\n");
  EXPECT_EQ(
      cmake_says(choose + " PRESENT 86 86" + show + choose + " PRESENT 100" + show + choose + show),
      "<86>\n<86;100>\n<86;100>\n");
  write_script("bin/sbatch", "");
  EXPECT_EQ(cmake_says(choose + show + choose + " PRESENT 89" + show), "<75;90>\n<75;89;90>\n");
}

TEST_F(OtherMachines, DnfGetsItsOwnNamesOfWhatIsMissing) {
  write_script("bin/rpm", R"([ "$4" = cmake ])");
  write_script("bin/dnf", R"(echo "$@" >> calls; [ -z "$FAIL" ])");
  write_script("bin/sudo", R"(exec "$@")");
  Command command{"env", path_with({"bash"}), "FAIL=", source_path("scripts/install-packages")};
  extend(command, {"g++", "cmake", "libssl-dev", "libthrust-dev", "librapidcheck-dev"});
  EXPECT_EQ(run(command).status, 0);
  EXPECT_THAT(split(read_file(folder.path() / "calls"), "\n"),
              testing::ElementsAre(testing::EndsWith("yes install gcc-c++ openssl-devel"),
                                   testing::EndsWith("strict=0 install rapidcheck-devel")));
  command.at(2) = "FAIL=1";
  const Outcome refused = run(command);
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.err, HasSubstr("EPEL"));
}

TEST_F(OtherMachines, EveryPackageOfTheBuildHasANameForDnf) {
  const std::string names = read_file(source_path("scripts/install-packages"));
  int checked = 0;
  for (const std::string& word :
       split(read_file(source_path("scripts/install-build-packages")), " \n")) {
    if (word.ends_with("-dev")) {
      EXPECT_THAT(names, HasSubstr("[" + word + "]="));
      ++checked;
    }
  }
  EXPECT_GT(checked, 10);
}

TEST_F(OtherMachines, PipsRocmIsFoundWithItsCompiler) {
  if (fs::exists("/opt/rocm")) {
    GTEST_SKIP() << "this machine's own ROCm comes first";
  }
  const std::string rocm = folder.path() / "site/rocm";
  write_script("bin/rocm-sdk", "echo " + rocm);
  write_script("site/rocm/lib/llvm/bin/amdclang++", "echo AMD clang version 99");
  folder.write("site/rocm/include/hip/hip_version.h",
               "#define HIP_VERSION_MAJOR 10\n#define HIP_VERSION_MINOR 1\n");
  const std::string path = path_with({}) + ":/usr/bin:/bin";
  const Command find_rocm{"env", "-u", "ROCM_PATH", path, source_path("scripts/find-rocm")};
  EXPECT_EQ(run(find_rocm).out, rocm + "\n");
  EXPECT_EQ(doctors_item({path}, "AMD compiler").at("found"), "AMD clang version 99");
}

TEST_F(OtherMachines, CudaHomeComesBeforeThePath) {
  write_script("bin/nvcc", "echo Cuda compilation tools, release 11.8");
  write_script("toolkit/bin/nvcc", "echo Cuda compilation tools, release 13.1");
  const Json nvcc = doctors_item(
      {path_with({}) + ":/usr/bin:/bin", "CUDA_HOME=" + (folder.path() / "toolkit").string()},
      "nvcc");
  EXPECT_EQ(nvcc.at("found"), "Cuda compilation tools, release 13.1");
}

TEST_F(OtherMachines, RocmsHeadersComeBeforeTheSystems) {
  write_script("rocm/bin/hipcc",
               R"([ "$1" = --version ] && echo clang version 1 || { echo "$@"; exit 1; })");
  fs::create_directory(folder.path() / "rocm/include");
  const std::string rocm = folder.path() / "rocm";
  const Outcome outcome =
      run({"env", "-u", "HIPCXX", "ROCM_PATH=" + rocm, assay_path(), "bench",
           source_path("examples/saxpy.hip"), "--arch", "gfx942", "--compile-only"});
  EXPECT_THAT(outcome.err, HasSubstr("-isystem " + rocm + "/include"));
}

TEST_F(OtherMachines, AHipFileOnNvidiaSaysHowToGetHipsHeaders) {
  const Command preprocess{"c++", "-E", "-nostdinc", "-I.",
                           source_path("include/assay/detail/hip_on_nvidia.hpp")};
  EXPECT_THAT(run(preprocess).err, HasSubstr("install libamdhip64-dev, or set ROCM_PATH"));
  folder.write("hip/hip_version.h", "");
  EXPECT_THAT(run(preprocess).err, Not(HasSubstr("libamdhip64-dev")));
}

TEST_F(OtherMachines, NoModuleLooksForLibrariesInTheWorkingFolder) {
  int checked = 0;
  for (const auto& entry : fs::directory_iterator(layout::module("tools").parent_path())) {
    std::string folders;
    if (entry.path().extension() == ".so" &&
        partial_match(run({"readelf", "-d", entry.path()}).out, R"(path: \[(.*)\])", &folders)) {
      EXPECT_THAT(":" + folders + ":", Not(HasSubstr("::"))) << entry.path();
      ++checked;
    }
  }
  EXPECT_GT(checked, 3);
}

}  // namespace
}  // namespace assay::test
