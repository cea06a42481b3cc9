// Chains of kernels through a queue, with a limit so low that they are interleaved wherever they can be.
#include "../../bench/kernels/compaction.hpp"
#include "child_process.hpp"

#include <future>
#include <numeric>
#include <random>
#include <thread>

using namespace lanewise::testing;
using word = std::uint32_t;

namespace {

constexpr int count = 1 << 12;

/// Holds the queue up while `submit` runs, so that every kernel finds its followers.
template <typename Submit> void all_at_once(sycl::queue& queue, const Submit& submit) {
  std::promise<void> opened;
  queue.submit([&](sycl::handler& handler) {
    handler.host_task([gate = opened.get_future().share()] { gate.wait(); });
  });
  queue.ext_oneapi_submit_barrier();
  submit();
  opened.set_value();
  queue.wait();
}

class Chains : public in_new_process {
protected:
  /// Expectations that fail in `body` are printed, and fail the process.
  template <typename Body> static void with(const char* limit, const char* threads, const Body& body) {
    run({{"LANEWISE_INTERLEAVE_ABOVE", limit}, {"LANEWISE_THREADS", threads}}, [&] {
      alarm(120);
      sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order{});
      body(queue);
      const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
      for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
      _exit(HasFailure() ? 1 : 0);
    });
  }

  template <typename Body> static void with_any_threads(const Body& body) {
    for (const char* threads : {"1", "2", "5"})
      EXPECT_EXIT(with("4K", threads, body), testing::ExitedWithCode(0), "") << threads << " threads";
  }
};

/// With more threads, one may lose its core with the first piece, and the others run ahead.
bool must_overlap(const sycl::queue& queue) {
  return queue.get_device().get_info<sycl::info::device::max_compute_units>() == 1;
}

template <typename T> T* allocate(sycl::queue& queue, std::size_t length = count) {
  T* const memory = sycl::malloc_shared<T>(length, queue);
  std::iota(memory, memory + length, 0);
  return memory;
}

/// A clock that claims to touch no memory, so that a kernel which reads it keeps its footprint.
[[gnu::const, clang::optnone]] word now(word /*needed_first*/) {
  static word clock = 0;
  return __atomic_add_fetch(&clock, 1, __ATOMIC_RELAXED);
}

/// Whether a second kernel starts before the first has ended, if it reads what the first wrote at `first +
/// step * i`.
bool overlap(sycl::queue& queue, int first = 0, int step = 1) {
  word* const early = allocate<word>(queue);
  word* const late = allocate<word>(queue);
  all_at_once(queue, [&] {
    queue.parallel_for(count, [=](sycl::id<1> i) { early[i] = now(early[i]); });
    queue.parallel_for(count, [=](sycl::id<1> i) { late[i] = now(early[first + (step * int(i))]); });
  });
  for (int i = 0; i < count; ++i) EXPECT_GT(late[i], early[first + (step * i)]) << i;
  return *std::min_element(late, late + count) < *std::max_element(early, early + count);
}

TEST_F(Chains, OverlapOnlyWhereTheyGainAndNobodyTimesThem) {
  with_any_threads([](sycl::queue& queue) {
    EXPECT_TRUE(overlap(queue) || !must_overlap(queue));
    EXPECT_FALSE(overlap(queue, count - 1, -1));
    EXPECT_FALSE(overlap(queue, 0, 0));
    sycl::queue timed(sycl::cpu_selector_v,
                      {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}});
    EXPECT_FALSE(overlap(timed));
  });
}

TEST_F(Chains, DoNotOverlapIfNothingIsReadTwice) {
  with_any_threads([](sycl::queue& queue) {
    word* const early = allocate<word>(queue);
    word* const late = allocate<word>(queue);
    all_at_once(queue, [&] {
      queue.parallel_for(count, [=](sycl::id<1> i) { early[i] = now(i); });
      queue.parallel_for(count, [=](sycl::id<1> i) { late[i] = now(early[i]); });
    });
    EXPECT_GT(*std::min_element(late, late + count), *std::max_element(early, early + count));
  });
}

TEST_F(Chains, OverlapOnlyAboveTheLimit) {
  const auto print_overlap = [](sycl::queue& queue) { std::cerr << overlap(queue); };
  EXPECT_EXIT(with("15K", "1", print_overlap), testing::ExitedWithCode(0), "^1$");
  EXPECT_EXIT(with("16K", "1", print_overlap), testing::ExitedWithCode(0), "^0$");
  EXPECT_EXIT(with("never", "2", print_overlap), testing::ExitedWithCode(0), "^0$");
  EXPECT_EXIT(with("often", "2", print_overlap), testing::ExitedWithCode(1),
              "LANEWISE_INTERLEAVE_ABOVE=often .*such as 64M, or never");
}

