#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "io/access/fetcher/session.h"

namespace hepherd::fetch {

/// One GET, which moves only while it is asked for more. It uses an idle connection if there is
/// one, so requests that do not overlap all use the same.
class Transfer {
 public:
  /// Follows redirects, each with the credentials of its own server, up to an answer's headers.
  /// `ranges` is like `0-99,200-299`; without it the whole file is asked for.
  static std::unique_ptr<Transfer> get(const Plan& plan, std::string url,
                                       const std::string& ranges);
  Transfer(const Plan& plan, const std::string& url, const std::string& ranges);
  Transfer(const Transfer&) = delete;
  ~Transfer();

  const std::string& url() const { return url_; }
  const Server& server() const { return server_; }
  long status() const { return status_; }
  /// Empty if there is none.
  std::string header(const char* name) const;
  std::optional<std::uint64_t> content_bytes() const;
  Stamp stamp() const;
  /// From the request to the start of its answer.
  double latency_seconds() const;

  /// The next bytes of the body, which last until the next call; none at its end.
  std::string_view next();
  /// Throws what the status means, for one that brings no bytes of the file.
  [[noreturn]] void fail() const;
  Error denial(const std::string& cause) const;

 private:
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t count, void* self);
  static curl_socket_t on_socket(void* self, curlsocktype purpose, curl_sockaddr* address);

  void offer_credentials(bool is_secure);
  void await_headers();
  /// Until there are bytes, or the end.
  void pump();
  [[noreturn]] void fail_by(CURLcode result) const;

  const Plan& plan_;
  std::string url_;
  Server server_;
  bool needs_public_address_ = false;
  bool refused_address_ = false;
  std::string offered_;
  std::array<char, CURL_ERROR_SIZE> complaint_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> request_{curl_easy_init(), curl_easy_cleanup};
  CURLM* connections_ = nullptr;
  long status_ = 0;
  std::string arrived_;
  std::string given_;
  std::optional<CURLcode> result_;
};

}  // namespace hepherd::fetch
