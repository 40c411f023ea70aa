// rocprofv3's JSON. Its tables of names come before the records that use them.
#include "analysis/trace/formats/formats.hpp"
#include "analysis/trace/names.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace assay::trace {
namespace {

class RocprofReader {
 public:
  explicit RocprofReader(Trace& trace) : trace_(trace) {}

  void read_metadata(const JsonItem& item) {
    trace_.format = "rocprofv3 JSON";
    trace_.vendor = DeviceKind::hip;
    process_ = integer_of(item["pid"]);
    trace_.process_id = process_;
    domains_.clear();
  }

  void read_agent(const JsonItem& item) {
    const auto count = [&](const char* key) { return small_count(integer_of(item[key])); };
    devices_[integer_of(item["id.handle"])] = count("logical_node_id");
    if (count("simd_count") > 0) {
      trace_.gpus.push_back({.info = {.kind = DeviceKind::hip,
                                      .name = std::string(item["product_name"]),
                                      .architecture = std::string(item["name"]),
                                      .multiprocessors = count("cu_count"),
                                      .clock_mhz = if_positive(count("max_engine_clk_fcompute")),
                                      .wave_size = if_positive(count("wave_front_size"))},
                             .device = count("logical_node_id"),
                             .dies = count("num_xcc"),
                             .max_waves_per_multiprocessor = count("max_waves_per_cu")});
    }
  }

  void read_domain(const JsonItem& item) {
    const auto operations = item.all("operations");
    domains_.emplace_back(operations.begin(), operations.end());
  }

  void read_counter(const JsonItem& item) {
    counters_[std::string(item["id.handle"])] = item["name"];
  }
  void read_message(const JsonItem& item) { messages_[integer_of(item["key"])] = item["value"]; }

  void read_symbol(const JsonItem& item) {
    const std::string_view name = item["formatted_kernel_name"];
    symbols_[integer_of(item["kernel_id"])] = {
        std::string(name.empty() ? item["kernel_name"] : name),
        integer_of(item["arch_vgpr_count"])};
  }

  void read_dispatch(const JsonItem& item) { find_or_add_dispatch(item, ""); }

  void read_counter_values(const JsonItem& item) {
    const std::uint32_t event = find_or_add_dispatch(item, "dispatch_data.");
    const auto ids = item.all("records.counter_id.handle");
    auto values = item.all("records.value");
    if (values.empty()) {
      values = item.all("records.record_counter.counter_value");  // Before ROCm 6.4.
    }
    // There is a record for each instance of a counter.
    const NumberStyle style(trace_.origin, true);
    std::map<std::string, double> sums;
    for (std::size_t index = 0; index < std::min(ids.size(), values.size()); ++index) {
      sums[counters_[std::string(ids[index])]] += style.real(values[index]).value_or(NAN);
    }
    for (const auto& [name, sum] : sums) {
      trace_.add_counter(event, name, sum);
    }
  }

  void read_record(const JsonItem& item, Kind kind) {
    const std::int64_t correlation = integer_of(item["correlation_id.internal"]);
    const std::string name = kind == Kind::range ? messages_[correlation] : operation_of(item);
    Lane lane{.process = process_, .thread = integer_of(item["thread_id"])};
    if (kind == Kind::other_copy) {
      const std::int64_t source = devices_[integer_of(item["src_agent_id.handle"])];
      const std::int64_t destination = devices_[integer_of(item["dst_agent_id.handle"])];
      kind = transfer_kind(name, source != destination);
      lane.device = kind == Kind::copy_to_device ? destination : source;
    }
    if (!name.empty()) {
      add({.correlation = correlation,
           .bytes = integer_of(item["bytes"]),
           .name = trace_.names.id_of(name),
           .lane = trace_.lanes.id_of(lane),
           .kind = kind},
          item, "");
    }
  }

 private:
  struct Symbol {
    std::string name;
    std::int64_t registers = 0;
  };

  std::uint32_t add(const Event& event, const JsonItem& item, const std::string& prefix) {
    return trace_.add(event, scale_decimal(item[prefix + "start_timestamp"], 0),
                      scale_decimal(item[prefix + "end_timestamp"], 0));
  }

  [[nodiscard]] std::string operation_of(const JsonItem& item) const {
    const auto domain = static_cast<std::size_t>(integer_of(item["kind"]));
    const auto operation = static_cast<std::size_t>(integer_of(item["operation"]));
    return domain < domains_.size() && operation < domains_[domain].size()
               ? domains_[domain][operation]
               : "unnamed";
  }

  /// With both counters and a trace, a dispatch is listed twice.
  std::uint32_t find_or_add_dispatch(const JsonItem& item, const std::string& prefix) {
    const auto number = [&](const std::string& key) {
      return integer_of(item[prefix + "dispatch_info." + key]);
    };
    const auto volume = [&](const std::string& key) {
      return volume_of(number(key + ".x"), number(key + ".y"), number(key + ".z"));
    };
    const std::pair id(process_, number("dispatch_id"));
    if (const auto found = counted_.find(id); found != counted_.end()) {
      return found->second;
    }
    const Symbol& symbol = symbols_[number("kernel_id")];
    const Launch launch{volume("grid_size"), volume("workgroup_size"), number("group_segment_size"),
                        number("private_segment_size"), symbol.registers};
    const Lane lane{process_, integer_of(item["thread_id"]), devices_[number("agent_id.handle")]};
    const std::uint32_t event =
        add({.correlation = integer_of(item[prefix + "correlation_id.internal"]),
             .name = trace_.names.id_of(
                 symbol.name.empty() ? fmt::format("kernel {}", number("kernel_id")) : symbol.name),
             .lane = trace_.lanes.id_of(lane),
             .launch = trace_.launches.id_of(launch)},
            item, prefix);
    if (!prefix.empty()) {
      counted_[id] = event;
    }
    return event;
  }

  Trace& trace_;
  std::int64_t process_ = 0;
  std::map<std::int64_t, std::int64_t> devices_;
  std::vector<std::vector<std::string>> domains_;
  std::map<std::string, std::string> counters_;
  std::map<std::int64_t, std::string> messages_;
  std::map<std::int64_t, Symbol> symbols_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> counted_;
};

}  // namespace

std::vector<JsonHandler> rocprof_json_handlers(Trace& trace) {
  const auto reader = std::make_shared<RocprofReader>(trace);
  const auto at = [&](const char* path, auto read, auto... arguments) {
    return JsonHandler{std::string("rocprofiler-sdk-tool.") + path,
                       [=](const JsonItem& item) { ((*reader).*read)(item, arguments...); }};
  };
  return {
      at("metadata", &RocprofReader::read_metadata),
      at("agents", &RocprofReader::read_agent),
      at("counters", &RocprofReader::read_counter),
      at("strings.buffer_records", &RocprofReader::read_domain),
      at("strings.marker_api", &RocprofReader::read_message),
      at("kernel_symbols", &RocprofReader::read_symbol),
      at("callback_records.counter_collection", &RocprofReader::read_counter_values),
      at("buffer_records.kernel_dispatch", &RocprofReader::read_dispatch),
      at("buffer_records.hip_api", &RocprofReader::read_record, Kind::host_call),
      at("buffer_records.hsa_api", &RocprofReader::read_record, Kind::host_call),
      at("buffer_records.rccl_api", &RocprofReader::read_record, Kind::host_call),
      at("buffer_records.marker_api", &RocprofReader::read_record, Kind::range),
      at("buffer_records.memory_copy", &RocprofReader::read_record, Kind::other_copy),
  };
}

}  // namespace assay::trace
