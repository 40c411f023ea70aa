#pragma once

#include "record/explanation.hpp"
#include "record/hardware.hpp"
#include "record/listing.hpp"
#include "record/port.hpp"
#include "record/record.hpp"
#include "record/resources.hpp"

#include <string>
#include <vector>

namespace assay {

/// What --json prints and record.json holds.
std::string document_of(const AmdahlRecord& record);
std::string document_of(const BenchRecord& record);
std::string document_of(const CalibrationRecord& record);
std::string document_of(const CeilingsRecord& record);
std::string document_of(const DeviceRecord& record);
std::string document_of(const Explanation& record);
std::string document_of(const PortRecord& record);
std::string document_of(const ResourceRecord& record);
std::string document_of(const SpecRecord& record);
std::string document_of(const VersusRecord& record);
std::string document_of(const std::vector<ListedProblem>& problems);

}  // namespace assay
