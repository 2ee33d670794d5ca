#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "io/access/fetcher/plan.h"
#include "io/access/input_bytes.h"

// In the fetcher an `Error`'s message is what follows "cannot read 'FILE': ". It may name a server,
// but never a URL, which can hold a secret.
namespace hepherd::fetch {

/// A failure that may pass.
class Setback : public Error {
 public:
  Setback(const Server& server, const std::string& cause, double pause = 0)
      : Error("remote_unavailable", server.text() + " is unavailable (" + cause + ")"),
        pause_seconds(pause) {}
  /// What the server asks for.
  double pause_seconds;
};

Error changed();
Error untrusted(const Server& server, const std::string& cause);
/// `offered` says which credentials the server was given.
Error denied(const Plan& plan, const Server& server, const std::string& cause,
             const std::string& offered);
std::string describe_offer(bool token, bool proxy);
/// A library's or a server's words, on one line and without any query.
std::string cleaned(std::string_view text);

/// Bytes of a file that are still to come, and where they go.
struct Gap {
  std::uint64_t position = 0;
  std::span<std::byte> into;

  std::uint64_t end() const { return position + into.size(); }
};

/// In order and apart.
class Gaps {
 public:
  /// The spans' bytes go to `into`, one after the other.
  Gaps(std::span<const ByteSpan> spans, std::byte* into);

  /// Those that are left, as they are now.
  std::vector<Gap> open() const;
  std::uint64_t missing_bytes() const { return missing_bytes_; }
  /// Takes what continues a gap, and leaves the rest.
  void fill(std::uint64_t position, std::string_view bytes);
  /// For one of `open` that has been written to.
  void close(const Gap& gap);

 private:
  std::vector<Gap> gaps_;
  std::uint64_t missing_bytes_ = 0;
};

/// What one server says of a file's version. A part that it does not give is empty.
struct Stamp {
  std::string server;
  std::string tag;
  std::string modified;

  /// Copies on different servers have stamps of their own.
  bool contradicts(const Stamp& other) const;
};

/// An open file, which threads may share. It tries nothing twice: after a `Setback`, open another.
class Session {
 public:
  virtual ~Session() = default;

  /// Fills all the gaps, or as many as it can before it throws.
  virtual void read(Gaps& gaps) = 0;
  /// What it keeps in a temporary file.
  virtual std::uint64_t spooled_bytes() const { return 0; }

  std::uint64_t size = 0;
  Stamp stamp;
  /// The file's first `head_bytes`, or as many as came with opening it.
  std::string head;
};

/// These two are called once, before any thread starts.
void prepare_http();
void prepare_xrootd(const Plan& plan);

std::shared_ptr<Session> open_http(const Plan& plan, const std::string& url);
std::shared_ptr<Session> open_xrootd(const Plan& plan, const std::string& url);

}  // namespace hepherd::fetch
