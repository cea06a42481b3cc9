#include "runtime/check/undefined.hpp"

#include "runtime/check/settings.hpp"
#include "runtime/check/text.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace lanewise::check {
namespace {

/// One NaN in each format, so that conversions and arithmetic keep it. Narrow integers have no rare value.
std::uint64_t filler_for(std::uint32_t element_bytes, std::uint32_t access) {
  if (element_bytes == 8) return 0x7FFD680000000000;
  if (element_bytes == 4) return 0x7FEB4000;
  if ((access & access::floats) == 0) return 0;
  return (access & access::bfloats) != 0 ? 0x7FEB : 0x7F5A;
}

/// The layout is MemorySanitizer's. The shadows of arguments and results pass through it.
struct call_shadows {
  std::uint64_t words[400];
  std::uint64_t variadic_bytes;
  std::uint32_t origins[202];
};

/// On the heap: `running_item` puts all of this library's thread-local data in the static area, where one
/// that is loaded late, as by Python, gets only a few hundred bytes.
call_shadows& shadows_of_call() {
  static thread_local call_shadows* own = nullptr;
  if (own != nullptr) return *own;
  // A key's destructor, unlike a thread_local's, leaves the main thread's alone for static destructors to
  // use.
  static const pthread_key_t owner = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { std::free(std::exchange(own, nullptr)); });
    return key;
  }();
  // The program's operator new may be instrumented.
  own = static_cast<call_shadows*>(std::calloc(1, sizeof(call_shadows)));
  if (own == nullptr) std::abort();
  pthread_setspecific(owner, own);
  return *own;
}

struct shadow_address {
  char* shadow;
  std::uint32_t* origin;
};

/// Stand in for all that has no shadow. An access is at most a vector that LLVM can hold in registers.
constexpr std::size_t widest_access = 1 << 16;
struct alignas(4096) dummy_shadow {
  char shadow[widest_access];
  std::uint32_t origins[(widest_access / 4) + 1];

  shadow_address address() { return {shadow, origins}; }
};
dummy_shadow always_defined;
dummy_shadow discarded;
dummy_shadow of_last_store;

struct {
  const void* address;
  site_id site;
  std::size_t bytes;
} last_store;

bool is_shadowed(const item_state* item, const void* address) {
  return item != nullptr && item->undefined_by &&
         item->stack_holds(reinterpret_cast<std::uintptr_t>(address));
}

/// The shadow is aligned as the stack is, since instrumented code counts on that.
shadow_address shadow_of(const item_state& item, const void* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - (item.stack_bottom / 4096 * 4096);
  char* const shadow = item.stack_shadow.data();
  return {shadow + offset,
          reinterpret_cast<std::uint32_t*>(shadow + (item.stack_shadow.size() / 2)) + (offset / 4)};
}

/// An origin is a site plus one. LLVM keeps one for a whole vector and may lose it in a merge, and then the
/// latest masked load is the best guess.
site_id site_of_origin(std::uint32_t origin) {
  return origin != 0 ? origin - 1 : running_item->undefined_by.value_or(0);
}

std::optional<site_id> origin_in(shadow_address at, std::size_t count, std::size_t misalignment) {
  const char* const found = std::find_if(at.shadow, at.shadow + count, [](char byte) { return byte != 0; });
  if (found == at.shadow + count) return std::nullopt;
  return site_of_origin(at.origin[(found - at.shadow + misalignment) / 4]);
}

std::optional<site_id> stack_origin(const item_state* item, const void* bytes, std::size_t count) {
  if (!is_shadowed(item, bytes)) return std::nullopt;
  return origin_in(shadow_of(*item, bytes), count, reinterpret_cast<std::uintptr_t>(bytes) % 4);
}

void set_origin(const item_state& item, const void* bytes, std::size_t count, site_id site) {
  std::fill(shadow_of(item, bytes).origin,
            shadow_of(item, static_cast<const char*>(bytes) + count - 1).origin + 1, site + 1);
}

