// Rectangles of USM surfaces, and media blocks of images.
#include "../support/esimd_kernels.hpp"

namespace {

using namespace lanewise::testing;
using namespace sycl::ext::intel::esimd;
using namespace sycl::ext::intel::experimental::esimd;

// Each surface is 64 bytes wide and 4 rows high, with a pitch of 80 bytes. The calls take each minus one.
constexpr unsigned width = 63;
constexpr unsigned height = 3;
constexpr unsigned pitch = 79;

TEST(Load2d, PlainAndTransposed) {
  const counting_memory<int> surface(80);
  const int* const p = surface.data();
  EXPECT_EQ(ON_DEVICE(load_2d<int, 3, 2>(p, width, height, pitch, 1, 1)), (numbers{21, 22, 23, 41, 42, 43}));
  EXPECT_EQ(ON_DEVICE(load_2d<int, 3, 2, 1, true>(p, width, height, pitch, 1, 1)),
            (numbers{21, 41, 22, 42, 23, 43}));
  EXPECT_EQ(ON_DEVICE(lsc_load_2d<int, 2, 2, 2>(p, width, height, pitch, 0, 0)),
            (numbers{0, 1, 20, 21, 2, 3, 22, 23}));
}

TEST(Load2d, OutsideTheSurfaceIsZero) {
  const counting_memory<int> surface(80);
  const int* const p = surface.data();
  EXPECT_EQ(ON_DEVICE(load_2d<int, 2, 2>(p, width, height, pitch, 15, 3)), (numbers{75, 0, 0, 0}));
  EXPECT_EQ(ON_DEVICE(load_2d<int, 3, 2>(p, width, height, pitch, -1, -1)), (numbers{0, 0, 0, 0, 0, 1}));
  EXPECT_EQ(ON_DEVICE(load_2d<int, 2, 1>(p, width, height, pitch, 0, 1 << 30)), (numbers{0, 0}));
}

TEST(Load2d, TheResultsLengthChoosesPadding) {
  const counting_memory<int> surface(80);
  const int* const p = surface.data();
  const numbers padded = ON_DEVICE(load_2d<int, 3, 2, 2, false, false, 32>(p, width, height, pitch, 1, 0));
  EXPECT_EQ((numbers{padded[2], padded[4], padded[16], padded[22]}), (numbers{3, 21, 4, 26}));
}

TEST(Load2d, TransformInterleavesRows) {
  const counting_memory<short> surface(160);
  const short* const p = surface.data();
  EXPECT_EQ(ON_DEVICE(load_2d<short, 2, 3, 1, false, true>(p, width, height, pitch, 2, 0)),
            (numbers{2, 42, 3, 43, 82, 0, 83, 0}));
  EXPECT_EQ(ON_DEVICE(load_2d<short, 6, 6, 1, false, true>(p, width, height, pitch, 0, 0).select<4, 5>(1)),
            (numbers{40, 3, 45, 80}));
}

TEST(Store2d, ClipsAtTheEdgeThroughADescriptor) {
  const counting_memory<int> surface(80);
  run_groups(1, 1, [p = surface.data()](sycl::nd_item<1>) {
    config_2d_mem_access<int, 3, 2, 1> at(p, width, height, pitch, 0, 0);
    lsc_prefetch_2d<int, 3, 2, 1, false, false, cache_hint::cached, cache_hint::cached>(at);
    const simd<int, 6> corner = lsc_load_2d(at);
    lsc_store_2d(at.set_x(14).set_y(at.get_y() + 3), corner - 100);
    store_2d<int, 3, 2>(p, width, height, pitch, 1, 1, corner);
  });
  numbers expected = counting_memory<int>(80).read();
  for (const int i : {0, 1, 2, 20, 21, 22}) expected[21 + i] = i;
  expected[74] = -100;
  expected[75] = -99;
  EXPECT_EQ(surface.read(), expected);
}

TEST(MediaBlock, LoadsRepeatTheEdgeAndStoresClip) {
  std::array<int, 8> pixels{1, 2, 3, 4, 5, 6, 7, 8};
  const counting_memory<int> loaded(6);
  {
    sycl::image<2> image(pixels.data(), sycl::image_channel_order::rgba,
                         sycl::image_channel_type::unsigned_int8, {4, 2});
    test_queue().submit([&](sycl::handler& handler) {
      const auto in = image.get_access<sycl::uint4, sycl::access::mode::read>(handler);
      handler.single_task([in, out = loaded.data()] { media_block_load<int, 2, 3>(in, 8, 1).copy_to(out); });
    });
    test_queue().submit([&](sycl::handler& handler) {
      const auto out = image.get_access<sycl::uint4, sycl::access::mode::write>(handler);
      handler.single_task([out] { media_block_store<int, 2, 2>(out, 12, 0, simd<int, 4>(-1, -1)); });
    });
  }
  EXPECT_EQ(loaded.read(), (numbers{7, 8, 8, 7, 8, 8}));
  EXPECT_EQ(pixels, (std::array{1, 2, 3, -1, 5, 6, 7, -3}));
}

} // namespace
