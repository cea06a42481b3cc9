#pragma once

#include "options.hpp"

namespace lanewise::driver {

/// Becomes `command`, so that its output, exit status and signals are the driver's own.
[[noreturn]] void replace_process(const arguments& command);

} // namespace lanewise::driver
