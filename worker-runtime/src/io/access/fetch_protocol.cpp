#include "io/access/fetch_protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace hepherd::fetch {
namespace {

/// One byte, with room for one descriptor.
struct Knock {
  char byte = 0;
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};
  iovec part{&byte, 1};
  msghdr header{nullptr, 0, &part, 1, control.data(), control.size(), 0};
};

}  // namespace

bool send_all(const Descriptor& socket, Bytes bytes) {
  while (!bytes.empty()) {
    const auto sent =
        TEMP_FAILURE_RETRY(::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(sent));
  }
  return true;
}

bool receive_all(const Descriptor& socket, std::span<std::byte> into) {
  while (!into.empty()) {
    const auto got = TEMP_FAILURE_RETRY(::recv(socket.get(), into.data(), into.size(), 0));
    if (got <= 0) return false;
    into = into.subspan(static_cast<std::size_t>(got));
  }
  return true;
}

bool hand_over(int door, const Descriptor& socket) {
  Knock knock;
  cmsghdr* rights = CMSG_FIRSTHDR(&knock.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = knock.control.size();
  const int number = socket.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof number);
  return TEMP_FAILURE_RETRY(::sendmsg(door, &knock.header, MSG_NOSIGNAL)) > 0;
}

bool take_over(int door, Descriptor& socket) {
  Knock knock;
  if (TEMP_FAILURE_RETRY(::recvmsg(door, &knock.header, MSG_CMSG_CLOEXEC)) <= 0) return false;
  int number = -1;
  const cmsghdr* rights = CMSG_FIRSTHDR(&knock.header);
  if (rights != nullptr && rights->cmsg_len == knock.control.size()) {
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
  }
  socket = Descriptor(number);
  return true;
}

}  // namespace hepherd::fetch
