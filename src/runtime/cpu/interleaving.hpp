// Runs a chain of kernels in alternating pieces, so that each finds in the cache what the last one touched.
//
// A piece may start once the footprints show that it conflicts with nothing that an earlier kernel has yet to
// finish. So every byte sees its reads and writes in the order in which it would have seen them anyway.
#pragma once

#include "runtime/cpu/caches.hpp"
#include "runtime/cpu/executor.hpp"
#include "runtime/cpu/footprint.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace lanewise::runtime::cpu {

class interleaving {
public:
  static constexpr std::size_t most_stages = 8;

  /// Sets how large a launch must be from the caches, or from LANEWISE_INTERLEAVE_ABOVE.
  static void configure(const caches& last_level, unsigned threads);
  static bool is_worth_leading(const kernel_launch& launch);

  /// Takes as many of the launches, from the first on, as gain by it. Null unless that is at least two. Each
  /// must live until `take_part` has returned.
  static std::shared_ptr<interleaving> plan(const std::vector<const kernel_launch*>& launches);
  /// For `plan`.
  explicit interleaving(const std::vector<launch_footprint>& footprints);

  std::size_t size() const { return stages_.size(); }
  /// Runs pieces until none is left to start. Any number of threads may call it, and one is enough.
  void take_part(executor& place);
  /// Once they have all returned: what a kernel threw. The rest of that kernel was then skipped.
  std::exception_ptr error_of(std::size_t index) const { return stages_[index].error; }

private:
  struct stage {
    explicit stage(const launch_footprint& reach) : reach(reach), stores(reach.units()) {}

    const launch_footprint reach;
    store_policy stores;
    detail::loop_progress progress;
    std::exception_ptr error;
    /// The first unit that nobody has taken.
    std::size_t next = 0;
    /// The first units of the pieces that are running, in order.
    std::vector<std::size_t> running;
    // Worked out when they are needed.
    std::optional<region_list> next_piece;
    std::optional<region_list> unfinished;
  };

  struct piece {
    stage* of;
    std::size_t first;
    std::size_t last;
  };

  // These need the lock.
  std::optional<piece> take_piece();
  bool may_go_on(std::size_t index);
  std::size_t end_of_piece(const stage& of) const;
  bool last_stage_lags() const;
  void lengthen_brief_pieces();
  void await_change(std::unique_lock<std::mutex>& held);

  void run(executor& place, piece work);

  static std::size_t cache_bytes_;
  static unsigned threads_;

  std::mutex mutex_;
  std::deque<stage> stages_;
  /// How many pieces each stage is cut into.
  std::size_t pieces_ = 1;
  std::size_t next_turn_ = 0;
  std::size_t taken_ = 0;
  std::uint64_t lap_start_ = 0;
  /// Pieces that have ended. Also read without the lock.
  std::atomic<std::size_t> ended_{0};
  std::condition_variable piece_ended_;
};

} // namespace lanewise::runtime::cpu
