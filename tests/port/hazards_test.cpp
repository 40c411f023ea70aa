// What the syntax tree alone shows, with nothing compiled or run.
#include "port/hazards/find.hpp"
#include "port/source/folders.hpp"
#include "port/translate/translate.hpp"
#include "support/porting.hpp"

namespace assay::port {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FindHazards : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::has_libclang()) {
      GTEST_SKIP() << "this build has no libclang";
    }
  }

  /// Expects that exactly the lines which say so break. Returns the text with its repairs.
  std::string expect_marked_lines(const std::string& text, const Platform& target = {}) {
    const Files files = translate_names(read_sources(
        {{"a.cu", text}, {"harness.hpp", read_file(test::port_fixture("harness.hpp"))}}));
    const test::TempFolder tree;
    write_files(tree.path(), files);
    Project project{.programs = {{"a", {{"a.cu", true}}}}};
    const Sources sources = read_sources(files);
    std::map<unsigned, std::set<std::string>> found;
    std::vector<Edit> edits;
    errors.clear();
    const auto programs = find_hazards(tree.path(), project, sources, target, errors);
    for (const Hazard& hazard : programs.at(0).hazards) {
      if (hazard.certainty >= Certainty::likely) {
        found[hazard.place.line].emplace(name_of(hazard.kind));
      }
      if (hazard.doubt == Doubt::none) {
        std::ranges::copy(hazard.edits, std::back_inserter(edits));
      }
    }
    EXPECT_EQ(found, test::marked_lines(text, "// breaks:"));
    return apply_edits(files, edits).at("a.cu");
  }

  std::vector<std::string> errors;
};

TEST_F(FindHazards, EachFaultIsFoundAtItsLine) {
  expect_marked_lines(read_file(test::port_fixture("faulty.cu")));
}

TEST_F(FindHazards, RightUsesOf32AreNotCalledBroken) {
  expect_marked_lines(read_file(test::port_fixture("clean.cu")));
  EXPECT_THAT(errors, ElementsAre());
}

TEST_F(FindHazards, LibrariesAndLimits) {
  const std::string repaired = expect_marked_lines(R"(
#include <cub/cub.cuh>
#include <cuda_fp8.h>
#include <mma.h>  // breaks: wmma
using Sum = cub::WarpReduce<Pair<int, 2>>;  // breaks: cub-warp-width
using Load = cub::WarpLoad<int, 4>;  // breaks: cub-warp-width
using Half = cub::WarpScan<int, 16>;
__nv_fp8_e4m3 weight;  // breaks: fp8
__global__ void __launch_bounds__(256, 2) big(float* out) {
  __shared__ float small[warpSize];  // breaks: warpsize-constant-expression
  __shared__ float tile[130][130];  // breaks: shared-memory-over-64k
  asm("add.cc.u32 %0, %0, 1;" : "+r"(out[0]));  // breaks: inline-ptx
  asm volatile("" ::: "memory");
#if __CUDA_ARCH__ >= 800
  asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(out[0]));
#else
  out[0] = 1;
#endif
}
__global__ void dynamic() {}
__global__ void parent() { dynamic<<<1, 1>>>(); }  // breaks: device-launch
double bandwidth(const cudaDeviceProp& device) {
  int bytes = 48 << 10;
  dynamic<<<1, 64, bytes>>>();
  dynamic<<<1, 64, 2 * bytes>>>();  // breaks: shared-memory-over-64k
  return 2.0 * device.memoryClockRate * (device.memoryBusWidth / 8);  // breaks: memory-clock-bandwidth
})");
  EXPECT_THAT(repaired, HasSubstr("hipcub::WarpReduce<Pair<int, 2>, 32>;"));
  EXPECT_THAT(repaired, HasSubstr("hipcub::WarpLoad<int, 4, hipcub::WARP_LOAD_DIRECT, 32>;"));
  EXPECT_THAT(repaired, HasSubstr("__launch_bounds__(256) big"));
  EXPECT_THAT(errors, ElementsAre());
}

TEST_F(FindHazards, FetchesWithNoSoftwareVersionAreLeftToTheUser) {
  const std::string repaired = expect_marked_lines(R"(
__global__ void k(float* out, int image) {
  out[0] = tex2DLod<float>(image, 0, 0, 1);  // breaks: texture
  out[1] = tex2DLod<float>(image, 0, 0, 2);  // breaks: texture
})");
  EXPECT_THAT(repaired, testing::Not(HasSubstr("textures.h")));
}

TEST_F(FindHazards, TheTargetDecidesWhatBreaks) {
  const std::string text = R"(__global__ void k(float* out, cudaTextureObject_t texture) {
  __shared__ float tile[130][130];  A
  __syncwarp();  B
  out[0] = tex1Dfetch<float>(texture, 0);  C
  out[1] = __shfl(out[0], 0);  D
})";
  const auto marked = [&](const std::map<std::string, std::string>& marks) {
    std::string result = text;
    for (const char* letter : {"A", "B", "C", "D"}) {
      result = replace_all(result, fmt::format(" {}\n", letter),
                           marks.contains(letter) ? "// breaks: " + marks.at(letter) + "\n" : "\n");
    }
    return result;
  };
  expect_marked_lines(marked({{"C", "texture"}, {"D", "shuffle-absolute-lane"}}), {"gfx950"});
  expect_marked_lines(marked({{"A", "shared-memory-over-64k"}, {"B", "syncwarp"}}),
                      {"gfx1100", {6, 4}});
}

TEST_F(FindHazards, TheHostsWaveSizeMustMatchTheKernels) {
  expect_marked_lines(R"(
__global__ void by_32(int* out) { out[threadIdx.x / 32] = 1; }
__global__ void by_wave(int* out) { out[threadIdx.x / warpSize] = 1; }
void launch(int* out, cudaDeviceProp device) {
  const int lanes = device.warpSize;  // breaks: warpsize-mixed-with-32
  by_32<<<1, 4 * lanes>>>(out);
  by_wave<<<1, 4 * lanes>>>(out);
})");
}

TEST_F(FindHazards, AShuffleIsFollowedThroughMethods) {
  expect_marked_lines(R"(
struct Row {
  int* out;
  __device__ void store(int value) { out[threadIdx.x] = value; }
  __device__ void next(int value, int& result) {
    result = __shfl_down(value, 1);  // breaks: shuffle-crosses-warps
  }
};
__global__ void k(Row row, int x, int* out) {
  row.store(__shfl_down(x, 1));  // breaks: shuffle-crosses-warps
  int neighbour;
  row.next(1, neighbour);
  out[threadIdx.x] = neighbour;
})");
}

TEST_F(FindHazards, BadSourceNamesItsLine) {
  expect_marked_lines("__global__ void k() {\n  int x = ;\n}");
  EXPECT_THAT(errors, ElementsAre(HasSubstr("a.cu:2: it does not parse")));
  expect_marked_lines("#include <cublas_v2.h>\n#include \"absent.h\"\n");
  EXPECT_THAT(errors, ElementsAre(HasSubstr("a.cu:2: the header absent.h was not found")));
  std::string deep = "int f(int x) { return x";
  for (int term = 0; term < 1200; ++term) {
    deep += " + x";
  }
  expect_marked_lines(deep + "; }");
  EXPECT_THAT(errors, ElementsAre(HasSubstr("nests past the limit")));
}

}  // namespace
}  // namespace assay::port
