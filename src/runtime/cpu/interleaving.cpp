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
constexpr std::size_t most_slices = std::size_t{1} << 14;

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
  const bool pays = last_level.count == 1 && last_level.bytes_each >= cacheful() * least_piece_bytes;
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

interleaving::interleaving(const std::vector<launch_footprint>& footprints) : lap_start_(now_nanoseconds()) {
  const std::size_t piece_bytes = std::clamp<std::size_t>(cache_bytes_ / cacheful(), 1, most_piece_bytes);
  for (const launch_footprint& reach : footprints) {
    scale_ = std::max(scale_, std::min({reach.bytes() / piece_bytes, reach.units(), most_slices}));
    stages_.emplace_back(reach);
  }
  slices_.reserve(scale_);
  for (stage& writer : stages_) {
    const region_list output = first_quarter(writer.reach).written();
    const auto reads_output = [&](const stage& other) {
      return &other != &writer && share_much(output, first_quarter(other.reach).read());
    };
    if (std::any_of(stages_.begin(), stages_.end(), reads_output)) writer.stores.keep_in_cache();
  }
}

std::size_t interleaving::unit_at(const stage& of, std::size_t part) const {
  const std::size_t units = of.reach.units();
  const std::size_t unit = (units / scale_ * part) + (((units % scale_ * part) + scale_ - 1) / scale_);
  // Whole cache lines and whole vectors, when the units are the items of a range.
  return part != scale_ && units / scale_ > 256 ? unit - (unit % 64) : unit;
}

bool interleaving::is_empty(const slice& work) const {
  return unit_at(stages_[work.stage], work.from) == unit_at(stages_[work.stage], work.to);
}

void interleaving::take_part(executor& place) {
  std::unique_lock held = lock_quickly(mutex_);
  while (cut_ != scale_ || waiting_ != 0) {
    slice* const work = choose(place.id());
    if (work == nullptr) {
      await_change(held);
      continue;
    }
    --waiting_;
    work->is_running = true;
    work->seat = place.id();
    next_turn_ = work->stage + 1;
    if (!stages_[work->stage].is_over && !is_empty(*work)) run_unlocked(held, place, *work);
    work->is_running = false;
    move_on(*work);
    ended_.fetch_add(1, std::memory_order_relaxed);
    piece_ended_.notify_all();
  }
}

void interleaving::run_unlocked(std::unique_lock<std::mutex>& held, executor& place, const slice& work) {
  stage& of = stages_[work.stage];
  const std::size_t last = unit_at(of, work.to);
  std::exception_ptr error;
  held.unlock();
  try {
    if (of.reach.is_resumable()) {
      of.progress.stop = last;
      place.resume(of.reach.launch(), of.progress);
    } else {
      place.run(of.reach.launch(), unit_at(of, work.from), last, of.stores);
    }
  } catch (...) {
    error = std::current_exception();
  }
  held = lock_quickly(mutex_);
  if (!of.error) of.error = error;
  of.is_over = of.error || (of.reach.is_resumable() && of.progress.done != last);
}

void interleaving::move_on(slice& moved) {
  ++moved.stage;
  while (moved.stage != size() && is_empty(moved)) ++moved.stage;
  if (moved.stage != size()) ++waiting_;
  for (std::size_t index = 0; index < moved.stage; ++index) {
    stage& left = stages_[index];
    for (; left.passed != slices_.size() && slices_[left.passed].stage > index; ++left.passed)
      left.unfinished.reset();
  }
}

/// Null if no piece can start.
interleaving::slice* interleaving::choose(std::uint32_t seat) {
  const std::size_t under_way = slices_.size() - stages_.back().passed;
  // The stages take turns, so that one thread reads memory while another writes it.
  const bool lags = under_way > cacheful() / 4;
  for (std::size_t tried = 0; tried < size(); ++tried) {
    const std::size_t index = lags ? size() - 1 - tried : (next_turn_ + tried) % size();
    slice* const own = index != 0 ? find_ready(index, seat) : under_way < cacheful() ? cut_slice() : nullptr;
    if (own != nullptr) return own;
  }
  // Another thread's lines may be far away, even where the system says that the cache is shared.
  for (std::size_t index = size() - 1; index != 0; --index)
    if (slice* const others = find_ready(index, std::nullopt)) return others;
  return cut_slice();
}

/// Only the first slice that waits for the stage is tried, of the seat's own or of all.
interleaving::slice* interleaving::find_ready(std::size_t index, std::optional<std::uint32_t> seat) {
  const std::size_t first = stages_[index].passed;
  const std::size_t end = seat ? std::min(slices_.size(), first + cacheful()) : slices_.size();
  for (std::size_t place = first; place < end; ++place) {
    slice& next = slices_[place];
    if (next.stage != index || next.is_running || next.seat != seat.value_or(next.seat)) continue;
    return (place == first || !stages_[index].reach.is_resumable()) && is_ready(next) ? &next : nullptr;
  }
  return nullptr;
}

bool interleaving::is_ready(const slice& waiting) {
  const stage& own = stages_[waiting.stage];
  const region_list piece = own.reach.of(unit_at(own, waiting.from), unit_at(own, waiting.to));
  return std::none_of(stages_.begin(), stages_.begin() + waiting.stage, [&](stage& earlier) {
    const std::size_t first =
        unit_at(earlier, earlier.passed == slices_.size() ? cut_ : slices_[earlier.passed].from);
    if (first == earlier.reach.units()) return false;
    if (!earlier.unfinished) earlier.unfinished = earlier.reach.of(first, earlier.reach.units());
    return piece.conflicts_with(*earlier.unfinished);
  });
}

/// Null after the last.
interleaving::slice* interleaving::cut_slice() {
  if (cut_ == scale_) return nullptr;
  // A footprint with wide gaps makes a kernel seem to have more work than it has.
  constexpr std::size_t lap = 16;
  constexpr std::uint64_t brief_nanoseconds = 4000;
  if (slices_.size() % lap == lap - 1) {
    const std::uint64_t now = now_nanoseconds();
    if ((now - std::exchange(lap_start_, now)) * threads_ < lap * size() * brief_nanoseconds)
      slice_parts_ *= 2;
  }
  const std::size_t from = std::exchange(cut_, std::min(cut_ + slice_parts_, scale_));
  ++waiting_;
  return &slices_.emplace_back(slice{from, cut_});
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
