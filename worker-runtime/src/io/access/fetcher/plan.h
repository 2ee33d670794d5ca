#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hepherd::fetch {

struct Server {
  /// In lower case; an IPv6 address has its brackets.
  std::string host;
  int port = 0;

  std::string text() const { return host + ":" + std::to_string(port); }
  bool is_loopback() const;
};

struct Credential {
  /// `HOST`, `*.DOMAIN` or `*`, with or without `:PORT`.
  std::string host;
  /// It has one of these.
  std::string token;
  std::string token_file;
  std::string proxy_file;
};

/// What a fetcher may do. README.md lists the keys that it is read from.
struct Plan {
  std::map<std::string, std::string> urls;
  /// Without them, any.
  std::optional<std::vector<std::string>> allowed_hosts;
  bool star_is_public = false;
  std::vector<Credential> credentials;
  std::string advice;
  double timeout_seconds = 0;
  double patience_seconds = 0;
  int most_calls = 0;

  /// Throws for a server that may not be reached. True if it may only be at a public address.
  bool check(const Server& server) const;
  /// Null if there is none, or its file has gone.
  const Credential* token_for(const Server& server) const;
  const Credential* proxy_for(const Server& server) const;
};

Plan parse_plan(const std::string& text);

/// Its file is read each time, as it may have been renewed.
std::string read_token(const Credential& credential);

}  // namespace hepherd::fetch
