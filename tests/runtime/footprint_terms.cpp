// The interval arithmetic of footprints, against the plain arithmetic that it stands for.
#include "runtime/cpu/footprint.hpp"

#include <gtest/gtest.h>

#include <random>

using namespace lanewise::runtime;
using namespace lanewise::detail;
using kind = term::kind;

namespace {

std::uint64_t low_bits(std::uint64_t value, unsigned bits) { return value << (64 - bits) >> (64 - bits); }
std::int64_t with_sign(std::uint64_t value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// Where C++ leaves it undefined, so does LLVM, and the divisor counts as 1.
std::int64_t signed_quotient(std::int64_t a, std::int64_t b) {
  return b == 0 || (b == -1 && a == INT64_MIN) ? a : a / b;
}

/// The one region of a kernel that uses the bytes at the last term.
cpu::region region_of(std::vector<term> terms, std::uint64_t closure = 0) {
  const auto offset = static_cast<std::uint16_t>(terms.size() - 1);
  terms.push_back({kind::closure_field, 64, 0, 0, 0});
  const memory_use use{static_cast<std::uint16_t>(offset + 1), offset, false};
  const footprint formulas{terms.data(), &use, static_cast<std::uint16_t>(terms.size()), 1, 0, nullptr};
  compiled_kernel facts{};
  facts.reach = &formulas;
  const kernel_launch launch{nullptr, &facts,   {{1, 1, 1}, {1, 1, 1}, {}, 1, nullptr},
                             0,       &closure, sizeof closure};
  return *cpu::launch_footprint(launch).of(0, 1).begin();
}

/// Terms that are added together with one of the values that each can take.
class random_terms {
public:
  explicit random_terms(unsigned seed) : random_(seed) {}

  /// Returns the index of a new term of that width.
  std::uint16_t grow(unsigned bits, int depth) {
    if (depth == 0) return random_() % 2 == 0 ? constant(bits, awkward_number(bits)) : range(bits);
    if (random_() % 3 == 0) return conversion(bits, depth);
    const std::uint16_t left = grow(bits, depth - 1);
    const std::uint16_t right = grow(bits, random_() % depth);
    const std::uint64_t a = values[left];
    const std::uint64_t b = values[right];
    const bool is_less = with_sign(a, bits) < with_sign(b, bits);
    const std::pair<kind, std::uint64_t> results[] = {
        {kind::either, random_() % 2 == 0 ? a : b},
        {kind::sum, a + b},
        {kind::product, a * b},
        {kind::unsigned_quotient, a / std::max<std::uint64_t>(b, 1)},
        {kind::signed_quotient, signed_quotient(with_sign(a, bits), with_sign(b, bits))},
        {kind::unsigned_min, std::min(a, b)},
        {kind::unsigned_max, std::max(a, b)},
        {kind::signed_min, is_less ? a : b},
        {kind::signed_max, is_less ? b : a}};
    const auto [what, value] = results[random_() % std::size(results)];
    return add(what, bits, left, right, value);
  }

  std::vector<term> terms;
  std::vector<std::uint64_t> values;

private:
  std::uint16_t add(kind what, unsigned bits, std::uint16_t left, std::uint16_t right, std::uint64_t value) {
    terms.push_back({what, static_cast<std::uint8_t>(bits), left, right, what == kind::constant ? value : 0});
    values.push_back(low_bits(value, bits));
    return terms.size() - 1;
  }

  std::uint16_t constant(unsigned bits, std::uint64_t value) {
    return add(kind::constant, bits, 0, 0, value);
  }

  /// Mostly near where signed or unsigned numbers wrap round.
  std::uint64_t awkward_number(unsigned bits) {
    const std::uint64_t centres[] = {0, 0, std::uint64_t{1} << (bits - 1), random_()};
    return centres[random_() % 4] + (random_() % 17) - 8;
  }

  std::uint16_t range(unsigned bits) {
    const std::uint64_t most = random_() % 12;
    const std::uint16_t counter = add(kind::counter, bits, constant(bits, most), 0, random_() % (most + 1));
    const std::uint16_t start = constant(bits, awkward_number(bits));
    return add(kind::sum, bits, start, counter, values[start] + values[counter]);
  }

  std::uint16_t conversion(unsigned bits, int depth) {
    const unsigned from = 8U << (random_() % 4);
    const std::uint16_t operand = grow(from, depth - 1);
    if (from >= bits) return add(kind::truncated, bits, operand, 0, values[operand]);
    if (random_() % 2 == 0) return add(kind::zero_extended, bits, operand, 0, values[operand]);
    return add(kind::sign_extended, bits, operand, 0, with_sign(values[operand], from));
  }

  std::mt19937_64 random_;
};

TEST(FootprintTerms, HoldEveryValueThatTheArithmeticCanGive) {
  constexpr unsigned cases = 20000;
  constexpr std::uint64_t base = std::uint64_t{1} << 63;
  unsigned narrow = 0;
  for (unsigned seed = 0; seed < cases; ++seed) {
    random_terms formula(seed);
    formula.grow(64, 1 + (seed % 4));
    const cpu::region found = region_of(formula.terms, base);
    ASSERT_LE(found.first, base + formula.values.back()) << seed;
    ASSERT_GE(found.last, base + formula.values.back()) << seed;
    narrow += found.last - found.first < 1000 ? 1 : 0;
  }
  // All of memory would pass too.
  EXPECT_GT(narrow, cases / 2);
}

TEST(FootprintTerms, AFieldBeyondTheClosureCouldBeAnything) {
  const cpu::region found = region_of({{kind::closure_field, 64, 0, 0, 4}});
  EXPECT_FALSE(found.is_bounded);
  EXPECT_EQ(found.last - found.first, UINT64_MAX);
}

TEST(RegionLists, ConflictOnlyWhereOneWrites) {
  const auto list = [](std::initializer_list<cpu::region> regions) {
    cpu::region_list all;
    for (const cpu::region& next : regions) all.add(next);
    return all;
  };
  const cpu::region_list mixed = list({{10, 19, false, true}, {15, 29, false, true}, {40, 49, true, true}});
  EXPECT_FALSE(mixed.conflicts_with(list({{0, 39, false, true}, {50, 60, true, true}})));
  EXPECT_TRUE(mixed.conflicts_with(list({{0, 40, false, true}})));
  EXPECT_TRUE(mixed.conflicts_with(list({{29, 29, true, false}})));
  EXPECT_EQ(mixed.bytes(), 30U);
  EXPECT_EQ(mixed.bytes_shared_with(list({{25, 44, false, true}, {0, 99, false, false}})), 10U);
}

} // namespace
