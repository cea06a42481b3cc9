#include "command.hpp"

namespace lanewise::driver {
namespace {

#ifdef __x86_64__
constexpr const char* this_processor = "-march=native";
#else
constexpr const char* this_processor = "-mcpu=native";
#endif

arguments language_flags(const options& request, const toolchain& tools) {
  // Wide vectors cross only inlined calls, so notes about their calling convention are noise.
  arguments flags = {"-O2", "-ffp-contract=fast", "-fno-math-errno", "-Wno-psabi", "-pthread"};
  // ESIMD frames can be large enough to jump over a work-item's guard page.
  flags.emplace_back("-fstack-clash-protection");
  // icpx accepts __declspec on Linux too, so libraries mark their exports with it unconditionally.
  flags.emplace_back(tools.is_clang ? "-fdeclspec" : "-D__declspec(specifier)=");
  // Older ESIMD code writes `v.template copy_to(p)`, which clang took until version 19.
  if (tools.is_clang) flags.emplace_back("-Wno-missing-template-arg-list-after-template-kw");
  if (!request.compiles_c) flags.emplace_back("-std=c++17");
  if (!request.sets_processor) flags.emplace_back(this_processor);
  flags.emplace_back("-DSYCL_LANGUAGE_VERSION=202012L");
  if (request.optimises_at_link) flags.emplace_back("-DLANEWISE_LTO");
  if (request.stateless_memory) flags.emplace_back("-D__ESIMD_FORCE_STATELESS_MEM");

  // Like icpx, also find <sycl.hpp> and <ext/...> without the leading folder.
  append(flags, {request.header_warnings ? "-I" : "-isystem", tools.file("include")});
  append(flags, {"-idirafter", tools.file("include/sycl")});
  return flags;
}

arguments portable_flags(const toolchain& tools) {
  if (tools.is_clang) return {"-DLANEWISE_PORTABLE", "-Wno-unknown-attributes"};
  return {"-DLANEWISE_PORTABLE", "-D__regcall=", "-Wno-attributes", "-Wno-unknown-pragmas"};
}

arguments plugin_flags(const options& request, const toolchain& tools) {
  const std::string plugin = tools.file("lib/lanewise/plugin.so");
  arguments flags = {"-DLANEWISE_PLUGIN", "-fplugin=" + plugin, "-fpass-plugin=" + plugin};
  if (request.check) append(flags, {"-mllvm", "-lanewise-check", "-mllvm", "-msan-poison-undef=0"});
  if (!request.embed_ptx || request.check) return flags;
  append(flags, {"-DLANEWISE_GPU", "-mllvm", "-lanewise-gpu"});
  if (!request.libdevice.empty()) append(flags, {"-mllvm", "-lanewise-libdevice=" + request.libdevice});
  if (!request.ptx_file.empty()) append(flags, {"-mllvm", "-lanewise-save-ptx=" + request.ptx_file});
  return flags;
}

/// The checker finds the user's line by walking frames, so each call must keep a frame and a line of its own.
arguments check_flags(const toolchain& tools) {
  arguments flags = {"-DLANEWISE_CHECK", "-g1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"};
  if (!tools.is_clang) append(flags, {"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"});
  return flags;
}

arguments checker_linker_arguments(const options& request, const toolchain& tools) {
  if (!std::filesystem::exists(tools.prefix / "lib/liblanewise_check.a"))
    throw error("'--check' needs lib/liblanewise_check.a, which was not built: install gcc's libbacktrace "
                "(on Debian, the package g++) and build Lanewise again");
  if (request.shared_runtime) return {tools.file("lib/liblanewise_check.so")};
  return {"--whole-archive", tools.file("lib/liblanewise_check.a"), "--no-whole-archive",
          "--export-dynamic-symbol=lanewise_check_*"};
}

/// An executable holds the whole runtime and exports it, so that the shared libraries it loads, which link
/// liblanewise.so, use its copy.
arguments runtime_linker_arguments(const options& request, const toolchain& tools) {
  if (request.shared_runtime) return {tools.file("lib/liblanewise.so"), "-rpath", tools.file("lib")};
  const char* const archive = request.thread_sanitizer ? "lib/liblanewise_tsan.a" : "lib/liblanewise.a";
  return {"--whole-archive", tools.file(archive), "--no-whole-archive",
          "--dynamic-list=" + tools.file("lib/lanewise/exports.list")};
}

arguments link_flags(const options& request, const toolchain& tools) {
  arguments flags;
  if (!request.sets_linker && !tools.lld.empty())
    append(flags, {"-fuse-ld=lld", "--ld-path=" + tools.lld.string()});
  // -Wl would split paths at commas.
  arguments libraries = request.check ? checker_linker_arguments(request, tools) : arguments();
  append(libraries, runtime_linker_arguments(request, tools));
  for (const std::string& argument : libraries) append(flags, {"-Xlinker", argument});
  append(flags, {"-pthread", "-ldl"});
  return flags;
}

/// `icpx -fsycl-link` gathers device code into an object for a later host link. Here each object already
/// holds its own, so the result is empty.
arguments empty_object_flags(const options& request) {
  return {"-c", "-x", "c++", "/dev/null", "-o", request.output.empty() ? "a.out" : request.output};
}

} // namespace

arguments compiler_command(const options& request, const toolchain& tools) {
  arguments command = {tools.compiler};
  if (request.device_link && request.links_runtime()) {
    append(command, empty_object_flags(request));
    return command;
  }
  if (request.sources > 0) {
    // Steps that stop early, such as -E, leave some of these unused.
    if (tools.loads_plugin) command.emplace_back("--start-no-unused-arguments");
    append(command, language_flags(request, tools));
    if (request.check) append(command, check_flags(tools));
    append(command, tools.loads_plugin ? plugin_flags(request, tools) : portable_flags(tools));
    if (tools.loads_plugin) command.emplace_back("--end-no-unused-arguments");
  }
  append(command, request.forwarded);
  if (request.links_runtime()) append(command, link_flags(request, tools));
  return command;
}

} // namespace lanewise::driver
