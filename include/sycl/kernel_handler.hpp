#pragma once

#include <sycl/specialization_id.hpp>

namespace sycl {

class kernel_handler {
public:
  template <auto& Id> lanewise::detail::constant_type<Id> get_specialization_constant() const noexcept {
    static_cast<void>(&lanewise::detail::mark_read_by_kernels<Id>);
    return lanewise::detail::read_constant<Id>(constants_);
  }

private:
  friend lanewise::detail::factory;
  explicit kernel_handler(const void* constants) noexcept : constants_(constants) {}

  const void* constants_;
};

} // namespace sycl
