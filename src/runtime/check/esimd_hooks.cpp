// ESIMD's memory operations. The checker carries them out, leaving out the elements that are faulty.
#include "runtime/check/access.hpp"
#include "runtime/check/text.hpp"
#include "runtime/check/undefined.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::check {
namespace {

/// A kernel that uses ESIMD's memory operations is an ESIMD kernel, marked or not.
[[gnu::noinline]] void learn_is_esimd(site_id site) {
  running_launch->size_is_judged = true;
  if (auto found = describe_large_group(running_launch->group_size))
    report(rule::work_group_too_large, site, [&] { return *found; });
}

class operation {
public:
  operation(const void* origin, const request& what, caller from, atomic_function update = nullptr,
            const void* expected = nullptr)
      : item_(running_item), what_(what), access_(what.access), update_(update),
        expected_(static_cast<const char*>(expected)) {
    if (item_ == nullptr) {
      where_ = {target::unshared, rule::host_pointer, 0, ~std::size_t{0}, false};
      is_placed_ = true;
      return;
    }
    site_ = from.site();
    if (!running_launch->size_is_judged) learn_is_esimd(site_);
    if ((access_ & access::needs_lsc) != 0) require_feature(feature::lsc, site_);
    if ((access_ & access::floats) != 0 && what.element_bytes == 8) require_feature(feature::fp64, site_);
    // ESIMD has no acquiring form, and its programs read on as soon as they have seen a flag.
    if ((access_ & (access::atomic | access::uncached)) != 0) access_ |= access::acquires;
    choose_target(reinterpret_cast<std::uintptr_t>(origin));
  }

  site_id site() const { return site_; }
  std::uintptr_t address(std::uint64_t offset) const {
    offset += what_.offset;
    return reinterpret_cast<std::uintptr_t>(what_.base) +
           ((access_ & access::in_slm) != 0 ? offset & 0xFFFFFFFF : offset);
  }

  void poll_if_waiting(std::uintptr_t first) const {
    if (item_ != nullptr && (access_ & access::acquires) != 0 && (access_ & access::reads) != 0)
      poll(*item_, first);
  }

  /// Reports an operand that comes from a masked-off lane, and returns false for it.
  bool has_value(const void* operand, std::size_t bytes, const char* how, int lane,
                 const request* format = nullptr) const {
    if (item_ == nullptr || !item_->undefined_by) return true;
    const auto origin = undefined_origin(*item_, operand, bytes, format);
    if (origin) report_undefined(site_, *origin, how, lane);
    return !origin;
  }
  bool has_address() const {
    return has_value(static_cast<const void*>(&what_.base), sizeof what_.base, takes_address, -1) &&
           has_value(&what_.offset, sizeof what_.offset, takes_address, -1);
  }

  /// Returns false if the `count` elements are to be left out.
  bool is_aligned(std::uintptr_t at, std::uint32_t count, rule broken, int lane) {
    if ((at & (what_.alignment - 1)) == 0 || item_ == nullptr || running_launch->ignores(broken)) return true;
    // One fault must not hide a worse one.
    is_inside(at, lane, count);
    // A variable lives in registers on the GPU, wherever it is here.
    if (where_.what == target::unshared) return true;
    report(broken, site_, [&] {
      finding found{text("this ", action_name(access_), " promises an address that is a multiple of ",
                         what_.alignment, ", and its address is ", counted(at % what_.alignment, "byte"),
                         " past one"),
                    {},
                    lane};
      if (where_.is_shared())
        found.message += text(", at offset ", static_cast<std::ptrdiff_t>(at - where_.start));
      if (where_.owner != nullptr) found.notes.push_back({where_.owner->made.site(), "allocated here"});
      return found;
    });
    return false;
  }

  /// Moves `count` consecutive elements between memory and the values from `lane` on.
  void move(std::uintptr_t at, std::uint32_t lane, std::uint32_t count) {
    if (is_inside(at, lane, count)) return move_inside(at, lane, count);
    const std::uint32_t size = what_.element_bytes;
    for (std::uint32_t index = 0; index < count; ++index) {
      if (where_.holds(at + (index * size), size))
        move_inside(at + (index * size), lane + index, 1);
      else
        leave_out(lane + index);
    }
  }

