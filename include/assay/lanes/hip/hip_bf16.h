#pragma once

#include "hip_fp16.h"

ASSAY_LANES_FLOAT16(__hip_bfloat16, __hip_bfloat162, bfloat16, 7)
