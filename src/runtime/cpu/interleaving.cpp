#include "runtime/cpu/interleaving.hpp"

#include "runtime/core/environment.hpp"
#include "runtime/core/sanitizers.hpp"
#include "runtime/core/threads.hpp"

#include <algorithm>
#include <bitset>
#include <thread>

namespace lanewise::runtime::cpu {
namespace {

/// How many pieces for each thread fill the cache. A byte must outlast several before its last use.
constexpr std::size_t pieces_in_cache = 32;
/// A piece of this size takes long beside the choice of the next, and the prefetches that overshoot its end.
constexpr std::size_t least_piece_bytes = std::size_t{128} << 10;
/// A thread's last few pieces then fit in its own cache.
constexpr std::size_t most_piece_bytes = std::size_t{256} << 10;
/// They all watch the same few lines, and more have not been measured.
constexpr unsigned most_threads = 16;
/// Fits in `slice_state::needs`.
constexpr std::size_t most_slices = UINT16_MAX;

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

std::size_t interleaving::cacheful() { return threads_ * pieces_in_cache; }

void interleaving::configure(const caches& last_level, unsigned threads) {
  threads_ = threads;
  // Threads on several caches would miss each other's lines, and would all work in one node's memory at a
  // time.
  const bool pays = last_level.count == 1 && threads <= most_threads &&
                    last_level.bytes_each >= cacheful() * least_piece_bytes;
  cache_bytes_ = size_limit("LANEWISE_INTERLEAVE_ABOVE").value_or(pays ? last_level.bytes_each : SIZE_MAX);
}

bool interleaving::is_worth_leading(const kernel_launch& launch) {
  return cache_bytes_ != SIZE_MAX && launch.shape.groups[2] >= cacheful() && can_interleave(launch) &&
         launch_footprint(launch).outgrows(cache_bytes_);
}

bool interleaving::share_much(const region_list& quarter, const region_list& other_quarter) {
  return quarter.bytes_shared_with(other_quarter) > cache_bytes_ / 16;
}

std::shared_ptr<interleaving> interleaving::plan(const std::vector<const kernel_launch*>& launches) {
  std::vector<launch_footprint> chain;
  std::size_t gaining = 0;
  for (const kernel_launch* launch : launches) {
    if (!can_interleave(*launch)) break;
    launch_footprint next(*launch);
    next.look_up_allocations();
    const auto overlaps = [&](const launch_footprint& earlier) { return can_overlap(earlier, next); };
    // Reading what was only written saves nothing: to stay in the cache, those lines must first be fetched.
    const auto reads_again = [&](const launch_footprint& earlier) {
      return share_much(first_quarter(next).read(), first_quarter(earlier).read());
    };
    if (!std::all_of(chain.begin(), chain.end(), overlaps)) break;
    if (std::any_of(chain.begin(), chain.end(), reads_again)) gaining = chain.size() + 1;
    chain.push_back(next);
  }
  if (gaining == 0) return nullptr;
  chain.erase(chain.begin() + gaining, chain.end());
  return std::make_shared<interleaving>(chain);
}

interleaving::interleaving(const std::vector<launch_footprint>& footprints) {
  const std::size_t piece_bytes = std::clamp<std::size_t>(cache_bytes_ / cacheful(), 1, most_piece_bytes);
  std::size_t slices = 1;
  for (const launch_footprint& reach : footprints) {
    slices = std::max(slices, std::min({reach.bytes() / piece_bytes, reach.units(), most_slices}));
    stages_.emplace_back(reach);
  }
  slices_ = std::vector<std::atomic<slice_state>>(slices);
  for (stage& writer : stages_) {
    const region_list output = first_quarter(writer.reach).written();
    const auto reads_output = [&](const stage& other) {
      return &other != &writer && share_much(output, first_quarter(other.reach).read());
    };
    if (std::any_of(stages_.begin(), stages_.end(), reads_output)) writer.stores.keep_in_cache();
  }
}

// Slices.

std::size_t interleaving::unit_at(const stage& of, std::size_t slice) const {
  const std::size_t count = slices_.size();
  const std::size_t each = of.reach.units() / count;
  const std::size_t unit = (each * slice) + (((of.reach.units() % count * slice) + count - 1) / count);
  // Whole cache lines and whole vectors, when the units are the items of a range.
  return slice != count && each > 256 ? unit - (unit % 64) : unit;
}

bool interleaving::is_empty(std::size_t slice, std::size_t index) const {
  return unit_at(stages_[index], slice) == unit_at(stages_[index], slice + 1);
}

std::size_t interleaving::needs_of(std::size_t slice, std::size_t index) const {
  const stage& own = stages_[index];
  const region_list touched = own.reach.of(unit_at(own, slice), unit_at(own, slice + 1));
  std::size_t needs = slice + 1;
  while (index-- != 0) {
    const stage& earlier = stages_[index];
    const std::size_t end = earlier.reach.units();
    while (unit_at(earlier, needs) != end &&
           touched.conflicts_with(earlier.reach.of(unit_at(earlier, needs), end)))
      needs = std::min(needs + ((needs - slice + 1) / 2), slices_.size());
  }
  return needs;
}

std::size_t interleaving::passed(std::size_t index) {
  std::size_t known = stages_[index].passed.load(std::memory_order_acquire);
  std::size_t count = known;
  while (count != slices_.size() && slices_[count].load(std::memory_order_acquire).stage > index) ++count;
  if (count != known) stages_[index].passed.compare_exchange_strong(known, count, std::memory_order_acq_rel);
  return count;
}

// Choosing a piece.

/// Nothing if no piece can start.
std::optional<interleaving::piece> interleaving::choose(piece_list& own) {
  const std::size_t finished = passed(size() - 1);
  const std::size_t under_way = started_.load(std::memory_order_relaxed) - finished;
  // The stages take turns, so that one thread reads memory while another writes it.
  const std::size_t turn = next_turn_.load(std::memory_order_relaxed);
  const bool lags = under_way > cacheful() / 4;
  for (std::size_t tried = 0; tried < size(); ++tried) {
    const std::size_t index = lags ? size() - 1 - tried : (turn + tried) % size();
    if (index == 0 && under_way >= cacheful()) continue;
    if (const auto found = index == 0 ? start_slice() : take_own(own, index)) return found;
  }
  // Last, as another thread's lines may be far away, even where the system says that the cache is shared.
  const auto others = take_any();
  return others ? others : start_slice();
}

/// Only the oldest that waits for the stage is tried.
std::optional<interleaving::piece> interleaving::take_own(piece_list& own, std::size_t index) {
  for (;;) {
    const auto oldest =
        std::find_if(own.begin(), own.end(), [&](piece next) { return next.state.stage == index; });
    if (oldest == own.end() || !is_ready(*oldest)) return std::nullopt;
    const piece found = *oldest;
    own.erase(oldest);
    if (claim(found)) return found;
  }
}

std::optional<interleaving::piece> interleaving::take_any() {
  std::bitset<most_stages> is_held_up;
  const std::size_t first = passed(size() - 1);
  for (std::size_t slice = first, end = started_.load(std::memory_order_relaxed); slice < end; ++slice) {
    const piece next{slice, slices_[slice].load(std::memory_order_acquire)};
    if (!waits(next.state) || is_held_up[next.state.stage]) continue;
    is_held_up[next.state.stage] = !is_ready(next);
    if (!is_held_up[next.state.stage] && claim(next)) return next;
  }
  return std::nullopt;
}

std::optional<interleaving::piece> interleaving::start_slice() {
  for (std::size_t next = started_.load(std::memory_order_relaxed); next != slices_.size();)
    if (started_.compare_exchange_weak(next, next + 1, std::memory_order_relaxed)) return piece{next, {}};
  return std::nullopt;
}

bool interleaving::is_ready(piece waiting) {
  const std::size_t index = waiting.state.stage;
  return passed(index - 1) >= waiting.state.needs &&
         (!stages_[index].reach.is_resumable() || passed(index) >= waiting.slice);
}

bool interleaving::claim(piece waiting) {
  const slice_state running{waiting.state.needs, waiting.state.stage, true};
  return slices_[waiting.slice].compare_exchange_strong(waiting.state, running, std::memory_order_acquire);
}

/// Whoever is running a slice sees to its later stages.
bool interleaving::has_pieces_left() {
  return std::any_of(slices_.begin() + passed(size() - 1), slices_.end(),
                     [&](const auto& state) { return waits(state.load(std::memory_order_relaxed)); });
}

// Running pieces.

void interleaving::take_part(executor& place) {
  // Nobody says when a piece becomes ready, as a wait is rare and mostly brief.
  constexpr std::chrono::microseconds nap{200};
  piece_list own;
  // Now, so that nothing throws while this thread holds a slice.
  if (passed(size() - 1) != slices_.size()) own.reserve(slices_.size() * size());
  for (;;) {
    std::optional<piece> work;
    const auto has_answer = [&] { return (work = choose(own)) || !has_pieces_left(); };
    if (!has_answer() && !spin_until(has_answer)) {
      while (!has_answer()) std::this_thread::sleep_for(nap);
    }
    if (!work) return;
    next_turn_.store(work->state.stage + 1, std::memory_order_relaxed);
    run(place, *work);
    move_on(*work, own);
  }
}

void interleaving::run(executor& place, piece work) {
  stage& of = stages_[work.state.stage];
  const std::size_t first = unit_at(of, work.slice);
  const std::size_t last = unit_at(of, work.slice + 1);
  if (first == last || of.is_over) return;
  order_for_tsan();
  try {
    if (of.reach.is_resumable()) {
      of.progress.stop = last;
      place.resume(of.reach.launch(), of.progress);
      of.is_over = of.progress.done != last;
    } else {
      place.run(of.reach.launch(), first, last, of.stores);
    }
  } catch (...) {
    if (!of.is_over.exchange(true)) of.error = std::current_exception();
  }
  order_for_tsan();
}

void interleaving::move_on(piece done, piece_list& own) {
  std::size_t index = done.state.stage + 1;
  while (index != size() && is_empty(done.slice, index)) ++index;
  const std::size_t needs = index == size() ? 0 : needs_of(done.slice, index);
  const piece next{done.slice, {static_cast<std::uint16_t>(needs), static_cast<std::uint8_t>(index), false}};
  slices_[next.slice].store(next.state, std::memory_order_release);
  const auto is_later = [&](piece other) { return other.slice > next.slice; };
  if (index != size()) own.insert(std::find_if(own.begin(), own.end(), is_later), next);
}

/// TSan sees the lock, but not the atomics of a runtime that was built without it.
void interleaving::order_for_tsan() {
  if (under_tsan()) lock_quickly(tsan_mutex_);
}

} // namespace lanewise::runtime::cpu
