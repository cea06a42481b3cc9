#include "runtime/cpu/worker_pool.hpp"

#include "runtime/core/threads.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::runtime::cpu {

worker_pool* worker_pool::instance_ = nullptr;

void worker_pool::create(unsigned threads, std::size_t stack_bytes) {
  instance_ = new worker_pool(threads, stack_bytes);
}

void worker_pool::replace_after_fork() {
  if (instance_ == nullptr) return;
  abandon(instance_);
  create(instance_->limit_, instance_->stack_bytes_);
}

void worker_pool::submit(job& work) {
  lock held = lock_quickly(mutex_);
  work.place_in_queue_ = queue_.insert(queue_.end(), &work);
  has_queued_.store(true, std::memory_order_relaxed);
  work.vacancies_ = std::min<std::size_t>(work.units_, limit_);
  // Whoever takes the job recruits the rest, which keeps those system calls off the submitting thread.
  recruit_and_unlock(held, 1);
  submissions_.fetch_add(1, std::memory_order_release);
}

void worker_pool::help(job& work) {
  lock held = lock_quickly(mutex_);
  if (!work.place_in_queue_ || running_ == limit_) return;
  const bool last = take_part(held, work);
  recruit_and_unlock(held, queue_.empty() ? 0 : 1);
  if (last) work.finish(std::move(work.error_));
}

void worker_pool::work() {
  lock held = lock_quickly(mutex_);
  std::uint64_t worked_nanoseconds = 0;
  for (bool patient = true;;) {
    if (!queue_.empty() && running_ < limit_) {
      job& work = *queue_.front();
      --searching_;
      const std::uint64_t start = now_nanoseconds();
      const bool last = take_part(held, work);
      worked_nanoseconds = now_nanoseconds() - start;
      // Counted again before finishing, so that the job's successor wakes nobody else.
      ++searching_;
      if (last) {
        held.unlock();
        work.finish(std::move(work.error_));
        held = lock_quickly(mutex_);
      }
      patient = true;
    } else if (patient && running_ + searching_ <= limit_ && searching_ <= std::max(limit_ - 1, 1U)) {
      // One core is left for the thread that submits.
      const unsigned seen = submissions_.load(std::memory_order_relaxed);
      held.unlock();
      patient = watch_for_work(seen, std::exchange(worked_nanoseconds, 0));
      held = lock_quickly(mutex_);
    } else {
      --searching_;
      ++sleeping_;
      wake_.wait(held, [&] { return wake_tokens_ != 0; });
      --wake_tokens_;
      patient = true;
    }
  }
}

/// Returns false if nothing is submitted for a while. A thread that submits and waits runs a small job
/// soonest by itself, so it has a head start.
bool worker_pool::watch_for_work(unsigned seen, std::uint64_t worked_nanoseconds) const {
  constexpr std::uint64_t head_start_nanoseconds = 400;
  while (spin_until([&] { return submissions_.load(std::memory_order_relaxed) != seen; },
                    std::exchange(worked_nanoseconds, 0))) {
    for (const std::uint64_t end = now_nanoseconds() + head_start_nanoseconds; now_nanoseconds() < end;)
      relax();
    seen = submissions_.load(std::memory_order_acquire);
    if (has_queued_.load(std::memory_order_relaxed)) return true;
  }
  return false;
}

/// Returns whether the caller was the last to leave the job, and so must finish it.
bool worker_pool::take_part(lock& held, job& work) {
  if (free_executors_.empty())
    free_executors_.push_back(
        executors_.emplace_back(std::make_unique<executor>(executors_.size(), stack_bytes_)).get());
  executor& place = *free_executors_.back();
  free_executors_.pop_back();
  ++running_;
  ++work.participants_;
  if (--work.vacancies_ == 0) dequeue(work);
  recruit_and_unlock(held, std::max(work.vacancies_, queue_.size()));

  std::exception_ptr error;
  try {
    const inside_command scope;
    claim_and_run(work, place);
  } catch (...) {
    error = std::current_exception();
    work.next_unit_ = work.units_;
  }

  held = lock_quickly(mutex_);
  if (!work.error_) work.error_ = std::move(error);
  dequeue(work);
  free_executors_.push_back(&place);
  --running_;
  return --work.participants_ == 0;
}

/// Claims shrink as the work runs out: long ones cost little, and short ones at the end even out the load.
void worker_pool::claim_and_run(job& work, executor& place) const {
  const std::size_t shortest = limit_ == 1 ? work.units_ : (work.units_ / (std::size_t{128} * limit_)) + 1;
  std::size_t first = work.next_unit_.load(std::memory_order_relaxed);
  while (first < work.units_) {
    const std::size_t left = work.units_ - first;
    std::size_t count = std::max(shortest, left / (std::size_t{4} * limit_));
    // Whole cache lines and whole vectors, when the units are the items of a range.
    if (count > 256) count -= count % 64;
    const std::size_t last = first + std::min(count, left);
    if (!work.next_unit_.compare_exchange_weak(first, last, std::memory_order_relaxed)) continue;
    work.run(place, first, last);
    first = work.next_unit_.load(std::memory_order_relaxed);
  }
}

void worker_pool::dequeue(job& work) {
  if (!work.place_in_queue_) return;
  queue_.erase(*work.place_in_queue_);
  work.place_in_queue_.reset();
  has_queued_.store(!queue_.empty(), std::memory_order_relaxed);
}

/// Brings the number of searching workers up to `searchers`, as far as the limit allows.
void worker_pool::recruit_and_unlock(lock& held, std::size_t searchers) {
  const auto wanted = static_cast<unsigned>(std::min<std::size_t>(searchers, limit_ - running_));
  const unsigned missing = wanted - std::min(wanted, searching_);
  const unsigned woken = std::min(missing, sleeping_);
  searching_ += missing;
  sleeping_ -= woken;
  wake_tokens_ += woken;
  held.unlock();
  for (unsigned i = 0; i < woken; ++i) wake_.notify_one();
  for (unsigned i = woken; i < missing; ++i) start_thread("lanewise-cpu", [this] { work(); });
}

} // namespace lanewise::runtime::cpu
