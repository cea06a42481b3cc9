// Where DPC++ keeps its version macros.
#pragma once

#include <sycl/detail/defines.hpp>
