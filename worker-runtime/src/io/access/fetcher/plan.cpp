#include "io/access/fetcher/plan.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.h"

namespace hepherd::fetch {
namespace {

bool matches(std::string_view pattern, const Server& server) {
  const auto is = [&](const std::string& text) {
    return pattern.starts_with('*') ? text.ends_with(pattern.substr(1)) : text == pattern;
  };
  return is(server.host) || is(server.text());
}

bool can_read(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

}  // namespace

bool Server::is_loopback() const {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool Plan::check(const Server& server) const {
  // Any other letter could make a library see another host than the patterns do.
  const char* letters = server.host.starts_with('[') ? "[]0123456789abcdef:."
                                                     : "abcdefghijklmnopqrstuvwxyz0123456789._-";
  if (server.host.empty() || server.host.find_first_not_of(letters) != std::string::npos) {
    throw Error("remote_error", "it leads to a host whose name is not valid.");
  }
  if (!allowed_hosts) return false;
  bool by_star = false;
  for (const std::string& pattern : *allowed_hosts) {
    if (!matches(pattern, server)) continue;
    if (pattern != "*" && !pattern.starts_with("*:")) return false;
    by_star = true;
  }
  if (by_star) return star_is_public;
  throw Error("host_not_allowed",
              std::format("it leads to {}, which jobs may not read from. Start the service with "
                          "--remote-host for it.",
                          server.text()));
}

const Credential* Plan::token_for(const Server& server) const {
  const auto found = std::ranges::find_if(credentials, [&](const Credential& each) {
    return matches(each.host, server) && (!each.token.empty() || can_read(each.token_file));
  });
  return found != credentials.end() ? &*found : nullptr;
}

const Credential* Plan::proxy_for(const Server& server) const {
  const auto found = std::ranges::find_if(credentials, [&](const Credential& each) {
    return matches(each.host, server) && can_read(each.proxy_file);
  });
  return found != credentials.end() ? &*found : nullptr;
}

Plan parse_plan(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  if (json.at("version") != 1) throw std::runtime_error("the plan is of another release");
  Plan plan;
  json.at("urls").get_to(plan.urls);
  if (const auto& hosts = json.at("allowed_hosts"); !hosts.is_null()) {
    hosts.get_to(plan.allowed_hosts.emplace());
  }
  plan.star_is_public = json.at("star_is_public");
  for (const auto& each : json.at("credentials")) {
    plan.credentials.push_back(
        {each.at("host"), each.at("token"), each.at("token_file"), each.at("proxy_file")});
  }
  plan.advice = json.at("advice");
  plan.timeout_seconds = json.at("timeout_seconds");
  plan.patience_seconds = json.at("patience_seconds");
  plan.most_calls = json.at("most_calls");
  return plan;
}

std::string read_token(const Credential& credential) {
  std::string token = credential.token;
  std::ifstream file(credential.token_file);
  // The last word, as a byte order mark or "Bearer" may come before it.
  for (std::string word; file >> word;) token = word;
  if (token.starts_with("\xEF\xBB\xBF")) token.erase(0, 3);
  return token;
}

}  // namespace hepherd::fetch