  /// A load that is suppressed gives zero.
  void leave_out(std::uint32_t lane) const {
    if ((access_ & (access::reads | access::atomic)) == 0) return;
    std::memset(value(lane), 0, what_.element_bytes);
    if (item_ != nullptr) mark_defined(*item_, value(lane), what_.element_bytes);
  }

  char* value(std::uint32_t lane) const {
    return static_cast<char*>(what_.values) + (std::size_t{lane} * what_.element_bytes);
  }

  static constexpr const char* takes_address = "takes an address from";

private:
  void choose_target(std::uintptr_t origin) {
    const auto base = reinterpret_cast<std::uintptr_t>(what_.base);
    const bool is_accessor = what_.bytes != ~std::size_t{0};
    where_ = (access_ & access::in_slm) != 0 ? whole_slm(*item_)
                                             : shared_target(*item_, is_accessor ? base : origin);
    is_placed_ = where_.is_shared();
    if (!is_accessor || where_.broken == rule::use_after_free) return;
    if (!is_placed_) where_ = {target::unshared, rule::accessor_out_of_bounds, 0, 0, false};
    where_.start = base;
    where_.bytes = what_.bytes;
    is_placed_ = true;
  }

  /// Only the operation's first stray access is reported.
  bool is_inside(std::uintptr_t at, std::uint32_t lane, std::uint32_t count) {
    if (!is_placed_) where_ = target_at(*item_, at, access_);
    const std::size_t size = what_.element_bytes;
    if (where_.holds(at, count * size)) return true;
    std::uint32_t inside = 0;
    while (where_.holds(at + (inside * size), size)) ++inside;
    if (!std::exchange(has_strayed_, true))
      reject(where_, at, count * size, access_, site_, static_cast<int>(lane + inside));
    return false;
  }

  void move_inside(std::uintptr_t at, std::uint32_t lane, std::uint32_t count) {
    const std::uint32_t size = what_.element_bytes;
    const std::size_t bytes = std::size_t{count} * size;
    auto* const memory = reinterpret_cast<char*>(at);
    if (where_.is_shared()) touch(*item_, where_, at, bytes, access_, site_, static_cast<int>(lane), size);
    const bool may_be_undefined = item_ != nullptr && item_->undefined_by;

    if (update_ != nullptr) {
      for (std::uint32_t index = 0; index < count; ++index) update(memory + (index * size), lane + index);
    } else if ((access_ & access::reads) != 0) {
      std::memcpy(value(lane), memory, bytes);
      if (may_be_undefined) mark_defined(*item_, value(lane), bytes);
    } else if (!may_be_undefined || !where_.is_shared()) {
      std::memcpy(memory, value(lane), bytes);
      if (may_be_undefined) mark_defined(*item_, memory, bytes);
    } else {
      for (std::uint32_t index = 0; index < count; ++index)
        if (can_store(lane + index)) std::memcpy(memory + (index * size), value(lane + index), size);
    }
  }

  /// Only the first lane with no value is reported.
  bool can_store(std::uint32_t lane) {
    if (stored_undefined_) return !undefined_origin(*item_, value(lane), what_.element_bytes, &what_);
    stored_undefined_ =
        !has_value(value(lane), what_.element_bytes, "stores", static_cast<int>(lane), &what_);
    return !stored_undefined_;
  }

  void update(char* element, std::uint32_t lane) {
    if (!can_store(lane)) return leave_out(lane);
    if (item_ != nullptr) item_->in_atomic = true;
    update_(element, value(lane), expected_ + (lane * what_.element_bytes));
    if (item_ == nullptr) return;
    item_->in_atomic = false;
    mark_defined(*item_, value(lane), what_.element_bytes);
  }

