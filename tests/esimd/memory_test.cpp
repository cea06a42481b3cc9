// Block, scattered and compressed access, through pointers and accessors.
#include "../support/esimd_kernels.hpp"

namespace {

using namespace lanewise::testing;
using namespace sycl::ext::intel::esimd;
using namespace sycl::ext::intel::experimental::esimd;

constexpr properties cached{cache_hint_L1<cache_hint::cached>, cache_hint_L2<cache_hint::cached>,
                            alignment<4>};

class Usm : public testing::Test {
protected:
  counting_memory<int> memory{128};
  numbers first(int count) const {
    numbers all = memory.read();
    all.resize(count);
    return all;
  }
};

TEST_F(Usm, BlockLoadForms) {
  const int* const p = memory.data();
  const simd<int, 2> old(-1);
  EXPECT_EQ(ON_DEVICE(block_load<int, 3>(p + 1)), (numbers{1, 2, 3}));
  EXPECT_EQ(ON_DEVICE(block_load<int, 2>(p, 8, cached)), (numbers{2, 3}));
  EXPECT_EQ(ON_DEVICE(block_load<int, 2>(p, overaligned<16>)), (numbers{0, 1}));
  EXPECT_EQ(ON_DEVICE(block_load(p, 12, simd_mask<1>(1), old)), (numbers{3, 4}));
  EXPECT_EQ(ON_DEVICE(block_load(static_cast<const int*>(nullptr), simd_mask<1>(0), old)), (numbers{-1, -1}));
  EXPECT_EQ(ON_DEVICE(lsc_block_load<int, 2>(p + 5, 1, old)), (numbers{5, 6}));
  EXPECT_EQ(ON_DEVICE(simd<int, 2>(p + 7, element_aligned)), (numbers{7, 8}));
}

TEST_F(Usm, BlockStoreForms) {
  run_groups(1, 1, [p = memory.data()](sycl::nd_item<1>) {
    simd<int, 4> v(-1, -1);
    block_store(p, v.select<2, 2>(0));
    block_store<int, 2>(p, 8, 9, element_aligned);
    block_store(p, v, simd_mask<1>(0));
    lsc_block_store<int, 1>(p + 4, 7);
    simd<int, 3>(5).copy_to(p + 5);
  });
  EXPECT_EQ(first(9), (numbers{-1, -3, 9, 9, 7, 5, 5, 5, 8}));
}

TEST(PrivateArray, ServesAsAPointer) {
  EXPECT_EQ(evaluate([] {
              int array[4] = {};
              simd<int, 3>(5, 1).copy_to(array);
              return gather(array, simd<std::uint32_t, 2>(8, 4));
            }),
            (numbers{7, 0}));
}

TEST_F(Usm, GatherForms) {
  const int* const p = memory.data() + 8;
  const simd<std::uint32_t, 2> offsets({16, 4});
  const simd_mask<2> second({0, 1});
  EXPECT_EQ(ON_DEVICE(gather(p, offsets)), (numbers{12, 9}));
  EXPECT_EQ(ON_DEVICE(gather(p, simd<int, 2>({-32, -4}), cached)), (numbers{0, 7}));
  EXPECT_EQ(ON_DEVICE(gather<int, 2>(p, simd<std::uint64_t, 2>({1ULL << 45, 0}), second, -1)),
            (numbers{-1, 8}));
  EXPECT_EQ(ON_DEVICE(gather<int, 2>(p, 4)), (numbers{9, 9}));
  EXPECT_EQ(ON_DEVICE(gather<int, 6, 3>(p, offsets)), (numbers{12, 9, 13, 10, 14, 11}));
  EXPECT_EQ(ON_DEVICE(gather<2>(p, offsets, second, simd<int, 4>(0, -1))), (numbers{0, 9, -2, 10}));
  EXPECT_EQ(ON_DEVICE(lsc_gather<int, 2>(p, offsets)), (numbers{12, 9, 13, 10}));
}

TEST_F(Usm, ScatterForms) {
  run_groups(1, 1, [p = memory.data()](sycl::nd_item<1>) {
    simd<std::uint32_t, 4> offsets({12, 0, 24, 28});
    scatter<int, 4, 2>(p, offsets.select<2, 1>(0), simd<int, 4>(-1, -1));
    scatter(p, offsets, simd<int, 4>(50, 1), offsets == 24);
    lsc_scatter<int>(p + 1, offsets.select<1, 1>(3), simd<int, 1>(99));
  });
  EXPECT_EQ(first(9), (numbers{-2, -4, 2, -1, -3, 5, 52, 7, 99}));
}

TEST_F(Usm, NarrowDataSizesExtendWithZerosAndCut) {
  int* const p = memory.data();
  p[0] = static_cast<int>(0xfffefdfcU);
  const simd<std::uint32_t, 2> offsets(0, 2);
  EXPECT_EQ(ON_DEVICE(lsc_gather<int, 1, lsc_data_size::u8u32>(p, offsets)), (numbers{0xfc, 0xfe}));
  EXPECT_EQ(ON_DEVICE(lsc_gather<int, 1, lsc_data_size::u16u32>(p, offsets, offsets == 0, -1)),
            (numbers{0xfdfc, -1}));
  run_groups(1, 1, [=](sycl::nd_item<1>) {
    lsc_scatter<int, 1, lsc_data_size::u8u32>(p + 1, offsets, simd<int, 2>(0x1207));
  });
  EXPECT_EQ(p[1], 0x00070007);
}

TEST_F(Usm, PrefetchesNeedNoMemory) {
  const int* const p = memory.data();
  EXPECT_EQ(evaluate([=] {
              const simd<std::uint32_t, 8> far(0, 1 << 24);
              prefetch(p, far, cached);
              prefetch<int, 16>(p, 1 << 30, cached);
              lsc_prefetch<int, 8, lsc_data_size::default_size, cache_hint::cached, cache_hint::cached>(
                  p + (1 << 20));
              lsc_prefetch<int, 1, lsc_data_size::default_size, cache_hint::cached, cache_hint::cached>(p,
                                                                                                        far);
              return block_load<int, 2>(p);
            }),
            (numbers{0, 1}));
}

TEST_F(Usm, CompressAndExpand) {
  int* const p = memory.data();
  const simd_mask<4> mask({0, 3, 0, 1});
  EXPECT_EQ(ON_DEVICE(mask_expand_load(p + 5, mask).select<2, 2>(1)), (numbers{5, 6}));
  EXPECT_EQ(evaluate([=] {
              simd<int, 4> into(0);
              mask_compress_store(into, 1, simd<int, 4>(10, 10), mask);
              mask_compress_store(p, simd<int, 4>(10, 10), mask);
              return into;
            }),
            (numbers{0, 20, 40, 0}));
  EXPECT_EQ(first(3), (numbers{20, 40, 2}));
}

TEST_F(Usm, PixelsAreSplitIntoChannels) {
  int* const p = memory.data();
  const simd<std::uint32_t, 8> pixels(0, 16);
  EXPECT_EQ(ON_DEVICE(gather_rgba<rgba_channel_mask::AG>(p, pixels).select<4, 5>(0)),
            (numbers{1, 21, 11, 31}));
  run_groups(1, 1, [=](sycl::nd_item<1>) {
    scatter_rgba<rgba_channel_mask::GR>(p, pixels, simd<int, 16>(100, 1), pixels < 32);
  });
  EXPECT_EQ(first(9), (numbers{100, 108, 2, 3, 101, 109, 6, 7, 8}));
}

TEST(Accessor, EveryPattern) {
  EXPECT_EQ(
      after_kernel<int>(10,
                        [](auto accessor) {
                          const simd<std::uint32_t, 2> offsets({4, 0});
                          simd<int, 2> v(accessor, 32);
                          block_store(accessor, 0, v + gather<int, 2>(accessor, offsets, 8), element_aligned);
                          scatter(accessor, offsets, block_load<int, 2>(accessor, 24), 8, simd_mask<2>(1));
                          scalar_store(accessor, 16, -scalar_load<int>(accessor, 20));
                          mask_compress_store(accessor, 24, v, v == 9);
                          v.copy_from(accessor, 0);
                          v.copy_to(accessor, 32);
                        }),
      (numbers{11, 11, 7, 6, -5, 5, 9, 7, 11, 11}));
}

TEST(Accessor, ReadsBeyondTheBufferGiveZero) {
  EXPECT_EQ(after_kernel<int>(8,
                              [](auto accessor) {
                                const simd<std::uint32_t, 4> offsets({28, 29, 32, 1U << 31});
                                const simd<int, 4> gathered =
                                    gather<int, 4>(accessor, offsets, simd_mask<4>(1), simd<int, 4>(-1));
                                block_load<int, 4>(accessor, 24).copy_to(accessor, 0);
                                gathered.copy_to(accessor, 16);
                              }),
            (numbers{6, 7, 0, 0, 7, 0, 0, 0}));
}

TEST(Accessor, TheCommonOffsetCountsTowardsTheBounds) {
  EXPECT_EQ(after_kernel<int>(24,
                              [](auto accessor) {
                                const simd<std::uint32_t, 8> offsets({0, 4, 8, 12, 100, 104, 108, -4U});
                                const simd<int, 8> before = gather<int, 8>(accessor, offsets, -8);
                                const simd<int, 8> near_end = gather<int, 8>(accessor, offsets, 88);
                                const simd<int, 8> past_end = gather<int, 8>(accessor, offsets, 100);
                                before.copy_to(accessor, 0);
                                near_end.copy_to(accessor, 32);
                                past_end.copy_to(accessor, 64);
                              }),
            (numbers{0, 0, 0, 1, 23, 0, 0, 0, 22, 23, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TEST(Accessor, WritesBeyondTheBufferVanish) {
  std::array<int, 8> data{};
  {
    sycl::buffer<int> buffer(data.data(), 4, {sycl::property::buffer::use_host_ptr{}});
    test_queue().submit([&](sycl::handler& handler) {
      handler.single_task([accessor = sycl::accessor(buffer, handler)] {
        simd<int, 4>(1).copy_to(accessor, 12);
        scatter(accessor, simd<std::uint32_t, 2>(0, 20), simd<int, 2>(2));
        atomic_update<atomic_op::inc, int>(accessor, simd<std::uint32_t, 2>(4, 20));
      });
    });
  }
  EXPECT_EQ(data, (std::array{2, 1, 0, 1, 0, 0, 0, 0}));
}

} // namespace
