#pragma once

#include "../model/complex.hpp"

ASSAY_LANES_COMPLEX(hip)
