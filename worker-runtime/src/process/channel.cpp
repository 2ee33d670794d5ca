#include "process/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "core/error.h"

namespace hepherd {
namespace {

using Length = std::uint64_t;

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

}  // namespace

std::pair<Descriptor, Descriptor> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("connect to a new process");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void Channel::post(std::string_view message, Descriptor passed) {
  const Length length = message.size();
  std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
  bytes += message;
  unsent_.push_back({std::move(bytes), std::move(passed)});
  flush();
}

void Channel::flush() { send_some(MSG_DONTWAIT); }

void Channel::send(std::string_view message) {
  post(message);
  send_some(0);
}

void Channel::send_some(int flags) {
  while (has_unsent()) {
    Unsent& next = unsent_.front();
    iovec part{next.bytes.data(), next.bytes.size()};
    msghdr header{};
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    Control control;
    if (const int passed = next.passed.get(); passed >= 0) {
      header.msg_control = control.bytes.data();
      header.msg_controllen = control.bytes.size();
      cmsghdr* rights = CMSG_FIRSTHDR(&header);
      rights->cmsg_len = CMSG_LEN(sizeof passed);
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(rights), &passed, sizeof passed);
    }
    const auto sent = TEMP_FAILURE_RETRY(::sendmsg(descriptor(), &header, flags | MSG_NOSIGNAL));
    if (sent < 0) {
      if (errno == EAGAIN) return;
      if (errno != EPIPE && errno != ECONNRESET) throw_system_error("send to another process");
      unsent_.clear();  // receiving will tell that the peer is gone
      return;
    }
    next.passed = Descriptor();
    next.bytes.erase(0, static_cast<std::size_t>(sent));
    if (next.bytes.empty()) unsent_.pop_front();
  }
}

bool Channel::receive_some(int flags) {
  if (closed_) return false;
  std::array<char, 1 << 16> bytes;
  iovec part{bytes.data(), bytes.size()};
  Control control;
  msghdr header{};
  header.msg_iov = &part;
  header.msg_iovlen = 1;
  header.msg_control = control.bytes.data();
  header.msg_controllen = control.bytes.size();
  const auto size = TEMP_FAILURE_RETRY(::recvmsg(descriptor(), &header, flags | MSG_CMSG_CLOEXEC));
  if (size <= 0) {
    closed_ = size == 0 || errno != EAGAIN;
    return false;
  }
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    int passed = -1;
    std::memcpy(&passed, CMSG_DATA(rights), sizeof passed);
    descriptors_.emplace_back(passed);
  }
  received_.append(bytes.data(), static_cast<std::size_t>(size));
  return true;
}

std::optional<std::string> Channel::take_message() {
  Length length = 0;
  if (received_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received_.data(), sizeof length);
  if (received_.size() - sizeof length < length) return std::nullopt;
  std::string message = received_.substr(sizeof length, length);
  received_.erase(0, sizeof length + length);
  return message;
}

std::optional<std::string> Channel::poll() {
  auto message = take_message();
  while (!message && receive_some(MSG_DONTWAIT)) message = take_message();
  return message;
}

std::optional<std::string> Channel::receive() {
  auto message = take_message();
  while (!message && receive_some(0)) message = take_message();
  return message;
}

Descriptor Channel::take_descriptor() {
  if (descriptors_.empty()) return Descriptor();
  Descriptor first = std::move(descriptors_.front());
  descriptors_.pop_front();
  return first;
}

}  // namespace hepherd
