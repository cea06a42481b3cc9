#pragma once

#include <sycl/id.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

template <int Dimensions, bool WithOffset> class item {
public:
  static constexpr int dimensions = Dimensions;

  item() = delete;

  id<Dimensions> get_id() const noexcept { return id_; }
  std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  range<Dimensions> get_range() const noexcept { return range_; }
  std::size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  std::size_t get_linear_id() const noexcept { return lanewise::detail::linear_index(id_ - offset_, range_); }

  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  id<Dimensions> get_offset() const noexcept {
    return offset_;
  }

  template <bool Has, std::enable_if_t<Has && !WithOffset, int> = 0>
  operator item<Dimensions, Has>() const noexcept {
    return lanewise::detail::factory::make<item<Dimensions, Has>>(id_, range_, offset_);
  }
  operator lanewise::detail::scalar_index<Dimensions>() const noexcept { return id_[0]; }

  friend bool operator==(const item& lhs, const item& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.range_ == rhs.range_ && lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const item& lhs, const item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend lanewise::detail::factory;
  item(const id<Dimensions>& index, const range<Dimensions>& extent, const id<Dimensions>& offset) noexcept
      : id_(index), range_(extent), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

} // namespace sycl
