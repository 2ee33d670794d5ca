#include "io/root/object_links.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "io/root/big_endian.h"

namespace hepherd {
namespace {

/// A link is this much more than the position that it means.
constexpr std::uint32_t link_shift = 2;

void shift_link(std::byte* link, std::uint32_t by) {
  store_big(link, load_big<std::uint32_t>(link) + by);
}

}  // namespace

bool find_links(Bytes entry, std::uint32_t base, std::vector<std::uint32_t>& links) {
  links.clear();
  if (entry.size() < 8 || ::memmem(entry.data(), entry.size(), &new_class_tag, 4) == nullptr)
    return true;
  // What a link to each class and object so far would be, ascending.
  thread_local std::vector<std::uint32_t> classes;
  thread_local std::vector<std::uint32_t> objects;
  classes.clear();
  objects.clear();
  bool is_certain = true;
  for (std::uint32_t at = 0; at + 4 <= entry.size(); ++at) {
    const auto word = load_big<std::uint32_t>(&entry[at]);
    if (!objects.empty() && word <= objects.back() && std::ranges::binary_search(objects, word))
      is_certain = false;
    const std::uint32_t length = word - byte_count_bit;
    if (length < 4 || length > entry.size() - at - 4) continue;
    const auto tag = load_big<std::uint32_t>(&entry[at + 4]);
    if (tag == new_class_tag && length > 5 && std::isgraph(static_cast<int>(entry[at + 8])) != 0) {
      classes.push_back((base + at + 4 + link_shift) | class_link_bit);
    } else if (std::ranges::binary_search(classes, tag)) {
      links.push_back(at + 4);
    } else {
      continue;
    }
    objects.push_back(base + at + link_shift);
    at += 7;
  }
  return is_certain;
}

void append_unlinked(Bytes entry, std::uint32_t base, const std::vector<std::uint32_t>& links,
                     Buffer& to) {
  std::byte* copy = to.extend(entry.size());
  std::ranges::copy(entry, copy);
  for (const std::uint32_t link : links) shift_link(copy + link, -base);
  to.append(std::as_bytes(std::span(links)));
  store(to.extend(4), static_cast<std::uint32_t>(links.size()));
}

void append_relinked(Bytes travelled, std::uint32_t base, Buffer& to) {
  const std::size_t count = load<std::uint32_t>(travelled.last(4).data());
  const std::size_t size = travelled.size() - 4 * (count + 1);
  std::byte* copy = to.extend(size);
  std::ranges::copy(travelled.first(size), copy);
  for (std::size_t i = 0; i < count; ++i)
    shift_link(copy + load<std::uint32_t>(&travelled[size + 4 * i]), base);
}

}  // namespace hepherd
