#include "runtime/core/access_history.hpp"

#include <algorithm>
#include <iterator>

namespace lanewise::runtime {
namespace {

using use = access_history::use;

template <typename Predicate> void erase_where(std::vector<use>& list, Predicate unwanted) {
  list.erase(std::remove_if(list.begin(), list.end(), unwanted), list.end());
}

/// The checker must hear of every dependency, even on a command that happens to be complete.
bool can_forget(const use& earlier) { return earlier.user->is_complete() && active_checker() == nullptr; }

/// Also forgets the uses that are over, and those that later commands will wait for through this one.
void order_after(std::vector<use>& earlier, submission& batch, const command_ptr& user,
                 const buffer_access& access) {
  erase_where(earlier, [&](const use& next) {
    if (can_forget(next)) return true;
    if (access.holder != std::thread::id() && access.holder == next.holder) return false;
    batch.order(next.user, user);
    return access.writes;
  });
}

} // namespace

void access_history::record(submission& batch, const command_ptr& user, const buffer_access& access) {
  if (access.begin == access.end) return;
  const auto end = split_at(access.end);
  const auto first = split_at(access.begin);
  for (auto next = first; next != end;) {
    segment& bytes = next->second;
    order_after(bytes.writers, batch, user, access);
    if (access.writes) order_after(bytes.readers, batch, user, access);
    (access.writes ? bytes.writers : bytes.readers).push_back({user, access.memory, access.holder});
    // Readers do not look at each other, so their list is tidied only when it has doubled.
    const bool tidy = access.writes || bytes.readers.size() > bytes.readers_worth_pruning;
    if (tidy) {
      erase_where(bytes.readers, can_forget);
      bytes.readers_worth_pruning = 2 * bytes.readers.size();
    }
    next = tidy && next != first ? join_if_alike(next) : std::next(next);
  }
  if (segments_.size() > segments_worth_pruning_) prune();
}

std::vector<use> access_history::collect(std::vector<use> segment::* kind) const {
  std::vector<use> found;
  for (const auto& [start, bytes] : segments_)
    found.insert(found.end(), (bytes.*kind).begin(), (bytes.*kind).end());
  return found;
}

access_history::segment_map::iterator access_history::split_at(std::size_t offset) {
  const auto after = segments_.lower_bound(offset);
  if (after != segments_.end() && after->first == offset) return after;
  return segments_.emplace_hint(after, offset,
                                after == segments_.begin() ? segment() : std::prev(after)->second);
}

access_history::segment_map::iterator access_history::join_if_alike(segment_map::iterator later) {
  const segment& earlier = std::prev(later)->second;
  const bool alike = earlier.writers == later->second.writers && earlier.readers == later->second.readers;
  return alike ? segments_.erase(later) : std::next(later);
}

/// Drops the segments that finished commands left behind.
void access_history::prune() {
  std::size_t weight = 0;
  for (auto next = segments_.begin(); next != segments_.end();) {
    erase_where(next->second.writers, can_forget);
    erase_where(next->second.readers, can_forget);
    weight += next->second.readers.size();
    next = next != segments_.begin() ? join_if_alike(next) : std::next(next);
  }
  segments_worth_pruning_ = (2 * segments_.size()) + weight + 8;
}

} // namespace lanewise::runtime
