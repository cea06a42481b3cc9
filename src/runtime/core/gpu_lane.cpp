#include "runtime/core/gpu_lane.hpp"

#include "runtime/core/threads.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace lanewise::runtime {
namespace {

constexpr std::size_t max_lanes_per_gpu = 32;
constexpr std::size_t max_in_stream = 256;
constexpr std::chrono::milliseconds poll_interval{1};
/// Waking the lane's thread costs a launch a system call, so it lingers between bursts.
constexpr int idle_polls_before_sleep = 100;

template <typename Action> std::exception_ptr error_from(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

} // namespace

class gpu_lane::gpu_command final : public command {
public:
  gpu_command(operation what, gpu_lane& lane) : command(&lane), what(std::move(what)), lane_(lane) {
    traced_as_ = trace::describe(this->what, trace::place::gpu);
  }

  void add_to(gpu_stream& stream) {
    if (is_profiled()) begin_ = stream.mark(true);
    if (const auto* kernel = std::get_if<kernel_work>(&what.work)) stream.launch(kernel->launch);
    if (const auto* memory = std::get_if<memory_work>(&what.work)) {
      const auto& pattern = memory->pattern;
      for (const copy_region& region : memory->regions) {
        if (pattern.empty())
          stream.copy(region);
        else
          stream.fill(region.to, pattern.data(), pattern.size(), region.row_bytes / pattern.size());
      }
    }
    if (is_profiled()) end = stream.mark(true);
  }

  void finish() {
    if (is_profiled() && !error) error = error_from([&] { read_times(); });
    complete(std::move(error));
  }

  // Guarded by the lane while the command is in it.
  operation what;
  std::uint64_t ticket = 0;
  /// Null while the command is the last in the stream, unless it is timed.
  std::shared_ptr<stream_marker> end;
  std::exception_ptr error;

private:
  void read_times() {
    // The GPU's clock is matched to the host's only roughly.
    const std::uint64_t started = begin_->nanoseconds();
    times_.started = std::max(started, times_.submitted);
    times_.ended = times_.started + (std::max(end->nanoseconds(), started) - started);
  }

  outcome start() override {
    lane_.enqueue(std::static_pointer_cast<gpu_command>(shared_from_this()));
    return outcome::in_lane;
  }
  void assist(bool /*may_overtake*/) override { lane_.wait_for(*this); }
  void expedite() override { lane_.expedite(ticket); }
  void release() override {
    what = {};
    begin_.reset();
    end.reset();
  }

