#include "io/root/side_ntuples.h"

#include <TDirectory.h>

#include <algorithm>
#include <format>

#include "io/root/codec.h"
#include "io/root/ntuple_writer.h"
#include "io/root/side_objects.h"

namespace hepherd {
namespace {

constexpr std::size_t usual_blob_bytes = 4 << 20;
constexpr Compression zeros_compression{Codec::zstd, 1};

bool is_zeros(const ntuple::Page& page) { return page.bytes == 0; }

bool can_be_copied(const ntuple::Descriptor& descriptor) {
  using ntuple::Element;
  for (ntuple::PhysicalId id = 0; const auto& column : descriptor.schema.columns) {
    if (column.encoding.element == Element::unknown) return false;
    // No page of quantised numbers stands for the zeros of a field that was added late.
    for (const ntuple::Cluster& cluster : descriptor.clusters) {
      if (column.encoding.element == Element::quantised &&
          std::ranges::any_of(cluster.pages_of(id), is_zeros)) {
        return false;
      }
    }
    ++id;
  }
  return std::ranges::count(descriptor.schema.fields, ntuple::Role::unknown,
                            &ntuple::Field::role) == 0;
}

/// Makes `stored` the bytes that stand for the page in an output.
void load_sound_page(const ntuple::Page& page, const ntuple::Encoding& encoding,
                     const InputFile& file, const std::string& path, Buffer& stored) {
  if (page.has_checksum && ntuple::load_page(*file.bytes(), page, stored) == nullptr) return;
  std::vector<std::byte> raw(encoding.bytes_for(page.elements));
  if (is_zeros(page)) {
    stored.clear();
    compress(zeros_compression, raw, stored);
  } else if (ntuple::load_page(*file.bytes(), page, stored) != nullptr ||
             (page.bytes != raw.size() && !decompress(stored.bytes(), raw))) {
    throw file.corrupt(std::format("a page of its RNTuple '{}'", path));
  }
}

/// Writes the cluster's pages, and makes it say where they now are.
void copy_pages(ntuple::Cluster& cluster, const ntuple::Schema& schema, const InputFile& file,
                const std::string& path, TFile& output) {
  Buffer stored;
  Buffer blob;
  std::vector<ntuple::Page*> in_blob;
  std::map<std::uint64_t, const ntuple::Page*> copied;  // by their places in the input
  std::vector<std::pair<ntuple::Page*, const ntuple::Page*>> repeated;
  const auto flush = [&] {
    const std::uint64_t start = ntuple::write_blob(output, blob.bytes());
    for (ntuple::Page* page : std::exchange(in_blob, {})) page->position += start;
    blob.clear();
  };
  for (ntuple::PhysicalId id = 0; id < cluster.shares.size(); ++id) {
    auto& [first, count, compression] = cluster.shares[id];
    for (ntuple::Page& page : std::span(cluster.pages).subspan(first, count)) {
      if (is_zeros(page)) {
        if (compression == 0U) compression = compression_setting(zeros_compression);
      } else if (const auto [same, is_new] = copied.emplace(page.position, &page); !is_new) {
        repeated.emplace_back(&page, same->second);
        continue;
      }
      load_sound_page(page, schema.columns[id].encoding, file, path, stored);
      if (is_zeros(page)) page.bytes = static_cast<std::uint32_t>(stored.size());
      page.position = blob.size();
      blob.append(stored.bytes());
      in_blob.push_back(&page);
      if (blob.size() >= usual_blob_bytes) flush();
    }
  }
  if (!in_blob.empty()) flush();
  for (const auto& [page, same] : repeated) page->position = same->position;
}

}  // namespace

std::optional<ntuple::Descriptor> read_side_ntuple(const InputFile& file, const std::string& path) {
  try {
    ntuple::Descriptor descriptor = ntuple::read_descriptor(file, path);
    if (can_be_copied(descriptor)) return descriptor;
    return {};
  } catch (const Refusal&) {
    return {};
  }
}

std::uint64_t page_bytes(const ntuple::Descriptor& descriptor) {
  constexpr std::uint64_t listing_bytes = 40;
  std::uint64_t bytes = 0;
  for (const ntuple::Cluster& cluster : descriptor.clusters) {
    for (const ntuple::Page& page : cluster.pages) bytes += page.stored_bytes() + listing_bytes;
  }
  return bytes;
}

void check_pages(const ntuple::Descriptor& descriptor, const InputFile& file,
                 const std::string& path) {
  Buffer stored;
  for (const ntuple::Cluster& cluster : descriptor.clusters) {
    for (ntuple::PhysicalId id = 0; id < cluster.shares.size(); ++id) {
      for (const ntuple::Page& page : cluster.pages_of(id)) {
        load_sound_page(page, descriptor.schema.columns[id].encoding, file, path, stored);
      }
    }
  }
}

std::size_t SideNTuples::add(ntuple::Descriptor descriptor, const InputFile& file,
                             const std::string& path) {
  auto& variants = joined_[path];
  auto joined = std::ranges::find(variants, descriptor.schema, &ntuple::Descriptor::schema);
  if (joined == variants.end()) {
    joined = variants.insert(joined, {descriptor.description, descriptor.schema});
  }
  for (ntuple::Cluster& cluster : descriptor.clusters) {
    copy_pages(cluster, descriptor.schema, file, path, *output_.GetFile());
    cluster.entries = {joined->entries(), joined->entries() + cluster.entries.size()};
    joined->clusters.push_back(std::move(cluster));
  }
  return static_cast<std::size_t>(joined - variants.begin()) + 1;
}

void SideNTuples::finish() {
  for (const auto& [path, variants] : joined_) {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const std::string name = base_name(path) + (i == 0 ? "" : std::format("_{}", i + 1));
      ntuple::write_descriptor(variants[i], name, directory_for(path, output_));
    }
  }
}

}  // namespace hepherd
