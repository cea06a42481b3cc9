#include "../support/esimd_kernels.hpp"

namespace {

using namespace lanewise::testing;
using namespace sycl::ext::intel::esimd;
using namespace sycl::ext::intel::experimental::esimd;

/// Updates elements 1 and 3 of 0, 1, 2, 3. Gives the old values, and then the new ones.
template <auto Op, typename T, typename... Sources> numbers update(Sources... sources) {
  const counting_memory<T> memory(4);
  T* const p = memory.data();
  numbers result =
      ON_DEVICE(atomic_update<Op, T, 2>(p, simd<std::uint32_t, 2>(sizeof(T), 2 * sizeof(T)), sources...));
  result.insert(result.end(), {static_cast<double>(p[1]), static_cast<double>(p[3])});
  return result;
}

TEST(Atomic, Integers) {
  EXPECT_EQ((update<atomic_op::load, int>()), (numbers{1, 3, 1, 3}));
  EXPECT_EQ((update<atomic_op::inc, std::uint16_t>()), (numbers{1, 3, 2, 4}));
  EXPECT_EQ((update<atomic_op::dec, std::int64_t>()), (numbers{1, 3, 0, 2}));
  EXPECT_EQ((update<atomic_op::predec, int>()), (numbers{0, 2, 0, 2}));
  EXPECT_EQ((update<atomic_op::add, int>(5)), (numbers{1, 3, 6, 8}));
  EXPECT_EQ((update<atomic_op::sub, short>(2)), (numbers{1, 3, -1, 1}));
  EXPECT_EQ((update<atomic_op::smin, int>(-1)), (numbers{1, 3, -1, -1}));
  EXPECT_EQ((update<atomic_op::smax, std::int64_t>(2)), (numbers{1, 3, 2, 3}));
  EXPECT_EQ((update<atomic_op::umin, uint>(2)), (numbers{1, 3, 1, 2}));
  EXPECT_EQ((update<atomic_op::umax, uint>(~0U)), (numbers{1, 3, ~0U, ~0U}));
  EXPECT_EQ((update<atomic_op::bit_and, uint>(2)), (numbers{1, 3, 0, 2}));
  EXPECT_EQ((update<atomic_op::bit_or, std::uint16_t>(6)), (numbers{1, 3, 7, 7}));
  EXPECT_EQ((update<native::lsc::atomic_op::bit_xor, int>(6)), (numbers{1, 3, 7, 5}));
  EXPECT_EQ((update<atomic_op::xchg, int>(9)), (numbers{1, 3, 9, 9}));
}

TEST(Atomic, Floats) {
  EXPECT_EQ((update<atomic_op::fadd, float>(0.5F)), (numbers{1, 3, 1.5, 3.5}));
  EXPECT_EQ((update<atomic_op::fsub, double>(0.5)), (numbers{1, 3, 0.5, 2.5}));
  EXPECT_EQ((update<atomic_op::fmin, sycl::half>(2)), (numbers{1, 3, 1, 2}));
  EXPECT_EQ((update<atomic_op::fmax, float>(2)), (numbers{1, 3, 2, 3}));
  EXPECT_EQ((update<atomic_op::store, float>(7)), (numbers{1, 3, 7, 7}));
}

TEST(Atomic, CompareExchangeTakesTheNewValueFirstExceptInLscForm) {
  EXPECT_EQ((update<atomic_op::cmpxchg, int>(9, 3)), (numbers{1, 3, 1, 9}));
  EXPECT_EQ((update<native::lsc::atomic_op::fcmpxchg, float>(9, 3)), (numbers{1, 3, 1, 9}));
  EXPECT_EQ(after_kernel<int>(4,
                              [](auto accessor) {
                                lsc_atomic_update<atomic_op::cmpxchg, int, 4>(
                                    accessor, simd<std::uint32_t, 4>(0, 4), 3, 9, 1);
                              }),
            (numbers{0, 1, 2, 9}));
}

TEST(Atomic, EveryEnabledLaneOfEveryItemTakesEffect) {
  const counting_memory<float> sum(1);
  run_groups(500, 2, [p = sum.data()](sycl::nd_item<1>) {
    atomic_update<atomic_op::fadd>(p, simd<std::uint32_t, 8>(0), simd<float, 8>(1), simd<int, 8>(0, 1) < 5);
  });
  EXPECT_EQ(sum.read(), (numbers{5000}));
}

TEST(Atomic, InSharedLocalMemory) {
  const counting_memory<uint> totals(3);
  run_groups(3, 16, [out = totals.data()](sycl::nd_item<1> item) {
    slm_init<64>();
    const simd<std::uint32_t, 4> same(8);
    if (item.get_local_id(0) == 0) slm_scalar_store<uint>(8, item.get_group(0));
    barrier();
    slm_atomic_update<atomic_op::inc, uint>(same);
    lsc_slm_atomic_update<atomic_op::add, uint, 4>(same, 10, 1);
    barrier();
    if (item.get_local_id(0) == 0) out[item.get_group(0)] = slm_scalar_load<uint>(8);
  });
  EXPECT_EQ(totals.read(), (numbers{704, 705, 706}));
}

} // namespace
