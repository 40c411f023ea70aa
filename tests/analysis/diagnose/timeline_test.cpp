#include "base/text.hpp"
#include "support/property.hpp"
#include "support/traces.hpp"

#include <numeric>

namespace assay::test {
namespace {

using testing::IsEmpty;
using trace::Kind;

class Folders : public testing::Test {
 protected:
  void add_process(const std::string& prefix, std::string_view from = "x",
                   std::string_view to = "x") const {
    for (const char* part :
         {"kernel_trace", "hip_api_trace", "marker_api_trace", "memory_copy_trace", "agent_info"}) {
      folder.write(
          fmt::format("{}_{}.csv", prefix, part),
          replace_all(read_file(trace_fixture(fmt::format("rocprofv3_{}.csv", part))), from, to));
    }
  }

  void add_pass(int number, const std::string& counter, const std::vector<int>& values) const {
    std::string text =
        "Dispatch_Id,Process_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_"
        "Timestamp\n";
    for (std::size_t index = 0; index < values.size(); ++index) {
      text += fmt::format("{},{},k,{},{},{},{}\n", index, number, counter, values[index],
                          1'000'000 * (index + 1), 1'000'000 * (index + 1) + 1000 * number);
    }
    folder.write(fmt::format("pmc_{0}/node/{0}_counter_collection.csv", number), text);
  }

