#include "runtime/trace/totals.hpp"

#include <algorithm>
#include <cstdio>

namespace lanewise::runtime::trace {

void totals::add(const std::string& name, std::uint64_t nanoseconds) {
  total& sum = by_name_[name];
  ++sum.calls;
  sum.nanoseconds += nanoseconds;
  nanoseconds_ += nanoseconds;
}

std::string totals::table() const {
  std::multimap<std::uint64_t, std::string, std::greater<>> lines;
  for (const auto& [name, sum] : by_name_) {
    const auto time = static_cast<double>(sum.nanoseconds);
    char numbers[128];
    std::snprintf(numbers, sizeof numbers, "%12.3f %6.1f%% %9llu %12.1f  ", time / 1e6,
                  100 * time / std::max<std::uint64_t>(nanoseconds_, 1),
                  static_cast<unsigned long long>(sum.calls), time / 1e3 / sum.calls);
    lines.emplace(sum.nanoseconds, numbers + name + "\n");
  }
  std::string text = "    total ms   share     calls      mean us  name\n";
  for (const auto& [time, line] : lines) text += line;
  return text;
}

} // namespace lanewise::runtime::trace
