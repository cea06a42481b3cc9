// The Mandelbrot set, as a PNG. It shows how masks stand in for branches: lanes leave the loop one by one.
//
//   lanewise++ examples/mandelbrot.cpp -lpng -o mandelbrot && ./mandelbrot mandelbrot.png
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace esimd = sycl::ext::intel::esimd;
using esimd::simd;

constexpr int width = 1024;
constexpr int height = 768;
constexpr int lanes = 32;
constexpr int most_steps = 255;
constexpr float left = -2.25F;
constexpr float pixel = 3.0F / width;
constexpr float top = -pixel * height / 2;

class mandelbrot;

/// For each pixel, the steps of z = z^2 + c that stay within a radius of 2.
std::vector<std::uint8_t> count_steps(sycl::queue& queue) {
  auto* const counts = sycl::malloc_device<std::uint8_t>(width * height, queue);
  const auto count_run = [=](sycl::id<2> at) SYCL_ESIMD_KERNEL {
    const auto cx = left + (pixel * simd<float, lanes>(static_cast<float>(at[1] * lanes), 1));
    const float cy = top + (pixel * static_cast<float>(at[0]));
    simd<float, lanes> x = 0;
    simd<float, lanes> y = 0;
    simd<int, lanes> steps = 0;
    esimd::simd_mask<lanes> inside = 1;
    for (int step = 0; step < most_steps && inside.any(); ++step) {
      const simd<float, lanes> next_x = (x * x) - (y * y) + cx;
      y = (2 * x * y) + cy;
      x = next_x;
      inside &= (x * x) + (y * y) <= 4;
      steps.merge(steps + 1, inside);
    }
    esimd::block_store(counts + (at[0] * width) + (at[1] * lanes), simd<std::uint8_t, lanes>(steps));
  };
  const sycl::event counted =
      queue.parallel_for<mandelbrot>(sycl::range<2>(height, width / lanes), count_run);

  std::vector<std::uint8_t> result(width * height);
  queue.copy(counts, result.data(), result.size(), counted).wait();
  sycl::free(counts, queue);
  return result;
}

/// From dark blue to white as a point nears the set, which is black.
std::array<std::array<std::uint8_t, 3>, most_steps + 1> make_palette() {
  std::array<std::array<std::uint8_t, 3>, most_steps + 1> palette{};
  for (int steps = 0; steps < most_steps; ++steps) {
    const double near = 1 - std::exp(-(steps + 1) / 24.0);
    const auto level = [&](double power) { return static_cast<std::uint8_t>(255 * std::pow(near, power)); };
    palette[steps] = {level(2), level(1), level(0.5)};
  }
  return palette;
}

int main(int argc, char** argv) {
  const char* const path = argc > 1 ? argv[1] : "mandelbrot.png";
  sycl::queue queue;
  const std::vector<std::uint8_t> counts = count_steps(queue);

  const auto palette = make_palette();
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = palette.size();
  if (png_image_write_to_file(&image, path, 0, counts.data(), width, palette.data()) == 0) {
    std::fprintf(stderr, "cannot write %s: %s\n", path, image.message);
    return 1;
  }

  // The set's area is close to 1.507. Points that escape only after the last step add a little.
  const double area =
      static_cast<double>(std::count(counts.begin(), counts.end(), most_steps)) * pixel * pixel;
  std::printf("Wrote %s, in which the set has an area of %.3f\n", path, area);
  return area > 1.50 && area < 1.55 ? 0 : 1;
}
