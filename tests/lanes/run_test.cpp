#include "base/text.hpp"
#include "support/command.hpp"
#include "support/random_program.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string lane_fixture(const std::string& name) {
  return source_path("tests/fixtures/lanes/" + name);
}

constexpr int kernels_per_program = 25;

class Lanes : public CommandTest {
 protected:
  [[nodiscard]] Outcome run_at(int wave_size, const std::string& file, Command more = {}) const {
    more.insert(more.begin(), {"run", file, "--wave", std::to_string(wave_size)});
    return assay(more);
  }

  /// A program whose kernel has this body and is launched in one block of 64 threads.
  [[nodiscard]] Outcome run_kernel(int wave_size, const std::string& body,
                                   const std::string& head = "") const {
    return run_at(wave_size,
                  folder.write("kernel.cu", fmt::format("{}\n__global__ void kernel() {{\n{}\n}}\n"
                                                        "int main() {{ kernel<<<1, 64>>>(); }}\n",
                                                        head, body)));
  }

  /// The fault must be reported at the line of faults.cu that ends with its name.
  void expect_fault(int wave_size, const std::string& name, const std::string& report) const {
    SCOPED_TRACE(fmt::format("{} at wave {}", name, wave_size));
    const std::string source = read_file(lane_fixture("faults.cu"));
    const auto line =
        1 + std::ranges::count(source.substr(0, source.find("// " + name + "\n")), '\n');
    const Outcome outcome = run_at(wave_size, lane_fixture("faults.cu"), {"--", name});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::ContainsRegex(fmt::format("faults.cu:{}: {}", line, report)));
  }
};

TEST_F(Lanes, RunsTheLanguageAndTheWaveOperationsAtBothSizes) {
  for (const int wave_size : {32, 64}) {
    for (const char* name : {"language.cu", "waves.cu"}) {
      const Outcome outcome = run_at(wave_size, lane_fixture(name));
      EXPECT_EQ(outcome.out, "done\n") << name << " at " << wave_size << ": " << outcome.err;
      EXPECT_EQ(outcome.status, 0);
    }
  }
}

TEST_F(Lanes, ReportsEachFaultWithItsLine) {
  for (const int wave_size : {32, 64}) {
    EXPECT_EQ(run_at(wave_size, lane_fixture("faults.cu"), {"--", "none"}).out, "done\n");
    expect_fault(wave_size, "skipped-barrier",
                 "divergent barrier: thread \\(16, 0, 0\\) went past");
    expect_fault(wave_size, "lane-left-out", "bad mask");
    expect_fault(wave_size, "lanes-elsewhere", "bad mask");
    expect_fault(wave_size, "write-past-end",
                 "out-of-bounds access: it writes 4 bytes at byte 512 of");
  }
  expect_fault(32, "two-barriers", "divergent barrier: .* waits at .*faults.cu");
  expect_fault(64, "two-calls", "divergent barrier: .* in another call");
  expect_fault(32, "odd-width", "bad mask: .* width 24");
  expect_fault(32, "never-set", "deadlock");
  expect_fault(32, "read-before-start", "out-of-bounds access: it reads 4 bytes at byte -4 of");
  expect_fault(64, "shared-overrun", "out-of-bounds access: .* the shared 'first'");
  expect_fault(32, "dynamic-overrun", "out-of-bounds access: .* dynamic shared memory");
  expect_fault(32, "variable-overrun", "out-of-bounds access: .* byte 40 of 'table'");
  expect_fault(64, "far-atomic", "out-of-bounds access");
  expect_fault(32, "bad-pointer", "out-of-bounds access: .* the host's memory");
  expect_fault(32, "long-memset", "out-of-bounds access: it writes 513 bytes");
  expect_fault(32, "misaligned", "crash: .* misaligned");
  expect_fault(64, "assertion", "crash: the assertion 'one == 0' fails");
  expect_fault(64, "static-shared",
               "too much shared memory: it uses 68000 bytes of static shared memory");
}

TEST_F(Lanes, ALockWithinAWaveHangsOnlyOnAmd) {
  EXPECT_EQ(run_at(32, lane_fixture("faults.cu"), {"--", "lock-in-wave"}).out, "done\n");
  expect_fault(64, "lock-in-wave", "deadlock: .* same wave waits");
}

