#include "io/access/fetcher/addresses.h"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>

#include "io/access/fetcher/session.h"

namespace hepherd::fetch {
namespace {

bool is_public_v4(std::uint32_t address) {
  // The first address and the prefix length of each block that RFC 6890 keeps off the internet,
  // but for those of examples; then multicast and all after it.
  constexpr std::array<std::pair<std::uint32_t, int>, 10> blocks{{{0x00000000, 8},
                                                                  {0x0a000000, 8},
                                                                  {0x64400000, 10},
                                                                  {0x7f000000, 8},
                                                                  {0xa9fe0000, 16},
                                                                  {0xac100000, 12},
                                                                  {0xc0000000, 24},
                                                                  {0xc0a80000, 16},
                                                                  {0xc6120000, 15},
                                                                  {0xe0000000, 3}}};
  return std::ranges::none_of(blocks, [&](const auto& block) {
    return (address ^ block.first) >> (32 - block.second) == 0;
  });
}

}  // namespace

bool is_public(const sockaddr& address) {
  if (address.sa_family == AF_INET) {
    return is_public_v4(ntohl(reinterpret_cast<const sockaddr_in&>(address).sin_addr.s_addr));
  }
  if (address.sa_family != AF_INET6) return false;
  const in6_addr& wide = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  return wide.s6_addr[0] >> 5 == 1;  // 2000::/3
}

Error not_public(const Server& server) {
  return {"host_not_allowed",
          std::format("it leads to {}, whose address is not public, so '*' does not allow it. "
                      "Start the service with --remote-host for it.",
                      server.text())};
}

void require_public(const Server& server) {
  const std::string& host = server.host;
  const std::string name = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  addrinfo* found = nullptr;
  if (const int failure = ::getaddrinfo(name.c_str(), nullptr, nullptr, &found); failure != 0) {
    throw Setback(server, ::gai_strerror(failure));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
  for (; found != nullptr; found = found->ai_next) {
    if (!is_public(*found->ai_addr)) throw not_public(server);
  }
}

}  // namespace hepherd::fetch