TEST_F(Chains, FollowTheDependenciesOfBuffers) {
  with_any_threads([](sycl::queue& /*in_order*/) {
    sycl::queue queue(sycl::cpu_selector_v);
    sycl::buffer<word> times[3] = {sycl::range<1>(count), sycl::range<1>(count), sycl::range<1>(count)};
    const auto stamp = [&](sycl::buffer<word>& after, sycl::buffer<word>& out) {
      queue.submit([&](sycl::handler& handler) {
        const sycl::accessor from(after, handler, sycl::read_only);
        const sycl::accessor to(out, handler);
        handler.parallel_for(count, [=](sycl::id<1> i) { to[i] = now(from[i] + to[i]); });
      });
    };
    for (sycl::buffer<word>& each : times) std::fill_n(sycl::host_accessor(each).begin(), count, 0);
    all_at_once(queue, [&] {
      for (int i = 0; i < 3; ++i) stamp(times[(i + 2) % 3], times[i]);
    });
    const sycl::host_accessor first(times[0]);
    const sycl::host_accessor second(times[1]);
    const sycl::host_accessor third(times[2]);
    for (int i = 0; i < count; ++i) ASSERT_TRUE(first[i] < second[i] && second[i] < third[i]) << i;
    EXPECT_TRUE(third[0] < first[count - 1] || !must_overlap(queue));
  });
}

TEST_F(Chains, StopAtAKernelThatAlsoWaitsForSomethingElse) {
  with_any_threads([](sycl::queue& queue) {
    word* const data = allocate<word>(queue);
    std::promise<void> opened;
    const sycl::event other = sycl::queue(sycl::cpu_selector_v).submit([&](sycl::handler& handler) {
      handler.host_task([gate = opened.get_future().share()] { gate.wait(); });
    });
    const auto twice = [=](sycl::id<1> i) { data[i] *= 2; };
    sycl::event first = queue.parallel_for(count, twice);
    queue.parallel_for(count, other, twice);
    first.wait();
    EXPECT_EQ(data[1], 2U);
    opened.set_value();
    queue.wait();
    EXPECT_EQ(data[1], 4U);
  });
}

TEST_F(Chains, ReportAFailureForItsOwnKernelAndRunTheOthers) {
  with_any_threads([](sycl::queue& /*without_handler*/) {
    std::vector<std::string> errors;
    const auto note = [&](const sycl::exception_list& list) {
      for (const std::exception_ptr& error : list) {
        try {
          std::rethrow_exception(error);
        } catch (const sycl::exception& thrown) {
          errors.emplace_back(thrown.what());
        }
      }
    };
    sycl::queue queue(sycl::cpu_selector_v, note, sycl::property::queue::in_order{});
    word* const first = allocate<word>(queue);
    word* const third = allocate<word>(queue);
    all_at_once(queue, [&] {
      queue.parallel_for(count, [=](sycl::id<1> i) { first[i] = now(first[i]); });
      queue.parallel_for<class fails_midway>(count, [=](sycl::id<1> i) {
        if (i >= count / 2 && first[i] != 0) lanewise_fail("on purpose");
      });
      queue.parallel_for(count, [=](sycl::id<1> i) { third[i] = now(first[i]); });
    });
    queue.throw_asynchronous();
    ASSERT_EQ(errors.size(), 1U);
    EXPECT_NE(errors[0].find("fails_midway failed: on purpose"), std::string::npos) << errors[0];
    EXPECT_TRUE(third[0] < first[count - 1] || !must_overlap(queue));
    for (int i = 0; i < count; ++i) ASSERT_GT(third[i], first[i]) << i;
  });
}

/// Returns whether another caller came while this one waited. It lies about memory as `now` does.
[[gnu::const, clang::optnone]] word meet(word /*needed_first*/) {
  static std::atomic<int> arrived{0};
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  for (++arrived; arrived < 2 && std::chrono::steady_clock::now() < end;) std::this_thread::yield();
  return arrived == 2 ? 1 : 0;
}

TEST_F(Chains, RunTheFewLongGroupsOfAFollowerSideBySide) {
  const auto print_meetings = [](sycl::queue& queue) {
    constexpr int half = 16 * count;
    word* const data = allocate<word>(queue, 2 * half);
    word* const met = allocate<word>(queue, 2);
    all_at_once(queue, [&] {
      queue.parallel_for(2 * half, [=](sycl::id<1> i) { data[i] = now(data[i]); });
      queue.parallel_for(2, [=](sycl::id<1> i) {
        met[i] = meet(std::accumulate(data + (i * half), data + ((i + 1) * half), word{0}));
      });
    });
    std::cerr << met[0] << met[1];
  };
  EXPECT_EXIT(with("4K", "2", print_meetings), testing::ExitedWithCode(0), "^11$");
}

