#include "runtime/cuda/driver.hpp"

#include <sycl/exception.hpp>

#include <dlfcn.h>

namespace lanewise::runtime::cuda {
namespace {

/// CUDA 11.8, the first to read the PTX version that the plugin emits.
constexpr int oldest_driver = 11080;

driver_api loaded;

} // namespace

std::string load_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    return "the NVIDIA driver could not be loaded (" + std::string(dlerror()) +
           "); install it, or choose the CPU";

  bool complete = true;
#define LANEWISE_LOAD(name, version, parameters)                                                             \
  loaded.name = reinterpret_cast<decltype(loaded.name)>(dlsym(library, #name #version));                     \
  complete &= loaded.name != nullptr;
  LANEWISE_CUDA_FUNCTIONS(LANEWISE_LOAD)
#undef LANEWISE_LOAD

  int version = 0;
  if (!complete || (loaded.cuDriverGetVersion(&version) == status::success && version < oldest_driver))
    return "the NVIDIA driver is too old; install one that supports CUDA 11.8 or later";
  if (const status result = loaded.cuInit(0); result != status::success)
    return "the NVIDIA driver did not start: " + describe(result) +
           "; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  return {};
}

const driver_api& driver() { return loaded; }

std::string describe(status result) {
  const char* text = nullptr;
  loaded.cuGetErrorString(result, &text);
  return std::string(text != nullptr ? text : "unknown error") + " (CUDA error " +
         std::to_string(static_cast<int>(result)) + ")";
}

void check(status result, const char* to_do) {
  if (result == status::success) return;
  throw sycl::exception(result == status::out_of_memory ? sycl::errc::memory_allocation : sycl::errc::runtime,
                        "CUDA failed to " + std::string(to_do) + ": " + describe(result));
}

} // namespace lanewise::runtime::cuda
