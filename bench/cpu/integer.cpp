#include "avx2.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <omp.h>

namespace lanewise::bench::avx2 {
namespace {

/// The vector is first put in the order of the nibbles within words, and scaled so that a nibble need only be
/// masked where it lies. The offset of 8 comes out of the sum as well.
template <form Form> void int4_gemv(operands::int4_gemv p) {
  std::vector<float> ordered(p.columns);
  std::vector<float> offsets(p.columns / 16);
  for (int i = 0; i < p.columns; ++i) {
    const int nibble = i % 8;
    const float x = _cvtsh_ss(p.in[i]);
    ordered[(i / 64 * 64) + (nibble * 8) + (i / 8 % 8)] = x / static_cast<float>(1 << (nibble % 7 * 4));
    offsets[(i / 128 * 8) + nibble] -= 8 * x;
  }
  const float* const x = ordered.data();
  const float* const offset = offsets.data();
#pragma omp parallel for schedule(runtime) firstprivate(p, x, offset)
  for (std::ptrdiff_t top = 0; top < p.rows; top += 4) {
    __m256 totals[4] = {};
    for (int run = 0; run < p.columns; run += 128) {
#pragma GCC unroll 4
      for (int row = 0; row < 4; ++row) {
        const std::size_t first = ((top + row) * p.columns) + run;
        prefetch<Form>(p.weights + (first / 2), std::ptrdiff_t{2} * p.columns);
        __m256 sums[2] = {_mm256_loadu_ps(offset + (run / 16))};
#pragma GCC unroll 16
        for (int i = 0; i < 16; ++i) {
          const int nibble = i / 2;
          const __m256i words = load_words(p.weights + (first / 2) + (i % 2 * 32));
          const __m256i weights =
              nibble == 7 ? _mm256_srli_epi32(words, 28) : words & _mm256_set1_epi32(15 << (4 * nibble));
          sums[i % 2] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(weights),
                                        _mm256_loadu_ps(x + run + (i % 2 * 64) + (nibble * 8)), sums[i % 2]);
        }
        totals[row] += (sums[0] + sums[1]) * _cvtsh_ss(p.scales[first / 128]);
      }
    }
    for (int row = 0; row < 4; ++row) p.out[top + row] = to_half(sum_of(totals[row]));
  }
}

/// With several tables, fewer increments wait for the one before.
template <int Tables, form Form> void histogram(operands::histogram p) {
  constexpr std::size_t step = prefetch_level(Form) != 0 ? 64 : 8;
  std::fill_n(p.bins, 256, 0);
#pragma omp parallel firstprivate(p)
  {
    std::uint32_t counts[Tables][256] = {};
    // Without `monotonic`, clang assumes independent iterations, and scatters increments that collide.
#pragma omp for schedule(monotonic : runtime) nowait
    for (std::size_t first = 0; first < p.count; first += step) {
      prefetch<Form>(p.in + first);
      for (std::size_t i = 0; i < step; i += 8) {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, p.in + first + i, sizeof bytes);
        for (int j = 0; j < 8; ++j) ++counts[j % Tables][(bytes >> (8 * j)) & 255];
      }
    }
#pragma omp critical
    for (const auto& table : counts) std::transform(p.bins, p.bins + 256, table, p.bins, std::plus<>());
  }
}

/// The threads take neighbouring blocks in rounds. Each `measure`s its block, and then `write`s it, given the
/// total before the block and its own. A block that fits the cache is read from memory only once.
template <typename Measure, typename Write>
std::uint32_t scan_blocks(std::size_t count, std::size_t block, Measure measure, Write write) {
  std::vector<std::uint32_t> measures(2 * omp_get_max_threads());
  std::uint32_t total = 0;
#pragma omp parallel
  {
    const std::size_t threads = omp_get_num_threads();
    const std::size_t own = omp_get_thread_num();
    std::uint32_t carry = 0;
    for (std::size_t round = 0; round * threads * block < count; ++round) {
      const std::size_t first = std::min(count, ((round * threads) + own) * block);
      const std::size_t end = std::min(count, first + block);
      std::uint32_t* const sums = &measures[round % 2 * threads];
      sums[own] = measure(first, end);
#pragma omp barrier
      write(first, end, std::accumulate(sums, sums + own, carry), sums[own]);
      carry = std::accumulate(sums, sums + threads, carry);
    }
    if (own == 0) total = carry;
  }
  return total;
}

template <typename Term> std::uint32_t sum_over(std::size_t first, std::size_t end, Term term) {
  __m256i sums = _mm256_setzero_si256();
#pragma GCC unroll 4
  for (std::size_t i = first; i < end; i += 8) sums = _mm256_add_epi32(sums, term(i));
  return sum_of(sums);
}

