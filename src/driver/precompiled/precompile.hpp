// Most of the time of a small build goes into the standard and SYCL headers, so they are compiled once.
//
// Nothing but speed may show it. It is tried only where the sources begin with those headers and every flag
// is understood. Whenever the compiler fails, or mentions the cache, the plain command runs and has the last
// word.
#pragma once

#include "driver/precompiled/header_cache.hpp"
#include "driver/toolchain.hpp"

namespace lanewise::driver {

struct precompilation {
  header_cache cache;
  /// What every source begins with.
  arguments headers;
  /// The user's flags that can change what the headers compile to.
  arguments meaning_flags;
  /// Those that can change only which files are read. The cache's key has the files instead.
  arguments search_flags;
  /// The whole command line but for -MD and its like.
  arguments without_dependency_flags;
};

std::optional<precompilation> plan_precompilation(const options& request, const toolchain& tools);

std::string describe(const precompilation& plan);

/// Returns false, having printed nothing, if the plain command has to run after all.
bool compile_with_precompiled_headers(const precompilation& plan, const options& request,
                                      const toolchain& tools);

} // namespace lanewise::driver
