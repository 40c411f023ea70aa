// rocprofv3's rocpd database, and the older .rpd that shares its prefix.
#include "analysis/trace/formats/formats.hpp"
#include "analysis/trace/names.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

namespace assay::trace {
namespace {

std::uint32_t add(Trace& trace, const DatabaseRow& row, Event event, std::string_view name,
                  const Lane& lane) {
  event.name = trace.names.id_of(name);
  event.lane = trace.lanes.id_of(lane);
  return trace.add(event, row.integer("start"), row.integer("end"));
}

void read_agents(Database& database, Trace& trace) {
  std::string query = "SELECT *";
  for (const char* key :
       {"cu_count", "num_xcc", "max_waves_per_cu", "wave_front_size", "max_engine_clk_fcompute"}) {
    query +=
        fmt::format(", iif(json_valid(extdata), json_extract(extdata, '$.{0}'), NULL) AS {0}", key);
  }
  database.for_each(
      query + " FROM rocpd_info_agent WHERE type = 'GPU'", [&](const DatabaseRow& row) {
        const auto count = [&](const char* key) { return small_count(row.integer_or_zero(key)); };
        trace.gpus.push_back({.info = {.kind = DeviceKind::hip,
                                       .name = std::string(row.text("product_name")),
                                       .architecture = std::string(row.text("name")),
                                       .multiprocessors = count("cu_count"),
                                       .clock_mhz = if_positive(count("max_engine_clk_fcompute")),
                                       .wave_size = if_positive(count("wave_front_size"))},
                              .device = row.integer_or_zero("absolute_index"),
                              .dies = count("num_xcc"),
                              .max_waves_per_multiprocessor = count("max_waves_per_cu")});
      });
}

/// In these views the id that links a call to its work is stack_id; corr_id is the user's own.
void read_rocpd(Database& database, Trace& trace) {
  const auto query = [&](const std::string& view, const std::string& text, const auto& on_row) {
    if (database.has(view)) {
      database.for_each(text, on_row);
    }
  };
  read_agents(database, trace);
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> dispatches;
  database.for_each("SELECT * FROM kernels", [&](const DatabaseRow& row) {
    const auto volume = [&](const std::string& key) {
      return volume_of(row.integer_or_zero(key + "_x"), row.integer_or_zero(key + "_y"),
                       row.integer_or_zero(key + "_z"));
    };
    const Launch launch{volume("grid"), volume("workgroup"), row.integer_or_zero("lds_size"),
                        row.integer_or_zero("scratch_size"), row.integer_or_zero("vgpr_count")};
    const Lane lane{row.integer_or_zero("pid"), row.integer_or_zero("tid"),
                    row.integer_or_zero("agent_abs_index")};
    trace.process_id = lane.process;
    dispatches[{lane.process, row.integer_or_zero("dispatch_id")}] = add(
        trace, row,
        {.correlation = row.integer_or_zero("stack_id"), .launch = trace.launches.id_of(launch)},
        row.text("name"), lane);
  });
  query("counters_collection",
        "SELECT pid, dispatch_id, counter_name, value FROM counters_collection",
        [&](const DatabaseRow& row) {
          if (const auto found =
                  dispatches.find({row.integer_or_zero("pid"), row.integer_or_zero("dispatch_id")});
              found != dispatches.end()) {
            trace.add_counter(found->second, row.text("counter_name"), row.real("value"));
          }
        });
  query("memory_copies", "SELECT * FROM memory_copies", [&](const DatabaseRow& row) {
    const std::int64_t source = row.integer_or_zero("src_agent_abs_index");
    const std::int64_t destination = row.integer_or_zero("dst_agent_abs_index");
    const Kind kind = transfer_kind(row.text("name"), source != destination);
    add(trace, row,
        {.correlation = row.integer_or_zero("stack_id"),
         .bytes = row.integer_or_zero("size"),
         .kind = kind},
        row.text("name"),
        {row.integer_or_zero("pid"), row.integer_or_zero("tid"),
         kind == Kind::copy_to_device ? destination : source});
  });
  query("regions",
        "SELECT *, iif(json_valid(extdata), json_extract(extdata, '$.message'), NULL) AS message "
        "FROM regions",
        [&](const DatabaseRow& row) {
          if (const auto kind = host_domain_kind(row.text("category"))) {
            add(trace, row, {.correlation = row.integer_or_zero("stack_id"), .kind = *kind},
                row.text(row.text("message").empty() ? "name" : "message"),
                {row.integer_or_zero("pid"), row.integer_or_zero("tid")});
          }
        });
}

void read_rpd(Database& database, Trace& trace) {
  // A call's id is unique in the file, so it needs no process to tell it apart.
  database.for_each(
      "SELECT op.*, link.api_id FROM op LEFT JOIN rocpd_api_ops AS link ON link.op_id = op.id",
      [&](const DatabaseRow& row) {
        const std::string_view type = row.text("opType");
        const std::string_view description = row.text("description");
        const bool is_kernel =
            contains(type, "Kernel") || type == "Task" || (type.empty() && !description.empty());
        if (is_kernel || contains(type, "Copy") || contains(type, "Fill")) {
          add(trace, row,
              {.correlation = row.integer_or_zero("api_id"),
               .kind = is_kernel ? Kind::kernel : transfer_kind(type)},
              is_kernel ? description : type, {.device = row.integer_or_zero("gpuId")});
        }
      });
  database.for_each("SELECT * FROM api", [&](const DatabaseRow& row) {
    const bool is_marker = row.text("apiName") == "UserMarker";
    // The rest are the tracer's own doings.
    if (is_marker || is_runtime_call(row.text("apiName"))) {
      add(trace, row,
          {.correlation = row.integer_or_zero("id"),
           .kind = is_marker ? Kind::range : Kind::host_call},
          row.text(is_marker ? "args" : "apiName"), {.thread = row.integer_or_zero("tid")});
    }
  });
}

}  // namespace

const DatabaseFormat rocpd{"rocpd", DeviceKind::hip, "rocpd_kernel_dispatch", read_rocpd};
const DatabaseFormat rpd{"rpd", DeviceKind::hip, "rocpd_op", read_rpd};

}  // namespace assay::trace
