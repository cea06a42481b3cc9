// How threads share out a job's units without a lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace lanewise::runtime::cpu {

/// The units from `first` to before `last`.
struct claim {
  std::size_t first = 0;
  std::size_t last = 0;

  std::size_t size() const { return last - first; }
};

/// A counter is reused and never freed, so a thread that comes late needs no permission to ask it for work.
/// It gets nothing, or units of a later job. That job then lasts at least until the thread has reported them.
class alignas(64) claim_counter {
public:
  /// For fewer than 2^63 units, once all the last job's have been reported.
  void open(std::size_t units) {
    units_ = units;
    unreported_.store(units, std::memory_order_relaxed);
    left_.store(static_cast<std::int64_t>(units), std::memory_order_release);
  }

  /// Only for a thread that has units to report.
  std::size_t units() const { return units_; }

  /// A claim for one of `threads`, or 0 if nothing is left. Claims shrink as the work runs out: long ones
  /// cost little, and short ones at the end even out the load.
  std::size_t share(unsigned threads) const {
    const std::int64_t left = left_.load(std::memory_order_relaxed);
    if (left <= 0) return 0;
    if (threads == 1) return left;
    const std::size_t count = std::max<std::size_t>(left / (std::int64_t{4} * threads), 1);
    // Whole cache lines and whole vectors, when the units are the items of a range.
    return count > 256 ? count - (count % 64) : count;
  }

  /// Up to `count` units, which follow all those taken before.
  claim take(std::size_t count) {
    if (count == 0) return {};
    return front_of(left_.fetch_sub(static_cast<std::int64_t>(count), std::memory_order_acquire), count);
  }
  claim take_rest() { return front_of(left_.exchange(0, std::memory_order_acquire), SIZE_MAX); }

  /// Returns whether these units were the last to be done.
  bool report(std::size_t done) { return unreported_.fetch_sub(done, std::memory_order_acq_rel) == done; }

private:
  claim front_of(std::int64_t left, std::size_t count) const {
    if (left <= 0) return {};
    const std::size_t first = units_ - left;
    return {first, first + std::min<std::size_t>(count, left)};
  }

  /// Falls below zero when more is asked for than there is.
  std::atomic<std::int64_t> left_{0};
  std::atomic<std::size_t> unreported_{0};
  std::size_t units_ = 0;
};

} // namespace lanewise::runtime::cpu
