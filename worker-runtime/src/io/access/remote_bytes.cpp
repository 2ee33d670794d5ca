#include "io/access/remote_bytes.h"

#include <algorithm>
#include <list>
#include <optional>
#include <vector>

#include "io/access/fetch_call.h"

namespace hepherd {
namespace {

constexpr std::uint64_t least_read_bytes = 16 << 10, most_ahead_bytes = 4 << 20;
/// What is kept of earlier fetches; and the most that is, while `prefetch` says that it is wanted.
constexpr std::uint64_t kept_bytes = 8 << 20, most_held_bytes = 128 << 20;
constexpr std::size_t kept_hauls = 32;

std::uint64_t end_of(const ByteSpan& span) { return span.position + span.size; }

/// The first that ends after `position`, of spans that are in order and apart.
auto first_past(auto& spans, std::uint64_t position) {
  return std::ranges::upper_bound(spans, position, {}, end_of);
}

/// What one call brought.
struct Haul {
  std::vector<ByteSpan> spans;
  /// Where each is in `bytes`.
  std::vector<std::size_t> starts;
  Buffer bytes;
  /// The latest `prefetch` named some of it.
  bool is_wanted = false;

  /// As much as it has from `position` on without a gap.
  Bytes from(std::uint64_t position) const {
    const auto span = first_past(spans, position);
    if (span == spans.end() || span->position > position) return {};
    const std::size_t start = starts[static_cast<std::size_t>(span - spans.begin())];
    return bytes.bytes().subspan(start, span->size).subspan(position - span->position);
  }
};

class RemoteBytes final : public InputBytes {
 public:
  explicit RemoteBytes(std::string name) : name_(std::move(name)) {
    Haul& head = hauls_.emplace_back();
    opened_ = FetchCall(name_, 0, {}).finish(head.bytes);
    head.spans = {{0, head.bytes.size()}};
    head.starts = {0};
    run_end_ = head.bytes.size();
  }

  const std::string& path() const override { return name_; }
  std::uint64_t size() const override { return opened_.file_bytes; }
  bool is_remote() const override { return true; }

  bool try_read(std::uint64_t position, std::span<std::byte> into) override {
    if (position > size() || into.size() > size() - position) return false;
    while (!into.empty()) {
      const Bytes found = held_from(position);
      if (found.empty()) {
        if (!fetch_planned(position)) fetch_unplanned({position, into.size()});
        continue;
      }
      const std::size_t count = std::min(found.size(), into.size());
      std::ranges::copy(found.first(count), into.begin());
      position += count;
      into = into.subspan(count);
    }
    return true;
  }

  /// Nothing is fetched before the first of these is read.
  void prefetch(std::span<const ByteSpan> spans) override {
    for (Haul& haul : hauls_) haul.is_wanted = false;
    std::vector<ByteSpan> sorted(spans.begin(), spans.end());
    std::ranges::sort(sorted, {}, &ByteSpan::position);
    planned_.clear();
    std::uint64_t position = 0;
    for (const ByteSpan& span : sorted) {
      if (span.position >= size()) break;  // a damaged file can say anything
      const std::uint64_t end = span.position + std::min(span.size, size() - span.position);
      position = std::max(position, span.position);
      for (Bytes found; position < end && !(found = held_from(position)).empty();) {
        hauls_.front().is_wanted = true;
        position = std::min(end, position + found.size());
      }
      if (position >= end) continue;
      if (planned_.empty() || end_of(planned_.back()) < position) planned_.push_back({position, 0});
      planned_.back().size += end - position;
      position = end;
    }
  }

 private:
  /// Moves the haul that has them to the front.
  Bytes held_from(std::uint64_t position) {
    for (auto haul = hauls_.begin(); haul != hauls_.end(); ++haul) {
      if (const Bytes found = haul->from(position); !found.empty()) {
        hauls_.splice(hauls_.begin(), hauls_, haul);
        return found;
      }
    }
    return {};
  }

