// ESIMD's experimental memory and synchronisation operations.
#pragma once

#include <sycl/ext/intel/experimental/esimd/memory/lsc.hpp>
#include <sycl/ext/intel/experimental/esimd/memory/lsc_2d.hpp>
#include <sycl/ext/intel/experimental/esimd/memory/raw_send.hpp>
#include <sycl/ext/intel/experimental/esimd/memory/sync.hpp>
