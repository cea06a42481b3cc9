#include "runtime/core/operation.hpp"

#include "runtime/core/gpu_lane.hpp"
#include "runtime/core/process.hpp"
#include "runtime/core/threads.hpp"
#include "runtime/core/usm.hpp"
#include "runtime/cpu/interleaving.hpp"
#include "runtime/cpu/worker_pool.hpp"

#include <lanewise/detail/reduction_plan.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace lanewise::runtime {
namespace {

/// Walks a box in runs of contiguous bytes.
class box_walker {
public:
  explicit box_walker(const detail::memory_box& box) : box_(box) {
    if (box_.rows == 1 || box_.row_pitch == box_.row_bytes) {
      box_.row_bytes *= std::exchange(box_.rows, 1);
      if (box_.plane_pitch == box_.row_bytes) box_.row_bytes *= std::exchange(box_.planes, 1);
    }
  }

  std::size_t run_bytes() const { return box_.row_bytes - (done_ % box_.row_bytes); }

  char* take(std::size_t bytes) {
    const std::size_t row = done_ / box_.row_bytes;
    char* const start = box_.first + (row / box_.rows * box_.plane_pitch) +
                        (row % box_.rows * box_.row_pitch) + (done_ % box_.row_bytes);
    done_ += bytes;
    return start;
  }

private:
  detail::memory_box box_;
  std::size_t done_ = 0;
};

/// Makes a run the next row of `region`, if it lies where that would.
bool extend(copy_region& region, const char* to, const char* from, std::size_t bytes) {
  const auto to_distance = static_cast<std::size_t>(to - static_cast<const char*>(region.to));
  const auto from_distance = static_cast<std::size_t>(from - static_cast<const char*>(region.from));
  if (bytes != region.row_bytes) return false;
  if (region.rows == 1) {
    region.to_pitch = to_distance;
    region.from_pitch = from_distance;
  }
  if (to_distance != region.rows * region.to_pitch || from_distance != region.rows * region.from_pitch)
    return false;
  ++region.rows;
  return true;
}

/// Writes one pattern, then doubles what is written, up to a size that stays in the cache.
void fill_bytes(char* to, std::size_t bytes, const std::vector<unsigned char>& pattern) {
  if (std::equal(pattern.begin() + 1, pattern.end(), pattern.begin())) {
    std::memset(to, pattern.front(), bytes);
    return;
  }
  std::memcpy(to, pattern.data(), pattern.size());
  for (std::size_t done = pattern.size(), step = done; done < bytes; done += step) {
    if (done <= 8192) step = done;
    std::memcpy(to + done, to, std::min(step, bytes - done));
  }
}

/// Cuts one long run into pieces for the workers. Any other shape is a single piece.
class memory_pieces {
public:
  explicit memory_pieces(const memory_work& work) : work_(work) {
    const std::size_t element = std::max<std::size_t>(work.pattern.size(), 1);
    if (work.regions.size() == 1 && work.regions.front().rows == 1)
      piece_bytes_ = ((256 * 1024 / element) + 1) * element;
  }

  std::size_t count() const {
    return piece_bytes_ == 0 ? 1 : ((work_.regions.front().row_bytes - 1) / piece_bytes_) + 1;
  }

  void run(std::size_t first, std::size_t last) const {
    for (const copy_region& region : work_.regions) {
      const std::size_t begin = first * piece_bytes_;
      const std::size_t bytes = (last == count() ? region.row_bytes : last * piece_bytes_) - begin;
      for (std::size_t row = 0; row < region.rows; ++row) {
        char* const to = static_cast<char*>(region.to) + (row * region.to_pitch) + begin;
        if (!work_.pattern.empty())
          fill_bytes(to, bytes, work_.pattern);
        else
          std::memmove(to, static_cast<const char*>(region.from) + (row * region.from_pitch) + begin, bytes);
      }
    }
  }

private:
  const memory_work& work_;
  std::size_t piece_bytes_ = 0;
};

class working_command : public command {
protected:
  explicit working_command(operation what, trace::place where = trace::place::cpu) : what_(std::move(what)) {
    traced_as_ = trace::describe(what_, where);
  }
  void release() override { what_ = {}; }

