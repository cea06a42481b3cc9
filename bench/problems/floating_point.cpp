// The problems that stream through floating-point data.
#include "../kernels/rms_norm.hpp"
#include "../kernels/softmax.hpp"
#include "../kernels/stencil.hpp"
#include "../kernels/transpose.hpp"
#include "../kernels/triad.hpp"
#include "arrays.hpp"

namespace lanewise::bench::problems {

using sycl::half;

problem triad(sycl::queue& queue, scale size) {
  const std::size_t count = std::size_t{1} << pick(size, 18, 25, 27);
  constexpr float factor = 3;
  const device_array<float> a(queue, count);
  const auto b = random_array<float>(queue, count, 1);
  const auto c = random_array<float>(queue, count, 2);
  return {operands::triad{a.get(), b.get(), c.get(), factor, count},
          3.0 * a.bytes(),
          "GB/s",
          [=, &queue] { return kernels::triad(queue, a.get(), b.get(), c.get(), factor, count); },
          [=] { a.spoil(); },
          [=] {
            return matches(a.read(), 1e-6, [x = b.read(), y = c.read()](std::size_t i) {
              return x[i] + (double{factor} * y[i]);
            });
          }};
}

problem rms_norm(sycl::queue& queue, scale size) {
  const int rows = pick(size, 64, 4096, 32768);
  constexpr int width = 4096;
  constexpr float epsilon = 1e-6F;
  const std::size_t count = std::size_t{width} * rows;
  const device_array<half> out(queue, count);
  const auto in = random_array<half>(queue, count, 1);
  const auto weights = random_array<half>(queue, width, 2);
  return {operands::rms_norm{out.bits(), in.bits(), weights.bits(), rows, width, epsilon},
          2.0 * in.bytes(),
          "GB/s",
          [=, &queue] {
            return kernels::rms_norm(queue, out.get(), in.get(), weights.get(), rows, width, epsilon);
          },
          [=] { out.spoil(); },
          [=] {
            double factor = 0;
            return matches(out.read(), 1e-3, [&, x = in.read(), weight = weights.read()](std::size_t i) {
              if (i % width == 0) {
                double squares = 0;
                for (std::size_t j = i; j < i + width; ++j) squares += double{x[j]} * x[j];
                factor = 1 / std::sqrt((squares / width) + epsilon);
              }
              return x[i] * factor * weight[i % width];
            });
          }};
}

problem softmax(sycl::queue& queue, scale size) {
  const int rows = pick(size, 256, 16384, 65536);
  constexpr int width = operands::softmax::width;
  const std::size_t count = std::size_t{width} * rows;
  const device_array<float> out(queue, count);
  const auto in = random_array<float>(queue, count, 1, 4);
  return {operands::softmax{out.get(), in.get(), rows},
          2.0 * in.bytes(),
          "GB/s",
          [=, &queue] { return kernels::softmax<width>(queue, out.get(), in.get(), rows); },
          [=] { out.spoil(); },
          [=] {
            double sum = 0;
            return matches(out.read(), 5e-8, [&, x = in.read()](std::size_t i) {
              if (i % width == 0) {
                sum = 0;
                for (std::size_t j = i; j < i + width; ++j) sum += std::exp(x[j]);
              }
              return std::exp(x[i]) / sum;
            });
          }};
}

problem transpose(sycl::queue& queue, scale size) {
  // Powers of two would measure how the caches are indexed.
  const int side = pick(size, 448, 4032, 8128);
  const std::size_t count = std::size_t{1} * side * side;
  const device_array<float> out(queue, count);
  const auto in = random_array<float>(queue, count, 1);
  return {operands::transpose{out.get(), in.get(), side},
          2.0 * in.bytes(),
          "GB/s",
          [=, &queue] { return kernels::transpose(queue, out.get(), in.get(), side); },
          [=] { out.spoil(); },
          [=] {
            return matches(out.read(), 0,
                           [&, x = in.read()](std::size_t i) { return x[(i % side * side) + (i / side)]; });
          }};
}

problem stencil(sycl::queue& queue, scale size) {
  const int side = pick(size, 512, 4096, 8192);
  // Wide enough to keep each row's interior aligned.
  constexpr int margin = 32;
  constexpr float rate = 0.2F;
  const int pitch = side + (2 * margin);
  const int origin = pitch + margin;
  const device_array<float> out(queue, std::size_t{1} * side * side);
  const auto grid = random_array<float>(queue, (side + std::size_t{2}) * pitch, 1);
  return {operands::stencil{out.get(), grid.get() + origin, side, pitch, rate},
          2.0 * out.bytes(),
          "GB/s",
          [=, &queue] { return kernels::stencil(queue, out.get(), grid.get() + origin, side, pitch, rate); },
          [=] { out.spoil(); },
          [=] {
            return matches(out.read(), 1e-6, [&, values = grid.read()](std::size_t i) {
              const float* const x = &values[origin + (i / side * pitch) + (i % side)];
              return x[0] + (rate * (double{x[-1]} + x[1] + x[-pitch] + x[pitch] - (4.0 * x[0])));
            });
          }};
}

} // namespace lanewise::bench::problems
