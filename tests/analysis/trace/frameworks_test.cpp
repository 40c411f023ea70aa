// What PyTorch and JAX add to a timeline.
#include "support/traces.hpp"

namespace assay::test {
namespace {

/// A host event of 10 us, which launches a kernel of `gpu_us`.
std::string launch_within(const std::string& fields, int number, int gpu_us) {
  return fmt::format(
      R"({{"ph":"X","ts":{0},"dur":10,{1}}},)"
      R"({{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","ts":{0}.5,"dur":2,"args":{{"correlation":{2}}}}},)"
      R"({{"ph":"X","cat":"cuda_runtime","name":"cudaGetDevice","ts":{0}.7,"dur":0.1}},)"
      R"({{"ph":"X","cat":"kernel","name":"k","ts":{0}.9,"dur":{3},"args":{{"correlation":{2}}}}},)",
      100 * number, fields, number, gpu_us);
}

std::string marked_as(const std::string& name) {
  return fmt::format(R"("cat":"user_annotation","name":"{}")", name);
}

TEST(Operators, ComeWithTheirShapesFromATraceOrFromNvtx) {
  const auto traced = [](const char* sizes) {
    return fmt::format(R"("cat":"cpu_op","name":"aten::mm","args":{{"Input Dims":{}}})", sizes);
  };
  const auto marked = [](const char* sizes) {
    static int id = 0;
    return marked_as(fmt::format(
        "aten::mm, seq = 3, op_id = {}, sizes = {}, input_op_ids = [(0,-1)]", ++id, sizes));
  };
  for (const auto& fields :
       std::array<std::function<std::string(const char*)>, 2>{traced, marked}) {
    const Explanation record =
        explained_text("[" + launch_within(fields("[[8, 4], [], [2]]"), 1, 10) +
                       launch_within(fields("[[64, 4]]"), 2, 50) +
                       launch_within(fields("[[8, 4], [], [2]]"), 3, 10) + "]");
    ASSERT_EQ(record.operators.size(), 1);
    const TimelinePhase& product = record.operators.front();
    EXPECT_EQ(product.name, "aten::mm");
    EXPECT_EQ(product.gpu_ns, 70'000);
    ASSERT_EQ(product.shapes.size(), 2);
    EXPECT_EQ(product.shapes[1].sizes, "[[8, 4], [], [2]]");
    EXPECT_EQ(product.shapes[1].count, 2);
  }
}

TEST(Operators, ARecordedFunctionStaysARangeUnderItsOwnName) {
  const Explanation record =
      explained_text("[" + launch_within(marked_as("step, op_id = 4"), 1, 10) +
                     launch_within(marked_as("step, op_id = 9, sizes = []"), 2, 10) +
                     launch_within(marked_as("app::solve"), 3, 10) + "]");
  EXPECT_EQ(named(record.phases, "step").count, 2);
  EXPECT_EQ(named(record.phases, "app::solve").kind, PhaseKind::range);
}

TEST(Operators, TheCapturesCostIsThatOfEachCallTimesTheirNumber) {
  const std::string events = launch_within(marked_as("aten::mm, op_id = 1"), 1, 10) +
                             launch_within(marked_as("own"), 2, 10);
  EXPECT_EQ(explained_text("[" + events + "]").verdict.value().capture_ns, std::nullopt);

  const TempFolder folder;
  folder.write("timeline.json", "[" + events + "]");
  folder.write("cost.json",
               R"([{"ph":"M","name":"assay_cost","args":{"launch_ns":1000,"call_ns":100}}])");
  folder.write("cost-7.json", R"([{"ph":"M","name":"assay_cost","args":{"operator_ns":3000}}])");
  EXPECT_EQ(explained({folder.path()}).verdict.value().capture_ns, 2 * 1000 + 2 * 100 + 3000);
}

TEST(JaxTrace, CountsEachKernelOnceAndKeepsItsAnnotations) {
  const Explanation record = explained({trace_fixture("jax.json")});
  EXPECT_EQ(record.files.at(0).format, "JAX trace");
  EXPECT_EQ(record.dispatches, 1);
  EXPECT_EQ(record.kernel_ns, 50'500);
  EXPECT_EQ(record.kernels.at(0).launch.value().blocks, 80);
  EXPECT_EQ(named(record.phases, "copy-to-device").bytes, 4096);
  EXPECT_EQ(named(record.phases, "train").gpu_ns, 60'500);
  EXPECT_EQ(std::ranges::count(record.phases, PhaseKind::range, &TimelinePhase::kind), 1);
}

TEST(JaxTrace, ARealCaptureGivesItsGraphsKernelsToTheirSteps) {
  const Explanation record = explained({trace_fixture("jax_h200.trace.json.gz")});
  EXPECT_EQ(record.dispatches, 40);
  EXPECT_EQ(record.kernels.size(), 10);
  EXPECT_EQ(kernel_named(record, "fusion_12").launch.value().registers, 128);
  EXPECT_EQ(named(record.phases, "train").count, 4);
  EXPECT_EQ(named(record.phases, "train").dispatches, 40);
}

}  // namespace
}  // namespace assay::test
