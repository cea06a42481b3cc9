// The smallest useful program, for timing a build and a start.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  int* const values = sycl::malloc_shared<int>(1024, queue);
  queue.parallel_for(1024, [=](sycl::id<1> i) { values[i] = static_cast<int>(i[0]); }).wait();
  const bool right = values[1023] == 1023;
  sycl::free(values, queue);
  return right ? 0 : 1;
}
