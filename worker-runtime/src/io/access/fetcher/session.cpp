#include "io/access/fetcher/session.h"

#include <algorithm>
#include <cstring>
#include <format>

namespace hepherd::fetch {

Error changed() { return {"input_changed", "it changed on its server while the job ran."}; }

Error untrusted(const Server& server, const std::string& cause) {
  return {"untrusted_server",
          std::format("the certificate of {} cannot be verified ({}). Set X509_CERT_DIR to a "
                      "folder that has its authority.",
                      server.text(), cause)};
}

Error denied(const Plan& plan, const Server& server, const std::string& cause,
             const std::string& offered) {
  return {"authentication_failed",
          std::format("authentication failed at {} ({}). It was offered {}. {}", server.text(),
                      cause, offered, plan.advice)};
}

std::string describe_offer(bool token, bool proxy) {
  if (token) return proxy ? "a bearer token and an X.509 proxy" : "a bearer token";
  return proxy ? "an X.509 proxy" : "no bearer token and no X.509 proxy";
}

std::string cleaned(std::string_view text) {
  std::string kept;
  bool is_in_query = false;
  for (const char letter : text.substr(0, 300)) {
    const bool is_blank = letter <= ' ' || letter > '~';
    is_in_query = !is_blank && (is_in_query || letter == '?');
    if (!is_in_query) kept += is_blank ? ' ' : letter;
  }
  return kept.substr(0, kept.find_last_not_of(" .") + 1);
}

Gaps::Gaps(std::span<const ByteSpan> spans, std::byte* into) {
  for (const auto& [position, size] : spans) {
    gaps_.push_back({position, {into + missing_bytes_, size}});
    missing_bytes_ += size;
  }
}

std::vector<Gap> Gaps::open() const {
  std::vector<Gap> left = gaps_;
  std::erase_if(left, [](const Gap& gap) { return gap.into.empty(); });
  return left;
}

void Gaps::fill(std::uint64_t position, std::string_view bytes) {
  const std::uint64_t end = position + bytes.size();
  auto gap = std::ranges::lower_bound(gaps_, position, {}, &Gap::position);
  for (; gap != gaps_.end() && gap->position < end; ++gap) {
    const std::size_t count = std::min(gap->end(), end) - gap->position;
    std::memcpy(gap->into.data(), &bytes[gap->position - position], count);
    *gap = {gap->position + count, gap->into.subspan(count)};
    missing_bytes_ -= count;
  }
}

void Gaps::close(const Gap& gap) {
  *std::ranges::lower_bound(gaps_, gap.end(), {}, &Gap::end) = {gap.end(), gap.into.last(0)};
  missing_bytes_ -= gap.into.size();
}

bool Stamp::contradicts(const Stamp& other) const {
  const auto differ = [](const std::string& one, const std::string& another) {
    return !one.empty() && !another.empty() && one != another;
  };
  return server == other.server && (differ(tag, other.tag) || differ(modified, other.modified));
}

}  // namespace hepherd::fetch