  gpu_lane& lane_;
  std::unique_ptr<stream_marker> begin_;
};

gpu_lane& gpu_lane::acquire(gpu_device& gpu) {
  static auto& lanes = *new std::vector<gpu_lane*>;
  graph_lock lock = lock_graph();
  gpu_lane* chosen = nullptr;
  std::size_t count = 0;
  for (gpu_lane* lane : lanes) {
    if (&lane->gpu_ != &gpu) continue;
    ++count;
    if (chosen == nullptr || lane->queues_ < chosen->queues_) chosen = lane;
  }
  if (chosen == nullptr || (chosen->queues_ != 0 && count < max_lanes_per_gpu)) {
    lock.unlock();
    chosen = new gpu_lane(gpu);
    start_thread("lanewise-gpu", [chosen] { chosen->serve(); });
    lock.lock();
    lanes.push_back(chosen);
  }
  ++chosen->queues_;
  return *chosen;
}

void gpu_lane::release() {
  const graph_lock lock = lock_graph();
  --queues_;
}

command_ptr gpu_lane::make_command(operation what) {
  return std::make_shared<gpu_command>(std::move(what), *this);
}

void gpu_lane::enqueue(entry added) {
  const lock held = lock_quickly(mutex_);
  added->ticket = ++tickets_;
  if (backlog_.empty() && in_stream_.size() < max_in_stream) {
    issue(added);
    if (!std::exchange(server_awake_, true)) expedite(0);
  } else {
    // Room must be made as fast as the GPU allows.
    expedite(added->ticket - std::min<std::uint64_t>(added->ticket, max_in_stream));
    backlog_.push_back(std::move(added));
  }
}

/// A command that the driver refuses keeps its place, so that commands still complete in order.
void gpu_lane::issue(const entry& next) {
  next->error = error_from([&] {
    if (!in_stream_.empty() && !in_stream_.back()->end) in_stream_.back()->end = stream_->mark(false);
    next->add_to(*stream_);
  });
  in_stream_.push_back(next);
}

void gpu_lane::expedite(std::uint64_t ticket) {
  const lock held(server_mutex_);
  urgent_ticket_ = std::max(urgent_ticket_, ticket);
  server_called_ = true;
  wake_server_.notify_one();
}

void gpu_lane::wait_for(gpu_command& awaited) {
  lock held = lock_quickly(mutex_);
  if (in_stream_.empty() || awaited.ticket < in_stream_.front()->ticket ||
      awaited.ticket > in_stream_.back()->ticket)
    return;
  settle(held, awaited, true);
}

/// Returns whether there was a command up to `through_ticket`, and it had finished.
bool gpu_lane::retire_oldest(bool block, std::uint64_t through_ticket) {
  lock held(mutex_);
  if (in_stream_.empty() || in_stream_.front()->ticket > through_ticket) return false;
  return settle(held, *in_stream_.front(), block);
}

/// Asks the driver about a command in the stream, and if it has finished completes it and those before it.
bool gpu_lane::settle(lock& held, const gpu_command& asked, bool block) {
  const std::uint64_t ticket = asked.ticket;
  const std::shared_ptr<stream_marker> end = asked.end;
  askers_.push_back(ticket);
  held.unlock();
  bool finished = true;
  const auto wait = [&] { end ? end->wait() : stream_->wait(); };
  const std::exception_ptr fault = error_from([&] {
    if (block)
      wait();
    else
      finished = end ? end->reached() : stream_->idle();
  });
  // A fault may be reported while the rest of the kernel still runs.
  if (fault) error_from(wait);

  held = lock_quickly(mutex_);
  askers_.erase(std::find(askers_.begin(), askers_.end(), ticket));
  answered_.notify_all();
  if (fault && !in_stream_.front()->error) in_stream_.front()->error = fault;
  if (!finished) return false;
  // Only one thread hears of a fault, and it must have a command to pin it on.
  answered_.wait(held, [&] {
    return std::none_of(askers_.begin(), askers_.end(), [&](std::uint64_t other) { return other <= ticket; });
  });
  retire(held, ticket);
  return true;
}

void gpu_lane::retire(lock& held, std::uint64_t through_ticket) {
  std::vector<entry> finished;
  for (; !in_stream_.empty() && in_stream_.front()->ticket <= through_ticket; in_stream_.pop_front())
    finished.push_back(std::move(in_stream_.front()));
  for (; !backlog_.empty() && in_stream_.size() < max_in_stream; backlog_.pop_front())
    issue(backlog_.front());
  held.unlock();
  for (const entry& done : finished) done->finish();
}

void gpu_lane::serve() {
  std::uint64_t last_seen = 0;
  for (int idle_polls = 0;;) {
    lock held(mutex_);
    idle_polls = in_stream_.empty() && last_seen == tickets_ ? idle_polls + 1 : 0;
    last_seen = tickets_;
    const bool awake = server_awake_ = idle_polls < idle_polls_before_sleep;
    held.unlock();

    held = lock(server_mutex_);
    if (awake)
      wake_server_.wait_for(held, poll_interval, [&] { return server_called_; });
    else
      wake_server_.wait(held, [&] { return server_called_; });
    server_called_ = false;
    const std::uint64_t urgent = urgent_ticket_;
    held.unlock();

    while (retire_oldest(true, urgent)) {
    }
    while (retire_oldest(false, last_seen)) {
    }
  }
}

} // namespace lanewise::runtime
