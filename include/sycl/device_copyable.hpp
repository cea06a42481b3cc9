#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sycl {

namespace detail {
/// DPC++'s name. Libraries specialise it to declare whole families of types copyable.
template <typename T, typename = void> struct is_device_copyable_impl : std::is_trivially_copyable<T> {};
} // namespace detail

template <typename T> struct is_device_copyable : detail::is_device_copyable_impl<T> {};
template <typename T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

template <typename T> struct is_device_copyable<const T> : is_device_copyable<T> {};
template <typename T, std::size_t N>
struct is_device_copyable<std::array<T, N>> : std::bool_constant<N == 0 || is_device_copyable_v<T>> {};
template <typename T> struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <typename First, typename Second>
struct is_device_copyable<std::pair<First, Second>> : is_device_copyable<std::tuple<First, Second>> {};
template <typename... Ts>
struct is_device_copyable<std::tuple<Ts...>> : std::bool_constant<(is_device_copyable_v<Ts> && ...)> {};
template <typename... Ts>
struct is_device_copyable<std::variant<Ts...>> : is_device_copyable<std::tuple<Ts...>> {};

} // namespace sycl
