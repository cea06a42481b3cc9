// Remembers who last wrote and read each byte of some memory.
//
// A page of memory has a plane of cells for its writes and two for its reads. A plane is made when it is
// first needed, with cells as wide as the accesses allow, and is split when a narrower one comes. So memory
// that is moved in whole vectors costs a few percent, and the record is still exact to the byte.
#pragma once

#include "runtime/check/sites.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace lanewise::check {

/// Numbers every work-item of every launch, from 1.
using serial = std::uint64_t;
inline constexpr serial serial_limit = serial{1} << 34;

/// Counts a work-item's synchronisations. It sticks at its limit.
using epoch = std::uint16_t;
inline constexpr epoch last_epoch = (1 << 14) - 1;

enum class manner : std::uint8_t { plain, uncached, atomic };

/// One access, or zero for none.
struct cell {
  std::uint64_t bits;

  static cell of(serial item, epoch when, manner how, site_id site) {
    return {item << 30 | std::uint64_t{when} << 16 | static_cast<std::uint64_t>(how) << site_bits | site};
  }
  serial item() const { return bits >> 30; }
  epoch when() const { return bits >> 16 & last_epoch; }
  manner how() const { return static_cast<manner>(bits >> site_bits & 3); }
  site_id site() const { return bits & ((1 << site_bits) - 1); }
};

inline constexpr std::uint32_t shadow_page_bytes = 4096;

/// Its functions take a range of bytes within the page, which is not empty.
class plane {
public:
  bool exists() const { return cells_ != nullptr; }

  /// Calls `visit(cell, first byte)` for the cells that overlap the range.
  template <typename Visit> void look(std::uint32_t begin, std::uint32_t end, Visit visit) const {
    if (!exists()) return;
    for (std::uint32_t index = begin >> shift_; index <= (end - 1) >> shift_; ++index)
      visit(cells_[index], std::max(begin, index << shift_));
  }

  /// Calls `change(cell&)` for cells that cover the range exactly.
  template <typename Change> void update(std::uint32_t begin, std::uint32_t end, Change change) {
    const int needed = __builtin_ctz(begin | end | widest_cell);
    if (needed < shift_) split(needed);
    std::for_each(&cells_[begin >> shift_], &cells_[0] + (end >> shift_), change);
  }

private:
  static constexpr std::uint32_t widest_cell = 256;

  [[gnu::noinline]] void split(int shift) {
    auto finer = std::make_unique<cell[]>(shadow_page_bytes >> shift);
    for (std::uint32_t index = 0; exists() && index < shadow_page_bytes >> shift; ++index)
      finer[index] = cells_[index >> (shift_ - shift)];
    cells_ = std::move(finer);
    shift_ = shift;
  }

  std::unique_ptr<cell[]> cells_;
  int shift_ = 32;
};

struct shadow_page {
  plane writes;
  /// The oldest read that no later one follows, and the newest of the others.
  plane reads;
  plane other_reads;
};

class shadow {
public:
  [[gnu::always_inline]] shadow_page& page(std::size_t index) {
    if (index / chunk_pages >= chunks_.size() || !chunks_[index / chunk_pages])
      add_chunk(index / chunk_pages);
    return (*chunks_[index / chunk_pages])[index % chunk_pages];
  }
  void clear() { chunks_ = decltype(chunks_)(); }

private:
  static constexpr std::size_t chunk_pages = 32;
  using chunk = std::array<shadow_page, chunk_pages>;

  [[gnu::noinline]] void add_chunk(std::size_t index) {
    chunks_.resize(std::max(chunks_.size(), index + 1));
    chunks_[index] = std::make_unique<chunk>();
  }

  std::vector<std::unique_ptr<chunk>> chunks_;
};

} // namespace lanewise::check
