// Runs each problem once, at its small size, on the default device.
#include "problem.hpp"

#include <cstdio>

int main() {
  namespace bench = lanewise::bench;
  sycl::queue queue(sycl::property::queue::in_order{});
  int failures = 0;
  for (const auto& [name, make] : bench::problems::all) {
    const bench::problem problem = make(queue, bench::scale::small);
    problem.spoil_output();
    problem.submit().wait_and_throw();
    const bool right = problem.output_is_right();
    std::printf("%s: %s\n", name, right ? "right" : "WRONG");
    std::fflush(stdout);
    failures += right ? 0 : 1;
  }
  return failures == 0 ? 0 : 1;
}
