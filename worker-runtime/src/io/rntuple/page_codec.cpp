#include "io/rntuple/page_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "core/bytes.h"

namespace hepherd::ntuple {
namespace {

using enum Element;

bool is_split(Element element) { return split_int16 <= element && element <= split_index64; }

/// Signed numbers keep their sign in the lowest bit, so that small ones have high bytes of zero.
bool is_zigzag(Element element) {
  return element == split_int16 || element == split_int32 || element == split_int64;
}

/// Calls `visitor` with an unsigned zero of 16, 32 or 64 bits.
template <class Visitor>
void visit_word(std::size_t bits, const Visitor& visitor) {
  if (bits == 16) return visitor(std::uint16_t{});
  if (bits == 32) return visitor(std::uint32_t{});
  visitor(std::uint64_t{});
}

/// A split page has the first bytes of all its elements, then the second bytes, and so on.
template <class Word>
void join_bytes(const std::byte* __restrict planes, std::size_t plane_bytes, std::size_t count,
                std::byte* __restrict words) {
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t b = 0; b < sizeof(Word); ++b) {
      words[i * sizeof(Word) + b] = planes[b * plane_bytes + i];
    }
  }
}

template <class Word>
void split_bytes(const std::byte* __restrict words, std::size_t count,
                 std::byte* __restrict planes) {
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (std::size_t b = 0; b < sizeof(Word); ++b) {
      planes[b * count + i] = words[i * sizeof(Word) + b];
    }
  }
}

constexpr std::uint64_t low_bits = 0x0101'0101'0101'0101;

/// 1 in each byte that is not 0.
std::uint64_t truth_of_bytes(std::uint64_t bytes) {
  constexpr std::uint64_t low_seven = 0x7f * low_bits;
  return (((bytes & low_seven) + low_seven) | bytes) >> 7 & low_bits;
}