TEST_F(Lanes, RefusesByNameWhatItDoesNotModel) {
  const auto expect_refusal = [&](const Outcome& outcome, const std::string& text) {
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr(text));
  };
  expect_refusal(run_kernel(32, "if (threadIdx.x > 99) asm volatile(\"exit;\");"),
                 "kernel.cu:3: refused: the lane model does not model inline PTX");
  expect_refusal(run_kernel(32, "curandState state;", "#include <curand_kernel.h>"),
                 "does not model curandState");
  expect_refusal(run_kernel(64, "hiprtcProgram program;", "#include <hip/hiprtc.h>"),
                 "does not model hiprtcProgram");
  expect_refusal(
      run_kernel(32, "cub::BlockHistogram<int, 64, 1, 8> bins;", "#include <cub/cub.cuh>"),
      "does not model BlockHistogram");
  expect_refusal(run_kernel(32, "", "#include <cublasLt.h>\nconst int status = cublasLtMatmul();"),
                 "does not model cublasLtMatmul");
  expect_refusal(run_kernel(32, "cudaTextureObject_t texture;"),
                 "does not model cudaTextureObject_t");
  expect_refusal(run_kernel(64, "__builtin_amdgcn_ds_swizzle(1, 2);"),
                 "does not model __builtin_amdgcn_ds_swizzle");
  expect_refusal(run_kernel(32, "inner<<<1, 1>>>();", "__global__ void inner() {}"),
                 "does not model launches from device code");
}

TEST_F(Lanes, SourceThatTheTargetWouldNotCompileIsBadInput) {
  const auto expect_error = [&](const Outcome& outcome, const std::string& text) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(text), Not(HasSubstr("refused"))));
  };
  expect_error(run_kernel(64, "__any_sync(0xFFFFFFFF, 1);"), "64-bit mask");
  expect_error(run_kernel(64, "", "#include <mma.h>"), "gfx942 has no mma.h");
  expect_error(run_kernel(32, "int x = ;"), "kernel.cu:3: error");
  expect_error(run_kernel(32, "if (true) {"), "kernel.cu:2: error: this { is not closed");
  expect_error(run_at(32, "absent.cu"), "there is no file absent.cu");
  expect_error(run_at(48, "kernel.cu"), "--wave takes one of 32, 64");
}

TEST_F(Lanes, AProgramKeepsItsFilesArgumentsOutputAndStatus) {
  folder.write("my headers/scale.h", "void scale(int* values);\nextern \"C\" int status(void);\n");
  folder.write("status.c", "int status(void) { int class = 7; return class; }\n");
  folder.write("scale.hip", R"(#include <hip/hip_runtime.h>
    __global__ void kernel(int* values) {
      printf("a%d ", hipThreadIdx_x);
      printf("b%d ", values[0] * FACTOR);
    }
    void scale(int* values) { hipLaunchKernelGGL(kernel, dim3(1), dim3(2), 0, 0, values); })");
  folder.write("main.cpp", R"(#include <hip/hip_runtime_api.h>
    #include "scale.h"
    int main(int, char** words) {
      int* values = nullptr;
      hipHostMalloc(&values, sizeof(int));
      *values = atoi(words[1]);
      scale(values);
      return status();
    })");
  const Outcome outcome = run_at(
      64, "main.cpp", {"scale.hip", "status.c", "-I", "my headers", "-DFACTOR=3", "--", "5"});
  EXPECT_EQ(outcome.out, "a0 a1 b15 b15 ") << outcome.err;
  EXPECT_EQ(outcome.status, 7);
}

TEST_F(Lanes, ExactlyTheCleanPortingSamplesPassAtWave64) {
  const fs::path samples = source_path("../shared/porting");
  if (!fs::exists(samples)) {
    GTEST_SKIP() << samples << " is absent";
  }
  const std::vector<std::string> lines = split(read_file(samples / "expected.tsv"), "\n");
  ASSERT_GT(lines.size(), 1);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split(line, "\t");
    EXPECT_EQ(run_at(32, samples / cells.at(0)).status, cells.at(3) == "inline-ptx" ? 3 : 0)
        << cells[0];
    EXPECT_EQ(run_at(64, samples / cells.at(0)).status == 0, cells.at(1) == "clean") << cells[0];
  }
}

