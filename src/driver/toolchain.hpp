// Where Lanewise's files are, and which compiler does the work.
#pragma once

#include "driver/options.hpp"

#include <filesystem>

namespace lanewise::driver {

struct toolchain {
  /// The folder that holds bin/, include/ and lib/.
  std::filesystem::path prefix;
  std::filesystem::path compiler;
  bool is_clang = false;
  /// Only the very clang that the plugin was built against can load it.
  bool loads_plugin = false;
  /// Empty when lld is not installed.
  std::filesystem::path lld;

  /// The path of a file below the prefix. Throws if it is missing.
  std::string file(const std::filesystem::path& relative) const;
};

toolchain find_toolchain(const options& request);

} // namespace lanewise::driver