  TempFolder folder;
};

TEST_F(Folders, TheFilesOfOneRunMakeOneTimeline) {
  add_process("41");
  folder.write("41_kernel_stats.csv", "Name,Calls,TotalDurationNs\nblur,2,80004\n");
  folder.write("run.sh", "echo a script");
  const Explanation record = explained({folder.path()});
  EXPECT_EQ(record.kernel_ns, 87'011);
  EXPECT_EQ(record.end_to_end_ns, 196'007);
  EXPECT_EQ(record.device.value().architecture, "gfx942");
  EXPECT_EQ(named(record.phases, "copy-to-device").share_ns, 30'000);
  EXPECT_EQ(named(record.phases, "host-api").share_ns, 16'000);
  EXPECT_EQ(named(record.phases, "idle").share_ns, 196'007 - 87'011 - 46'000);
  // Both launches ran after the range had ended.
  EXPECT_EQ(named(record.phases, "filter").gpu_ns, 80'004);
  EXPECT_EQ(named(record.phases, "done").kind, PhaseKind::mark);
  EXPECT_TRUE(kernel_named(record, "blur<float, 3>").slow_first_launch);
  EXPECT_EQ(kernel_named(record, "scale").name, "scale(float*, int)");
  EXPECT_THAT(record.notices, IsEmpty());
}

TEST_F(Folders, AnotherProcessAddsUpAndACopyDoesNot) {
  add_process("41");
  add_process("copy/41");
  EXPECT_EQ(explained({folder.path()}).dispatches, 3);
  add_process("42", "9007199254", "9007199255");
  const Explanation record = explained({folder.path()});
  EXPECT_EQ(record.dispatches, 6);
  EXPECT_EQ(named(record.phases, "filter").gpu_ns, 2 * 80'004);
}

TEST_F(Folders, PassesAreJoinedAndTheirTimesNeverAdded) {
  add_pass(1, "TCC_HIT_sum", {90, 30, 0});
  add_pass(2, "TCC_MISS_sum", {10, 70});
  add_pass(10, "SQ_WAVES", {4, 4, 4});
  fs::create_directory(folder.path() / "pmc_11");
  const Explanation record = explained({folder.path()});
  EXPECT_EQ(record.dispatches, 3);
  EXPECT_EQ(record.kernel_ns, 3000);
  EXPECT_FALSE(record.has_timeline);
  EXPECT_THAT(record.notices, has_notice("no counters from pass 3, 4, 5, 6, 7, 8, 9, 11"));
  const Diagnosis& diagnosis = record.kernels.at(0).diagnosis;
  // The first launch is cold, and the third is not in every pass.
  EXPECT_EQ(named(diagnosis.figures, "L2 hit rate", &Evidence::meaning).value, 30);
  EXPECT_THAT(diagnosis.doubts, has_notice("from 2 to 3 launches"));
}

TEST_F(Folders, SkippingLeavesOutTheWarmUpButKeepsWhatLaunchedTheRest) {
  add_process("41");
  const Explanation record = explained({folder.path()}, {.skip = 1});
  EXPECT_EQ(record.dispatches, 1);
  EXPECT_EQ(record.kernel_ns, 20'001);
  EXPECT_EQ(named(record.phases, "filter").gpu_ns, 20'001);
  EXPECT_EQ(record.end_to_end_ns, 36'007);
  EXPECT_EQ(named(record.phases, "unlisted-kernels").share_ns, 7007);
  EXPECT_EQ(named(record.phases, "idle").share_ns, 8999);
  EXPECT_THAT([&] { explained({folder.path()}, {.skip = 2}); }, refuses_with("leaves no launch"));
  EXPECT_THAT([] { explained({trace_fixture("rocprof_stats.csv")}, {.skip = 1}); },
              refuses_with("only totals"));
}

TEST(Timeline, WorkBelongsToTheRangesAndOperatorsThatLaunchedIt) {
  const Explanation record = explained({trace_fixture("pytorch.json")});
  EXPECT_EQ(named(record.phases, "forward").gpu_ns, 30'125);
  EXPECT_EQ(named(record.phases, "backward").gpu_ns, 65'000);
  EXPECT_EQ(named(record.phases, "backward").dispatches, 2);
  EXPECT_EQ(named(record.phases, "nccl:all_reduce").gpu_ns, 25'000);
  ASSERT_EQ(record.operators.size(), 1);
  EXPECT_EQ(named(record.operators, "aten::mm").gpu_ns, 30'125);

  const TimelinePhase& rank = record.phases.back();
  EXPECT_EQ(std::tuple(rank.name, rank.rank, rank.busy_ns, rank.exposed_ns),
            std::tuple("nccl", 3, 25'000, 15'000));
}

TEST(Timeline, IndependentThreadsKeepTheirOwnWork) {
  const auto thread = [](int id, const char* range, int length) {
    return fmt::format(
        R"({{"ph":"X","cat":"user_annotation","name":"{1}","tid":{0},"ts":{0},"dur":{2}}},)"
        R"({{"ph":"X","cat":"cuda_runtime","name":"launch","tid":{0},"ts":5,"dur":1,"args":{{"correlation":{0}}}}},)"
        R"({{"ph":"X","cat":"kernel","name":"k","ts":50,"dur":{0},"args":{{"correlation":{0}}}}})",
        id, range, length);
  };
  const Explanation record =
      explained_text("[" + thread(1, "serve", 20) + "," + thread(2, "load", 10) + "]");
  EXPECT_EQ(named(record.phases, "serve").gpu_ns, 1000);
  EXPECT_EQ(named(record.phases, "load").gpu_ns, 2000);
}

TEST(Timeline, EveryInstantCountsOnce) {
  constexpr int horizon = 60;
  // In order of precedence.
  const std::vector<std::tuple<Kind, const char*, const char*>> sorts{
      {Kind::kernel, "a", "kernels"},
      {Kind::kernel, "b", "kernels"},
      {Kind::kernel, "ncclKernel", "nccl"},
      {Kind::copy_to_host, "c", "copy-to-host"},
      {Kind::host_call, "d", "host-api"}};
  expect_property([&] {
    const auto up_to = [](int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); };
    std::vector<trace::Trace> traces(1);
    std::array<std::vector<int>, horizon> under_way;
    for (int count = 1 + up_to(12); count > 0; --count) {
      const int sort = up_to(5);
      const int start = up_to(horizon / 2);
      const int end = start + 1 + up_to(horizon / 3);
      traces[0].add({.name = traces[0].names.id_of(std::string_view(std::get<1>(sorts[sort]))),
                     .kind = std::get<0>(sorts[sort])},
                    1000 * start, 1000 * end);
      std::for_each(&under_way.at(start), &under_way.at(end),
                    [&](auto& instant) { instant.push_back(sort); });
    }
    std::map<std::string, double> wanted;
    for (const std::vector<int>& instant : under_way) {
      const int first = instant.empty() ? -1 : std::ranges::min(instant);
      const auto shares = [&](int sort) { return sort <= std::max(first, 1); };
      for (const int sort : instant) {
        wanted[std::get<1>(sorts[sort])] +=
            shares(sort) ? 1000.0 / static_cast<double>(std::ranges::count_if(instant, shares)) : 0;
      }
      wanted[first < 0 ? "" : std::get<2>(sorts[first])] += 1000;
    }

    Explanation record;
    diagnose::explain(trace::combine(std::move(traces)), {}, record);
    std::int64_t sum_ns = 0;
    for (const TimelinePhase& phase : record.phases) {
      sum_ns += phase.share_ns.value_or(0);
      if (phase.kind == PhaseKind::activity && phase.name != "idle") {
        RC_ASSERT(phase.share_ns.value() == std::llround(wanted[phase.name]));
      }
    }
    RC_ASSERT(sum_ns == record.end_to_end_ns.value());
    for (const KernelReport& kernel : record.kernels) {
      RC_ASSERT(std::abs(static_cast<double>(kernel.share_ns.value()) - wanted[kernel.name]) <= 1);
    }
  });
}

}  // namespace
}  // namespace assay::test