  /// Takes as much of the plan as one call may, from `position` on and then from before it.
  bool fetch_planned(std::uint64_t position) {
    auto first = first_past(planned_, position);
    if (first == planned_.end() || first->position > position) return false;
    if (first->size > fetch::most_bytes) {
      const ByteSpan whole = *first;
      const ByteSpan taken{position, std::min(end_of(whole) - position, fetch::most_bytes)};
      *first = {end_of(taken), end_of(whole) - end_of(taken)};
      planned_.insert(first, {whole.position, position - whole.position});
      std::erase_if(planned_, [](const ByteSpan& span) { return span.size == 0; });
      keep(FetchCall(name_, opened_.mark, {taken}), true);
      return true;
    }
    auto last = first;
    std::uint64_t room = fetch::most_bytes;
    const auto fits = [&](const ByteSpan& span) {
      return span.size <= room && static_cast<std::size_t>(last - first) < fetch::most_spans;
    };
    while (last != planned_.end() && fits(*last)) room -= (last++)->size;
    while (first != planned_.begin() && fits(first[-1])) room -= (--first)->size;
    FetchCall call(name_, opened_.mark, {first, last});
    planned_.erase(first, last);
    keep(std::move(call), true);
    return true;
  }

  /// Reads that follow each other get ever more, and the next block is fetched while one is used.
  void fetch_unplanned(ByteSpan wanted) {
    const bool goes_on = wanted.position == run_end_;
    run_fetches_ = goes_on ? run_fetches_ + 1 : 0;
    const auto call_for = [&](std::uint64_t position, std::uint64_t bytes) {
      return FetchCall(name_, opened_.mark, {{position, std::min(bytes, size() - position)}});
    };
    std::optional<FetchCall> call = std::exchange(ahead_, std::nullopt);
    if (!call || !goes_on) {
      call =
          call_for(wanted.position, std::clamp(wanted.size, least_read_bytes, fetch::most_bytes));
    }
    const ByteSpan got = call->spans().front();
    keep(std::move(*call), false);
    run_end_ = end_of(got);
    if (run_fetches_ >= 2 && run_end_ < size()) {
      ahead_ = call_for(run_end_, std::min(2 * got.size, most_ahead_bytes));
    }
  }

  void keep(FetchCall call, bool is_wanted) {
    Haul haul{.spans = call.spans(), .starts = {}, .bytes = make_room(), .is_wanted = is_wanted};
    call.finish(haul.bytes);
    std::size_t start = 0;
    for (const ByteSpan& span : haul.spans) {
      haul.starts.push_back(start);
      start += span.size;
    }
    hauls_.push_front(std::move(haul));
  }

  /// Drops the hauls that were used longest ago, and gives the memory of one of them.
  Buffer make_room() {
    Buffer spare;
    std::uint64_t bytes = 0;
    std::size_t count = 0;
    for (auto haul = hauls_.begin(); haul != hauls_.end();) {
      bytes += haul->bytes.size();
      if (haul->is_wanted ? bytes <= most_held_bytes
                          : bytes <= kept_bytes && ++count <= kept_hauls) {
        ++haul;
        continue;
      }
      bytes -= haul->bytes.size();
      spare = std::move(haul->bytes);
      haul = hauls_.erase(haul);
    }
    spare.clear();
    return spare;
  }

  std::string name_;
  fetch::Answer opened_;
  /// The latest to be used first.
  std::list<Haul> hauls_;
  /// Named by `prefetch` and not fetched yet; in order and apart.
  std::vector<ByteSpan> planned_;
  /// Of unplanned fetches that each began where the last had ended.
  std::uint64_t run_end_ = 0;
  int run_fetches_ = 0;
  /// What comes after `run_end_`.
  std::optional<FetchCall> ahead_;
};

}  // namespace

std::shared_ptr<InputBytes> open_remote(const std::string& name) {
  return std::make_shared<RemoteBytes>(name);
}

}  // namespace hepherd
