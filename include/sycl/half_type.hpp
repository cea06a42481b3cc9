// DPC++'s name for <sycl/half.hpp>.
#pragma once

#include <sycl/half.hpp>
