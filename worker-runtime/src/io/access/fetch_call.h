#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "io/access/fetch_protocol.h"
#include "io/access/input_bytes.h"

namespace hepherd {

/// Gives this process, and those that it forks, the door of the job's fetcher.
void use_fetcher(int door);

/// A question to the fetcher, which works on it from the moment that this is made.
class FetchCall {
 public:
  /// With no `spans`, it opens the file and gives its head.
  FetchCall(std::string name, std::uint64_t mark, std::vector<ByteSpan> spans);

  const std::vector<ByteSpan>& spans() const { return spans_; }
  /// Waits, and makes `bytes` those of the spans, one after the other. It asks again if the
  /// fetcher has died, or if the question was put before a fork.
  fetch::Answer finish(Buffer& bytes);

 private:
  void ask();
  bool hear(fetch::Answer& answer, Buffer& bytes);

  std::string name_;
  std::uint64_t mark_;
  std::vector<ByteSpan> spans_;
  Descriptor socket_;
  pid_t asker_ = 0;
};

}  // namespace hepherd
