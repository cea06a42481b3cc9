// The footprints that the plugin gives kernels, against what the kernels' source says.
#include "runtime/cpu/footprint.hpp"

#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <set>

using namespace lanewise::runtime;
using namespace lanewise::detail;
namespace esimd = sycl::ext::intel::esimd;

namespace {

template <typename Entry, typename Kernel>
kernel_launch launch_with(const Kernel& kernel, std::size_t groups, std::size_t group_size = 1) {
  // The runtime has only this pointer, so what the plugin adds later is not folded away.
  auto* const volatile compiled = Entry::get().compiled;
  return {&Entry::get(), compiled(),   {{1, 1, groups}, {1, 1, group_size}, {}, 1, nullptr}, 0,
          &kernel,       sizeof kernel};
}

template <typename Kernel> kernel_launch over_range(const Kernel& kernel) {
  return launch_with<range_entry<unnamed_kernel, Kernel, 1>>(kernel, 100);
}
template <typename Kernel> kernel_launch in_groups_of_4(const Kernel& kernel) {
  return launch_with<nd_range_entry<unnamed_kernel, Kernel, 1>>(kernel, 100, 4);
}
template <typename Kernel> kernel_launch as_task(const Kernel& kernel) {
  return launch_with<task_entry<unnamed_kernel, Kernel>>(kernel, 1);
}

class Footprints : public testing::Test {
protected:
  using texts = std::set<std::string>;
  static constexpr int count = 1 << 14;

  void TearDown() override { sycl::free(data_, queue_); }

  /// Of units 10 to 19, in whole elements of `data_`.
  texts regions(const kernel_launch& launch) const {
    if (!cpu::launch_footprint::exists_for(launch)) return {"none"};
    cpu::launch_footprint reach(launch);
    reach.look_up_allocations();
    const auto element = [&](std::uintptr_t address) {
      return std::to_string((address - reinterpret_cast<std::uintptr_t>(data_)) / sizeof(int));
    };
    texts found;
    for (const cpu::region& next : reach.of(10, 20)) {
      const bool is_vast = next.last - next.first > 4 * count;
      found.insert((next.is_written ? "writes " : "reads ") +
                   (is_vast ? "anywhere" : element(next.first) + " to " + element(next.last)));
    }
    return found;
  }

