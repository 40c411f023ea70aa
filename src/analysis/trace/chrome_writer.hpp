// Events in the Chrome trace format, with the categories and arguments that PyTorch uses.
#pragma once

#include "analysis/trace/trace.hpp"

#include <fmt/core.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string>
#include <string_view>

namespace assay::trace::chrome {

/// Every event opens with a comma, so the document opens with an empty one.
constexpr std::string_view opening = R"({"traceEvents":[{})";
constexpr std::string_view closing = "\n]}\n";

inline std::string quoted(std::string_view text) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer(buffer).String(text.empty() ? "" : text.data(),
                                   static_cast<rapidjson::SizeType>(text.size()));
  return buffer.GetString();
}

inline std::string microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

inline const char* category_of(Kind kind) {
  switch (kind) {
    case Kind::kernel: return "kernel";
    case Kind::unlisted_kernels: return "graph";
    case Kind::fill: return "gpu_memset";
    case Kind::host_call: return "cuda_runtime";
    case Kind::range: return "user_annotation";
    case Kind::operation: return "cpu_op";
    default: return "gpu_memcpy";
  }
}

struct Track {
  std::int64_t process = 0;
  std::int64_t thread = 0;
};

/// `arguments` are the members of a JSON object. Times must not be negative.
inline std::string span(Kind kind, std::string_view name, Track track, std::int64_t start_ns,
                        std::int64_t duration_ns, std::string_view arguments) {
  return fmt::format(
      ",\n"
      R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
      category_of(kind), quoted(name), track.process, track.thread, microseconds(start_ns),
      microseconds(duration_ns), arguments);
}

inline std::string metadata(std::string_view name, std::string_view arguments, Track track = {}) {
  return fmt::format(
      ",\n"
      R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{{}}}}})",
      name, track.process, track.thread, arguments);
}

}  // namespace assay::trace::chrome
