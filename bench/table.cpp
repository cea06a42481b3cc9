#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace lanewise::bench {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

void print_speed(double speed, const char* units) {
  if (speed > 0)
    std::printf(" %.1f %s |", speed, units);
  else
    std::printf(" failed |");
}

} // namespace

table::table(int argc, char** argv, const std::vector<std::string>& extra_names) {
  std::vector<std::string> known;
  for (const problems::entry& entry : problems::all) known.emplace_back(entry.name);
  known.insert(known.end(), extra_names.begin(), extra_names.end());
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--check-only") {
      check_only_ = true;
    } else if (contains(known, argument)) {
      wanted_.push_back(argument);
    } else {
      std::fprintf(stderr, "there is no benchmark '%s'\nusage: %s [--check-only]", argument.c_str(), argv[0]);
      for (const std::string& name : known) std::fprintf(stderr, " [%s]", name.c_str());
      std::fputc('\n', stderr);
      std::exit(2);
    }
  }
}

bool table::wants(const std::string& name) const { return wanted_.empty() || contains(wanted_, name); }

void table::add(const std::string& name, const row& figures, bool counts_in_mean) {
  const bool complete = figures.lanewise > 0 && figures.baseline > 0;
  failed_ = failed_ || !complete;
  if (check_only_) {
    std::printf("%s: %s\n", name.c_str(), complete ? "right" : "FAILED");
  } else {
    if (!started_)
      std::puts("| Benchmark | Lanewise | Baseline | Ratio | Baseline is |\n|---|---|---|---|---|");
    started_ = true;
    std::printf("| %s |", name.c_str());
    print_speed(figures.lanewise, figures.units);
    print_speed(figures.baseline, figures.units);
    const double ratio = figures.lanewise / figures.baseline;
    if (complete) std::printf(" %.2f", ratio);
    std::printf(" | %s |\n", figures.baseline_name);
    if (complete && counts_in_mean) ratios_.push_back(ratio);
  }
  std::fflush(stdout);
}

int table::finish() const {
  if (ratios_.size() > 1) {
    double log_sum = 0;
    for (const double ratio : ratios_) log_sum += std::log(ratio);
    std::printf("| geometric mean of %zu | | | %.2f | |\n", ratios_.size(),
                std::exp(log_sum / static_cast<double>(ratios_.size())));
  }
  std::fflush(stdout);
  return failed_ ? 1 : 0;
}

bool solves(const problem& what, const char* who, const std::function<void()>& run) {
  what.spoil_output();
  run();
  const bool right = what.output_is_right();
  if (!right) std::fprintf(stderr, "wrong output from %s\n", who);
  return right;
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

} // namespace lanewise::bench
