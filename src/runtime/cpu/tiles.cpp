#include "runtime/cpu/tiles.hpp"

#include <sys/syscall.h>
#include <unistd.h>

namespace lanewise::runtime::cpu {

bool borrowed_tiles::take() noexcept {
#ifdef __x86_64__
  // ARCH_REQ_XCOMP_PERM and XFEATURE_XTILEDATA, which older headers lack.
  static const bool permitted = syscall(SYS_arch_prctl, 0x1023, 18) == 0;
  if (!permitted) return false;
  static constexpr shapes for_dpas = {1, {}, {64, 32, 64}, {8, 8, 8}};
  asm volatile("sttilecfg %0\n ldtilecfg %1" : "=m"(before_) : "m"(for_dpas));
  borrowed_ = true;
#endif
  return borrowed_;
}

/// The shapes of a thread that had none release the tiles.
void borrowed_tiles::restore() noexcept {
#ifdef __x86_64__
  asm volatile("ldtilecfg %0" : : "m"(before_));
#endif
  borrowed_ = false;
}

} // namespace lanewise::runtime::cpu
