#pragma once

#include <sys/socket.h>

#include "core/error.h"
#include "io/access/fetcher/plan.h"

namespace hepherd::fetch {

/// Not this machine's, nor a private network's, nor of any other special use.
bool is_public(const sockaddr& address);

/// For a server that only `*` allows, and that is not at a public address.
Error not_public(const Server& server);

/// Looks the host up, for a library that does not tell where it connects.
void require_public(const Server& server);

}  // namespace hepherd::fetch
