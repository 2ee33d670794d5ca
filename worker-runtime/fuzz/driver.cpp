// Runs the fuzz target with no libFuzzer, which GCC lacks.
// Usage: fuzz-event-text SEED ROUNDS FILE...
// It cuts each file at every ROUNDS-th part and mutates it ROUNDS times; with 0, it only reads it.
// The input that fails is left in ./fuzz-input.

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>

#include "core/file.h"
#include "event_text.h"

namespace {

using hepherd::text::Reading;

constexpr const char* input_path = "fuzz-input";

const std::string& saved(const std::string& content) {
  std::ofstream(input_path, std::ios::binary) << content;
  return content;
}

Reading read(const std::string& content) {
  return hepherd::text::read_event_text(std::as_bytes(std::span(saved(content))), 3);
}

void fuzz(const std::string& content) {
  LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(saved(content).data()),
                         content.size());
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not so that %s. The input is in %s.\n", claim, input_path);
  std::abort();
}

std::string compressed(const std::string& text, std::size_t codec) {
  std::string out(text.size() + 1024, '\0');
  std::size_t size = 0;
  if (codec == 0) {
    libdeflate_compressor* gzip = libdeflate_alloc_compressor(1);
    size = libdeflate_gzip_compress(gzip, text.data(), text.size(), out.data(), out.size());
    libdeflate_free_compressor(gzip);
  } else if (codec == 1) {
    size = ZSTD_compress(out.data(), out.size(), text.data(), text.size(), 1);
  } else {
    const lzma_ret status = lzma_easy_buffer_encode(
        0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<const std::uint8_t*>(text.data()),
        text.size(), reinterpret_cast<std::uint8_t*>(out.data()), &size, out.size());
    require(status == LZMA_OK, "xz compresses");
  }
  return out.substr(0, size);
}

class Mutator {
 public:
  explicit Mutator(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return end == 0 ? 0 : random_() % end; }

  std::string mutated(std::string text) {
    for (std::size_t changes = 1 + below(3); changes > 0 && !text.empty(); --changes) change(text);
    return text;
  }

 private:
  void change(std::string& text) {
    // clang-format off
    static constexpr std::array words{
        "", "0", "1", "2", "3", "-1", "-2", "-3", "99", "2147483647", "-2147483648", "1e999", "nan",
        "99999999999999999999", "1D-3", "\r", "\n", "\t", "\\", "\"", "#", "<", ">", "[", "]", ",", "@",
        "<!--", "-->", "<![CDATA[", "<event>", "</event>", "<weights>", "<wgt id=", "</init>",
        "</LesHouchesEvents>", "\nE ", "\nV ", "\nP ", "\nA ", "\nN ", "\nW ", "\nHepMC::"};
    // clang-format on
    const std::size_t at = below(text.size());
    const auto around = [&](const char* ends) {
      const std::size_t begin = text.find_last_of(ends, at) + 1;
      return std::pair(begin, std::min(text.find_first_of(ends, begin), text.size()) - begin);
    };
    const auto [word, word_bytes] = around(" \n[],");
    const auto [line, line_bytes] = around("\n");
    switch (below(8)) {
      case 0:
        text[at] = static_cast<char>(random_());
        break;
      case 1:
        text.erase(at, 1 + below(40));
        break;
      case 2:
        text.insert(at, words.at(below(words.size())));
        break;
      case 3:
        text.erase(line, line_bytes + 1);
        break;
      case 4:
        text.insert(text.rfind('\n', below(text.size())) + 1, text.substr(line, line_bytes + 1));
        break;
      default:
        text.replace(word, word_bytes, words.at(below(below(2) == 0 ? 9 : words.size())));
    }
  }

  std::mt19937_64 random_;
};

/// A file that is cut never gives an event that the whole one does not.
void check_cut(const std::string& cut, const Reading& whole, bool must_fail) {
  const Reading part = read(cut);
  require(part.events.size() <= whole.events.size() &&
              std::equal(part.events.begin(), part.events.end(), whole.events.begin()),
          "a cut file gives only whole events");
  require(!must_fail || !part.error_code.empty(), "a cut in a compressed stream is an error");
}

void check_file(const std::string& text, std::size_t rounds, Mutator& mutator) {
  fuzz(text);
  if (rounds == 0) return;
  const Reading whole = read(text);
  require(!whole.events.empty() && whole.bad_events == 0 && whole.error_code.empty(),
          "the file to start from is good");
  for (std::size_t round = 0; round < rounds; ++round) {
    fuzz(mutator.mutated(text));
    check_cut(text.substr(0, text.size() * round / rounds), whole, false);
    if (round % 16 != 0) continue;
    const std::size_t codec = mutator.below(3);
    const std::size_t middle = mutator.below(text.size());
    const std::string first = compressed(text.substr(0, middle), codec);
    const std::string second = compressed(text.substr(middle), codec);
    require(read(first + second) == whole, "compression changes no event");
    check_cut(first + second.substr(0, 1 + mutator.below(second.size() - 1)), whole, true);
    fuzz(mutator.mutated(first + second));
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): it is a finding, and ends the run as one.
int main(int count, char** arguments) {
  if (count < 4) {
    std::fputs("Usage: fuzz-event-text SEED ROUNDS FILE...\n", stderr);
    return 2;
  }
  Mutator mutator(std::stoull(arguments[1]));
  for (const char* path : std::span(arguments, count).subspan(3)) {
    check_file(hepherd::read_text(path), std::stoull(arguments[2]), mutator);
  }
  std::remove(input_path);
  return 0;
}
