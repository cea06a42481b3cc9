// Times a Lanewise kernel and its baseline in turns, so that both meet the same machine, and reports the
// ratio.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace lanewise::bench {

/// Runs to completion.
using task = std::function<void()>;

struct comparison {
  std::string name;
  /// What one run does, in the units' numerator: bytes for "GB/s", operations for "GOP/s".
  double work;
  std::string units;
  task lanewise;
  /// Ways to write the baseline. The fastest counts.
  std::vector<task> baselines;
  /// Overwrites the output, so that a run which does nothing cannot pass.
  task spoil_output;
  /// Whether the output matches a scalar reference.
  std::function<bool()> output_is_right;
};

/// Collects rows of a Markdown table on standard output.
class report {
public:
  /// Arguments name the benchmarks to run; with none, all run. `--check-only` runs each once and times
  /// nothing.
  report(int argc, char** argv);

  bool wants(const std::string& name);
  void run(const comparison& what);
  /// Prints the geometric mean, and gives the program's exit status.
  int finish() const;

private:
  std::vector<std::string> m_wanted;
  std::vector<std::string> m_known;
  std::vector<double> m_ratios;
  bool m_check_only = false;
  bool m_failed = false;
};

} // namespace lanewise::bench
