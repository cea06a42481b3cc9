#pragma once

#include <cstddef>
#include <string>

namespace lanewise::runtime::cpu {

/// The bytes of last-level cache that `threads` threads can use between them, or 0 if the system does not
/// say. `root` stands for the root of the file system.
std::size_t cache_bytes(unsigned threads, const std::string& root = "");

} // namespace lanewise::runtime::cpu
