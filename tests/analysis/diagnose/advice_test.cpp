// The verdicts and advice that Nsight Compute's pipes, stalls and limits lead to.
#include "analysis/diagnose/time_groups.hpp"
#include "base/enum_names.hpp"
#include "support/traces.hpp"

#include <assay/random.hpp>

namespace assay::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Metrics = std::map<std::string, double>;

std::string of_peak(const std::string& counter) {
  return counter + ".avg.pct_of_peak_sustained_elapsed";
}

std::string stalled(const std::string& reason) {
  return "smsp__average_warps_issue_stalled_" + reason + "_per_issue_active.ratio";
}

/// A launch of 1 ms with only these counters.
Diagnosis from_counters(const Metrics& metrics, int block = 256, const char* kernel = "k",
                        int grid = 50'000) {
  std::string text = "ID,Kernel Name,Block Size,Grid Size,Metric Name,Metric Unit,Metric Value\n";
  Metrics all = metrics;
  all.emplace("gpu__time_duration.sum", 1e6);
  for (const auto& [name, value] : all) {
    text += fmt::format("0,{},\"({}, 1, 1)\",\"({}, 1, 1)\",{},,{:.0f}\n", kernel, block, grid,
                        name, value);
  }
  return explained_text(text, {.model = "RTX 4090"}).kernels.at(0).diagnosis;
}

// 80 bytes for each thread of the usual grid.
constexpr double usual_sectors = 32e6;

/// The same, with an idle and healthy kernel's counters for the rest.
Diagnosis from_changes(Metrics metrics, int block = 256, const char* kernel = "k") {
  metrics.insert({{of_peak("gpu__dram_throughput"), 20},
                  {of_peak("sm__instruction_throughput"), 20},
                  {of_peak("sm__issue_active"), 20},
                  {"memory_l2_theoretical_sectors_global", usual_sectors},
                  {"memory_l2_theoretical_sectors_global_ideal", usual_sectors},
                  {"smsp__thread_inst_executed_per_inst_executed.ratio", 32},
                  {"smsp__average_warp_latency_per_inst_issued.ratio", 20},
                  {stalled("long_scoreboard"), 2}});
  return from_counters(metrics, block, kernel);
}

Diagnosis with_busy_pipe(const char* pipe, const char* kernel = "k") {
  return from_changes({{of_peak(pipe), 85}, {of_peak("sm__instruction_throughput"), 85}}, 256,
                      kernel);
}

TEST(Advice, FitsThePipeThatIsBusy) {
  const Diagnosis tensor = with_busy_pipe("sm__pipe_tensor_cycles_active");
  EXPECT_EQ(tensor.verdict, Bottleneck::compute);
  EXPECT_EQ(tensor.counter.value().meaning, "matrix cores");
  EXPECT_THAT(tensor.fix.value(), Not(HasSubstr("use matrix cores")));
  EXPECT_THAT(with_busy_pipe("sm__pipe_fma_cycles_active").fix.value(),
              HasSubstr("use matrix cores"));
  EXPECT_THAT(with_busy_pipe("sm__inst_executed_pipe_xu").fix.value(), HasSubstr("reciprocal"));
  EXPECT_THAT(with_busy_pipe("sm__pipe_fp64_cycles_active").fix.value(), HasSubstr("Use FP32"));
  EXPECT_EQ(with_busy_pipe("sm__inst_executed_pipe_lsu").verdict, Bottleneck::cache_bandwidth);

  constexpr const char* library = "sm90_xmma_gemm_f32f32";
  EXPECT_THAT(with_busy_pipe("sm__pipe_fma_cycles_active", library).fix.value(), HasSubstr("TF32"));
  EXPECT_THAT(with_busy_pipe("sm__pipe_tensor_cycles_active", library).fix.value(),
              Not(HasSubstr("TF32")));
}

