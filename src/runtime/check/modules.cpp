#include "runtime/check/modules.hpp"

#include "runtime/check/settings.hpp"
#include "runtime/check/sites.hpp"
#include "runtime/check/text.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace lanewise::check {
namespace {

struct module_list {
  unsigned long long changes = 0;
  std::vector<std::pair<std::uintptr_t, std::size_t>> constants;
};

module_list& modules() {
  static auto& list = *new module_list;
  return list;
}

/// The note is mode.hpp's.
bool has_unchecked_note(const void* notes, std::size_t bytes) {
  constexpr struct {
    ElfW(Nhdr) header { 9, 0, 0 };
    char name[12] = "Lanewise";
  } unchecked;
  return memmem(notes, bytes, &unchecked, sizeof unchecked) != nullptr;
}

int scan_module(dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const ElfW(Phdr) & segment = module->dlpi_phdr[index];
    const std::uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0))
      modules().constants.emplace_back(start, segment.p_memsz);
    if (segment.p_type == PT_NOTE && has_unchecked_note(reinterpret_cast<void*>(start), segment.p_memsz))
      refuse(text(*module->dlpi_name == '\0' ? "the executable" : module->dlpi_name,
                  " has SYCL code that was built without --check, and other code with it: they would share "
                  "inline functions, so build all of it one way"));
  }
  return 0;
}

} // namespace

void scan_modules() {
  unsigned long long changes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* result) {
        *static_cast<unsigned long long*>(result) = first->dlpi_adds + first->dlpi_subs;
        return 1;
      },
      &changes);
  if (changes == modules().changes) return;
  modules() = {changes, {}};
  dl_iterate_phdr(scan_module, nullptr);
  forget_addresses();
}

bool is_constant_data(std::uintptr_t address) {
  const auto& all = modules().constants;
  return std::any_of(all.begin(), all.end(),
                     [&](const auto& next) { return address - next.first < next.second; });
}

} // namespace lanewise::check
