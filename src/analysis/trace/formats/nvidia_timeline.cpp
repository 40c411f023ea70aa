// One row an event: Nsight Systems' GPU, API and NVTX traces, and nvprof's.
#include "analysis/trace/formats/formats.hpp"
#include "analysis/trace/formats/ncu.hpp"
#include "analysis/trace/names.hpp"

#include <cmath>

namespace assay::trace {
namespace {

class TimelineReader {
 public:
  TimelineReader(Table& table, Trace& trace) : table_(table), trace_(trace) {}

  void read() {
    table_.expect(name_, std::max(start_, duration_));
    while (table_.next()) {
      read_row();
    }
  }

 private:
  void read_row() {
    const auto start_ns = table_.nanoseconds(start_);
    const auto duration_ns = table_.nanoseconds(duration_);
    const std::string_view name = table_.text(name_);
    if (!start_ns || !duration_ns || name.empty()) {
      table_.reject();
      return;
    }
    const std::string_view device = table_.text(device_);
    const Lane lane{.thread = table_.integer(thread_), .device = last_number_in(device)};
    if (trace_.gpus.empty() && !device.empty()) {
      trace_.gpus.push_back({.info = {.kind = DeviceKind::cuda,
                                      .name = std::string(device.substr(0, device.rfind(" (")))},
                             .device = lane.device});
    }
    const std::int64_t block_threads = volume(block_);
    const Launch launch{.threads = volume_of(volume(grid_), block_threads),
                        .block_threads = block_threads,
                        .shared_bytes = bytes(static_shared_) + bytes(dynamic_shared_),
                        .registers = table_.integer(registers_)};
    trace_.add({.start_ns = *start_ns,
                .duration_ns = *duration_ns,
                .correlation = table_.integer(correlation_),
                .bytes = bytes(size_),
                .name = trace_.names.id_of(name),
                .lane = trace_.lanes.id_of(lane),
                .launch = trace_.launches.id_of(launch),
                .kind = kind_of(name)});
  }

  [[nodiscard]] Kind kind_of(std::string_view name) const {
    if (has_ranges_) {
      return Kind::range;
    }
    // nvprof can list calls among the GPU's work, with no device.
    if (table_.text(device_).empty() && table_.text(grid_[0]).empty() && !name.starts_with('[')) {
      return Kind::host_call;
    }
    return transfer_named(name).value_or(Kind::kernel);
  }

  [[nodiscard]] std::int64_t volume(const std::array<Column, 3>& axes) const {
    return volume_of(table_.integer(axes[0]), table_.integer(axes[1]), table_.integer(axes[2]));
  }

  [[nodiscard]] std::int64_t bytes(Column column) const {
    const auto value = table_.real(column);
    return value
               ? std::llround(std::clamp(*value * base_unit_factor(table_.unit(column)), 0.0, 1e15))
               : 0;
  }

  [[nodiscard]] std::array<Column, 3> axes(const std::string& key, const std::string& other) const {
    return {header_.find({key + "x", other + "x"}), header_.find({key + "y", other + "y"}),
            header_.find({key + "z", other + "z"})};
  }

  Table& table_;
  Trace& trace_;
  const Header& header_ = table_.header();
  const Column name_ = header_.find({"name"});
  const Column start_ = header_.find({"start"});
  const Column duration_ = header_.find({"duration"});
  const Column correlation_ = header_.find({"corrid", "correlationid"});
  const Column thread_ = header_.find({"tid"});
  const Column device_ = header_.find({"device"});
  const Column registers_ = header_.find({"regtrd", "registersperthread"});
  const Column static_shared_ = header_.find({"stcsmem", "staticsmem"});
  const Column dynamic_shared_ = header_.find({"dymsmem", "dynamicsmem"});
  const Column size_ = header_.find({"bytes", "size"});
  const std::array<Column, 3> grid_ = axes("grd", "grid");
  const std::array<Column, 3> block_ = axes("blk", "block");
  const bool has_ranges_ = header_.has({"rangeid"});
};

}  // namespace

const TableFormat nvidia_timeline{
    "Nsight Systems or nvprof trace", DeviceKind::cuda,
    [](const Header& header) {
      return header.has({"start"}) && header.has({"duration"}) && header.has({"name"}) &&
             header.has({"corrid", "correlationid", "grdx", "gridx", "rangeid"});
    },
    [](Table& table, Trace& trace) { TimelineReader(table, trace).read(); }};

}  // namespace assay::trace
