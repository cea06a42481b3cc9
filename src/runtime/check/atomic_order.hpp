// Happens-before between the work-items of one launch.
//
// Within a group, barriers pass vector clocks. A clock over a whole launch would grow with its size, so
// atomics instead build a graph of releases, which is searched only when two accesses conflict. The graph
// and the search are bounded, and past either bound accesses count as ordered: a race may then be missed,
// but none is invented.
#pragma once

#include "runtime/check/shadow.hpp"

#include <memory>
#include <unordered_map>
#include <vector>

namespace lanewise::check {

/// For each work-item of a group, the first of its epochs that is not known to be past. Null knows nothing.
using group_clock = std::shared_ptr<const std::vector<epoch>>;

/// A node of the graph. 0 knows nothing.
using release_id = std::uint32_t;

/// What a work-item knows to have happened, apart from its own accesses.
struct knowledge {
  group_clock clock;
  release_id releases = 0;
};

/// A work-item's state at a fence, which a later atomic write may publish.
struct fence_point {
  serial group = 0;
  std::uint32_t item = 0;
  /// 0 until the first fence.
  epoch before = 0;
  knowledge known;
};

class release_graph {
public:
  release_id add(const fence_point& point);
  release_id join(release_id a, release_id b);

  /// Locations are 4-byte words.
  void publish(std::uintptr_t address, std::size_t bytes, release_id released);
  release_id published_at(std::uintptr_t address, std::size_t bytes, release_id known);
  bool is_empty() const { return nodes_.size() == 1; }

  bool knows(release_id from, cell earlier);

private:
  static constexpr release_id everything = ~release_id{0};

  struct node {
    /// `point.known.releases` is the first predecessor.
    fence_point point;
    release_id second = 0;
    std::uint32_t last_search = 0;
  };

  release_id append(node added);

  std::vector<node> nodes_{1};
  std::unordered_map<std::uintptr_t, release_id> locations_;
  bool locations_overflowed_ = false;
  std::uint32_t searches_ = 0;
  std::vector<release_id> pending_;
  /// Neighbouring cells mostly hold the same access.
  struct {
    release_id from;
    std::uint64_t cell;
    bool answer;
  } last_query_{};
};

} // namespace lanewise::check
