#include "driver/precompiled/leading_includes.hpp"

#include "driver/files.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace lanewise::driver {
namespace {

namespace fs = std::filesystem;

struct directive {
  std::string name;
  std::string operand;
};

/// Reads directives of one word and one operand, and stops at anything that needs a real preprocessor.
class directive_reader {
public:
  explicit directive_reader(std::string_view text) : rest_(text) { take("\xEF\xBB\xBF"); }

  bool at_end() {
    skip_comments();
    return rest_.empty();
  }

  std::optional<directive> next() {
    skip_comments();
    if (!take("#")) return std::nullopt;
    directive found;
    skip(" \t");
    found.name = take_until(" \t\r\n<\"");
    skip(" \t");
    found.operand = take_until(" \t\r\n");
    skip(" \t\r");
    if (!rest_.empty() && !starts_with(rest_, "\n") && !starts_with(rest_, "//")) return std::nullopt;
    return found;
  }

private:
  bool take(std::string_view text) {
    if (!starts_with(rest_, text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view take_until(const char* characters) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(characters));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip(const char* characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  void skip_comments() {
    for (skip(" \t\r\n"); starts_with(rest_, "//") || starts_with(rest_, "/*"); skip(" \t\r\n")) {
      const bool is_line = rest_[1] == '/';
      const std::size_t end = is_line ? rest_.find_first_of("\r\n") : rest_.find("*/", 2);
      // A backslash may join lines, and so move the comment's end.
      if (end == std::string_view::npos || rest_.substr(0, end).find(is_line ? "\\" : "*\\") < end) return;
      rest_.remove_prefix(end + (is_line ? 0 : 2));
    }
  }

  std::string_view rest_;
};

/// The language lets these be included in any order, and Lanewise's headers include many of them.
bool is_standard_header(const std::string& name) {
  static const std::set<std::string> of_c = {"assert.h", "ctype.h",  "errno.h",  "float.h",  "inttypes.h",
                                             "limits.h", "math.h",   "stdarg.h", "stddef.h", "stdint.h",
                                             "stdio.h",  "stdlib.h", "string.h", "time.h"};
  return name.find_first_of("./") == std::string::npos || of_c.count(name) != 0;
}

class include_walker {
public:
  explicit include_walker(const include_search& search) : search_(search) {}

  /// Returns whether the whole file was of the harmless kind, so that its includer can be read further.
  bool walk(const fs::path& file) {
    // A pipe can be read only once.
    if (!fs::is_regular_file(file) || !visited_.insert(fs::canonical(file)).second) return false;
    const std::string text = read_file(file);
    for (directive_reader reader(text); !reader.at_end();) {
      const std::optional<directive> next = reader.next();
      if (!next) return false;
      if (next->name == "pragma" && next->operand == "once") continue;
      if (next->name == "ifndef" && opens_guard(next->operand, reader.next())) continue;
      if (next->name != "include" || !include(next->operand, file.parent_path())) return false;
    }
    return true;
  }

  arguments found;

private:
  /// The macro must be undefined so far, and of a shape that neither Lanewise nor the standard library uses.
  bool opens_guard(const std::string& macro, const std::optional<directive>& next) {
    const auto ends_macro = [&](const char* suffix) { return ends_with(macro, suffix); };
    const auto suffixes = {"_H", "_H_", "_HPP", "_HPP_", "_INCLUDED"};
    return next && next->name == "define" && next->operand == macro && !starts_with(macro, "_") &&
           std::any_of(suffixes.begin(), suffixes.end(), ends_macro) &&
           search_.definitions.find(macro) == std::string::npos && guards_.insert(macro).second;
  }

  bool include(const std::string& operand, const fs::path& includer_folder) {
    if (operand.size() < 3) return false;
    const std::string name = operand.substr(1, operand.size() - 2);
    const bool quoted = operand == '"' + name + '"';
    if (!quoted && operand != '<' + name + '>') return false;
    if (quoted && fs::exists(includer_folder / name)) return walk(includer_folder / name);

    const bool is_ours = (starts_with(name, "sycl/") || starts_with(name, "CL/")) &&
                         fs::is_regular_file(search_.lanewise / name);
    const auto has_its_own = [&](const fs::path& folder) {
      return fs::exists(folder / name) &&
             !(is_ours && fs::equivalent(folder / name, search_.lanewise / name));
    };
    if (std::any_of(search_.other.begin(), search_.other.end(), has_its_own)) return false;
    const auto folder = std::find_if(search_.plain.begin(), search_.plain.end(), has_its_own);
    if (folder != search_.plain.end()) return !is_ours && walk(*folder / name);

    if (is_ours && std::find(found.begin(), found.end(), name) == found.end()) found.push_back(name);
    return is_ours || is_standard_header(name);
  }

  const include_search& search_;
  std::set<fs::path> visited_;
  std::set<std::string> guards_;
};

} // namespace

arguments leading_includes(const fs::path& source, const include_search& search) {
  include_walker walker(search);
  walker.walk(source);
  return walker.found;
}

} // namespace lanewise::driver
