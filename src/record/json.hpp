#pragma once

#include "base/json.hpp"
#include "record/record.hpp"

namespace assay {

ASSAY_DECLARE_JSON(Result);
ASSAY_DECLARE_JSON(DeviceInfo);
ASSAY_DECLARE_JSON(Settings);

}  // namespace assay
