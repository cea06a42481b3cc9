#pragma once

#include "driver/options.hpp"

namespace lanewise::driver {

/// A compiler spends a tenth of its time on page faults, so glibc is asked to grow its heap by huge pages. A
/// user's own tunables are left alone.
void tune_heaps_of_commands();

/// Becomes `command`, so that its output, exit status and signals are the driver's own.
[[noreturn]] void replace_process(const arguments& command);

struct finished_process {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs `command` with `input` as its standard input, and collects what it prints.
finished_process run_silently(const arguments& command, std::string_view input = {});

/// Runs `command`, and collects only its standard error. If ours is a terminal the command sees one too, so
/// that it chooses the same colours and width.
finished_process run_holding_errors(const arguments& command);

} // namespace lanewise::driver
