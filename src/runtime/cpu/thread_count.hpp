#pragma once

#include <optional>
#include <string>

namespace lanewise::runtime::cpu {

/// LANEWISE_THREADS, or else the cores that the affinity mask and the cgroup quota allow.
unsigned choose_thread_count();

/// The tightest CPU quota on the process's cgroup and those above it, in cores, rounded up. `root` stands for
/// the root of the file system.
std::optional<unsigned> cgroup_core_quota(const std::string& root);

} // namespace lanewise::runtime::cpu
