// A kernel whose output is right on this run, and wrong on a GPU once the grid outgrows the device.
//
//   lanewise++ --check examples/hidden_race.cpp -o hidden_race && ./hidden_race
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

namespace esimd = sycl::ext::intel::esimd;

class decay_state;

int main() {
  constexpr int width = 64;
  constexpr int heads = 4;
  sycl::queue queue;
  auto* state = sycl::malloc_shared<float>(width, queue);
  auto* out = sycl::malloc_shared<float>(heads * width, queue);
  queue.fill(state, 8.0F, width).wait();

  // Every head reads the state. The last also updates it, and nothing makes it wait for the others.
  const auto step = [=](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL {
    const auto head = item.get_group(0);
    const auto old = esimd::block_load<float, width>(state);
    esimd::block_store(out + (head * width), old);
    if (head == heads - 1) esimd::block_store(state, old * 0.5F);
  };
  queue.parallel_for<decay_state>(sycl::nd_range<1>(heads, 1), step).wait();

  std::printf("head 0 saw %g, and the state is now %g\n", out[0], state[0]);
  sycl::free(out, queue);
  sycl::free(state, queue);
}
