#include "io/root/ntuple_writer.h"

#include <TFile.h>
#include <TKey.h>
#include <TROOT.h>
#include <TVirtualStreamerInfo.h>

#include <ROOT/RNTuple.hxx>
#include <algorithm>
#include <limits>
#include <set>
#include <string_view>

#include "core/bytes.h"
#include "io/root/codec.h"

namespace hepherd::ntuple {
namespace {

constexpr std::size_t clusters_in_a_group = 128;
constexpr std::uint64_t most_key_bytes = std::uint64_t{1} << 30;
constexpr Compression envelope_compression{Codec::zstd, 3};

class BlobKey : public TKey {
 public:
  BlobKey(TFile& file, Bytes content) : TKey(&file) {
    fClassName = "RBlob";
    fKeylen = static_cast<Short_t>(TKey::Sizeof());
    fObjlen = static_cast<Int_t>(content.size());
    TKey::Create(fObjlen);
    if (fBuffer == nullptr) return;  // ROOT has reported why
    std::ranges::copy(content, reinterpret_cast<std::byte*>(fBuffer + fKeylen));
    TKey::WriteFile(1);
  }
};

/// Where an envelope is.
struct Link {
  std::uint64_t position;
  std::uint64_t bytes;
  std::uint64_t raw_bytes;
  std::uint64_t checksum;
};

class Envelope {
 public:
  enum Kind : std::uint8_t { header = 1, footer, page_list };

  Envelope() { put<std::uint64_t>(0); }

  template <class T>
  void put(std::type_identity_t<T> value) {
    store(bytes_.extend(sizeof value), value);
  }
  void put_text(std::string_view text) {
    put<std::uint32_t>(text.size());
    bytes_.append(std::as_bytes(std::span(text)));
  }

  /// Each lasts until its `close`.
  void open_record() {
    frames_.emplace_back(bytes_.size(), 1);
    put<std::int64_t>(0);
  }
  void open_list(std::size_t items) {
    open_record();
    frames_.back().second = -1;
    put<std::uint32_t>(items);
  }
  void close() {
    const auto [start, sign] = frames_.back();
    store(bytes_.data() + start, sign * static_cast<std::int64_t>(bytes_.size() - start));
    frames_.pop_back();
  }
  void put_empty_list() {
    open_list(0);
    close();
  }

  Link write(Kind kind, TFile& file) {
    store<std::uint64_t>(bytes_.data(), (bytes_.size() + checksum_bytes) << 16 | kind);
    const std::uint64_t checksum = checksum_of(bytes_.bytes());
    put<std::uint64_t>(checksum);
    Buffer stored;
    compress(envelope_compression, bytes_.bytes(), stored);
    return {write_blob(file, stored.bytes()), stored.size(), bytes_.size(), checksum};
  }

