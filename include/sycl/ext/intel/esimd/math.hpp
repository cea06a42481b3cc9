// ESIMD's mathematical and bit functions.
#pragma once

#include <sycl/ext/intel/esimd/math/arithmetic.hpp>
#include <sycl/ext/intel/esimd/math/bits.hpp>
#include <sycl/ext/intel/esimd/math/dp4a.hpp>
#include <sycl/ext/intel/esimd/math/extended.hpp>
#include <sycl/ext/intel/esimd/math/mask_bits.hpp>
#include <sycl/ext/intel/esimd/math/reduce.hpp>
#include <sycl/ext/intel/esimd/math/shifts.hpp>
