// What a program can tell the checker of `lanewise++ --check`. Without that flag these do nothing.
#pragma once

#include <lanewise/check/hooks.hpp>

namespace lanewise::check {

/// Says that a caching allocator has handed out `bytes` from `block`, which lie in a USM allocation. From its
/// first mark on, kernels may use only the marked parts of that allocation, and a pointer into one block may
/// not reach another. Marks apply to the kernels that are submitted after them.
inline void mark_block([[maybe_unused]] const void* block, [[maybe_unused]] std::size_t bytes) {
  if constexpr (enabled) lanewise_check_mark_block(block, bytes);
}

/// Says that the allocator has taken the block back.
inline void unmark_block([[maybe_unused]] const void* block) {
  if constexpr (enabled) lanewise_check_unmark_block(block);
}

/// Call at the top of a kernel, to turn one rule off for it.
LANEWISE_INLINE void ignore([[maybe_unused]] const char* rule_id) {
  if constexpr (enabled) lanewise_check_ignore(rule_id);
}

} // namespace lanewise::check