shadow_address for_load(const void* address) {
  return is_shadowed(running_item, address) ? shadow_of(*running_item, address) : always_defined.address();
}

shadow_address for_store(const void* address, std::size_t bytes) {
  if (is_shadowed(running_item, address)) return shadow_of(*running_item, address);
  if (running_item == nullptr || address != last_store.address) return discarded.address();
  last_store.bytes = bytes;
  return of_last_store.address();
}

void* copy_with_shadow(void* to, const void* from, std::size_t bytes) {
  item_state* const item = running_item;
  const auto origin = stack_origin(item, from, bytes);
  if (origin && is_shadowed(item, to)) {
    std::memmove(shadow_of(*item, to).shadow, shadow_of(*item, from).shadow, bytes);
    set_origin(*item, to, bytes, *origin);
  } else if (origin && to == last_store.address) {
    report_undefined(last_store.site, *origin, "stores", -1);
  } else if (item != nullptr) {
    mark_defined(*item, to, bytes);
  }
  return std::memmove(to, from, bytes);
}

} // namespace

zero_pages::~zero_pages() {
  if (data_ != nullptr) munmap(data_, size_);
}

void zero_pages::map(std::size_t bytes) {
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) refuse("there is no address space for the shadow of a stack: raise `ulimit -v`");
  data_ = static_cast<char*>(pages);
  size_ = bytes;
}

std::optional<site_id> undefined_origin(const item_state& item, const void* bytes, std::size_t count,
                                        const request* format) {
  if (running_launch->request->compiled != nullptr) return stack_origin(&item, bytes, count);
  if (format == nullptr) return std::nullopt;
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, count);
  if ((format->access & access::floats) != 0) bits &= ~(std::uint64_t{1} << ((8 * count) - 1));
  return bits != 0 && bits == filler_for(count, format->access) ? item.undefined_by : std::nullopt;
}

void mark_defined(item_state& item, const void* bytes, std::size_t count) {
  if (is_shadowed(&item, bytes)) std::memset(shadow_of(item, bytes).shadow, 0, count);
}

void report_undefined(site_id use, site_id load, const char* how, int lane) {
  report(rule::masked_lane_undefined, use, [&] {
    return finding{text("this ", how, " a value that comes from a lane that was masked off"),
                   {{load, "this load has no pass-through, so its disabled lanes have no value"}},
                   lane};
  });
}

void expect_store(item_state& item, const void* address, site_id site) {
  check_last_store(item);
  last_store = {address, site, 0};
}

void check_last_store(item_state& item) {
  if (!item.undefined_by) return;
  const auto store = std::exchange(last_store, {});
  if (const auto origin = origin_in(of_last_store.address(), store.bytes, 0))
    report_undefined(store.site, *origin, "stores", -1);
}

void forget_undefined(item_state& item) {
  if (!item.undefined_by) return;
  check_last_store(item);
  shadows_of_call() = {};
}

