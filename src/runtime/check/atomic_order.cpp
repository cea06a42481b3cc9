#include "runtime/check/atomic_order.hpp"

#include <utility>

namespace lanewise::check {
namespace {

constexpr std::size_t most_nodes = 1 << 17;
constexpr std::size_t most_locations = 1 << 17;
constexpr int longest_search = 512;

bool covers(const fence_point& point, cell earlier) {
  const serial item = earlier.item() - point.group;
  const auto is_past = [&](epoch bound) { return earlier.when() < bound || bound == last_epoch; };
  if (item == point.item && is_past(point.before)) return true;
  const group_clock& clock = point.known.clock;
  return clock && item < clock->size() && is_past((*clock)[item]);
}

} // namespace

release_id release_graph::append(node added) {
  if (nodes_.size() == most_nodes) return everything;
  nodes_.push_back(std::move(added));
  return nodes_.size() - 1;
}

release_id release_graph::add(const fence_point& point) { return append({point}); }

release_id release_graph::join(release_id a, release_id b) {
  if (a < b) std::swap(a, b);
  if (b == 0 || a == b || a == everything) return a;
  // The newer is often made from the older: a spinning reader, or the lanes of one atomic.
  if (nodes_[a].point.known.releases == b || nodes_[a].second == b) return a;
  return append({{0, 0, 0, {nullptr, a}}, b});
}

void release_graph::publish(std::uintptr_t address, std::size_t bytes, release_id released) {
  for (std::uintptr_t word = address / 4; word * 4 < address + bytes && !locations_overflowed_; ++word) {
    release_id& held = locations_[word];
    held = join(held, released);
    locations_overflowed_ = locations_.size() == most_locations;
  }
}

release_id release_graph::published_at(std::uintptr_t address, std::size_t bytes, release_id known) {
  if (locations_overflowed_) return everything;
  for (std::uintptr_t word = address / 4; word * 4 < address + bytes && known != everything; ++word)
    if (const auto found = locations_.find(word); found != locations_.end())
      known = join(known, found->second);
  return known;
}

bool release_graph::knows(release_id from, cell earlier) {
  if (from == last_query_.from && earlier.bits == last_query_.cell) return last_query_.answer;
  ++searches_;
  bool found = false;
  pending_.assign(1, from);
  for (int steps = 0; !pending_.empty() && !found;) {
    const release_id id = pending_.back();
    pending_.pop_back();
    if (id == everything) return true;
    node& next = nodes_[id];
    if (id == 0 || std::exchange(next.last_search, searches_) == searches_) continue;
    found = covers(next.point, earlier) || ++steps == longest_search;
    pending_.insert(pending_.end(), {next.point.known.releases, next.second});
  }
  last_query_ = {from, earlier.bits, found};
  return found;
}

} // namespace lanewise::check
