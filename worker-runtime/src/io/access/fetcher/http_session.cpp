#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <format>
#include <mutex>
#include <set>

#include "io/access/byte_ranges.h"
#include "io/access/fetch_protocol.h"
#include "io/access/fetcher/http_transfer.h"

namespace hepherd::fetch {
namespace {

/// Apache takes 200, and nginx a header of 8 kB.
constexpr std::size_t most_ranges = 150;
/// Gaps this near are asked for as one: among many ranges; and where each range costs a request,
/// what a modest link would bring during the wait for one.
constexpr std::uint64_t near_bytes = 512, most_bridged_bytes = 2 << 20;
constexpr double modest_bytes_per_second = 20e6;
/// A download with no more than this left is finished, so that it holds no connection.
constexpr std::uint64_t finished_rest_bytes = 16 << 20;

/// The servers that have answered a request for several ranges with something else.
class SingleRangeServers {
 public:
  bool has(const std::string& server) {
    const std::lock_guard lock(mutex_);
    return servers_.contains(server);
  }
  void add(const std::string& server) {
    const std::lock_guard lock(mutex_);
    servers_.insert(server);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> servers_;
} single_range_servers;

Error garbled(const Transfer& transfer) {
  return {"remote_error", std::format("{} does not send the byte ranges that it is asked for.",
                                      transfer.server().text())};
}

/// The first `most` ranges that cover the gaps.
std::string ranges_for(const std::vector<Gap>& gaps, std::size_t most, std::uint64_t bridged) {
  std::string text;
  for (auto gap = gaps.begin(); gap != gaps.end() && most-- > 0; ++gap) {
    const std::uint64_t first = gap->position;
    while (gap + 1 != gaps.end() && gap[1].position - gap->end() <= bridged) ++gap;
    text += std::format("{}{}-{}", text.empty() ? "" : ",", first, gap->end() - 1);
  }
  return text;
}

class RangeSession final : public Session {
 public:
  RangeSession(const Plan& plan, std::string url, Transfer& first, std::uint64_t file_bytes)
      : plan_(plan), url_(std::move(url)), resolved_url_(first.url()) {
    size = file_bytes;
    stamp = first.stamp();
    const auto waited =
        static_cast<std::uint64_t>(first.latency_seconds() * modest_bytes_per_second);
    bridged_bytes_ = std::clamp(waited, head_bytes, most_bridged_bytes);
    for (std::string_view bytes; head.size() <= head_bytes && !(bytes = first.next()).empty();) {
      head += bytes;
    }
  }

  void read(Gaps& gaps) override {
    while (const std::uint64_t missing_bytes = gaps.missing_bytes()) {
      const std::string ranges = single_range_servers.has(stamp.server)
                                     ? ranges_for(gaps.open(), 1, bridged_bytes_)
                                     : ranges_for(gaps.open(), most_ranges, near_bytes);
      const bool has_several = ranges.find(',') != std::string::npos;
      const auto transfer = get(ranges);
      const long status = transfer->status();
      if (status == 206 || (status == 200 && !has_several)) take(*transfer, gaps);
      if (gaps.missing_bytes() < missing_bytes) continue;
      if (has_several && refuses_several(status)) {
        single_range_servers.add(stamp.server);
        continue;
      }
      if (status == 404 || status == 410 || status == 416) throw changed();
      if (status == 200 || status == 206) throw garbled(*transfer);
      transfer->fail();
    }
  }

 private:
  static bool refuses_several(long status) {
    static const std::set<long> statuses{200, 206, 400, 413, 416, 431, 500, 501};
    return statuses.contains(status);
  }

  /// Where a redirect led may be good for one connection, or for a short time.
  std::unique_ptr<Transfer> get(const std::string& ranges) {
    if (!starts_anew_) {
      auto transfer = Transfer::get(plan_, resolved_url_, ranges);
      if (resolved_url_ == url_ || transfer->status() / 100 != 4) return transfer;
    }
    auto transfer = Transfer::get(plan_, url_, ranges);
    if (transfer->status() == 206) starts_anew_ = true;
    return transfer;
  }

