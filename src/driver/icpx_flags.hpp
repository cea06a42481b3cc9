// The flags of Intel's icpx that stock compilers lack, or understand differently.
#pragma once

#include "driver/argument_reader.hpp"
#include "driver/options.hpp"

namespace lanewise::driver {

/// Applies, translates or drops the current flag. Returns false if it is not one of icpx's own.
bool read_icpx_flag(argument_reader& flag, options& result);

} // namespace lanewise::driver
