#pragma once

#include <assay/api/context.hpp>
#include "port/verify/buffers.hpp"
#include "port/verify/verdict.hpp"

namespace assay::port {

// The folders of the output.
constexpr const char* original_folder = "original";
constexpr const char* data_folder = "data";
constexpr const char* logs_folder = "logs";

struct VerifyOptions {
  bool runs = true;
  std::string command;  ///< As gather_data gives it.
  double tolerance = default_tolerance;
  double time_limit_seconds = 60;
};

/// What may differ from the original without failing a version, if it prints the same.
enum class Latitude : std::uint8_t { none, buffers };

/// Compiles versions of a project's programs, runs them, and holds them to the original.
class Verifier {
 public:
  Verifier(const fs::path& out, const Project& project, Platform target, VerifyOptions options,
           std::optional<DeviceInfo> gpu, Observer observer);

  [[nodiscard]] const std::optional<DeviceInfo>& gpu() const { return gpu_; }

  /// With no compiler for AMD, its lack says so. `label` names the logs.
  Build compile(const Version& version, const Program& program, const std::string& label);

  /// At wave 64: on the GPU if that is the target's, and else in the lane model. `earlier` stands
  /// for the compiler if there is none and the sources are the same.
  Checked check(const Version& version, const Program& program, const std::string& label,
                Latitude latitude = Latitude::none, const ProgramCheck* earlier = nullptr);

  /// On this machine's GPU, whichever it is. `binary` is left for timing.
  Checked check_on_gpu(const Version& version, const Program& program, const std::string& label,
                       const fs::path& binary, Latitude latitude = Latitude::none);

  /// Fills `folder` with all that a run needs, and returns a command that can be run from anywhere.
  [[nodiscard]] Command stage(const Program& program, const fs::path& binary,
                              const fs::path& folder) const;

 private:
  struct Run {
    LimitedRun process;
    Journal journal;
    double seconds = 0;
  };

  /// The original, in one place.
  struct Reference {
    std::string ran_on;
    fs::path binary;
    std::optional<Run> run;
    std::optional<Run> again;
    std::string obstacle;    ///< Why there is no run.
    bool is_faulty = false;  ///< The obstacle is the program's own, so a port would meet it too.
  };

  Run run(const Program& program, const fs::path& binary, const std::string& label, double seconds,
          bool is_reversed = false);
  Reference& reference(const Program& program, bool is_on_gpu);
  Reference& best_reference(const Program& program);
  void judge(const Program& program, Reference& original, const fs::path& binary,
             const std::string& label, Latitude latitude, Checked& checked);
  void compare(const Program& program, Reference& original, const Run& found, Latitude latitude,
               ProgramCheck& check);
  void keep_log(const std::string& name, const std::string& text) const;
  [[nodiscard]] bool is_gpu_the_target() const;

  fs::path out_;
  const Project& project_;
  Platform target_;
  VerifyOptions options_;
  std::optional<DeviceInfo> gpu_;
  Observer observer_;
  Version original_;
  TemporaryFolder scratch_;
  std::map<std::pair<std::string, bool>, Reference> references_;
  std::map<std::string, Build> builds_;
  std::map<std::string, Checked> checked_;  ///< By their sources, which versions often share.
};

/// "NVIDIA H100 (through HIP's NVIDIA platform)".
std::string hip_device_name(const DeviceInfo& gpu);

}  // namespace assay::port
