#pragma once

#include "model/float16.hpp"

ASSAY_LANES_FLOAT16(__half, __half2, half, 10)
using half = __half;
using half2 = __half2;
