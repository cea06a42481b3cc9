// Older programs leave out the sycl/ folder.
#pragma once

#include <sycl/ext/intel/esimd.hpp>
