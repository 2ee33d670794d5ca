#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <format>
#include <thread>

#include "dice.h"
#include "io/access/byte_ranges.h"
#include "io/access/fetch_call.h"

namespace hepherd {
namespace {

std::string random_text(Dice& dice, std::size_t size) {
  std::string text(size, '\0');
  for (std::size_t at = 0; at < size; at += size / 100'000 + 1) {
    text[at] = static_cast<char>(dice.roll(0, 255));
  }
  return text;
}

/// Serves one file from a thread, and holds each call to the protocol's limits.
class StandInFetcher {
 public:
  explicit StandInFetcher(const std::string& content)
      : content_(std::as_bytes(std::span(content))) {
    std::array<int, 2> ends{};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    use_fetcher(ends[0]);
    door_ = Descriptor(ends[0]);
    thread_ = std::jthread([this, door = Descriptor(ends[1])] {
      std::vector<std::jthread> calls_under_way;
      for (Descriptor caller; fetch::take_over(door.get(), caller);) {
        calls_under_way.emplace_back([this, socket = std::move(caller)] { answer(socket); });
      }
    });
  }

  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::uint64_t> sent_bytes = 0;

 private:
  void answer(const Descriptor& caller) {
    fetch::Question question;
    ASSERT_TRUE(fetch::receive_all(caller, fetch::bytes_of(question)));
    std::vector<std::byte> name(question.name_bytes);
    std::vector<ByteSpan> spans(question.spans);
    ASSERT_TRUE(fetch::receive_all(caller, name));
    ASSERT_TRUE(fetch::receive_all(caller, std::as_writable_bytes(std::span(spans))));
    if (spans.empty()) spans = {{0, fetch::head_bytes}};
    std::uint64_t end = 0;
    std::uint64_t bytes = 0;
    for (const auto& [position, size] : spans) {
      ASSERT_TRUE(position >= end && size > 0 && position + size <= content_.size());
      end = position + size;
      bytes += size;
    }
    ASSERT_TRUE(bytes <= fetch::most_bytes && spans.size() <= fetch::most_spans);
    ++calls;
    sent_bytes += bytes;
    fetch::Answer head{.file_bytes = content_.size()};
    if (!fetch::send_all(caller, fetch::bytes_of(head))) return;
    for (const auto& [position, size] : spans) {
      if (!fetch::send_all(caller, content_.subspan(position, size))) return;
    }
  }