/// Half of a NanoAOD's columns are flags, so these two take eight at a time.
void spread_bits(Bytes page, std::size_t begin, std::size_t end, std::byte* flags) {
  const auto spread_one = [&] {
    *flags++ = page[begin / 8] >> begin % 8 & std::byte{1};
    ++begin;
  };
  while (begin < end && begin % 8 != 0) spread_one();
  for (; begin + 8 <= end; begin += 8, flags += 8) {
    const std::uint64_t copies = std::to_integer<std::uint64_t>(page[begin / 8]) * low_bits;
    store(flags, truth_of_bytes(copies & 0x8040'2010'0804'0201));
  }
  while (begin < end) spread_one();
}

void gather_bits(Bytes flags, std::byte* page) {
  const auto gathered = [](std::uint64_t eight) {
    return static_cast<std::byte>(truth_of_bytes(eight) * 0x0102'0408'1020'4080 >> 56);
  };
  for (; flags.size() >= 8; flags = flags.subspan(8)) {
    *page++ = gathered(load<std::uint64_t>(flags.data()));
  }
  if (flags.empty()) return;
  std::uint64_t rest = 0;
  std::memcpy(&rest, flags.data(), flags.size());
  *page = gathered(rest);
}

/// `from` and `to` may be the same if the types are.
template <class From, class To, class Change>
void change_each(const std::byte* from, std::size_t count, std::byte* to, Change change) {
  for (std::size_t i = 0; i < count; ++i) {
    store(to + i * sizeof(To), static_cast<To>(change(load<From>(from + i * sizeof(From)))));
  }
}

/// Elements as whole words of their own size.
void read_words(const Encoding& encoding, Bytes page, std::size_t elements, std::size_t first,
                std::size_t count, std::byte* words) {
  if (!is_split(encoding.element)) {
    std::ranges::copy(page.subspan(encoding.bytes_for(first), encoding.bytes_for(count)), words);
    return;
  }
  visit_word(encoding.bits, [&]<class Word>(Word) {
    join_bytes<Word>(page.data() + first, elements, count, words);
    if (is_zigzag(encoding.element)) {
      change_each<Word, Word>(words, count, words, [](Word w) { return (w >> 1) ^ -(w & 1); });
    } else if (is_index(encoding.element)) {
      change_each<Word, Word>(words, count, words,
                              [sum = Word{}](Word step) mutable { return sum += step; });
    }
  });
}

void write_words(const Encoding& encoding, const std::byte* words, std::size_t count,
                 std::byte* page) {
  if (!is_split(encoding.element)) {
    std::copy_n(words, encoding.bytes_for(count), page);
    return;
  }
  thread_local Buffer changed;
  changed.resize(encoding.bytes_for(count));
  visit_word(encoding.bits, [&]<class Word>(Word) {
    if (is_zigzag(encoding.element)) {
      change_each<Word, Word>(words, count, changed.data(),
                              [](Word w) { return (w << 1) ^ -(w >> (8 * sizeof w - 1)); });
      words = changed.data();
    } else if (is_index(encoding.element)) {
      change_each<Word, Word>(words, count, changed.data(), [last = Word{}](Word end) mutable {
        return end - std::exchange(last, end);
      });
      words = changed.data();
    }
    split_bytes<Word>(words, count, page);
  });
}

/// The bits of an element of up to 32, wherever its page has them.
std::uint32_t load_element(const Encoding& encoding, Bytes page, std::size_t elements,
                           std::size_t i) {
  std::uint64_t word = 0;
  if (is_split(encoding.element)) {
    for (std::size_t b = 0; b < encoding.bits / 8U; ++b) {
      word |= std::uint64_t(page[b * elements + i]) << 8 * b;
    }
    return static_cast<std::uint32_t>(word);
  }
  const std::size_t start = i * encoding.bits;
  std::memcpy(&word, &page[start / 8], std::min(sizeof word, page.size() - start / 8));
  return static_cast<std::uint32_t>(word >> start % 8 & ((std::uint64_t{1} << encoding.bits) - 1));
}

/// `page` starts as zeros, and has 8 bytes to spare.
void store_element(const Encoding& encoding, std::byte* page, std::size_t elements, std::size_t i,
                   std::uint64_t word) {
  if (is_split(encoding.element)) {
    for (std::size_t b = 0; b < encoding.bits / 8U; ++b) {
      page[b * elements + i] = static_cast<std::byte>(word >> 8 * b);
    }
    return;
  }
  const std::size_t start = i * encoding.bits;
  store(page + start / 8, load<std::uint64_t>(page + start / 8) | word << start % 8);
}

double steps_of(const Encoding& encoding) {
  return static_cast<double>((std::uint64_t{1} << encoding.bits) - 1);
}

bool is_half(Element element) { return element == real16 || element == split_real16; }

double widen(const Encoding& encoding, std::uint32_t word) {
  if (encoding.element == quantised) {
    return word * ((encoding.high - encoding.low) / steps_of(encoding)) + encoding.low;
  }
  if (is_half(encoding.element)) return std::bit_cast<_Float16>(static_cast<std::uint16_t>(word));
  return std::bit_cast<float>(word << (32 - encoding.bits));
}

std::uint32_t narrow(const Encoding& encoding, double value) {
  if (encoding.element == quantised) {
    const double steps = steps_of(encoding);
    const double step = (value - encoding.low) * (steps / (encoding.high - encoding.low)) + 0.5;
    return step > 0 ? static_cast<std::uint32_t>(std::min(step, steps)) : 0;
  }
  if (is_half(encoding.element)) return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  return std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> (32 - encoding.bits);
}

struct Numeric {
  Type type;
  Element plain;
  Element split;
};

/// Of those with one type, the usual one is first.
constexpr std::array numerics{Numeric{Type::int8, int8, int8},
                              Numeric{Type::int8, character, character},
                              Numeric{Type::uint8, uint8, uint8},
                              Numeric{Type::uint8, byte, byte},
                              Numeric{Type::int16, int16, split_int16},
                              Numeric{Type::uint16, uint16, split_uint16},
                              Numeric{Type::int32, int32, split_int32},
                              Numeric{Type::uint32, uint32, split_uint32},
                              Numeric{Type::int64, int64, split_int64},
                              Numeric{Type::uint64, uint64, split_uint64},
                              Numeric{Type::float32, real32, split_real32},
                              Numeric{Type::float64, real64, split_real64}};

}  // namespace

bool is_index(Element element) {
  return element == index32 || element == index64 || element == split_index32 ||
         element == split_index64;
}

Type type_of(const Encoding& encoding) {
  const auto& [element, bits, low, high] = encoding;
  if (element == bit && bits == 1) return Type::boolean;
  if (is_half(element) && bits == 16) return Type::float32;
  if ((element == truncated || element == quantised) && 1 <= bits && bits <= 32) {
    return Type::float32;
  }
  for (const auto& [type, plain, split] : numerics) {
    if ((element == plain || element == split) && bits == 8 * size_of(type)) return type;
  }
  return Type::unsupported;
}

bool is_lossy(const Encoding& encoding, std::size_t value_bytes) {
  return type_of(encoding) == Type::float32 &&
         (encoding.element == quantised || encoding.bits != 8 * value_bytes);
}

bool round_alike(const Encoding& one, const Encoding& other) {
  if (!is_lossy(one, sizeof(double)) && !is_lossy(other, sizeof(double))) return true;
  const auto unsplit = [](Encoding encoding) {
    if (encoding.element == split_real16) encoding.element = real16;
    if (encoding.element == split_real32) encoding.element = real32;
    return encoding;
  };
  return unsplit(one) == unsplit(other);
}

bool is_finer_than_float(const Encoding& encoding) {
  const double largest = std::max(std::abs(encoding.low), std::abs(encoding.high));
  return encoding.element == quantised && (encoding.high - encoding.low) / steps_of(encoding) <=
                                              2 * largest * std::numeric_limits<float>::epsilon();
}

Encoding usual_encoding(Type type, bool is_compressed) {
  if (type == Type::boolean) return {bit, 1};
  const Numeric& found = *std::ranges::find(numerics, type, &Numeric::type);
  return {is_compressed ? found.split : found.plain, static_cast<std::uint16_t>(8 * size_of(type))};
}

Encoding usual_index(bool is_compressed) { return {is_compressed ? split_index64 : index64, 64}; }

void decode(const Encoding& encoding, Bytes page, std::size_t elements, std::size_t first,
            std::size_t count, std::size_t value_bytes, std::byte* values) {
  if (encoding.element == bit) {
    spread_bits(page, first, first + count, values);
  } else if (is_lossy(encoding, value_bytes)) {
    for (std::size_t i = first; i < first + count; ++i, values += value_bytes) {
      const double value = widen(encoding, load_element(encoding, page, elements, i));
      value_bytes == sizeof value ? store(values, value) : store(values, static_cast<float>(value));
    }
  } else if (is_index(encoding.element) && encoding.bits == 32) {
    // In the upper half, each is read before a wider one takes its place.
    read_words(encoding, page, elements, first, count, values + 4 * count);
    change_each<std::uint32_t, std::uint64_t>(values + 4 * count, count, values, std::identity{});
  } else {
    read_words(encoding, page, elements, first, count, values);
  }
}

void encode(const Encoding& encoding, Bytes values, std::size_t value_bytes, Buffer& page) {
  const std::size_t count = values.size() / value_bytes;
  const std::size_t size = encoding.bytes_for(count);
  page.clear();
  std::byte* to = page.extend(size + 8);
  if (encoding.element == bit) {
    gather_bits(values, to);
  } else if (is_lossy(encoding, value_bytes)) {
    std::fill_n(to, page.size(), std::byte{0});
    for (std::size_t i = 0; i < count; ++i) {
      const std::byte* from = &values[i * value_bytes];
      const double value = value_bytes == sizeof(double) ? load<double>(from) : load<float>(from);
      store_element(encoding, to, count, i, narrow(encoding, value));
    }
  } else if (is_index(encoding.element) && encoding.bits == 32) {
    Buffer words;
    change_each<std::uint64_t, std::uint32_t>(values.data(), count, words.extend(size),
                                              std::identity{});
    write_words(encoding, words.data(), count, to);
  } else {
    write_words(encoding, values.data(), count, to);
  }
  page.resize(size);
}

}  // namespace hepherd::ntuple
