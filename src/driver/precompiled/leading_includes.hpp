// Finds which of Lanewise's headers could be read before a source's first line, with no change of meaning.
#pragma once

#include "driver/options.hpp"

#include <filesystem>

namespace lanewise::driver {

struct include_search {
  std::filesystem::path lanewise;
  /// The folders of -I, in order.
  std::vector<std::filesystem::path> plain;
  /// Every other folder that the user added.
  std::vector<std::filesystem::path> other;
  /// The text of the -D flags.
  std::string definitions;
};

/// The Lanewise headers that `source` includes, in order, before anything but comments, standard headers,
/// `#pragma once` and include guards. The program's own headers are followed under the same rule.
arguments leading_includes(const std::filesystem::path& source, const include_search& search);

} // namespace lanewise::driver
