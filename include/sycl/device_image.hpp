#pragma once

#include <sycl/kernel.hpp>

namespace sycl {

/// Each kernel is an image of its own, so a bundle never holds a kernel that was not asked for.
template <bundle_state State>
class device_image : public lanewise::detail::handle<device_image<State>, kernel_id> {
public:
  bool has_kernel(const kernel_id& kernel) const noexcept { return kernel == this->impl_; }
  bool has_kernel(const kernel_id& kernel, const device& target) const noexcept {
    return has_kernel(kernel) && is_compatible({kernel}, target);
  }

private:
  friend lanewise::detail::factory;
  explicit device_image(kernel_id kernel) noexcept : device_image::handle(kernel) {}
};

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : lanewise::detail::handle_hash {};
