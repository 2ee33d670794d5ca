#include "io/access/fetch_call.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <format>

#include "core/error.h"

namespace hepherd {
namespace {

constexpr int most_askings = 5;
constexpr int waking_milliseconds = 100;

int fetcher_door = -1;

}  // namespace

void use_fetcher(int door) {
  fetcher_door = door;
  ::fcntl(door, F_SETFD, FD_CLOEXEC);
}

FetchCall::FetchCall(std::string name, std::uint64_t mark, std::vector<ByteSpan> spans)
    : name_(std::move(name)), mark_(mark), spans_(std::move(spans)) {
  ask();
}

void FetchCall::ask() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("read '" + name_ + "'");
  }
  socket_ = Descriptor(ends[0]);
  asker_ = ::getpid();
  fetch::Question question{mark_, static_cast<std::uint32_t>(name_.size()),
                           static_cast<std::uint32_t>(spans_.size())};
  // A failure shows when the answer is awaited.
  if (!fetch::hand_over(fetcher_door, Descriptor(ends[1]))) return;
  std::ignore = fetch::send_all(socket_, fetch::bytes_of(question)) &&
                fetch::send_all(socket_, std::as_bytes(std::span(name_))) &&
                fetch::send_all(socket_, std::as_bytes(std::span(spans_)));
}

fetch::Answer FetchCall::finish(Buffer& bytes) {
  fetch::Answer answer;
  for (int askings = 1; asker_ != ::getpid() || !hear(answer, bytes); ++askings) {
    if (askings == most_askings) {
      throw Error(
          "fetcher_lost",
          std::format("cannot read '{}': the process that fetches remote files has gone.", name_));
    }
    ask();
  }
  return answer;
}

bool FetchCall::hear(fetch::Answer& answer, Buffer& bytes) {
  // The fetcher has the timeouts. A process that used no CPU time at all would be taken for hung.
  pollfd waiting{socket_.get(), POLLIN, 0};
  while (::poll(&waiting, 1, waking_milliseconds) == 0) continue;
  if (!fetch::receive_all(socket_, fetch::bytes_of(answer))) return false;
  if (answer.code_bytes != 0) {
    std::string text(std::size_t{answer.code_bytes} + answer.message_bytes, '\0');
    if (!fetch::receive_all(socket_, std::as_writable_bytes(std::span(text)))) return false;
    throw Error(text.substr(0, answer.code_bytes), text.substr(answer.code_bytes));
  }
  std::uint64_t size = 0;
  for (const ByteSpan& span : spans_) size += span.size;
  bytes.resize(spans_.empty() ? std::min(answer.file_bytes, fetch::head_bytes) : size);
  return fetch::receive_all(socket_, {bytes.data(), bytes.size()});
}

}  // namespace hepherd
