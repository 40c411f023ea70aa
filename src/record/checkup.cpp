#include "record/checkup.hpp"

#include "record/document.hpp"
#include "record/json.hpp"

namespace assay {

ASSAY_DEFINE_JSON(CheckupItem, name, found, fault, unlocks, remedy);
ASSAY_DEFINE_JSON(Checkup, assay_version, folder, devices, compilers, profilers, others);

std::string document_of(const Checkup& record, const Json& job) {
  return document_with_kind("doctor", job, json_of(record));
}

}  // namespace assay
