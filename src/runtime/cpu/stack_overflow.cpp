#include "runtime/cpu/stack_overflow.hpp"

#include "runtime/core/kernel_registry.hpp"
#include "runtime/cpu/executor.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

namespace lanewise::runtime::cpu {
namespace {

constexpr std::size_t signal_stack_bytes = 64 * 1024;

struct sigaction previous_action;
// A key rather than a thread_local object, which the main thread would lose before its static destructors
// run.
pthread_key_t signal_stack_key;

void say(std::string_view text) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

void on_fault(int number, siginfo_t* info, void* context) {
  if (const executor* running = executor::current();
      running != nullptr && running->overflowed_into(info->si_addr)) {
    say("lanewise: a work-item of kernel ");
    say(kernel_name_in(running->kernel().signature()));
    say(" overflowed its stack. Raise the limit with LANEWISE_STACK_SIZE, for example to 64M.\n");
    std::abort();
  }
  if ((previous_action.sa_flags & SA_SIGINFO) != 0) {
    previous_action.sa_sigaction(number, info, context);
  } else if (previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN) {
    previous_action.sa_handler(number);
  } else {
    sigaction(number, &previous_action, nullptr);
    // A real fault happens again on return, which keeps its address for the core dump.
    if (info->si_code <= 0) raise(number);
  }
}

void install_handler() {
  pthread_key_create(&signal_stack_key, [](void* memory) {
    stack_t none{};
    none.ss_flags = SS_DISABLE;
    sigaltstack(&none, nullptr);
    std::free(memory);
  });
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous_action);
}

} // namespace

void watch_for_stack_overflow() {
  static thread_local bool watching = false;
  if (watching) return;
  watching = true;

  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_handler);

  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {std::malloc(signal_stack_bytes), 0, signal_stack_bytes};
  pthread_setspecific(signal_stack_key, stack.ss_sp);
  if (stack.ss_sp != nullptr) sigaltstack(&stack, nullptr);
}

} // namespace lanewise::runtime::cpu
