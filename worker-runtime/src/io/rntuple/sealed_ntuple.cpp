#include <algorithm>
#include <format>
#include <limits>

#include "io/rntuple/field_origin.h"
#include "io/rntuple/page_sealer.h"
#include "io/rntuple/rntuple.h"

namespace hepherd {
namespace ntuple {
namespace {

class SealedNTuple final : public SealedFile {
 public:
  SealedNTuple(const InputFile& input, const std::string& name)
      : file_(input.bytes()), descriptor_(read_descriptor(input, name)) {
    const auto schema = std::make_shared<const Schema>(descriptor_.schema);
    for (FieldId id = 0; id < schema->fields.size(); ++id) {
      columns_.push_back({.name = path_of(*schema, id),
                          .type_name = schema->fields[id].type_name,
                          .origin = std::make_shared<FieldOrigin>(schema, id, Holds::everything)});
    }
  }

  const Columns& columns() const override { return columns_; }
  std::size_t clusters() const override { return descriptor_.clusters.size(); }

  /// A sink writes the pages of a cluster one straight after another.
  void read(std::size_t number, Buffer& block) const override {
    const Cluster& cluster = descriptor_.clusters.at(number);
    std::uint64_t begin = cluster.pages.empty() ? 0 : std::numeric_limits<std::uint64_t>::max();
    std::uint64_t end = 0;
    std::uint64_t bytes = 0;
    for (const Page& page : cluster.pages) {
      if (!page.has_checksum) throw not_ours();
      begin = std::min(begin, page.position);
      end = std::max(end, page.position + page.stored_bytes());
      bytes += page.stored_bytes();
    }
    if (end - begin > bytes) throw not_ours();

    std::vector<PageRecord> records;
    for (PhysicalId id = 0; id < cluster.shares.size(); ++id) {
      for (const Page& page : cluster.pages_of(id)) {
        records.push_back({page.position - begin, page.bytes, page.elements, id});
      }
    }
    start_block(static_cast<std::uint32_t>(cluster.entries.size()), records, block);
    if (!file_->try_read(begin, {block.extend(end - begin), end - begin})) throw not_ours();
  }

 private:
  Error not_ours() const {
    return {"part_damaged",
            std::format("'{}' is not laid out as hepherd writes its files. Run that part again.",
                        file_->path())};
  }

  std::shared_ptr<InputBytes> file_;
  Descriptor descriptor_;
  Columns columns_;
};

}  // namespace
}  // namespace ntuple

std::unique_ptr<SealedFile> open_sealed_rntuple(const std::string& path, const std::string& name) {
  return std::make_unique<ntuple::SealedNTuple>(InputFile(path, ""), name);
}

}  // namespace hepherd