extern "C" {

void lanewise_check_undefine(void* values, std::uint32_t elements, std::uint32_t element_bytes,
                             std::uint32_t access) noexcept {
  item_state* const item = running_item;
  if (item == nullptr || running_launch->ignores(rule::masked_lane_undefined)) return;
  const site_id site = LANEWISE_CALLER.site();
  const std::uint64_t filler = filler_for(element_bytes, access);
  for (std::uint32_t index = 0; index < elements; ++index)
    std::memcpy(static_cast<char*>(values) + (index * element_bytes), &filler, element_bytes);

  // Until now the work-item's code was given no shadow, so what an earlier one left there is stale.
  if (!std::exchange(item->undefined_by, site)) {
    if (item->stack_shadow.data() == nullptr) item->stack_shadow.map(2 * (item->stack_bytes + widest_access));
    const auto* const live = static_cast<const char*>(__builtin_frame_address(0));
    mark_defined(*item, live,
                 item->stack_bottom + item->stack_bytes - reinterpret_cast<std::uintptr_t>(live));
  }
  std::memset(shadow_of(*item, values).shadow, -1, elements * element_bytes);
  set_origin(*item, values, elements * element_bytes, site);
}

// The plugin gives MemorySanitizer's calls these names. They may come from the host too.

LANEWISE_API call_shadows* lanewise_check_msan_get_context_state() noexcept { return &shadows_of_call(); }

#define LANEWISE_SHADOW_OF_SIZE(bytes)                                                                       \
  LANEWISE_API shadow_address lanewise_check_msan_metadata_ptr_for_load_##bytes(                             \
      const void* address) noexcept {                                                                        \
    return for_load(address);                                                                                \
  }                                                                                                          \
  LANEWISE_API shadow_address lanewise_check_msan_metadata_ptr_for_store_##bytes(                            \
      const void* address) noexcept {                                                                        \
    return for_store(address, bytes);                                                                        \
  }
LANEWISE_SHADOW_OF_SIZE(1)
LANEWISE_SHADOW_OF_SIZE(2)
LANEWISE_SHADOW_OF_SIZE(4)
LANEWISE_SHADOW_OF_SIZE(8)
#undef LANEWISE_SHADOW_OF_SIZE

LANEWISE_API shadow_address lanewise_check_msan_metadata_ptr_for_load_n(const void* address,
                                                                        std::size_t /*bytes*/) noexcept {
  return for_load(address);
}
LANEWISE_API shadow_address lanewise_check_msan_metadata_ptr_for_store_n(const void* address,
                                                                         std::size_t bytes) noexcept {
  return for_store(address, bytes);
}

/// A variable with no initialiser breaks no rule, so it starts as defined.
LANEWISE_API void lanewise_check_msan_unpoison_alloca(const void* variable, std::size_t bytes) noexcept {
  if (running_item != nullptr) mark_defined(*running_item, variable, bytes);
}
LANEWISE_API void lanewise_check_msan_poison_alloca(const void* variable, std::size_t bytes,
                                                    const char* /*name*/) noexcept {
  lanewise_check_msan_unpoison_alloca(variable, bytes);
}
LANEWISE_API void lanewise_check_msan_instrument_asm_store(const void* address, std::size_t bytes) noexcept {
  lanewise_check_msan_unpoison_alloca(address, bytes);
}

LANEWISE_API std::uint32_t lanewise_check_msan_chain_origin(std::uint32_t origin) noexcept { return origin; }
LANEWISE_API void lanewise_check_msan_set_origin(const void* address, std::size_t bytes,
                                                 std::uint32_t origin) noexcept {
  if (is_shadowed(running_item, address) && origin != 0)
    set_origin(*running_item, address, bytes, origin - 1);
}

LANEWISE_API void* lanewise_check_msan_memcpy(void* to, const void* from, std::size_t bytes) noexcept {
  return copy_with_shadow(to, from, bytes);
}
LANEWISE_API void* lanewise_check_msan_memmove(void* to, const void* from, std::size_t bytes) noexcept {
  return copy_with_shadow(to, from, bytes);
}
LANEWISE_API void* lanewise_check_msan_memset(void* to, int value, std::size_t bytes) noexcept {
  lanewise_check_msan_unpoison_alloca(to, bytes);
  return std::memset(to, value, bytes);
}

/// A branch or an address has no value. Inside our own functions that is only how a lane is computed.
LANEWISE_API void lanewise_check_msan_warning(std::uint32_t origin) noexcept {
  if (running_item == nullptr || !running_item->undefined_by || !LANEWISE_CALLER.is_users_own()) return;
  report_undefined(LANEWISE_CALLER.site(), site_of_origin(origin), "branches on, or takes an address from,",
                   -1);
}
}

} // namespace lanewise::check