TEST_F(Lanes, ARandomProgramPrintsWhatAnH100Printed) {
  const Outcome outcome =
      run_at(32, folder.write("random.cu", RandomProgram(1).text(kernels_per_program)));
  EXPECT_EQ(outcome.out, read_file(lane_fixture("random_h100.txt"))) << outcome.err;
}

TEST_F(Lanes, IntrinsicsGiveTheBitsThatAGpuGave) {
  EXPECT_EQ(run_at(32, lane_fixture("edges.cu")).out, read_file(lane_fixture("edges_h200.txt")));
}

class GpuLanes : public GpuCommandTest {
 protected:
  [[nodiscard]] Outcome run_on_gpu(const std::string& file) const {
    const Outcome built = run(
        {"nvcc", "-std=c++20", "-arch=native", "--extended-lambda", "-I", source_path("include"),
         "-I", source_path("tests/fixtures/port/hip_on_nvidia"), file, "-o", "program"});
    EXPECT_EQ(built.status, 0) << built.err;
    return run({folder.path() / "program"});
  }

  void SetUp() override {
    GpuCommandTest::SetUp();
    if (!IsSkipped() && !device().starts_with("cuda")) {
      GTEST_SKIP() << "these are compiled by nvcc";
    }
  }
};

TEST_F(GpuLanes, TheModelsOwnTestProgramsAreRightOnHardware) {
  for (const char* name : {"language.cu", "waves.cu"}) {
    EXPECT_EQ(run_on_gpu(lane_fixture(name)).out, "done\n") << name;
  }
}

TEST_F(GpuLanes, IntrinsicsGiveTheSameBitsOnHardwareAndAtWave32) {
  const Outcome real = run_on_gpu(lane_fixture("edges.cu"));
  ASSERT_EQ(real.status, 0);
  EXPECT_EQ(assay({"run", lane_fixture("edges.cu"), "--wave", "32"}).out, real.out);
  const std::string table = source_path("tests/fixtures/port/intrinsics.cu");
  EXPECT_THAT(run_on_gpu(table).out, testing::MatchesRegex("[0-9]+ rows\n"));
}

TEST_F(GpuLanes, PortsFunctionsOfHalvesGiveCudasResults) {
  EXPECT_EQ(run_on_gpu(source_path("tests/fixtures/port/halves_on_gpu.cu")).out, "49 functions\n");
}

TEST_F(GpuLanes, RandomProgramsPrintTheSameOnHardwareAndAtWave32) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const fs::path file = folder.write("random.cu", RandomProgram(seed).text(kernels_per_program));
    const Outcome real = run_on_gpu(file);
    ASSERT_EQ(split(real.out, "\n").size(), kernels_per_program) << real.err;
    EXPECT_EQ(assay({"run", file, "--wave", "32"}).out, real.out) << "seed " << seed;
  }
}

TEST_F(Lanes, RdnaHasAmdsRulesInWavesOf32) {
  const fs::path file = folder.write("rules.cu", R"(#include <cstdio>
    __global__ void kernel() {
      __shared__ volatile int left[32];
      left[threadIdx.x] = threadIdx.x;
      const int neighbour = left[threadIdx.x ^ 1];  // Right only if lanes are in step.
      const unsigned long long all = __ballot_sync(~0ull, 1);  // HIP drops the upper half.
      if (threadIdx.x == 0) {
        printf("%d %d %llx %llx %g\n", warpSize, neighbour, all, __lanemask_gt(), __saturatef(NAN));
      }
    }
    int main() { kernel<<<1, 32>>>(); cudaDeviceSynchronize(); })");
  const Outcome outcome = assay({"run", file, "--wave", "rdna"});
  EXPECT_EQ(outcome.out, "32 1 ffffffff fffffffe nan\n") << outcome.err;
  EXPECT_EQ(outcome.status, 0);
  for (const char* name : {"language.cu", "cub.cu"}) {
    const Outcome fixture = assay({"run", lane_fixture(name), "--wave", "rdna"});
    EXPECT_EQ(fixture.out, "done\n") << name << fixture.err;
  }
}

}  // namespace
}  // namespace assay::test