  /// Null on the host, where simd's copy_from and copy_to work too.
  item_state* item_;
  const request& what_;
  std::uint32_t access_;
  atomic_function update_;
  const char* expected_;
  site_id site_ = 0;
  target where_;
  /// False for a base such as null, from which each lane's offset leads to memory of its own.
  bool is_placed_ = false;
  bool has_strayed_ = false;
  bool stored_undefined_ = false;
};

void check_duplicates(const operation& scatter, const request& what, const lane_addresses& at) {
  const std::size_t depth = what.elements / at.count;
  const std::size_t size = what.element_bytes;
  std::uintptr_t end = 0;
  bool ascends = true;
  for (std::size_t lane = 0; lane < at.count && ascends; ++lane) {
    if (at.enabled[lane] == 0) continue;
    ascends = scatter.address(at.offsets[lane]) >= end;
    end = scatter.address(at.offsets[lane]) + (depth * size);
  }
  if (ascends) return;

  static auto& writes = *new std::vector<std::pair<std::uintptr_t, std::uint32_t>>;
  writes.clear();
  for (std::uint32_t lane = 0; lane < what.elements; ++lane)
    if (const std::size_t address = lane % at.count; at.enabled[address] != 0)
      writes.emplace_back(scatter.address(at.offsets[address]) + (lane / at.count * size), lane);
  std::sort(writes.begin(), writes.end());
  const auto clash = std::adjacent_find(writes.begin(), writes.end(), [&](const auto& a, const auto& b) {
    return a.first == b.first && std::memcmp(scatter.value(a.second), scatter.value(b.second), size) != 0;
  });
  if (clash == writes.end()) return;
  report(rule::scatter_duplicate_address, scatter.site(), [&] {
    const auto offset =
        static_cast<std::ptrdiff_t>(clash->first - reinterpret_cast<std::uintptr_t>(what.base));
    return finding{text("lanes ", clash->second, " and ", clash[1].second,
                        " of this scatter write different values to offset ", offset),
                   {},
                   static_cast<int>(clash[1].second)};
  });
}

/// Empty if the hardware can take the surface.
std::string surface_fault(std::uintptr_t base, const rectangle& at, std::uint32_t element_bytes,
                          bool transposed) {
  constexpr std::uint32_t largest = 1 << 24;
  const std::uint32_t unit = std::max(element_bytes, 4U);
  if (base % 64 != 0)
    return text("the surface's base is ", counted(base % 64, "byte"), " past a multiple of 64");
  if (at.width < 64 || at.width > largest || at.width % unit != 0)
    return text("the surface is ", counted(at.width, "byte"),
                " wide, and must be from 64 to 2^24 and a multiple of ", unit);
  if (at.height - 1 >= largest)
    return text("the surface is ", at.height, " rows high, and must be from 1 to 2^24");
  if (at.pitch < at.width || at.pitch > largest || at.pitch % 16 != 0)
    return text("the surface's pitch is ", counted(at.pitch, "byte"), ", and must be from its width of ",
                at.width, " to 2^24 and a multiple of 16");
  if (at.x * element_bytes % 4 != 0)
    return text("x is ", at.x, ", and must be a multiple of ", 4 / element_bytes, " for ", element_bytes,
                "-byte elements");
  if (at.x < 0 && transposed && element_bytes == 8)
    return text("x is ", at.x, ", and cannot be negative in a transposed load of 8-byte elements");
  return {};
}

} // namespace

