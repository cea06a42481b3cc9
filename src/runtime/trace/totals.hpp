// The table of time by kernel.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace lanewise::runtime::trace {

class totals {
public:
  void add(const std::string& name, std::uint64_t nanoseconds);
  /// The longest total comes first.
  std::string table() const;

private:
  struct total {
    std::uint64_t calls = 0;
    std::uint64_t nanoseconds = 0;
  };

  std::map<std::string, total> by_name_;
  std::uint64_t nanoseconds_ = 0;
};

} // namespace lanewise::runtime::trace
