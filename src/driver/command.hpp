#pragma once

#include "driver/options.hpp"
#include "driver/toolchain.hpp"

namespace lanewise::driver {

/// The one compiler command that does what was asked. Defaults come first, so the user's flags override them.
arguments compiler_command(const options& request, const toolchain& tools);

} // namespace lanewise::driver
