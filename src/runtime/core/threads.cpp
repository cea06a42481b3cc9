#include "runtime/core/threads.hpp"

#include "runtime/core/error.hpp"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace lanewise::runtime {
namespace {

/// Gains a thread whenever a task finds them all busy, since a task may block until a later one has run.
class host_threads {
public:
  void run(std::function<void()> task) {
    std::unique_lock held(mutex_);
    tasks_.push_back(std::move(task));
    find_thread();
  }

private:
  static constexpr unsigned limit = 256;

  /// One thread at a time is on its way to the queue. It calls the next, so a burst of short tasks needs few.
  void find_thread() {
    if (tasks_.empty() || summoned_ || (idle_ == 0 && threads_ == limit)) return;
    summoned_ = true;
    if (idle_ != 0) {
      wake_.notify_one();
      return;
    }
    ++threads_;
    ++idle_;
    start_thread("lanewise-host", [this] { work(); });
  }

  void work() {
    for (std::unique_lock held(mutex_);; ++idle_) {
      for (summoned_ = false; tasks_.empty(); summoned_ = false) wake_.wait(held);
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      find_thread();
      held.unlock();
      task();
      task = nullptr;
      held.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  unsigned threads_ = 0;
  unsigned idle_ = 0;
  bool summoned_ = false;
};

host_threads* shared_host_threads = nullptr;

} // namespace

void start_thread(const char* name, std::function<void()> body) noexcept {
  try {
    std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    }).detach();
  } catch (const std::exception& error) {
    fatal(std::string("cannot start a thread (") + error.what() +
          "): lower LANEWISE_THREADS, or raise `ulimit -u`");
  }
}

void run_on_host_thread(std::function<void()> task) { shared_host_threads->run(std::move(task)); }

void reset_host_threads() { abandon(std::exchange(shared_host_threads, new host_threads)); }

void abandon(const void* object) {
  static auto* const abandoned = new std::vector<const void*>;
  abandoned->push_back(object);
}

} // namespace lanewise::runtime
