// An entry is KEY.hpp, which is also its lock, and KEY.pch, whose time is that of its last use. An empty
// KEY.pch records a failure. An entry may vanish at any moment, so a compiler that fails is run again
// without.
#include "driver/precompiled/header_cache.hpp"

#include "driver/files.hpp"
#include "driver/options.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <map>

#include <sys/file.h>
#include <sys/stat.h>

namespace lanewise::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t default_mebibytes = 512;
/// The cause may have been a full disk.
constexpr std::chrono::minutes failure_lifetime{10};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uintmax_t size_limit() {
  const std::string text = variable("LANEWISE_CACHE_MB");
  if (text.empty()) return default_mebibytes << 20;
  std::uint32_t mebibytes = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), mebibytes);
  if (failure != std::errc() || end != text.data() + text.size())
    throw error("LANEWISE_CACHE_MB=" + text + " is not valid: use a whole number of MiB, or 0 for no cache");
  return std::uintmax_t{mebibytes} << 20;
}

fs::path cache_root() {
  if (const fs::path chosen = variable("LANEWISE_CACHE_DIR"); !chosen.empty()) return fs::absolute(chosen);
  if (const fs::path caches = variable("XDG_CACHE_HOME"); caches.is_absolute()) return caches / "lanewise";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache/lanewise";
  return {};
}

/// Whoever can write to the cache can put code into the user's programs.
bool make_private_folder(const fs::path& folder) {
  fs::create_directories(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

} // namespace

std::optional<header_cache> header_cache::from_environment() {
  const std::uintmax_t limit = size_limit();
  const fs::path root = cache_root();
  if (limit == 0 || root.empty()) return std::nullopt;
  return header_cache(root / "lanewise-pch", limit);
}

std::optional<fs::path> header_cache::obtain(const std::string& key, const std::string& text,
                                             const builder& build) const {
  if (!make_private_folder(folder_)) return std::nullopt;
  const fs::path source = folder_ / (key + ".hpp");
  fs::path result = folder_ / (key + ".pch");
  const open_file lock(open(source.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (flock(lock.number(), LOCK_EX) != 0) throw_system_error("flock");
  if (lock.read() != text) lock.write(text);

  const auto now = fs::file_time_type::clock::now();
  if (fs::exists(result)) {
    if (!fs::is_empty(result)) {
      fs::last_write_time(result, now);
      return result;
    }
    if (now - fs::last_write_time(result) < failure_lifetime) return std::nullopt;
  }

  const fs::path unfinished = folder_ / (key + ".new");
  const bool built = build(source, unfinished) && fs::file_size(unfinished) + text.size() <= limit_;
  if (!built) open_file(creat(unfinished.c_str(), S_IRUSR | S_IWUSR)).write("");
  fs::rename(unfinished, result);
  drop_least_recently_used();
  return built ? std::optional(result) : std::nullopt;
}

void header_cache::drop_least_recently_used() const {
  struct entry {
    std::vector<fs::path> files;
    std::uintmax_t bytes = 0;
    fs::file_time_type used = fs::file_time_type::min();
  };
  // Other drivers add and remove files meanwhile.
  std::error_code vanished;
  std::map<fs::path, entry> by_key;
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    const std::uintmax_t bytes = fs::file_size(file, vanished);
    if (vanished) continue;
    entry& owner = by_key[file.stem()];
    owner.files.push_back(file);
    owner.bytes += bytes;
    owner.used = std::max(owner.used, fs::last_write_time(file, vanished));
  }

  std::multimap<fs::file_time_type, const entry*, std::greater<>> newest_first;
  for (const auto& [key, next] : by_key) newest_first.emplace(next.used, &next);
  std::uintmax_t total = 0;
  for (const auto& [used, next] : newest_first) {
    total += next->bytes;
    if (total <= limit_) continue;
    for (const fs::path& file : next->files) fs::remove(file, vanished);
  }
}

} // namespace lanewise::driver
