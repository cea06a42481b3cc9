// What each Intel GPU allows an ESIMD kernel.
#pragma once

#include <lanewise/check/hooks.hpp>

#include <cstdint>
#include <string_view>

namespace lanewise::check {

struct gpu_profile {
  std::string_view name;
  std::uint32_t slm_bytes;
  /// An ESIMD work-item takes a whole hardware thread.
  std::uint32_t esimd_group_size;
  /// One bit for each `feature`.
  std::uint32_t features;

  bool has(feature wanted) const { return (features >> static_cast<int>(wanted) & 1) != 0; }
};

const gpu_profile* profile_named(std::string_view name);
std::string_view describe(feature missing);

} // namespace lanewise::check