  Bytes content_;
  std::jthread thread_;
  Descriptor door_;
};

bool reads_right(InputBytes& file, const std::string& content, ByteSpan span) {
  std::string got(span.size, '?');
  const bool fits = span.position + span.size <= content.size();
  return file.try_read(span.position, std::as_writable_bytes(std::span(got))) == fits &&
         (!fits || content.compare(span.position, span.size, got) == 0);
}

TEST(RemoteBytes, AnyReadsAfterAnyPrefetchGiveTheFile) {
  Dice dice(1);
  const std::string content = random_text(dice, 20 << 20);
  const StandInFetcher fetcher(content);
  const auto file = open_input("http://host/file");
  for (int round = 0; round < 40; ++round) {
    std::vector<ByteSpan> spans(round == 0 ? 2 * fetch::most_spans : dice.roll(1, 12));
    for (ByteSpan& span : spans) {
      span = {dice.roll(0, content.size()), dice.roll(0, round == 0 ? 99 : 4 << dice.roll(0, 22))};
    }
    if (!dice.one_in(4) || round == 0) file->prefetch(spans);
    for (ByteSpan span : spans) {
      if (round != 0 && dice.one_in(3)) span.position += dice.roll(0, span.size);
      ASSERT_TRUE(reads_right(*file, content, span)) << "in round " << round;
    }
  }
}

TEST(RemoteBytes, WhatIsPrefetchedComesInOneCallAndOnlyOnce) {
  Dice dice(2);
  const std::string content = random_text(dice, 1 << 20);
  const StandInFetcher fetcher(content);
  const auto file = open_input("http://host/file");
  std::vector<ByteSpan> spans{{900'000, 10}, {100'000, 20}, {500'000, 30}};
  for (const std::uint64_t calls : {2, 3}) {
    file->prefetch(spans);
    for (const ByteSpan& span : spans) ASSERT_TRUE(reads_right(*file, content, span));
    EXPECT_EQ(fetcher.calls, calls);
    spans.push_back({700'000, 40});
  }
  EXPECT_EQ(fetcher.sent_bytes, fetch::head_bytes + 100);
}

TEST(RemoteBytes, AFileReadInOrderComesOnceInFewCalls) {
  Dice dice(3);
  const std::string content = random_text(dice, 20 << 20);
  const StandInFetcher fetcher(content);
  const auto file = open_input("http://host/file");
  for (std::uint64_t at = 0; at < content.size(); at += 4096) {
    ASSERT_TRUE(reads_right(*file, content, {at, 4096}));
  }
  EXPECT_EQ(fetcher.sent_bytes, content.size());
  EXPECT_LT(fetcher.calls, 20);
}

/// Puts the body's parts in `file`, as it comes in pieces of any size.
BodyEnd read_parts(Dice& dice, std::string_view body, std::string& file) {
  const auto next = [&] {
    const std::string_view piece = body.substr(0, dice.roll(1, 40));
    body.remove_prefix(piece.size());
    return piece;
  };
  return read_multipart("b", next, [&](const ContentRange& part, std::uint64_t at, auto bytes) {
    EXPECT_LE(at + bytes.size(), part.span.position + part.span.size);
    if (at < file.size()) bytes.copy(&file[at], file.size() - at);
  });
}

TEST(ByteRanges, FuzzedBodiesGiveTheirPartsOrSayWhyNot) {
  Dice dice(4);
  for (int round = 0; round < 2000; ++round) {
    const std::string content = "\r\n--b\r\n--b--\r\n" + random_text(dice, 50);
    const char* line_end = dice.one_in(2) ? "\r\n" : "\n";
    std::string body = dice.one_in(2) ? line_end : "";
    std::string expected(content.size(), '?');
    for (auto parts = dice.roll(1, 4); parts > 0; --parts) {
      const auto first = dice.roll(0, content.size() - 1);
      const std::string part = content.substr(first, dice.roll(1, 30));
      expected.replace(first, part.size(), part);
      body += std::format("--b{0}X: y{0}content-RANGE: bytes {1}-{2}/{3}{0}{0}{4}{0}", line_end,
                          first, first + part.size() - 1, content.size(), part);
    }
    body += "--b--";
    std::string file(content.size(), '?');
    ASSERT_EQ(read_parts(dice, body.substr(0, dice.roll(0, body.size() - 1)), file), BodyEnd::cut);
    ASSERT_EQ(read_parts(dice, body, file), BodyEnd::whole);
    ASSERT_EQ(file, expected);
    std::string longer = body;
    longer.insert(body.size() - 5 - std::string_view(line_end).size(), "more");
    ASSERT_EQ(read_parts(dice, longer, file), BodyEnd::malformed);
    for (int changes = 0; changes < 4; ++changes) {
      constexpr std::array words{"",  "-", "/*", "99999999999999999999", "9223372036854775807",
                                 "\n"};
      body.replace(dice.roll(0, body.size()), dice.roll(0, 3), words.at(dice.roll(0, 5)));
      read_parts(dice, body, file);
    }
  }
}

TEST(ByteRanges, HeadersAreReadAsServersWriteThem) {
  EXPECT_EQ(multipart_boundary("Multipart/Byteranges; charset=x; Boundary=\"a b;c\""), "a b;c");
  EXPECT_EQ(multipart_boundary("multipart/byteranges;boundary=123456; x=y"), "123456");
  EXPECT_EQ(multipart_boundary("text/plain; boundary=a"), "");
  const ContentRange open = parse_content_range(" bytes 5-9/* ").value_or(ContentRange{});
  EXPECT_TRUE(open.span.position == 5 && open.span.size == 5 && !open.file_bytes);
  for (const char* bad : {"bytes 5-4/9", "bytes 0-9/9", "bytes */9", "0-1/9", "bytes -1-2/9"}) {
    EXPECT_FALSE(parse_content_range(bad)) << bad;
  }
}

}  // namespace
}  // namespace hepherd