  operation what_;
};

class empty_command final : public working_command {
public:
  explicit empty_command(operation what) : working_command(std::move(what)) {}

private:
  outcome start() override { return outcome::finished; }
};

cpu::unit_order order_for(const operation& what) {
  const auto* const kernel = std::get_if<kernel_work>(&what.work);
  if (kernel == nullptr) return cpu::unit_order::any;
  const detail::compiled_kernel* const facts = kernel->launch.compiled;
  return facts != nullptr && (facts->flags & detail::compiled_kernel::independent_groups) != 0
             ? cpu::unit_order::any
             : cpu::unit_order::increasing;
}

class cpu_command final : public working_command, cpu::job {
public:
  cpu_command(operation what, std::size_t units)
      : working_command(std::move(what)), job(units, order_for(what_)), stores_(units) {}

private:
  struct alignas(detail::reduction_plan::alignment) workspace_block {
    char bytes[detail::reduction_plan::alignment];
  };

  outcome start() override {
    // Only now, so that commands that wait their turn stay small.
    if (const auto* kernel = std::get_if<kernel_work>(&what_.work); kernel && kernel->launch.workspace) {
      workspace_.resize((kernel->launch.workspace_bytes / sizeof(workspace_block)) + 1);
      *kernel->launch.workspace = reinterpret_cast<char*>(workspace_.data());
    }
    if (!chain_ && may_interleave() && cpu::interleaving::is_worth_leading(launch()))
      lead_ = std::make_unique<leadership>();
    cpu::worker_pool::instance().submit(*this);
    is_in_pool_.store(true, std::memory_order_release);
    return outcome::running;
  }
  void assist(bool may_overtake) override {
    // A command counts as started a moment before the pool has it.
    if (!spin_until([&] { return is_in_pool_.load(std::memory_order_acquire); })) return;
    if (lead_) lead_->is_awaited.store(true, std::memory_order_relaxed);
    cpu::worker_pool::instance().help(*this, may_overtake);
  }
  bool runs_on_cpu() const noexcept override { return true; }

  void run(cpu::executor& place, const cpu::claim& units) override {
    if (units.starts_job && is_profiled()) times_.started = now_nanoseconds();
    if (lead_) find_followers();
    const auto* kernel = std::get_if<kernel_work>(&what_.work);
    if (chain_)
      chain_->take_part(place);
    else if (kernel != nullptr && active_checker() != nullptr)
      active_checker()->run(kernel->launch, id(), place.stack_bytes());
    else if (kernel != nullptr)
      place.run(kernel->launch, units.first, units.last, stores_);
    else
      memory_pieces(std::get<memory_work>(what_.work)).run(units.first, units.last);
  }
  void finish(std::exception_ptr error) override {
    if (const auto chain = std::move(chain_); chain && !error) error = chain->error_of(place_in_chain_);
    try {
      const auto* kernel = std::get_if<kernel_work>(&what_.work);
      if (!error && kernel != nullptr && kernel->epilogue.call != nullptr)
        kernel->epilogue.call(kernel->epilogue.argument);
    } catch (...) {
      error = std::current_exception();
    }
    workspace_ = std::vector<workspace_block>();
    complete(std::move(error));
  }

  const kernel_launch& launch() const { return std::get<kernel_work>(what_.work).launch; }

  /// A kernel that is timed or checked must have the workers to itself.
  bool may_interleave() const {
    const auto* kernel = std::get_if<kernel_work>(&what_.work);
    return kernel != nullptr && kernel->epilogue.call == nullptr && !is_profiled() &&
           active_checker() == nullptr;
  }

  /// The first thread here decides for all. The followers' own jobs later find their work done.
  void find_followers() {
    // The program is likely to be submitting them just now, unless it has begun to wait.
    constexpr std::uint64_t patience_nanoseconds = 20'000;
    const std::unique_lock lock = lock_quickly(lead_->mutex);
    if (std::exchange(lead_->has_looked, true)) return;
    const std::uint64_t end = now_nanoseconds() + patience_nanoseconds;
    spin_until([&] { return lead_->is_awaited.load(std::memory_order_relaxed) || now_nanoseconds() > end; });

    std::vector<cpu_command*> members{this};
    std::vector<const kernel_launch*> launches{&launch()};
    for (const command_ptr& next : chain_of_followers(cpu::interleaving::most_stages - 1)) {
      auto& follower = static_cast<cpu_command&>(*next);
      if (!follower.may_interleave()) break;
      members.push_back(&follower);
      launches.push_back(&follower.launch());
    }
    const auto chain = cpu::interleaving::plan(launches);
    for (std::size_t place = 0; chain && place < chain->size(); ++place) {
      members[place]->chain_ = chain;
      members[place]->place_in_chain_ = place;
    }
  }

