// Works out what memory a pointer may reach.
#pragma once

#include "runtime/check/heap.hpp"
#include "runtime/check/launch.hpp"

namespace lanewise::check {

struct target {
  enum kind : std::uint8_t {
    global,
    slm,
    /// The work-item's own memory, constants, or the host's if that rule is ignored. It has no history.
    unshared,
    /// The host's, which a kernel may not touch.
    host,
  };

  kind what = host;
  /// What an access outside the bounds breaks.
  rule broken = rule::host_pointer;
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  /// Nothing may be touched, whatever the bounds.
  bool is_closed = true;
  allocation* owner = nullptr;
  const sub_block* block = nullptr;

  bool holds(std::uintptr_t address, std::size_t size) const {
    return !is_closed && address - start <= bytes && size <= bytes - (address - start);
  }
  bool is_shared() const { return what == global || what == slm; }
};

/// The USM, buffer or SLM that the pointer came from. Other memory has `what` as `host`.
target shared_target(item_state& item, std::uintptr_t pointer);
/// The same for the address itself, which may also be the work-item's own.
target target_at(item_state& item, std::uintptr_t address, std::uint32_t access);
/// All the SLM that the work-item has reserved.
target whole_slm(item_state& item);

/// Checks an access that is within bounds for races, and records it.
void touch(item_state& item, const target& where, std::uintptr_t address, std::size_t bytes,
           std::uint32_t access, site_id site, int lane, std::uint32_t element_bytes);

/// Reports an access that `where` does not hold.
void reject(const target& where, std::uintptr_t address, std::size_t bytes, std::uint32_t access,
            site_id site, int lane);

/// Such as "a buffer of 64 bytes".
std::string describe(const allocation& memory);
/// "load", "store" or "atomic update".
const char* action_name(std::uint32_t access);

} // namespace lanewise::check
