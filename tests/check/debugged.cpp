// The program for gdb and the sanitizers: its work-items wait at barriers, and so run on fibers.
// With an argument, its second kernel has the fault that the named sanitizer should find.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>

namespace {

namespace esimd = sycl::ext::intel::esimd;
constexpr int group_size = 4;
constexpr int group_count = 64;

void rotate(sycl::nd_item<1> item, float* out) {
  esimd::slm_init<group_size * 32>();
  const auto own = static_cast<std::uint32_t>(item.get_local_id(0));
  esimd::simd<float, 8> values(10.0F * own, 1);
  esimd::slm_block_store(own * 32, values);
  esimd::barrier();
  values = esimd::slm_block_load<float, 8>((own + 1) % group_size * 32);

  const esimd::simd_mask<8> large = values > 34.0F;
  const esimd::simd<sycl::half, 3> halves(0.5F, 0.25F);
  const esimd::simd<std::int8_t, 4> bytes(-2, 1);
  const sycl::half scale = 1.5F;
  const sycl::ext::oneapi::bfloat16 shift = -2.0F;
  auto odd = values.select<4, 2>(1);
  auto corner = values.bit_cast_view<float, 2, 4>().select<2, 1, 2, 1>(0, 2);
  const float sum =
      large[0] + halves[0] + bytes[0] + scale + static_cast<float>(shift) + odd.read()[0] + corner.read()[0];
  out[item.get_global_id(0)] = sum; // gdb stops here
}

} // namespace

int main(int argc, char** argv) {
  const std::string fault = argc > 1 ? argv[1] : "";
  constexpr int count = group_size * group_count;
  const sycl::nd_range<1> shape(count, group_size);
  sycl::queue queue(sycl::property::queue::in_order{});
  auto* out = sycl::malloc_shared<float>(count, queue);
  for (int turn = 0; turn < 20; ++turn)
    queue.parallel_for(shape, [=](sycl::nd_item<1> item) SYCL_ESIMD_KERNEL { rotate(item, out); });

  // The runtime's threads free what the program last touched.
  for (int turn = 0; turn < 20; ++turn)
    queue.submit([](sycl::handler& handler) { handler.host_task([] {}); });

  const int beyond = fault == "address" ? 1 : 0;
  const int largest = fault == "undefined" ? INT32_MAX : 0;
  queue.parallel_for(shape, [=](sycl::nd_item<1> item) {
    sycl::group_barrier(item.get_group());
    out[item.get_global_id(0) + beyond] +=
        static_cast<float>(largest + static_cast<int>(item.get_local_id(0)));
  });
  queue.wait();

  // Work-item 0 has the values 10 to 17.
  const bool right = out[0] == 0.5F - 2 + 1.5F - 2 + 11 + 12;
  sycl::free(out, queue);
  std::puts(right ? "right" : "WRONG");
  return right ? 0 : 1;
}
