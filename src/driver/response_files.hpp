// `@FILE` arguments, in the syntax that gcc and clang share.
#pragma once

#include "driver/options.hpp"

namespace lanewise::driver {

/// Splits at white space outside quotes. A backslash protects the next character.
arguments split_words(std::string_view text);

/// The inverse of split_words.
std::string join_words(const arguments& words);

/// Replaces each `@FILE` with the words of FILE, which may name further files.
arguments expand_response_files(const arguments& command_line);

} // namespace lanewise::driver