  sycl::queue queue_{sycl::cpu_selector_v};
  int* const data_ = sycl::malloc_shared<int>(count, queue_);
};

TEST_F(Footprints, FollowTheItemsOfARange) {
  const auto neighbours = [to = data_, from = data_ + 1000](sycl::id<1> i) {
    to[i] = from[i - 1] + from[i + 2];
  };
  EXPECT_EQ(regions(over_range(neighbours)), (texts{"writes 10 to 19", "reads 1009 to 1021"}));
  const auto backwards = [to = data_, last = 99, step = 3](sycl::id<1> i) { to[(last - int(i)) * step] = 1; };
  EXPECT_EQ(regions(over_range(backwards)), texts{"writes 240 to 267"});
  const auto clamped = [to = data_, most = 7](sycl::id<1> i) { to[i + 50] = to[std::min(int(i) / 2, most)]; };
  EXPECT_EQ(regions(over_range(clamped)), (texts{"writes 60 to 69", "reads 5 to 7"}));
  const auto shifted = [to = data_ + 50, middle = 15](sycl::id<1> i) { to[(int(i) - middle) >> 1] = 1; };
  EXPECT_EQ(regions(over_range(shifted)), texts{"writes 47 to 52"});
}

TEST_F(Footprints, FollowGroupsLoopsAndBlocks) {
  const auto rows = [to = data_, from = data_ + 8000, width = 64](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL {
    const std::size_t row = item.get_global_id(0);
    esimd::simd<int, 16> sums = 0;
    for (int i = 0; i < width; i += 16) sums += esimd::block_load<int, 16>(from + (row * width) + i);
    esimd::block_store(to + (row * 16), sums);
  };
  EXPECT_EQ(regions(in_groups_of_4(rows)), (texts{"writes 640 to 1279", "reads 10560 to 13119"}));
  const auto copies = [to = data_, from = data_ + 1000, bytes = std::size_t{6}](sycl::id<1> i) {
    std::memcpy(to + (2 * i), from + (4 * i), bytes);
  };
  EXPECT_EQ(regions(over_range(copies)), (texts{"writes 20 to 39", "reads 1040 to 1077"}));
}

TEST_F(Footprints, AnIndexFromDataStaysInAnAllocationOnlyIfItIsAddedToItsStart) {
  const auto scatters = [](int* to, const int* places) { return [=](sycl::id<1> i) { to[places[i]] = 1; }; };
  EXPECT_EQ(regions(over_range(scatters(data_, data_))), (texts{"reads 10 to 19", "writes 0 to 16383"}));
  EXPECT_EQ(regions(over_range(scatters(data_ + 1, data_))), (texts{"reads 10 to 19", "writes anywhere"}));
  const auto by_byte = [to = data_ + 1000, from = data_](sycl::id<1> i) { to[from[i] & 255] = 1; };
  EXPECT_EQ(regions(over_range(by_byte)), (texts{"reads 10 to 19", "writes 1000 to 1255"}));
}

TEST_F(Footprints, AreWithheldWhereTheKernelMayDoMore) {
  const texts none{"none"};
  int* const data = data_;
  EXPECT_EQ(regions(over_range([=](sycl::id<1> i) { __atomic_fetch_add(data + i, 1, __ATOMIC_RELAXED); })),
            none);
  EXPECT_EQ(regions(over_range([=](sycl::id<1> i) { data[i] = *static_cast<volatile int*>(data); })), none);
  EXPECT_EQ(regions(over_range([=](sycl::id<1> i) { data[i] = std::printf("%d", data[i]); })), none);
  EXPECT_EQ(regions(over_range([=](sycl::id<1> i) { *reinterpret_cast<int**>(data)[i] = 1; })), none);
  EXPECT_EQ(regions(in_groups_of_4([=](sycl::nd_item<1> item) {
              data[item.get_global_id(0)] = 1;
              item.barrier();
            })),
            none);
}

TEST_F(Footprints, ATasksLoopPausesAndGoesOn) {
  const auto scan = [data = data_, total = data_ + 500, length = 100, limit = 1000] {
    int sum = 0;
    for (int i = 0; i < length && sum < limit; ++i) data[i] = sum += data[i];
    *total = sum;
  };
  const kernel_launch launch = as_task(scan);
  ASSERT_EQ(regions(launch), (texts{"reads 10 to 19", "writes 10 to 19", "writes 500 to 500"}));
  ASSERT_TRUE(cpu::launch_footprint(launch).is_resumable());
  EXPECT_EQ(cpu::launch_footprint(launch).units(), 100U);

  std::iota(data_, data_ + count, 0);
  loop_progress progress;
  const auto resume_until = [&](std::uint64_t stop) {
    cpu_cursor cursor{{&launch.shape, {}, {}}, 1, false};
    progress.stop = stop;
    launch.compiled->reach->resume(&scan, cursor, progress);
    return std::vector<int>{int(progress.done), data_[stop - 1], data_[stop], data_[500]};
  };
  EXPECT_EQ(resume_until(5), (std::vector{5, 10, 5, 500}));
  EXPECT_EQ(resume_until(6), (std::vector{6, 15, 6, 500}));
  EXPECT_EQ(resume_until(40), (std::vector{40, 780, 40, 500}));
  EXPECT_EQ(resume_until(60), (std::vector{40, 59, 60, 1035}));
}

TEST_F(Footprints, ATaskRunsWholeIfItsLoopNeedsMoreThanItCarries) {
  const auto reads_first = [data = data_, length = 100] {
    const int first = data[0];
    for (int i = 0; i < length; ++i) data[i] += first;
  };
  const auto has_array = [data = data_, length = 100] {
    int recent[64] = {};
    for (int i = 0; i < length; ++i) data[i] = std::exchange(recent[data[i] & 63], i);
  };
  for (const kernel_launch& launch : {as_task(reads_first), as_task(has_array)}) {
    ASSERT_TRUE(cpu::launch_footprint::exists_for(launch));
    EXPECT_FALSE(cpu::launch_footprint(launch).is_resumable());
  }
}

TEST_F(Footprints, AnIndexCarriedFromAnEarlierIterationIsNotThisOnes) {
  const auto marks_last_odd = [marks = data_, from = data_ + 1000, length = std::size_t{100}] {
    std::size_t last_odd = 0;
    for (std::size_t i = 0; i < length; ++i) {
      ++marks[last_odd];
      if (from[i] % 2 != 0) last_odd = i;
    }
  };
  EXPECT_EQ(regions(as_task(marks_last_odd)),
            (texts{"reads 1010 to 1019", "reads 0 to 16383", "writes 0 to 16383"}));
}

} // namespace
