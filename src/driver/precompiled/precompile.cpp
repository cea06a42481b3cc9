#include "driver/precompiled/precompile.hpp"

#include "driver/command.hpp"
#include "driver/files.hpp"
#include "driver/process.hpp"
#include "driver/response_files.hpp"

#include <cstdio>
#include <sstream>

namespace lanewise::driver {
namespace {

namespace fs = std::filesystem;

std::string digest(std::string_view text) { return std::to_string(std::hash<std::string_view>()(text)); }

/// Tells one build of a program from another, without reading hundreds of megabytes.
std::string stamp(const fs::path& program) {
  return std::to_string(fs::file_size(program)) + "@" +
         std::to_string(fs::last_write_time(program).time_since_epoch().count());
}

/// The names and contents of the files that -H listed. Nothing if the compiler said anything else, or if a
/// name holds only in this working folder.
std::optional<std::string> digest_of_files(const std::string& listing) {
  std::string all;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t depth = line.find_first_not_of('.');
    if (depth == 0 || depth == std::string::npos || line.compare(depth, 2, " /") != 0) return std::nullopt;
    all += line + digest(read_file(line.substr(depth + 1)));
  }
  if (all.empty()) return std::nullopt;
  return digest(all);
}

class header_compiler {
public:
  header_compiler(const precompilation& plan, const options& request, const toolchain& tools) : plan_(plan) {
    options header_request = request;
    header_request.forwarded = plan.meaning_flags;
    header_request.stops_before_link = true;
    header_request.ptx_file.clear();
    command_ = compiler_command(header_request, tools);
    identity_ = join_words(command_) + stamp(tools.compiler) + stamp(tools.file("lib/lanewise/plugin.so"));
    append(command_, plan.search_flags);
    for (const std::string& header : plan.headers) text_ += "#include <" + header + ">\n";
  }

  /// The preprocessor is asked each time what the headers come to. That costs a tenth of a second, and leaves
  /// nothing to guess about search paths, new files that hide old ones, or what -march=native means here.
  std::optional<fs::path> obtain() const {
    const finished_process probe = run_silently(with({"-E", "-dM", "-H", "-x", "c++", "-"}), text_);
    const std::optional<std::string> files = probe.succeeded ? digest_of_files(probe.errors) : std::nullopt;
    if (!files) return std::nullopt;
    const std::string key = digest(identity_ + text_ + probe.output) + "-" + *files;
    return plan_.cache.obtain(key, text_, [&](const std::string& source, const std::string& result) {
      const finished_process built =
          run_silently(with({"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", "-x",
                             "c++-header", source, "-o", result}));
      // A warning would be lost to later builds, and a header may have been edited meanwhile.
      return built.succeeded && built.errors.empty() && digest_of_files(probe.errors) == files;
    });
  }

private:
  arguments with(const arguments& more) const {
    arguments command = command_;
    append(command, more);
    return command;
  }

  const precompilation& plan_;
  arguments command_;
  std::string identity_;
  std::string text_;
};

/// The compiler would list the cache's files too, and in another order, so the preprocessor runs alone.
bool write_dependencies(const options& request, const toolchain& tools) {
  arguments command = compiler_command(request, tools);
  append(command, {"-fsyntax-only", "-Xclang", "-Eonly", "-w", "-Qunused-arguments"});
  return run_holding_errors(command).succeeded;
}

} // namespace

bool compile_with_precompiled_headers(const precompilation& plan, const options& request,
                                      const toolchain& tools) try {
  const std::optional<fs::path> precompiled = header_compiler(plan, request, tools).obtain();
  if (!precompiled) return false;

  options quick = request;
  quick.forwarded = plan.without_dependency_flags;
  append(quick.forwarded, {"-include-pch", *precompiled});
  const finished_process result = run_holding_errors(compiler_command(quick, tools));
  const auto says = [&](const std::string& text) { return result.errors.find(text) != std::string::npos; };
  if (!result.succeeded) {
    // The file is damaged, or has crashed the compiler.
    if (says("precompiled") || says("PCH") || says("AST file") || says("Stack dump"))
      fs::remove(*precompiled);
    return false;
  }
  if (says(precompiled->stem())) return false;
  if (plan.without_dependency_flags != request.forwarded && !write_dependencies(request, tools)) return false;
  std::fwrite(result.errors.data(), 1, result.errors.size(), stderr);
  return true;
} catch (const std::system_error&) {
  return false;
}

} // namespace lanewise::driver