extern "C" {

void lanewise_check_block(const void* origin, const request* what) noexcept {
  operation block(origin, *what, LANEWISE_CALLER);
  if (running_item != nullptr && (what->access & access::needs_lsc) != 0 &&
      what->elements * what->element_bytes == 512)
    require_feature(feature::lsc_512_bytes, block.site());
  const std::uintptr_t at = block.address(0);
  block.poll_if_waiting(at);
  if (block.has_address() && block.is_aligned(at, what->elements, rule::block_misaligned, 0))
    block.move(at, 0, what->elements);
}

void lanewise_check_lanes(const void* origin, const request* what, const lane_addresses* at,
                          atomic_function update, const void* expected) noexcept {
  operation access(origin, *what, LANEWISE_CALLER, update, expected);
  access.poll_if_waiting(access.address(at->offsets[0]));
  if (running_item != nullptr && update == nullptr && (what->access & access::writes) != 0)
    check_duplicates(access, *what, *at);

  const std::uint32_t size = what->element_bytes;
  const std::size_t depth = what->elements / at->count;
  const bool has_base = access.has_address();
  // Lanes with consecutive addresses go as one run, which keeps the shadow coarse.
  std::uintptr_t run_start = 0;
  std::uint32_t run_lane = 0;
  std::uint32_t run_length = 0;
  const auto finish_run = [&] {
    if (run_length != 0) access.move(run_start, run_lane, std::exchange(run_length, 0));
  };
  for (std::uint32_t lane = 0; lane < at->count; ++lane) {
    const auto shown = static_cast<int>(lane);
    if (!access.has_value(at->enabled + lane, sizeof *at->enabled, "takes its mask from", shown)) continue;
    if (at->enabled[lane] == 0) {
      if (update != nullptr) access.leave_out(lane);
      continue;
    }
    const std::uintptr_t address = access.address(at->offsets[lane]);
    const bool is_sound =
        has_base &&
        access.has_value(at->offsets + lane, sizeof *at->offsets, operation::takes_address, shown) &&
        access.is_aligned(address, 1, rule::element_misaligned, shown);
    for (std::size_t k = 0; k < depth; ++k) {
      const std::uint32_t element = (k * at->count) + lane;
      if (!is_sound) {
        access.leave_out(element);
      } else if (run_length != 0 && element == run_lane + run_length &&
                 address + (k * size) == run_start + (run_length * size)) {
        ++run_length;
      } else {
        finish_run();
        run_start = address + (k * size);
        run_lane = element;
        run_length = 1;
      }
    }
  }
  finish_run();
}

void lanewise_check_tile(const void* origin, const request* what, const rectangle* at) noexcept {
  operation tile(origin, *what, LANEWISE_CALLER);
  if (!tile.has_address() || !tile.has_value(at, sizeof *at, operation::takes_address, -1)) return;
  const std::int64_t size = what->element_bytes;
  const std::int64_t left = std::max(at->x, 0);
  const std::int64_t right = std::min(std::int64_t{at->x} + at->columns, at->width / size);
  for (std::uint32_t row = 0; left < right && row < what->elements / at->columns; ++row) {
    const std::int64_t y = std::int64_t{at->y} + row;
    if (y >= 0 && y < at->height)
      tile.move(tile.address((y * at->pitch) + (left * size)), (row * at->columns) + (left - at->x),
                right - left);
  }
}

bool lanewise_check_surface(const void* base, const rectangle* at, std::uint32_t element_bytes,
                            bool transposed) noexcept {
  if (running_item == nullptr) return true;
  const site_id site = LANEWISE_CALLER.site();
  require_feature(feature::block_2d, site);
  const std::string fault =
      surface_fault(reinterpret_cast<std::uintptr_t>(base), *at, element_bytes, transposed);
  if (fault.empty() || running_launch->ignores(rule::block2d_surface)) return true;
  report(rule::block2d_surface, site, [&] {
    finding found{fault};
    if (const allocation* owner = allocation_near(reinterpret_cast<std::uintptr_t>(base)))
      found.notes.push_back({owner->made.site(), "allocated here"});
    return found;
  });
  return false;
}

void lanewise_check_bad_region(int offset, int size, int stride, int length, int lane) noexcept {
  if (running_item == nullptr) return;
  const std::int64_t last = offset + (std::int64_t{size - 1} * stride);
  // The first lane that is outside.
  if (lane < 0) lane = offset < 0 || offset >= length ? 0 : (length - offset + stride - 1) / stride;
  report(rule::region_out_of_bounds, LANEWISE_CALLER.site(), [&] {
    return finding{text(size == 1 ? text("this takes element ", offset)
                                  : text("this region spans elements ", offset, " to ", last),
                        " of ", length),
                   {},
                   lane};
  });
}
}

} // namespace lanewise::check