TEST(Advice, ABusyMultiprocessorIsNotArithmeticIfItsLoadsExplainIt) {
  // The card can issue 161 million loads in 1 ms.
  const auto with_requests = [](double requests) {
    return from_counters({{of_peak("sm__throughput"), 93},
                          {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", requests}});
  };
  EXPECT_EQ(with_requests(150e6).verdict, Bottleneck::cache_bandwidth);
  EXPECT_EQ(with_requests(10e6).verdict, Bottleneck::compute);
  EXPECT_THAT(with_requests(10e6).lacks, has_notice("measures the cause directly"));
}

TEST(Advice, FitsWhatTheThreadsWaitFor) {
  for (const auto& [reason, words] : {std::pair{"barrier", "Cut the barriers"},
                                      {"long_scoreboard", "more loads in flight"},
                                      {"short_scoreboard", "shared memory"},
                                      {"wait", "dependent arithmetic"}}) {
    const Diagnosis diagnosis = from_changes({{stalled(reason), 12}});
    EXPECT_EQ(diagnosis.verdict, Bottleneck::latency);
    EXPECT_FALSE(diagnosis.is_hypothesis) << reason;
    EXPECT_EQ(diagnosis.counter.value().value, 60);
    EXPECT_THAT(diagnosis.fix.value(), HasSubstr(words));
  }
}

TEST(Advice, NobodyIsToldToWidenWideLoads) {
  const auto fix_with = [](double sectors) {
    return from_changes({{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 100},
                         {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", sectors}})
        .fix.value();
  };
  EXPECT_THAT(fix_with(400), HasSubstr("16 bytes"));
  EXPECT_THAT(fix_with(1600), Not(HasSubstr("16 bytes")));
}

TEST(Advice, NamesWhatLimitsOccupancyAndWhatLiftsIt) {
  const auto limited = [](Metrics metrics, int block) {
    metrics.insert(
        {{"launch__occupancy_limit_warps", 2048 / block}, {"launch__occupancy_limit_blocks", 32}});
    Diagnosis diagnosis = from_changes(metrics, block);
    EXPECT_EQ(diagnosis.verdict, Bottleneck::low_parallelism);
    return diagnosis;
  };
  constexpr const char* occupancy = "sm__maximum_warps_per_active_cycle_pct";
  Metrics registers{{occupancy, 25},
                    {"launch__occupancy_limit_registers", 2},
                    {"launch__registers_per_thread", 128}};
  EXPECT_THAT(limited(registers, 256).counter.value().name, HasSubstr("128 registers"));
  EXPECT_THAT(limited(registers, 256).fix.value(),
              HasSubstr("with 80, 3 would. __launch_bounds__(256, 3)"));
  registers["Local Memory Spilling Request Overhead"] = 10;
  EXPECT_THAT(limited(registers, 256).fix.value(), HasSubstr("It spills already"));
  EXPECT_THAT(limited(registers, 256).symptoms, testing::Contains(Bottleneck::register_spill));

  EXPECT_THAT(limited({{occupancy, 50}}, 32).fix.value(), HasSubstr("Use 64 or more"));
  EXPECT_THAT(limited({{occupancy, 25},
                       {"launch__occupancy_limit_shared_mem", 2},
                       {"launch__shared_mem_per_block_dynamic", 90'000}},
                      256)
                  .fix.value(),
              HasSubstr("with 60000 bytes, 3 would"));
}

TEST(Advice, FewCountersGiveAHypothesis) {
  const Diagnosis scattered =
      from_counters({{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 100},
                     {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 3200}});
  EXPECT_EQ(scattered.verdict, Bottleneck::uncoalesced_access);
  EXPECT_TRUE(scattered.is_hypothesis);

  EXPECT_EQ(
      from_counters({{"dram__bytes_op_read.sum", 6e8}, {"dram__bytes_op_write.sum", 3e8}}).verdict,
      Bottleneck::dram_bandwidth);

  const auto idle_at = [](double occupancy) {
    return from_counters({{"DRAM Throughput", 1},
                          {"L2 Cache Throughput", 3},
                          {"Compute (SM) Throughput", 1},
                          {"Theoretical Occupancy", 100},
                          {"Waves Per SM", 60},
                          {"Achieved Occupancy", occupancy}});
  };
  EXPECT_EQ(idle_at(80).verdict, Bottleneck::atomic_contention);
  EXPECT_TRUE(idle_at(80).is_hypothesis);
  EXPECT_EQ(idle_at(10).verdict, Bottleneck::latency);
}

TEST(Advice, ABoundIsTheTopOfItsRange) {
  const Explanation record = explained({trace_fixture("mystery.csv")});
  const Diagnosis& bound = kernel_named(record, "mystery_6<false>").diagnosis;
  const double most = bound.predicted_speedup.value();
  EXPECT_TRUE(bound.is_upper_bound);
  EXPECT_EQ(bound.predicted_range, (std::array{most / 2, most}));

  const Diagnosis& waste = kernel_named(record, "mystery_2<false>").diagnosis;
  const auto [low, high] = waste.predicted_range.value();
  EXPECT_FALSE(waste.is_upper_bound);
  EXPECT_DOUBLE_EQ(high, 2 * low);
  EXPECT_THAT(waste.predicted_speedup.value(), testing::AllOf(testing::Gt(low), testing::Lt(high)));
}

constexpr const char* launches_heading =
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Device,Name\n";

std::string launch_row(int start_ns, int duration_ns, const std::string& name) {
  return fmt::format("{},{},1,500,1,1,256,1,1,GPU (0),{}\n", start_ns, duration_ns, name);
}

TEST(Advice, MigrationDuringAKernelAsksForAPrefetch) {
  const auto migrating_from = [](int start_ns) {
    std::string text = launches_heading + launch_row(1'000'000, 1'000'000, "k");
    for (int page = 0; page < 8; ++page) {
      text += launch_row(start_ns + 100'000 * page, 10'000, "[CUDA Unified Memory memcpy HtoD]");
    }
    return explained_text(text).kernels.at(0).diagnosis;
  };
  EXPECT_EQ(migrating_from(1'100'000).verdict, Bottleneck::page_migration);
  EXPECT_THAT(migrating_from(1'100'000).fix.value(), HasSubstr("Prefetch"));
  EXPECT_EQ(migrating_from(100'000).verdict, Bottleneck::undetermined);
  EXPECT_EQ(migrating_from(2'100'000).verdict, Bottleneck::undetermined);
}

TEST(Advice, OnlyLaunchesInARowAreTakenToMerge) {
  const auto predicted = [](const char* between) {
    std::string timeline = launches_heading;
    for (int launch = 0; launch < 1000; ++launch) {
      timeline += launch_row(10'000 * launch, 3000, launch % 2 == 0 ? "k" : between);
    }
    const TempFolder folder;
    const std::string counters =
        "ID,Kernel Name,Block Size,Grid Size,Metric Name,Metric Unit,Metric Value\n"
        "0,k,\"(256, 1, 1)\",\"(500, 1, 1)\",DRAM Throughput,%,1\n";
    const Explanation record =
        explained({folder.write("timeline.csv", timeline), folder.write("counters.csv", counters)});
    return kernel_named(record, "k").diagnosis.predicted_speedup.value();
  };
  EXPECT_GT(predicted("k"), 100);
  // A launch and its gap take 10 us, and no launch takes under 2.
  EXPECT_THAT(predicted("other"), testing::AllOf(testing::Gt(4), testing::Le(5)));
}

TEST(TimeGroups, RecoverPlantedSizesAndLeaveOneSizeWhole) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    const std::size_t sizes = 1 + seed % 4;
    std::vector<std::int64_t> durations_ns;
    for (std::size_t launch = 0; launch < 60; ++launch) {
      const double size_ns = 10'000 * std::pow(1.7, launch % sizes);
      durations_ns.push_back(std::llround(size_ns * random.uniform(0.96, 1.04)));
    }
    durations_ns.push_back(9'000'000);  // One that was disturbed.
    const std::vector<diagnose::TimeGroup> groups = diagnose::group_by_time(durations_ns);
    ASSERT_EQ(groups.size(), sizes) << seed;
    EXPECT_EQ(groups.front().count, 60 / sizes);
    EXPECT_EQ(groups.front().repeat, std::max<std::size_t>(sizes, 2));
    EXPECT_EQ(diagnose::nearest_group(groups, 9000), sizes - 1);
  }
}

TEST(TimeGroups, TheCountersOfUnlikeLaunchesAreNotMixed) {
  std::string text = "ID,Kernel Name,Block Size,Grid Size,gpu__time_duration.sum," +
                     of_peak("gpu__dram_throughput") + "\n";
  for (int launch = 0; launch < 9; ++launch) {
    const bool is_large = launch % 3 == 2;
    text += fmt::format("{},k,\"(256, 1, 1)\",\"(132, 1, 1)\",{},{}\n", launch,
                        is_large ? 90'000 : 30'000, is_large ? 70 : 5);
  }
  const KernelReport kernel = explained_text(text).kernels.at(0);
  EXPECT_EQ(kernel.diagnosis.launches, 3);
  EXPECT_EQ(kernel.diagnosis.counter.value().value, 70);
  ASSERT_EQ(kernel.groups.size(), 2);
  EXPECT_EQ(kernel.groups.back().count, 6);
}

TEST(Advice, InstructionsThatARewriteCouldSaveSetNoBound) {
  const auto waiting_with = [](double fp32_percent) {
    return from_changes({{of_peak("sm__instruction_throughput"), 54},
                         {of_peak("sm__issue_active"), 54},
                         {of_peak("sm__pipe_fma_cycles_active"), fp32_percent}});
  };
  const Diagnosis indexing = waiting_with(10);
  EXPECT_EQ(indexing.verdict, Bottleneck::latency);
  EXPECT_NEAR(indexing.predicted_speedup.value(), 90.0 / 54, 0.01);
  EXPECT_FALSE(indexing.is_upper_bound);
  EXPECT_GT(indexing.predicted_range.value()[1], indexing.predicted_speedup.value());

  const Diagnosis multiplying = waiting_with(54);
  EXPECT_TRUE(multiplying.is_upper_bound);
  EXPECT_DOUBLE_EQ(multiplying.predicted_range.value()[1], multiplying.predicted_speedup.value());
}

TEST(Advice, MoreThreadsAlsoRelieveTheCacheOfAStride) {
  const Diagnosis few_blocks = from_counters({{of_peak("gpu__dram_throughput"), 1},
                                              {of_peak("lts__throughput"), 18},
                                              {of_peak("sm__instruction_throughput"), 1},
                                              {"memory_l2_theoretical_sectors_global", 9000},
                                              {"memory_l2_theoretical_sectors_global_ideal", 1000},
                                              {"Achieved Occupancy", 5}},
                                             256, "k", 32);
  EXPECT_EQ(few_blocks.verdict, Bottleneck::low_parallelism);
  // L2 as it is now would allow 5x.
  EXPECT_GT(few_blocks.predicted_speedup, 15);
  EXPECT_FALSE(few_blocks.is_upper_bound);
}

TEST(Advice, SharedMemoryThatFeedsBusyMatrixCoresIsNotTheLimit) {
  const auto fed_at = [](const char* pipe) {
    return from_changes({{of_peak(pipe), 84},
                         {of_peak("sm__instruction_throughput"), 84},
                         {of_peak("l1tex__throughput"), 88}});
  };
  EXPECT_EQ(fed_at("sm__pipe_tensor_cycles_active").verdict, Bottleneck::compute);
  EXPECT_EQ(fed_at("sm__pipe_fma_cycles_active").verdict, Bottleneck::cache_bandwidth);
}

TEST(Advice, LocalMemoryIsSetAgainstSharedMemoryToo) {
  const auto with_shared = [](double passes) {
    return from_changes({{of_peak("l1tex__throughput"), 45},
                         {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 1000},
                         {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", 3000},
                         {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", passes}});
  };
  EXPECT_EQ(with_shared(0).verdict, Bottleneck::register_spill);
  EXPECT_NE(with_shared(50'000).verdict, Bottleneck::register_spill);
}

TEST(Advice, AUnitTwoThirdsBusyIsTheLimitOnlyIfNoWaitCanBeHidden) {
  const auto streaming = [](double percent, double sectors_of_a_load, double queue_cycles) {
    return from_changes(
        {{of_peak("gpu__dram_throughput"), percent},
         {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 100},
         {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 100 * sectors_of_a_load},
         {stalled("long_scoreboard"), 8},
         {stalled("lg_throttle"), queue_cycles}});
  };
  EXPECT_EQ(streaming(65, 4, 0).verdict, Bottleneck::latency);
  EXPECT_EQ(streaming(65, 16, 0).verdict, Bottleneck::dram_bandwidth);
  EXPECT_EQ(streaming(65, 4, 10).verdict, Bottleneck::dram_bandwidth);
  EXPECT_EQ(streaming(75, 4, 0).verdict, Bottleneck::dram_bandwidth);
  EXPECT_THAT(streaming(75, 4, 0).fix.value(), HasSubstr("16 bytes"));
  EXPECT_THAT(streaming(75, 16, 0).fix.value(), Not(HasSubstr("16 bytes")));
  EXPECT_THAT(streaming(88, 4, 0).fix.value(), Not(HasSubstr("16 bytes")));
  // With no stall reasons, nothing speaks against the busy unit.
  EXPECT_EQ(from_counters({{of_peak("gpu__dram_throughput"), 65}}).verdict,
            Bottleneck::dram_bandwidth);
}

TEST(Advice, LargeTilesAreToldToPrefetchAndKeepTheirRegisters) {
  const auto with_matrix_cores_at = [](double percent) {
    return from_changes({{of_peak("sm__pipe_tensor_cycles_active"), percent},
                         {"sm__maximum_warps_per_active_cycle_pct", 17},
                         {"launch__shared_mem_per_block_dynamic", 90'000},
                         {stalled("long_scoreboard"), 10}});
  };
  EXPECT_EQ(with_matrix_cores_at(20).verdict, Bottleneck::latency);
  EXPECT_THAT(with_matrix_cores_at(20).fix.value(), HasSubstr("fetch tiles further ahead"));
  EXPECT_EQ(with_matrix_cores_at(0).verdict, Bottleneck::low_parallelism);
}

/// A kernel that keeps L1 full with loads that have this many times the sectors that they need.
Diagnosis with_stride(double waste, Metrics more) {
  more.insert({{of_peak("l1tex__throughput"), 90},
               {of_peak("gpu__dram_throughput"), 2},
               {of_peak("sm__instruction_throughput"), 3},
               {of_peak("sm__issue_active"), 3},
               {"memory_l2_theoretical_sectors_global", waste * usual_sectors}});
  return from_changes(more);
}

TEST(Advice, AMildStrideIsOnlyASymptomOfRepeatedReads) {
  constexpr double asked_bytes = 32 * usual_sectors;
  const Diagnosis repeated = with_stride(2, {{"dram__bytes.sum", asked_bytes / 50}});
  EXPECT_EQ(repeated.verdict, Bottleneck::cache_bandwidth);
  EXPECT_THAT(repeated.symptoms, testing::Contains(Bottleneck::uncoalesced_access));
  EXPECT_THAT(repeated.fix.value(), HasSubstr("stage tiles"));
  EXPECT_EQ(with_stride(2, {{"dram__bytes.sum", asked_bytes}}).verdict,
            Bottleneck::uncoalesced_access);
  EXPECT_EQ(with_stride(6, {{"dram__bytes.sum", asked_bytes / 50}}).verdict,
            Bottleneck::uncoalesced_access);
}

TEST(Advice, AStrideCostsL1ALookupForEachLine) {
  EXPECT_NEAR(with_stride(6, {}).predicted_speedup.value(), 6, 0.1);
  const Diagnosis counted =
      with_stride(6, {{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", usual_sectors / 4},
                      {"memory_l1_tag_requests_global", 16 * usual_sectors / 4},
                      {of_peak("sm__inst_executed_pipe_lsu"), 3}});
  EXPECT_NEAR(counted.predicted_speedup.value(), 16, 0.6);
}

TEST(Advice, ThreadsOfOneElementCanGainUpToDram) {
  const auto asking_for = [](double sectors) {
    return from_changes({{of_peak("sm__instruction_throughput"), 54},
                         {of_peak("sm__issue_active"), 54},
                         {of_peak("sm__pipe_fma_cycles_active"), 5},
                         {"memory_l2_theoretical_sectors_global", sectors},
                         {"memory_l2_theoretical_sectors_global_ideal", sectors}});
  };
  EXPECT_NEAR(asking_for(usual_sectors).predicted_speedup.value(), 90.0 / 54, 0.01);
  EXPECT_NEAR(asking_for(usual_sectors / 10).predicted_speedup.value(), 90.0 / 20, 0.05);
  EXPECT_TRUE(asking_for(usual_sectors / 10).is_upper_bound);
}

TEST(Advice, ANearlyEmptyGpuComesBeforeAWaste) {
  const Metrics strided{{of_peak("gpu__dram_throughput"), 1},
                        {of_peak("l1tex__throughput"), 22},
                        {of_peak("sm__instruction_throughput"), 1},
                        {"Theoretical Occupancy", 50},
                        {"Theoretical Active Warps per SM", 24},
                        {"memory_l2_theoretical_sectors_global", 8000},
                        {"memory_l2_theoretical_sectors_global_ideal", 1000}};
  // Most multiprocessors get a block, but of one warp.
  EXPECT_EQ(from_counters(strided, 32, "k", 96).verdict, Bottleneck::low_parallelism);
  EXPECT_EQ(from_counters(strided).verdict, Bottleneck::uncoalesced_access);
}

TEST(Advice, ARangeHoldsItsPredictionAndIsAtMostTwofold) {
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    Random random(seed);
    const double sectors = usual_sectors * std::pow(10, random.uniform(-2, 1));
    Metrics metrics{{"memory_l2_theoretical_sectors_global_ideal", sectors},
                    {"memory_l2_theoretical_sectors_global", sectors * random.uniform(1, 4)},
                    {"dram__bytes.sum", random.uniform(1e6, 9e8)},
                    {stalled("lg_throttle"), random.uniform(0, 4)}};
    for (const char* unit : {"gpu__dram_throughput", "lts__throughput", "l1tex__throughput",
                             "sm__instruction_throughput", "sm__pipe_fma_cycles_active"}) {
      metrics[of_peak(unit)] = random.uniform(1, 99);
    }
    const Diagnosis diagnosis = from_changes(metrics);
    const auto [low, high] = diagnosis.predicted_range.value();
    EXPECT_LE(low, diagnosis.predicted_speedup.value()) << seed;
    EXPECT_GE(high, diagnosis.predicted_speedup.value()) << seed;
    EXPECT_LE(high, 2 * low) << seed;
  }
}

TEST(Advice, AFewStridedStoresAreNotBlamedForTensorCopies) {
  const auto with_l2_traffic = [](double sectors) {
    return from_changes({{of_peak("lts__throughput"), 87},
                         {"lts__t_sectors.sum", sectors},
                         {"memory_l2_theoretical_sectors_global", 2 * usual_sectors}});
  };
  EXPECT_EQ(with_l2_traffic(3 * usual_sectors).verdict, Bottleneck::uncoalesced_access);
  const Diagnosis copying = with_l2_traffic(100 * usual_sectors);
  EXPECT_EQ(copying.verdict, Bottleneck::cache_bandwidth);
  EXPECT_THAT(copying.symptoms, testing::IsEmpty());
}

TEST(Advice, AStreamThatFillsL2IsNotToldToReuse) {
  const auto fix_loading = [](double bytes) {
    return from_changes({{of_peak("lts__throughput"), 80},
                         {"dram__bytes.sum", 2e8},
                         {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", bytes / 32}})
        .fix.value();
  };
  EXPECT_THAT(fix_loading(2e8), HasSubstr("move fewer bytes"));
  EXPECT_THAT(fix_loading(8e8), HasSubstr("from L2 fewer times"));
}

TEST(Advice, ConflictsForWhichNoThreadWaitsAreOnlyASymptom) {
  const auto waiting = [](double cycles) {
    return from_changes({{"memory_l1_wavefronts_shared", 4000},
                         {"memory_l1_wavefronts_shared_ideal", 1000},
                         {of_peak("l1tex__throughput"), 20},
                         {stalled("short_scoreboard"), cycles}});
  };
  EXPECT_EQ(waiting(8).verdict, Bottleneck::bank_conflicts);
  EXPECT_EQ(waiting(0).verdict, Bottleneck::latency);
  EXPECT_THAT(waiting(0).symptoms, testing::Contains(Bottleneck::bank_conflicts));
}

}  // namespace
}  // namespace assay::test
