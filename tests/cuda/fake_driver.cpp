#include "fake_driver.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace lanewise::runtime::cuda;

fake_driver fake;

namespace {

template <typename T, typename Value> status give(T* to, Value value) {
  *to = static_cast<T>(value);
  return status::success;
}

status allocate(void** memory, std::size_t bytes) {
  if (bytes > fake.free_bytes || posix_memalign(memory, 256, bytes) != 0) return status::out_of_memory;
  ++fake.live_allocations;
  return status::success;
}

status release(void* memory) {
  std::free(memory);
  --fake.live_allocations;
  return status::success;
}

} // namespace

extern "C" {

status cuInit(unsigned) { return fake.on_init; }
status cuDriverGetVersion(int* version) { return give(version, fake.version); }
status cuDeviceGetCount(int* count) { return give(count, 1); }
status cuGetErrorString(status, const char** text) { return give(text, "a fake error"); }
status cuStreamSynchronize(stream_handle) { return fake.on_wait; }

status cuDeviceGetName(char* name, int bytes, int) {
  std::snprintf(name, bytes, "Fake GPU");
  return status::success;
}

status cuDeviceGetAttribute(int* value, device_attribute which, int) {
  switch (which) {
  case device_attribute::major_version: return give(value, fake.major_version);
  case device_attribute::max_shared_bytes: return give(value, fake.max_shared_bytes);
  case device_attribute::multiprocessors: return give(value, 4);
  default: return give(value, 0);
  }
}

status cuMemAlloc_v2(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
status cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) { return allocate(memory, bytes); }
status cuMemFree_v2(void* memory) { return release(memory); }
status cuMemFreeHost(void* memory) { return release(memory); }
status cuMemGetInfo_v2(std::size_t* free, std::size_t*) { return give(free, fake.free_bytes); }

status cuMemAllocManaged(void** memory, std::size_t bytes, unsigned) {
  ++fake.managed_allocations;
  return allocate(memory, bytes);
}

status cuMemcpyAsync(void* to, const void* from, std::size_t bytes, stream_handle) {
  std::memcpy(to, from, bytes);
  return status::success;
}

status cuMemcpy2DAsync_v2(const copy_2d*, stream_handle) { return status::invalid_value; }

status cuMemsetD8Async(void* to, unsigned char value, std::size_t count, stream_handle) {
  std::memset(to, value, count);
  return status::success;
}

status cuMemsetD32Async(void* to, unsigned value, std::size_t count, stream_handle) {
  if (reinterpret_cast<std::uintptr_t>(to) % sizeof value != 0) return status::invalid_value;
  std::fill_n(static_cast<unsigned*>(to), count, value);
  return status::success;
}

status cuLinkCreate_v2(unsigned, jit_option*, void**, link_handle*) {
  ++fake.links_started;
  return fake.on_compile;
}

status cuLinkAddData_v2(link_handle, jit_input, const void* ptx, std::size_t, const char*, unsigned,
                        jit_option*, void**) {
  fake.linked.emplace_back(static_cast<const char*>(ptx));
  return status::success;
}

// A module's handle, and its functions', is the number of registers that they use.
status cuModuleLoadDataEx(module_handle* module, const void*, unsigned count, jit_option* options,
                          void** values) {
  std::uintptr_t limit = 0;
  for (unsigned i = 0; i != count; ++i) {
    if (options[i] == jit_option::max_registers) limit = reinterpret_cast<std::uintptr_t>(values[i]);
    if (options[i] == jit_option::error_log) std::snprintf(static_cast<char*>(values[i]), 16, "a fake log");
  }
  fake.register_limits.push_back(limit);
  *module = reinterpret_cast<module_handle>(limit != 0 ? limit : fake.registers);
  return fake.on_compile;
}

status cuModuleGetFunction(function_handle* function, module_handle module, const char*) {
  return give(function, reinterpret_cast<function_handle>(module));
}

status cuFuncGetAttribute(int* max_threads, function_attribute, function_handle function) {
  return give(max_threads,
              std::min<std::uintptr_t>(1024, 65536 / reinterpret_cast<std::uintptr_t>(function)));
}

status cuLaunchKernel(function_handle, unsigned blocks, unsigned, unsigned, unsigned x, unsigned y, unsigned,
                      unsigned shared_bytes, stream_handle, const void** arguments, void**) {
  fake.grids.push_back(
      {blocks, x, y, shared_bytes, *static_cast<const lanewise::gpu::launch*>(arguments[0])});
  return status::success;
}
}
