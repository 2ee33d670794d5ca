#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace hepherd {

/// The tightest CPU quota, in cores, of this process's cgroup (v1 or v2) and those above it.
/// `root` stands for `/`.
std::optional<double> cpu_quota(const std::filesystem::path& root);

/// The cores that this process may use, by its affinity and its quota; at least 1.
std::size_t granted_cores(const std::filesystem::path& root = "/");

}  // namespace hepherd