template <std::size_t Block, form Form> void prefix_sum(operands::prefix_sum p) {
  const auto measure = [p](std::size_t first, std::size_t end) {
    return sum_over(first, end, [&](std::size_t i) { return load_words(p.in + i); });
  };
  scan_blocks(
      p.count, Block, measure, [p](std::size_t first, std::size_t end, std::uint32_t before, std::uint32_t) {
        const auto [out, in, count] = p;
        __m256i carry = _mm256_set1_epi32(before);
        const std::ptrdiff_t next_round = omp_get_num_threads() * Block * sizeof *in;
#pragma GCC unroll 2
        for (std::size_t line = first; line < end; line += 16) {
          prefetch<Form>(in + line, next_round);
          prefetch_output<Form>(out + line);
          for (const std::size_t i : {line, line + 8}) {
            __m256i x = load_words(in + i);
            x = _mm256_add_epi32(x, _mm256_slli_si256(x, 4));
            x = _mm256_add_epi32(x, _mm256_slli_si256(x, 8));
            // The other order would make each step wait for the last, in clang's code for AVX-512.
            x = _mm256_add_epi32(x, _mm256_shuffle_epi32(_mm256_permute2x128_si256(x, x, 0x08), 0xff));
            store<Form>(out + i, _mm256_castsi256_ps(_mm256_add_epi32(x, carry)));
            carry = _mm256_add_epi32(carry, _mm256_permutevar8x32_epi32(x, _mm256_set1_epi32(7)));
          }
        }
      });
}

/// For each mask, the lanes that it keeps.
constexpr auto kept_lanes = [] {
  std::array<std::array<int, 8>, 256> table{};
  for (int mask = 0; mask < 256; ++mask) {
    for (int lane = 0, kept = 0; lane < 8; ++lane) {
      if (((mask >> lane) & 1) != 0) table[mask][kept++] = lane;
    }
  }
  return table;
}();

__m256 positives(const float* in) {
  return _mm256_cmp_ps(_mm256_load_ps(in), _mm256_setzero_ps(), _CMP_GT_OQ);
}

template <std::size_t Block, form Form> void compaction(operands::compaction p) {
  const auto measure = [p](std::size_t first, std::size_t end) {
    return -sum_over(first, end, [&](std::size_t i) { return _mm256_castps_si256(positives(p.in + i)); });
  };
  *p.kept =
      scan_blocks(p.count, Block, measure,
                  [p](std::size_t first, std::size_t end, std::uint32_t before, std::uint32_t kept) {
                    const float* in = p.in + first;
                    const float* const in_end = p.in + end;
                    float* next = p.out + before;
                    const std::ptrdiff_t next_round = omp_get_num_threads() * Block * sizeof *in;
                    // Whole registers are stored for as long as they stay clear of the next block's output.
                    for (const float* const limit = next + kept; limit - next >= 8; in += 8) {
                      prefetch<Form>(in, next_round);
                      prefetch<Form>(next);
                      const unsigned mask = _mm256_movemask_ps(positives(in));
                      _mm256_storeu_ps(next, _mm256_permutevar8x32_ps(_mm256_load_ps(in),
                                                                      load_words(kept_lanes[mask].data())));
                      next += __builtin_popcount(mask);
                    }
                    std::copy_if(in, in_end, next, [](float x) { return x > 0; });
                  });
}

// Two ways to make eight partial sums from 32 bytes of each operand. Both are exact for all bytes.

__m256i dot_by_widening(const int* a, const int* b) {
  const auto widened = [](const int* from) {
    return _mm256_cvtepi8_epi16(_mm_load_si128(reinterpret_cast<const __m128i*>(from)));
  };
  return _mm256_add_epi32(_mm256_madd_epi16(widened(a), widened(b)),
                          _mm256_madd_epi16(widened(a + 4), widened(b + 4)));
}

__m256i dot_by_splitting(const int* a, const int* b) {
  const __m256i x = load_words(a);
  const __m256i y = load_words(b);
  const __m256i top = _mm256_set1_epi8(-128);
  // The sum of two products can reach 2^15, but its negation fits.
  const __m256i negated = _mm256_sub_epi16(_mm256_maddubs_epi16(_mm256_and_si256(top, x), y),
                                           _mm256_maddubs_epi16(_mm256_andnot_si256(top, x), y));
  return _mm256_madd_epi16(negated, _mm256_set1_epi16(-1));
}

template <__m256i Dot(const int*, const int*)> void dot_products(operands::dot_products p) {
#pragma omp parallel for collapse(2) schedule(runtime) firstprivate(p)
  for (std::ptrdiff_t query = 0; query < p.query_count; ++query) {
    for (std::ptrdiff_t row = 0; row < p.row_count; ++row) {
      const int* const a = p.rows + (row * p.words);
      const int* const b = p.queries + (query * p.words);
      __m256i sums[4] = {};
      for (std::ptrdiff_t i = 0; i < p.words; i += 32) {
        for (std::ptrdiff_t j = 0; j < 4; ++j)
          sums[j] = _mm256_add_epi32(sums[j], Dot(a + i + (8 * j), b + i + (8 * j)));
      }
      p.out[(query * p.row_count) + row] =
          sum_of(_mm256_add_epi32(_mm256_add_epi32(sums[0], sums[1]), _mm256_add_epi32(sums[2], sums[3])));
    }
  }
}

