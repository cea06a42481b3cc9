#pragma once

#include <sycl/device.hpp>

#include <string>
#include <vector>

namespace lanewise::runtime {
struct platform_impl;
} // namespace lanewise::runtime

namespace lanewise::detail {

/// Says that the program has kernels for a GPU. Unless this comes before the first use of a device, the CUDA
/// driver is never loaded and no GPU is listed.
LANEWISE_API void announce_gpu_code() noexcept;

/// Why no NVIDIA GPU is listed, or nothing if one is.
LANEWISE_API std::string why_no_gpu();

#ifdef LANEWISE_GPU
/// Runs before the constructors of the program's own static queues.
__attribute__((constructor(101))) static void announce_this_file() { announce_gpu_code(); }
#endif

} // namespace lanewise::detail

namespace sycl {

class LANEWISE_API platform
    : public lanewise::detail::handle<platform, const lanewise::runtime::platform_impl*> {
public:
  platform();
  template <typename Selector, lanewise::detail::if_selector<Selector> = 0>
  explicit platform(const Selector& selector) : platform(device(selector).get_platform()) {}

  static std::vector<platform> get_platforms();

  backend get_backend() const noexcept;
  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool has(aspect wanted) const;
  bool has_extension(const std::string& extension) const;
  template <typename Param> typename Param::return_type get_info() const { return Param::query(*this); }

  /// The context of every queue that was not given one.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

private:
  friend lanewise::detail::factory;
  explicit platform(const lanewise::runtime::platform_impl* impl) noexcept : handle(impl) {}
};

} // namespace sycl

template <> struct std::hash<sycl::platform> : lanewise::detail::handle_hash {};
