#pragma once

#include <type_traits>

namespace sycl {

template <typename To, typename From>
constexpr std::enable_if_t<
    sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<From> && std::is_trivially_copyable_v<To>, To>
bit_cast(const From& from) noexcept {
  return __builtin_bit_cast(To, from);
}

} // namespace sycl