TEST_F(Chains, GiveTheBenchmarksScans) {
  with_any_threads([](sycl::queue& queue) {
    namespace kernels = lanewise::bench::kernels;
    constexpr std::size_t length = std::size_t{16} * kernels::scan_lanes * kernels::scan_tile;
    word* const totals = allocate<word>(queue, length / kernels::scan_tile);
    word* const words = allocate<word>(queue, length);
    word* const sums = allocate<word>(queue, length);
    all_at_once(queue, [&] { kernels::prefix_sum(queue, sums, words, totals, length); });
    for (std::size_t i = 0; i < length; ++i) ASSERT_EQ(sums[i], word(i * (i + 1) / 2)) << i;

    auto* const in = allocate<float>(queue, length);
    auto* const out = allocate<float>(queue, length);
    for (std::size_t i = 0; i < length; ++i) in[i] *= i % 3 == 1 ? 1 : -1;
    all_at_once(queue, [&] { kernels::compaction(queue, out, in, totals, length); });
    for (std::size_t i = 0; i < length / 3; ++i) ASSERT_EQ(out[i], (3 * i) + 1) << i;
  });
}

/// The operands of one random kernel. The arrays differ, and have a margin of `count` on either side.
struct step {
  word* to;
  const word* from;
  int shift;
  int width;
};

/// Calls `each(i)` for every item, or `whole()` once, for one of the kinds of kernel.
template <typename Each, typename Whole> void take_step(unsigned kind, step s, Each each, Whole whole) {
  switch (kind) {
  case 0: return each([s](int i) { s.to[i] += 3 * s.from[i + s.shift]; });
  case 1: return each([s](int i) { s.to[i + s.shift] = s.from[i] + 1; });
  case 2: return each([s](int i) { s.to[i] ^= s.from[(i / s.width) + s.shift]; });
  case 3: return each([s](int i) { s.to[i] += s.from[(2 * i) - (i % s.width)]; });
  case 4: return each([s](int i) { s.to[i] -= s.from[count - i]; });
  case 5: return each([s](int i) { s.to[i] += s.from[i + static_cast<std::int8_t>(s.to[i])]; });
  case 6: return each([s](int i) { s.to[i] += s.from[s.to[i] % count]; });
  case 7:
    return each([s](int i) {
      for (int j = std::max(i - s.width, 0); j < std::min(i + s.width, count); ++j) s.to[i] += s.from[j];
    });
  case 8:
    return whole([s] {
      word sum = 0;
      for (int i = 0; i < count + s.shift && sum % 4096 != 1; ++i) s.to[i] = sum += s.from[i];
      s.to[count + count / 2] = sum;
    });
  case 9:
    return whole([s] {
      for (int i = 0; i < count - s.width; i += s.width)
        for (int j = 0; j < s.width; ++j) s.to[i + j + 1] += s.to[i + j] ^ s.from[i];
    });
  default: return whole([s] { s.to[s.width] += s.from[count / s.width]; });
  }
}

TEST_F(Chains, OfRandomKernelsGiveWhatPlainLoopsDo) {
  with_any_threads([](sycl::queue& queue) {
    constexpr int arrays = 3;
    constexpr int pitch = 3 * count;
    word* const actual = allocate<word>(queue, arrays * pitch);
    std::vector<word> expected(arrays * pitch);
    for (unsigned seed = 0; seed < 300; ++seed) {
      std::mt19937 random(seed);
      std::generate(expected.begin(), expected.end(), std::ref(random));
      std::copy(expected.begin(), expected.end(), actual);
      all_at_once(queue, [&] {
        for (int i = 0; i < 12; ++i) {
          const unsigned kind = random() % 2 == 0 ? random() % 2 : random() % 11;
          const unsigned to = random() % arrays;
          const unsigned from = (to + 1 + (random() % (arrays - 1))) % arrays;
          const int shift = static_cast<int>(random() % 600) - 300;
          const int width = 1 + static_cast<int>(random() % 9);
          const auto in = [&](word* memory) {
            return step{memory + (to * pitch) + count, memory + (from * pitch) + count, shift, width};
          };
          const auto launch = [&, is_grouped = random() % 2 == 0](auto item) {
            if (is_grouped)
              queue.parallel_for(sycl::nd_range<1>(count, 4),
                                 [=](sycl::nd_item<1> at) { item(at.get_global_id(0)); });
            else
              queue.parallel_for(count, [=](sycl::id<1> at) { item(at); });
          };
          take_step(kind, in(actual), launch, [&](auto task) { queue.single_task(task); });
          const auto loop = [](auto item) {
            for (int at = 0; at < count; ++at) item(at);
          };
          take_step(kind, in(expected.data()), loop, [](auto task) { task(); });
        }
      });
      ASSERT_TRUE(std::equal(expected.begin(), expected.end(), actual)) << "seed " << seed;
    }
  });
}

} // namespace
