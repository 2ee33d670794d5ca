#include "io/root/ntuple_descriptor.h"

#include <TKey.h>
#include <xxhash.h>

#include <ROOT/RNTuple.hxx>
#include <ROOT/RNTupleDescriptor.hxx>
#include <ROOT/RNTupleSerialize.hxx>
#include <algorithm>
#include <format>
#include <memory>
#include <stdexcept>

#include "core/bytes.h"
#include "io/root/codec.h"

namespace hepherd::ntuple {
namespace {

using Serializer = ROOT::Internal::RNTupleSerializer;

/// ROOT's own limit for one record.
constexpr std::uint64_t longest_blob_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t most_zeros_in_a_page = 1 << 16;

/// Is caught, and reported with the file's name.
void require(bool holds) {
  if (!holds) throw std::out_of_range("damaged");
}

/// The number that one of ROOT's enumerators has in a file.
template <class Ours, class Theirs, class Serialize>
Ours as_stored(Theirs value, const Serialize& serialize) {
  std::uint16_t stored = 0;
  if (value == Theirs::kUnknown) return Ours::unknown;
  serialize(value, &stored).Unwrap();
  return static_cast<Ours>(std::min(stored, static_cast<std::uint16_t>(Ours::unknown)));
}

Field convert(const ROOT::RFieldDescriptor& from, ROOT::DescriptorId_t top) {
  Field field{.name = from.GetFieldName(),
              .type_name = from.GetTypeName(),
              .type_alias = from.GetTypeAlias(),
              .description = from.GetFieldDescription(),
              .field_version = from.GetFieldVersion(),
              .type_version = from.GetTypeVersion(),
              .type_checksum = from.GetTypeChecksum(),
              .role = as_stored<Role>(from.GetStructure(), Serializer::SerializeFieldStructure),
              .repetitions = from.GetNRepetitions()};
  if (from.GetParentId() != top) field.parent = static_cast<FieldId>(from.GetParentId());
  if (from.IsProjectedField()) field.source = static_cast<FieldId>(from.GetProjectionSourceId());
  return field;
}

Schema convert(const ROOT::RNTupleDescriptor& from) {
  Schema schema;
  for (FieldId id = 0; id + 1 < from.GetNFields(); ++id) {
    const Field& field =
        schema.fields.emplace_back(convert(from.GetFieldDescriptor(id), from.GetFieldZeroId()));
    if (!field.parent) continue;
    require(*field.parent < id);
    schema.fields[*field.parent].children.push_back(id);
  }
  for (PhysicalId id = 0; id < from.GetNPhysicalColumns(); ++id) {
    const auto& column = from.GetColumnDescriptor(id);
    Encoding encoding{as_stored<Element>(column.GetType(), Serializer::SerializeColumnType),
                      column.GetBitsOnStorage()};
    if (const auto range = column.GetValueRange()) {
      encoding.low = range->fMin;
      encoding.high = range->fMax;
    }
    const auto field = static_cast<FieldId>(column.GetFieldId());
    schema.columns.push_back({encoding, field, column.GetRepresentationIndex()});
    auto& of_field = schema.fields.at(field).columns;
    of_field.resize(std::max<std::size_t>(of_field.size(), column.GetIndex() + 1));
    of_field[column.GetIndex()].push_back(id);
  }
  for (const auto& extra : from.GetExtraTypeInfoIterable()) {
    if (extra.GetContentId() == ROOT::EExtraTypeInfoIds::kStreamerInfo) {
      schema.streamer_info = extra.GetContent();
    }
  }
  return schema;
}

/// How many elements the field's first column has for each entry; 0 if that varies.
std::uint64_t elements_per_entry(const Schema& schema, FieldId id) {
  const Field& field = schema.fields[id];
  const std::uint64_t own = std::max<std::uint64_t>(field.repetitions, 1);
  if (!field.parent) return own;
  const Role above = schema.fields[*field.parent].role;
  if (above == Role::collection || above == Role::variant) return 0;
  return own * elements_per_entry(schema, *field.parent);
}

class DescriptorReader {
 public:
  DescriptorReader(const InputFile& file, const std::string& path) : file_(file), path_(path) {}

  Descriptor read(const ROOT::RNTuple& anchor) {
    if (anchor.GetVersionEpoch() != 1) throw unknown("a version of the format other than 1");
    if (anchor.GetMaxKeySize() != 0) blob_bytes_ = std::min(blob_bytes_, anchor.GetMaxKeySize());
    ROOT::Internal::RNTupleDescriptorBuilder builder;
    builder.SetVersion(1, anchor.GetVersionMajor(), anchor.GetVersionMinor(),
                       anchor.GetVersionPatch());
    load(anchor.GetSeekHeader(), anchor.GetNBytesHeader(), anchor.GetLenHeader());
    Serializer::DeserializeHeader(envelope_.data(), envelope_.size(), builder).ThrowOnError();
    load(anchor.GetSeekFooter(), anchor.GetNBytesFooter(), anchor.GetLenFooter());
    Serializer::DeserializeFooter(envelope_.data(), envelope_.size(), builder).ThrowOnError();
    ROOT::RNTupleDescriptor theirs = builder.MoveDescriptor();
    for (const std::uint64_t features : theirs.GetFeatureFlags()) {
      if (features != 0) throw unknown("features of a later version");
    }

    result_ = {.description = theirs.GetDescription(),
               .schema = convert(theirs),
               .has_attribute_sets = theirs.GetNAttributeSets() > 0};
    if (anchor.GetVersionMajor() + anchor.GetVersionMinor() + anchor.GetVersionPatch() == 0) {
      result_.schema.version = {};
    }
    for (std::size_t id = 0; id < theirs.GetNClusterGroups(); ++id) add_group(theirs, id);
    return std::move(result_);
  }

