#pragma once

#include <string>

#include "base/json.hpp"
#include "record/checkup.hpp"
#include "record/comparison.hpp"
#include "record/explanation.hpp"
#include "record/hardware.hpp"
#include "record/listing.hpp"
#include "record/port.hpp"
#include "record/record.hpp"
#include "record/resources.hpp"

namespace assay {

/// What --json prints and record.json holds. `job` is as job_field makes it, or null for none.
std::string document_of(const AmdahlRecord& record, const Json& job = {});
std::string document_of(const BenchRecord& record, const Json& job = {});
std::string document_of(const CalibrationRecord& record, const Json& job = {});
std::string document_of(const CeilingsRecord& record, const Json& job = {});
std::string document_of(const Checkup& record, const Json& job = {});
std::string document_of(const CompareRecord& record, const Json& job = {});
std::string document_of(const DeviceRecord& record, const Json& job = {});
std::string document_of(const Explanation& record, const Json& job = {});
std::string document_of(const PortRecord& record, const Json& job = {});
std::string document_of(const ResourceRecord& record, const Json& job = {});
std::string document_of(const SpecRecord& record, const Json& job = {});
std::string document_of(const VerifyRecord& record, const Json& job = {});
std::string document_of(const VersusRecord& record, const Json& job = {});
std::string document_of(const std::vector<ListedProblem>& problems, const Json& job = {});

}  // namespace assay
