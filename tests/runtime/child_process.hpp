#pragma once

#include "../support/sycl_fixtures.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

namespace lanewise::testing {

/// Death tests here start the program afresh, as the runtime reads its environment once.
class in_new_process : public ::testing::Test {
protected:
  using variables = std::map<std::string, std::string>;

  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Exits with 0 after `body`, or with 1 after printing what it throws.
  template <typename Body> static void run(const variables& environment, const Body& body) {
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    try {
      body();
    } catch (const sycl::exception& error) {
      std::cerr << error.what();
      std::exit(1);
    }
    std::exit(0);
  }
};

struct printed_at_exit {
  int value = 0;
  ~printed_at_exit() { std::cerr << '<' << value << '>'; }
};

template <typename Body> int status_of_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(body());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

} // namespace lanewise::testing
