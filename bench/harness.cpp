#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

namespace lanewise::bench {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr int turns = 5;
constexpr auto turn_length = 150ms;
/// Longer than OpenMP's threads spin after their last work, so that they take nothing from the next turn.
constexpr auto pause = 220ms;

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The median time of a run in one turn.
double take_turn(const task& run) {
  std::this_thread::sleep_for(pause);
  run();
  std::vector<double> seconds;
  const auto end = clock::now() + turn_length;
  for (auto start = clock::now(); start < end || seconds.size() < 3; start = clock::now()) {
    run();
    seconds.push_back(std::chrono::duration<double>(clock::now() - start).count());
  }
  return median(seconds);
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

} // namespace

report::report(int argc, char** argv) {
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--check-only")
      m_check_only = true;
    else
      m_wanted.push_back(argument);
  }
  if (!m_check_only) std::puts("| Benchmark | Lanewise | Baseline | Ratio |\n|---|---|---|---|");
}

bool report::wants(const std::string& name) {
  m_known.push_back(name);
  return m_wanted.empty() || contains(m_wanted, name);
}

void report::run(const comparison& what) {
  std::vector<task> tasks{what.lanewise};
  tasks.insert(tasks.end(), what.baselines.begin(), what.baselines.end());
  for (const task& run : tasks) {
    what.spoil_output();
    run();
    if (what.output_is_right()) continue;
    std::fprintf(stderr, "%s: wrong output from %s\n", what.name.c_str(),
                 &run == tasks.data() ? "Lanewise" : "a baseline");
    m_failed = true;
    return;
  }
  if (m_check_only) {
    std::printf("%s: output is right\n", what.name.c_str());
    return;
  }

  std::vector<std::vector<double>> seconds(tasks.size());
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t i = 0; i < tasks.size(); ++i) seconds[i].push_back(take_turn(tasks[i]));
  }
  std::vector<double> speeds(tasks.size());
  std::transform(seconds.begin(), seconds.end(), speeds.begin(),
                 [&](const auto& times) { return what.work / median(times) / 1e9; });
  const double baseline = *std::max_element(speeds.begin() + 1, speeds.end());
  m_ratios.push_back(speeds[0] / baseline);
  std::printf("| %s | %.1f %s | %.1f %s | %.2f |\n", what.name.c_str(), speeds[0], what.units.c_str(),
              baseline, what.units.c_str(), m_ratios.back());
  std::fflush(stdout);
}

int report::finish() const {
  for (const std::string& name : m_wanted) {
    if (contains(m_known, name)) continue;
    std::fprintf(stderr, "there is no benchmark '%s'; the names are:", name.c_str());
    for (const std::string& known : m_known) std::fprintf(stderr, " %s", known.c_str());
    std::fputc('\n', stderr);
    return 2;
  }
  if (m_ratios.size() > 1) {
    double log_sum = 0;
    for (const double ratio : m_ratios) log_sum += std::log(ratio);
    std::printf("| geometric mean | | | %.2f |\n", std::exp(log_sum / static_cast<double>(m_ratios.size())));
  }
  return m_failed ? 1 : 0;
}

} // namespace lanewise::bench
