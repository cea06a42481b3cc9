// Evaluates the footprints that the plugin gives kernels.
#pragma once

#include "runtime/core/backend.hpp"

#include <lanewise/detail/footprint.hpp>

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

namespace lanewise::runtime::cpu {

/// The addresses from `first` to `last`, both included.
struct region {
  std::uintptr_t first;
  std::uintptr_t last;
  bool is_written;
  /// Otherwise the addresses depend on data, and say nothing of how many bytes are touched.
  bool is_bounded;
};

/// All that a part of a launch may touch.
class region_list {
public:
  void add(region next) { regions_[count_++] = next; }
  const region* begin() const { return regions_.data(); }
  const region* end() const { return begin() + count_; }
  region_list read() const { return those_with(false); }
  region_list written() const { return those_with(true); }

  /// Whether one writes where the other reads or writes.
  bool conflicts_with(const region_list& other) const;
  /// These two count bounded regions, and each byte once.
  std::size_t bytes() const { return bytes_shared_with(*this); }
  std::size_t bytes_shared_with(const region_list& other) const;

private:
  region_list those_with(bool is_written) const;
  region_list merged() const;

  std::array<region, detail::footprint::most_uses> regions_;
  std::size_t count_ = 0;
};

/// A launch as a row of units: its groups, or the iterations of its one group's loop.
class launch_footprint {
public:
  /// Whether the kernel has a footprint, and its groups lie in one row.
  static bool exists_for(const kernel_launch& launch);

  /// The launch must outlive this.
  explicit launch_footprint(const kernel_launch& launch);

  const kernel_launch& launch() const { return *launch_; }
  /// Whether the units are iterations. Those must run in order, and the loop may end before the last.
  bool is_resumable() const { return is_resumable_; }
  std::size_t units() const { return units_; }
  /// For the units from `first` to before `last`, of which there is at least one.
  region_list of(std::size_t first, std::size_t last) const;
  /// An estimate of the bytes that all the units touch, which leaves out the gaps between units.
  std::size_t bytes() const;
  bool outgrows(std::size_t cache_bytes) const {
    return unit_bytes_ > cache_bytes / units_ && bytes() > cache_bytes;
  }

  /// Takes it from here on that an offset which depends on data stays within a USM allocation, if it is added
  /// to the start of one.
  void look_up_allocations();

private:
  const kernel_launch* launch_;
  const detail::footprint* formulas_;
  bool is_resumable_;
  std::size_t units_;
  /// The bytes of the first unit's bounded regions.
  std::size_t unit_bytes_ = 0;
  // For each use.
  std::bitset<detail::footprint::most_uses> is_bounded_;
  /// 0 if it is not known.
  std::array<std::size_t, detail::footprint::most_uses> allocation_bytes_{};
};

} // namespace lanewise::runtime::cpu
