// Exponentials, logarithms and powers of floats. Special values are as in C, and denormals are kept.
//
// The polynomials in this folder are Chebyshev or minimax fits over the range of the reduced argument. Errors
// are in units of the last place (ULP) of the exact result.
#pragma once

#include <lanewise/vector/math/gpu.hpp>
#include <lanewise/vector/math/notation.hpp>

#include <utility>

namespace lanewise::vector::math {

inline constexpr float ln_2 = 0x1.62e430p-1F;
inline constexpr float log2_e = 0x1.715476p+0F;
/// What the floats above leave out.
inline constexpr float ln_2_rest = -0x1.05c610p-29F;
inline constexpr float log2_e_rest = 0x1.4ae0c0p-26F;

/// Beyond these, 2^x is zero or infinite.
inline constexpr float least_exponent = -151;
inline constexpr float greatest_exponent = 129;

/// Added to a number, this rounds it to a whole n, and leaves the exponent of 2^(n - 1) in the sum's low
/// bits. 2^n would not do, as a result just below 2^128 is finite.
inline constexpr float exponent_shift = integer_shift + 126;

/// A whole number from `least_exponent` on.
template <int N> class whole_exponent {
public:
  /// Takes a sum with `exponent_shift`. What is too great, or NaN, becomes `greatest_exponent`.
  LANEWISE_INLINE explicit whole_exponent(const lanes<float, N>& shifted)
      : bits_(vector::binary<binary_op::min>(
            bits(shifted), bits(vector::broadcast<N>(exponent_shift + greatest_exponent)))) {}

  LANEWISE_INLINE lanes<float, N> value() const {
#if defined(LANEWISE_PORTABLE) || defined(LANEWISE_LDEXP)
    // With -ffast-math, nothing keeps g++ from merging a subtraction of floats into the next one. `ldexp`
    // needs this conversion in any case.
    return vector::convert<float>(integer());
#else
    return vector::reinterpret<float>(bits_) - exponent_shift;
#endif
  }

  /// 2^n times a polynomial in `x` whose value is near 1.
  template <std::size_t Count>
  LANEWISE_INLINE lanes<float, N> scale(const lanes<float, N>& x, const float (&coefficients)[Count]) const {
#ifdef LANEWISE_LDEXP
    if (!LANEWISE_ON_GPU) return vector::ldexp(polynomial(x, coefficients), integer());
#endif
    return scale_doubled(x, coefficients, std::make_index_sequence<Count>());
  }

private:
  LANEWISE_INLINE lanes<std::int32_t, N> integer() const {
    return vector::reinterpret<std::int32_t>(bits_ - bits(vector::broadcast<N>(exponent_shift)));
  }

  /// Twice the polynomial, times 2^(n - 1). Of a power too small for a normal float, the rest goes into the
  /// polynomial's exponent.
  template <std::size_t... Term>
  LANEWISE_INLINE lanes<float, N> scale_doubled(const lanes<float, N>& x, const float* coefficients,
                                                std::index_sequence<Term...>) const {
    const auto doubled = polynomial(x, {2 * coefficients[Term]...});
    const auto wanted = vector::reinterpret<std::int32_t>(bits_ << 23);
    const auto normal = vector::binary<binary_op::max>(wanted, vector::broadcast<N>(std::int32_t{1} << 23));
    return vector::reinterpret<float>(bits(doubled) + bits(wanted - normal)) *
           vector::reinterpret<float>(normal);
  }

  lanes<std::uint32_t, N> bits_;
};

/// Within 2 ULP, or 3 on a GPU, and exact for whole numbers.
template <int N> LANEWISE_INLINE lanes<float, N> exp2(const lanes<float, N>& x) {
#ifdef LANEWISE_GPU_MATH
  if (LANEWISE_ON_GPU) return gpu::exp2(x);
#endif
  const auto exponent = at_least(x, least_exponent);
  const whole_exponent<N> whole(exponent + exponent_shift);
  return whole.scale(exponent - whole.value(),
                     {1.0F, 0.693146765F, 0.240222231F, 0.0555096231F, 0.00967243128F, 0.00132073986F});
}

/// Within 2 ULP, or 4 on a GPU.
template <int N> LANEWISE_INLINE lanes<float, N> exp(const lanes<float, N>& x) {
#ifdef LANEWISE_GPU_MATH
  if (LANEWISE_ON_GPU) {
    const auto exponent = bounded(x, least_exponent * ln_2, greatest_exponent * ln_2);
    const auto rounded = exponent * log2_e;
    const auto excess = fused(exponent, log2_e_rest, fused(exponent, log2_e, -rounded));
    return gpu::exp2(rounded) * fused(excess, ln_2, 1.0F);
  }
#endif
  const auto exponent = at_least(x, least_exponent * ln_2);
  const whole_exponent<N> whole(fused(exponent, log2_e, exponent_shift));
  const auto rest = fused(whole.value(), -ln_2_rest, fused(whole.value(), -ln_2, exponent));
  return whole.scale(rest, {1.0F, 0.999999344F, 0.499990642F, 0.166684657F, 0.0419064052F, 0.00824655686F});
}

/// A float as (1 + fraction) * 2^exponent, with 1 + fraction within a factor of sqrt(2) of 1. Where the
/// logarithm is infinite or NaN, so is the exponent.
template <int N> struct logarithm_parts {
  lanes<float, N> exponent;
  lanes<float, N> fraction;
};

template <int N> LANEWISE_INLINE logarithm_parts<N> split_for_logarithm(const lanes<float, N>& x) {
  constexpr std::int32_t sqrt_half_bits = 0x3f3504f3;
  const auto denormal = x < std::numeric_limits<float>::min();
  const auto word = vector::reinterpret<std::int32_t>(where(denormal, x * 0x1p23F, x));
  const auto shift = (word - sqrt_half_bits) >> 23;
  auto exponent = vector::convert<float>(shift);
  exponent = where(denormal, exponent - 23, exponent);
  exponent = where(x <= greatest<float>, exponent, x);
  exponent = where(x == 0, -infinity<float>, where(x < 0, not_a_number<float>, exponent));
  return {exponent, vector::reinterpret<float>(word - (shift << 23)) - 1};
}

/// log(1 + f) - f.
template <int N> LANEWISE_INLINE lanes<float, N> log_curvature(const lanes<float, N>& f) {
  return f * f *
         polynomial(f, {-0.49999997F, 0.333333313F, -0.250007808F, 0.200012341F, -0.166266456F, 0.142048553F,
                        -0.13127555F, 0.127226725F, -0.0767364129F});
}

/// Within 2 ULP.
template <int N> LANEWISE_INLINE lanes<float, N> log(const lanes<float, N>& x) {
  const auto parts = split_for_logarithm(x);
  return fused(parts.exponent, ln_2, parts.fraction + log_curvature(parts.fraction));
}

/// Within 2 ULP, and exact for powers of two.
template <int N> LANEWISE_INLINE lanes<float, N> log2(const lanes<float, N>& x) {
  const auto parts = split_for_logarithm(x);
  return parts.exponent + fused(parts.fraction, log2_e, log_curvature(parts.fraction) * log2_e);
}

/// log2 to 34 bits, by the series for 2 * atanh(f / (2 + f)).
template <int N> LANEWISE_INLINE lanes<double, N> precise_log2(const lanes<float, N>& x) {
  const auto parts = split_for_logarithm(x);
  const auto f = vector::convert<double>(parts.fraction);
  const auto ratio = f / (f + 2);
  const auto series = ratio * polynomial(ratio * ratio, {2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11});
  return fused(series, double{log2_e} + log2_e_rest, vector::convert<double>(parts.exponent));
}

/// Within 2 ULP. The exponent multiplies the logarithm's error, so that is taken in double.
template <int N> LANEWISE_INLINE lanes<float, N> pow(const lanes<float, N>& x, const lanes<float, N>& y) {
  const auto exponent =
      bounded(precise_log2(abs(x)) * vector::convert<double>(y), least_exponent, greatest_exponent);
  const auto whole = round_even(exponent);
  auto power =
      whole_exponent<N>(vector::convert<float>(whole) + exponent_shift)
          .scale(vector::convert<float>(exponent - whole), {1.0F, 0.693147182F, 0.240226507F, 0.0555035695F,
                                                            0.00961808302F, 0.00133908633F, 0.000154531634F});

  const auto is_odd = (trunc(y) == y) & (trunc(y * 0.5F) != y * 0.5F);
  power = where(is_odd, times_sign(power, x), power);
  power = where((x < 0) & (x >= -greatest<float>)&(trunc(y) != y), not_a_number<float>, power);
  return where((y == 0) | (x == 1) | ((x == -1) & (abs(y) > greatest<float>)), 1.0F, power);
}

/// Within 2 ULP.
template <int N> LANEWISE_INLINE lanes<float, N> tanh(const lanes<float, N>& x) {
  const auto size = abs(x);
  const auto square = x * x;
  const auto series =
      polynomial(square, {-0.333333284F, 0.133327693F, -0.0538509078F, 0.0209971797F, -0.00609671418F});
  return times_sign(
      where(size < 0.625F, fused(size * square, series, size), 1 - (2 / (exp(size + size) + 1))), x);
}

} // namespace lanewise::vector::math
