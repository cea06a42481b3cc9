// The graph of commands, on the CPU and on a model of a GPU.
#include "../support/sycl_fixtures.hpp"
#include "model_gpu.hpp"

#include <random>

using namespace lanewise::testing;
using namespace sycl;

namespace {

/// Submits random commands on a few buffers and one USM counter, and works out their results serially.
class random_graph {
public:
  random_graph(unsigned seed, std::vector<queue> queues) : random_(seed), queues_(std::move(queues)) {
    for (std::size_t b = 0; b < buffers; ++b) {
      memory_[b].assign(length, b);
      model_[b] = memory_[b];
      buffer<unsigned> whole(memory_[b]);
      views_.push_back({whole, model_[b].data()});
      for (const std::size_t start : {std::size_t{0}, length / 4, length / 2})
        views_.push_back({buffer(whole, id(start), range(length / 2)), &model_[b][start]});
    }
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      queue& q = pick(queues_);
      view& to = pick(views_);
      const unsigned choice = random_() % 16;
      if (choice < 10)
        mix(q, to, pick(views_), choice < 3);
      else if (choice < 12)
        overwrite(q, to, random_());
      else if (choice < 14)
        count(q, step);
      else if (choice < 15)
        EXPECT_EQ(host_accessor(to.data, read_only)[3], to.model[3]) << "step " << step;
      else
        q.wait();
    }
    views_.clear();
    last_count_.wait();
    EXPECT_EQ(memory_, model_);
    EXPECT_EQ(counter_, counter_model_);
  }

private:
  static constexpr std::size_t buffers = 3;
  static constexpr std::size_t length = 64;
  struct view {
    buffer<unsigned> data;
    unsigned* model;
  };

  template <typename T> T& pick(std::vector<T>& choices) { return choices[random_() % choices.size()]; }

  template <typename To, typename From>
  static void mix_values(const To& to, const From& from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) to[i] = (to[i] * 31) + from[i % (length / 2)] + 1;
  }

  static void mix(queue& q, view& to, view& from, bool on_host) {
    mix_values(to.model, from.model, to.data.size());
    q.submit([&](handler& h) {
      const auto body = [to = accessor(to.data, h), from = accessor(from.data, h, read_only)] {
        mix_values(to, from, to.size());
      };
      on_host ? h.host_task(body) : h.single_task(body);
    });
  }

  static void overwrite(queue& q, view& to, unsigned value) {
    std::fill_n(to.model, to.data.size(), value);
    q.fill(accessor(to.data, write_only, no_init), value);
  }

  void count(queue& q, unsigned step) {
    counter_model_ = (counter_model_ * 7) + step;
    last_count_ =
        q.single_task(last_count_, [counter = &counter_, step] { *counter = (*counter * 7) + step; });
  }

  std::mt19937 random_;
  std::vector<queue> queues_;
  std::array<std::vector<unsigned>, buffers> memory_;
  std::array<std::vector<unsigned>, buffers> model_;
  std::vector<view> views_;
  unsigned counter_ = 0;
  unsigned counter_model_ = 0;
  event last_count_;
};

TEST(Scheduler, RandomGraphsFromSeveralThreadsMatchASerialModel) {
  std::vector<queue> queues;
  for (const device& target : {device(), model_gpu::device(0), model_gpu::device(1)}) {
    queues.emplace_back(target);
    queues.emplace_back(target, property::queue::in_order());
  }
  std::vector<std::thread> threads(3);
  for (unsigned t = 0; t < threads.size(); ++t) {
    threads[t] = std::thread([&, t] {
      for (unsigned seed = t * 10; seed < (t + 1) * 10; ++seed) {
        SCOPED_TRACE(seed);
        random_graph(seed, queues).run(300);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Scheduler, FinishedCommandsAreFreedThoughNobodyWaits) {
  for (const device& target : {device(), model_gpu::device(0)}) {
    queue q(target, property::queue::in_order());
    std::weak_ptr<void> first =
        lanewise::detail::factory::impl(static_cast<const event&>(q.single_task([] {})));
    q.single_task([] {});
    for (int patience = 10'000; !first.expired() && patience > 0; --patience)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(first.expired());
  }
}

TEST(Scheduler, ALongChainOfEmptyCommandsNeedsNoDeepStack) {
  queue q{property::queue::in_order()};
  gate start(q);
  event last;
  for (int i = 0; i < 200'000; ++i) last = q.submit([](handler&) {});
  EXPECT_FALSE(is_complete(last));
  start.open();
  last.wait();
  EXPECT_TRUE(q.ext_oneapi_empty());
}

TEST(GpuLanes, SubmitDoesNotBlockOnAFullStream) {
  queue q(model_gpu::device(0), property::queue::in_order());
  std::atomic<bool> go{false};
  int count = 0;
  q.single_task([go = &go] {
    while (!*go) std::this_thread::yield();
  });
  for (int i = 0; i < 3000; ++i) q.single_task([count = &count] { ++*count; });
  go = true;
  q.wait_and_throw();
  EXPECT_EQ(count, 3000);
}

TEST(GpuLanes, LaunchAndWaitNeedsNoMarker) {
  queue q(model_gpu::device(0));
  const int before = model_stream::markers_made;
  for (int i = 0; i < 20; ++i) q.single_task([] {}).wait();
  EXPECT_EQ(model_stream::markers_made, before);
}

TEST(GpuLanes, NoFaultIsLost) {
  queue q(model_gpu::device(0));
  for (int i = 0; i < 500; ++i) {
    const auto fault = [&] { q.single_task([] { throw std::runtime_error("bad address"); }).wait(); };
    ASSERT_TRUE(mentions(message_thrown_by(fault), "bad address"));
  }
}

TEST(GpuBuffers, MoveOnlyWhenStale) {
  queue q(model_gpu::device(0));
  int value = 1;
  buffer<int> data(&value, 1);
  const auto copies_for = [&](const auto& action) {
    const int before = model_gpu::blocking_copies;
    action();
    q.wait();
    return model_gpu::blocking_copies - before;
  };
  const auto increment = [&] {
    q.submit([&](handler& h) { h.single_task([values = accessor(data, h)] { ++values[0]; }); });
  };
  EXPECT_EQ(copies_for(increment), 1);
  EXPECT_EQ(copies_for(increment), 0);
  EXPECT_EQ(copies_for([&] { EXPECT_EQ(host_accessor(data, read_only)[0], 3); }), 1);
  EXPECT_EQ(copies_for(increment), 0);
  EXPECT_EQ(copies_for([&] { host_accessor(data, write_only, no_init)[0] = 0; }), 0);
  EXPECT_EQ(copies_for([&] { q.fill(accessor(data, no_init), 9); }), 0);
}

} // namespace
