#pragma once

#include <sycl/group.hpp>
#include <sycl/item.hpp>

#include <cstddef>

namespace sycl {

template <int Dimensions> class h_item {
  using plain_item = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

#define LANEWISE_INDEX_SPACE(name, member)                                                                   \
  plain_item get_##name() const noexcept { return member; }                                                  \
  range<Dimensions> get_##name##_range() const noexcept { return member.get_range(); }                       \
  std::size_t get_##name##_range(int dimension) const noexcept { return member.get_range(dimension); }       \
  id<Dimensions> get_##name##_id() const noexcept { return member.get_id(); }                                \
  std::size_t get_##name##_id(int dimension) const noexcept { return member.get_id(dimension); }
  LANEWISE_INDEX_SPACE(global, global_)
  LANEWISE_INDEX_SPACE(local, logical_)
  LANEWISE_INDEX_SPACE(logical_local, logical_)
  LANEWISE_INDEX_SPACE(physical_local, physical_)
#undef LANEWISE_INDEX_SPACE

  friend bool operator==(const h_item& lhs, const h_item& rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.logical_ == rhs.logical_ && lhs.physical_ == rhs.physical_;
  }
  friend bool operator!=(const h_item& lhs, const h_item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend lanewise::detail::factory;
  LANEWISE_INLINE h_item(const group<Dimensions>& parent, const id<Dimensions>& physical,
                         const id<Dimensions>& logical, const range<Dimensions>& logical_range) noexcept
      : global_(at((parent.get_group_id() * id<Dimensions>(parent.get_local_range())) + physical,
                   parent.get_global_range())),
        logical_(at(logical, logical_range)), physical_(at(physical, parent.get_local_range())) {}

  static plain_item at(const id<Dimensions>& index, const range<Dimensions>& extent) noexcept {
    return lanewise::detail::factory::make<plain_item>(index, extent, id<Dimensions>());
  }

  plain_item global_;
  plain_item logical_;
  plain_item physical_;
};

} // namespace sycl
