#pragma once

namespace sycl::usm {

enum class alloc : char { host, device, shared, unknown };

} // namespace sycl::usm
