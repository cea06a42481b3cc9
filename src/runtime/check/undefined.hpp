// Follows the lanes that a masked load left without a value.
//
// With the plugin, a kernel that has such a load is instrumented by LLVM's MemorySanitizer pass, in the mode
// that asks its runtime for the shadow of each address. Only the work-item's stack has one here, and only
// such loads poison it. Without the plugin, the lanes hold a rare NaN that is looked for in what is stored.
#pragma once

#include "runtime/check/launch.hpp"

namespace lanewise::check {

/// The load that left any of the bytes without a value. `format` describes them as one element, or is null
/// if they are not one.
std::optional<site_id> undefined_origin(const item_state& item, const void* bytes, std::size_t count,
                                        const request* format = nullptr);
/// For the checker's own writes to the stack.
void mark_defined(item_state& item, const void* bytes, std::size_t count);

void report_undefined(site_id use, site_id load, const char* how, int lane);

/// A plain store to shared memory is about to be made. Whether its value had one shows only afterwards.
void expect_store(item_state& item, const void* address, site_id site);
void check_last_store(item_state& item);
/// The work-item has returned.
void forget_undefined(item_state& item);

} // namespace lanewise::check
