#pragma once

#include "analysis/trace/trace.hpp"
#include "base/descriptor.hpp"
#include "device/cuda/cupti_library.hpp"

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace assay::trace::injection {

/// Writes CUPTI's records to one process's timeline, in the Chrome trace format. Any thread may
/// call it.
class Recorder {
 public:
  /// Throws if the file cannot be made.
  explicit Recorder(const std::string& folder);

  void add_records(const cuda::CuptiLibrary& library, std::uint8_t* buffer, std::size_t bytes);
  void add_notice(const std::string& text);
  void note_debug_build();

  /// By CUPTI's clock. Ranges are cut to the window, since they are followed outside it too.
  void open_window(std::uint64_t time_ns);

  /// Ends the ranges that are still open, and the file. Later calls do nothing.
  void close(std::uint64_t time_ns);

 private:
  struct OpenRange {
    std::string name;
    std::uint64_t start_ns = 0;
    std::uint32_t thread = 0;
  };

  void add_record(const cuda::CuptiLibrary& library, const CUpti_Activity* record);
  template <class Record>
  void add_work(const Record& record, Kind kind, const char* name, const std::string& arguments);
  void add_kernel(const CUpti_ActivityKernel9& kernel);
  void add_call(const cuda::CuptiLibrary& library, const CUpti_ActivityAPI& call);
  void add_marker(const CUpti_ActivityMarker2& marker);
  void add_range(const OpenRange& range, std::uint64_t end_ns);
  void add_device(const CUpti_ActivityDevice4& device);
  void write_out();

  std::mutex mutex_;
  std::string path_;
  Descriptor file_;
  std::string text_;
  std::map<std::uint32_t, OpenRange> open_ranges_;
  std::map<std::pair<int, CUpti_CallbackId>, std::string> call_names_;
  std::uint64_t window_start_ns_ = UINT64_MAX;
  std::size_t unfinished_ = 0;
  bool is_debug_build_ = false;
};

}  // namespace assay::trace::injection
