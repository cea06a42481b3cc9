#pragma once

#include <sycl/accessor.hpp>
#include <sycl/image.hpp>

#include <cstddef>

namespace sycl {

/// Kernels reach the pixels through ESIMD's media block functions.
template <typename DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, AccessMode, target::image, IsPlaceholder> {
public:
  using value_type = DataT;

  template <typename AllocatorT>
  accessor(image<Dimensions, AllocatorT>& source, handler& group, const property_list& properties = {})
      : impl_{lanewise::detail::bind_buffer(*lanewise::detail::factory::impl(source.impl_),
                                            lanewise::detail::binding_flags(AccessMode, properties), &group),
              source.layout_} {}

  range<2> get_range() const noexcept {
    return {impl_.layout.width / impl_.layout.pixel_bytes, impl_.layout.height};
  }
  std::size_t size() const noexcept { return get_range().size(); }
  std::size_t get_count() const noexcept { return size(); }

  friend lanewise::detail::image_surface surface_of(const accessor& self) noexcept {
    lanewise::detail::image_surface surface = self.impl_.layout;
    surface.base = static_cast<char*>(self.impl_.binding.data);
    return surface;
  }

  friend bool operator==(const accessor& lhs, const accessor& rhs) noexcept {
    return lhs.impl_.binding.serial == rhs.impl_.binding.serial;
  }
  friend bool operator!=(const accessor& lhs, const accessor& rhs) noexcept { return !(lhs == rhs); }

private:
  friend lanewise::detail::factory;
  struct {
    lanewise::detail::buffer_binding binding;
    lanewise::detail::image_surface layout;
  } impl_;
};

} // namespace sycl
