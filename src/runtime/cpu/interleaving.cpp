#include "runtime/cpu/interleaving.hpp"

#include "runtime/core/environment.hpp"
#include "runtime/core/threads.hpp"

#include <algorithm>

namespace lanewise::runtime::cpu {
namespace {

/// How many pieces for each thread fill the cache. A byte must outlast several before its last use.
constexpr std::size_t pieces_in_cache = 32;
/// A piece of this size takes long beside the choice of the next, and the prefetches that overshoot its end.
constexpr std::size_t least_piece_bytes = std::size_t{128} << 10;
constexpr std::size_t most_piece_bytes = std::size_t{1} << 20;

bool can_interleave(const kernel_launch& launch) {
  return launch_footprint::exists_for(launch) && launch.workspace == nullptr && !launch.identifies_items &&
         (launch.compiled->flags & detail::compiled_kernel::private_variables) == 0;
}

region_list first_quarter(const launch_footprint& reach) { return reach.of(0, (reach.units() + 3) / 4); }

/// Whether `later` can be well under way when `earlier` is half done.
bool can_overlap(const launch_footprint& earlier, const launch_footprint& later) {
  return !first_quarter(later).conflicts_with(earlier.of(earlier.units() / 2, earlier.units()));
}

} // namespace

std::size_t interleaving::cache_bytes_ = SIZE_MAX;
unsigned interleaving::threads_ = 1;

void interleaving::configure(const caches& last_level, unsigned threads) {
  threads_ = threads;
  // Threads on several caches would miss each other's lines, and would all work in one node's memory at a
  // time.
  const bool pays =
      last_level.count == 1 && last_level.bytes_each >= threads * pieces_in_cache * least_piece_bytes;
  cache_bytes_ = size_limit("LANEWISE_INTERLEAVE_ABOVE").value_or(pays ? last_level.bytes_each : SIZE_MAX);
}

bool interleaving::is_worth_leading(const kernel_launch& launch) {
  return cache_bytes_ != SIZE_MAX && launch.shape.groups[2] >= threads_ * pieces_in_cache &&
         can_interleave(launch) && launch_footprint(launch).outgrows(cache_bytes_);
}

std::shared_ptr<interleaving> interleaving::plan(const std::vector<const kernel_launch*>& launches) {
  std::vector<launch_footprint> chain;
  std::size_t gaining = 0;
  for (const kernel_launch* launch : launches) {
    if (!can_interleave(*launch)) break;
    launch_footprint next(*launch);
    next.look_up_allocations();
    const auto overlaps = [&](const launch_footprint& earlier) { return can_overlap(earlier, next); };
    const auto shares_much = [&](const launch_footprint& earlier) {
      return first_quarter(next).bytes_shared_with(first_quarter(earlier)) > cache_bytes_ / 16;
    };
    if (!std::all_of(chain.begin(), chain.end(), overlaps)) break;
    if (std::any_of(chain.begin(), chain.end(), shares_much)) gaining = chain.size() + 1;
    chain.push_back(next);
  }
  if (gaining == 0) return nullptr;
  chain.erase(chain.begin() + gaining, chain.end());
  return std::make_shared<interleaving>(chain);
}

interleaving::interleaving(const std::vector<launch_footprint>& footprints) : lap_start_(now_nanoseconds()) {
  const std::size_t piece_bytes =
      std::clamp<std::size_t>(cache_bytes_ / threads_ / pieces_in_cache, 1, most_piece_bytes);
  for (const launch_footprint& reach : footprints) {
    pieces_ = std::max(pieces_, reach.bytes() / piece_bytes);
    // So that nothing can throw while pieces run.
    stages_.emplace_back(reach).running.reserve(threads_);
  }
}

void interleaving::take_part(executor& place) {
  const auto has_units = [](const stage& one) { return one.next != one.reach.units(); };
  std::unique_lock held = lock_quickly(mutex_);
  while (std::any_of(stages_.begin(), stages_.end(), has_units)) {
    const std::optional<piece> work = take_piece();
    if (!work) {
      await_change(held);
      continue;
    }
    held.unlock();
    std::exception_ptr error;
    try {
      run(place, *work);
    } catch (...) {
      error = std::current_exception();
    }
    held = lock_quickly(mutex_);
    stage& of = *work->of;
    if (!of.error) of.error = error;
    if (error || (of.reach.is_resumable() && of.progress.done != work->last)) of.next = of.reach.units();
    of.running.erase(std::find(of.running.begin(), of.running.end(), work->first));
    of.unfinished.reset();
    ended_.fetch_add(1, std::memory_order_relaxed);
    piece_ended_.notify_all();
  }
}

void interleaving::run(executor& place, piece work) {
  stage& of = *work.of;
  if (!of.reach.is_resumable()) return place.run(of.reach.launch(), work.first, work.last, of.stores);
  of.progress.stop = work.last;
  place.resume(of.reach.launch(), of.progress);
}

/// The stages take turns, so that one thread reads memory while another writes it.
std::optional<interleaving::piece> interleaving::take_piece() {
  const bool catches_up = last_stage_lags();
  for (std::size_t tried = 0; tried < size(); ++tried) {
    const std::size_t index = catches_up ? size() - 1 - tried : (next_turn_ + tried) % size();
    if (!may_go_on(index)) continue;
    stage& chosen = stages_[index];
    const piece taken{&chosen, chosen.next, end_of_piece(chosen)};
    chosen.running.push_back(taken.first);
    chosen.next = taken.last;
    chosen.next_piece.reset();
    next_turn_ = index + 1;
    lengthen_brief_pieces();
    return taken;
  }
  return std::nullopt;
}

bool interleaving::may_go_on(std::size_t index) {
  stage& asked = stages_[index];
  if (asked.next == asked.reach.units() || (asked.reach.is_resumable() && !asked.running.empty()))
    return false;
  return std::none_of(stages_.begin(), stages_.begin() + index, [&](stage& earlier) {
    const std::size_t first = earlier.running.empty() ? earlier.next : earlier.running.front();
    if (first == earlier.reach.units()) return false;
    if (!earlier.unfinished) earlier.unfinished = earlier.reach.of(first, earlier.reach.units());
    if (!asked.next_piece) asked.next_piece = asked.reach.of(asked.next, end_of_piece(asked));
    return asked.next_piece->conflicts_with(*earlier.unfinished);
  });
}

std::size_t interleaving::end_of_piece(const stage& of) const {
  std::size_t length = std::max<std::size_t>(of.reach.units() / pieces_, 1);
  // Whole cache lines and whole vectors, when the units are the items of a range.
  if (length > 256) length -= length % 64;
  return of.next + std::min(length, of.reach.units() - of.next);
}

/// By a quarter of the cache. That happens when a thread loses its core in the middle of a piece.
bool interleaving::last_stage_lags() const {
  const auto pieces_taken = [&](const stage& one) { return 1.0 * one.next / one.reach.units() * pieces_; };
  return pieces_taken(stages_.front()) - pieces_taken(stages_.back()) > threads_ * pieces_in_cache / 4.0;
}

/// A footprint with wide gaps makes a kernel seem to have more work than it has.
void interleaving::lengthen_brief_pieces() {
  constexpr std::size_t lap = 32;
  constexpr std::uint64_t brief_nanoseconds = 4000;
  if (++taken_ % lap != 0) return;
  const std::uint64_t now = now_nanoseconds();
  if ((now - std::exchange(lap_start_, now)) * threads_ >= lap * brief_nanoseconds) return;
  pieces_ = (pieces_ + 1) / 2;
  for (stage& each : stages_) each.next_piece.reset();
}

void interleaving::await_change(std::unique_lock<std::mutex>& held) {
  const std::size_t seen = ended_.load(std::memory_order_relaxed);
  const auto has_changed = [&] { return ended_.load(std::memory_order_relaxed) != seen; };
  held.unlock();
  spin_until(has_changed);
  held = lock_quickly(mutex_);
  piece_ended_.wait(held, has_changed);
}

} // namespace lanewise::runtime::cpu
