// lanewise-ls, which lists the devices that a program would see.

#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <string_view>

namespace {

constexpr const char* usage = R"(usage: lanewise-ls [--verbose]

Lists the devices that a program built with -fsycl-targets=nvptx64-nvidia-cuda sees, and marks its default.
LANEWISE_DEVICE, LANEWISE_PROFILE, LANEWISE_THREADS and ONEAPI_DEVICE_SELECTOR apply.

  --verbose   also show each device's limits, and why there is no NVIDIA GPU
  --version, --help
)";

void print_limits(const sycl::device& device) {
  namespace info = sycl::info::device;
  const auto number = [](const char* name, std::size_t value, const char* unit) {
    std::printf("    %-17s %zu%s\n", name, value, unit);
  };
  std::printf("    %-17s %s\n", "platform",
              device.get_platform().get_info<sycl::info::platform::name>().c_str());
  std::printf("    %-17s %s\n", "vendor", device.get_info<info::vendor>().c_str());
  number("compute units", device.get_info<info::max_compute_units>(), "");
  number("global memory", device.get_info<info::global_mem_size>() >> 20, " MiB");
  number("local memory", device.get_info<info::local_mem_size>() >> 10, " KiB");
  number("work-group size", device.get_info<info::max_work_group_size>(), "");
  std::printf("    %-17s", "sub-group sizes");
  for (const std::size_t size : device.get_info<info::sub_group_sizes>()) std::printf(" %zu", size);
  std::printf("\n");
}

int list_devices(bool verbose) {
  lanewise::detail::announce_gpu_code();
  const auto devices = sycl::device::get_devices();
  for (const sycl::device& device : devices) {
    std::printf("[%s] %s%s\n", device.is_gpu() ? "gpu" : "cpu",
                device.get_info<sycl::info::device::name>().c_str(),
                device == sycl::device() ? " (default)" : "");
    if (verbose) print_limits(device);
  }
  if (const std::string reason = lanewise::detail::why_no_gpu(); verbose && !reason.empty())
    std::printf("No NVIDIA GPU: %s\n", reason.c_str());
  if (!devices.empty()) return 0;
  std::fputs("lanewise-ls: error: no device matches ONEAPI_DEVICE_SELECTOR: change or unset it\n", stderr);
  return 1;
}

} // namespace

int main(int argc, char** argv) {
  bool verbose = false;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (argument == "--help" || argument == "-h") {
      std::fputs(usage, stdout);
      return 0;
    }
    if (argument == "--version") {
      std::puts("lanewise-ls " LANEWISE_VERSION);
      return 0;
    }
    if (argument != "--verbose" && argument != "-v") {
      std::fprintf(stderr, "lanewise-ls: error: unknown argument '%s': see lanewise-ls --help\n", argv[i]);
      return 1;
    }
    verbose = true;
  }
  try {
    return list_devices(verbose);
  } catch (const sycl::exception& failure) {
    std::fprintf(stderr, "lanewise-ls: error: %s\n", failure.what());
    return 1;
  }
}
