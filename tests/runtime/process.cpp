// Exit, fork, and faults that end the process.
#include "child_process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

using namespace lanewise::testing;
using namespace sycl;
using testing::ExitedWithCode;
using testing::KilledBySignal;

namespace {

using Process = in_new_process;

struct printed_at_exit {
  int value = 0;
  ~printed_at_exit() { std::cerr << '<' << value << '>'; }
};

event pause_briefly(queue& q) {
  return q.submit(
      [](handler& h) { h.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }); });
}

void leave_work_queued() {
  static printed_at_exit older_than_runtime;
  static buffer<int> data(&older_than_runtime.value, 1);
  static queue q{property::queue::in_order()};
  static printed_at_exit younger_than_runtime;
  pause_briefly(q);
  q.fill(accessor(data), 1);
  q.fill(&younger_than_runtime.value, 2, 1);
}

TEST_F(Process, QueuedWorkFinishesBeforeAnyStaticIsDestroyed) {
  EXPECT_EXIT(run({}, leave_work_queued), ExitedWithCode(0), "^<2><1>$");
}

TEST_F(Process, ExitDoesNotWaitForWhatCannotRun) {
  const auto behind_host_accessor = [] {
    buffer<int> data(1);
    const host_accessor held(data);
    queue().fill(accessor(data), 1);
    std::exit(3);
  };
  EXPECT_EXIT(run({}, behind_host_accessor), ExitedWithCode(3), "");
  const auto from_host_task = [] {
    queue().submit([](handler& h) { h.host_task([] { std::exit(4); }); }).wait();
  };
  EXPECT_EXIT(run({}, from_host_task), ExitedWithCode(4), "");
}

TEST_F(Process, AnErrorWithNoHandlerEndsIt) {
  const auto body = [] {
    queue q;
    q.submit([](handler& h) { h.host_task([] { throw std::runtime_error("unheard"); }); });
    q.wait_and_throw();
  };
  EXPECT_EXIT(run({}, body), KilledBySignal(SIGABRT), "lanewise: .*unheard");
}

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

int use_everything(queue& q) {
  std::vector<int> values(1000);
  const event filled = q.parallel_for(1000, [out = values.data()](id<1> i) { out[i] = 20; });
  q.submit([&](handler& h) {
     h.depends_on(filled);
     h.host_task([&] { values[0] += values[999] + 2; });
   }).wait();
  return values[0];
}

TEST(Fork, AChildCanUseItsParentsQueue) {
  queue q;
  EXPECT_EQ(use_everything(q), 42);
  EXPECT_EQ(status_of_child([&] { return use_everything(q); }), 42);
}

TEST(Fork, UnfinishedWorkThrowsInTheChildAndFinishesInTheParent) {
  queue q{property::queue::in_order()};
  buffer<int> data(1);
  gate start(q);
  const event pending = q.fill(accessor(data), 5);
  const auto child = [&] {
    for (const auto& code :
         {code_thrown_by([&] { pending.wait(); }), code_thrown_by([&] { q.wait(); }),
          code_thrown_by([&] { use_everything(q); }), code_thrown_by([&] { data.get_host_access(); })})
      if (code != errc::runtime) return 1;
    queue fresh;
    return use_everything(fresh);
  };
  EXPECT_EQ(status_of_child(child), 42);
  start.open();
  EXPECT_EQ(data.get_host_access()[0], 5);
}

int use_stack(int kibibytes) {
  volatile char frame[1024] = {1};
  return kibibytes == 0 ? 0 : use_stack(kibibytes - 1) + frame[0];
}

void recurse_through_12_mebibytes() {
  int depth = 12 * 1024;
  queue().single_task<class deep>([depth = &depth] { *depth = use_stack(*depth); }).wait();
  std::cerr << depth;
}

TEST_F(Process, AStackOverflowNamesTheKernelAndTheSetting) {
  EXPECT_EXIT(run({}, recurse_through_12_mebibytes), KilledBySignal(SIGABRT),
              "deep overflowed its stack.*LANEWISE_STACK_SIZE");
  EXPECT_EXIT(run({{"LANEWISE_STACK_SIZE", "32M"}}, recurse_through_12_mebibytes), ExitedWithCode(0),
              "12288");
}

TEST_F(Process, OtherFaultsAreLeftAlone) {
  const auto body = [] { queue().single_task([] { std::raise(SIGSEGV); }).wait(); };
  EXPECT_EXIT(run({}, body), KilledBySignal(SIGSEGV), "");
}

} // namespace
