#include "io/access/fetcher/http_transfer.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <mutex>

#include "core/clock.h"
#include "io/access/fetcher/addresses.h"

namespace hepherd::fetch {
namespace {

constexpr int most_http_redirects = 16;

/// Each holds connections that no transfer is using.
std::vector<CURLM*> idle_connections;
std::mutex idle_mutex;

class Url {
 public:
  explicit Url(const std::string& text) {
    if (curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK ||
        (part(CURLUPART_SCHEME) != "http" && !is_secure())) {
      throw Error("remote_error", "it is, or redirects to, no valid http or https URL.");
    }
  }

  bool is_secure() const { return part(CURLUPART_SCHEME) == "https"; }

  Server server() const {
    Server server{part(CURLUPART_HOST), std::stoi(part(CURLUPART_PORT))};
    for (char& letter : server.host) letter = static_cast<char>(std::tolower(letter));
    return server;
  }

  /// Stores that sign URLs refuse a request that has a token too.
  bool has_credentials() const {
    const std::string query = "&" + part(CURLUPART_QUERY);
    const auto has = [&](const char* key) { return query.find(key) != std::string::npos; };
    return !part(CURLUPART_USER).empty() || has("Signature=") || has("&authz=") ||
           has("&access_token=") || has("&sig=");
  }

