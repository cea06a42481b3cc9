// Files by descriptor. Failures are thrown as std::system_error.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace lanewise::driver {

[[noreturn]] inline void throw_system_error(const char* call) {
  throw std::system_error(errno, std::generic_category(), call);
}

class open_file {
public:
  /// Takes the result of a call that opens a file.
  explicit open_file(int number) : number_(number) {
    if (number < 0) throw_system_error("open");
  }
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() { close(number_); }

  int number() const { return number_; }

  /// All of a file, or what a pipe or terminal gives until its other end closes.
  std::string read() const {
    lseek(number_, 0, SEEK_SET);
    std::string text;
    char block[1 << 16];
    for (ssize_t bytes = 0; (bytes = ::read(number_, block, sizeof block)) > 0;) text.append(block, bytes);
    return text;
  }

  /// Writes at the start, and leaves the position there.
  void write(std::string_view text) const {
    if (pwrite(number_, text.data(), text.size(), 0) != static_cast<ssize_t>(text.size()))
      throw_system_error("write");
  }

private:
  int number_;
};

inline std::string read_file(const std::string& path) {
  return open_file(open(path.c_str(), O_RDONLY | O_CLOEXEC)).read();
}

} // namespace lanewise::driver
