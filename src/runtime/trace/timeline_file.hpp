// The timeline, in the Trace Event format that Perfetto opens.
//
// It is written as it grows, so a long run takes no more memory than a short one. Viewers accept this
// format's array without its closing bracket, so a crash loses only the last few events.
#pragma once

#include "runtime/trace/trace.hpp"

#include <array>
#include <vector>

namespace lanewise::runtime::trace {

class timeline_file {
public:
  /// Throws if the file cannot be written.
  explicit timeline_file(std::string path);

  void add(const label& command, std::uint64_t started, std::uint64_t ended);
  /// Returns a sentence that says where the timeline is, or why it is incomplete.
  std::string finish();

private:
  struct row {
    int id;
    std::uint64_t free_from;
  };

  int find_row(place where, std::uint64_t started, std::uint64_t ended);
  void append(const char* phase, int row, const std::string& members);
  void flush();

  std::string path_;
  int file_;
  int process_;
  int write_error_ = 0;
  std::string pending_ = "[";
  const char* separator_ = "\n";
  /// By place.
  std::array<std::vector<row>, 3> rows_;
  int row_count_ = 0;
};

} // namespace lanewise::runtime::trace
