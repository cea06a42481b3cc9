#pragma once

#include <sycl/device.hpp>
#include <sycl/exception.hpp>
#include <sycl/platform.hpp>
#include <sycl/property_list.hpp>

#include <memory>
#include <vector>

namespace sycl {

class LANEWISE_API context
    : public lanewise::detail::handle<context, std::shared_ptr<const lanewise::runtime::context_impl>> {
public:
  explicit context(const property_list& properties = {});
  explicit context(async_handler on_error, const property_list& properties = {});
  explicit context(const device& member, const property_list& properties = {});
  explicit context(const device& member, async_handler on_error, const property_list& properties = {});
  explicit context(const platform& owner, const property_list& properties = {});
  explicit context(const platform& owner, async_handler on_error, const property_list& properties = {});
  explicit context(const std::vector<device>& members, const property_list& properties = {});
  explicit context(const std::vector<device>& members, async_handler on_error,
                   const property_list& properties = {});

  backend get_backend() const noexcept;
  platform get_platform() const;
  std::vector<device> get_devices() const;
  template <typename Param> typename Param::return_type get_info() const { return Param::query(*this); }
  LANEWISE_PROPERTY_QUERIES

private:
  const property_list& properties() const noexcept;
};

} // namespace sycl

template <> struct std::hash<sycl::context> : lanewise::detail::handle_hash {};
