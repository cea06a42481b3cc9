// The kernels in this folder are written as for an Intel GPU, and know nothing of the device that runs them.
// Those that take several launches need an in-order queue.
#pragma once

#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

namespace lanewise::bench::kernels {

namespace esimd = sycl::ext::intel::esimd;
using esimd::block_load;
using esimd::block_store;
using esimd::simd;
using sycl::half;

/// A row-major matrix in the form that 2D block loads and stores take.
template <typename T> struct surface {
  T* base;
  unsigned columns;
  unsigned rows;

  template <int Width, int Height, bool Transposed = false, bool Transformed = false>
  auto load(int x, int y) const {
    return esimd::load_2d<std::remove_const_t<T>, Width, Height, 1, Transposed, Transformed>(
        base, last_byte(), rows - 1, last_byte(), x, y);
  }
  template <int Width, int Height, typename Block> void store(int x, int y, const Block& values) const {
    esimd::store_2d<T, Width, Height>(base, last_byte(), rows - 1, last_byte(), x, y, values);
  }
  unsigned last_byte() const { return (columns * sizeof(T)) - 1; }
};

} // namespace lanewise::bench::kernels