#if defined(__AVX512F__) && defined(__AVX512VNNI__)
#define LANEWISE_BENCH_AVX512

/// A permutation looks each nibble's weight up, so only the vector needs reordering.
template <form Form> void int4_gemv_by_table(operands::int4_gemv p) {
  std::vector<float> ordered(p.columns);
  for (int i = 0; i < p.columns; ++i)
    ordered[(i / 128 * 128) + (i % 8 * 16) + (i / 8 % 16)] = _cvtsh_ss(p.in[i]);
  const float* const x = ordered.data();
#pragma omp parallel for schedule(runtime) firstprivate(p, x)
  for (std::ptrdiff_t top = 0; top < p.rows; top += 4) {
    const __m512 table = _mm512_setr_ps(-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7);
    __m512 totals[4] = {};
    for (int run = 0; run < p.columns; run += 128) {
#pragma GCC unroll 4
      for (int row = 0; row < 4; ++row) {
        const std::size_t first = ((top + row) * p.columns) + run;
        prefetch<Form>(p.weights + (first / 2), std::ptrdiff_t{2} * p.columns);
        const __m512i words = _mm512_loadu_si512(p.weights + (first / 2));
        __m512 sum = {};
#pragma GCC unroll 8
        for (int nibble = 0; nibble < 8; ++nibble)
          sum += _mm512_permutexvar_ps(_mm512_srli_epi32(words, 4 * nibble), table) *
                 _mm512_loadu_ps(x + run + (16 * nibble));
        totals[row] += sum * _cvtsh_ss(p.scales[first / 128]);
      }
    }
    for (int row = 0; row < 4; ++row) p.out[top + row] = to_half(sum_of(totals[row]));
  }
}

/// Flipping a byte's top bit makes it unsigned and adds 128, which is taken out of each query's sums once.
void dot_products_by_vnni(operands::dot_products p) {
#pragma omp parallel for schedule(runtime) firstprivate(p)
  for (std::ptrdiff_t query = 0; query < p.query_count; ++query) {
    const __m512i top = _mm512_set1_epi8(-128);
    const auto dot = [&](auto row_at) {
      __m512i sums[4] = {};
      for (std::ptrdiff_t i = 0; i < p.words; i += 64) {
        for (std::ptrdiff_t j = 0; j < 4; ++j)
          sums[j] = _mm512_dpbusd_epi32(sums[j], row_at(i + (16 * j)),
                                        _mm512_load_si512(p.queries + (query * p.words) + i + (16 * j)));
      }
      return _mm512_reduce_add_epi32(
          _mm512_add_epi32(_mm512_add_epi32(sums[0], sums[1]), _mm512_add_epi32(sums[2], sums[3])));
    };
    const int excess = dot([&](std::ptrdiff_t) { return top; });
    for (std::ptrdiff_t row = 0; row < p.row_count; ++row) {
      p.out[(query * p.row_count) + row] =
          dot([&](std::ptrdiff_t i) { return _mm512_load_si512(p.rows + (row * p.words) + i) ^ top; }) -
          excess;
    }
  }
}
#endif

} // namespace

baselines baselines_for(const operands::int4_gemv& p) {
  baselines all = in_cached_forms([](auto how) { return int4_gemv<how>; }, p);
#ifdef LANEWISE_BENCH_AVX512
  all = all + in_cached_forms([](auto how) { return int4_gemv_by_table<how>; }, p, "AVX-512");
#endif
  return all;
}

baselines baselines_for(const operands::histogram& p) {
  return in_forms<plain, prefetching>([](auto how) { return histogram<1, how>; }, p, "scalar") +
         in_forms<plain, prefetching>([](auto how) { return histogram<4, how>; }, p, "scalar, four tables");
}

baselines baselines_for(const operands::prefix_sum& p) {
  return in_every_form([](auto how) { return prefix_sum<1 << 15, how>; }, p) +
         in_forms<plain>([](auto how) { return prefix_sum<1 << 19, how>; }, p);
}

baselines baselines_for(const operands::compaction& p) {
  return in_cached_forms([](auto how) { return compaction<1 << 15, how>; }, p) +
         in_forms<plain>([](auto how) { return compaction<1 << 19, how>; }, p);
}

baselines baselines_for(const operands::dot_products& p) {
  return {by_hand(dot_products<dot_by_widening>, p), by_hand(dot_products<dot_by_splitting>, p),
#ifdef LANEWISE_BENCH_AVX512
          by_hand(dot_products_by_vnni, p, "AVX-512 VNNI")
#endif
  };
}

} // namespace lanewise::bench::avx2
