// Runs a chain of kernels in alternating pieces, so that each finds in the cache what the last one touched.
//
// The kernels are the stages. A slice is the same fraction of every stage's units, and passes through the
// stages in order, on one thread if it can. A piece, which is one stage of one slice, may start once the
// footprints show that it conflicts with nothing that an earlier stage has yet to finish. So every byte sees
// its reads and writes in the order in which it would have seen them anyway.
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
    /// It has failed, or its loop has ended.
    bool is_over = false;
    /// How many slices, from the first on, have passed it.
    std::size_t passed = 0;
    /// Of the units after those. Worked out when it is needed.
    std::optional<region_list> unfinished;
  };

  struct slice {
    /// In parts of `scale_`.
    std::size_t from;
    std::size_t to;
    /// Its next stage, or `size()`.
    std::size_t stage = 0;
    std::uint32_t seat = 0;
    bool is_running = false;
  };

  /// In pieces.
  static std::size_t cacheful();
  static bool share_much(const region_list& quarter, const region_list& other_quarter);

  std::size_t unit_at(const stage& of, std::size_t part) const;
  bool is_empty(const slice& work) const;

  // These need the lock.
  void run_unlocked(std::unique_lock<std::mutex>& held, executor& place, const slice& work);
  void move_on(slice& moved);
  slice* choose(std::uint32_t seat);
  slice* find_ready(std::size_t index, std::optional<std::uint32_t> seat);
  bool is_ready(const slice& waiting);
  slice* cut_slice();
  void await_change(std::unique_lock<std::mutex>& held);

  static std::size_t cache_bytes_;
  static unsigned threads_;

  std::mutex mutex_;
  std::deque<stage> stages_;
  std::size_t scale_ = 1;
  /// Its room is reserved, so a slice stays where it is.
  std::vector<slice> slices_;
  /// Where the next slice starts, and its length.
  std::size_t cut_ = 0;
  std::size_t slice_parts_ = 1;
  std::uint64_t lap_start_;
  /// The slices that have stages left and are not running.
  std::size_t waiting_ = 0;
  std::size_t next_turn_ = 0;
  /// Pieces that have ended. Also read without the lock.
  std::atomic<std::size_t> ended_{0};
  std::condition_variable piece_ended_;
};

} // namespace lanewise::runtime::cpu
