#include "runtime/cuda/kernels.hpp"

#include "runtime/cuda/memory.hpp"

#include <sycl/exception.hpp>

#include <algorithm>
#include <cstring>

namespace lanewise::runtime::cuda {
namespace {

using detail::gpu_image;
using detail::gpu_needs;

constexpr unsigned warp_size = 32;
/// Groups that do not cooperate are packed into blocks of up to this many threads.
constexpr unsigned packed_block_size = 256;

constexpr std::uint32_t round_up(std::uint32_t value, std::uint32_t step) {
  return (value + step - 1) / step * step;
}

/// `first` and all that it imports. A function that is missing stops every kernel of the image from linking.
std::vector<const gpu_image*> linked_images(const gpu_image& first, const std::string& kernel_name) {
  std::vector<const gpu_image*> images = {&first};
  for (std::size_t next = 0; next != images.size(); ++next) {
    for (std::size_t i = 0; i != images[next]->import_count; ++i) {
      const detail::gpu_import& import = images[next]->imports[i];
      if (import.image == nullptr)
        throw sycl::exception(sycl::errc::build,
                              "kernel '" + kernel_name + "' cannot be linked for the GPU: its file calls '" +
                                  import.name +
                                  "', which has no PTX; declare the definition SYCL_EXTERNAL and compile it "
                                  "with -fsycl-targets=nvptx64-nvidia-cuda");
      if (std::find(images.begin(), images.end(), import.image) == images.end())
        images.push_back(import.image);
    }
  }
  return images;
}

class jit_compiler {
public:
  jit_compiler(unsigned register_limit, const std::string& kernel_name)
      : count_(register_limit != 0 ? 3 : 2), values_{log_.data(), reinterpret_cast<void*>(log_.size() - 1),
                                                     reinterpret_cast<void*>(std::uintptr_t{register_limit})},
        kernel_name_(kernel_name) {}

  module_handle compile(const std::vector<const gpu_image*>& images) {
    module_handle module = nullptr;
    if (images.size() == 1) {
      require(
          driver().cuModuleLoadDataEx(&module, images.front()->ptx, count_, options_.data(), values_.data()));
      return module;
    }
    link_handle link = nullptr;
    require(driver().cuLinkCreate(count_, options_.data(), values_.data(), &link));
    const std::unique_ptr<opaque_link, status (*)(link_handle)> owner(link, driver().cuLinkDestroy);
    for (const gpu_image* image : images)
      require(driver().cuLinkAddData(link, jit_input::ptx, image->ptx, std::strlen(image->ptx) + 1,
                                     "lanewise", 0, nullptr, nullptr));
    void* binary = nullptr;
    std::size_t bytes = 0;
    require(driver().cuLinkComplete(link, &binary, &bytes));
    require(driver().cuModuleLoadDataEx(&module, binary, 0, nullptr, nullptr));
    return module;
  }

private:
  void require(status result) const {
    if (result == status::success) return;
    throw sycl::exception(sycl::errc::build, "the NVIDIA driver could not compile kernel '" + kernel_name_ +
                                                 "': " + describe(result) + "\n" + log_.data());
  }

