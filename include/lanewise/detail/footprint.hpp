// Which bytes a call of a kernel's `run_groups` can reach, as formulas that the plugin emits and the CPU back
// end evaluates. With them the back end can start a kernel before those that it follows have ended.
#pragma once

#include <lanewise/detail/kernel.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// Stands for all the values that an integer takes during the call. Arithmetic wraps round, as in LLVM.
struct term {
  enum class kind : std::uint8_t {
    constant,
    unknown,
    /// What lies `number` bytes into the closure, the `cpu_cursor` or the `launch_shape` at the call.
    closure_field,
    cursor_field,
    shape_field,
    /// From 0 to `left`, which is unsigned.
    counter,
    /// The same, for the loop that `resume` runs in parts.
    resumed_counter,
    zero_extended,
    sign_extended,
    truncated,
    either,
    sum,
    product,
    unsigned_quotient,
    signed_quotient,
    unsigned_min,
    unsigned_max,
    signed_min,
    signed_max,
  };

  kind what;
  /// From 1 to 64.
  std::uint8_t bits;
  /// Earlier terms.
  std::uint16_t left;
  std::uint16_t right;
  std::uint64_t number;
};

/// The bytes at the term `base`, which is a pointer in the closure, plus the term `offset`.
struct memory_use {
  std::uint16_t base;
  std::uint16_t offset;
  bool writes;
};

/// How far a resumable loop has got.
struct loop_progress {
  std::uint64_t done = 0;
  /// `resume` pauses when so many iterations are done. If the kernel returns first, `done` stays below it.
  std::uint64_t stop = 0;
  /// What one iteration hands to the next.
  unsigned char carried[1024] = {};
};

struct footprint {
  static constexpr std::size_t most_terms = 256;
  static constexpr std::size_t most_uses = 32;

  const term* terms;
  const memory_use* uses;
  std::uint16_t term_count;
  std::uint16_t use_count;
  /// If `resume` is not null, the `resumed_counter`.
  std::uint16_t resumed_counter;
  /// For a launch of one group: a copy of `run_groups` that runs the kernel's loop a part at a time.
  void (*resume)(const void* closure, cpu_cursor& cursor, loop_progress& progress);
};

} // namespace lanewise::detail