 private:
  Refusal unknown(const std::string& what) const {
    return {"unsupported_input", "",
            std::format("the RNTuple '{}' of '{}' uses {}, which cannot be read.", path_,
                        file_.bytes()->path(), what)};
  }

  void check_blob(std::uint64_t bytes) const {
    require(bytes <= file_.bytes()->size());
    if (bytes > blob_bytes_) throw unknown("pages or lists that span several records");
  }

  void load(std::uint64_t position, std::uint64_t bytes, std::uint64_t raw_bytes) {
    check_blob(bytes);
    require(raw_bytes <= longest_blob_bytes);
    Buffer stored;
    require(file_.bytes()->try_read(position, {stored.extend(bytes), bytes}));
    if (bytes == raw_bytes) {
      envelope_ = std::move(stored);
    } else {
      envelope_.resize(raw_bytes);
      require(decompress(stored.bytes(), {envelope_.data(), raw_bytes}));
    }
  }

  /// ROOT's form of a page list is many times the size of ours, so it holds one at a time.
  void add_group(ROOT::RNTupleDescriptor& theirs, std::size_t id) {
    const auto& group = theirs.GetClusterGroupDescriptor(id);
    const ROOT::RNTupleLocator list = group.GetPageListLocator();
    load(list.GetPosition<std::uint64_t>(), list.GetNBytesOnStorage(), group.GetPageListLength());
    Serializer::DeserializePageList(envelope_.data(), envelope_.size(), id, theirs,
                                    Serializer::EDescriptorDeserializeMode::kRaw)
        .ThrowOnError();
    for (const auto cluster : group.GetClusterIds()) {
      add_cluster(theirs, theirs.GetClusterDescriptor(cluster));
    }
    if (group.HasClusterDetails()) theirs.DropClusterGroupDetails(id).ThrowOnError();
  }

  void add_cluster(const ROOT::RNTupleDescriptor& theirs, const ROOT::RClusterDescriptor& from) {
    if (from.GetNEntries() == 0) return;
    require(from.GetFirstEntryIndex() == result_.entries());
    Cluster cluster{.entries = {result_.entries(), result_.entries() + from.GetNEntries()}};
    for (PhysicalId id = 0; id < result_.schema.columns.size(); ++id) {
      const auto& column = theirs.GetColumnDescriptor(id);
      Cluster::Share share{.first_page = static_cast<std::uint32_t>(cluster.pages.size())};
      // A column that was added after this cluster is not listed in it.
      const bool is_listed = from.ContainsColumn(id);
      if (is_listed ? !from.GetColumnRange(id).IsSuppressed()
                    : column.GetRepresentationIndex() == 0) {
        add_zeros(column, cluster);
        if (is_listed) add_pages(from.GetPageRange(id), cluster);
        share.compression =
            is_listed ? from.GetColumnRange(id).GetCompressionSettings().value_or(0) : 0;
      }
      share.pages = static_cast<std::uint32_t>(cluster.pages.size()) - share.first_page;
      cluster.shares.push_back(share);
    }
    result_.clusters.push_back(std::move(cluster));
  }

  void add_zeros(const ROOT::RColumnDescriptor& column, Cluster& cluster) const {
    if (!column.IsDeferredColumn() || column.GetIndex() != 0) return;
    const auto each = elements_per_entry(result_.schema, static_cast<FieldId>(column.GetFieldId()));
    const std::uint64_t end = std::min(column.GetFirstElementIndex(), cluster.entries.end * each);
    for (auto at = cluster.entries.begin * each; at < end; at += most_zeros_in_a_page) {
      cluster.pages.push_back(
          {.elements = static_cast<std::uint32_t>(std::min(end - at, most_zeros_in_a_page))});
    }
  }

  void add_pages(const ROOT::RClusterDescriptor::RPageRange& pages, Cluster& cluster) const {
    for (const auto& page : pages.GetPageInfos()) {
      if (page.GetNElements() == 0) continue;
      const ROOT::RNTupleLocator& place = page.GetLocator();
      require(place.GetType() == ROOT::RNTupleLocator::kTypeFile && place.GetNBytesOnStorage() > 0);
      check_blob(place.GetNBytesOnStorage());
      cluster.pages.push_back({place.GetPosition<std::uint64_t>(),
                               static_cast<std::uint32_t>(place.GetNBytesOnStorage()),
                               page.GetNElements(), page.HasChecksum()});
    }
  }

  const InputFile& file_;
  const std::string& path_;
  std::uint64_t blob_bytes_ = longest_blob_bytes;
  Buffer envelope_;
  Descriptor result_;
};

}  // namespace

PhysicalId Cluster::in_use(const Representations& column) const {
  for (const PhysicalId id : column) {
    if (shares[id].compression) return id;
  }
  return column.front();
}

Descriptor read_descriptor(const InputFile& file, const std::string& path) {
  TKey& key = *file.choose_tree(path).cycles.back();
  try {
    const std::unique_ptr<ROOT::RNTuple> anchor(key.ReadObject<ROOT::RNTuple>());
    require(anchor != nullptr);
    return DescriptorReader(file, path).read(*anchor);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw file.corrupt("its RNTuple '" + path + "'");
  }
}

const char* load_page(InputBytes& file, const Page& page, Buffer& stored) {
  stored.clear();
  if (!file.try_read(page.position, {stored.extend(page.stored_bytes()), page.stored_bytes()})) {
    return "is cut off";
  }
  if (page.has_checksum && checksum_of(stored.bytes().first(page.bytes)) !=
                               load<std::uint64_t>(stored.data() + page.bytes)) {
    return "does not match its checksum";
  }
  return nullptr;
}

std::uint64_t checksum_of(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace hepherd::ntuple
