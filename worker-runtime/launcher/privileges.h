#pragma once

#include <string>

namespace hepherd::launcher {

/// Gives this process a /dev/shm and System V objects of its own, which end with its last
/// descendant. It keeps its user and groups.
void enter_namespaces(const std::string& shm_bytes);

/// For good: no program that it runs regains any, not even as root or by set-user-ID.
void drop_capabilities();

}  // namespace hepherd::launcher
