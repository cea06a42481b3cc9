#include "process.hpp"

#include "response_files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace lanewise::driver {
namespace {

/// Returns only on failure, with errno set.
void execute(const arguments& command) {
  std::vector<char*> pointers;
  pointers.reserve(command.size() + 1);
  for (const std::string& argument : command) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
}

/// Passes the arguments in a file that lives in memory, so that nothing is left to clean up.
void execute_with_response_file(const arguments& command) {
  const std::string text = join_words({command.begin() + 1, command.end()});
  const int file = memfd_create("lanewise-arguments", 0);
  if (file < 0 || write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size())) return;
  execute({command.front(), "@/proc/self/fd/" + std::to_string(file)});
}

} // namespace

void replace_process(const arguments& command) {
  std::fflush(stdout);
  execute(command);
  if (errno == E2BIG) execute_with_response_file(command);
  const std::string reason = std::strerror(errno);
  throw error("cannot run '" + command.front() + "': " + reason);
}

} // namespace lanewise::driver
