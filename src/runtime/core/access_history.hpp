// The unfinished commands that use each byte of a buffer. Guarded by the graph.
//
// The buffer is cut into segments where accesses begin and end, so a command looks only at those that it
// overlaps, and a write leaves nothing behind it. That keeps the cost of a command level however many wait.
#pragma once

#include "runtime/core/command.hpp"

#include <cstddef>
#include <map>
#include <thread>
#include <vector>

namespace lanewise::runtime {

struct buffer_access {
  /// Null for the host's memory.
  gpu_device* memory;
  std::size_t begin;
  std::size_t end;
  bool writes;
  /// Whether the bytes from `begin` to `end` may be thrown away first.
  bool discards;
  /// The thread that makes a host accessor. Its accessors do not wait for each other, which could only hang.
  std::thread::id holder;
};

class access_history {
public:
  struct use {
    command_ptr user;
    gpu_device* memory;
    std::thread::id holder;

    bool operator==(const use& other) const noexcept { return user == other.user; }
  };

  /// Orders `user` after the commands that it conflicts with.
  void record(submission& batch, const command_ptr& user, const buffer_access& access);

  // These may list a command twice, and some that have finished.
  std::vector<use> readers() const { return collect(&segment::readers); }
  std::vector<use> writers() const { return collect(&segment::writers); }

private:
  struct segment {
    std::vector<use> writers;
    std::vector<use> readers;
    std::size_t readers_worth_pruning = 0;
  };
  using segment_map = std::map<std::size_t, segment>;

  std::vector<use> collect(std::vector<use> segment::* kind) const;
  segment_map::iterator split_at(std::size_t offset);
  /// Returns the next segment.
  segment_map::iterator join_if_alike(segment_map::iterator later);
  void prune();

  /// By first byte. Each ends where the next starts, and nothing uses the bytes before the first.
  segment_map segments_;
  std::size_t segments_worth_pruning_ = 8;
};

} // namespace lanewise::runtime