 private:
  std::string part(CURLUPart which) const {
    char* text = nullptr;
    curl_url_get(url_.get(), which, &text, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? text : "";
  }

  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

/// A server's TLS alert that is about the client's certificate, in OpenSSL's words.
bool rejects_client(const std::string& complaint) {
  const auto has = [&](const char* words) { return complaint.find(words) != std::string::npos; };
  return has("alert certificate") || has("alert bad certificate") || has("alert unknown ca") ||
         has("alert unsupported certificate") || has("alert access denied") ||
         has("alert handshake failure");
}

}  // namespace

void prepare_http() { curl_global_init(CURL_GLOBAL_DEFAULT); }

std::unique_ptr<Transfer> Transfer::get(const Plan& plan, std::string url,
                                        const std::string& ranges) {
  for (int redirects = 0; redirects <= most_http_redirects; ++redirects) {
    auto transfer = std::make_unique<Transfer>(plan, url, ranges);
    transfer->await_headers();
    if (transfer->status_ / 100 != 3) return transfer;
    while (!transfer->next().empty()) continue;  // the connection can then be used again
    const char* location = nullptr;
    curl_easy_getinfo(transfer->request_.get(), CURLINFO_REDIRECT_URL, &location);
    if (location == nullptr) transfer->fail();
    url = location;
  }
  throw Error("remote_error", std::format("it is redirected over {} times.", most_http_redirects));
}

Transfer::Transfer(const Plan& plan, const std::string& url, const std::string& ranges)
    : plan_(plan), url_(url) {
  const Url parts(url);
  server_ = parts.server();
  needs_public_address_ = plan.check(server_);
  CURL* request = request_.get();
  curl_easy_setopt(request, CURLOPT_URL, url.c_str());
  curl_easy_setopt(request, CURLOPT_USERAGENT, "hepherd");
  curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(request, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(request, CURLOPT_BUFFERSIZE, 256L << 10);
  curl_easy_setopt(request, CURLOPT_ERRORBUFFER, complaint_.data());
  curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(request, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(request, CURLOPT_OPENSOCKETFUNCTION, on_socket);
  curl_easy_setopt(request, CURLOPT_OPENSOCKETDATA, this);
  if (!ranges.empty()) curl_easy_setopt(request, CURLOPT_RANGE, ranges.c_str());
  if (server_.is_loopback()) curl_easy_setopt(request, CURLOPT_PROXY, "");
  if (const char* folder = std::getenv("X509_CERT_DIR")) {
    curl_easy_setopt(request, CURLOPT_CAPATH, folder);
  }
  if (const char* file = std::getenv("X509_CERT_FILE")) {
    curl_easy_setopt(request, CURLOPT_CAINFO, file);
  }
  // With no such header, a server may compress, and ranges would be of the compressed bytes.
  headers_.reset(curl_slist_append(nullptr, "Accept-Encoding: identity"));
  offered_ = "what its URL holds";
  if (!parts.has_credentials()) offer_credentials(parts.is_secure());
  curl_easy_setopt(request, CURLOPT_HTTPHEADER, headers_.get());

  const std::lock_guard lock(idle_mutex);
  if (idle_connections.empty()) idle_connections.push_back(curl_multi_init());
  connections_ = idle_connections.back();
  idle_connections.pop_back();
  curl_multi_setopt(connections_, CURLMOPT_MAXCONNECTS, 8L);
  curl_multi_add_handle(connections_, request);
}

Transfer::~Transfer() {
  curl_multi_remove_handle(connections_, request_.get());
  const std::lock_guard lock(idle_mutex);
  idle_connections.push_back(connections_);
}

void Transfer::offer_credentials(bool is_secure) {
  const Credential* token = plan_.token_for(server_);
  const Credential* proxy = is_secure ? plan_.proxy_for(server_) : nullptr;
  if (token != nullptr && !is_secure && !server_.is_loopback()) {
    offered_ = "nothing, as a token is sent only over https";
    return;
  }
  offered_ = describe_offer(token != nullptr, proxy != nullptr);
  if (token != nullptr) {
    curl_slist_append(headers_.get(), ("Authorization: Bearer " + read_token(*token)).c_str());
  }
  // The file has the proxy, its key and the certificates that it comes from.
  if (proxy != nullptr)
    curl_easy_setopt(request_.get(), CURLOPT_SSLCERT, proxy->proxy_file.c_str());
}

std::size_t Transfer::on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
  static_cast<Transfer*>(self)->arrived_.append(bytes, count);
  return count;
}

curl_socket_t Transfer::on_socket(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
  auto& transfer = *static_cast<Transfer*>(self);
  if (transfer.needs_public_address_ && !is_public(address->addr)) {
    transfer.refused_address_ = true;
    return CURL_SOCKET_BAD;
  }
  return ::socket(address->family, address->socktype, address->protocol);
}

void Transfer::await_headers() {
  pump();
  if (arrived_.empty() && result_ && *result_ != CURLE_OK) fail_by(*result_);
  curl_easy_getinfo(request_.get(), CURLINFO_RESPONSE_CODE, &status_);
}

void Transfer::pump() {
  const double deadline = now() + plan_.timeout_seconds;
  while (arrived_.empty() && !result_) {
    int count = 0;
    curl_multi_perform(connections_, &count);
    if (const CURLMsg* ended = curl_multi_info_read(connections_, &count)) {
      result_ = ended->data.result;
    }
    if (!arrived_.empty() || result_) return;
    const double left_seconds = deadline - now();
    if (left_seconds <= 0) {
      throw Setback(server_,
                    std::format("timed out: it sent nothing for {:g} s", plan_.timeout_seconds));
    }
    const int milliseconds = static_cast<int>(1000 * std::min(left_seconds, 1.0)) + 1;
    curl_multi_poll(connections_, nullptr, 0, milliseconds, nullptr);
  }
}

std::string_view Transfer::next() {
  pump();
  given_.clear();
  given_.swap(arrived_);
  if (given_.empty() && result_ && *result_ != CURLE_OK) fail_by(*result_);
  return given_;
}

std::string Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  const auto result = curl_easy_header(request_.get(), name, 0, CURLH_HEADER, -1, &found);
  return result == CURLHE_OK ? found->value : "";
}

std::optional<std::uint64_t> Transfer::content_bytes() const {
  curl_off_t bytes = -1;
  curl_easy_getinfo(request_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &bytes);
  return bytes >= 0 ? std::optional<std::uint64_t>(bytes) : std::nullopt;
}

Stamp Transfer::stamp() const {
  std::string tag = header("ETag");
  if (tag.starts_with("W/")) tag.erase(0, 2);
  return {server_.text(), tag, header("Last-Modified")};
}

double Transfer::latency_seconds() const {
  double sent = 0;
  double answered = 0;
  curl_easy_getinfo(request_.get(), CURLINFO_PRETRANSFER_TIME, &sent);
  curl_easy_getinfo(request_.get(), CURLINFO_STARTTRANSFER_TIME, &answered);
  return std::max(answered - sent, 0.0);
}

Error Transfer::denial(const std::string& cause) const {
  return denied(plan_, server_, cause, offered_);
}

void Transfer::fail() const {
  const std::string cause = std::format("HTTP {}", status_);
  if (status_ == 401 || status_ == 403 || status_ == 407) throw denial(cause);
  if (status_ == 404 || status_ == 410) {
    throw Error("missing_file", std::format("{} has no such file ({}).", server_.text(), cause));
  }
  if (status_ == 408 || status_ == 429 || (status_ >= 500 && status_ != 501)) {
    curl_off_t pause_seconds = 0;
    curl_easy_getinfo(request_.get(), CURLINFO_RETRY_AFTER, &pause_seconds);
    throw Setback(server_, cause, static_cast<double>(pause_seconds));
  }
  throw Error("remote_error", std::format("{} answers {}. Check the URL.", server_.text(), cause));
}

void Transfer::fail_by(CURLcode result) const {
  const std::string cause =
      cleaned(complaint_.front() != 0 ? complaint_.data() : curl_easy_strerror(result));
  if (result == CURLE_COULDNT_CONNECT && refused_address_) throw not_public(server_);
  if (result == CURLE_SSL_CERTPROBLEM || rejects_client(cause)) throw denial(cause);
  if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
    throw untrusted(server_, cause);
  }
  throw Setback(server_, cause);
}

}  // namespace hepherd::fetch
