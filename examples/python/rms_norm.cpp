// A kernel in a shared library, with a C interface for Python. test_rms_norm.py says how to build and test
// it.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

namespace esimd = sycl::ext::intel::esimd;
using esimd::simd;
using sycl::half;

class rms_norm_kernel;

namespace {

constexpr int lanes = 64;

/// A work-item to each row. The last vector of a row may be partial, so that one goes through a mask.
void normalise(sycl::queue& queue, half* values, const half* weights, std::size_t rows, std::size_t columns,
               float epsilon) {
  queue.parallel_for<rms_norm_kernel>(rows, [=](sycl::id<1> item) SYCL_ESIMD_KERNEL {
    half* const row = values + (item * columns);
    const simd<unsigned, lanes> lane(0, 1);
    const simd<unsigned, lanes> offsets = lane * sizeof(half);
    const auto load = [&](const half* array, std::size_t first) -> simd<float, lanes> {
      if (first + lanes <= columns) return simd<half, lanes>(array + first);
      return esimd::gather<half, lanes>(array + first, offsets, lane < columns - first, simd<half, lanes>(0));
    };

    simd<float, lanes> squares = 0;
    for (std::size_t first = 0; first < columns; first += lanes) {
      const simd<float, lanes> x = load(row, first);
      squares += x * x;
    }
    const float mean = esimd::reduce<float>(squares, std::plus<>()) / static_cast<float>(columns);
    const float scale = esimd::rsqrt(mean + epsilon);

    for (std::size_t first = 0; first < columns; first += lanes) {
      const simd<half, lanes> y = load(row, first) * scale * load(weights, first);
      if (first + lanes <= columns)
        y.copy_to(row + first);
      else
        esimd::scatter<half, lanes>(row + first, offsets, y, lane < columns - first);
    }
  });
}

/// NumPy's arrays are not USM, so a kernel gets copies.
auto to_device(sycl::queue& queue, const half* array, std::size_t count) {
  const auto release = [&queue](half* memory) {
    queue.wait();
    sycl::free(memory, queue);
  };
  std::unique_ptr<half, decltype(release)> copy(sycl::malloc_device<half>(count, queue), release);
  if (!copy) throw std::bad_alloc();
  queue.copy(array, copy.get(), count);
  return copy;
}

} // namespace

/// Divides each row of `in` by its root mean square, and multiplies it by `weights`. Returns null, or the
/// text of an error: an exception must not reach Python.
extern "C" const char* rms_norm(half* out, const half* in, const half* weights, std::size_t rows,
                                std::size_t columns, float epsilon) try {
  if (rows == 0 || columns == 0)
    throw std::invalid_argument("rms_norm needs at least one row and one column");
  static sycl::queue queue{sycl::property::queue::in_order()};
  const auto device_values = to_device(queue, in, rows * columns);
  const auto device_weights = to_device(queue, weights, columns);
  normalise(queue, device_values.get(), device_weights.get(), rows, columns, epsilon);
  queue.copy(device_values.get(), out, rows * columns).wait();
  return nullptr;
} catch (const std::exception& error) {
  thread_local std::string message;
  message = error.what();
  return message.c_str();
}
