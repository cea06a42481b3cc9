// The specialization constants that were set for a launch. The table holds no pointers and its keys come from
// the constants' names, so the same bytes serve a CPU and a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// A value lies `distance` bytes from the start of the table, with no particular alignment.
struct constant_entry {
  std::uint64_t key;
  std::uint64_t distance;
};

/// A table is a run of entries that ends with key 0, and then the values.
inline const void* find_constant(const void* table, std::uint64_t key) noexcept {
  if (table == nullptr) return nullptr;
  for (const auto* entry = static_cast<const constant_entry*>(table); entry->key != 0; ++entry)
    if (entry->key == key) return static_cast<const char*>(table) + entry->distance;
  return nullptr;
}

/// FNV-1a over the constant's qualified name and its size. Never 0.
template <auto& Id> constexpr std::uint64_t hash_constant_name() noexcept {
  std::uint64_t hash = 0xcbf29ce484222325 ^ sizeof(Id);
  for (const char* c = __PRETTY_FUNCTION__; *c != '\0'; ++c)
    hash = (hash ^ static_cast<unsigned char>(*c)) * 0x100000001b3;
  return hash | 1;
}
template <auto& Id> inline constexpr std::uint64_t constant_key = hash_constant_name<Id>();

} // namespace lanewise::detail
