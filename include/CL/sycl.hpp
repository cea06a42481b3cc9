// SYCL 1.2.1's header and namespace.
#pragma once

#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl; // NOLINT(misc-unused-alias-decls)
} // namespace cl
