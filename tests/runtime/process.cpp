// Exit, fork, and faults that end the process.
#include "child_process.hpp"

#include <csignal>
#include <optional>
#include <thread>

using namespace lanewise::testing;
using namespace sycl;
using testing::ExitedWithCode;
using testing::KilledBySignal;

namespace {

using Process = in_new_process;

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

TEST_F(Process, SoDoesWorkFromOtherThreads) {
  EXPECT_EXIT(run({}, [] { std::thread(leave_work_queued).join(); }), ExitedWithCode(0), "^<2><1>$");
}

TEST_F(Process, WorkFromAStaticDestructorRuns) {
  struct submits_at_exit {
    ~submits_at_exit() {
      queue q{property::queue::in_order()};
      pause_briefly(q);
      q.submit([](handler& h) { h.host_task([] { std::cerr << "late"; }); });
    }
  };
  const auto body = [] {
    static const submits_at_exit older_than_runtime;
    queue().wait();
  };
  EXPECT_EXIT(run({}, body), ExitedWithCode(0), "^late$");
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

TEST(Fork, OnlyTheForkingThreadsHostAccessorsCanStillEnd) {
  queue q;
  buffer<int> ours(1);
  buffer<int> theirs(1);
  std::optional<host_accessor<int>> our_hold(ours);
  std::optional<host_accessor<int>> their_hold;
  std::thread([&] { their_hold.emplace(theirs); }).join();
  const auto child = [&] {
    if (code_thrown_by([&] { q.fill(accessor(theirs), 1).wait(); }) != errc::runtime) return 1;
    q.fill(accessor(ours), 42);
    our_hold.reset();
    return ours.get_host_access()[0];
  };
  EXPECT_EQ(status_of_child(child), 42);
}

TEST(Fork, NoLockIsLeftHeldByABusyThread) {
  buffer<int> data(1);
  std::atomic<bool> stop{false};
  std::thread busy([&] {
    for (queue q; !stop;) {
      sycl::free(malloc_shared(64, q), q);
      for (int i = 0; i < 1000; ++i) static_cast<void>(accessor(data));
      use_everything(q);
    }
  });
  const auto child = [&] {
    queue fresh;
    sycl::free(malloc_shared(64, fresh), fresh);
    fresh.fill(accessor(data), 1).wait();
    return use_everything(fresh);
  };
  queue().wait();
  int status = 42;
  for (int i = 0; i < 100 && status == 42; ++i) status = status_of_child(child);
  stop = true;
  busy.join();
  EXPECT_EQ(status, 42);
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

TEST_F(Process, SoDoesOneBetweenBarriers) {
  const auto body = [] {
    int depth = 12 * 1024;
    queue()
        .parallel_for<class late>(nd_range<1>(8, 4),
                                  [depth = &depth](nd_item<1> it) {
                                    group_barrier(it.get_group());
                                    if (it.get_global_id(0) == 6) *depth = use_stack(*depth);
                                    group_barrier(it.get_group());
                                  })
        .wait();
  };
  EXPECT_EXIT(run({}, body), KilledBySignal(SIGABRT), "late overflowed its stack.*LANEWISE_STACK_SIZE");
}

TEST_F(Process, OtherFaultsAreLeftAlone) {
  const auto body = [] { queue().single_task([] { std::raise(SIGSEGV); }).wait(); };
  EXPECT_EXIT(run({}, body), KilledBySignal(SIGSEGV), "");
}

} // namespace
