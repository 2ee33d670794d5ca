#include "io/rntuple/page_reader.h"

#include <algorithm>

#include "io/rntuple/page_codec.h"
#include "io/root/codec.h"

namespace hepherd::ntuple {

PageReader::PageReader(std::shared_ptr<InputBytes> file, const Schema& schema)
    : file_(std::move(file)), schema_(schema), kept_(schema.columns.size()) {}

std::optional<PageReader::Damage> PageReader::read(const Cluster& cluster, PhysicalId column,
                                                   Range elements, std::size_t value_bytes,
                                                   Buffer& values) {
  const Encoding& encoding = schema_.columns[column].encoding;
  const auto pages = cluster.pages_of(column);
  Unpacked& kept = kept_[column];
  Range held;
  for (const Page& page : pages) {
    if (held.end >= elements.end) break;
    held = {held.end, held.end + page.elements};
    const Range part{std::max(held.begin, elements.begin), std::min(held.end, elements.end)};
    if (part.empty()) continue;
    std::byte* to = values.extend(part.size() * value_bytes);
    if (page.bytes == 0) {
      std::fill_n(to, part.size() * value_bytes, std::byte{0});
      continue;
    }
    // The last element of an index also says where the next collection starts.
    const bool is_needed_again =
        held.end > elements.end ||
        (held.end == elements.end && is_index(encoding.element) && &page != &pages.back());
    Unpacked& unpacked = is_needed_again || kept.page == &page ? kept : passing_;
    if (unpacked.page != &page) {
      if (const char* problem = unpack(page, encoding, unpacked)) return Damage{held, problem};
    }
    decode(unpacked.encoding, unpacked.bytes.bytes(), page.elements, part.begin - held.begin,
           part.size(), value_bytes, to);
    if (!is_needed_again) kept = {};
  }
  if (held.end >= elements.end) return {};
  return Damage{{held.end, elements.end}, "is missing"};
}

const char* PageReader::unpack(const Page& page, const Encoding& encoding, Unpacked& into) {
  into.page = nullptr;
  into.encoding = encoding;
  into.bytes.clear();
  if (const char* problem = load_page(*file_, page, stored_)) return problem;
  const Bytes payload = stored_.bytes().first(page.bytes);
  const std::size_t size = encoding.bytes_for(page.elements);
  if (size == payload.size()) {
    std::swap(stored_, into.bytes);
    into.bytes.resize(size);
  } else if (!decompress(payload, {into.bytes.extend(size), size})) {
    return "does not decompress";
  }
  if (is_index(encoding.element)) {
    // It may be stored as differences, which cannot be read from the middle.
    stored_.clear();
    decode(encoding, into.bytes.bytes(), page.elements, 0, page.elements, sizeof(std::uint64_t),
           stored_.extend(page.elements * sizeof(std::uint64_t)));
    std::swap(stored_, into.bytes);
    into.encoding = usual_index(false);
  }
  into.page = &page;
  return nullptr;
}

void PageReader::locate(const Cluster& cluster, PhysicalId column, Range elements,
                        std::vector<ByteSpan>& spans) const {
  Range held;
  for (const Page& page : cluster.pages_of(column)) {
    held = {held.end, held.end + page.elements};
    const bool overlaps = held.begin < elements.end && elements.begin < held.end;
    if (overlaps && page.bytes != 0 && kept_[column].page != &page) {
      spans.push_back({page.position, page.stored_bytes()});
    }
  }
}

}  // namespace hepherd::ntuple
