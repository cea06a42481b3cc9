// The operators, and the types that they compute in.
#include "../support/esimd_kernels.hpp"

#include <sstream>

namespace {

using namespace lanewise::testing;
using namespace sycl::ext::intel::esimd;
using sycl::half;
using sycl::ext::oneapi::bfloat16;

template <typename Expression, typename T>
inline constexpr bool gives = std::is_same_v<Expression, simd<T, 4>>;
template <typename T> simd<T, 4> four();

static_assert(gives<decltype(four<std::uint8_t>() + four<std::uint8_t>()), int>);
static_assert(gives<decltype(-four<std::uint8_t>()), std::uint8_t>);
static_assert(gives<decltype(~four<short>()), short>);
static_assert(gives<decltype(four<half>() * 2.0F), float>);
static_assert(gives<decltype(four<float>() * 0.5), double>);
static_assert(gives<decltype(2 * four<half>()), half>);
static_assert(gives<decltype(four<half>() + four<bfloat16>()), float>);
static_assert(gives<decltype(four<int>() << std::uint64_t{1}), std::uint64_t>);
static_assert(std::is_same_v<decltype(four<float>() < 1), simd_mask<4>>);

TEST(Operators, Arithmetic) {
  const simd<int, 3> a({7, -7, 100});
  EXPECT_EQ(ON_DEVICE(a + 1), (numbers{8, -6, 101}));
  EXPECT_EQ(ON_DEVICE(1 - a), (numbers{-6, 8, -99}));
  EXPECT_EQ(ON_DEVICE(a * 0.5F), (numbers{3.5, -3.5, 50}));
  EXPECT_EQ(ON_DEVICE(a / 2), (numbers{3, -3, 50}));
  EXPECT_EQ(ON_DEVICE(a % 4), (numbers{3, -3, 0}));
  EXPECT_EQ(ON_DEVICE(simd<std::uint8_t, 2>(200) + simd<std::uint8_t, 2>(100, 1)), (numbers{300, 301}));
  EXPECT_EQ(ON_DEVICE(-simd<std::uint8_t, 2>(0, 1)), (numbers{0, 255}));
}

TEST(Operators, Bits) {
  const simd<int, 2> a({12, -8});
  EXPECT_EQ(ON_DEVICE((a & 10) | (a ^ 5)), (numbers{9, -3}));
  EXPECT_EQ(ON_DEVICE(a << 33), (numbers{24, -16}));
  EXPECT_EQ(ON_DEVICE(a >> 2), (numbers{3, -2}));
  EXPECT_EQ(ON_DEVICE(a >> 28U), (numbers{0, 15}));
}

TEST(Operators, DividingByZeroInAnUnusedLaneIsHarmless) {
  const counting_memory<int> divisors(3);
  const int* const from = divisors.data();
  EXPECT_EQ(ON_DEVICE((6 / simd<int, 3>(from)).select<2, 1>(1)), (numbers{6, 3}));
}

TEST(Operators, ShortFloatsRoundAfterEachOperation) {
  EXPECT_EQ(ON_DEVICE(simd<half, 2>(2048) + 1 + 1), (numbers{2048, 2048}));
  EXPECT_EQ(ON_DEVICE(simd<half, 2>(2048) + 1.0F + 1), (numbers{2050, 2050}));
  EXPECT_EQ(ON_DEVICE(simd<bfloat16, 2>(256) + simd<bfloat16, 2>(1, 2)), (numbers{256, 260}));
}

TEST(Operators, Comparisons) {
  const simd<float, 3> a({1, 2, std::numeric_limits<float>::quiet_NaN()});
  EXPECT_EQ(ON_DEVICE(a == 2), (numbers{0, 1, 0}));
  EXPECT_EQ(ON_DEVICE(a != 2), (numbers{1, 0, 1}));
  EXPECT_EQ(ON_DEVICE(a < 2 || a > 2), (numbers{1, 0, 0}));
  EXPECT_EQ(ON_DEVICE(2 <= a && 2 >= a), (numbers{0, 1, 0}));
  EXPECT_EQ(ON_DEVICE(simd<int, 2>(-1, 1) < 1U), (numbers{0, 1}));
}

TEST(Operators, CompoundAssignmentComputesWideAndConvertsBack) {
  EXPECT_EQ(evaluate([] {
              simd<std::uint8_t, 4> v(250, 1);
              v += 4;
              v.select<2, 1>(0) *= 0.5F;
              v[2] |= 6;
              const simd<std::uint8_t, 4> before = v--;
              v.select<1, 1>(3) = before[3];
              return v;
            }),
            (numbers{126, 126, 5, 1}));
}

TEST(Operators, OneElementBroadcasts) {
  EXPECT_EQ(evaluate([] {
              simd<float, 4> v(1, 1);
              return (v.select<2, 1>(0) * v[3]) - v[0];
            }),
            (numbers{3, 7}));
}

TEST(Operators, Printing) {
  std::ostringstream out;
  out << simd<std::int8_t, 3>(-1, 1);
  EXPECT_EQ(out.str(), "{-1,0,1}");
}

TEST(ShortFloats, Scalars) {
  static_assert(std::is_same_v<decltype(half{} * 2), half> && std::is_same_v<decltype(half{} * 2.0F), float>);
  EXPECT_EQ(half(2048) + 1, 2048);
  EXPECT_EQ(bfloat16(256) + 3, 260);
  EXPECT_EQ(std::numeric_limits<half>::max(), 65504);
  EXPECT_EQ(std::numeric_limits<half>::denorm_min(), 0x1p-24F);
  EXPECT_EQ(std::numeric_limits<bfloat16>::epsilon(), 0x1p-7F);
}

} // namespace
