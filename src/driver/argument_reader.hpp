#pragma once

#include "driver/options.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

namespace lanewise::driver {

/// Walks a command line and matches the current argument against the shapes that flags have.
class argument_reader {
public:
  explicit argument_reader(const arguments& list) : list_(list) {}

  bool done() const { return index_ == list_.size(); }
  void advance() { ++index_; }
  const std::string& current() const { return list_[index_]; }

  /// A pattern that ends in `*` matches by prefix.
  bool is(std::string_view pattern) const {
    if (pattern.back() != '*') return current() == pattern;
    return starts_with(current(), pattern.substr(0, pattern.size() - 1));
  }

  bool is_any(std::initializer_list<std::string_view> patterns) const {
    return std::any_of(patterns.begin(), patterns.end(), [this](std::string_view one) { return is(one); });
  }

  /// The value in `NAME=VALUE`, if the current argument is that flag.
  std::optional<std::string> value_of(const std::string& name) const {
    if (is(name) || is(name + "=")) throw error("'" + name + "' needs a value: write " + name + "=VALUE");
    if (!starts_with(current(), name + "=")) return std::nullopt;
    return current().substr(name.size() + 1);
  }

  /// Whether the next argument belongs to this flag of the compiler's, and so is neither an input nor a flag.
  bool takes_separate_value() const {
    return is_any({"-B", "-D", "-I", "-L", "-T", "-U", "-e", "-l", "-o", "-u", "-x", "-z"}) ||
           is_any({"-MF", "-MJ", "-MQ", "-MT", "-Xassembler", "-Xlinker", "-Xpreprocessor", "-mllvm"}) ||
           is_any(
               {"-idirafter", "-imacros", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot"}) ||
           is_any({"-isystem", "-iwithprefix", "-target", "--param", "--serialize-diagnostics", "--sysroot"});
  }

  /// Moves on to the argument that the current flag takes.
  const std::string& take_next() {
    if (index_ + 1 == list_.size()) throw error("'" + current() + "' needs an argument after it");
    return list_[++index_];
  }

private:
  const arguments& list_;
  std::size_t index_ = 0;
};

} // namespace lanewise::driver
