#include "runtime/cpu/thread_count.hpp"

#include "runtime/core/environment.hpp"
#include "runtime/cpu/core_set.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace lanewise::runtime::cpu {
namespace {

constexpr unsigned max_threads = 4096;

unsigned affinity_cores() {
  if (const unsigned allowed = core_set::of_this_thread().size()) return allowed;
  return std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
}

/// No limit is "max" in version 2 and -1 in version 1.
std::optional<unsigned> quota_of(const std::string& folder) {
  long long quota = 0;
  long long period = 0;
  if (std::ifstream limit{folder + "/cpu.max"}) {
    limit >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::min<long long>(((quota - 1) / period) + 1, max_threads);
}

} // namespace

std::optional<unsigned> cgroup_core_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  std::ifstream memberships(root + "/proc/self/cgroup");
  // Each line is "number:controllers:path", with no controllers in version 2.
  for (std::string line; std::getline(memberships, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;

    const std::string mount = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (std::string path = line.substr(second + 1);; path.erase(path.rfind('/'))) {
      if (const auto quota = quota_of(mount + path)) tightest = std::min(*quota, tightest.value_or(*quota));
      if (path.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

unsigned choose_thread_count() {
  if (const auto text = environment("LANEWISE_THREADS")) {
    const auto count = parse_number(*text);
    if (!count || *count < 1 || *count > max_threads)
      throw bad_setting("LANEWISE_THREADS", *text,
                        "use a whole number from 1 to " + std::to_string(max_threads));
    return *count;
  }
  return std::min(affinity_cores(), cgroup_core_quota("").value_or(max_threads));
}

} // namespace lanewise::runtime::cpu
