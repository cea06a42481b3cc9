// Shared local memory, which is the start of the block's dynamic shared memory.
#include "device/device.hpp"

using namespace lanewise;

namespace {

void reserve_up_to(std::uint64_t end) {
  if (end > gpu::this_launch().slm_bytes)
    lanewise_fail("it reserves more shared local memory than the device gives a work-group");
  lanewise_gpu_thread()->slm_top = static_cast<std::uint32_t>(end);
}

} // namespace

extern "C" {

extern __attribute__((address_space(3), aligned(128))) char lanewise_shared_memory[];

// Only a C-style cast changes the address space.
char* lanewise_slm_base() noexcept { return (char*)lanewise_shared_memory; }

/// What to subtract from the low 32 bits of `pointer` so that a pointer into SLM gives its offset.
std::uint32_t lanewise_gpu_slm_bias(const void* pointer) noexcept {
  return __nvvm_isspacep_shared(pointer) ? reinterpret_cast<std::uintptr_t>(lanewise_slm_base()) : 0;
}

void lanewise_slm_init(std::uint32_t bytes) noexcept { reserve_up_to(bytes); }

std::uint32_t lanewise_slm_push(std::uint32_t bytes) noexcept {
  const std::uint32_t offset = __builtin_align_up(lanewise_gpu_thread()->slm_top, gpu::slm_block_alignment);
  reserve_up_to(std::uint64_t{offset} + bytes);
  return offset;
}

void lanewise_slm_pop(std::uint32_t offset) noexcept { lanewise_gpu_thread()->slm_top = offset; }

std::uint64_t* lanewise_group_scratch() noexcept {
  return reinterpret_cast<std::uint64_t*>(lanewise_slm_base() + gpu::this_launch().scratch_offset);
}
}
