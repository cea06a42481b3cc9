// SYCL 2020's images, which only the host can reach.
#include "../support/sycl_fixtures.hpp"

#include <cstdint>

using namespace lanewise::testing;
using namespace sycl;

namespace {

template <typename T> std::vector<double> channels(const vec<T, 4>& color) {
  return {static_cast<double>(color[0]), static_cast<double>(color[1]), static_cast<double>(color[2]),
          static_cast<double>(color[3])};
}

TEST(Images, WritesRoundSaturateAndKeepThePitch) {
  std::vector<std::uint8_t> bytes(24, 7);
  {
    unsampled_image<2> picture(bytes.data(), image_format::b8g8r8a8_unorm, {2, 2}, range<1>(12));
    EXPECT_EQ(picture.byte_size(), 24U);
    const auto pixels = picture.get_host_access<float4>();
    pixels.write(int2(1, 1), float4(2.0F, 0.5F, -1.0F, 0.2F));
    EXPECT_EQ(pixels.read(int2(1, 1)).x(), 1.0F);
    EXPECT_SYCL_ERROR(invalid, pixels.write(int2(2, 0), float4(0)));
  }
  EXPECT_EQ(std::vector(bytes.begin() + 15, bytes.begin() + 21),
            (std::vector<std::uint8_t>{7, 0, 128, 255, 51, 7}));
  EXPECT_SYCL_ERROR(invalid, unsampled_image<2>(image_format::r8g8b8a8_sint, {2, 2}, range<1>(7)));
}

TEST(Images, HostTasksReachThemAndKernelsAreRefused) {
  queue q;
  unsampled_image<3> volume(image_format::r16g16b16a16_sint, {2, 3, 4});
  q.submit([&](handler& group) {
    const auto pixels = volume.get_access<int4, access_mode::write, image_target::host_task>(group);
    group.host_task([=] { pixels.write(int4(1, 2, 3, 0), int4(-40000, -5, 5, 40000)); });
  });
  const host_unsampled_image_accessor<const int4, 3> pixels =
      volume.get_host_access<int4, access_mode::read>();
  EXPECT_EQ(channels(pixels.read(int4(1, 2, 3, 0))), (std::vector<double>{-32768, -5, 5, 32767}));

  EXPECT_FALSE(q.get_device().has(aspect::image));
  EXPECT_SYCL_ERROR(feature_not_supported, q.submit([&](handler& group) {
    const auto unreachable = volume.get_access<int4, access_mode::write>(group);
    group.single_task([=] { unreachable.write(int4(0), int4(0)); });
  }));
}

TEST(Images, SamplersAddressAndFilter) {
  const float4 row[] = {float4(10), float4(20), float4(30), float4(40)};
  const auto red = [&](addressing_mode addressing, filtering_mode filtering, float at) {
    sampled_image<1> line(row, image_format::r32g32b32a32_sfloat,
                          {addressing, coordinate_normalization_mode::normalized, filtering}, 4);
    return line.get_host_access<float4>().read(at)[0];
  };
  EXPECT_EQ(red(addressing_mode::none, filtering_mode::nearest, 0.6F), 30);
  EXPECT_EQ(red(addressing_mode::clamp, filtering_mode::nearest, 1.1F), 0);
  EXPECT_EQ(red(addressing_mode::clamp_to_edge, filtering_mode::nearest, 1e30F), 40);
  EXPECT_EQ(red(addressing_mode::repeat, filtering_mode::nearest, -0.3F), 30);
  EXPECT_EQ(red(addressing_mode::mirrored_repeat, filtering_mode::nearest, -0.3F), 20);
  EXPECT_EQ(red(addressing_mode::repeat, filtering_mode::linear, 0), 25);
  EXPECT_EQ(red(addressing_mode::clamp, filtering_mode::linear, 0), 5);

  sampled_image<2> square(
      row, image_format::r32g32b32a32_sfloat,
      {addressing_mode::none, coordinate_normalization_mode::unnormalized, filtering_mode::linear}, {2, 2});
  EXPECT_EQ(square.get_host_access<float4>().read(float2(1.0F, 0.75F))[0], 20);
}

} // namespace
