#pragma once

#include "base/json.hpp"
#include "record/explanation.hpp"
#include "record/hardware.hpp"
#include "record/port.hpp"
#include "record/record.hpp"

namespace assay {

namespace stats {
ASSAY_DECLARE_JSON(Speedup);
}  // namespace stats

ASSAY_DECLARE_JSON(Failure);
ASSAY_DECLARE_JSON(FileHash);
ASSAY_DECLARE_JSON(Flag);
ASSAY_DECLARE_JSON(Rate);
ASSAY_DECLARE_JSON(Diagnosis);
ASSAY_DECLARE_JSON(Explanation);
ASSAY_DECLARE_JSON(Result);
ASSAY_DECLARE_JSON(DeviceInfo);
ASSAY_DECLARE_JSON(Environment);
ASSAY_DECLARE_JSON(Settings);
ASSAY_DECLARE_JSON(Ceiling);
ASSAY_DECLARE_JSON(Topology);
ASSAY_DECLARE_JSON(KernelResources);
ASSAY_DECLARE_JSON(TunedChange);
ASSAY_DECLARE_JSON(PortRecord);
ASSAY_DECLARE_JSON(VersusRecord);
ASSAY_DECLARE_JSON(Roof);
ASSAY_DECLARE_JSON(Shard);
ASSAY_DECLARE_JSON(MissingShard);
ASSAY_DECLARE_JSON(RankedDevice);
ASSAY_DECLARE_JSON(Parameter);
ASSAY_DECLARE_JSON(Evaluation);
ASSAY_DECLARE_JSON(Winner);
ASSAY_DECLARE_JSON(CoveringConfiguration);
ASSAY_DECLARE_JSON(BenchRecord);
ASSAY_DECLARE_JSON(CalibrationRecord);
ASSAY_DECLARE_JSON(CeilingsRecord);

/// The fields that open every record. `job` is left out if it is null.
Json opening_fields(const char* kind, const Json& job);

/// The text of a record that is `fields` after those.
std::string document_with_kind(const char* kind, const Json& job, Json fields);

/// The fields that open the record of any command that measures.
template <class Record>
Json run_fields(const char* kind, const Json& job, const Record& record) {
  Json json = opening_fields(kind, job);
  write_field(json, "complete", record.complete);
  write_field(json, "environment", record.environment);
  write_field(json, "settings", record.settings);
  write_field(json, "aggregation",
              "time: median of the samples; speedup: median of the rounds' ratios");
  write_field(json, "notices", record.notices);
  return json;
}

}  // namespace assay
