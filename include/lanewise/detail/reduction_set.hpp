// The reductions of one launch, and the way from private partial results to their variables.
//
// Partial results go to the slots of a workspace. On the CPU each slot has one writer, and the runtime calls
// `finish_on_cpu` after the kernel. On a GPU each group merges into a slot, and the last to do so finishes.
// Nothing here depends on the kernel, so kernels with the same kinds of reduction share it.
#pragma once

#include <lanewise/detail/atomics.hpp>
#include <lanewise/detail/collectives.hpp>
#include <lanewise/detail/reduction_plan.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/reducer.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <tuple>
#include <utility>

namespace lanewise::detail {

/// What sycl::reduction returns.
template <typename T, typename Operation, int Dimensions, std::size_t Extent, bool HasIdentity>
class reduction_variable {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "a reduction variable must be trivially copyable, and not const");
  static_assert(Extent != 0 && Extent != SIZE_MAX,
                "a reduction needs a span whose type gives its length, such as span<int, 16>");
  using partial = partial_result<T, HasIdentity>;

public:
  using reducer = sycl::reducer<T, Operation, Dimensions, HasIdentity>;
  struct partials {
    /// std::tuple would otherwise clear the elements first.
    partials() noexcept {}
    partial elements[Extent];
  };

  reduction_variable(T* values, const Operation& operation, const partial& start, bool overwrites)
      : values_(values), operation_(operation), start_(start), overwrites_(overwrites) {}

  LANEWISE_INLINE void start(partials& own) const {
    for (partial& element : own.elements) element = start_;
  }
  LANEWISE_INLINE reducer make_reducer(partials& own) const {
    return factory::make<reducer>(own.elements, operation_, start_);
  }
  LANEWISE_INLINE void merge(partials& own, const partials& more) const {
    for (std::size_t i = 0; i < Extent; ++i) merge(own.elements[i], more.elements[i]);
  }

  /// Leaves the whole group's result with its leader.
  template <int D> LANEWISE_INLINE void merge_group(partials& own, const sycl::nd_item<D>& item) const {
    const sycl::sub_group lanes = item.get_sub_group();
    const auto self = static_cast<std::uint32_t>(item.get_local_linear_id());
    const auto size = static_cast<std::uint32_t>(item.get_local_range().size());
    for (partial& element : own.elements) {
      for (std::uint32_t step = 1; step < size; step *= 2) {
        const partial more = step < lanes.get_max_local_range()[0]
                                 ? collectives::value_from(lanes, element, lanes.get_local_linear_id() + step)
                                 : collectives::value_from(item.get_group(), element, self + step);
        if ((self & (2 * step - 1)) == 0 && self + step < size) merge(element, more);
      }
    }
  }

  void store(const partials& total) const {
    Operation operation = operation_;
    for (std::size_t i = 0; i < Extent; ++i) {
      const partial& element = total.elements[i];
      if (element.is_empty()) continue;
      values_[i] = overwrites_ ? element.value : static_cast<T>(operation(values_[i], element.value));
    }
  }

  /// The checker does not see `store`, which follows the kernel.
  void show_to_checker() const {
    lanewise_check_pointer(values_, values_, Extent * sizeof(T),
                           check::access::reads | check::access::writes);
  }

private:
  LANEWISE_INLINE void merge(partial& own, const partial& more) const {
    if (!more.is_empty()) own.add(operation_, more.value);
  }

  T* values_;
  Operation operation_;
  partial start_;
  bool overwrites_;
};

template <typename Indices, typename... Variables> class reduction_set;

template <std::size_t... I, typename... Variables>
class reduction_set<std::index_sequence<I...>, Variables...> {
public:
  using partials = std::tuple<typename Variables::partials...>;
  struct alignas(64) alignas(partials) slot {
    static constexpr std::size_t locked = SIZE_MAX;
    /// Zero while the slot is empty. On a GPU, it counts the groups that share the slot as they arrive.
    std::size_t merged;
    partials own;
  };
  static_assert(alignof(slot) <= reduction_plan::alignment,
                "a reduction variable may be aligned to at most 256 bytes");

