#pragma once

#include "runtime/cpu/executor.hpp"

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace lanewise::runtime::cpu {

/// Work in units that threads claim in increasing order, so a unit may spin on the result of an earlier one.
class job {
public:
  explicit job(std::size_t units) : units_(units) {}
  virtual ~job() = default;

  virtual void run(executor& place, std::size_t first, std::size_t last) = 0;
  /// Called once, after every `run` has returned, with what one of them threw. The job may be destroyed in
  /// it.
  virtual void finish(std::exception_ptr error) = 0;

private:
  friend class worker_pool;

  const std::size_t units_;
  std::atomic<std::size_t> next_unit_{0};
  // Guarded by the pool.
  std::optional<std::list<job*>::iterator> place_in_queue_;
  std::size_t vacancies_ = 0;
  std::size_t participants_ = 0;
  std::exception_ptr error_;
};

/// Threads start when first needed. One that runs out of work spins for a moment and then sleeps.
class worker_pool {
public:
  static void create(unsigned threads, std::size_t stack_bytes);
  static worker_pool& instance() { return *instance_; }
  /// A child process has none of its parent's threads, so it gets a new pool.
  static void replace_after_fork();

  void submit(job& work);
  /// Takes a worker's place in `work` if it still has room, which spares a short job two thread switches.
  void help(job& work);

private:
  using lock = std::unique_lock<std::mutex>;

  worker_pool(unsigned threads, std::size_t stack_bytes) : limit_(threads), stack_bytes_(stack_bytes) {}

  void work();
  bool watch_for_work(unsigned seen, std::uint64_t worked_nanoseconds) const;
  bool take_part(lock& held, job& work);
  void claim_and_run(job& work, executor& place) const;
  void dequeue(job& work);
  void recruit_and_unlock(lock& held, std::size_t searchers);

  static worker_pool* instance_;

  const unsigned limit_;
  const std::size_t stack_bytes_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<job*> queue_;
  /// At most `limit_` threads run jobs at once, helpers included, each with an executor from here.
  std::vector<std::unique_ptr<executor>> executors_;
  std::vector<executor*> free_executors_;
  unsigned running_ = 0;
  /// Workers that will look at the queue before they sleep.
  unsigned searching_ = 0;
  unsigned sleeping_ = 0;
  unsigned wake_tokens_ = 0;
  /// What spinning workers watch, on a cache line of its own.
  alignas(64) std::atomic<unsigned> submissions_{0};
  /// A hint, for those that do not hold the lock.
  std::atomic<bool> has_queued_{false};
};

} // namespace lanewise::runtime::cpu
