// The command line and the Markdown table that the benchmark programs share.
#pragma once

#include "problems/problem.hpp"

#include <string>
#include <vector>

namespace lanewise::bench {

/// Speeds are in billions a second. One that is zero was not measured, because its run failed.
struct row {
  const char* units = "";
  double lanewise = 0;
  double baseline = 0;
  const char* baseline_name = "";
};

class table {
public:
  /// The arguments name the benchmarks to run, out of the problems and `extra_names`; with none, all run.
  /// `--check-only` runs them at their small sizes and times nothing. Exits if an argument is unknown.
  table(int argc, char** argv, const std::vector<std::string>& extra_names = {});

  bool wants(const std::string& name) const;
  bool check_only() const { return check_only_; }

  void add(const std::string& name, const row& figures, bool counts_in_mean);
  /// Prints the geometric mean, and gives the program's exit status.
  int finish() const;

private:
  std::vector<std::string> wanted_;
  std::vector<double> ratios_;
  bool check_only_ = false;
  bool started_ = false;
  bool failed_ = false;
};

/// Whether `run`, which must wait for its work, gives the problem's output. If not, says so.
bool solves(const problem& what, const char* who, const std::function<void()>& run);

double median(std::vector<double> values);

} // namespace lanewise::bench
