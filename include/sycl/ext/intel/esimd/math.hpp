// ESIMD's mathematical and bit functions.
#pragma once

#include <sycl/ext/intel/esimd/math/dp4a.hpp>
#include <sycl/ext/intel/esimd/math/mask_bits.hpp>
#include <sycl/ext/intel/esimd/math/reduce.hpp>