  struct leadership {
    std::mutex mutex;
    bool has_looked = false;
    std::atomic<bool> is_awaited{false};
  };

  /// Only a kernel that outgrows the cache has it.
  std::unique_ptr<leadership> lead_;
  std::shared_ptr<cpu::interleaving> chain_;
  std::size_t place_in_chain_ = 0;
  std::vector<workspace_block> workspace_;
  cpu::store_policy stores_;
  std::atomic<bool> is_in_pool_{false};
};

/// A host task, or with `gpu` a copy that blocks.
class host_command final : public working_command {
public:
  host_command(operation what, gpu_device* gpu)
      : working_command(std::move(what), trace::place::host_thread), gpu_(gpu) {}

private:
  outcome start() override {
    run_on_host_thread([self = std::static_pointer_cast<host_command>(shared_from_this())] { self->run(); });
    return outcome::running;
  }

  void run() {
    const inside_command scope;
    note_awaited();
    if (is_profiled()) times_.started = now_nanoseconds();
    std::exception_ptr error;
    try {
      if (const auto* task = std::get_if<host_work>(&what_.work))
        task->call(task->closure.object.get(), detail::factory::make<sycl::interop_handle>(queue()->backend));
      else
        for (const copy_region& region : std::get<memory_work>(what_.work).regions) gpu_->copy_now(region);
    } catch (...) {
      error = std::current_exception();
    }
    complete(std::move(error), gpu_ != nullptr);
  }

  gpu_device* gpu_;
};

command_ptr make_memory_command(operation what, gpu_lane* lane) {
  const memory_work& work = std::get<memory_work>(what.work);
  const bool is_fill = !work.pattern.empty();
  gpu_device* const to = gpu_that_allocated(work.regions.front().to);
  gpu_device* const from = is_fill ? to : gpu_that_allocated(work.regions.front().from);
  if (to == nullptr && from == nullptr) {
    const std::size_t pieces = memory_pieces(work).count();
    return std::make_shared<cpu_command>(std::move(what), pieces);
  }
  require_gpu_access();
  if (lane != nullptr && to != nullptr && from != nullptr) return lane->make_command(std::move(what));
  if (is_fill)
    throw sycl::exception(sycl::errc::invalid,
                          "a CPU queue cannot fill memory of a GPU's context: use the GPU's queue");
  return make_blocking_copy(std::move(what), to != nullptr ? *to : *from);
}

} // namespace

memory_work plan_copy(const detail::memory_box& to, const detail::memory_box& from) {
  memory_work work;
  box_walker target(to);
  box_walker source(from);
  for (std::size_t left = from.bytes(); left != 0;) {
    const std::size_t bytes = std::min(target.run_bytes(), source.run_bytes());
    char* const run_to = target.take(bytes);
    const char* const run_from = source.take(bytes);
    if (work.regions.empty() || !extend(work.regions.back(), run_to, run_from, bytes))
      work.regions.push_back({run_to, run_from, bytes});
    left -= bytes;
  }
  return work;
}

memory_work plan_fill(const detail::memory_box& to, const void* pattern, std::size_t pattern_bytes) {
  const auto* const first = static_cast<const unsigned char*>(pattern);
  memory_work work{{}, {first, first + pattern_bytes}};
  box_walker target(to);
  for (std::size_t left = to.bytes(); left != 0;) {
    const std::size_t bytes = target.run_bytes();
    work.regions.push_back({target.take(bytes), nullptr, bytes});
    left -= bytes;
  }
  return work;
}

command_ptr make_command(operation what, gpu_lane* lane) {
  if (std::holds_alternative<host_work>(what.work))
    return std::make_shared<host_command>(std::move(what), nullptr);
  if (std::holds_alternative<memory_work>(what.work)) return make_memory_command(std::move(what), lane);
  if (lane != nullptr) return lane->make_command(std::move(what));
  if (const auto* kernel = std::get_if<kernel_work>(&what.work)) {
    const auto& groups = kernel->launch.shape.groups;
    const std::size_t units = active_checker() != nullptr ? 1 : groups[0] * groups[1] * groups[2];
    return std::make_shared<cpu_command>(std::move(what), units);
  }
  return std::make_shared<empty_command>(std::move(what));
}

command_ptr make_blocking_copy(operation what, gpu_device& gpu) {
  return std::make_shared<host_command>(std::move(what), &gpu);
}

} // namespace lanewise::runtime
