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
    std::atomic<bool> is_over{false};
    /// At least so many slices, from the first on, have passed it.
    alignas(64) std::atomic<std::size_t> passed{0};
  };

  /// A thread takes a piece by exchanging this. With a lock, sixteen threads would spend their time queueing.
  struct alignas(4) slice_state {
    /// How many slices must have passed the earlier stages.
    std::uint16_t needs;
    /// The next, or `size()`.
    std::uint8_t stage;
    bool is_running;
  };

  struct piece {
    std::size_t slice;
    slice_state state;
  };
  /// The next pieces of the slices that a thread has run, oldest first. Others may have taken some since.
  using piece_list = std::vector<piece>;

  /// In pieces.
  static std::size_t cacheful();
  static bool share_much(const region_list& quarter, const region_list& other_quarter);

  std::size_t unit_at(const stage& of, std::size_t slice) const;
  bool is_empty(std::size_t slice, std::size_t index) const;
  std::size_t needs_of(std::size_t slice, std::size_t index) const;
  std::size_t passed(std::size_t index);

  std::optional<piece> choose(piece_list& own);
  std::optional<piece> take_own(piece_list& own, std::size_t index);
  std::optional<piece> take_any();
  std::optional<piece> start_slice();
  bool is_ready(piece waiting);
  bool claim(piece waiting);
  bool waits(slice_state state) const {
    return state.stage != 0 && state.stage != size() && !state.is_running;
  }
  bool has_pieces_left();

  void run(executor& place, piece work);
  void move_on(piece done, piece_list& own);
  void order_for_tsan();

  static std::size_t cache_bytes_;
  static unsigned threads_;

  std::deque<stage> stages_;
  std::vector<std::atomic<slice_state>> slices_;
  std::mutex tsan_mutex_;
  alignas(64) std::atomic<std::size_t> started_{0};
  std::atomic<std::size_t> next_turn_{0};
};

} // namespace lanewise::runtime::cpu