  std::array<char, 4096> log_{};
  unsigned count_;
  std::array<jit_option, 3> options_ = {jit_option::error_log, jit_option::error_log_bytes,
                                        jit_option::max_registers};
  std::array<void*, 3> values_;
  const std::string& kernel_name_;
};

void copy_initial_values(const gpu_image& image, module_handle module) {
  for (std::size_t i = 0; i != image.variable_count; ++i) {
    const detail::gpu_variable& variable = image.variables[i];
    void* address = nullptr;
    check(driver().cuModuleGetGlobal(&address, nullptr, module, variable.symbol), "find a private variable");
    copy_and_wait({address, variable.value, variable.bytes});
  }
}

void reserve_stack(std::size_t bytes) {
  std::size_t current = 0;
  check(driver().cuCtxGetLimit(&current, limit::stack_bytes), "read the stack size");
  if (current < bytes) check(driver().cuCtxSetLimit(limit::stack_bytes, bytes), "reserve a kernel's stack");
}

} // namespace

kernel_cache::kernel& kernel_cache::find(const kernel_launch& launch) {
  const detail::compiled_kernel* compiled = launch.compiled;
  if (compiled == nullptr || compiled->image == nullptr)
    throw sycl::exception(sycl::errc::kernel_not_supported,
                          "kernel '" + kernel_name(*launch.kernel) +
                              "' has no PTX, so it cannot run on an NVIDIA GPU; compile it with clang and "
                              "-fsycl-targets=nvptx64-nvidia-cuda, or set LANEWISE_DEVICE=cpu");
  const std::pair key(compiled->image->hash, compiled);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;

  kernel added{kernel_name(*launch.kernel), compiled->gpu, {}};
  if ((compiled->gpu.flags & gpu_needs::imports) != 0) {
    for (const gpu_image* image : linked_images(*compiled->image, added.name)) {
      added.needs.flags |= image->exported_needs.flags;
      added.needs.slm_bytes += image->exported_needs.slm_bytes;
      added.needs.stack_bytes =
          std::max(added.needs.stack_bytes, compiled->gpu.stack_bytes + image->exported_needs.stack_bytes);
    }
  }
  return kernels_.emplace(key, std::move(added)).first->second;
}

module_handle kernel_cache::module_for(const gpu_image& image, unsigned register_limit,
                                       const std::string& kernel_name) {
  const std::vector<const gpu_image*> images = linked_images(image, kernel_name);
  std::uint64_t hash = 0;
  for (const gpu_image* part : images) hash = hash * 31 + part->hash;
  module_handle& module = modules_[{hash, register_limit}];
  if (module == nullptr) {
    module_handle compiled = jit_compiler(register_limit, kernel_name).compile(images);
    copy_initial_values(image, compiled);
    module = compiled;
  }
  return module;
}

const kernel_cache::variant&
kernel_cache::variant_for(kernel& loaded, const detail::compiled_kernel& compiled, unsigned group_size) {
  for (std::size_t i = 0; i != register_limits.size(); ++i) {
    variant& candidate = loaded.variants[i];
    if (candidate.function == nullptr) {
      gpu_.enter();
      function_handle function = nullptr;
      int max_threads = 0;
      check(driver().cuModuleGetFunction(
                &function, module_for(*compiled.image, register_limits[i], loaded.name), compiled.entry_name),
            "find a kernel");
      check(driver().cuFuncGetAttribute(&max_threads, function_attribute::max_threads, function),
            "describe a kernel");
      if ((loaded.needs.flags & gpu_needs::cooperates) != 0)
        check(driver().cuFuncSetAttribute(function, function_attribute::max_dynamic_shared_bytes,
                                          static_cast<int>(max_shared_bytes_)),
              "give a kernel shared memory");
      reserve_stack(loaded.needs.stack_bytes);
      candidate = {function, static_cast<unsigned>(max_threads)};
    }
    if (candidate.max_threads >= group_size) return candidate;
  }
  throw sycl::exception(sycl::errc::nd_range, "kernel '" + loaded.name + "' can have " +
                                                  std::to_string(loaded.variants.back().max_threads) +
                                                  " work-items in a group on this GPU, not " +
                                                  std::to_string(group_size));
}

void kernel_cache::lay_out_shared_memory(launch_plan& plan, const kernel& loaded) const {
  const std::uint32_t flags = loaded.needs.flags;
  const std::uint32_t scratch =
      (flags & gpu_needs::group_scratch) != 0 ? plan.group_size * sizeof(std::uint64_t) : 0;
  const std::uint32_t barriers =
      (flags & gpu::emulated_barriers) != 0
          ? sizeof(gpu::barrier_state) + plan.group_size * sizeof(gpu::item_barrier_state)
          : 0;
  constexpr std::uint32_t step = gpu::slm_block_alignment;
  const std::uint32_t room =
      std::min(detail::max_slm_bytes, (max_shared_bytes_ - scratch - barriers) / step * step);

  gpu::launch& parameters = plan.parameters;
  if (parameters.local_accessor_bytes > room)
    throw sycl::exception(sycl::errc::memory_allocation,
                          "kernel '" + loaded.name + "' has " +
                              std::to_string(parameters.local_accessor_bytes) +
                              " bytes of local accessors, and this GPU has room for " + std::to_string(room));
  // The plugin's figure is an upper bound, so a kernel that really needs more is stopped on the GPU.
  parameters.slm_bytes =
      std::min(room, round_up(parameters.local_accessor_bytes, step) + loaded.needs.slm_bytes);
  parameters.scratch_offset = round_up(parameters.slm_bytes, step);
  parameters.barriers_offset = parameters.scratch_offset + scratch;
  plan.shared_bytes = parameters.barriers_offset + barriers;
}

launch_plan kernel_cache::plan(const kernel_launch& launch) {
  const detail::launch_shape& shape = launch.shape;
  launch_plan plan{};
  plan.group_size = static_cast<unsigned>(shape.group_size[0] * shape.group_size[1] * shape.group_size[2]);

  const std::lock_guard lock(mutex_);
  kernel& loaded = find(launch);
  const variant& chosen = variant_for(loaded, *launch.compiled, plan.group_size);
  plan.function = chosen.function;
  plan.parameters.shape = shape;
  plan.parameters.end_group = shape.groups[0] * shape.groups[1] * shape.groups[2];
  plan.parameters.kernel_name = loaded.name.c_str();
  plan.parameters.linked_flags = loaded.needs.flags;
  plan.parameters.local_accessor_bytes = launch.local_accessor_bytes;

  if ((loaded.needs.flags & gpu_needs::cooperates) != 0) {
    plan.groups_per_block = 1;
    lay_out_shared_memory(plan, loaded);
  } else {
    // A small launch takes small blocks, so that it still reaches every multiprocessor.
    const std::uint64_t share = plan.parameters.end_group / multiprocessors_ * plan.group_size;
    const auto threads =
        std::clamp<std::uint64_t>(share / warp_size * warp_size, warp_size, packed_block_size);
    plan.groups_per_block =
        std::max(1U, std::min(static_cast<unsigned>(threads), chosen.max_threads) / plan.group_size);
  }
  return plan;
}

} // namespace lanewise::runtime::cuda