 private:
  Buffer bytes_;
  /// Where each open frame starts, and the sign of its size.
  std::vector<std::pair<std::size_t, std::int64_t>> frames_;
};

void put_field(const Field& field, FieldId id, Envelope& out) {
  out.open_record();
  out.put<std::uint32_t>(field.field_version);
  out.put<std::uint32_t>(field.type_version);
  out.put<std::uint32_t>(field.parent.value_or(id));
  out.put<std::uint16_t>(static_cast<std::uint16_t>(field.role));
  out.put<std::uint16_t>((field.repetitions > 0 ? 1 : 0) | (field.source ? 2 : 0) |
                         (field.type_checksum ? 4 : 0));
  for (const auto* text : {&field.name, &field.type_name, &field.type_alias, &field.description}) {
    out.put_text(*text);
  }
  if (field.repetitions > 0) out.put<std::uint64_t>(field.repetitions);
  if (field.source) out.put<std::uint32_t>(*field.source);
  if (field.type_checksum) out.put<std::uint32_t>(*field.type_checksum);
  out.close();
}

void put_column(const PhysicalColumn& column, Envelope& out) {
  const bool has_range = column.encoding.element == Element::quantised;
  out.open_record();
  out.put<std::uint16_t>(static_cast<std::uint16_t>(column.encoding.element));
  out.put<std::uint16_t>(column.encoding.bits);
  out.put<std::uint32_t>(column.field);
  out.put<std::uint16_t>(has_range ? 2 : 0);
  out.put<std::uint16_t>(column.representation);
  if (has_range) {
    out.put<double>(column.encoding.low);
    out.put<double>(column.encoding.high);
  }
  out.close();
}

void put_alias_columns(const Schema& schema, Envelope& out) {
  std::set<std::pair<FieldId, PhysicalId>> aliases;
  for (FieldId id = 0; const Field& field : schema.fields) {
    if (field.source) {
      for (const Representations& column : schema.fields.at(*field.source).columns) {
        for (const PhysicalId physical : column) aliases.emplace(id, physical);
      }
    }
    ++id;
  }
  out.open_list(aliases.size());
  for (const auto& [field, physical] : aliases) {
    out.open_record();
    out.put<std::uint32_t>(physical);
    out.put<std::uint32_t>(field);
    out.close();
  }
  out.close();
}

Link write_header(const Descriptor& descriptor, std::string name, TFile& file) {
  const Schema& schema = descriptor.schema;
  // A key may have any name, and it is by that one that readers go.
  std::ranges::replace_if(
      name, [](unsigned char each) { return each <= ' ' || each == '.' || each == '\\'; }, '_');
  Envelope out;
  out.put<std::uint64_t>(0);  // features
  out.put_text(name);
  out.put_text(descriptor.description);
  out.put_text("hepherd");
  out.open_list(schema.fields.size());
  for (FieldId id = 0; id < schema.fields.size(); ++id) put_field(schema.fields[id], id, out);
  out.close();
  out.open_list(schema.columns.size());
  for (const PhysicalColumn& column : schema.columns) put_column(column, out);
  out.close();
  put_alias_columns(schema, out);
  out.open_list(schema.streamer_info.empty() ? 0 : 1);
  if (!schema.streamer_info.empty()) {
    out.open_record();
    out.put<std::uint64_t>(0);  // the kind of content, and a version
    out.put_text("");
    out.put_text(schema.streamer_info);
    out.close();
  }
  out.close();
  return out.write(Envelope::header, file);
}

/// `elements` counts, under its first representation, what each column had before the cluster.
void put_pages(const Schema& schema, const Cluster& cluster, std::vector<std::int64_t>& elements,
               Envelope& out) {
  out.open_list(schema.columns.size());
  for (PhysicalId id = 0; id < schema.columns.size(); ++id) {
    const auto& of_field = schema.fields[schema.columns[id].field].columns;
    const auto column = std::ranges::find_if(
        of_field, [&](const Representations& each) { return std::ranges::count(each, id) != 0; });
    std::int64_t& count = elements[column->front()];
    const std::int64_t before = count;
    out.open_list(cluster.shares[id].pages);
    for (const Page& page : cluster.pages_of(id)) {
      out.put<std::uint32_t>(page.has_checksum ? -page.elements : page.elements);
      out.put<std::uint32_t>(page.bytes);
      out.put<std::uint64_t>(page.position);
      count += page.elements;
    }
    const auto compression = cluster.shares[id].compression;
    out.put<std::int64_t>(compression ? before : std::numeric_limits<std::int64_t>::min());
    if (compression) out.put<std::uint32_t>(*compression);
    out.close();
  }
  out.close();
}

Link write_page_list(const Schema& schema, std::span<const Cluster> clusters, const Link& header,
                     std::vector<std::int64_t>& elements, TFile& file) {
  Envelope out;
  out.put<std::uint64_t>(header.checksum);
  out.open_list(clusters.size());
  for (const Cluster& cluster : clusters) {
    out.open_record();
    out.put<std::uint64_t>(cluster.entries.begin);
    out.put<std::uint64_t>(cluster.entries.size());
    out.close();
  }
  out.close();
  out.open_list(clusters.size());
  for (const Cluster& cluster : clusters) put_pages(schema, cluster, elements, out);
  out.close();
  return out.write(Envelope::page_list, file);
}

Link write_footer(const Descriptor& descriptor, const Link& header, TFile& file) {
  Envelope out;
  out.put<std::uint64_t>(0);  // features
  out.put<std::uint64_t>(header.checksum);
  out.open_record();  // fields, columns, aliases and type information that came later
  for (int i = 0; i < 4; ++i) out.put_empty_list();
  out.close();
  std::vector<std::int64_t> elements(descriptor.schema.columns.size());
  out.open_list((descriptor.clusters.size() + clusters_in_a_group - 1) / clusters_in_a_group);
  for (std::span rest(descriptor.clusters); !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), clusters_in_a_group));
    const Link list = write_page_list(descriptor.schema, group, header, elements, file);
    out.open_record();
    out.put<std::uint64_t>(group.front().entries.begin);
    out.put<std::uint64_t>(group.back().entries.end - group.front().entries.begin);
    out.put<std::uint32_t>(group.size());
    out.put<std::uint64_t>(list.raw_bytes);
    out.put<std::uint32_t>(list.bytes);
    out.put<std::uint64_t>(list.position);
    out.close();
    rest = rest.subspan(group.size());
  }
  out.close();
  return out.write(Envelope::footer, file);
}

/// A reader with a later version of a class needs these for its rules. ROOT has known them since
/// it opened the input.
void keep_class_layouts(const Schema& schema, TFile& file) {
  std::set<std::uint32_t> checksums;
  for (const Field& field : schema.fields) {
    if (field.type_checksum) checksums.insert(*field.type_checksum);
  }
  for (auto* layout : TRangeDynCast<TVirtualStreamerInfo>(gROOT->GetListOfStreamerInfo())) {
    if (layout && checksums.erase(layout->GetCheckSum()) != 0) layout->ForceWriteInfo(&file, true);
  }
}

}  // namespace

std::uint64_t write_blob(TFile& file, Bytes content) {
  const BlobKey key(file, content);
  return static_cast<std::uint64_t>(key.GetSeekKey() + key.GetKeylen());
}

void write_descriptor(const Descriptor& descriptor, const std::string& name,
                      TDirectory& directory) {
  TFile& file = *directory.GetFile();
  const Link header = write_header(descriptor, name, file);
  const Link footer = write_footer(descriptor, header, file);
  const auto [major, minor, patch] = descriptor.schema.version;
  const ROOT::RNTuple anchor = ROOT::Internal::CreateAnchor(
      1, major, minor, patch, header.position, header.bytes, header.raw_bytes, footer.position,
      footer.bytes, footer.raw_bytes, most_key_bytes);
  directory.WriteObject(&anchor, name.c_str());
  keep_class_layouts(descriptor.schema, file);
}

}  // namespace hepherd::ntuple
