#pragma once

#include <cstddef>
#include <string>

namespace lanewise::runtime::cpu {

/// The last-level caches that a number of threads use.
struct caches {
  /// 0 if the system does not say.
  std::size_t bytes_each = 0;
  unsigned count = 1;
};

/// `root` stands for the root of the file system.
caches find_caches(unsigned threads, const std::string& root = "");

} // namespace lanewise::runtime::cpu
