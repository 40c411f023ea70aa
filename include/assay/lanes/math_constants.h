#pragma once

#include <cmath>

#define CUDART_INF_F HUGE_VALF
#define CUDART_INF HUGE_VAL
#define CUDART_NAN_F NAN
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI_F static_cast<float>(M_PI)
#define CUDART_PI M_PI