  template <template <typename...> class Template, typename... First>
  using with_reducers = Template<First..., typename Variables::reducer...>;

  reduction_set(const reduction_plan& plan, const Variables&... variables)
      : plan(plan), variables_(variables...) {}

  LANEWISE_INLINE void start(partials& own) const { (std::get<I>(variables_).start(std::get<I>(own)), ...); }
  template <typename Function> LANEWISE_INLINE void lend(partials& own, const Function& function) const {
    function(std::get<I>(variables_).make_reducer(std::get<I>(own))...);
  }
  LANEWISE_INLINE void merge(partials& own, const partials& more) const {
    (std::get<I>(variables_).merge(std::get<I>(own), std::get<I>(more)), ...);
  }
  void show_to_checker() const { (std::get<I>(variables_).show_to_checker(), ...); }

  /// The partial results in a slot that the caller alone writes.
  LANEWISE_INLINE partials& open(std::size_t index) const {
    slot& place = slot_at(index);
    if (place.merged == 0) start(*new (&place.own) partials);
    place.merged = 1;
    return place.own;
  }

  static void finish_on_cpu(const void* set) {
    const auto& self = *static_cast<const reduction_set*>(set);
    // In pairs, which keeps the rounding error of a long sum small.
    for (std::size_t step = 1; step < self.plan.slots; step *= 2)
      for (std::size_t index = 0; index + step < self.plan.slots; index += 2 * step)
        if (const slot& more = self.slot_at(index + step); more.merged != 0)
          self.merge(self.open(index), more.own);
    self.store(self.open(0));
  }

  /// Every work-item of the launch calls this last.
  template <int D> LANEWISE_INLINE void finish_on_gpu(partials& own, const sycl::nd_item<D>& item) const {
    const sycl::group<D> group = item.get_group();
    merge_group(own, item);
    const bool is_last =
        group.leader() && hand_in(own, group.get_group_linear_id(), group.get_group_linear_range());
    if (!collectives::value_from(group, is_last, 0)) return;
    start(own);
    for (std::size_t i = group.get_local_linear_id(); i < plan.slots; i += group.get_local_linear_range())
      merge(own, slot_at(i).own);
    merge_group(own, item);
    if (group.leader()) store(own);
  }

  reduction_plan plan;

private:
  LANEWISE_INLINE slot& slot_at(std::size_t index) const {
    return reinterpret_cast<slot*>(plan.workspace + reduction_plan::alignment)[index];
  }
  template <int D> LANEWISE_INLINE void merge_group(partials& own, const sycl::nd_item<D>& item) const {
    (std::get<I>(variables_).merge_group(std::get<I>(own), item), ...);
  }
  LANEWISE_INLINE void store(const partials& total) const {
    (std::get<I>(variables_).store(std::get<I>(total)), ...);
  }

  /// Returns whether all other groups have handed theirs in.
  LANEWISE_INLINE bool hand_in(partials& own, std::size_t group, std::size_t groups) const {
    using sycl::memory_order;
    if (groups == plan.slots) {
      slot_at(group).own = own;
    } else {
      const std::size_t index = group % plan.slots;
      slot& shared = slot_at(index);
      std::size_t before = slot::locked;
      while (before == slot::locked)
        before = atomics::exchange(&shared.merged, slot::locked, memory_order::acquire);
      if (before != 0) merge(own, shared.own);
      shared.own = own;
      atomics::exchange(&shared.merged, before + 1, memory_order::release);
      // Only a slot's last group goes on, or all would queue for one counter.
      if (index + ((before + 1) * plan.slots) < groups) return false;
    }
    auto* const finished = reinterpret_cast<std::size_t*>(plan.workspace);
    return atomics::fetch_add(finished, std::size_t{1}, memory_order::acq_rel) + 1 == plan.slots;
  }

  std::tuple<Variables...> variables_;
};

} // namespace lanewise::detail
