// Interval arithmetic: a term's interval holds every value that it can take, and often more.
#include "runtime/cpu/footprint.hpp"

#include "runtime/core/usm.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::runtime::cpu {
namespace {

using detail::term;
__extension__ using wide = __int128;

/// Whole numbers, which stand for their low bits.
struct interval {
  wide least;
  wide most;
};

/// The same bit patterns, or more, as numbers of that many bits from `lowest` on.
interval counted_from(wide lowest, interval value, unsigned bits) {
  const wide mask = (wide{1} << bits) - 1;
  const wide least = lowest + ((value.least - lowest) & mask);
  const wide most = least + (value.most - value.least);
  return most - lowest > mask ? interval{lowest, lowest + mask} : interval{least, most};
}

interval as_unsigned(interval value, unsigned bits) { return counted_from(0, value, bits); }
interval as_signed(interval value, unsigned bits) {
  return counted_from(-(wide{1} << (bits - 1)), value, bits);
}
interval anything(unsigned bits) { return {0, (wide{1} << bits) - 1}; }

/// Keeps the numbers small, without choosing between signed and unsigned.
interval reduced(interval value, unsigned bits) {
  return counted_from(value.least & anything(bits).most, value, bits);
}

interval lesser(interval a, interval b) { return {std::min(a.least, b.least), std::min(a.most, b.most)}; }
interval greater(interval a, interval b) { return {std::max(a.least, b.least), std::max(a.most, b.most)}; }
interval hull(interval a, interval b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

interval product(interval a, interval b) {
  const auto [least, most] =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

/// Nothing is divided by zero.
interval quotient(interval a, interval b) {
  if (b.least < 0) {
    const wide size = std::max(-a.least, a.most);
    return {-size, size};
  }
  const wide least = std::max<wide>(b.least, 1);
  const wide most = std::max<wide>(b.most, 1);
  return {std::min(a.least / least, a.least / most), std::max(a.most / least, a.most / most)};
}

interval field(const void* holder, std::size_t holder_bytes, const term& which) {
  const std::size_t bytes = which.bits / 8;
  if (which.number > holder_bytes || bytes > holder_bytes - which.number) return anything(which.bits);
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  std::uint64_t value = 0;
  std::memcpy(&value, static_cast<const char*>(holder) + which.number, bytes);
  return {value, value};
}

/// The terms of one call of `run_groups` or `resume`.
class evaluation {
public:
  evaluation(const kernel_launch& launch, std::size_t first_group, std::size_t groups,
             interval iterations = anything(64))
      : launch_(launch), formulas_(*launch.compiled->reach),
        cursor_{{&launch.shape, {0, 0, first_group}, {}}, groups, false}, iterations_(iterations) {
    for (std::size_t i = 0; i < formulas_.term_count; ++i)
      values_[i] = reduced(work_out(formulas_.terms[i]), formulas_.terms[i].bits);
  }

  interval signed_value(std::size_t index) const {
    return as_signed(values_[index], formulas_.terms[index].bits);
  }
  interval unsigned_value(std::size_t index) const {
    return as_unsigned(values_[index], formulas_.terms[index].bits);
  }

private:
  interval work_out(const term& next) const {
    const std::size_t left = next.left;
    const std::size_t right = next.right;
    switch (next.what) {
    case term::kind::constant: return {next.number, next.number};
    case term::kind::unknown: break;
    case term::kind::closure_field: return field(launch_.closure, launch_.closure_bytes, next);
    case term::kind::cursor_field: return field(&cursor_, sizeof cursor_, next);
    case term::kind::shape_field: return field(&launch_.shape, sizeof launch_.shape, next);
    case term::kind::counter: return {0, unsigned_value(left).most};
    case term::kind::resumed_counter:
      return lesser(iterations_, {unsigned_value(left).most, unsigned_value(left).most});
    case term::kind::zero_extended: return unsigned_value(left);
    case term::kind::sign_extended: return signed_value(left);
    case term::kind::truncated: return values_[left];
    case term::kind::either: return hull(signed_value(left), signed_value(right));
    case term::kind::sum:
      return {values_[left].least + values_[right].least, values_[left].most + values_[right].most};
    case term::kind::product: return product(signed_value(left), signed_value(right));
    case term::kind::unsigned_quotient: return quotient(unsigned_value(left), unsigned_value(right));
    case term::kind::signed_quotient: return quotient(signed_value(left), signed_value(right));
    case term::kind::unsigned_min: return lesser(unsigned_value(left), unsigned_value(right));
    case term::kind::unsigned_max: return greater(unsigned_value(left), unsigned_value(right));
    case term::kind::signed_min: return lesser(signed_value(left), signed_value(right));
    case term::kind::signed_max: return greater(signed_value(left), signed_value(right));
    }
    return anything(next.bits);
  }

  const kernel_launch& launch_;
  const detail::footprint& formulas_;
  const detail::cpu_cursor cursor_;
  const interval iterations_;
  std::array<interval, detail::footprint::most_terms> values_;
};

evaluation evaluate(const kernel_launch& launch, bool is_resumed, std::size_t first, std::size_t last) {
  return is_resumed ? evaluation(launch, 0, 1, {first, last - 1}) : evaluation(launch, first, last - first);
}

/// An offset that is as uncertain as a 32-bit index, even in one unit, is taken to depend on data.
constexpr wide least_unbounded_spread = wide{1} << 31;

} // namespace

region_list region_list::those_with(bool is_written) const {
  region_list result;
  for (const region& next : *this)
    if (next.is_written == is_written) result.add(next);
  return result;
}

bool region_list::conflicts_with(const region_list& other) const {
  return std::any_of(begin(), end(), [&](const region& a) {
    return std::any_of(other.begin(), other.end(), [&](const region& b) {
      return (a.is_written || b.is_written) && a.first <= b.last && b.first <= a.last;
    });
  });
}

region_list region_list::merged() const {
  region_list sorted = *this;
  std::sort(sorted.regions_.begin(), sorted.regions_.begin() + count_,
            [](const region& a, const region& b) { return a.first < b.first; });
  region_list result;
  for (const region& next : sorted) {
    if (!next.is_bounded) continue;
    region* const previous = result.count_ == 0 ? nullptr : &result.regions_[result.count_ - 1];
    if (previous != nullptr && next.first <= previous->last)
      previous->last = std::max(previous->last, next.last);
    else
      result.add(next);
  }
  return result;
}

std::size_t region_list::bytes_shared_with(const region_list& other) const {
  std::size_t shared = 0;
  const region_list theirs = other.merged();
  for (const region& a : merged()) {
    for (const region& b : theirs) {
      if (a.first <= b.last && b.first <= a.last)
        shared += std::min(a.last, b.last) - std::max(a.first, b.first) + 1;
    }
  }
  return shared;
}

bool launch_footprint::exists_for(const kernel_launch& launch) {
  return launch.compiled != nullptr &&
         (launch.compiled->flags & detail::compiled_kernel::has_footprint) != 0 &&
         launch.shape.groups[0] == 1 && launch.shape.groups[1] == 1;
}

launch_footprint::launch_footprint(const kernel_launch& launch)
    : launch_(&launch), formulas_(launch.compiled->reach),
      is_resumable_(formulas_->resume != nullptr && launch.shape.groups[2] == 1),
      units_(launch.shape.groups[2]) {
  if (is_resumable_) {
    const wide repeats = evaluation(launch, 0, 1).unsigned_value(formulas_->resumed_counter).most;
    is_resumable_ = repeats < INT64_MAX;
    if (is_resumable_) units_ = repeats + 1;
  }
  const evaluation values = evaluate(launch, is_resumable_, 0, 1);
  for (std::size_t i = 0; i < formulas_->use_count; ++i) {
    const interval offset = values.signed_value(formulas_->uses[i].offset);
    is_bounded_[i] = offset.most - offset.least < least_unbounded_spread;
    if (is_bounded_[i]) unit_bytes_ += offset.most - offset.least + 1;
  }
}

std::size_t launch_footprint::bytes() const {
  return std::min<wide>(wide{unit_bytes_} * units_, of(0, units_).bytes());
}

void launch_footprint::look_up_allocations() {
  const evaluation values(*launch_, 0, 1);
  for (std::size_t i = 0; i < formulas_->use_count; ++i) {
    const interval base = values.unsigned_value(formulas_->uses[i].base);
    if (!is_bounded_[i] && base.least == base.most) allocation_bytes_[i] = bytes_allocated_at(base.least);
  }
}

region_list launch_footprint::of(std::size_t first, std::size_t last) const {
  const evaluation values = evaluate(*launch_, is_resumable_, first, last);
  region_list regions;
  for (std::size_t i = 0; i < formulas_->use_count; ++i) {
    const detail::memory_use& use = formulas_->uses[i];
    const interval base = values.unsigned_value(use.base);
    const bool fills_allocation = !is_bounded_[i] && allocation_bytes_[i] != 0;
    const interval offset =
        fills_allocation ? interval{0, allocation_bytes_[i] - 1} : values.signed_value(use.offset);
    const interval address = as_unsigned({base.least + offset.least, base.most + offset.most}, 64);
    regions.add({static_cast<std::uintptr_t>(address.least), static_cast<std::uintptr_t>(address.most),
                 use.writes, is_bounded_[i]});
  }
  return regions;
}

} // namespace lanewise::runtime::cpu
