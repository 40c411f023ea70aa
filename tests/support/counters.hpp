// Made-up counters and launches of one kernel, for the tests of the diagnosis.
#pragma once

#include "support/traces.hpp"

namespace assay::test {

using Metrics = std::map<std::string, double>;

inline std::string of_peak(const std::string& counter) {
  return counter + ".avg.pct_of_peak_sustained_elapsed";
}

inline std::string stalled(const std::string& reason) {
  return "smsp__average_warps_issue_stalled_" + reason + "_per_issue_active.ratio";
}

/// A launch of 1 ms with only these counters.
inline Diagnosis from_counters(const Metrics& metrics, int block = 256, const char* kernel = "k",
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
inline Diagnosis from_changes(Metrics metrics, int block = 256, const char* kernel = "k") {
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

/// A kernel that keeps L1 full with loads that have this many times the sectors that they need.
inline Diagnosis with_stride(double waste, Metrics more) {
  more.insert({{of_peak("l1tex__throughput"), 90},
               {of_peak("gpu__dram_throughput"), 2},
               {of_peak("sm__instruction_throughput"), 3},
               {of_peak("sm__issue_active"), 3},
               {"memory_l2_theoretical_sectors_global", waste * usual_sectors}});
  return from_changes(more);
}

constexpr const char* launches_heading =
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Device,Name\n";

inline std::string launch_row(int start_ns, int duration_ns, const std::string& name) {
  return fmt::format("{},{},1,500,1,1,256,1,1,GPU (0),{}\n", start_ns, duration_ns, name);
}

}  // namespace assay::test