  void take(Transfer& transfer, Gaps& gaps) const {
    const std::string type = transfer.header("Content-Type");
    const bool is_partial = transfer.status() == 206;
    if (!is_partial && type.starts_with("text/html")) throw transfer.denial("it sends a web page");
    if (stamp.contradicts(transfer.stamp())) throw changed();
    const PartSink fill = [&](const ContentRange& part, std::uint64_t position, auto bytes) {
      if (part.file_bytes.value_or(size) != size) throw changed();
      gaps.fill(position, bytes);
    };
    if (const auto boundary = multipart_boundary(type); is_partial && !boundary.empty()) {
      const BodyEnd end = read_multipart(boundary, [&] { return transfer.next(); }, fill);
      if (end == BodyEnd::malformed) throw garbled(transfer);
      if (end == BodyEnd::cut) throw Setback(transfer.server(), "its answer was cut short");
      transfer.next();  // to its end, which keeps the connection
      return;
    }
    const auto part = is_partial ? parse_content_range(transfer.header("Content-Range"))
                                 : ContentRange{{0, size}, transfer.content_bytes()};
    if (!part) return;
    if (is_partial && transfer.content_bytes().value_or(part->span.size) != part->span.size) {
      throw garbled(transfer);
    }
    std::uint64_t position = part->span.position;
    for (std::string_view bytes; !(bytes = transfer.next()).empty(); position += bytes.size()) {
      fill(*part, position, bytes);
      const std::uint64_t rest = part->span.position + part->span.size - position - bytes.size();
      if (gaps.missing_bytes() == 0 && rest > bridged_bytes_) return;
    }
  }

  const Plan& plan_;
  std::string url_;
  std::string resolved_url_;
  std::uint64_t bridged_bytes_ = 0;
  std::atomic<bool> starts_anew_ = false;
};

/// From a server that knows no ranges: the file is downloaded as far as it has been asked for.
class WholeSession final : public Session {
 public:
  explicit WholeSession(std::unique_ptr<Transfer> transfer)
      : transfer_(std::move(transfer)), spool_(make_spool()) {
    stamp = transfer_->stamp();
    const auto told_bytes = transfer_->content_bytes();
    size = told_bytes.value_or(0);
    download_to(told_bytes ? 0 : std::numeric_limits<std::uint64_t>::max());
    if (!told_bytes) size = spooled_bytes_;
  }

  void read(Gaps& gaps) override {
    for (const Gap& gap : gaps.open()) {
      if (spooled_bytes_ < gap.end()) download_to(gap.end());
      spool_.read(gap.position, gap.into);
      gaps.close(gap);
    }
  }

  std::uint64_t spooled_bytes() const override { return spooled_bytes_; }

 private:
  /// Not every file system has O_TMPFILE.
  static File make_spool() {
    const char* folder = std::getenv("TMPDIR");
    std::string path = std::format("{}/hepherd-XXXXXX", folder != nullptr ? folder : "/tmp");
    const Descriptor made(::mkstemp(path.data()));
    if (made.get() < 0) {
      throw Error("system_error", "its server knows no ranges, and TMPDIR cannot hold a copy.");
    }
    File spool(path, O_RDWR);
    ::unlink(path.c_str());
    return spool;
  }

  void download_to(std::uint64_t end) {
    const std::lock_guard lock(mutex_);
    while (transfer_ && (spooled_bytes_ < end || spooled_bytes_ + finished_rest_bytes >= size)) {
      const std::string_view bytes = transfer_->next();
      spool_.write(spooled_bytes_, std::as_bytes(std::span(bytes)));
      spooled_bytes_ += bytes.size();
      if (bytes.empty()) transfer_.reset();
    }
  }

  std::mutex mutex_;
  std::unique_ptr<Transfer> transfer_;
  File spool_;
  std::atomic<std::uint64_t> spooled_bytes_ = 0;
};

}  // namespace

std::shared_ptr<Session> open_http(const Plan& plan, const std::string& url) {
  auto transfer = Transfer::get(plan, url, std::format("0-{}", head_bytes - 1));
  if (transfer->status() == 206) {
    const auto part = parse_content_range(transfer->header("Content-Range"));
    if (part && part->file_bytes && part->span.position == 0) {
      return std::make_shared<RangeSession>(plan, url, *transfer, *part->file_bytes);
    }
  }
  // It does not say how large the file is; or the file is empty, and so has no such range.
  if (transfer->status() == 206 || transfer->status() == 416) {
    transfer.reset();
    transfer = Transfer::get(plan, url, "");
  }
  if (transfer->status() != 200) transfer->fail();
  // Taken for the file, it would be skipped as a bad one.
  if (transfer->url() != url && transfer->header("Content-Type").starts_with("text/html")) {
    throw transfer->denial("it redirects to a web page, as for a login");
  }
  return std::make_shared<WholeSession>(std::move(transfer));
}

}  // namespace hepherd::fetch
