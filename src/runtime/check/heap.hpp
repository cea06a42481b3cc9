// USM and buffers of a checked program.
//
// Each allocation sits alone in the middle of a slot of address space, with at least 32 MiB and its own size
// free on both sides. So an address tells by a table look-up which allocation it strayed from, and an overrun
// never lands in a neighbour. Slots are reused only once the address space has been gone through.
#pragma once

#include "runtime/check/command_order.hpp"
#include "runtime/check/shadow.hpp"
#include "runtime/check/sites.hpp"

#include <atomic>
#include <map>
#include <string>
#include <vector>

namespace lanewise::check {

/// What a caching allocator has marked.
struct sub_block {
  std::size_t bytes;
  host_trace made;
  host_trace freed;
  bool is_freed;
};

/// The first access of one launch to an allocation.
struct first_use {
  command_id command;
  site_id site;
  std::string who;
};

struct allocation {
  std::uintptr_t start;
  std::size_t bytes;
  /// Null for a buffer.
  const void* context;
  host_trace made;
  host_trace freed;
  std::atomic<bool> is_freed{false};

  // For the thread that runs kernels.
  shadow history;
  std::map<std::uintptr_t, sub_block> blocks;
  /// `blocks` is as the commands from this one on should see it.
  command_id blocks_as_of = 0;
  command_id last_user = ~command_id{0};

  // Guarded by the heap.
  std::vector<first_use> uses;
};

void* allocate_slot(std::size_t bytes, std::size_t alignment, const void* context);
/// Reports the kernels that used the memory and have not been waited for. It stays mapped until `tidy_heap`.
void free_slot(void* memory);

/// The allocation whose slot holds the address, freed or not.
allocation* allocation_near(std::uintptr_t address);
void note_use(allocation& used, first_use use);

// These need the lock of the thread that runs kernels.

/// Returns freed memory to the system.
void tidy_heap();
/// Applies the marks that were made before the command was submitted.
void apply_marks_for(command_id command);
void forget_all_history();

} // namespace lanewise::check
