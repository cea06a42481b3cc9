// The user's folder of precompiled headers, which any number of drivers may use at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace lanewise::driver {

class header_cache {
public:
  /// Must turn `source` into `result`, or return false.
  using builder = std::function<bool(const std::string& source, const std::string& result)>;

  /// Nothing if the environment turns the cache off, or gives it no place. Throws `error` for a bad value.
  static std::optional<header_cache> from_environment();

  const std::filesystem::path& folder() const { return folder_; }

  /// The precompiled form of `text`, which the first to ask for `key` builds while the others wait. Nothing
  /// if it cannot be built. Throws std::system_error if the folder cannot be written.
  std::optional<std::filesystem::path> obtain(const std::string& key, const std::string& text,
                                              const builder& build) const;

private:
  header_cache(std::filesystem::path folder, std::uintmax_t limit)
      : folder_(std::move(folder)), limit_(limit) {}

  void drop_least_recently_used() const;

  std::filesystem::path folder_;
  std::uintmax_t limit_;
};

} // namespace lanewise::driver
